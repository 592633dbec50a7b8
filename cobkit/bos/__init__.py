"""This package reads BOS source into clauses and syntax trees, and prints and edits it."""
