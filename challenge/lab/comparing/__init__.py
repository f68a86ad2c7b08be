"""Two contestants on the same scenarios."""
