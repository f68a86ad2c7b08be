"""Planning with the whole weather known, and a bound on any trace. docs/hindsight.md has the argument."""
