"""The `simulate` command."""

from __future__ import annotations

import argparse
from functools import partial
from typing import Any, NamedTuple

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cob.directives import parse_count
from cobkit.fs.files import write_atomically
from cobkit.game.catalog import game_around
from cobkit.project.pairing import Pairing, lies_in
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import Subject, edit_notes, open_subject, with_source
from cobkit.sim.report import SourceLocator, coverage_of, findings_of, trace_of
from cobkit.sim.session import Mistake, Simulation
from cobkit.vm import limits
from cobkit.vm.machine import Machine
from cobkit.vm.threads import PENDING

_RANKED = 10
_CALL_SECONDS = 10


class Job(NamedTuple):
    path: str
    unit: str | None = None


class Outcome(NamedTuple):
    record: dict[str, Any]
    """As in the JSON form, without the findings."""
    findings: list[Diagnostic]


def configure_simulate(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "scripts (.bos, .cob, .coba), folders or games; by default, the game in use")
    options.add_source_settings(parser)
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
    settings = options.settings_of(arguments)
    options.check_output(arguments.html)
    options.check_output(arguments.gltf)
    jobs, mistakes = _find_jobs(arguments.paths, arguments.unit)
    for option in ("html", "gltf", "trace"):
        if getattr(arguments, option) and len(jobs) > 1:
            raise console.WrongCall(f"--{option} takes one unit, and there are {len(jobs)}; name a script, or --unit")
    if arguments.ticks is not None and not arguments.call:
        raise console.WrongCall("--ticks goes with --call")
    outcomes = workers.run_all(
        partial(workers.collecting, _simulate, arguments, settings, len(jobs) == 1), jobs, arguments.jobs
    )
    console.report(mistakes)
    if arguments.format == "json":
        console.out_json([{**o.record, "findings": list(map(finding_record, o.findings))} for o in outcomes])
    else:
        _print(outcomes)
    return int(bool(mistakes) or any(finding.severity == ERROR for o in outcomes for finding in o.findings))


def _find_jobs(paths: list[str], name: str | None) -> tuple[list[Job], list[Diagnostic]]:
    jobs: list[Job] = []
    mistakes: list[Diagnostic] = []
    for path in options.expand(paths) or [options.default_path()]:
        if not workers.workspace().files.is_folder(path):
            jobs.append(Job(path, name))
            continue
        try:
            jobs += [job for job in _jobs_in(path, mistakes) if name is None or job.unit == name.lower()]
        except CobkitError as error:
            mistakes += error.diagnostics
    if name and not jobs and not mistakes:
        raise console.WrongCall(f"there is no unit '{name}' with a COB script here")
    return list(dict.fromkeys(jobs)), mistakes


def _jobs_in(folder: str, mistakes: list[Diagnostic]) -> list[Job]:
    """A game gives its units. Any other folder gives its binaries, and the sources that have none."""
    workspace = workers.workspace()
    game = game_around(folder, workspace)
    units = [unit for unit in game.units if not unit.uses_lua_script] if game else []
    built = [Job(unit.script_path, unit.name) for unit in units if unit.script_path]
    is_game = bool(game and built and lies_in(game.root or ".", folder) and lies_in(folder, game.root))
    if is_game and len(built) == len(units):
        return built
    scripts = [pair.source for pair in Pairing(folder, workspace).pairs if pair.source and not pair.binary]
    scripts = [source for source in scripts if not workspace.binary_of(source)]
    if not is_game:
        found, refusals = options.find_files([folder], ".cob", ".bos")
        scripts = [path for path in found if path.lower().endswith(".cob")] + scripts
        mistakes += refusals
    jobs = built if is_game else []
    for script in scripts:
        users = game.units_of(script) if game else []
        jobs += [Job(script, unit.name) for unit in users] or [Job(script)] * (not is_game)
    return jobs


def _simulate(arguments: argparse.Namespace, settings: Settings, is_alone: bool, job: Job) -> Outcome:
    record: dict[str, Any] = {"script": job.path, "unit": job.unit, "ticks": 0, "instructions": 0}
    workspace = workers.workspace()
    try:
        subject = open_subject(job.path, settings, workspace, job.unit, bool(arguments.html or arguments.gltf))
        if is_alone:
            subject = subject._replace(unit=with_source(subject.unit, settings, workspace))
        machine, stages = _run(subject, arguments, record)
    except CobkitError as error:
        return Outcome(record, list(error.diagnostics))
    except Mistake as mistake:
        raise console.WrongCall(f"{job.path}: {mistake}") from None
    needs_lines = machine.faults or arguments.coverage
    places = SourceLocator(
        with_source(subject.unit, settings, workspace) if needs_lines and not is_alone else subject.unit
    )
    findings = findings_of(machine, places)
    findings += [*subject.notes, *edit_notes(places.unit, settings, workspace)]
    if settings.strict:
        findings = [found._replace(severity=ERROR) if found.severity == WARNING else found for found in findings]
    coverage = coverage_of(machine, places)
    record |= {
        "unit": subject.definition.name if subject.definition else None,
        "engine": machine.engine.name,
        "ticks": machine.tick,
        "seconds": round(machine.tick / machine.rules.tick_rate, 2),
        "instructions": sum(machine.costs.values()),
        "peak_instructions": max(machine.costs.values(), default=0),
        "peak_threads": machine.scheduler.most_threads,
        "lines": coverage.lines,
        "covered_lines": coverage.covered,
    }
    if arguments.coverage:
        record["missed_lines"] = [{"path": path, "line": line} for path, line in coverage.missed]
    if arguments.trace:
        trace = list(trace_of(machine, places))
        if arguments.format == "json":
            record["trace"] = trace
        else:
            console.out_lines(trace)
    if arguments.html:
        from cobkit.sim.export.page import page_of

        write_atomically(arguments.html, page_of(machine, places, job.path, stages))
    if arguments.gltf:
        from cobkit.sim.export.gltf import gltf_of

        write_atomically(arguments.gltf, gltf_of(machine, arguments.gltf.lower().endswith(".glb")))
    return Outcome(record, findings)


