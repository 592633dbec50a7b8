"""This package holds the file format: the container, its directives and single instructions."""
