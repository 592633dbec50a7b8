"""This module turns and moves points. A rotation is a unit quaternion, as (x, y, z, w)."""

from __future__ import annotations

from collections.abc import Sequence
from math import cos, hypot, sin, sqrt

Point = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

ORIGIN: Point = (0.0, 0.0, 0.0)
NO_ROTATION: Quaternion = (0.0, 0.0, 0.0, 1.0)


def add(first: Point, second: Point) -> Point:
    """Returns the sum of two vectors."""
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


def subtract(first: Point, second: Point) -> Point:
    """Returns the vector from the second point to the first."""
    return first[0] - second[0], first[1] - second[1], first[2] - second[2]


def scaled(vector: Point, factor: float) -> Point:
    """Returns a vector times a number."""
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def cross(first: Point, second: Point) -> Point:
    """Returns the cross product."""
    (a, b, c), (x, y, z) = first, second
    return b * z - c * y, c * x - a * z, a * y - b * x


def normalized(vector: Point) -> Point:
    """Returns a vector of length 1 in the same direction. The zero vector stays as it is."""
    return scaled(vector, 1 / (hypot(*vector) or 1))


def rotate(point: Point, rotation: Quaternion) -> Point:
    """Returns a point after it has turned about the origin."""
    (x, y, z), (i, j, k, w) = point, rotation
    a, b, c = 2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)
    return x + w * a + j * c - k * b, y + w * b + k * a - i * c, z + w * c + i * b - j * a


def multiply(outer: Quaternion, inner: Quaternion) -> Quaternion:
    """Returns the rotation that does the inner one first, and then the outer one."""
    (a, b, c, d), (x, y, z, w) = outer, inner
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def about_axis(axis: Point, radians: float) -> Quaternion:
    """Returns the rotation about an axis."""
    x, y, z = scaled(normalized(axis), sin(radians / 2))
    return x, y, z, cos(radians / 2)


def from_euler(x: float, y: float, z: float) -> Quaternion:
    """Returns the rotation by radians about z, then x, then y, which is the order in which engines turn a piece."""
    return multiply(about_axis((0, 1, 0), y), multiply(about_axis((1, 0, 0), x), about_axis((0, 0, 1), z)))


def from_axes(axes: Sequence[Point]) -> Quaternion:
    """Returns the rotation that takes x, y and z to three unit vectors at right angles."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes
    # Each row is the answer times one of its own parts, and the row with the largest part is the most exact.
    rows = [
        (1 + xx - yy - zz, xy + yx, zx + xz, yz - zy),
        (xy + yx, 1 - xx + yy - zz, yz + zy, zx - xz),
        (zx + xz, yz + zy, 1 - xx - yy + zz, xy - yx),
        (yz - zy, zx - xz, xy - yx, 1 + xx + yy + zz),
    ]
    x, y, z, w = rows[max(range(4), key=lambda part: rows[part][part])]
    length = sqrt(x * x + y * y + z * z + w * w)
    return x / length, y / length, z / length, w / length
