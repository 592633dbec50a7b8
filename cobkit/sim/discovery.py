"""This module finds the units that a file, a folder or a game stands for."""

from __future__ import annotations

from collections.abc import Iterable

from cobkit.base.diagnostics import WARNING, CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.fs.paths import lies_in, same_path
from cobkit.game.catalog import Game, game_around
from cobkit.project.pairing import Pairing
from cobkit.workspace import Workspace


class UnitRef(NamedTuple):
    """A reference names a script, and the unit that gives it a definition and a model."""

    path: str
    unit: str | None = None
    game: str | None = None
    """This is the root of the add-on that defines the unit, if the script lies in its base game."""


class FoundUnits(NamedTuple):
    """This is what a search found, and what it had to leave out."""

    units: list[UnitRef]
    problems: list[Diagnostic]
    """These name the folders, definitions and units that cannot be run."""


def find_units(paths: Iterable[str], workspace: Workspace, name: str | None = None) -> FoundUnits:
    """Returns the units of games, the scripts of other folders, and named files. `name` keeps only that unit."""
    found = FoundUnits([], [])
    for path in paths:
        try:
            if workspace.files.is_folder(path):
                _add_folder(found, path, workspace, name and name.lower())
            else:
                found.units.append(UnitRef(path, name))
        except CobkitError as error:
            found.problems.extend(error.diagnostics)
    return found._replace(units=list(dict.fromkeys(found.units)), problems=list(dict.fromkeys(found.problems)))


def _add_folder(found: FoundUnits, folder: str, workspace: Workspace, name: str | None) -> None:
    game = game_around(folder, workspace)
    if game and same_path(game.root or ".", folder) and any(unit.script_path for unit in game.units):
        refs = _units_of_game(game, workspace)
        _add_gaps(found, game, refs, name)
    else:
        scripts = scripts_in(folder, game, workspace)
        if not scripts:
            raise CobkitError(*refusal(folder, "there is no .cob or .bos file here").diagnostics, *_unknown(game))
        refs = [ref for script in scripts for ref in _users_of(script, game) or [UnitRef(script)]]
    found.units.extend(ref for ref in refs if name in (None, ref.unit))
    if name is None or not found.units:
        found.problems.extend(_unknown(game))


def _units_of_game(game: Game, workspace: Workspace) -> list[UnitRef]:
    """Returns each unit with its binary, or else its source. If definitions are unknown, any script may be in use."""
    root = game.root or "."
    refs = [
        UnitRef(unit.script_path, unit.name, None if game_around(unit.script_path, workspace) is game else root)
        for unit in game.units
        if unit.script_path
    ]
    if len(refs) < len(game.units):
        refs += [ref for source in _unbuilt_sources(game.root, workspace) for ref in _users_of(source, game)]
    if game.has_unread_units:
        refs += [UnitRef(script) for script in scripts_in(game.root, game, workspace) if not game.units_of(script)]
    return refs


def _add_gaps(found: FoundUnits, game: Game, refs: list[UnitRef], name: str | None) -> None:
    """Records the units that have nothing to run."""
    runnable = {ref.unit for ref in refs}
    for unit in game.units:
        if unit.name not in runnable and name in (None, unit.name):
            message = f"'{unit.name}' was not run, because its script '{unit.script}' is not in the game"
            span = game.span_of(unit, "script")
            found.problems.append(Diagnostic(WARNING, "missing-script", message, span, subject=unit.name))


def scripts_in(folder: str, game: Game | None, workspace: Workspace) -> list[str]:
    """Returns the binaries, loose or in archives, the units' Lua scripts, and the sources that have no binary."""
    binaries = list(workspace.files.walk(folder, ".cob"))
    if game and game.tree.archives:
        binaries += [path for path in game.tree.below("", ".cob").values() if lies_in(path, folder)]
    # Other Lua files are included ones, or no unit scripts at all.
    lua = [unit.script_path for unit in game.units if unit.uses_lua_script] if game else []
    binaries += [path for path in lua if path and lies_in(path, folder)]
    return list(dict.fromkeys(binaries)) + _unbuilt_sources(folder, workspace)


def _unbuilt_sources(folder: str, workspace: Workspace) -> list[str]:
    sources = [pair.source for pair in Pairing(folder, workspace).pairs if pair.source and not pair.binary]
    return [source for source in sources if not workspace.binary_of(source)]


def _users_of(script: str, game: Game | None) -> list[UnitRef]:
    return [UnitRef(script, unit.name) for unit in game.units_of(script)] if game else []


def _unknown(game: Game | None) -> list[Diagnostic]:
    return [*game.unknown, *game.tree.damage] if game else []
