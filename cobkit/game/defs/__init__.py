"""This package reads the definitions of units, features and weapons."""
