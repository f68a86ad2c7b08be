"""Asking an agent again about one decision."""
