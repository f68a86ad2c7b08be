"""Scenarios: their typed records, and reading and generating their folders."""
