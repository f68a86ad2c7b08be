"""The rules of the fibre game: what an action does, what the agent is told, and what a survey scores."""
