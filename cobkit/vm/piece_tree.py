"""This module ties a script's pieces to those of its model, and says where a pose puts them.

Space is the engine's: y is up, z ahead and x to the unit's left. A piece turns about z, then x, then y.
"""

# native: vm

from __future__ import annotations

from collections.abc import Sequence
from math import tau

from cobkit.base.geometry import ORIGIN, Point, Quaternion, add, from_euler, multiply, rotate, scaled
from cobkit.base.light_typing import TYPE_CHECKING, Final, final
from cobkit.base.spec_types.semantics import Semantics
from cobkit.vm.animation import CHANNELS, ONE, SCALE, TURN, VISIBLE
from cobkit.vm.joints import AHEAD, Transform
from cobkit.vm.joints import Joint as Joint

if TYPE_CHECKING:
    from cobkit.game.models import Model

_RADIANS: Final = tau / ONE
_LOOSE_SPACING: Final = 12.0


@final
class PieceTree:
    """The joints of a unit. It holds no pose, so several runs can share it; `values` is that of a `Motion`."""

    def __init__(self, names: tuple[str, ...], model: Model | None, semantics: Semantics) -> None:
        self.names = names
        """These name the pieces of the script."""
        self.has_model = model is not None
        self.unbound: set[int] = set()
        """These pieces of the script drive nothing."""
        self.shown = [True] * len(names)
        """By piece of the script, this is whether it is visible at first."""
        self.joints = _loose_joints(names) if model is None else self._bind(model, semantics)
        self._joint_of = {joint.piece: number for number, joint in enumerate(self.joints) if self.has_model}
        depths: list[int] = []
        for joint in self.joints:
            depths.append(depths[joint.parent] + 1 if joint.parent >= 0 else 1)
        self.depth = max(depths, default=0)

    def offset(self, piece: int, axis: int) -> float:
        """Returns how far a piece is from its parent at rest, along an axis; 0 without a model."""
        if piece not in self._joint_of:
            return 0.0
        x, y, z = self.joints[self._joint_of[piece]].offset
        return x if axis == 0 else y if axis == 1 else z

    def transform(self, joint: Joint, values: Sequence[float]) -> Transform:
        """Returns the pose that the values of the channels give a joint."""
        if joint.piece is None:
            return Transform(joint.offset, joint.rotation, joint.scale, True)
        first = joint.piece * CHANNELS
        # Scripts count x moves and z turns the other way round.
        translation = add(joint.offset, (-values[first] / ONE, values[first + 1] / ONE, values[first + 2] / ONE))
        scale = joint.scale * values[first + SCALE] / ONE
        return Transform(translation, _rotation_of(joint, values), scale, bool(values[first + VISIBLE]))

    def position(self, piece: int, values: Sequence[float], point: Point = ORIGIN) -> Point:
        """Returns where a point of a piece, by default its origin, is relative to the unit."""
        for joint in self._chain(piece):
            pose = self.transform(joint, values)
            point = add(scaled(rotate(point, pose.rotation), pose.scale), pose.translation)
        return point

    def direction(self, piece: int, values: Sequence[float], vector: Point = AHEAD) -> Point:
        """Returns where a vector of a piece, by default its z axis, points relative to the unit."""
        for joint in self._chain(piece):
            vector = rotate(vector, _rotation_of(joint, values))
        return vector

    def emitter(self, piece: int, values: Sequence[float]) -> tuple[Point, Point]:
        """Returns where shots and effects leave a piece, and in which direction, relative to the unit."""
        if piece not in self._joint_of:
            return ORIGIN, AHEAD
        joint = self.joints[self._joint_of[piece]]
        return self.position(piece, values, joint.emit_position), self.direction(piece, values, joint.emit_direction)

    def carriers(self, piece: int | None) -> set[int | None]:
        """Returns the piece and those that it hangs from; none without a model."""
        return set() if piece is None else {joint.piece for joint in self._chain(piece)}

    def _chain(self, piece: int) -> list[Joint]:
        chain = []
        number = self._joint_of.get(piece, -1)
        while number >= 0:
            chain.append(self.joints[number])
            number = self.joints[number].parent
        return chain

    def _bind(self, model: Model, semantics: Semantics) -> list[Joint]:
        namesakes: dict[str, list[int]] = {}
        for number, part in enumerate(model.pieces):
            namesakes.setdefault(part.name.lower(), []).append(number)
        drivers: dict[int | None, int] = {}
        for piece, name in enumerate(self.names):
            numbers = namesakes.get(name.lower())
            if numbers:
                drivers[numbers[0] if len(numbers) == 1 else model.find_piece(name)] = piece
            elif semantics.binds_by_index:
                drivers.setdefault(piece, piece)
            else:
                self.unbound.add(piece)
        joints = []
        for number, part in enumerate(model.pieces):
            driver = drivers.get(number)
            if driver is not None and max(part.vertex_count, len(part.vertices)) < semantics.least_vertices:
                self.shown[driver] = False
            rest = part.rotation, part.scale, part.emit_position, part.emit_direction
            joints.append(Joint(part.name, part.parent, part.offset, driver, part.vertices, part.triangles, *rest))
        return joints


def _rotation_of(joint: Joint, values: Sequence[float]) -> Quaternion:
    if joint.piece is None:
        return joint.rotation
    first = joint.piece * CHANNELS + TURN
    pitch, yaw, roll = values[first], values[first + 1], values[first + 2]
    if pitch or yaw or roll:
        return multiply(joint.rotation, from_euler(pitch * _RADIANS, yaw * _RADIANS, -roll * _RADIANS))
    return joint.rotation


def _loose_joints(names: tuple[str, ...]) -> list[Joint]:
    """Without a model nothing tells how the pieces hang together, so they stand side by side."""
    columns = max(1, round(len(names) ** 0.5))
    return [
        Joint(name, -1, (piece % columns * _LOOSE_SPACING, 0.0, piece // columns * _LOOSE_SPACING), piece)
        for piece, name in enumerate(names)
    ]
