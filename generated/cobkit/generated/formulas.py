# Generated from spec/ by codegen/templates/cobkit/generated/formulas.py.jinja. Do not edit.
"""This module has what the ports compute."""

# native: vm

from __future__ import annotations

import math
from collections.abc import Callable

from cobkit.base.light_typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from cobkit.base.spec_types.port_world import PortWorld


def single(value: float) -> float:
    """Returns the nearest number with the 24 bits of a 32-bit float. One that is too large for such a float stays."""
    if abs(value) > 1e38:
        return value
    # This is Veltkamp's splitting. The product is exact, so a C compiler may fuse it with the sum.
    split = value * 536870912.0 + value
    return split - (split - value)


def hypot_32(a: int, b: int) -> float:
    """Returns the length of a vector, rounded where Spring's maths library rounds it."""
    x, y = single(float(a)), single(float(b))
    return single(math.sqrt(single(x * x + y * y)))


RADIAN: Final = 32768 / math.pi
RADIAN_32: Final = single(32768 / single(math.pi))
ANGLE_32: Final = single(math.pi) / 32768

# By port and engine; the entry for the engine "" serves those without one of their own.
PORT_FORMULAS: dict[str, dict[str, Callable[[int, int, PortWorld], object]]] = {
    "PIECE_XZ": {
        "": lambda a, b, world: world.pack(world.piece_position(a)),
    },
    "PIECE_Y": {
        "": lambda a, b, world: world.piece_position(a)[1] * 65536,
    },
    "UNIT_XZ": {
        "": lambda a, b, world: world.pack(world.unit_position(a)),
    },
    "UNIT_Y": {
        "": lambda a, b, world: world.unit_position(a)[1] * 65536,
    },
    "UNIT_HEIGHT": {
        "": lambda a, b, world: world.unit_height(a),
    },
    "XZ_ATAN": {
        "": lambda a, b, world: round(math.atan2(*world.unpack(a)) * RADIAN) % 65536,
        "spring": lambda a, b, world: single(single(single(math.atan2(*world.unpack(a))) * RADIAN_32) + 32768) - world.heading,
        "spring106": lambda a, b, world: single(single(single(math.atan2(*world.unpack(a))) * RADIAN_32) + 32768) - world.heading,
    },
    "XZ_HYPOT": {
        "": lambda a, b, world: math.hypot(*world.unpack(a)) * 65536,
        "spring": lambda a, b, world: hypot_32(*world.unpack(a)) * 65536,
        "spring106": lambda a, b, world: hypot_32(*world.unpack(a)) * 65536,
    },
    "ATAN": {
        "": lambda a, b, world: round(math.atan2(a, b) * RADIAN) % 65536,
        "spring": lambda a, b, world: single(math.atan2(single(a), single(b))) * RADIAN_32,
        "spring106": lambda a, b, world: single(math.atan2(single(a), single(b))) * RADIAN_32,
    },
    "HYPOT": {
        "": lambda a, b, world: math.hypot(a, b),
        "spring": lambda a, b, world: hypot_32(a, b),
        "spring106": lambda a, b, world: hypot_32(a, b),
    },
    "GROUND_HEIGHT": {
        "": lambda a, b, world: world.ground * 65536,
    },
    "MY_ID": {
        "": lambda a, b, world: world.own_id,
    },
    "UNIT_ALLIED": {
        "": lambda a, b, world: world.exists(a),
    },
    "GROUND_WATER_HEIGHT": {
        "": lambda a, b, world: world.ground * 65536,
    },
    "POW": {
        "": lambda a, b, world: math.inf if a == 0 > b else math.pow(single(a) / 65536, single(b) / 65536) * 65536,
    },
    "HEADING": {
        "": lambda a, b, world: world.unit_heading(a),
    },
    "PLAY_SOUND": {
        "": lambda a, b, world: not 0 <= a < world.sound_count,
    },
    "MIN": {
        "": lambda a, b, world: min(a, b),
    },
    "MAX": {
        "": lambda a, b, world: max(a, b),
    },
    "ABS": {
        "": lambda a, b, world: abs(a),
    },
    "GAME_FRAME": {
        "": lambda a, b, world: world.frame,
    },
    "KSIN": {
        "": lambda a, b, world: 1024 * math.sin(single(single(a) * ANGLE_32)),
    },
    "KCOS": {
        "": lambda a, b, world: 1024 * math.cos(single(single(a) * ANGLE_32)),
    },
    "KTAN": {
        "": lambda a, b, world: 1024 * math.tan(single(single(a) * ANGLE_32)),
    },
    "SQRT": {
        "": lambda a, b, world: math.sqrt(single(a)),
    },
    "PIECE_HEADING": {
        "": lambda a, b, world: world.piece_heading(a),
    },
    "PIECE_PITCH": {
        "": lambda a, b, world: world.piece_pitch(a),
    },
}
