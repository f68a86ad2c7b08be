"""Cards that keep given targets: those of another card, with other weather, or those of a user's own list."""
