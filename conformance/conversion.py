"""This module plays a game's binaries beside their Lua in the real engine.

Usage: python -m conformance.conversion ENGINE GAME [--sample N] [--group N]
"""

from __future__ import annotations

import argparse
import random
import re
import shlex
from collections import Counter
from pathlib import Path

from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.profiles import ENGINES

from cobkit.base.settings import Settings
from cobkit.lua.callins import WEAPON_CALLINS, lua_arguments, lua_name, wind_arguments
from cobkit.transpiler.driver import LuaConversion, name_files, translate_file
from cobkit.vm.machine import Machine
from cobkit.workspace import Workspace
from conformance.cases import TERRAIN_CALLIN, Case
from conformance.engine import definitions_file, lua_value, run_game
from conformance.game_cases import game_cases
from conformance.lua_cases import IDLE_WEAPON
from conformance.traces import UNIT, cob_unit

_ENGINE = "spring106"
_HEALTH = 1000
_TERRAIN = re.compile(rb"\bsetSFXoccupy\b")
_UNIT = UNIT | {"weapons": [{"name": IDLE_WEAPON}]}
_WEAPON = {"range": 0, "reloadtime": 1.5, "damage": {"default": 0}}
"""It makes the engine ask for its pieces and tell its reload time, and never has a target."""
_GROUP_SIZE = 120


def compare(command: list[str], pairs: list[tuple[Case, LuaConversion]]) -> tuple[dict[str, str], list[str]]:
    """Returns how each case went, by its name, and the errors that the engine's Lua logged."""
    files: dict[str, str | bytes] = {}
    units, plans = {}, []
    for number, (case, conversion) in enumerate(pairs):
        # The framework would take a Lua script of the same name in place of the binary.
        binary = cob_unit(case, f"binary-{number}")
        files |= binary.files
        for name, text in (conversion.files or {}).items():
            files[f"scripts/{name}"] = _TERRAIN.sub(TERRAIN_CALLIN.encode(), text)
        units[f"cob{number}"] = _UNIT | binary.fields
        units[f"lua{number}"] = _UNIT | binary.fields | {"script": conversion.output}
        pieces = [name.lower() for name in case.cob.piece_names]
        plans.append({"number": number, "pieces": pieces, "ticks": case.ticks, "cues": _cues_of(case)})
    files["LuaRules/plan.lua"] = f"return {lua_value(plans)}"
    files["LuaRules/main.lua"] = Path(__file__).with_suffix(".lua").read_bytes()
    reports = run_game(command, files | definitions_file(units, {IDLE_WEAPON: _WEAPON}))
    outcomes = {row[1]: " ".join(map(str, row[2:])) for row in reports if row[0] == "result"}
    errors = [row[1] for row in reports if row[0] == "log" and ".lua" in row[1]]
    return {case.name: outcomes.get(number, "unfinished") for number, (case, _) in enumerate(pairs)}, errors


def _cues_of(case: Case) -> dict[int, list[dict[str, object]]]:
    """Returns each cue with the call-in that the engine makes of Lua in its place."""
    callins, world = ENGINE_CALLINS[_ENGINE], Machine(case.cob, ENGINES[_ENGINE]).world
    cues: dict[int, list[dict[str, object]]] = {}
    wind = {callins[cue.script].role: cue for cue in case.cues if cue.script in callins}
    wind = {role: cue for role, cue in wind.items() if role in ("wind", "rate")}
    for cue in case.cues:
        name = cue.script.removesuffix("_")
        callin = callins[name]
        entry: dict[str, object] = {"cob": cue.script, "arguments": cue.arguments}
        first = [callin.slot_of(name)] if callin.role in WEAPON_CALLINS else [callin.tier] if callin.tier else []
        arguments = [*first, *lua_arguments(callin, cue.arguments, world, _HEALTH)]
        if callin.role in wind:
            arguments = wind_arguments(*[wind[role].arguments[0] if role in wind else 0 for role in ("wind", "rate")])
        if callin.role not in wind or cue == max(wind.values(), key=case.cues.index):
            entry |= {"lua": lua_name(name, callin) + cue.script[len(name) :], "lua_arguments": arguments}
        # Lua has no Go of its own.
        if callin.role != "extract":
            cues.setdefault(cue.tick, []).append(entry)
    return cues


def main() -> int:
    """Prints each script that differs, and a summary. Returns 1 unless all are the same."""
    parser = argparse.ArgumentParser(prog="python -m conformance.conversion", description=__doc__)
    parser.add_argument("engine", help="a command that runs the game whose folder is added to it")
    parser.add_argument("game", type=Path)
    parser.add_argument("--sample", type=int, metavar="N", help="play only so many scripts, always the same ones")
    parser.add_argument("--group", type=int, default=_GROUP_SIZE, metavar="N", help="play so many in one game")
    arguments = parser.parse_args()
    cases = list(game_cases(arguments.game, _ENGINE))
    cases = random.Random(1).sample(cases, min(arguments.sample or len(cases), len(cases)))
    workspace = Workspace()
    conversions = name_files([translate_file(Settings(), workspace, case.name) for case in cases], "", workspace)
    pairs = [(case, conversion) for case, conversion in zip(cases, conversions) if conversion.files]
    counts: Counter[str] = Counter({"not converted": len(cases) - len(pairs)})
    for start in range(0, len(pairs), arguments.group):
        outcomes, errors = compare(shlex.split(arguments.engine), pairs[start : start + arguments.group])
        for line in [*errors, *[f"{name}: {text}" for name, text in outcomes.items() if not text.startswith("same")]]:
            print(line, flush=True)
        counts.update(
            [text.split()[0] if text.startswith(("same", "unfinished")) else "different" for text in outcomes.values()]
        )
        counts["Lua errors"] += len(errors)
    print(", ".join(f"{kind}: {count}" for kind, count in counts.items()))
    return int(counts["same"] < len(cases) or counts["Lua errors"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
