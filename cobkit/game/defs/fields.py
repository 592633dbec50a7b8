"""This module reads the fields of a definition, whose values may be text, numbers, booleans or tables."""

# native: game

from __future__ import annotations

from math import isfinite

from cobkit.base.geometry import Point
from cobkit.base.light_typing import Any

Table = dict[Any, Any]
"""Its keys are in lower case. Its values are text or tables, and from Lua also numbers and booleans."""


def text(fields: Table, key: Any) -> str:
    """Returns a field as text, which is empty if the field is absent."""
    value = fields.get(key)
    return str(value).strip() if type(value) in (str, int, float) else ""


def number(fields: Table, key: Any, default: float = 0) -> float:
    """Returns a field as a finite number."""
    if key not in fields:
        return default
    try:
        value = float(fields[key])
    except (TypeError, ValueError):
        return default
    return value if isfinite(value) else default


def flag(fields: Table, key: str) -> bool:
    """Tells whether a field is set and true."""
    return key in fields and (text(fields, key).lower() == "true" or bool(number(fields, key)))


def table(fields: Table, key: Any) -> Table:
    """Returns a field that is a table, or else an empty one."""
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def vector(fields: Table, key: str) -> Point | None:
    """Returns a field of three numbers, which may be written as a table or as text."""
    parts = table(fields, key) or dict(enumerate(text(fields, key).split(), 1))
    return (number(parts, 1), number(parts, 2), number(parts, 3)) if 3 in parts else None
