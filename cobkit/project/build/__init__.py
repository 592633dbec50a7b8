"""This package brings the binaries of a game up to date."""
