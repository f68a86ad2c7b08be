"""The experiments lab. Its public Python functions are in `challenge.lab.api`; see docs/lab.md."""
