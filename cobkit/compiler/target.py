"""What a unit is compiled for."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple

_USUAL = "x;z;y;+;-;+"
_LETTERS = ("x", "y", "z")


class AxisMap(NamedTuple):
    """`#define GLTF`: from a glTF model's axes, which index each field, to the engine's."""

    targets: tuple[int, ...]
    negates_angle: tuple[bool, ...]
    negates_distance: tuple[bool, ...]


class Target(NamedTuple):
    """All that a template depends on besides its clause."""

    dialect: str
    engine: str
    axes: AxisMap | None = None
    is_unchecked: bool = False


def parse_axis_map(text: str) -> AxisMap:
    """Three axes, then optionally three signs for all values, or three for angles and three for distances."""
    fields = [field for field in (text or _USUAL).lower().split(";") if field]
    axes, signs = fields[:3], fields[3:] or ["+"] * 3
    if len(fields) not in (3, 6, 9) or set(axes) - set(_LETTERS) or set(signs) - {"+", "-"}:
        raise ValueError(f"GLTF is empty, or three axes and then 0, 3 or 6 signs, such as {_USUAL}")
    negates = tuple(sign == "-" for sign in signs)
    return AxisMap(tuple(map(_LETTERS.index, axes)), negates[:3], negates[-3:])
