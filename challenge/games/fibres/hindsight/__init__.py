"""The best plan that we can find for a card whose whole truth is known, and a bound on any other."""
