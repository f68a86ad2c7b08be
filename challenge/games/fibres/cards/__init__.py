"""Task cards: their records and files, and how they are read and generated."""
