"""This module is the `simulate` command."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from functools import partial

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import TYPE_CHECKING, Any
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR, RULE_SETS, found_only_by
from cobkit.base.settings import Settings
from cobkit.base.text import encode_text
from cobkit.cli import console, findings, options, workers
from cobkit.cob.directives import parse_count
from cobkit.fs.outputs import check_report, store, write_report
from cobkit.fs.paths import same_path
from cobkit.sim.discovery import FoundUnits, UnitRef, find_units
from cobkit.sim.driver import (
    PlayedUnit,
    RunOptions,
    UnitReport,
    failure_report,
    findings_of,
    play_unit,
    report_of,
    simulate_unit,
)
from cobkit.sim.export import GLTF_MARK
from cobkit.sim.orders import BadValue
from cobkit.sim.report import SourceLocator, trace_of
from cobkit.sim.search import Replay
from cobkit.sim.unused_options import unused_options
from cobkit.viewer import PAGE_MARK
from cobkit.vm.threads import FAILED, PENDING, RETURNED
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.sim.profile.driver import UnitProfile
    from cobkit.sim.session import Pose

_RANKED = 10


def configure_simulate(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `simulate`."""
    options.add_paths(parser, "scripts (.bos, .cob, .coba, .lua), folders or games; by default, the game in use")
    options.add_source_settings(parser)
    options.add_base(parser)
    options.add_format(parser)
    findings.add_options(parser)
    add, count = parser.add_argument, options.checked(parse_count)
    add("--unit", metavar="NAME", help="run only this unit of a game, or of those that share a script")
    add("-v", "--verbose", action="store_true", help="print every warning and hint")
    add("--seed", type=count, default=0, metavar="N", help="for rand and for the search; 0 by default")
    add("--search", type=count, metavar="N", help="play this many other sequences of orders; by default, a few")
    add("--reaim", type=count, default=0, metavar="TICKS", help="aim this often, as a gadget can make Spring do")
    add("--write-scenario", metavar="FILE", help="write each finding as a scenario that fails")
    add("--call", metavar="SCRIPT", help="after Create, run only this, as in 'AimWeapon1(<45>, 0)'")
    add("--ticks", type=count, metavar="N", help="how long --call runs; by default until it is done, at most 10 s")
    add("--trace", action="store_true", help="print each event with its source line")
    add("--coverage", action="store_true", help="list the lines that never ran")
    add("--profile", action="store_true", help="say where the script spends the game's time")
    add("--html", metavar="FILE", help="write a page that plays the run")
    add("--gltf", metavar="FILE", help="write the run as an animated .gltf or .glb")


