"""Playing an agent through a survey: its process, the clock and the output files."""
