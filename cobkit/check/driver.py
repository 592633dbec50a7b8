"""This module runs the stages of a check, and reports a fault that several of them find only once."""

from __future__ import annotations

import gc
import os
from collections.abc import Collection, Mapping
from functools import partial

from cobkit.base.diagnostics import ERROR, Diagnostic, Note, Span
from cobkit.base.light_typing import NamedTuple
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR, SCENARIO_FAILED, found_only_by
from cobkit.base.settings import Settings
from cobkit.check.extent import CheckExtent
from cobkit.fs.paths import path_key, stem_of
from cobkit.lint.baseline import LINT
from cobkit.lint.checker import Selection, selected
from cobkit.lint.driver import SEVERITY_RANKS, in_order, lint_game, lint_pairs
from cobkit.lint.suppression import unsuppressed
from cobkit.project.build.driver import check_binaries
from cobkit.project.jobs import Runner
from cobkit.sim.discovery import UnitRef, find_units
from cobkit.sim.driver import RunOptions, simulate_unit
from cobkit.sim.scenario.runner import run_file
from cobkit.workspace import Workspace

BUILD, SIMULATE, TEST = "build", "simulate", "test"
STAGES = (BUILD, LINT, SIMULATE, TEST)
"""Each stage is named after the command that does the same alone."""
_OF_THE_WHOLE_FILE = (COMPILE_ERROR, "restore-unkillable")
"""Stages place a fault of these rules in different scripts."""
_CAUSES = {
    "runs-outside-code": ("falls-off-end", "bad-jump"),
    "aim-ready-early": ("wait-for-nothing",),
    "aim-never-ready": ("wait-never-ends", "self-signal"),
    "stack-overflow": ("recursive-call",),
}
"""A finding of one of these rules is what follows from a finding of the others in the same script."""


class CheckReport(NamedTuple):
    """A report has what one run found, before the baseline is applied."""

    findings: dict[str, list[Diagnostic]]
    """These go by the stages that ran."""
    units: int
    """This many units were simulated."""
    scenarios: int
    held: int
    """This many binaries differ from their sources as cobkit.toml says they may."""


def check_game(
    home: str,
    extent: CheckExtent,
    stages: Collection[str],
    settings: Settings,
    selection: Selection,
    workspace: Workspace,
    run: Runner,
) -> CheckReport:
    """Runs some stages on a part of the game at `home`."""
    found: dict[str, list[Diagnostic]] = {}
    units = scenarios = held = 0
    if BUILD in stages:
        sources = [pair.source for pair in extent.pairs if pair.source]
        paths = [home or "."] if extent.files is None else sources
        binaries = check_binaries(paths, settings, workspace, run)
        held = binaries.accepted
        problems = selected(binaries.diagnostics, selection)
        # What keeps a source from compiling hides all its other faults, so only a baseline accepts it, and counts it.
        found[BUILD] = [d for d in problems if stops_the_compiler(d)]
        found[BUILD] += unsuppressed([d for d in problems if not stops_the_compiler(d)], home or ".", workspace)
    if LINT in stages:
        of_the_game = [d for d in lint_game(home or ".", workspace, selection) if _is_inside(d, extent)]
        found[LINT] = in_order([*of_the_game, *lint_pairs(extent.pairs, home, settings, workspace, selection, run)])
    if SIMULATE in stages:
        refs = _units(home, extent, workspace)
        units = len(refs)
        lists = run(partial(_simulate, settings), refs)
        found[SIMULATE] = selected(dict.fromkeys(d for diagnostics in lists for d in diagnostics), selection)
    if TEST in stages:
        outcomes = run(partial(_test, settings), extent.scenario_files)
        scenarios = sum(count for count, _ in outcomes)
        found[TEST] = [failure for _, failures in outcomes for failure in failures]
    found = {stage: [*map(_with_plain_paths, findings)] for stage, findings in found.items()}
    return CheckReport(found, units, scenarios, held)


