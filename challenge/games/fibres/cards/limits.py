"""The largest card that the kit accepts. Public ones have at most 365 nights, 50,000 targets and 100 fibres."""

MAX_TARGETS = 999_999  # a generated id has six digits
MAX_FIBRES = 10_000  # a response that fills them all still fits into its 512 KiB
MAX_EVENTS_PER_FAMILY = 1_000  # the public cards have at most 50
MAX_EVENTS = 10_000
MAX_REQUESTS = 9_999  # a generated id has four digits
MAX_COMPONENTS = 20  # of a generated footprint; the public cards have at most 4
MAX_VERTICES = 500  # of one component; the public cards have at most 200
MAX_WAITS = 500_000  # the longest waits that fill a survey, each of them a row; a year has 8,760
