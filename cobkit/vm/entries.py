"""This module has the entries of a recording. Compiled, its named tuples would import `typing`, which is slow."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class Event(NamedTuple):
    """An event is something that a thread did."""

    tick: int
    thread: int
    position: int
    kind: str
    """It is an opcode's name, `start`, or how the thread ended."""
    values: tuple[int, ...] = ()
    result: int | None = None


class Effect(NamedTuple):
    """An effect is something that a script did to the world around the unit, such as a sound or an explosion."""

    tick: int
    kind: str
    piece: str | None
    name: str
    """This names the sound or the Lua function."""
    values: tuple[int, ...]
    position: int
