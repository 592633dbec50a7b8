"""This module runs steps of loading in the Lua sandbox, and answers its questions about the game's files."""

from __future__ import annotations

import os
import time
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import lru_cache, partial

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.text import decode_text, encode_text
from cobkit.fs.wildcards import name_matches
from cobkit.game.defs.fields import Table
from cobkit.game.defs.inputs import Inputs
from cobkit.game.defs.sandbox import LuaCrash, LuaError, LuaProcess, Sandbox, own_process
from cobkit.game.defs.tdf import read_tdf
from cobkit.game.tree import steps_down

LUA_INSTRUCTIONS = 1_000_000_000
"""This limit is for one file and all that it includes. Some games go through all their units once for each unit."""
LUA_BYTES = 256 << 20
LUA_FILE_SECONDS = 30.0
LUA_GAME_SECONDS = 60.0

NO_TABLE = "it returns no table"
"""The sandbox gives this reason for a file that ran to its end and defined nothing."""

_DEFINITIONS = os.path.join(os.path.dirname(__file__), "definitions.lua")
_LONGEST_PATTERN = 256
_MOST_LISTINGS = 32

LuaStep = tuple[Any, ...]
"""This is the name of a step in definitions.lua, and its arguments."""
_FbiReader = Callable[[bytes, str], Table]


class LuaResult(NamedTuple):
    """This is how one step ended."""

    is_done: bool
    value: Any
    """This is the result, or else the reason for the failure."""


def unloadable_encoding(data: bytes) -> str:
    """Names the encoding of a Lua file if the engine cannot load it, and is empty otherwise."""
    if data.startswith(BOM_UTF8):
        return "UTF-8 with a byte order mark (BOM)"
    return "UTF-16" if b"\0" in data[:4] else ""


def read_code(inputs: Inputs, name: str) -> bytes | None:
    """Returns a file that the engine runs as Lua, and notes it in the inputs if the engine cannot load it."""
    data = inputs.read(name)
    if data is not None and (encoding := unloadable_encoding(data)):
        inputs.unloadable[name.replace("\\", "/").lower()] = encoding
    return None if data is None else lua_text(data, name)


def lua_text(data: bytes, path: str) -> bytes:
    """Returns a file as Lua can read it. Lua reads bytes, and knows no byte order mark."""
    return encode_text(decode_text(data, path)) if b"\0" in data[:4] else data.removeprefix(BOM_UTF8)


def run_steps(steps: list[LuaStep], inputs: Inputs, read_fbi: _FbiReader = read_tdf) -> list[LuaResult]:
    """Runs steps in order. One that hangs or crashes the worker fails, and the others run again without it."""
    deadline = time.monotonic() + LUA_GAME_SECONDS
    answer = partial(answer_about_files, inputs, read_fbi)
    fatal: dict[int, LuaResult] = {}
    while True:
        numbers = [number for number in range(len(steps)) if number not in fatal]
        try:
            results = dict(zip(numbers, _attempt([steps[number] for number in numbers], answer, deadline)))
        except LuaError:
            inputs.is_repeatable = False
            raise
        if len(results) == len(numbers):
            return [fatal.get(number) or results[number] for number in range(len(steps))]
        inputs.is_repeatable = False
        reason = f"it takes longer than the limit of {LUA_FILE_SECONDS:g} s, or crashes Lua"
        fatal[numbers[len(results)]] = LuaResult(False, reason)


def _attempt(steps: list[LuaStep], answer: Callable[..., Any], deadline: float) -> list[LuaResult]:
    results: list[LuaResult] = []
    # A whole game leaves much memory behind, so it gets a process that ends with it.
    with suppress(LuaCrash), closing(LuaProcess()) if len(steps) > 1 else nullcontext(own_process()) as process:
        sandbox = Sandbox(process, [_DEFINITIONS], LUA_INSTRUCTIONS, LUA_BYTES)
        for step in steps:
            is_done, value, *_ = *sandbox.run(step, answer, LUA_FILE_SECONDS), None
            if time.monotonic() > deadline:
                raise LuaError(f"the game's Lua takes longer than the limit of {LUA_GAME_SECONDS:g} s")
            results.append(LuaResult(is_done, value))
    return results


def answer_about_files(inputs: Inputs, read_fbi: _FbiReader, question: str, name: str, *more: Any) -> Any:
    """Answers a question of engine_api.lua."""
    if question != "convert" and not all(isinstance(part, str) for part in (name, *more[:1])):
        return None
    if question in ("files", "folders"):
        return _listing(tuple(inputs.below(name, "")), name, question == "folders", *more)
    if question == "exists":
        return inputs.exists(name)
    if question == "convert":
        from cobkit.game.defs.conversions import convert

        return convert(name, *more)
    try:
        if question == "code":
            return read_code(inputs, name)
        data = encode_text(name) if question == "tdf text" else inputs.read(name)
        reader = lua_text if question == "read" else read_fbi if question == "fbi" else read_tdf
        return None if data is None else reader(data, name)
    except CobkitError:
        return None


@lru_cache(_MOST_LISTINGS)
def _listing(names: tuple[str, ...], folder: str, wants_folders: bool, pattern: str, is_deep: bool) -> list[str]:
    """Each run of a unit's script asks for the same listings. The list is shared, so do not change it."""
    depth = len(steps_down(folder) or ())
    found = set()
    for parts in [name.split("/") for name in names]:
        ends = range(depth + 1, len(parts)) if wants_folders else [len(parts)]
        for end in ends:
            if (is_deep or end == depth + 1) and name_matches(parts[end - 1], pattern[:_LONGEST_PATTERN]):
                found.add("/".join(parts[:end]) + ("/" if wants_folders else ""))
    return sorted(found)
