"""This package reads what surrounds a script in a game: unit definitions and models."""
