"""This module gives the one include that all converted scripts share."""

from __future__ import annotations

import textwrap
from functools import cache
from importlib.resources import files
from string import Template

from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.generated.constants import FLAGS
from cobkit.generated.opcodes import DIV
from cobkit.generated.profiles import ENGINES

LUA_ENGINE = next(engine for engine in ENGINES.values() if engine.lua_prefix)
"""A script of an engine that has no Lua is converted as this engine would run it."""

INCLUDE_FOLDER = "include"
RUNTIME_NAME = "cob"
DEGREE = round(DEFAULT_DIALECT.angular_scale)

EFFECT_FLAGS = {
    flag.name: flag for flag in FLAGS if flag.kind in ("explode", "sfx") and LUA_ENGINE.name in flag.engines
}
"""The include puts these in the table `SFX`."""

COMMANDS = (
    *("Move", "Turn", "Spin", "StopSpin", "Scale", "Show", "Hide", "ShowFlare", "EmitSfx", "Explode"),
    *("Sleep", "WaitForMove", "WaitForTurn", "WaitForScale", "StartThread", "Signal", "SetSignalMask"),
)
"""The include has its own version of each of these functions of the engine."""


def flag_field(name: str) -> str:
    """Returns the name that a flag has in the table `SFX`."""
    return name.removeprefix("SFXTYPE_").removeprefix("SFX_")


@cache
def runtime_text() -> str:
    """Returns the text of the include, with the facts of the spec filled in."""
    fields = " ".join(f"{flag_field(name)}={flag.value}," for name, flag in EFFECT_FLAGS.items())
    flags = textwrap.indent(textwrap.fill(fields, 100), "\t").replace("=", " = ")
    template = Template(files("cobkit.transpiler").joinpath("runtime.lua").read_text(encoding="utf-8"))
    return template.substitute(FLAGS=flags, DEGREE=DEGREE, DIVIDED_BY_ZERO=DIV.engines[LUA_ENGINE.name].by_zero)
