"""This module gives the one include that all converted scripts share."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from string import Template

from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import Flag
from cobkit.generated.constants import ENGINE_PORTS, FLAGS
from cobkit.generated.lua_callins import LUA_CALLINS
from cobkit.generated.opcodes import DIV
from cobkit.generated.profiles import ENGINES
from cobkit.lua.answers import is_in_lua_table
from cobkit.lua.converted import RUNTIME_NAME

LUA_ENGINE = next(engine for engine in ENGINES.values() if engine.lua_prefix)
"""A script of an engine that has no Lua is converted as this engine would run it."""

INCLUDE_FOLDER = "include"
DEGREE = round(DEFAULT_DIALECT.angular_scale)

EFFECT_FLAGS = {
    flag.name: flag for flag in FLAGS if flag.kind in ("explode", "sfx") and LUA_ENGINE.name in flag.engines
}
"""The include puts these in the table `SFX`."""

NAMED_PORTS = {
    number
    for number, port in ENGINE_PORTS[LUA_ENGINE.name].items()
    if is_in_lua_table(port) and (port.stock or port.since)
    if all(number in ENGINE_PORTS[name] for name, engine in ENGINES.items() if engine.lua_prefix)
}
"""Every release has these in the table `COB`."""

COMMANDS = (
    *("Turn", "Move", "Spin", "StopSpin", "WaitForTurn", "WaitForMove", "Sleep", "StartThread", "Signal"),
    *("SetSignalMask", "Show", "Hide", "EmitSfx", "Explode", "Scale", "WaitForScale", "ShowFlare"),
)
"""The include has its own version of each of these functions of the engine."""
_USUAL_COMMANDS = COMMANDS.index("Scale")
_FRAMEWORKS_OWN = "Destroy"
_WIDTH = 116

_TEMPLATE = files("cobkit.transpiler").joinpath("runtime.lua").read_text(encoding="utf-8")
HELPERS = (*re.findall(r"^function (\w+)\(", _TEMPLATE, re.MULTILINE), "bitAnd", "bitOr", "bitXor")
"""These are the include's global functions."""


def flag_field(flag: Flag) -> str:
    """Returns the name that a flag has in the table `SFX`."""
    return flag.lua[0] if flag.lua else flag.name.removeprefix("SFXTYPE_")


def import_lines(has_scaling: bool) -> list[str]:
    """Returns the statement with which a script begins. Only so can it hide the locals of the engine's header."""
    names = ", ".join(COMMANDS[: _USUAL_COMMANDS + has_scaling])
    first, *rest = textwrap.wrap(f"local {names} = include", _WIDTH)
    return [first, f'\t{" ".join(rest)} "{INCLUDE_FOLDER}/{RUNTIME_NAME}.lua"']


@cache
def runtime_text() -> str:
    """Returns the text of the include, with the facts of the spec filled in."""
    returned = ", ".join(f"commands.{name}" for name in COMMANDS[: _USUAL_COMMANDS + 1])
    return Template(_TEMPLATE).substitute(
        FLAGS=_table_lines({flag_field(flag): flag.value for flag in EFFECT_FLAGS.values()}),
        CALLINS=_table_lines(dict.fromkeys([name for name in LUA_CALLINS if name != _FRAMEWORKS_OWN], "true")),
        COMMANDS=textwrap.fill(returned, _WIDTH - len("return "), subsequent_indent="\t"),
        DEGREE=DEGREE,
        DIVIDED_BY_ZERO=DIV.engines[LUA_ENGINE.name].by_zero,
    )


def _table_lines(fields: Mapping[str, object]) -> str:
    text = textwrap.fill(" ".join(f"{name}={value}," for name, value in fields.items()), _WIDTH - 20)
    return textwrap.indent(text, "\t").replace("=", " = ")
