"""The cache of scenarios and runs, and the digests that key it."""
