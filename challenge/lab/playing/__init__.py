"""Playing one contestant through one scenario."""
