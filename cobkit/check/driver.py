"""This module runs the stages of a check, on the parts of a game that have changed since the last one."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import chain

from cobkit.base.diagnostics import ERROR, Diagnostic, Span
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.rules import CHECK_NOT_RUN, found_only_by
from cobkit.check.extent import LINKED_SCENARIOS, CheckExtent
from cobkit.check.jobs import BUILD, SIMULATE, TEST, CheckOptions, check_scenarios, check_script, check_unit, plain
from cobkit.check.memory import Asker, CheckMemory, Task
from cobkit.check.planning import CheckPlan, plan_of, whole_plan
from cobkit.lint.baseline import LINT
from cobkit.lint.checker import selected
from cobkit.lint.driver import load_game, settings_for_halves
from cobkit.lint.ordering import in_order
from cobkit.lint.suppression import unsuppressed
from cobkit.project import includes, unit_facts
from cobkit.project.build.causes import problems_by_cause
from cobkit.project.build.tasks import BuildResult, unpacked_result
from cobkit.project.jobs import Beside, Runner
from cobkit.project.pairing import LeftOut, Pairing
from cobkit.project.plain_values import unpacked
from cobkit.workspace import Workspace


class CheckReport(NamedTuple):
    """A report has what one run found, before the baseline is applied."""

    findings: dict[str, list[Diagnostic]]
    """These go by the stages that ran."""
    is_whole: bool
    """All of the game was checked."""
    scripts: int
    units: int
    """This many units were simulated."""
    scenarios: int
    held: int
    """This many binaries differ from their sources as cobkit.toml says they may."""
    left_out: list[LeftOut]


def check_game(
    options: CheckOptions,
    find_extent: Callable[[], CheckExtent] | None,
    workspace: Workspace,
    run: Runner,
    beside: Beside | None = None,
) -> CheckReport:
    """Checks the part of a game that `find_extent` gives, or else all of it."""
    home, stages, settings, selection = options
    rules = tuple(sorted(selection.rules))
    memory = CheckMemory(home, [stages, settings, rules, sorted(selection.counted)], _asker_named, workspace)
    extent = find_extent() if find_extent else None
    if extent is None and beside and LINT in stages and memory.is_empty:
        # The plan must find the pairs again by itself, since it has to know what they depend on.
        load_game(home or ".", lambda: Pairing(home, workspace).pairs, settings, workspace, beside)
    if extent is None:
        plan = CheckPlan(*workspace.traced(whole_plan, (home, stages, rules)))
    else:
        plan = plan_of(extent, home, stages, selection, workspace)

    scripts = plan.scripts if BUILD in stages or LINT in stages else []
    pairs: list[Task] = [(check_script, (*script, None)) for script in scripts if script[0] and script[1]]
    outcomes = memory.run(pairs, options, run)
    compilers = settings_for_halves([dialect for _, _, dialect in outcomes], home, settings, workspace).built_with
    halves: list[Task] = [(check_script, (*script, compilers)) for script in scripts if not (script[0] and script[1])]
    units: list[Task] = [(check_unit, unit) for unit in plan.units]
    tests: list[Task] = [(check_scenarios, path) for path in plan.scenario_files if TEST in stages]
    # A Lua script takes far longer than any other, so those must not be left for the end.
    units.sort(key=lambda task: not task[1][0].lower().endswith(".lua"))
    rest = iter(memory.run([*halves, *units, *tests], options, run))
    memory.save()
    outcomes += [next(rest) for _ in halves]
    by_unit = {unit: next(rest) for _, unit in units}
    lives, scenarios = [by_unit[unit] for unit in plan.units], list(rest)

    built = {key[0]: unpacked_result(one[0]) for (_, key), one in zip([*pairs, *halves], outcomes) if one[0]}
    results = [built[source] for source, _, _ in scripts if source in built]
    left_out = [LeftOut(*entry) for entry in plan.left_out]
    not_run = [
        Diagnostic(ERROR, CHECK_NOT_RUN, f"{reason}; move them into the game", Span(path))
        for path, reason, _ in left_out
        if reason == LINKED_SCENARIOS
    ]
    found = {
        BUILD: _build_findings(results, options, workspace),
        LINT: in_order(unpacked(chain(plan.findings, *[findings for _, findings, _ in outcomes]))),
        SIMULATE: list(dict.fromkeys(unpacked(chain(*lives)))),
        TEST: [*not_run, *unpacked(chain(*[failures for _, failures in scenarios]))],
    }
    return CheckReport(
        {stage: findings for stage, findings in found.items() if stage in stages},
        extent is None or extent.files is None,
        len(plan.scripts),
        len(units),
        sum(count for count, _ in scenarios),
        sum(result.is_accepted for result in results),
        [entry for entry in left_out if entry.reason != LINKED_SCENARIOS],
    )


def stops_the_compiler(finding: Diagnostic) -> bool:
    """Tells whether a finding of the first stage means that a source does not compile."""
    return finding.severity == ERROR and finding.rule != "stale-cob"


def rules_out_of_reach(stages: Collection[str]) -> frozenset[str]:
    """Returns the rules that none of some stages can report."""
    finders = {LINT: "lint", SIMULATE: "simulator", TEST: "check"}
    return found_only_by(*[finder for stage, finder in finders.items() if stage not in stages])


def _build_findings(results: list[BuildResult], options: CheckOptions, workspace: Workspace) -> list[Diagnostic]:
    problems = selected(problems_by_cause(results), options.selection)
    # What keeps a source from compiling hides all its other faults, so only a baseline accepts it, and counts it.
    found = [d for d in problems if stops_the_compiler(d)]
    found += unsuppressed([d for d in problems if not stops_the_compiler(d)], options.home or ".", workspace)
    return unpacked(plain(found))


def _asker_named(name: str) -> Asker | None:
    """A stored question can run only one of these. The compiler's are not imported before one is asked."""
    askers: list[Any] = [whole_plan, includes.included_sources]
    askers += [unit_facts.game_checksum, unit_facts.users_of, unit_facts.is_newer]
    if all(asker.__name__ != name for asker in askers):
        from cobkit.compiler.scales import records, relatives

        askers = [records.records_checksum, records.has_no_records, records.record_rows]
        askers += [relatives.fitting_scales, relatives.scale_examples]
        askers += [relatives.has_new_usual_scale, relatives.sourceless]
    return next((asker for asker in askers if asker.__name__ == name), None)
