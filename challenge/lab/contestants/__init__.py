"""Naming an agent: ids, files, adapters, and overriding constants."""
