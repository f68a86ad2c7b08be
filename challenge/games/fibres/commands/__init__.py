"""What only the fibre game adds to the command line."""
