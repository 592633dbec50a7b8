# Generated from spec/ by codegen/templates/cobkit/generated/semantics.py.jinja. Do not edit.
"""How each engine runs scripts, and what its ports compute."""

import math
from collections.abc import Callable
from typing import Any

from cobkit.base.spec_types.semantics import Semantics

SEMANTICS: dict[str, Semantics] = {
    "ta": Semantics('ta', 'slots', 'stepped', 'park_miller', 30, 'nonzero', callin_mask=1, callin_locals=4, stale_locals=True, explosion_draws=6, flag_bits=1, xz_borrows=True, least_vertices=3, binds_by_index=True),
    "tak": Semantics('tak', 'slots', 'stepped', 'park_miller', 30, 'port', callin_mask=1, callin_locals=4, stale_locals=True, flag_bits=1, xz_borrows=True, top_speed=100),
    "spring": Semantics('spring', 'queues', 'smooth', 'uniform', 30, 'one', clock_step=33, start_reverses=True, skips_empty_scripts=True, checks=('piece', 'static'), show_in_fire_flashes=True, logs_unknown_ports=True, unit_zero_is_self=True, signed_angles=True, reaim_ticks=15, query_ticks=15, tiers_only_hovering=True, opens_yards=True, top_speed=131072),
}

RADIAN = 32768 / math.pi

# By port and engine; the entry for the engine "" serves those without one of their own.
PORT_FORMULAS: dict[str, dict[str, Callable[[int, int, Any], float]]] = {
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
        "spring": lambda a, b, world: math.atan2(*world.unpack(a)) * RADIAN + 32768,
    },
    "XZ_HYPOT": {
        "": lambda a, b, world: math.hypot(*world.unpack(a)) * 65536,
    },
    "ATAN": {
        "": lambda a, b, world: round(math.atan2(a, b) * RADIAN) % 65536,
        "spring": lambda a, b, world: math.atan2(a, b) * RADIAN,
    },
    "HYPOT": {
        "": lambda a, b, world: math.hypot(a, b),
    },
    "GROUND_HEIGHT": {
        "": lambda a, b, world: world.ground * 65536,
    },
    "GROUND_WATER_HEIGHT": {
        "": lambda a, b, world: world.ground * 65536,
    },
    "POW": {
        "": lambda a, b, world: math.pow(a / 65536, b / 65536) * 65536,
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
        "": lambda a, b, world: world.tick,
    },
    "KSIN": {
        "": lambda a, b, world: 1024 * math.sin(a / RADIAN),
    },
    "KCOS": {
        "": lambda a, b, world: 1024 * math.cos(a / RADIAN),
    },
    "KTAN": {
        "": lambda a, b, world: 1024 * math.tan(a / RADIAN),
    },
    "SQRT": {
        "": lambda a, b, world: math.sqrt(a),
    },
}
