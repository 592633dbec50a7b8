"""This package plays the same scripts in a real engine and in cobkit's machine. docs/engines.md describes it."""
