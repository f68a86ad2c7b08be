"""The tile game (v3): choose a tile and a program, slot by slot. See docs/tiles/."""
