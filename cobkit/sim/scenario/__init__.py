"""This package reads and runs scenario files."""
