"""What surrounds a script in a game: unit definitions and models."""
