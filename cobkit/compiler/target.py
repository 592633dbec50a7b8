"""This module says what a unit is compiled for."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple

_USUAL = "x;z;y;+;-;+"
_LETTERS = ("x", "y", "z")


class AxisMap(NamedTuple):
    """`#define GLTF` maps the axes of a script, which index each field, to those in the binary."""

    targets: tuple[int, ...]
    negates_angle: tuple[bool, ...]
    negates_distance: tuple[bool, ...]


class Target(NamedTuple):
    """A target is all that a template depends on besides its clause."""

    dialect: str
    engine: str
    axes: AxisMap | None = None
    is_unchecked: bool = False
    pieces: tuple[tuple[str, int], ...] = ()
    """These are the names and numbers of the pieces that the clause folds into a constant, as in `flare + 1`."""


def parse_axis_map(text: str) -> AxisMap:
    """Reads three axes, then no signs, three for all values, or three for angles and three for distances."""
    fields = [field for field in (text or _USUAL).lower().split(";") if field]
    axes, signs = fields[:3], fields[3:] or ["+"] * 3
    if len(fields) not in (3, 6, 9) or set(axes) - set(_LETTERS) or set(signs) - {"+", "-"}:
        raise ValueError(f"GLTF is empty, or three axes and then 0, 3 or 6 signs, such as {_USUAL}")
    negates = tuple(sign == "-" for sign in signs)
    return AxisMap(tuple(map(_LETTERS.index, axes)), negates[:3], negates[-3:])
