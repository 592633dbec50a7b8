"""This module has what the readers of all model formats share: limits, checked reads and meshes."""

# native: game

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite
from struct import Struct, calcsize, iter_unpack

from cobkit.base import limits
from cobkit.base.geometry import NO_ROTATION, ORIGIN, Point, subtract
from cobkit.base.light_typing import Any, Final, final
from cobkit.game.models.pieces import FORWARD, ModelError, ModelPiece, Triangle

MODEL_PIECES: Final = 16_384
MODEL_ITEMS = 1_000_000
"""This limits vertices, polygons and indices together. Shared ones count each time."""

EMIT_VERTICES = 2
"""This many of a piece's first vertices say where it emits."""


@final
class ModelBytes:
    """These are the bytes of a model whose parts point at each other. Every read is checked and counted."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._visited: set[int] = set()
        self._items = 0

    def piece(self, layout: Struct, offset: int) -> tuple[Any, ...]:
        """Reads the record of a piece, which may be read only once."""
        visit(self._visited, offset)
        return layout.unpack(self._slice(offset, layout.size, "a piece"))

    def rows(self, layout: str, offset: int, count: int, what: str) -> list[tuple[Any, ...]]:
        """Reads an array of records. `what` names it in an error."""
        if count == 0:
            return []
        data = self._slice(offset, calcsize(layout) * count, what)
        self.count(count)
        return list(iter_unpack(layout, data))

    def count(self, items: int) -> None:
        """Counts vertices, polygons or indices against the limit."""
        self._items += items
        if self._items > MODEL_ITEMS:
            raise ModelError(f"it has more than the limit of {MODEL_ITEMS:,} vertices, polygons and indices")

    def numbers(self, code: str, offset: int, count: int, what: str) -> list[int]:
        """Reads an array of integers."""
        return [row[0] for row in self.rows("<" + code, offset, count, what)]

    def name(self, offset: int) -> str:
        """Reads text that ends with a zero byte."""
        end = self._data.find(0, offset, offset + limits.NAME_BYTES) if offset >= 0 else -1
        if end < 0:
            raise ModelError(f"the name at byte {offset} has no end")
        return self._data[offset:end].decode("utf-8", "surrogateescape")

    def _slice(self, offset: int, size: int, what: str) -> bytes:
        if offset < 0 or size < 0 or offset + size > len(self._data):
            raise ModelError(f"{what} at byte {offset} lies outside the file")
        return self._data[offset : offset + size]


def visit(visited: set[int], piece: int) -> None:
    """Notes that a piece has been reached, and refuses a tree that has a circle or is too large."""
    if piece in visited:
        raise ModelError("a piece stands twice in its tree")
    visited.add(piece)
    if len(visited) > MODEL_PIECES:
        raise ModelError(f"it has more than the limit of {MODEL_PIECES:,} pieces")


def point(coordinates: Sequence[float]) -> Point:
    """Returns three numbers as a point. Exporters leave NaN in unused places, and that becomes the origin."""
    x, y, z = coordinates
    return (x, y, z) if isfinite(x + y + z) else ORIGIN


def emitter_of(first: Sequence[Point]) -> tuple[Point, Point]:
    """Returns the place and the direction of a piece's shots, which the engine takes from its first vertices."""
    if len(first) > 1:
        return first[0], subtract(first[1], first[0])
    return ORIGIN, first[0] if first else FORWARD


def bare_piece(name: str, parent: int, offset: Point, first: Sequence[Point], vertex_count: int) -> ModelPiece:
    """Returns a piece without its mesh, given its first vertices."""
    position, direction = emitter_of(first)
    return ModelPiece(name, parent, offset, (), (), NO_ROTATION, 1.0, vertex_count, position, direction)


def fans(polygons: Iterable[Sequence[int]], vertex_count: int) -> tuple[Triangle, ...]:
    """Cuts polygons into triangles. A polygon that names a missing vertex is left out."""
    return tuple(
        (polygon[0], polygon[corner - 1], polygon[corner])
        for polygon in polygons
        if len(polygon) > 2 and min(polygon) >= 0 and max(polygon) < vertex_count
        for corner in range(2, len(polygon))
    )
