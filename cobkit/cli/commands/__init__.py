"""This package has one module for each command, or family of commands."""
