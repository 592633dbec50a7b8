"""This module names the ways in which a source can stand to its binary, and what a build can do about it."""

MATCH = "match"
STALE = "stale"
FAULTY = "error"
NO_SOURCE = "no-source"
NO_BINARY = "no-binary"

BUILT = "built"
HELD = "held"
