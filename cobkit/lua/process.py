"""This module opens a sandbox for a unit. All those of one thread share a process, which is slow to start."""

from __future__ import annotations

import os
import re
import threading
from functools import cache

from cobkit.game.defs.sandbox import LuaProcess, Sandbox, read_programs
from cobkit.lua import limits

_PROGRAMS = [
    os.path.join(os.path.dirname(__file__), f"{name}.lua")
    for name in ("threads", "callouts", "surroundings", "framework")
]
_OWN = threading.local()


def open_sandbox() -> Sandbox:
    """Returns a new sandbox with the unit script framework. It raises LuaError."""
    if not hasattr(_OWN, "process") or not _OWN.process.is_usable:
        _OWN.process = LuaProcess()
    # The framework counts lines, and no instructions.
    return Sandbox(_OWN.process, _on_one_line(*_PROGRAMS), 0, limits.UNIT_BYTES)


@cache
def _on_one_line(*paths: str) -> list[bytes]:
    """Returns each program as one line. The hook that follows a script's lines would otherwise run for these too."""
    return [re.sub(rb"--.*|[\r\n]", b" ", program) for program in read_programs(paths)]
