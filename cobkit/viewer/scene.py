"""This module turns a model into the joints, the mesh and the picture that the page draws."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from struct import pack
from typing import Any

from cobkit.base.diagnostics import printable
from cobkit.base.geometry import Point
from cobkit.game.models import Model, ModelPiece
from cobkit.game.models.pieces import Face
from cobkit.game.models.reading import fans
from cobkit.viewer.textures import Cell, TextureLoader
from cobkit.vm.piece_tree import Joint

_LARGEST = 1e30


def scene_record(model: Model | None, joints: Sequence[Joint], textures: TextureLoader) -> dict[str, Any]:
    """Returns what the page needs to draw a unit. web/types.js describes its fields."""
    pieces = model.pieces if model else [ModelPiece("", -1, joint.offset) for joint in joints]
    looks = list(dict.fromkeys([_look_of(face) for piece in pieces for face in piece.faces]))
    if looks:
        picture, cells = textures.atlas(looks)
        by_look = dict(zip(looks, cells))
        pieces = [_unwrapped(piece, by_look) for piece in pieces]
    else:
        picture = textures.skin(pieces[0].textures) if any([piece.uvs for piece in pieces]) else ""
    numbers: list[float] = []
    indices: list[int] = []
    records = []
    for joint, piece in zip(joints, pieces):
        first, start = len(numbers) // 5, len(indices)
        for vertex, uv in zip(piece.vertices, piece.uvs or [(0.0, 0.0)] * len(piece.vertices)):
            numbers += (*vertex, *uv)
        indices += [first + corner for triangle in piece.triangles for corner in triangle]
        records.append({**_joint_record(joint), "first": start, "count": len(indices) - start})
    return {
        "hasModel": model is not None,
        "joints": records,
        "vertices": b64encode(pack(f"<{len(numbers)}f", *_finite(numbers))).decode(),
        "indices": b64encode(pack(f"<{len(indices)}I", *indices)).decode(),
        "picture": picture,
        "isAtlas": bool(looks),
        "missingTextures": list(map(printable, textures.missing)),
    }


def _joint_record(joint: Joint) -> dict[str, Any]:
    return {
        "name": printable(joint.name),
        "parent": joint.parent,
        "offset": _finite(joint.offset),
        "rotation": _finite(joint.rotation),
        "scale": _finite([joint.scale])[0],
        "emitAt": _finite(joint.emit_position),
        "emitTo": _finite(joint.emit_direction),
    }


def _look_of(face: Face) -> str | int:
    return face.texture or face.colour


def _unwrapped(piece: ModelPiece, cells: dict[str | int, Cell]) -> ModelPiece:
    """Gives each face of a .3do its own vertices. Of faces with the same corners, the engine draws only the last."""
    vertices: list[Point] = []
    uvs: list[tuple[float, float]] = []
    polygons = []
    for face in {tuple(sorted(face.corners)): face for face in piece.faces}.values():
        left, top, right, bottom = cells[_look_of(face)]
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        count = len(face.corners)
        polygons.append(range(len(uvs), len(uvs) + count))
        vertices += [piece.vertices[corner] for corner in face.corners]
        uvs += corners[-count:] if count <= 4 else [(left, top)] * count
    return piece._replace(vertices=tuple(vertices), uvs=tuple(uvs), triangles=fans(polygons, len(vertices)))


def _finite(numbers: Iterable[float]) -> list[float]:
    """Neither JSON nor a 32-bit float can hold every number that a damaged model may have."""
    return [number if abs(number) < _LARGEST else 0.0 for number in numbers]
