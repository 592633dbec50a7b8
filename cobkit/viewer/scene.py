"""This module turns a model into the joints, the mesh and the picture that the page draws."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from struct import pack
from typing import Any

from cobkit.base.diagnostics import printable
from cobkit.base.geometry import Point, normalized, rotate, subtract
from cobkit.game.models import Model, ModelPiece
from cobkit.game.models.pieces import Face, RestPose
from cobkit.game.models.reading import EMIT_VERTICES, fans
from cobkit.viewer.textures import Cell, TextureLoader
from cobkit.vm.piece_tree import Joint

_LARGEST = 1e30
_STRAIGHT = 0.9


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
    rests = model.rest_poses() if model else [RestPose(joint.offset, joint.rotation, 1.0) for joint in joints]
    for joint, piece, rest in zip(joints, pieces, rests):
        first, start = len(numbers) // 5, len(indices)
        for vertex, uv in zip(piece.vertices, piece.uvs or [(0.0, 0.0)] * len(piece.vertices)):
            numbers += (*vertex, *uv)
        indices += [first + corner for triangle in piece.triangles for corner in triangle]
        barrel = _barrel_of(piece, rest, rests[piece.parent] if piece.parent >= 0 else rest)
        records.append(
            {**_joint_record(joint), "barrel": _finite(barrel), "first": start, "count": len(indices) - start}
        )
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
    }


def _barrel_of(piece: ModelPiece, rest: RestPose, parent: RestPose) -> Point:
    """Returns where a piece points if it is a muzzle, in its own frame.

    A piece of two vertices says that itself. Any other points to the unit's front at rest, or to its back if it
    lies straight behind its parent.
    """
    if piece.vertex_count == EMIT_VERTICES and any(piece.emit_direction):
        return piece.emit_direction
    is_behind = normalized(subtract(rest.position, parent.position))[2] < -_STRAIGHT
    x, y, z, w = rest.rotation
    return rotate((0.0, 0.0, -1.0 if is_behind else 1.0), (-x, -y, -z, w))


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
