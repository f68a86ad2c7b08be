"""Searching an agent's constants, and switching its parts off."""