def _run(
    subject: Subject, arguments: argparse.Namespace, record: dict[str, Any]
) -> tuple[Machine, list[tuple[int, str]]]:
    """The machine afterwards, and the stages of the run."""
    is_recorded = bool(arguments.trace or arguments.html or arguments.gltf)
    if not arguments.call:
        machine = subject.machine(arguments.seed, is_recorded)
        life = Life(machine, subject.definition)
        life.play()
        return machine, life.stages
    name, _, listed = arguments.call.strip().removesuffix(")").partition("(")
    simulation = Simulation(subject, arguments.seed, is_recorded)
    machine = simulation.machine
    if name.strip() not in machine.named("create"):
        simulation.create()
    call = simulation.call(name.strip(), *(word.strip() for word in listed.split(",") if listed.strip()))
    if arguments.ticks is None:
        simulation.wait_until(lambda: call.status != PENDING and not machine.motion.is_travelling(), _CALL_SECONDS)
    else:
        simulation.wait(ticks=min(arguments.ticks, limits.RUN_SECONDS * machine.rules.tick_rate))
    record["call"] = {"name": call.name, "status": call.status, "result": call.result, "answer": call.answer}
    record["pieces"] = {name: simulation.piece(name).as_record() for name in machine.cob.piece_names}
    return machine, [(0, call.name)]


def finding_record(finding: Diagnostic) -> dict[str, object]:
    stack = [{"path": note.span.path, "line": note.span.line, "message": note.message} for note in finding.notes]
    return {**finding.record(), "stack": stack}


def _print(outcomes: list[Outcome]) -> None:
    findings = list(dict.fromkeys(finding for outcome in outcomes for finding in outcome.findings))
    console.report(findings)
    records = [outcome.record for outcome in outcomes if "lines" in outcome.record]
    lines = [line for record in records for line in _details(record)]
    if len(records) > 1:
        lines.append(f"{'instructions/tick':>17} {'peak':>8} {'threads':>7} {'lines':>5}  the costliest scripts")
        for record in sorted(records, key=_average, reverse=True)[:_RANKED]:
            figures = f"{_average(record):17.1f} {record['peak_instructions']:8} {record['peak_threads']:7}"
            lines.append(f"{figures} {_covered(record):>5}  {_title(record)}")
    for record in records if len(records) == 1 else ():
        lines.append(
            f"{_title(record)}: {record['seconds']:.1f} s, {_average(record):.1f} instructions per tick "
            f"(at most {record['peak_instructions']}), at most {console.count(record['peak_threads'], 'thread')}, "
            f"{record['covered_lines']} of {record['lines']} lines ({_covered(record)})"
        )
    severities = [finding.severity for finding in findings]
    totals = (len(outcomes), "unit"), (severities.count(ERROR), "fault"), (severities.count(WARNING), "warning")
    lines.append("{}: {}, {}".format(*(console.count(*total) for total in totals)))
    console.out_lines(lines)


def _details(record: dict[str, Any]) -> list[str]:
    lines = [f"{missed['path']}:{missed['line']}: never ran" for missed in record.get("missed_lines", ())]
    if call := record.get("call"):
        ending = {PENDING: "is still running", "returned": f"returned {call['result']}", "failed": "failed"}
        answer = "" if call["answer"] is None else f", and answered {call['answer']}"
        lines.append(f"{call['name']} {ending.get(call['status'], 'was ' + call['status'])}{answer}")
        for name, pose in record["pieces"].items():
            parts = [f"{kind} {axis} {at:g}" for kind in ("move", "turn") for axis, at in pose[kind].items() if at]
            if parts := parts + ["hidden"] * (not pose["visible"]):
                lines.append(f"  {name}: {', '.join(parts)}")
    return lines


def _average(record: dict[str, Any]) -> float:
    """Create runs at tick 0, which counts too."""
    return float(record["instructions"] / (record["ticks"] + 1))


def _covered(record: dict[str, Any]) -> str:
    return f"{record['covered_lines'] * 100 // record['lines'] if record['lines'] else 100}%"


def _title(record: dict[str, Any]) -> str:
    is_named = record["unit"] and record["unit"] not in record["script"].lower()
    return f"{record['script']} as {record['unit']}" if is_named else str(record["script"])
