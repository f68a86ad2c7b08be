"""The fibre game's agent, one job a file. `strategy.py` ties them together, and is the place to start reading."""
