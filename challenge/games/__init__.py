"""The table of games."""
