"""This module has the types that tell what went wrong in a run."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class Halt(Exception):
    """The game has crashed or frozen, or the run is past a limit."""


class BacktraceEntry(NamedTuple):
    """A position in the code that led to a fault, and how it did."""

    position: int
    remark: str


class Fault(NamedTuple):
    """A finding of the simulator, before it is put into the terms of the source."""

    severity: str
    rule: str
    message: str
    tick: int
    position: int
    backtrace: tuple[BacktraceEntry, ...] = ()
