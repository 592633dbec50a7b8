"""This package says whether sources and binaries agree."""
