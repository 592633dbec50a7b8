"""This package has the checks. Importing it registers them all."""

from cobkit.lint.rules import (
    callins,
    definitions,
    faults,
    loops,
    motion,
    signals,
    style,
    threads,
    values,
    variables,
    wording,
)

__all__ = [
    "callins",
    "definitions",
    "faults",
    "loops",
    "motion",
    "signals",
    "style",
    "threads",
    "values",
    "variables",
    "wording",
]
