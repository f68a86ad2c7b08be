"""A run: its loop, its output files, and reading it back."""
