"""This module turns a recording into keyframes of each joint, which is what viewers play."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from cobkit.vm.animation import CHANNELS
from cobkit.vm.joints import Joint, Transform
from cobkit.vm.unit import UnitState

Clip = list[tuple[int, Transform]]
"""A transform holds from its tick until the next. The first is at tick 0."""


def clips_of(machine: UnitState) -> list[Clip]:
    """Returns a clip for each joint."""
    assert machine.recording
    values = list(machine.recording.rest)
    return [_clip(machine, joint, values) for joint in machine.pieces.joints]


def _clip(machine: UnitState, joint: Joint, values: list[float]) -> Clip:
    assert machine.recording
    changes: dict[int, dict[int, float]] = {0: {}}
    for channel in () if joint.piece is None else range(joint.piece * CHANNELS, (joint.piece + 1) * CHANNELS):
        for tick, value in _every_change(machine.recording.tracks.get(channel, [])):
            changes.setdefault(tick, {})[channel] = value
    clip = []
    for tick in sorted(changes):
        for channel, value in changes[tick].items():
            values[channel] = value
        clip.append((tick, machine.pieces.transform(joint, values)))
    return clip


def _every_change(track: list[tuple[int, float]]) -> Iterator[tuple[int, float]]:
    for (start, first), (end, last) in pairwise(track):
        for tick in range(start + 1, end + 1) if first != last else ():
            yield tick, first + (last - first) * (tick - start) / (end - start)
