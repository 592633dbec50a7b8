"""This module has what glTF and COLLADA files share: a scene of nodes, each with a transform and a mesh."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import hypot, isfinite

from cobkit.base.geometry import NO_ROTATION, Point, cross, from_axes, normalized, scaled
from cobkit.base.light_typing import Any
from cobkit.game.models import reading
from cobkit.game.models.pieces import ModelError, ModelPiece
from cobkit.game.models.reading import EMIT_VERTICES, emitter_of, fans, point, visit

Z_UP = (-(0.5**0.5), 0.0, 0.0, 0.5**0.5)
"""This rotation takes (x, y, z) to (x, z, -y)."""
HALF_TURN = (0.0, 1.0, 0.0, 0.0)
"""With `s3ocompat`, the engine also turns the whole model about y."""

DAMAGE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""A document of the wrong shape raises these errors as it is walked."""


def check_size(data: bytes, marks: bytes) -> None:
    """Refuses a document before it is parsed, if too many of its marks would become objects."""
    if sum(map(data.count, marks)) > reading.MODEL_ITEMS:
        raise ModelError(f"it has more than the limit of {reading.MODEL_ITEMS:,} elements")


def flatten(
    root: ModelPiece, tops: Sequence[int], read_node: Callable[[int], tuple[ModelPiece, Sequence[int]]]
) -> list[ModelPiece]:
    """Returns the pieces of a scene depth first. `read_node` gives a node's piece and the numbers of its children."""
    pieces = [root]
    visited: set[int] = set()
    pending = [(top, 0) for top in reversed(tops)]
    while pending:
        number, parent = pending.pop()
        visit(visited, number)
        piece, children = read_node(number)
        pending += [(child, len(pieces)) for child in reversed(children[: reading.MODEL_PIECES + 1])]
        pieces.append(piece._replace(parent=parent))
    return pieces


def placed(name: str, offset: Sequence[Any], rotation: Sequence[Any], scale: float) -> ModelPiece:
    """Returns a piece with a transform. Numbers that are not finite count as no transform."""
    x, y, z, w = map(float, rotation)
    length = hypot(x, y, z, w)
    unit = (x / length, y / length, z / length, w / length) if length and isfinite(length) else NO_ROTATION
    scale = float(scale) if isfinite(scale) else 1.0
    return ModelPiece(name, -1, point([float(part) for part in offset]), rotation=unit, scale=scale)


def placed_by_columns(name: str, columns: Sequence[Point]) -> ModelPiece:
    """Returns a piece with the transform of a matrix. The engine keeps only the scale along x."""
    x, y, z, offset = columns
    is_mirrored = sum(a * b for a, b in zip(cross(x, y), z)) < 0
    sign = -1 if is_mirrored else 1
    return placed(name, offset, from_axes([scaled(normalized(axis), sign) for axis in (x, y, z)]), sign * hypot(*x))


def with_mesh(piece: ModelPiece, vertices: list[Point], count: int, polygons: list[list[int]] | None) -> ModelPiece:
    """Returns the piece with its mesh. Without polygons, only its emitter and its count of vertices are kept."""
    position, direction = emitter_of(vertices[:EMIT_VERTICES])
    piece = piece._replace(vertex_count=count, emit_position=position, emit_direction=direction)
    return piece if polygons is None else piece._replace(vertices=tuple(vertices), triangles=fans(polygons, count))
