"""The experiments lab: registered strategies, suites, and paired comparisons."""
