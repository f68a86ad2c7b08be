"""The largest scenario that the kit accepts. Real ones have at most 180 nights and 1,600 tiles."""

MAX_TILES = 20_000
MAX_TARGETS = 5_200_000  # 20,000 tiles of the usual 253, and targets.csv stays under the limit for a file
MAX_DECISIONS = 500_000  # rows of decisions.csv; a season has 8,000 to 12,000
MAX_EVENTS_PER_CONDITION = 1_000  # the shipped climate has at most 10
