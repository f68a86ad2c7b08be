"""An agent: its record, finding it by any of its names, and the two players that start it."""
