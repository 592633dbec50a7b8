"""This module finds the parts of a game that a change to some files can reach."""

from __future__ import annotations

import os
from contextlib import suppress

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.fs.paths import is_within, lies_in, path_key, stem_of
from cobkit.fs.roots import GAME_FOLDERS
from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.game.defs.definitions import FEATURES, UNITS, WEAPONS
from cobkit.lint.baseline import FILE_NAME as BASELINE_NAME
from cobkit.lint.driver import pairs_that_run, scripts_in
from cobkit.project.pairing import LeftOut, Pair, Pairing
from cobkit.project.reach import sources_reached
from cobkit.sim.scenario.files import SUFFIXES as SCENARIO_SUFFIXES
from cobkit.sim.scenario.files import find_scenario_files, read_scenarios
from cobkit.workspace import CONFIG_NAME, Workspace

LINKED_SCENARIOS = "its scenarios did not run, as it is a link that leads out of the game"

_SETTINGS = (CONFIG_NAME, BASELINE_NAME, "modinfo.lua", "modinfo.tdf", "modoptions.lua")
_READ_FOLDERS = (*GAME_FOLDERS, "weapons", "features", "gamedata")


class CheckExtent(NamedTuple):
    """An extent lists what one run checks."""

    pairs: list[Pair]
    scenario_files: list[str]
    files: frozenset[str] | None = None
    """These files, by `path_key`, changed or belong to a unit that was reached. None stands for all."""


def whole_game(home: str, workspace: Workspace) -> CheckExtent:
    """Returns all that a game has to check."""
    return CheckExtent(scripts_in(home or ".", workspace), _scenario_files(home, workspace))


def reached_by(changed: list[str], home: str, settings: Settings, workspace: Workspace) -> CheckExtent:
    """Returns the scripts and scenarios that some files reach, directly or through headers, models and definitions."""
    own = [path for path in changed if lies_in(path, home or ".")]
    game = game_around(home or ".", workspace)
    names = {os.path.relpath(path, home or ".").replace(os.sep, "/").lower() for path in own}
    if not names.isdisjoint(_SETTINGS) or (game and _is_shared(names, game)):
        return whole_game(home, workspace)
    keys = set(map(path_key, changed))
    units = [unit for unit in game.units if _reaches(keys, names, unit, game)] if game else []
    scripts = [unit.script_path for unit in units if unit.script_path]
    pairs = sources_reached([*changed, *scripts], home, settings, workspace)
    # The binary of a source that is left out is in no pair of the game.
    touched = keys.union(map(path_key, scripts))
    alone = [p for p in pairs_that_run(home, workspace) if not p.source and path_key(p.binary or "") in touched]
    pairs = list(dict.fromkeys([*pairs, *alone]))
    stems = {stem_of(half) for pair in pairs for half in pair if half} | set(map(stem_of, [*changed, *scripts]))
    scenarios = [p for p in _scenario_files(home, workspace) if path_key(p) in keys or _tested(p, workspace) in stems]
    definitions = [unit.places.path for unit in units]
    return CheckExtent(pairs, scenarios, frozenset(touched.union(map(path_key, definitions))))


def left_out_of(extent: CheckExtent, home: str, workspace: Workspace) -> list[LeftOut]:
    """Returns what a run would check if it were not left out. Headers are checked where they are used."""
    left_out = [entry for entry in workspace.shared(Pairing, home).left_out if not entry.is_header]
    left_out += [entry for entry in _linked_folders(home, workspace) if entry not in left_out]
    return [entry for entry in left_out if extent.files is None or path_key(entry.path) in extent.files]


def _linked_folders(home: str, workspace: Workspace) -> list[LeftOut]:
    """Returns the folders of definitions, models or scenarios at the top of a game that are links out of it."""
    files, found = workspace.files, []
    for name, kind in sorted(files.kinds(home).items()):
        path = os.path.join(home, name)
        if kind == "link" and files.is_folder(path) and not is_within(path, home or "."):
            if name.lower() in _READ_FOLDERS:
                found.append(LeftOut(path, "it is a link that leads out of the game"))
            elif files.names_ending(path, SCENARIO_SUFFIXES):
                found.append(LeftOut(path, LINKED_SCENARIOS))
    return found


def _is_shared(names: set[str], game: Game) -> bool:
    """Tells whether one of some files may take part in the definition of any unit."""
    helpers = {name.lower() for name in game.definitions.helpers}
    return any(name.startswith("gamedata/") or name in helpers for name in names)


def _reaches(keys: set[str], names: set[str], unit: UnitDefinition, game: Game) -> bool:
    if any(path and path_key(path) in keys for path in (unit.places.path, unit.model_path)):
        return True
    # A Lua script may include any other.
    if unit.uses_lua_script and any(name.startswith("scripts/") and name.endswith(".lua") for name in names):
        return True
    # What a unit lacks may have been in a file that was just changed or deleted.
    lacking = [unit.model if not unit.model_path else "", unit.script if not unit.script_path else ""]
    if not set(map(stem_of, filter(None, lacking))).isdisjoint(map(stem_of, names)):
        return True
    if unit.undefined_weapons and any(name.startswith("weapons/") for name in names):
        return True
    origins = game.definitions.origins
    used = [(UNITS, unit.name), *[(WEAPONS, w.name) for w in unit.weapons], *[(FEATURES, w) for w in unit.wrecks]]
    return any(origins[kind].get(name, "").lower() in names for kind, name in used)


def _scenario_files(home: str, workspace: Workspace) -> list[str]:
    return [os.path.normpath(path) for path in find_scenario_files([home or "."], workspace)[0]]


def _tested(path: str, workspace: Workspace) -> str:
    """Returns the stem of the script that a scenario file tests."""
    with suppress(CobkitError):
        return stem_of(read_scenarios(path, workspace).data["script"])
    return ""
