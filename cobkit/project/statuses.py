"""How a source and its binary can stand to each other, and what a build can do about it."""

MATCH = "match"
STALE = "stale"
FAULTY = "error"
NO_SOURCE = "no-source"
NO_BINARY = "no-binary"

BUILT = "built"
HELD = "held"
