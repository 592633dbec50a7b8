"""This module opens a sandbox for a unit."""

from __future__ import annotations

import os

from cobkit.game.defs.sandbox import Sandbox, own_process
from cobkit.lua import limits

_PROGRAMS = [
    os.path.join(os.path.dirname(__file__), f"{name}.lua")
    for name in ("threads", "callouts", "surroundings", "framework")
]


def open_sandbox() -> Sandbox:
    """Returns a new sandbox with the unit script framework. It raises LuaError."""
    # The framework counts lines, and no instructions.
    return Sandbox(own_process(), _PROGRAMS, 0, limits.UNIT_BYTES)
