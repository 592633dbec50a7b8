"""This module is the `simulate` command."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from functools import partial
from typing import Any

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cob.directives import parse_count
from cobkit.fs.outputs import check_report, write_report
from cobkit.fs.paths import same_path
from cobkit.sim.discovery import FoundUnits, UnitRef, find_units
from cobkit.sim.driver import RunOptions, UnitReport, play_unit, report_of, simulate_unit
from cobkit.sim.export import GLTF_MARK, PAGE_MARK
from cobkit.sim.report import SourceLocator, trace_of
from cobkit.sim.session import BadValue, Pose
from cobkit.vm.threads import FAILED, PENDING, RETURNED

_RANKED = 10


def configure_simulate(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `simulate`."""
    options.add_paths(parser, "scripts (.bos, .cob, .coba), folders or games; by default, the game in use")
    options.add_source_settings(parser)
    options.add_base(parser)
    options.add_format(parser)
    options.add_strict(parser)
    add, count = parser.add_argument, options.checked(parse_count)
    add("--unit", metavar="NAME", help="run only this unit of a game, or of those that share a script")
    add("--seed", type=count, default=0, metavar="N", help="for rand; 0 by default")
    add("--call", metavar="SCRIPT", help="after Create, run only this, as in 'AimWeapon1(<45>, 0)'")
    add("--ticks", type=count, metavar="N", help="how long --call runs; by default until it is done, at most 10 s")
    add("--trace", action="store_true", help="print each event with its source line")
    add("--coverage", action="store_true", help="list the lines that never ran")
    add("--html", metavar="FILE", help="write a page that plays the run")
    add("--gltf", metavar="FILE", help="write the run as an animated .gltf or .glb")


def run_simulate(arguments: argparse.Namespace) -> int:
    """Runs `simulate`, and returns its exit status."""
    settings = options.settings_of(arguments)
    _check_options(arguments)
    found = _find(arguments)
    is_recorded = bool(arguments.trace or arguments.html or arguments.gltf)
    needs_source = len(found.units) == 1 or arguments.coverage
    run = RunOptions(arguments.seed, arguments.call, arguments.ticks, is_recorded, needs_source)
    trace: list[str] = []
    if is_recorded:
        reports = [_record_run(arguments, settings, run, ref, trace) for ref in found.units]
    else:
        reports = workers.run_all(partial(workers.collecting, _simulate, settings, run), found.units, arguments.jobs)
    problems = _graded(found.problems, settings)
    reports = [report._replace(findings=_graded(report.findings, settings)) for report in reports]
    findings = list(dict.fromkeys([*problems, *(finding for report in reports for finding in report.findings)]))
    if arguments.format == "json":
        console.report(problems)
        console.out_json([_record(report, arguments, trace) for report in reports])
    else:
        console.out_lines(trace)
        console.report(findings)
        console.out_lines([*_details(reports, arguments), _totals(len(reports), findings, found.lua_units)])
    return int(any(finding.severity == ERROR for finding in findings))


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.ticks is not None and not arguments.call:
        raise console.WrongCall("--ticks goes with --call")
    if arguments.html and arguments.gltf and same_path(arguments.html, arguments.gltf):
        raise console.WrongCall("--html and --gltf name the same file")
    for path, mark in ((arguments.html, PAGE_MARK), (arguments.gltf, GLTF_MARK)):
        if path:
            check_report(path, mark)


def _find(arguments: argparse.Namespace) -> FoundUnits:
    paths = options.expand(arguments.paths) or [options.default_path()]
    found = find_units(paths, workers.workspace(), arguments.unit)
    if not found.units and found.lua_units and arguments.unit:
        raise console.WrongCall(f"'{arguments.unit}' has a Lua script, and the simulator runs only COB")
    if not found.units and not found.problems:
        wanted = f"unit '{arguments.unit}'" if arguments.unit else "unit"
        raise console.WrongCall(f"there is no {wanted} with a COB script here")
    if not found.units:
        raise CobkitError(*(problem._replace(severity=ERROR) for problem in found.problems))
    for option in ("html", "gltf", "trace"):
        if getattr(arguments, option) and len(found.units) > 1:
            count = len(found.units)
            raise console.WrongCall(f"--{option} takes one unit, and there are {count}; name a script, or --unit")
    return found


def _simulate(settings: Settings, run: RunOptions, ref: UnitRef) -> UnitReport:
    try:
        return simulate_unit(settings, run, workers.workspace(), ref)
    except BadValue as error:
        raise console.WrongCall(f"{ref.path}: {error}") from None


def _record_run(
    arguments: argparse.Namespace, settings: Settings, run: RunOptions, ref: UnitRef, trace: list[str]
) -> UnitReport:
    """Plays one unit, writes the files that were asked for, and fills `trace`."""
    try:
        played = play_unit(settings, run, workers.workspace(), ref)
    except CobkitError as error:
        return UnitReport(ref.path, ref.unit, list(error.diagnostics))
    except BadValue as error:
        raise console.WrongCall(f"{ref.path}: {error}") from None
    machine, places = played.machine, SourceLocator(played.unit.script)
    if arguments.trace:
        trace += trace_of(machine, places)
    if arguments.html:
        from cobkit.sim.export.page import page_of

        write_report(arguments.html, page_of(machine, places, ref.path, played.stages), PAGE_MARK)
    if arguments.gltf:
        from cobkit.sim.export.gltf import gltf_of

        write_report(arguments.gltf, gltf_of(machine, arguments.gltf.lower().endswith(".glb")), GLTF_MARK)
    return report_of(ref, played, settings, workers.workspace())


def _graded(findings: list[Diagnostic], settings: Settings) -> list[Diagnostic]:
    if not settings.strict:
        return findings
    return [finding._replace(severity=ERROR) if finding.severity == WARNING else finding for finding in findings]


def _record(report: UnitReport, arguments: argparse.Namespace, trace: list[str]) -> dict[str, Any]:
    record = report.record()
    if arguments.coverage and report.engine:
        record["missed_lines"] = [{"path": path, "line": line} for path, line in report.coverage.missed]
    if arguments.trace and report.engine:
        record["trace"] = trace
    return record


def _details(reports: list[UnitReport], arguments: argparse.Namespace) -> Iterator[str]:
    played = [report for report in reports if report.engine]
    for report in played:
        if arguments.coverage:
            yield from (f"{path}:{line}: never ran" for path, line in report.coverage.missed)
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


def _totals(units: int, findings: list[Diagnostic], lua_units: list[str]) -> str:
    severities = [finding.severity for finding in findings]
    faults, warnings = console.count(severities.count(ERROR), "fault"), severities.count(WARNING)
    line = f"{console.count(units, 'unit')}: {faults}, {console.count(warnings, 'warning')}"
    if lua_units:
        line += f"; not run: {console.count(len(lua_units), 'unit')} with a Lua script"
    return line
