"""Planning with the whole weather known, and a bound on any trace. docs/tiles/hindsight.md has the argument."""
