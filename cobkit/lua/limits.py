"""These limits hold for each run of a Lua unit script, beside those of `vm.limits`, where a line is an instruction."""

UNIT_BYTES = 64 << 20
UNIT_SECONDS = 20.0
"""This is processor time. It stops what no count of lines can, such as a pattern that backtracks for ever."""
SEARCHED_STEPS = 10_000
"""After a life with more call-ins and wake-ups, other sequences of orders are played only on request."""
FILES = 1000
"""A script may include this many files."""
FILE_LINES = 1 << 20
"""Each file has this many positions."""
