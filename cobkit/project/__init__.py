"""This module keeps the sources and binaries of a game in step."""
