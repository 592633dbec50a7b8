"""This module writes a recorded run as one page that needs no network."""

from __future__ import annotations

import json
import os
import re
from importlib.resources import files
from typing import Any

from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

from cobkit.base.diagnostics import printable
from cobkit.sim.export.clips import clips_of
from cobkit.sim.report import SourceLocator, diagnose, excerpt
from cobkit.vm.animation import CHANNELS, ONE, SCALE, VISIBLE, is_turn, signed_angle
from cobkit.vm.machine import Machine
from cobkit.vm.recording import Lifespan

_MOST_THREADS = 5000
"""In the timeline."""


def page_of(machine: Machine, places: SourceLocator, path: str, stages: list[tuple[int, str]]) -> bytes:
    """Returns the bytes of the page."""
    own = files("cobkit.sim.export")
    # With no `<` in it, nothing that a script or a model names can end the element.
    run = json.dumps(_run(machine, places, path, stages), separators=(",", ":")).replace("<", "\\u003c")
    parts = {"RUN": run, "PLOTLY": get_plotlyjs(), "PLAYER": own.joinpath("player.js").read_text("utf-8")}
    return re.sub(r"@(\w+)@", lambda match: parts[match[1]], own.joinpath("page.html").read_text("utf-8")).encode()


def _run(machine: Machine, places: SourceLocator, path: str, stages: list[tuple[int, str]]) -> dict[str, Any]:
    recording = machine.recording
    assert recording
    faults = sorted(machine.faults.values(), key=lambda fault: fault.tick)
    lives = list(recording.threads.items())[:_MOST_THREADS]
    joints = [
        {
            "name": printable(joint.name),
            "parent": joint.parent,
            "vertices": [[round(number, 3) for number in vertex] for vertex in joint.vertices],
            "triangles": joint.triangles,
            "ticks": [tick for tick, _ in clip],
            "poses": [[round(n, 4) for n in (*p.translation, *p.rotation, p.scale, p.is_visible)] for _, p in clip],
        }
        for joint, clip in zip(machine.pieces.joints, clips_of(machine))
    ]
    return {
        "title": printable(os.path.basename(path)),
        "engine": machine.engine.title,
        "rate": machine.semantics.tick_rate,
        "ticks": max(machine.tick, 1),
        "cutAt": lives[-1][1].start if len(lives) < len(recording.threads) else recording.cut_at,
        "hasModel": machine.pieces.has_model,
        "stages": stages,
        "joints": joints,
        "threads": [_thread(number, life, machine, places) for number, life in lives],
        "curves": [_curve(machine, channel, track) for channel, track in sorted(recording.tracks.items()) if track[1:]],
        "findings": [
            {"tick": fault.tick, "severity": fault.severity, "text": str(diagnose(fault, machine, places))}
            for fault in faults
        ],
    }


def _thread(number: int, life: Lifespan, machine: Machine, places: SourceLocator) -> dict[str, Any]:
    span = places[life.signal_position]
    return {
        "number": number,
        "script": printable(life.script),
        "start": life.start,
        "end": machine.tick if life.end is None else life.end,
        "status": life.status,
        "killer": life.killer,
        "signal": printable(f"{excerpt(span)} ({os.path.basename(span.path)}:{span.line})") * bool(life.killer),
    }


def _curve(machine: Machine, channel: int, track: list[tuple[int, float]]) -> dict[str, Any]:
    piece, slot = divmod(channel, CHANNELS)
    kind = {SCALE: "scale", VISIBLE: "visible"}.get(
        slot
    ) or f"{'turn' if is_turn(channel) else 'move'} {'xyz'[slot % 3]}"
    track = [*track, (max(machine.tick, track[-1][0]), track[-1][1])]
    if is_turn(channel):
        points = _in_degrees(track)
    else:
        points = [(tick, round(value / (1 if slot == VISIBLE else ONE), 3)) for tick, value in track]
    return {"piece": printable(machine.cob.piece_names[piece]), "kind": kind, "points": points}


def _in_degrees(track: list[tuple[int, float]]) -> list[tuple[float, float | None]]:
    """From -180 to 180, with a gap where the angle wraps."""
    points: list[tuple[float, float | None]] = []
    for (start, first), (end, last) in zip([track[0], *track], track):
        if (first < ONE / 2) != (last < ONE / 2) and abs(last - first) < ONE / 2:
            tick, edge = start + (end - start) * (ONE / 2 - first) / (last - first), 180 if last > first else -180
            points += [(tick, edge), (tick, None), (tick, -edge)]
        points.append((end, round(signed_angle(last) * 360 / ONE, 2)))
    return points
