"""This package checks a whole game in one run: its binaries, lint, the simulator and the scenarios."""