def run_simulate(arguments: argparse.Namespace) -> int:
    """Runs `simulate`, and returns its exit status."""
    settings = options.settings_of(arguments)
    _check_options(arguments)
    paths = options.expand(arguments.paths) or [options.default_path()]
    triage = findings.Triage(arguments, paths)
    triage.require_findable(found_only_by("lint", "check"), "use 'cobkit check'")
    found = _find(paths, arguments)
    console.report(unused_options(settings, [ref.path for ref in found.units]))
    run = RunOptions(
        seed=arguments.seed,
        call=arguments.call,
        ticks=arguments.ticks,
        record=bool(arguments.trace or arguments.html or arguments.gltf),
        needs_source=len(found.units) == 1 or arguments.coverage,
        searches=arguments.search,
        reaim_ticks=arguments.reaim,
        measures_weapons=arguments.format == "json",
    )
    trace: list[str] = []
    if run.record or arguments.write_scenario:
        reports = [_play_and_write(arguments, settings, run, found.units[0], triage, trace)]
    elif len(found.units) == 1:
        reports = [_simulate(settings, run, found.units[0])]
    else:
        reports = workers.run_all(partial(workers.collecting, _simulate, settings, run), found.units, arguments.jobs)
    everything = dict.fromkeys([*found.problems, *(finding for report in reports for finding in report.findings)])
    selected = [finding for finding in everything if _is_selected(finding, triage)]
    if arguments.write_baseline:
        return triage.write_baseline({"simulate": selected})
    new = triage.new(selected)
    loaded = [ref for ref, report in zip(found.units, reports) if report.engine and arguments.profile]
    job = partial(workers.collecting, _profile, settings, run)
    profiles = dict(zip(loaded, workers.run_all(job, loaded, arguments.jobs)))
    if arguments.format == "json":
        kept = set(new)
        console.report(problem for problem in found.problems if problem in kept)
        reports = [report._replace(findings=[f for f in report.findings if f in kept]) for report in reports]
        console.out_json(
            [_record(report, arguments, trace, profiles.get(ref)) for ref, report in zip(found.units, reports)]
        )
    else:
        in_full = RULE_SETS["all"] if arguments.verbose or len(reports) == 1 else triage.asked_for
        console.out_lines(trace)
        findings.show(new, in_full, all_warnings=arguments.strict)
        totals = f"{console.count(len(reports), 'unit')}: {findings.summary(new, in_full, len(selected) - len(new))}"
        console.out_lines([*_details(reports, arguments), *_profile_lines(profiles), totals])
    return max(triage.status(new), int(any(profile.stopped for profile in profiles.values())))


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.ticks is not None and not arguments.call:
        raise console.WrongCall("--ticks goes with --call")
    if arguments.call and arguments.profile:
        raise console.WrongCall("--profile gives the unit orders of its own, and does not go with --call")
    if arguments.call and (arguments.search is not None or arguments.reaim):
        raise console.WrongCall("--search and --reaim are for the whole life, and do not go with --call")
    if arguments.write_scenario and not arguments.write_scenario.lower().endswith((".yaml", ".yml")):
        raise console.WrongCall("--write-scenario takes the name of a .yaml file")
    if arguments.write_scenario and os.path.lexists(arguments.write_scenario):
        raise refusal(arguments.write_scenario, "it exists; choose another name, or delete it first")
    if arguments.html and arguments.gltf and same_path(arguments.html, arguments.gltf):
        raise console.WrongCall("--html and --gltf name the same file")
    for path, mark in ((arguments.html, PAGE_MARK), (arguments.gltf, GLTF_MARK)):
        if path:
            check_report(path, mark)


def _find(paths: list[str], arguments: argparse.Namespace) -> FoundUnits:
    found = find_units(paths, workers.workspace(), arguments.unit)
    if not found.units and not found.problems:
        wanted = f"unit '{arguments.unit}'" if arguments.unit else "unit"
        raise console.WrongCall(f"there is no {wanted} with a script here")
    if not found.units:
        raise CobkitError(*(problem._replace(severity=ERROR) for problem in found.problems))
    for option in ("html", "gltf", "trace", "write-scenario"):
        if getattr(arguments, option.replace("-", "_")) and len(found.units) > 1:
            count = len(found.units)
            raise console.WrongCall(f"--{option} takes one unit, and there are {count}; name a script, or --unit")
    return found


def _simulate(settings: Settings, run: RunOptions, ref: UnitRef) -> UnitReport:
    try:
        return simulate_unit(settings, run, workers.workspace(), ref)
    except BadValue as error:
        raise console.WrongCall(f"{ref.path}: {error}") from None


def _profile(settings: Settings, run: RunOptions, ref: UnitRef) -> UnitProfile:
    from cobkit.sim.profile.driver import profile_unit

    return profile_unit(settings, run, workers.workspace(), ref)


def _profile_lines(profiles: dict[UnitRef, UnitProfile]) -> Iterator[str]:
    if not profiles:
        return
    from cobkit.sim.profile.tables import game_tables, unit_tables

    if len(profiles) == 1:
        yield from unit_tables(*profiles.values())
    else:
        yield from game_tables([(ref.unit or ref.path, profile) for ref, profile in profiles.items()])


def _play_and_write(
    arguments: argparse.Namespace,
    settings: Settings,
    run: RunOptions,
    ref: UnitRef,
    triage: findings.Triage,
    trace: list[str],
) -> UnitReport:
    """Plays one unit, writes the files that were asked for, and fills `trace`."""
    from cobkit.viewer.tracer import StepTracer

    tracer = StepTracer()
    try:
        played = play_unit(settings, run, workers.workspace(), ref, tracer.watch if arguments.html else None)
    except CobkitError as error:
        return failure_report(ref, error)
    except BadValue as error:
        raise console.WrongCall(f"{ref.path}: {error}") from None
    machine, places = played.machine, SourceLocator(played.unit.script)
    if arguments.trace:
        trace += trace_of(machine, places)
    if arguments.html:
        from cobkit.sim.profile.driver import profile_of
        from cobkit.viewer.page import recorded_page

        profile = profile_of(played.unit, run.seed, run.reaim_ticks)
        write_report(arguments.html, recorded_page(played, tracer, profile, workers.workspace()), PAGE_MARK)
    if arguments.gltf:
        from cobkit.sim.export.gltf import gltf_of

        write_report(arguments.gltf, gltf_of(machine, arguments.gltf.lower().endswith(".glb")), GLTF_MARK)
    report = report_of(ref, played, settings, workers.workspace())
    if arguments.write_scenario:
        shown = {finding._replace(severity="") for finding in report.findings if _is_selected(finding, triage)}
        pairs = zip(played.replays, findings_of(played))
        replays = [replay for replay, finding in pairs if finding._replace(severity="") in shown]
        _write_scenarios(arguments.write_scenario, played, replays, run, ref, settings)
    return report


