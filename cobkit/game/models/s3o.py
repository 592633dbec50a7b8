"""This module reads the .s3o models of Spring."""

# native: game

from __future__ import annotations

from struct import Struct

from cobkit.game.models.pieces import ModelError, ModelPiece
from cobkit.game.models.reading import EMIT_VERTICES, ModelBytes, bare_piece, fans, point

_MAGIC = b"Spring unit\0"
_ROOT_AT = 36
_TEXTURES_AT = 44
_PIECE = Struct("<5i4x3i4x3f")
_STRIPS, _QUADS = 1, 2


def read_s3o(data: bytes, geometry: bool) -> list[ModelPiece]:
    """Returns the pieces, with their meshes if `geometry` is asked for."""
    if not data.startswith(_MAGIC):
        raise ModelError("it does not begin with 'Spring unit'")
    records = ModelBytes(data)
    pieces: list[ModelPiece] = []
    pending = [(records.numbers("i", _ROOT_AT, 1, "the header")[0], -1)]
    while pending:
        at, parent = pending.pop()
        fields = records.piece(_PIECE, at)
        name, child_count, children_at, vertex_count, vertices_at, kind, index_count, indices_at = fields[:8]
        wanted = vertex_count if geometry else min(vertex_count, EMIT_VERTICES)
        rows = records.rows("<3f12x2f", vertices_at, wanted, "a vertex list")
        vertices = tuple([point(row[:3]) for row in rows])
        piece = bare_piece(records.name(name), parent, point(fields[8:]), vertices, vertex_count)
        if geometry:
            polygons = _polygons(kind, records.numbers("I", indices_at, index_count, "an index list"))
            piece = piece._replace(vertices=vertices, triangles=fans(polygons, len(vertices)))
            piece = piece._replace(uvs=tuple([(row[3], row[4]) for row in rows]))
        children = records.numbers("i", children_at, child_count, "a list of children")
        pending += [(child, len(pieces)) for child in reversed(children)]
        pieces.append(piece)
    if geometry:
        textures = [
            records.name(at) for at in records.numbers("i", _TEXTURES_AT, 2, "the header") if 0 < at < len(data)
        ]
        pieces[0] = pieces[0]._replace(textures=tuple(filter(None, textures)))
    return pieces


def _polygons(kind: int, indices: list[int]) -> list[list[int]]:
    if kind == _STRIPS:
        # The mark that ends a strip is no vertex, so the triangles around it drop out.
        return [indices[start : start + 3][:: -1 if start % 2 else 1] for start in range(len(indices) - 2)]
    corners = 4 if kind == _QUADS else 3
    return [indices[start : start + corners] for start in range(0, len(indices), corners)]
