"""This module ties a script's pieces to those of its model, and says where a pose puts them.

Space is the engine's: y is up, z ahead and x to the unit's left. A piece turns about z, then x, then y.
"""

# native: vm

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import cos, pi, sin
from typing import TYPE_CHECKING, NamedTuple

from cobkit.base.spec_types.semantics import Semantics
from cobkit.vm.animation import CHANNELS, ONE

if TYPE_CHECKING:
    from cobkit.game.models import Model

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

_SKELETON_SPACING = 12.0


class Joint(NamedTuple):
    """A piece of the model, with the script's piece that drives it."""

    name: str
    parent: int
    """It is -1 for a root. A parent comes before its children."""
    offset: Vector
    piece: int | None
    """This is the script's number for it."""
    vertices: Sequence[Vector] = ()
    triangles: Sequence[tuple[int, int, int]] = ()


class Transform(NamedTuple):
    """The pose of a joint, relative to its parent."""

    translation: Vector
    rotation: Quaternion
    scale: float
    is_visible: bool


class PieceTree:
    """The joints of a unit. It holds no pose, so several runs can share it."""

    def __init__(self, names: tuple[str, ...], model: Model | None, semantics: Semantics) -> None:
        self.names = names
        """These name the pieces of the script."""
        self.has_model = model is not None
        self.unbound: set[int] = set()
        """These pieces of the script drive nothing."""
        self.joints = self._bound(names, model, semantics) if model else _loose(names)
        self._joint_of = {joint.piece: number for number, joint in enumerate(self.joints)}
        self._least_vertices = semantics.least_vertices if model else 0
        self.shown = [self._starts_shown(self._joint_of.get(piece)) for piece in range(len(names))]
        depths: list[int] = []
        for joint in self.joints:
            depths.append(depths[joint.parent] + 1 if joint.parent >= 0 else 1)
        self.depth = max(depths, default=0)

    def transform(self, joint: Joint, values: Sequence[float]) -> Transform:
        """Returns the pose that the values of the channels give a joint."""
        if joint.piece is None:
            return Transform(joint.offset, (0, 0, 0, 1), 1, True)
        first = joint.piece * CHANNELS
        x, y, z, pitch, yaw, roll, scale, is_visible = values[first : first + CHANNELS]
        # Scripts count x moves and z turns the other way round.
        translation = joint.offset[0] - x / ONE, joint.offset[1] + y / ONE, joint.offset[2] + z / ONE
        return Transform(translation, _rotation(pitch, yaw, -roll), scale / ONE, bool(is_visible))

    def position(self, piece: int, values: Sequence[float], point: Vector = (0.0, 0.0, 0.0)) -> Vector:
        """Returns where a point of a piece, by default its origin, is relative to the unit."""
        for joint in self._chain(piece):
            (x, y, z), rotation, scale, _ = self.transform(joint, values)
            point = _rotated(point, rotation)
            point = point[0] * scale + x, point[1] * scale + y, point[2] * scale + z
        return point

    def direction(self, piece: int, values: Sequence[float], vector: Vector = (0.0, 0.0, 1.0)) -> Vector:
        """Returns where a vector of a piece, by default its z axis, points relative to the unit."""
        for joint in self._chain(piece):
            vector = _rotated(vector, self.transform(joint, values).rotation)
        return vector

    def carriers(self, piece: int | None) -> set[int | None]:
        """Returns the piece and those that it hangs from; none without a model."""
        return {joint.piece for joint in self._chain(piece)}

    def _chain(self, piece: int | None) -> Iterator[Joint]:
        number = self._joint_of.get(piece, -1) if self.has_model and piece is not None else -1
        while number >= 0:
            yield self.joints[number]
            number = self.joints[number].parent

    def _bound(self, names: tuple[str, ...], model: Model, semantics: Semantics) -> list[Joint]:
        by_name = {piece.name.lower(): number for number, piece in reversed(list(enumerate(model.pieces)))}
        pieces = {by_name[name.lower()]: piece for piece, name in enumerate(names) if name.lower() in by_name}
        for piece, name in enumerate(names):
            if name.lower() in by_name:
                continue
            if semantics.binds_by_index:
                pieces.setdefault(piece, piece)
            else:
                self.unbound.add(piece)
        return [
            Joint(part.name, part.parent, part.offset, pieces.get(number), part.vertices, part.triangles)
            for number, part in enumerate(model.pieces)
        ]

    def _starts_shown(self, joint: int | None) -> bool:
        return joint is None or len(self.joints[joint].vertices) >= self._least_vertices


def _loose(names: tuple[str, ...]) -> list[Joint]:
    """Without a model nothing tells how the pieces hang together, so they stand side by side."""
    columns = max(1, round(len(names) ** 0.5))
    return [
        Joint(name, -1, (piece % columns * _SKELETON_SPACING, 0, piece // columns * _SKELETON_SPACING), piece)
        for piece, name in enumerate(names)
    ]


def _rotation(pitch: float, yaw: float, roll: float) -> Quaternion:
    (sp, cp), (sy, cy), (sr, cr) = ((sin(angle * pi / ONE), cos(angle * pi / ONE)) for angle in (pitch, yaw, roll))
    return (
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
        cy * cp * sr - sy * sp * cr,
        cy * cp * cr + sy * sp * sr,
    )


def _rotated(point: Vector, rotation: Quaternion) -> Vector:
    (x, y, z), (i, j, k, w) = point, rotation
    a, b, c = 2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)
    return x + w * a + j * c - k * b, y + w * b + k * a - i * c, z + w * c + i * b - j * a
