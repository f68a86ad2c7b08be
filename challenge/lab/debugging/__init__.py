"""Looking into an agent: running it in our own process, and asking it about one decision."""
