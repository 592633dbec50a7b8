"""This package holds what every other one needs: diagnostics, limits, settings and text."""
