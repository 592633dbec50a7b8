"""This module finds the faults of a script before the game does."""
