"""The astronomy, the calendar and the random weather that both games share."""
