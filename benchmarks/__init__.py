"""Measurements on games that the user supplies."""
