"""The fibre game: point the telescope, put targets on fibres, choose a duration."""
