"""This module checks one script, unit or scenario file. Each job imports what it needs, as most runs need few."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterable
from functools import lru_cache

from cobkit.base.diagnostics import ERROR, Diagnostic
from cobkit.base.light_typing import TYPE_CHECKING, Any, NamedTuple
from cobkit.base.rules import CHECK_NOT_RUN, SCENARIO_FAILED
from cobkit.base.settings import Settings
from cobkit.fs.tracing import EACH_RUN
from cobkit.lint.baseline import LINT
from cobkit.lint.checker import Selection, selected
from cobkit.lint.driver import lint_named
from cobkit.project.build.tasks import BuildRequest, BuildTask, packed_result
from cobkit.project.pairing import Pair
from cobkit.project.plain_values import packed
from cobkit.project.statuses import FAULTY, MATCH
from cobkit.project.unit_facts import depend_on_units
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.project.verify.match import PairMatch

BUILD, SIMULATE, TEST = "build", "simulate", "test"
STAGES = (BUILD, LINT, SIMULATE, TEST)
"""Each stage is named after the command that does the same alone."""
_normal_path = lru_cache(256)(os.path.normpath)


class CheckOptions(NamedTuple):
    """These are the choices that hold for all the jobs of a run on one game."""

    home: str
    stages: tuple[str, ...]
    settings: Settings
    selection: Selection


def check_script(options: CheckOptions, workspace: Workspace, key: tuple[Any, ...]) -> tuple[Any, list[Any], Any]:
    """Runs the stages `build` and `lint` on a script, which is compiled only once for both.

    The key has its source, its binary, the binary that a build would write, and the compilers to compare it with.
    The job returns the result of the build, lint's findings, and the dialect in which the two halves match.
    """
    source, binary, target, built_with = key
    home, stages, settings, selection = options
    for path in filter(None, (source, binary)):
        workspace.files.depend_on(path)
    match, dialect = None, None
    found: list[Diagnostic] = []
    if LINT in stages:
        depend_on_units(binary or source, None, workspace)
        if source and binary:
            from cobkit.lint.pairs import lint_match, match_for_lint

            match = match_for_lint(settings, home, workspace, Pair(source, binary))
            found, dialect = lint_match(match, Pair(source, binary), settings, selection, workspace)
        else:
            found = lint_named(settings._replace(built_with=built_with), selection, workspace, source or binary)
    built = _build(BuildTask(source, target, ""), match, options, workspace) if source and BUILD in stages else None
    return built, plain(found), dialect


def check_unit(options: CheckOptions, workspace: Workspace, key: tuple[Any, ...]) -> list[Any]:
    """Plays the life of a unit, and returns the findings. The key has the fields of a `UnitRef`."""
    from cobkit.sim.discovery import UnitRef
    from cobkit.sim.driver import RunOptions, simulate_unit

    # A machine is full of cycles, and the collector is otherwise tuned to run seldom. It need look at nothing older.
    gc.freeze()
    found = simulate_unit(options.settings, RunOptions(counts_lines=False), workspace, UnitRef(*key)).findings
    gc.collect(0)
    # A Lua script also has a limit of time, which a faster or less busy machine may not reach.
    passing = (CHECK_NOT_RUN, "run-limit") if key[0].lower().endswith(".lua") else (CHECK_NOT_RUN,)
    if any(finding.rule in passing for finding in found):
        workspace.files.depend_on(EACH_RUN)
    return plain(selected(found, options.selection))


def check_scenarios(options: CheckOptions, workspace: Workspace, path: str) -> tuple[int, list[Any]]:
    """Runs a scenario file, and returns the number of its scenarios and their failures."""
    from cobkit.sim.scenario.runner import run_file

    workspace.files.depend_on(path)
    results = run_file(path, options.settings, workspace)
    failures = [
        problem._replace(severity=ERROR, rule=SCENARIO_FAILED, message=f"in '{result.name}': {problem.message}")
        for result in results
        for problem in result.problems
    ]
    if any(result.is_broken for result in results):
        workspace.files.depend_on(EACH_RUN)
    return len(results), plain(failures)


def plain(findings: Iterable[Diagnostic]) -> list[Any]:
    """Returns findings as plain values, with one spelling for each path. Stages reach a file in different ways."""
    return packed(findings, _normal_path)


def _build(task: BuildTask, match: PairMatch | None, options: CheckOptions, workspace: Workspace) -> Any:
    """Returns None if the binary matches its source."""
    from cobkit.project.build.updating import plan_update

    # Lint may have looked further for headers than a build does, and words its warnings in another way.
    own_folders = workspace.settings_for(task.source, options.settings).include_dirs
    if match and (match.status == FAULTY or match.settings.include_dirs != own_folders):
        match = None
    request = BuildRequest(options.settings, check=True, is_survey=True)
    result = plan_update(options.home, request, workspace, (task, False), match).result
    return None if result.status == MATCH else packed_result(result)
