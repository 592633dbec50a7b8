"""This module records what the real engine does with cases, and keeps the records in files."""

from __future__ import annotations

import base64
import json
import lzma
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cobkit.cob.reader import read_cob
from cobkit.lua.script import is_lua
from conformance.cases import Case, Cue, EngineUnit, chain_model, s3o_bytes
from conformance.engine import definitions_file, lua_value, run_game
from conformance.lua_cases import IDLE_WEAPON, lua_unit

GROUP_SIZE = 400
"""This many units fit on the map at once."""

UNIT: dict[str, object] = {
    "maxdamage": 1000,
    "footprintx": 1,
    "footprintz": 1,
    "yardmap": "c",
    "sightdistance": 500,
    "firestate": 2,
}


@dataclass
class Trace:
    """What the engine did with a case."""

    case: Case
    is_alone: bool
    """No other unit was in the game."""
    last_tick: int | None = None
    """It is less than the case asks if the unit died, -1 if it was never made, and None if the engine stopped."""
    unit: list[float] = field(default_factory=list)
    """These are its id, the highest id, the frame of its tick 0, its radius, and its x, y and z."""
    poses: dict[int, list[int]] = field(default_factory=dict)
    """By tick, these are channels, each followed by its change in 1024ths of a unit or 65536ths of a turn."""
    probes: list[list[int]] = field(default_factory=list)
    """Each is the tick and the arguments of a call of `lua_Probe`."""


def record(command: Sequence[str], cases: Sequence[Case], alone: bool) -> list[Trace]:
    """Plays cases in the engine: one after another if `alone`, which is exact, or many at once, which is fast."""
    traces = [Trace(case, alone) for case in cases]
    if not cases:
        return traces
    _read_reports(run_game(command, _game_files(cases, 1 if alone else GROUP_SIZE)), traces)
    stopped = next((number for number, trace in enumerate(traces) if trace.last_tick is None), len(cases))
    if alone and stopped + 1 < len(cases) and any(trace.unit for trace in traces):
        traces[stopped + 1 :] = record(command, cases[stopped + 1 :], alone)
    return traces


def save_traces(path: Path, traces: Sequence[Trace]) -> None:
    """Writes traces as compressed JSON, a line for each, with the binary that was played."""
    lines = []
    for trace in traces:
        case = trace.case._asdict() | {"cob": base64.b64encode(trace.case.cob.to_bytes()).decode()}
        lines.append(json.dumps(vars(trace) | {"case": case}, separators=(",", ":")) + "\n")
    path.write_bytes(lzma.compress("".join(lines).encode()))


def load_traces(path: Path) -> list[Trace]:
    """Reads what `save_traces` wrote."""
    traces = []
    for line in lzma.decompress(path.read_bytes()).splitlines():
        trace = Trace(**json.loads(line))
        fields: Any = trace.case
        cues = tuple(Cue(tick, script, tuple(arguments)) for tick, script, arguments in fields["cues"])
        trace.case = Case(**fields | {"cob": read_cob(base64.b64decode(fields["cob"]), fields["name"]), "cues": cues})
        trace.poses = {int(tick): changes for tick, changes in trace.poses.items()}
        traces.append(trace)
    return traces


def _game_files(cases: Sequence[Case], group_size: int) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    units, plans = {}, []
    for number, case in enumerate(cases):
        unit = lua_unit(case, f"u{number}") if is_lua(case.name) else cob_unit(case, f"u{number}")
        files |= unit.files
        units[unit.name] = UNIT | unit.fields
        cues: dict[int, list[object]] = {}
        for cue, call in zip(case.cues, unit.calls):
            cues.setdefault(cue.tick, []).append(call)
        count = len(case.cob.piece_names)
        plan = {"number": number, "definition": unit.name, "piece_count": count, "ticks": case.ticks, "cues": cues}
        plans.append(plan)
    groups = [plans[start : start + group_size] for start in range(0, len(plans), group_size)]
    files["LuaRules/plan.lua"] = f"return {lua_value(groups)}"
    main = ["poses.lua", "framework.lua"] if is_lua(cases[0].name) else ["poses.lua"]
    files["LuaRules/main.lua"] = b"".join((Path(__file__).parent / name).read_bytes() for name in main)
    return files | definitions_file(units, {IDLE_WEAPON: {"range": 0}})


def cob_unit(case: Case, name: str) -> EngineUnit:
    """Returns what the engine needs for the case of a binary."""
    model = name + (Path(case.model_path).suffix.lower() or ".s3o")
    shape = Path(case.model_path).read_bytes() if case.model_path else s3o_bytes(chain_model(case.cob.piece_names))
    files = {f"objects3d/{model}": shape, f"scripts/{name}.cob": case.cob.to_bytes()}
    calls = [(cue.script, cue.arguments) for cue in case.cues]
    return EngineUnit(name, {"objectname": model, "script": f"{name}.cob"}, files, calls)


def _read_reports(reports: list[list[Any]], traces: list[Trace]) -> None:
    poses: dict[tuple[int, int], int] = {}
    for kind, *values in reports:
        if kind == "unit":
            traces[values[0]].unit = values[1:]
        elif kind == "probe":
            traces[values[0]].probes.append([values[1], *map(int, values[2])])
        elif kind == "pose":
            number, tick, items = values
            changes = traces[number].poses[tick] = []
            for channel, value in sorted(zip(items[::2], items[1::2])):
                changes += [channel, int(value) - poses.get((number, channel), 0)]
                poses[number, channel] = int(value)
        elif kind == "end":
            traces[values[0]].last_tick = values[1]
