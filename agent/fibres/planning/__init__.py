"""Each night: the open time that is left, its prices, and what each target is worth."""
