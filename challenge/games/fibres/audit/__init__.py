"""Where a run's points and fibre time went."""
