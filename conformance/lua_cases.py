"""This module makes cases of Lua unit scripts: cobkit's own in `topics/`, or those of a game."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from cobkit.generated.profiles import ENGINES

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.game.catalog import game_around
from cobkit.game.defs.fields import number, table
from cobkit.game.defs.lua import lua_text
from cobkit.lua import callins
from cobkit.lua.machine import LuaMachine
from cobkit.lua.script import load_lua, lua_engine
from cobkit.sim.load import LoadedUnit, load_unit
from cobkit.workspace import Workspace
from conformance.cases import TERRAIN_CALLIN, Case, Cue, EngineUnit, chain_model, s3o_bytes
from conformance.game_cases import CUES, TICKS
from conformance.own_cases import TOPICS

IDLE_WEAPON = "idle"
"""The framework looks at the number of a unit's weapons. This one never fires."""

_HEALTH = 1000
_FIXED_CHANCE = b"math.random = function(low, high) return high and low or low and 1 or 0.5 end "
_CALLIN = re.compile(rb"^\s*(function\s+script\.|script\.\w+\s*=)", re.MULTILINE)
_FILE_NAME = re.compile(rb"[\w/-]+/[\w-]+\.lua")
_WORKSPACE = Workspace()


def lua_topic_cases(engine: Engine) -> list[Case]:
    """Returns a case for each Lua script in `topics/`."""
    sources = {path.name: path.read_text(encoding="utf-8") for path in sorted(TOPICS.glob("*.lua"))}
    return [_with_cues(Case(name, Cob(), (), TICKS, source=text), engine) for name, text in sources.items()]


def lua_game_cases(game: Path, engine: str) -> Iterator[Case]:
    """Yields a case for each Lua file below `scripts` that has call-ins, whether or not a unit runs it."""
    for path in sorted(map(str, game.glob("[Ss]cripts/**/*.lua"))):
        if _CALLIN.search(Path(path).read_bytes()):
            try:
                yield _with_cues(Case(path, Cob(), (), TICKS), ENGINES[engine])
            except CobkitError as error:
                print(f"{path}: left out: {error}")


def loaded_unit(case: Case, engine: Engine) -> LoadedUnit:
    """Returns a case's script with its definition and its model, as cobkit runs it."""
    script = load_lua(case.name, engine, _WORKSPACE, {Path(case.name).name: _repeatable(case)})
    unit = LoadedUnit(script) if case.source else load_unit(case.name, Settings(engine=engine.name), _WORKSPACE)
    chain = chain_model(case.cob.piece_names, keeps_case=True) if case.cob.piece_names else None
    return unit._replace(script=script, model=unit.model or chain)


def lua_unit(case: Case, stem: str) -> EngineUnit:
    """Returns what the engine needs for a case. Its model has the pieces of the real one, without their faces."""
    unit = loaded_unit(case, lua_engine(None))
    machine, definition = unit.machine(), unit.definition
    assert isinstance(machine, LuaMachine) and unit.model
    pieces = [piece._replace(name=name) for piece, name in zip(unit.model.pieces, machine.pieces.names)]
    files = {
        f"scripts/{stem}.lua": _repeatable(case),
        f"objects3d/{stem}.s3o": s3o_bytes(unit.model._replace(pieces=tuple(pieces))),
    }
    game = None if case.source else game_around(case.name, _WORKSPACE)
    if game:
        files |= {name: Path(path).read_bytes() for name, path in game.tree.below("scripts", ".lua").items()}
        for name in {name.decode().lower() for code in files.values() for name in _FILE_NAME.findall(code)}:
            if path := game.tree.find(name):
                files[name] = Path(path).read_bytes()
        for path in game.tree.below("luarules", game.layout.lua_script_gadget).values():
            files["LuaRules/Gadgets/unit_script.lua"] = Path(path).read_bytes()
    slots = [machine.callins[name].slot_of(name) for name in machine.bindings]
    fields: dict[str, object] = {
        "objectname": f"{stem}.s3o",
        "script": f"{stem}.lua",
        "weapons": [{"name": IDLE_WEAPON}] * max(slots, default=0),
        "customparams": table(definition.fields, "customparams") if definition else {},
        "maxdamage": number(definition.fields, "maxdamage", _HEALTH) if definition else _HEALTH,
    }
    calls = [_call_of(machine, cue) for cue in case.cues]
    return EngineUnit(definition.name if definition else stem, fields, files, calls)


def _repeatable(case: Case) -> bytes:
    code = case.source.encode() if case.source else lua_text(Path(case.name).read_bytes(), case.name)
    return _FIXED_CHANCE + code.replace(TERRAIN_CALLIN[:-1].encode(), TERRAIN_CALLIN.encode())


def _with_cues(case: Case, engine: Engine) -> Case:
    machine = loaded_unit(case, engine).machine()
    assert isinstance(machine, LuaMachine)
    # Lua has one call-in for both names of a weapon and for both halves of the wind. Killed needs a real death.
    left_out = ("Primary", "Secondary", "Tertiary", "SetSpeed", "Killed")
    cues = [cue for cue in CUES if cue.script in machine.bindings and not cue.script.endswith(left_out)]
    return case._replace(
        cob=Cob(piece_names=machine.pieces.names or ("base",)), cues=tuple(sorted(cues, key=lambda cue: cue.tick))
    )


def _call_of(machine: LuaMachine, cue: Cue) -> tuple[str, list[callins.Argument]]:
    binding, callin = machine.bindings[cue.script], machine.callins[cue.script]
    if binding.callin == callins.WIND:
        return binding.callin, callins.wind_arguments(cue.arguments[0], 0)
    first = [callin.slot_of(cue.script)] if callin.role in callins.WEAPON_CALLINS else binding.first
    return binding.callin, [*first, *callins.lua_arguments(callin, cue.arguments, machine.world, _HEALTH)]
