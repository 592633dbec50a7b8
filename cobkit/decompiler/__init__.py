"""This package turns a binary into BOS that compiles back to the same bytes: IR, then syntax tree, then text."""
