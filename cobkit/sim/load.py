"""This module loads what a simulation runs: a script, with the definition and the model that its game gives."""

from __future__ import annotations

import os

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic, Span, did_you_mean, refusal
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine
from cobkit.fs.paths import stem_of, with_suffix
from cobkit.fs.tracing import LITTER
from cobkit.game.catalog import game_around
from cobkit.loader import LoadedScript, from_compiled, load_script
from cobkit.project.pairing import Pairing
from cobkit.project.statuses import MATCH
from cobkit.project.unit_facts import depend_on_units, is_newer
from cobkit.sim.unused_options import source_options
from cobkit.vm.faults import Fault
from cobkit.vm.machine import Machine
from cobkit.vm.unit import UnitState
from cobkit.workspace import Workspace

# Lua, the compiler and the analyses are imported where they are used, as most runs need only some of them.
if TYPE_CHECKING:
    from cobkit.game.defs.units import UnitDefinition
    from cobkit.game.models import Model
    from cobkit.lua.script import LuaScript

    UnitScript = LoadedScript | LuaScript


class LoadedUnit(NamedTuple):
    """A loaded unit is a script, with as much of its unit as is known."""

    script: UnitScript
    definition: UnitDefinition | None = None
    model: Model | None = None
    notes: tuple[Diagnostic, ...] = ()
    """These say why the definition or the model could not be read."""

    def machine(self, seed: int = 0, record: bool = False, twin: UnitState | None = None) -> UnitState:
        """Returns a new machine, in which nothing has run yet. It is made faster from an earlier one, its `twin`."""
        script = self.script
        if not isinstance(script, LoadedScript):
            from cobkit.lua.machine import new_machine

            return new_machine(script, self.definition, self.model, seed, record, twin is not None)
        return Machine(script.cob, script.engine, self.model, seed, record, twin if isinstance(twin, Machine) else None)

    def reviewed(self, faults: list[Fault], executed: set[int]) -> list[Fault]:
        """Turns each fault that may come from an unknown value into a note. A Lua machine has done that itself."""
        if not faults or not isinstance(self.script, LoadedScript):
            return faults
        from cobkit.sim.unknowns import review

        return review(faults, self.script, executed)


def load_unit(
    path: str,
    settings: Settings,
    workspace: Workspace,
    name: str | None = None,
    geometry: bool = False,
    root: str | None = None,
) -> LoadedUnit:
    """Loads a script with the unit `name`. By default that is the unit named like the script, or its first user.

    The unit is looked for in the game at `root`, or else in the one around the script.
    """
    workspace.files.depend_on(path)
    depend_on_units(path, root, workspace)
    game = game_around(root or path, workspace)
    # The default engine is only the game's last guess, and the script's version may tell better.
    engine = game.engine.name if game and game.engine != default_engine(0) else None
    engine = workspace.settings_for(path, settings).engine or engine
    script: UnitScript
    is_lua = path.lower().endswith(".lua")
    if is_lua:
        from cobkit.lua.script import load_lua, lua_engine

        # It may list a folder.
        workspace.files.depend_on(LITTER)
        script = load_lua(path, lua_engine(engine), workspace)
    else:
        script = load_script(path, settings._replace(strict=False, engine=engine), workspace)
    users = game.units_of(path) if game else []
    if game and not users and is_lua:
        # A converted script is tried before its unit's definition names it.
        users = game.units_of(with_suffix(path, ".cob"))
    definitions = {definition.name: definition for definition in users}
    notes = game.unknown_for(path) if game else []
    if name is not None and name.lower() not in definitions:
        error = refusal(path, f"no unit '{name}' runs this script{did_you_mean(name, definitions)}")
        error.diagnostics += tuple(notes)
        raise error
    definition = definitions.get(name.lower() if name else stem_of(path)) or next(iter(definitions.values()), None)
    if game is None or definition is None:
        return LoadedUnit(script, notes=tuple(notes))
    model = game.model_of(definition, geometry)
    return LoadedUnit(script, definition, model, (*notes, *game.model_notes(definition)))


def with_source(unit: LoadedUnit, settings: Settings, workspace: Workspace) -> LoadedUnit:
    """Puts the source in the place of a binary, if it gives the same code. Findings then have the source's lines."""
    script = unit.script
    source = source_of(script.path, workspace) if _is_binary(script) else None
    return _matched(unit, source, script.path, settings, workspace) if source else unit


def as_the_game_runs_it(unit: LoadedUnit, settings: Settings, workspace: Workspace) -> LoadedUnit:
    """Gives a source the code of its binary, if some compiler built that from it. Old compilers add faults."""
    script = unit.script
    binary = workspace.binary_of(script.path) if script.compiled and not source_options(settings) else None
    return _matched(unit, script.path, binary, settings, workspace) if binary else unit


def rebuilt(unit: LoadedUnit, settings: Settings, workspace: Workspace) -> LoadedUnit | None:
    """Returns the unit as cobkit's own dialect builds it, if another one built it and the source allows that."""
    compiled = unit.script.compiled
    if compiled is None or compiled.code.dialect.name == DEFAULT_DIALECT.name or compiled.code.dialect.decompiled:
        return None
    chosen = settings._replace(
        engine=unit.script.engine.name,
        dialect=DEFAULT_DIALECT.name,
        linear_scale=compiled.scales.linear,
        angular_scale=compiled.scales.angular,
        strict=False,
    )
    try:
        return unit._replace(script=load_script(unit.script.path, chosen, workspace))
    except CobkitError:
        return None


def stale_notes(unit: LoadedUnit, settings: Settings, workspace: Workspace) -> list[Diagnostic]:
    """Warns a user who has just edited a source that the old binary was run, and not the edit."""
    path = unit.script.path
    source = _source_beside(path, workspace) if _is_binary(unit.script) else None
    if source and workspace.traced(is_newer, (source, path)) and with_source(unit, settings, workspace) is unit:
        message = f"this binary was run, and its source has changed since; build it, or name {source}"
        return [Diagnostic(INFO, "stale-cob", message, Span(path))]
    return []


def _matched(unit: LoadedUnit, source: str, binary: str, settings: Settings, workspace: Workspace) -> LoadedUnit:
    from cobkit.project.verify.match import match_pair

    workspace.files.depend_on(source)
    workspace.files.depend_on(binary)
    match = match_pair(source, binary, settings._replace(engine=unit.script.engine.name, strict=False), workspace)
    return unit._replace(script=from_compiled(match.unit)) if match.status == MATCH and match.unit else unit


def _is_binary(script: UnitScript) -> bool:
    return script.path.lower().endswith(".cob")


def _source_beside(binary: str, workspace: Workspace) -> str | None:
    folder, name = os.path.split(binary)
    return workspace.file_in(folder, with_suffix(name, ".bos"))


def source_of(binary: str, workspace: Workspace) -> str | None:
    """Returns the source of a binary. Only a game is searched, since any other folder may be very large."""
    game = game_around(binary, workspace)
    return workspace.shared(Pairing, game.root).source_of(binary) if game else _source_beside(binary, workspace)
