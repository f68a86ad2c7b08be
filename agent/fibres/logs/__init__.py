"""When a duty log arrives: turning its text into facts."""
