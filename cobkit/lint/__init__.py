"""Finds the faults of a script before the game does."""
