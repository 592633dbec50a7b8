"""This package compares scripts as source."""
