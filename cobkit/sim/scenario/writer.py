"""This module writes findings as scenarios that fail until the script is mended."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import partial

from cobkit.sim.driver import PlayedUnit, RunOptions, new_life, split_call
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import LoadedUnit
from cobkit.sim.scenario.files import VERSION
from cobkit.sim.search import Replay, shrink


def scenarios_of(played: PlayedUnit, replays: list[Replay], options: RunOptions, script: str, path: str) -> str:
    """Returns the text of a file at `path` with a scenario for each replay. `script` is the file that was run."""
    unit = played.unit
    lines = [*header_of(unit, script, path), "", "scenarios:"]
    for replay in replays:
        if not options.call and not replay.is_from_search:
            replay = shrink(replay, partial(new_life, unit, Life(unit.machine(), unit.definition)))
        steps = _call_steps(played, options.call) if options.call else _order_steps(replay)
        fault = replay.fault
        lines += [f"  - name: {_quoted(f'{fault.rule}: {fault.message}')}", f"    seed: {replay.seed}"]
        if options.call and split_call(options.call)[0] in played.machine.named("create"):
            lines.append("    create: false")
        lines += ["    steps:", *(f"      - {step}" for step in steps)]
        lines += [f"      - expect: {{no_findings: [{fault.rule}]}}", ""]
    return "\n".join(lines)


def header_of(unit: LoadedUnit, script: str, path: str) -> list[str]:
    """Returns the first lines of a scenario file at `path`, which name the script, the engine and the unit."""
    relative = os.path.relpath(script, os.path.dirname(path) or ".").replace(os.sep, "/")
    lines = [f"version: {VERSION}", f"script: {_quoted(relative)}", f"engine: {unit.script.engine.name}"]
    if unit.definition:
        lines.append(f"unit: {_quoted(unit.definition.name)}")
    return lines


def _order_steps(replay: Replay) -> Iterator[str]:
    for order in replay.orders:
        arguments = f", args: {list(order.arguments)}" if order.arguments else ""
        wait = f", wait: {order.ticks} ticks" if order.ticks else ""
        yield f"{{order: {order.kind}{arguments}{wait}}}"


def _call_steps(played: PlayedUnit, call: str) -> Iterator[str]:
    name, arguments = split_call(call)
    yield f"{{call: {_quoted(name)}, args: [{', '.join(map(_quoted, arguments))}], wait: {played.machine.tick} ticks}}"


def _quoted(text: str) -> str:
    """A JSON string is also a YAML string."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