def stops_the_compiler(finding: Diagnostic) -> bool:
    """Tells whether a finding of the first stage means that a source does not compile."""
    return finding.severity == ERROR and finding.rule != "stale-cob"


def rules_out_of_reach(stages: Collection[str]) -> frozenset[str]:
    """Returns the rules that none of some stages can report."""
    finders = {LINT: "lint", SIMULATE: "simulator", TEST: "check"}
    return found_only_by(*[finder for stage, finder in finders.items() if stage not in stages])


def each_cause_once(found: Mapping[str, list[Diagnostic]]) -> list[Diagnostic]:
    """Returns the findings of all stages. Where stages agree on a fault, the first of the most severe stays."""
    owners: dict[tuple[str, str, str], tuple[int, int]] = {}
    for order, findings in enumerate(found.values()):
        for finding in findings:
            claim = (SEVERITY_RANKS[finding.severity], order)
            owners[_cause(finding)] = min(claim, owners.get(_cause(finding), claim))
    # The first stage groups stale binaries by their causes, and knows which of them are held.
    kept = [
        finding
        for order, (stage, findings) in enumerate(found.items())
        for finding in findings
        if owners[_cause(finding)][1] == order and (finding.rule != "stale-cob" or stage == BUILD or BUILD not in found)
    ]
    return in_order(_with_effects_joined(in_order(kept)))


def _with_effects_joined(findings: list[Diagnostic]) -> list[Diagnostic]:
    """Of a cause and its effect, the more severe stays, or else the cause. The other becomes a note on it."""
    left = dict(enumerate(findings))
    first = {_cause(findings[index]): index for index in reversed(left)}
    for (rule, stem, script), effect in first.items():
        causes = [first[name, stem, script] for name in _CAUSES.get(rule, ()) if (name, stem, script) in first]
        if causes and min(causes) in left:
            stays, goes = sorted([min(causes), effect], key=lambda index: SEVERITY_RANKS[findings[index].severity])
            other = left.pop(goes)
            note = Note(other.span, f"{other.message} [{other.rule}]")
            left[stays] = left[stays]._replace(notes=(note, *left[stays].notes))
    return list(left.values())


def _cause(finding: Diagnostic) -> tuple[str, str, str]:
    """One stage may place a finding in a source and another in its binary, so the suffix does not count."""
    return finding.rule, stem_of(finding.span.path), "" if finding.rule in _OF_THE_WHOLE_FILE else finding.script


def _with_plain_paths(finding: Diagnostic) -> Diagnostic:
    """Stages reach a file in different ways, and one report should spell it in one way."""

    def plain(span: Span) -> Span:
        return span._replace(path=span.path and os.path.normpath(span.path))

    notes = tuple(note._replace(span=plain(note.span)) for note in finding.notes)
    return finding._replace(span=plain(finding.span), notes=notes)


def _is_inside(finding: Diagnostic, extent: CheckExtent) -> bool:
    return extent.files is None or finding.rule == CHECK_NOT_RUN or path_key(finding.span.path) in extent.files


def _units(home: str, extent: CheckExtent, workspace: Workspace) -> list[UnitRef]:
    """Lint reports the units that cannot be run."""
    refs = find_units([home or "."], workspace).units
    if extent.files is None:
        return refs
    scripts = extent.files.union(path_key(half) for pair in extent.pairs for half in pair if half)
    return [ref for ref in refs if path_key(ref.path) in scripts]


def _simulate(settings: Settings, workspace: Workspace, ref: UnitRef) -> list[Diagnostic]:
    findings = simulate_unit(settings, RunOptions(counts_lines=False), workspace, ref).findings
    # A machine is full of cycles, and the collector is otherwise tuned to run seldom.
    gc.collect(0)
    return findings


def _test(settings: Settings, workspace: Workspace, path: str) -> tuple[int, list[Diagnostic]]:
    results = run_file(path, settings, workspace)
    failures = [
        problem._replace(severity=ERROR, rule=SCENARIO_FAILED, message=f"in '{result.name}': {problem.message}")
        for result in results
        for problem in result.problems
    ]
    return len(results), failures
