"""This package writes a recorded run for other programs."""
