"""A model as a tree of pieces, whatever its format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite
from struct import Struct, calcsize, iter_unpack
from typing import Any, NamedTuple

from cobkit.base import limits

MODEL_PIECES = 16_384
MODEL_ITEMS = 1_000_000
"""Vertices, polygons and indices together, counting shared ones each time."""

Point = tuple[float, float, float]
Triangle = tuple[int, int, int]


class ModelPiece(NamedTuple):
    """Lengths are world units. Y is up and the unit faces +z."""

    name: str
    parent: int
    """The number of an earlier piece; -1 for the root."""
    offset: Point
    """From the parent, at rest."""
    vertices: tuple[Point, ...] = ()
    triangles: tuple[Triangle, ...] = ()
    """Anticlockwise, seen from outside."""


class Model(NamedTuple):
    path: str
    pieces: tuple[ModelPiece, ...]
    """Depth first, which is the order in which a script's names are sought."""


class ModelError(Exception):
    pass


class Records:
    """The bytes of a model whose parts point at each other. Every read is checked and counted."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._visited: set[int] = set()
        self._items = 0

    def piece(self, layout: Struct, offset: int) -> tuple[Any, ...]:
        visit(self._visited, offset)
        return layout.unpack(self._slice(offset, layout.size, "a piece"))

    def rows(self, layout: str, offset: int, count: int, what: str) -> list[tuple[Any, ...]]:
        if count == 0:
            return []
        data = self._slice(offset, calcsize(layout) * count, what)
        self._items += count
        if self._items > MODEL_ITEMS:
            raise ModelError(f"it has more than the limit of {MODEL_ITEMS:,} vertices, polygons and indices")
        return list(iter_unpack(layout, data))

    def numbers(self, code: str, offset: int, count: int, what: str) -> list[int]:
        return [row[0] for row in self.rows("<" + code, offset, count, what)]

    def name(self, offset: int) -> str:
        end = self._data.find(0, offset, offset + limits.NAME_BYTES) if offset >= 0 else -1
        if end < 0:
            raise ModelError(f"the name at byte {offset} has no end")
        return self._data[offset:end].decode("utf-8", "surrogateescape")

    def _slice(self, offset: int, size: int, what: str) -> bytes:
        if offset < 0 or size < 0 or offset + size > len(self._data):
            raise ModelError(f"{what} at byte {offset} lies outside the file")
        return self._data[offset : offset + size]


def visit(visited: set[int], piece: int) -> None:
    if piece in visited:
        raise ModelError("a piece stands twice in its tree")
    visited.add(piece)
    if len(visited) > MODEL_PIECES:
        raise ModelError(f"it has more than the limit of {MODEL_PIECES:,} pieces")


def point(coordinates: Sequence[float]) -> Point:
    """Exporters leave NaN in unused places, which nothing can draw."""
    x, y, z = coordinates
    return (x, y, z) if isfinite(x + y + z) else (0.0, 0.0, 0.0)


def fans(polygons: Iterable[Sequence[int]], vertex_count: int) -> tuple[Triangle, ...]:
    """Polygons that name a missing vertex are left out."""
    return tuple(
        (polygon[0], polygon[corner - 1], polygon[corner])
        for polygon in polygons
        if len(polygon) > 2 and max(polygon) < vertex_count
        for corner in range(2, len(polygon))
    )
