"""This module runs a small game in the real engine, and returns what the game printed."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_MARK = "cobkit> "

_BASE_FILES = {
    "modinfo.lua": 'return {name = "cobkit probe", version = "1", modtype = 1, depend = {"Spring Cursors"}}',
    "LuaRules/draw.lua": (Path(__file__).parent / "log.lua").read_text(encoding="utf-8"),
    "LuaRules/report.lua": (Path(__file__).parent / "report.lua").read_text(encoding="utf-8"),
}


def lua_value(value: object) -> str:
    """Returns Lua source for numbers, ASCII text, booleans, and lists and mappings of them."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"[{lua_value(key)}]={lua_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "{" + ",".join(map(lua_value, value)) + "}"
    return json.dumps(value)


def definitions_file(units: object, weapons: object = (), features: object = ()) -> dict[str, str]:
    """Returns the file that gives a game these definitions, each a mapping by name, and no others."""
    tables = {"unitdefs": units, "weapondefs": weapons, "featuredefs": features, "armordefs": {}, "movedefs": {}}
    return {"gamedata/defs.lua": f"return {lua_value(tables)}"}


def run_game(command: Sequence[str], files: Mapping[str, str | bytes], seconds: float | None = None) -> list[list[Any]]:
    """Runs a game, and returns the arguments of each `Report` that its Lua made, as far as the engine got.

    `files` has the game's files by path. Its `LuaRules/main.lua` includes `LuaRules/report.lua`, and ends the game
    with `Finish()`. Each error and warning in the engine's log is reported too, as `["log", text]`.
    A game that runs for more than `seconds` is stopped.
    """
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "probe.sdd")
        for name, content in {**_BASE_FILES, **files}.items():
            (game / name).parent.mkdir(parents=True, exist_ok=True)
            (game / name).write_bytes(content.encode() if isinstance(content, str) else content)
        output = _output_of([*command, str(game)], seconds)
    # The last line is cut short if the engine was stopped.
    lines = [line.removeprefix(_MARK) for line in output.decode("latin-1").split("\n")[:-1] if line.startswith(_MARK)]
    return [["log", line[4:]] if line.startswith("log ") else json.loads(f"[{line}]") for line in lines]


def _output_of(command: list[str], seconds: float | None) -> bytes:
    # In a group of its own, a frozen engine can be stopped together with the script that started it.
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as child:
        try:
            return child.communicate(timeout=seconds)[0]
        except (subprocess.TimeoutExpired, KeyboardInterrupt) as reason:
            os.killpg(child.pid, signal.SIGKILL)
            if isinstance(reason, KeyboardInterrupt):
                raise
            return child.communicate()[0]
