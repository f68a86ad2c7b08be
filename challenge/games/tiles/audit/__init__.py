"""What `inspect` says of a run."""
