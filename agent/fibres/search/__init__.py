"""For each decision: finding the best fields."""
