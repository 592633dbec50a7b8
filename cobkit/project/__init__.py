"""Keeps the sources and binaries of a game in step."""
