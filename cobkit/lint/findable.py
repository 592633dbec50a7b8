"""This module keeps a rule that a run is asked for, and cannot find, from looking like a pass."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from cobkit.base.rules import RULE_SETS, found_only_by, ids_meant
from cobkit.game.catalog import game_around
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
        game = game_around(path, workspace)
        # Units that cannot be read get findings of their own.
        if game is None or not (game.units or game.unknown or game.tree.damage):
            lack = "is in no game" if game is None else "is in a game that defines no unit"
            return f"this run cannot find '{of_games[0]}', which needs a game's units and models; {path} {lack}"
    return ""
