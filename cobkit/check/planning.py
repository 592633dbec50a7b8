"""This module lists the jobs of a check, and finds the faults of the game that belong to no script."""

from __future__ import annotations

from collections.abc import Collection

from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.rules import CHECK_NOT_RUN
from cobkit.check.extent import CheckExtent, left_out_of, whole_game
from cobkit.check.jobs import BUILD, SIMULATE, plain
from cobkit.fs.paths import path_key
from cobkit.game.catalog import game_around
from cobkit.lint.baseline import LINT
from cobkit.lint.checker import Selection
from cobkit.lint.driver import lint_game
from cobkit.project.pairing import Pairing
from cobkit.project.unit_facts import depend_on_game
from cobkit.workspace import Workspace


class CheckPlan(NamedTuple):
    """A plan is made of plain values, so that it can be kept between runs."""

    scripts: list[tuple[str | None, str | None, str | None]]
    """Each is a source, its binary, and the binary that a build would write."""
    units: list[tuple[Any, ...]]
    """Each has the fields of a `UnitRef`."""
    scenario_files: list[str]
    findings: list[Any]
    left_out: list[tuple[Any, ...]]
    """Each has the fields of a `LeftOut`."""


def whole_plan(key: tuple[str, tuple[str, ...], tuple[str, ...]], workspace: Workspace) -> tuple[Any, ...]:
    """Returns the fields of the plan for all of a game. The key has its root, the stages and the rules."""
    home, stages, rules = key
    if workspace.files.tracer:
        depend_on_game(home or ".", workspace)
        # Findings are placed on the lines of these.
        game = game_around(home or ".", workspace)
        for unit in game.units if game else ():
            workspace.files.depend_on(unit.places.path)
    return tuple(plan_of(whole_game(home, workspace), home, stages, Selection(frozenset(rules)), workspace))


def plan_of(
    extent: CheckExtent, home: str, stages: Collection[str], selection: Selection, workspace: Workspace
) -> CheckPlan:
    """Returns the plan for a part of the game at `home`."""
    pairing, files = workspace.shared(Pairing, home), extent.files
    scripts = [
        (source, binary, binary or (pairing.new_binary(source) if source and BUILD in stages else None))
        for source, binary in extent.pairs
    ]
    found = lint_game(home or ".", workspace, selection) if LINT in stages else []
    found = [d for d in found if files is None or d.rule == CHECK_NOT_RUN or path_key(d.span.path) in files]
    units = _units(home, extent, workspace) if SIMULATE in stages else []
    left_out = [tuple(entry) for entry in left_out_of(extent, home, workspace)]
    return CheckPlan(scripts, units, extent.scenario_files, plain(found), left_out)


def _units(home: str, extent: CheckExtent, workspace: Workspace) -> list[tuple[Any, ...]]:
    """Lint reports the units that cannot be run."""
    from cobkit.sim.discovery import find_units

    refs = find_units([home or "."], workspace).units
    if extent.files is not None:
        scripts = extent.files.union(path_key(half) for pair in extent.pairs for half in pair if half)
        refs = [ref for ref in refs if path_key(ref.path) in scripts]
    return [tuple(ref) for ref in refs]
