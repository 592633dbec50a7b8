"""This package works out the cobkit.toml of a game from its sources and binaries."""
