"""What a game offers the tools: its interface, its clocks, and an agent's responses."""
