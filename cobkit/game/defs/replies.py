"""This module reads what Lua's process sends. A game's units send millions of values, so it is compiled."""

# native: game

from __future__ import annotations

from cobkit.base.light_typing import Any


def with_texts(values: list[Any]) -> list[Any]:
    """Returns the values, with text in the place of Lua's strings of bytes."""
    return [value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value for value in values]
