"""This module turns a traced run into the JSON that the page plays. web/types.js describes its fields."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import Any

from cobkit.base.diagnostics import Diagnostic, printable
from cobkit.base.geometry import Point
from cobkit.lint.suppression import unsuppressed
from cobkit.lua.script import LuaScript
from cobkit.sim.load import LoadedUnit
from cobkit.sim.profile.driver import UnitProfile
from cobkit.viewer.sources import LineTable, file_name, note_record
from cobkit.viewer.tracer import StepTracer
from cobkit.vm.animation import CHANNELS, MOVE, TURN
from cobkit.vm.faults import Fault
from cobkit.vm.recording import Lifespan, Recording
from cobkit.workspace import Workspace


def run_record(
    unit: LoadedUnit,
    tracer: StepTracer,
    findings: Sequence[tuple[Diagnostic, Fault | None]],
    stages: list[tuple[int, str]],
    workspace: Workspace,
) -> dict[str, Any]:
    """Returns a whole run. Each finding comes with its fault, if that happened in this run."""
    tracer.flush()
    machine, lines = tracer.life.machine, LineTable(unit.script.source_map)
    recording = machine.recording
    assert recording
    findings = [*findings, *[(note, None) for note in (*unit.notes, *unit.script.diagnostics)]]
    pieces = machine.pieces.names
    numbers = {name: number for number, name in enumerate(pieces)}
    record = {
        "title": printable(unit.definition.name) if unit.definition else file_name(unit.script.path, unit.script.path),
        "engine": machine.engine.title,
        "rate": machine.semantics.tick_rate,
        "ticks": max(machine.tick, 1),
        "cutAt": recording.cut_at if tracer.cut_at is None else tracer.cut_at,
        "stages": [(tick, printable(name)) for tick, name in stages],
        "scripts": [printable(script.name) for script in machine.script_table],
        "pieces": list(map(printable, pieces)),
        "drivers": [-1 if joint.piece is None else joint.piece for joint in machine.pieces.joints],
        "rest": list(map(round, recording.rest)),
        **_channels(unit, tracer, recording),
        **_steps(unit, tracer, lines),
        "threads": [_thread(number, life, tracer, lines) for number, life in recording.threads.items()],
        "variables": _variables(unit, tracer),
        "weapons": [_weapon(weapon.slot, tracer) for weapon in tracer.life.driver.weapons],
        "shots": [(tick, _rounded(muzzle), _rounded(target)) for tick, muzzle, target in tracer.shots],
        "effects": [
            (effect.tick, effect.kind, numbers.get(effect.piece or "", -1), printable(effect.name))
            for effect in recording.effects
        ],
        "findings": [
            _finding(shown, fault, unit, tracer, lines)
            for finding, fault in findings
            for shown in unsuppressed([finding], unit.script.path, workspace)
        ],
    }
    return record | lines.record()


def profile_record(profile: UnitProfile, script: str) -> dict[str, Any]:
    """Returns a profile with the file names that the page uses."""
    record = profile.record()
    for name in profile.phases:
        for entry in (*record[name]["lines"], *record[name]["polling"]):
            entry["path"] = file_name(entry["path"], script)
    return record


def _channels(unit: LoadedUnit, tracer: StepTracer, recording: Recording) -> dict[str, Any]:
    """The page shows the signs that the script uses. A machine has those of COB, where two differ from Lua's."""
    is_lua = isinstance(unit.script, LuaScript)
    signs = [-1 if is_lua and kind in (MOVE, TURN + 2) else 1 for kind in range(CHANNELS)]
    return {
        "handedness": 1 if is_lua else -1,
        "tracks": {
            channel: [number for tick, value in track for number in (tick, signs[channel % CHANNELS] * round(value))]
            for channel, track in recording.tracks.items()
            if len(track) > 1
        },
        "commands": {
            channel: [(step, value and signs[channel % CHANNELS] * value) for step, value in commands]
            for channel, commands in tracer.commands.items()
        },
    }