def _write_scenarios(
    path: str, played: PlayedUnit, replays: list[Replay], run: RunOptions, ref: UnitRef, settings: Settings
) -> None:
    """Writes the file, and runs it to prove that each scenario fails."""
    from cobkit.sim.scenario.runner import run_file
    from cobkit.sim.scenario.writer import scenarios_of

    if not replays:
        console.say(f"{path} was not written, since the run has no finding")
        return
    store(path, encode_text(scenarios_of(played, replays, run, ref.path, path)), may_replace=False)
    results = run_file(path, settings, Workspace())
    console.report(problem for result in results if result.is_broken for problem in result.problems)
    failing = sum(result.status == "failed" for result in results)
    console.say(f"Wrote {console.count(len(replays), 'scenario')} to {path}; {failing} failed when run")


def _is_selected(finding: Diagnostic, triage: findings.Triage) -> bool:
    """Whatever keeps a unit from being run is reported, selected or not."""
    return finding.rule in (*triage.rules, COMPILE_ERROR, CHECK_NOT_RUN) or finding.rule not in RULE_SETS["all"]


def _record(
    report: UnitReport, arguments: argparse.Namespace, trace: list[str], profile: UnitProfile | None
) -> dict[str, Any]:
    record = report.record()
    if profile:
        record["profile"] = profile.record()
    if arguments.coverage and report.engine:
        record["missed_lines"] = [{"path": path, "line": line} for path, line in report.coverage.missed]
    if arguments.trace and report.engine:
        record["trace"] = trace
    return record


def _details(reports: list[UnitReport], arguments: argparse.Namespace) -> Iterator[str]:
    played = [report for report in reports if report.engine]
    for report in played:
        if arguments.coverage:
            for path, first, last in report.coverage.gaps:
                yield f"{path}:{first}: never ran" if first == last else f"{path}:{first}-{last}: never ran"
        if report.call:
            yield from _call_lines(report.call, report.poses or {})
    if len(played) == 1:
        cost, coverage = played[0].cost, played[0].coverage
        yield (
            f"{_title(played[0])}: {cost.seconds:.1f} s, {cost.per_tick:.1f} instructions per tick "
            f"(at most {cost.peak_instructions}), at most {console.count(cost.peak_threads, 'thread')}, "
            f"{coverage.covered} of {coverage.lines} lines ({coverage.percent}%)"
        )
    elif played:
        yield f"{'instructions/tick':>17} {'peak':>8} {'threads':>7} {'lines':>5}  the costliest scripts"
        for report in sorted(played, key=lambda report: report.cost.per_tick, reverse=True)[:_RANKED]:
            figures = f"{report.cost.per_tick:17.1f} {report.cost.peak_instructions:8} {report.cost.peak_threads:7}"
            yield f"{figures} {report.coverage.percent:4}%  {_title(report)}"


def _call_lines(call: dict[str, Any], poses: dict[str, Pose]) -> Iterator[str]:
    endings = {PENDING: "is still running", RETURNED: f"returned {call['result']}", FAILED: "failed"}
    answer = "" if call["answer"] is None else f", and answered {call['answer']}"
    yield f"{call['name']} {endings.get(call['status'], 'was ' + call['status'])}{answer}"
    for name, pose in poses.items():
        record = pose.as_record()
        parts = [f"{kind} {axis} {at:g}" for kind in ("move", "turn") for axis, at in record[kind].items() if at]
        if not pose.visible:
            parts.append("hidden")
        if parts:
            yield f"  {name}: {', '.join(parts)}"


def _title(report: UnitReport) -> str:
    is_borrowed = report.unit and report.unit not in report.script.lower()
    return f"{report.script} as {report.unit}" if is_borrowed else report.script
