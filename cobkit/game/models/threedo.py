"""The .3do models of TA and Kingdoms."""

from __future__ import annotations

from struct import Struct

from cobkit.game.models.pieces import ModelError, ModelPiece, Point, Records, fans

_PIECE = Struct("<13i")
_PRIMITIVE = "<4xi4xi16x"
_UNIT = 65536


def read_3do(data: bytes, geometry: bool) -> list[ModelPiece]:
    if data.startswith(b"Spring unit"):
        raise ModelError("it holds an .s3o model")
    records = Records(data)
    pieces: list[ModelPiece] = []
    pending = [(0, -1)]
    while pending:
        at, parent = pending.pop()
        fields = records.piece(_PIECE, at)
        _, vertex_count, polygon_count, selection, x, y, z, name, _, vertices_at, polygons_at, sibling, child = fields
        piece = ModelPiece(records.name(name), parent, _point(x, y, z))
        if geometry:
            vertices = tuple(_point(*row) for row in records.rows("<3i", vertices_at, vertex_count, "a vertex list"))
            primitives = records.rows(_PRIMITIVE, polygons_at, polygon_count, "a polygon list")
            # Negating z mirrors a polygon, so its corners are taken in reverse.
            polygons = [
                records.numbers("H", start, count, "a polygon")[::-1]
                for number, (count, start) in enumerate(primitives)
                if count > 2 and (parent >= 0 or number != selection)
            ]
            piece = piece._replace(vertices=vertices, triangles=fans(polygons, len(vertices)))
        if sibling > 0 and parent >= 0:
            pending.append((sibling, parent))
        if child > 0:
            pending.append((child, len(pieces)))
        pieces.append(piece)
    return pieces


def _point(x: int, y: int, z: int) -> Point:
    return (x / _UNIT, y / _UNIT, -z / _UNIT)
