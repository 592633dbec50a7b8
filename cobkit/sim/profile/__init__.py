"""This package finds out where a script spends the game's time. docs/profiling.md explains the figures."""
