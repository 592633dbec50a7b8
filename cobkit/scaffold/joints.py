"""This module works out about which of its own axes a piece turns or slides, and with which sign."""

from __future__ import annotations

from math import cos, radians, sin
from typing import NamedTuple

from cobkit.base.geometry import Point
from cobkit.scaffold.anatomy import BodyPart
from cobkit.scaffold.mounts import Mount

UNIT_AXES: tuple[Point, ...] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))

_MIRRORED_MOVE, _MIRRORED_TURN = 0, 2
"""Scripts count x moves and z turns the other way round."""
_TURN_ORDER = (2, 0, 1)
"""A piece turns about its axes in this order."""


class AimJoint(NamedTuple):
    """A joint is one axis of a piece that follows an angle. It stands at `sign * (angle - rest)`."""

    part: BodyPart
    axis: int
    sign: int
    angle: str
    """This is "heading" or "pitch"."""
    rest: int
    """The piece points this way in the model, in degrees."""

    def expression(self, variable: str) -> str:
        """Returns the joint's target in BOS."""
        if self.sign < 0:
            return f"<{self.rest}> - {variable}"
        return f"{variable} {'-' if self.rest > 0 else '+'} <{abs(self.rest)}>" if self.rest else variable

    def degrees_at(self, angle: int) -> int:
        """Returns where the joint stands for a target, between -180 and 179."""
        return (self.sign * (angle - self.rest) + 180) % 360 - 180


def joints_of(mount: Mount) -> list[AimJoint]:
    """Returns the joints that aim a mount, those of the heading first."""
    joints = [AimJoint(t, *turn_axis(t, UNIT_AXES[1]), "heading", mount.rest_heading(t)) for t in mount.turrets]
    swivels = {joint.part: joint.axis for joint in joints}
    for gun in mount.guns:
        heading = radians(mount.heading_of(gun))
        axis, sign = turn_axis(gun, (-cos(heading), 0.0, sin(heading)))
        # One piece can follow both angles only if it lifts before it swivels.
        if gun not in swivels or _TURN_ORDER.index(axis) < _TURN_ORDER.index(swivels[gun]):
            joints.append(AimJoint(gun, axis, sign, "pitch", mount.rest_pitch(gun)))
    return joints


def turn_axis(part: BodyPart, direction: Point) -> tuple[int, int]:
    """Returns the axis and the sign with which a script turns a part about one of the unit's directions."""
    axis, sign = part.own_axis(direction)
    return axis, -sign if axis == _MIRRORED_TURN else sign


def recoil_of(barrel: BodyPart, mount: Mount) -> tuple[int, float]:
    """Returns the axis along which a barrel slides back, and how far a script must move it, in world units."""
    heading = radians(mount.heading_of(barrel))
    pitch = radians(next((mount.rest_pitch(gun) for gun in mount.guns if gun.carries(barrel)), 0))
    backwards = (-sin(heading) * cos(pitch), -sin(pitch), -cos(heading) * cos(pitch))
    frame = barrel.parent or barrel
    axis, sign = frame.own_axis(backwards)
    length = min(max(max(barrel.size) / 5, 0.5), 8) / (abs(frame.pose.scale) or 1)
    return axis, length * (-sign if axis == _MIRRORED_MOVE else sign)
