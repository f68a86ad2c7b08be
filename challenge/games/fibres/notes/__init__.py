"""Staff notes: our own addition to the fibre game's cards, and the means to test a model's reading of them."""
