"""Runs steps of loading in the Lua sandbox, and answers its questions about the game's files."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any, NamedTuple

from cobkit.base.diagnostics import CobkitError
from cobkit.base.text import decode_text, encode_text
from cobkit.game.defs import host
from cobkit.game.defs.tdf import parse_tdf, tdf_text
from cobkit.game.tree import GameTree, split

LUA_INSTRUCTIONS = 100_000_000
"""For one file and all that it includes."""
LUA_BYTES = 256 << 20
LUA_FILE_SECONDS = 3.0
LUA_GAME_SECONDS = 20.0

_SANDBOX = os.path.join(os.path.dirname(__file__), "sandbox.lua")
_HOST = os.path.join(os.path.dirname(__file__), "host.py")
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_LONGEST_PATTERN = 256

Step = tuple[Any, ...]
"""The name of a step in sandbox.lua, or `export`, and its arguments."""


class Outcome(NamedTuple):
    is_done: bool
    value: Any
    """The result, or else the reason."""


class LuaError(Exception):
    """No step could be done."""


def lua_text(data: bytes, path: str) -> bytes:
    """Lua reads bytes, and knows no byte order mark."""
    return encode_text(decode_text(data, path)) if b"\0" in data[:4] else data.removeprefix(BOM_UTF8)


def run_steps(steps: list[Step], tree: GameTree) -> list[Outcome]:
    """A step that hangs or crashes the host fails, and the others run again without it."""
    deadline = time.monotonic() + LUA_GAME_SECONDS
    fatal: dict[int, Outcome] = {}
    while True:
        numbers = [number for number in range(len(steps)) if number not in fatal]
        outcomes = dict(zip(numbers, _attempt([steps[number] for number in numbers], tree, deadline)))
        if len(outcomes) == len(numbers):
            return [fatal.get(number) or outcomes[number] for number in range(len(steps))]
        reason = f"it takes longer than the limit of {LUA_FILE_SECONDS:g} s, or crashes Lua"
        fatal[numbers[len(outcomes)]] = Outcome(False, reason)


def _attempt(steps: list[Step], tree: GameTree, deadline: float) -> list[Outcome]:
    outcomes: list[Outcome] = []
    # -I keeps the working folder, which may be the game's, off the path that the host starts with.
    command = [sys.executable, "-I", "-S", _HOST]
    try:
        with open(_SANDBOX, "rb") as file:
            sandbox = file.read()
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, creationflags=_NO_WINDOW
        )
    except OSError as error:
        raise LuaError(f"cannot start Lua: {error.strerror}") from None
    assert process.stdin and process.stdout
    is_ready = False
    with suppress(EOFError, OSError), process:
        try:
            paths = [path for path in map(str, sys.path) if os.path.isabs(path) and path != os.getcwd()]
            host.send(process.stdin, paths, sandbox, LUA_INSTRUCTIONS, LUA_BYTES, LUA_FILE_SECONDS)
            while len(outcomes) < len(steps):
                kind, *parts = host.receive(process.stdout)
                if time.monotonic() > deadline:
                    raise LuaError(f"the game's Lua takes longer than the limit of {LUA_GAME_SECONDS:g} s")
                if kind == "ready":
                    is_ready = True
                    host.send(process.stdin, *steps)
                elif kind == "ask":
                    host.send(process.stdin, _answer(tree, *parts))
                elif kind == "done":
                    outcomes.append(Outcome(*parts))
                else:
                    raise LuaError(parts[0])
        finally:
            process.kill()
    if not is_ready:
        raise LuaError("cannot start Lua")
    return outcomes


def _answer(tree: GameTree, question: str, name: str, pattern: str = "*", is_deep: bool = False) -> Any:
    if question in ("files", "folders"):
        return _listing(tree, name, pattern, question == "folders", is_deep)
    path = tree.find(name)
    if question == "exists" or path is None:
        return path is not None if question == "exists" else None
    try:
        data = tree.files.read(path)
        return parse_tdf(tdf_text(data, path), path) if question == "tdf" else lua_text(data, path)
    except CobkitError:
        return None


def _listing(tree: GameTree, folder: str, pattern: str, wants_folders: bool, is_deep: bool) -> list[str]:
    from fnmatch import fnmatchcase

    depth = len(split(folder) or ())
    found = set()
    for parts in [relative.split("/") for relative in tree.below(folder, "")]:
        ends = range(depth + 1, len(parts)) if wants_folders else [len(parts)]
        for end in ends:
            if (is_deep or end == depth + 1) and fnmatchcase(parts[end - 1], pattern[:_LONGEST_PATTERN].lower()):
                found.add("/".join(parts[:end]) + "/" * wants_folders)
    return sorted(found)