def _steps(unit: LoadedUnit, tracer: StepTracer, lines: LineTable) -> dict[str, Any]:
    steps, source_map = tracer.steps, unit.script.source_map
    name_lists: dict[tuple[str, ...], int] = {}
    declared = cache(lambda script, count: tuple([source_map.name_of("local", n, script) for n in range(count)]))
    contexts = []
    for script, mask, values, callers, names in tracer.contexts:
        stack = [(caller, lines.index_at(position)) for caller, position in callers]
        name_list = name_lists.setdefault(names or declared(script, len(values)), len(name_lists))
        contexts.append((script, mask, values, name_list, stack))
    return {
        "steps": {
            "ticks": [step.tick for step in steps],
            "poseTicks": [step.pose_tick for step in steps],
            "threads": [step.thread for step in steps],
            "lines": [lines.index_at(step.position) for step in steps],
            "contexts": [step.context for step in steps],
        },
        "contexts": contexts,
        "locals": [list(map(printable, names)) for names in name_lists],
        "sleeps": tracer.sleeps,
        "waits": tracer.waits,
    }


def _thread(number: int, life: Lifespan, tracer: StepTracer, lines: LineTable) -> dict[str, Any]:
    return {
        "number": number,
        "script": printable(life.script),
        "start": life.start,
        "end": life.end,
        "from": tracer.births.get(number, len(tracer.steps)),
        "to": tracer.deaths.get(number),
        "status": life.status,
        **({} if life.killer is None else {"killer": life.killer, "signal": lines.index_at(life.signal_position)}),
    }


def _variables(unit: LoadedUnit, tracer: StepTracer) -> list[dict[str, Any]]:
    machine, source_map = tracer.life.machine, unit.script.source_map
    statics = [
        {"name": printable(source_map.name_of("static", number)), "changes": [(0, 0, 0), *tracer.statics[number]]}
        for number in range(len(machine.statics))
    ]
    names = {number: name for name, number in machine.ports.numbers.items()}
    ports = [
        {"name": names.get(number, f"port {number}"), "changes": changes, "isPort": True}
        for number, changes in sorted(tracer.ports.items())
    ]
    return statics + ports


def _weapon(slot: int, tracer: StepTracer) -> dict[str, Any]:
    targets = [(tick, point and _rounded(point)) for tick, point in tracer.targets[slot]]
    return {"slot": slot, "targets": targets, "muzzles": tracer.muzzles[slot]}


def _finding(
    finding: Diagnostic, fault: Fault | None, unit: LoadedUnit, tracer: StepTracer, lines: LineTable
) -> dict[str, Any]:
    record = note_record(finding, unit.script.path)
    if fault is None:
        return record
    line = lines.index(finding.span.path, finding.span.line)
    step = bisect_right(tracer.steps, fault.tick, key=lambda step: step.tick) - 1
    while step >= 0 and lines.index_at(tracer.steps[step].position) != line:
        step -= 1
    is_now = step >= 0 and tracer.steps[step].tick == fault.tick
    return record | {"tick": fault.tick, "step": step if is_now else None, "piece": _piece_of(finding, step, tracer)}


def _piece_of(finding: Diagnostic, step: int, tracer: StepTracer) -> int:
    """This is the piece that the message or the line names, or that the line moves or waits for; or else -1."""
    numbers = {name.lower(): number for number, name in enumerate(tracer.life.machine.pieces.names)}
    quoted = [numbers.get(name.lower()) for name in re.findall(r"'([^' ]+)'", finding.message)]
    channels = [channel for channel, commands in tracer.commands.items() if any([at == step for at, _ in commands])]
    moved = [channel // CHANNELS for channel in [*channels, tracer.waits.get(step)] if channel is not None]
    named = [numbers.get(word.lower()) for word in re.findall(r"\w+", finding.span.text)]
    return next((piece for piece in (*quoted, *named, *moved) if piece is not None), -1)


def _rounded(point: Point) -> list[float]:
    return [round(part, 2) for part in point]
