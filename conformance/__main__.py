"""Plays the same scripts and call-ins in a real engine and in cobkit, and reports each unit's first difference."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from cobkit.generated.profiles import ENGINES

from cobkit.base.diagnostics import Span
from cobkit.base.settings import Settings
from cobkit.base.spec_types import Engine
from cobkit.loader import load_script
from cobkit.lua.script import is_lua
from cobkit.sim.load import load_unit, with_source
from cobkit.workspace import Workspace
from conformance.cases import Case
from conformance.game_cases import game_cases
from conformance.lua_cases import loaded_unit, lua_game_cases, lua_topic_cases
from conformance.own_cases import SETTINGS, random_cases, topic_cases
from conformance.replay import Mismatch, first_mismatch, halting_fault
from conformance.traces import Trace, load_traces, record, save_traces


def main() -> int:
    """Returns 0 if every script that was played matches, and 1 otherwise."""
    options = _parser().parse_args()
    command, engine = shlex.split(options.command), ENGINES[options.engine]
    if options.keep and options.keep.exists():
        traces = load_traces(options.keep)
    elif options.game:
        cases = (lua_game_cases if options.lua else game_cases)(options.game, engine.name)
        traces = record(command, _playable(list(cases), engine), alone=False)
    elif options.lua:
        traces = record(command, lua_topic_cases(engine), alone=True)
    else:
        traces = record(command, [*topic_cases(), *random_cases(options.random)], alone=True)
    if not any(trace.unit for trace in traces):
        print("nothing was compared: there are no scripts, or the command ran no game", file=sys.stderr)
        return 1
    mismatches = [first_mismatch(trace, engine) for trace in traces]
    # Units in one game share a heap of sleepers and can see each other, and cobkit runs one unit.
    again = [number for number, trace in enumerate(traces) if mismatches[number] and not trace.is_alone]
    for number, trace in zip(again, record(command, [traces[number].case for number in again], alone=True)):
        traces[number], mismatches[number] = trace, first_mismatch(trace, engine)
    if options.keep:
        save_traces(options.keep, traces)
    _report(traces, mismatches, engine)
    return int(any(mismatches))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="nox -s engine --", description=__doc__)
    parser.add_argument("command", metavar="COMMAND", help="runs the game folder that is added to it, to its end")
    parser.add_argument("game", metavar="GAME", nargs="?", type=Path, help="by default, cobkit's own scripts run")
    parser.add_argument("--engine", choices=list(ENGINES), default="spring106", help="what COMMAND runs (spring106)")
    parser.add_argument("--random", type=int, default=300, metavar="N", help="the number of random scripts (300)")
    parser.add_argument("--lua", action="store_true", help="play the Lua unit scripts, and not the COB scripts")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save the engine's traces, or use those saved")
    return parser


def _playable(cases: list[Case], engine: Engine) -> list[Case]:
    playable = []
    for case in cases:
        if fault := halting_fault(case, engine):
            print(f"{case.name}: left out: {fault}")
        else:
            playable.append(case)
    return playable


def _report(traces: list[Trace], mismatches: list[Mismatch | None], engine: Engine) -> None:
    for trace, mismatch in zip(traces, mismatches):
        if mismatch:
            span = _span_of(trace.case, mismatch.position, engine)
            print(f"{span}: at tick {mismatch.tick}, {mismatch.message}\n    {span.text.strip()}".rstrip())
    active = [mismatch for trace, mismatch in zip(traces, mismatches) if mismatch or trace.poses or trace.probes]
    print(f"{active.count(None)} of {len(active)} scripts that animate or probe match; {len(traces)} were played")


def _span_of(case: Case, position: int | None, engine: Engine) -> Span:
    if position is None:
        return Span(case.name)
    workspace, settings = Workspace(), Settings(engine=engine.name)
    if is_lua(case.name):
        unit = loaded_unit(case, engine)
        unit.machine()
        return unit.script.source_map.span_at(position)
    if case.source:
        return load_script(case.name, SETTINGS, workspace, case.source.encode()).source_map.span_at(position)
    return with_source(load_unit(case.name, settings, workspace), settings, workspace).script.source_map.span_at(
        position
    )


if __name__ == "__main__":
    sys.exit(main())
