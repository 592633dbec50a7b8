"""This module reads the .3do models of TA and Kingdoms."""

# native: game

from __future__ import annotations

from math import dist
from struct import Struct

from cobkit.base.geometry import Point, cross, normalized, subtract
from cobkit.base.light_typing import Final
from cobkit.game.models.pieces import Face, ModelError, ModelPiece
from cobkit.game.models.reading import EMIT_VERTICES, ModelBytes, bare_piece, fans

_PIECE = Struct("<13i")
_PRIMITIVE = "<2i4x2i12x"
_UNIT: Final = 65536
_BASE_PLATE_SIDE = 30


def read_3do(data: bytes, geometry: bool) -> list[ModelPiece]:
    """Returns the pieces, with their meshes if `geometry` is asked for."""
    if data.startswith(b"Spring unit"):
        raise ModelError("it holds an .s3o model")
    records = ModelBytes(data)
    pieces: list[ModelPiece] = []
    pending = [(0, -1)]
    while pending:
        at, parent = pending.pop()
        fields = records.piece(_PIECE, at)
        _, vertex_count, polygon_count, selection, x, y, z, name, _, vertices_at, polygons_at, sibling, child = fields
        wanted = vertex_count if geometry else min(vertex_count, EMIT_VERTICES)
        rows = records.rows("<3i", vertices_at, wanted, "a vertex list")
        vertices = tuple([_point(row[0], row[1], row[2]) for row in rows])
        piece = bare_piece(records.name(name), parent, _point(x, y, z), vertices, vertex_count)
        if geometry:
            primitives = records.rows(_PRIMITIVE, polygons_at, polygon_count, "a polygon list")
            names = {at: records.name(at) for _, _, _, at in primitives if 0 < at < len(data)}
            # Negating z mirrors a polygon, so its corners are taken in reverse.
            faces = [
                Face(tuple(records.numbers("H", start, count, "a polygon")[::-1]), names.get(texture, ""), colour)
                for number, (colour, count, start, texture) in enumerate(primitives)
                if count > 2 and (parent >= 0 or number != selection)
            ]
            faces = [face for face in faces if max(face.corners) < len(vertices)]
            drawn = tuple([face for face in faces if not _is_base_plate(face.corners, vertices)])
            triangles = fans([face.corners for face in drawn], len(vertices))
            textures = tuple(dict.fromkeys(names.values()))
            piece = piece._replace(vertices=vertices, triangles=triangles, textures=textures, faces=drawn)
        if sibling > 0 and parent >= 0:
            pending.append((sibling, parent))
        if child > 0:
            pending.append((child, len(pieces)))
        pieces.append(piece)
    return pieces


def _is_base_plate(polygon: tuple[int, ...], vertices: tuple[Point, ...]) -> bool:
    """Many models do not mark their selection plate. Spring knows it as a large, low quad that faces down."""
    if len(polygon) != 4:
        return False
    first, second, third, fourth = [vertices[number] for number in polygon]
    if max(first[1], second[1], third[1], fourth[1]) > 0:
        return False
    normal = normalized(cross(subtract(second, first), subtract(third, first)))
    return normal[1] < -0.99 and min(dist(fourth, third), dist(third, second)) >= _BASE_PLATE_SIDE


def _point(x: int, y: int, z: int) -> Point:
    return (x / _UNIT, y / _UNIT, -z / _UNIT)
