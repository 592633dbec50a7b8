"""This module has the parts of a piece tree. Compiled, its named tuples would import `typing`, which is slow."""

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.geometry import NO_ROTATION, ORIGIN, Point, Quaternion
from cobkit.base.light_typing import NamedTuple

AHEAD: Point = (0.0, 0.0, 1.0)


class Joint(NamedTuple):
    """A piece of the model, with the script's piece that drives it. `ModelPiece` explains the other fields."""

    name: str
    parent: int
    offset: Point
    piece: int | None
    vertices: Sequence[Point] = ()
    triangles: Sequence[tuple[int, int, int]] = ()
    rotation: Quaternion = NO_ROTATION
    scale: float = 1.0
    emit_position: Point = ORIGIN
    emit_direction: Point = AHEAD


class Transform(NamedTuple):
    """The pose of a joint, relative to its parent."""

    translation: Point
    rotation: Quaternion
    scale: float
    is_visible: bool
