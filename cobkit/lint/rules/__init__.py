"""This package has the checks. Importing it registers them all."""

from cobkit.lint.rules import (
    answers,
    callins,
    definitions,
    faults,
    loops,
    measures,
    motion,
    muzzles,
    signals,
    style,
    threads,
    values,
    variables,
    wording,
)

__all__ = [
    "answers",
    "callins",
    "definitions",
    "faults",
    "loops",
    "measures",
    "motion",
    "muzzles",
    "signals",
    "style",
    "threads",
    "values",
    "variables",
    "wording",
]
