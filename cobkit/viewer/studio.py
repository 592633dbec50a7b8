"""This module answers the requests of the live page. A request names a unit by its number, and never a file."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from itertools import count
from typing import Any, Final

from cobkit.base.diagnostics import printable, refusal
from cobkit.base.settings import Settings
from cobkit.base.text import encode_text
from cobkit.fs.outputs import store
from cobkit.fs.paths import is_within, split_archive, stem_of
from cobkit.sim.discovery import UnitRef
from cobkit.sim.driver import RunOptions, play
from cobkit.sim.load import LoadedUnit
from cobkit.sim.profile.driver import profile_of
from cobkit.sim.scenario.writer import header_of
from cobkit.viewer.actions import MOST_SECONDS, ActionPlayer, read_actions
from cobkit.viewer.live_unit import LiveUnit
from cobkit.viewer.page import played_record
from cobkit.viewer.run_record import profile_record, run_record
from cobkit.viewer.tracer import StepTracer
from cobkit.workspace import Workspace

Request = dict[str, Any]

_KEPT_UNITS: Final = 4
_POLL_SECONDS: Final = 0.02
_WATCH_SECONDS: Final = 20
_AHEAD_SECONDS: Final = 10
"""Unless the page is in a hurry, a run goes on this long after the last action and the present moment."""


class Studio:
    """A studio has the units that the user may look at. Its methods raise ValueError for a malformed request."""

    def __init__(
        self,
        refs: list[UnitRef],
        first: int | None,
        settings: Settings,
        new_workspace: Callable[[], Workspace],
        named: list[str],
    ) -> None:
        """`first` is the unit to open at once, if any. `named` has the paths that the user gave."""
        self._refs = refs
        self._first = first
        self._settings = settings
        self._new_workspace = new_workspace
        self._loaded: dict[int, LiveUnit] = {}
        self._lock = threading.Lock()
        self._named = named

    def units(self, request: Request) -> dict[str, Any]:
        """Returns the name and the script of each unit."""
        names = [
            (printable(ref.unit or stem_of(ref.path)), printable(os.path.basename(ref.path))) for ref in self._refs
        ]
        return {"units": names, "first": self._first}

    def run(self, request: Request) -> dict[str, Any]:
        """Returns the run of some actions or of the whole life, and the scene unless the page has it already."""
        with self._lock:
            live = self._current(request)
            answer = {"version": live.version, "errors": live.errors, "brokenFiles": live.broken_files}
            if live.unit is None:
                return answer
            if request.get("sceneVersion") != live.scene_version:
                answer |= {"scene": live.scene, "sceneVersion": live.scene_version}
            if request.get("isLife"):
                answer |= _life_answer(live.unit, live.workspace)
            else:
                answer |= _actions_answer(live.unit, live.workspace, request)
            live.watch_sources()
            return answer

    def profile(self, request: Request) -> dict[str, Any]:
        """Returns the profile of a unit."""
        with self._lock:
            unit = _unit_of(self._current(request))
            return profile_record(profile_of(unit), unit.script.path)

    def save(self, request: Request) -> dict[str, Any]:
        """Writes the actions up to a tick as a new scenario file in the game's `tests` folder, and returns its path."""
        with self._lock:
            live = self._current(request)
            unit, tick = _unit_of(live), _number(request, "tick")
            player = ActionPlayer(unit)
            player.play([action for action in read_actions(request.get("actions")) if action.tick <= tick], tick)
            folder = os.path.join(live.root, "tests")
            if split_archive(live.path)[0] or not is_within(folder, live.root):
                raise refusal(folder, "a scenario can be saved only in the folder of an unpacked game")
            names = (f"{stem_of(live.path)}{f'-{number}' if number > 1 else ''}.yaml" for number in count(1))
            path = next(path for name in names if not os.path.lexists(path := os.path.join(folder, name)))
            store(path, encode_text(player.scenario(header_of(unit, live.path, path))), may_replace=False)
            return {"path": printable(path)}

    def watch(self, request: Request) -> dict[str, Any]:
        """Waits a while for a unit to differ from the version that the page has, and tells whether it does."""
        live, deadline = self._loaded.get(_number(request, "unit")), time.monotonic() + _WATCH_SECONDS
        while live and live.version == request.get("version") and not live.has_changed():
            if time.monotonic() > deadline:
                return {"hasChanged": False}
            time.sleep(_POLL_SECONDS)
        # Some editors empty a file before they write it.
        time.sleep(_POLL_SECONDS / 2)
        return {"hasChanged": True}

    def _current(self, request: Request) -> LiveUnit:
        number = _number(request, "unit")
        if number >= len(self._refs):
            raise ValueError("there is no such unit")
        live, ref = self._loaded.pop(number, None), self._refs[number]
        if live is None:
            live = LiveUnit(ref, self._settings, self._new_workspace, ref.path in self._named)
        elif live.has_changed():
            live.reload()
        self._loaded[number] = live
        if len(self._loaded) > _KEPT_UNITS:
            del self._loaded[next(iter(self._loaded))]
        return live


def _actions_answer(unit: LoadedUnit, workspace: Workspace, request: Request) -> dict[str, Any]:
    actions, player = read_actions(request.get("actions")), ActionPlayer(unit)
    simulation, driver = player.simulation, player.simulation.life.driver
    latest = max([_number(request, "tick"), player.born_at, *[action.tick for action in actions]])
    player.play(actions, latest + (1 if request.get("isHurried") else _AHEAD_SECONDS) * driver.rate)
    findings = list(zip(simulation.findings, simulation.reviewed_faults()))
    traits = driver.traits
    abilities = {
        "move": traits.can_move,
        "switch": traits.can_switch,
        "build": traits.is_builder,
        "attack": bool(driver.weapons),
    }
    return {
        "run": run_record(unit, player.tracer, findings, [(0, "create")], workspace),
        "remarks": list(map(printable, player.remarks)),
        "bornAt": player.born_at,
        "lastTick": MOST_SECONDS * driver.rate,
        "abilities": [name for name, has_it in abilities.items() if has_it],
        "ports": sorted(simulation.machine.ports.numbers),
    }


def _life_answer(unit: LoadedUnit, workspace: Workspace) -> dict[str, Any]:
    tracer = StepTracer()
    return {"run": played_record(play(unit, RunOptions(record=True, searches=0), tracer.watch), tracer, workspace)}


def _unit_of(live: LiveUnit) -> LoadedUnit:
    if live.unit is None:
        raise refusal(live.path, "the script has errors")
    return live.unit


def _number(request: Request, key: str) -> int:
    value = request.get(key)
    if type(value) is not int or value < 0:
        raise ValueError(f"'{key}' must be a whole number")
    return value
