"""This is the old name of `differences`."""

RULE = "dialect-difference"  # OLD
