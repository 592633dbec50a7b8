"""This package writes a first script for a unit, from its model and its definition."""
