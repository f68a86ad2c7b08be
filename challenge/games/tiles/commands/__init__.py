"""The commands that only the tile game has."""
