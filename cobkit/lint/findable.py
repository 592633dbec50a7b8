"""This module keeps a rule that a run is asked for, and cannot find, from looking like a pass."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from cobkit.base.diagnostics import ERROR, CobkitError
from cobkit.base.rules import RULE_SETS, found_only_by, ids_meant
from cobkit.fs.paths import lies_in
from cobkit.loader import SUFFIXES
from cobkit.workspace import Workspace

BEYOND_LINT = found_only_by("simulator", "check")
_NEEDING_A_GAME = RULE_SETS["game"] - {"stale-cob", "linear-scale", "unused-setting"}
_NEEDING_A_MODEL = frozenset(["missing-piece", "ambiguous-piece"])


def with_obstacles(rules: frozenset[str]) -> frozenset[str]:
    """Adds the rules which say that some of these could not be checked, for lack of a definition or a model."""
    if rules & _NEEDING_A_GAME:
        rules |= {"unknown-definition", "missing-base"}
    return rules | {"missing-model"} if rules & _NEEDING_A_MODEL else rules


def why_not_findable(
    names: Iterable[str], paths: Iterable[str], workspace: Workspace, out_of_reach: Collection[str], cure: str
) -> str:
    """Says why a run on some paths cannot find one of the rules that are named. It is empty if the run can."""
    of_games = []
    for name in names:
        meant = ids_meant(name)
        if meant and all(rule in out_of_reach for rule in meant):
            return f"this run cannot find '{name}'; {cure}"
        if name == "game" or (meant and meant <= _NEEDING_A_GAME):
            of_games.append(name)
    for path in paths if of_games else ():
        if lack := _lack_of_units(path, workspace):
            return f"this run cannot find '{of_games[0]}', which needs a game's units and models; {lack}"
    return ""


def _lack_of_units(path: str, workspace: Workspace) -> str:
    """Says why no unit is there to judge a path by. It is empty too where the run fails with a finding of its own."""
    from cobkit.game.catalog import game_around
    from cobkit.lint.driver import scripts_in

    game = game_around(path, workspace)
    if game is None:
        return f"{path} is in no game"
    is_folder = workspace.files.is_folder(path)
    if is_folder and lies_in(game.root or ".", path):
        return "" if game.units or game.unknown or game.tree.damage else f"{path} is in a game that defines no unit"
    if is_folder and any(unit.script_path and lies_in(unit.script_path, path) for unit in game.units):
        return ""
    if not is_folder and path.lower().endswith(SUFFIXES) and not workspace.files.is_file(path):
        return ""
    try:
        scripts = [pair.binary or pair.source or "" for pair in scripts_in(path, workspace)] if is_folder else [path]
    except CobkitError:
        return ""
    if any(game.units_of(script) for script in scripts):
        return ""
    if any(note.severity == ERROR for script in scripts for note in game.unknown_for(script)):
        return ""
    if not (game.units or game.unknown):
        return f"{path} is in a game that defines no unit"
    known = " that could be read" if game.unknown else ""
    return f"no unit{known} runs {'a script in ' if is_folder else ''}{path}"
