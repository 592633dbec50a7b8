"""This module plays a unit idle, moving and fighting, and sums up its work by script and by line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.settings import Settings
from cobkit.sim.discovery import UnitRef
from cobkit.sim.driver import RunOptions
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import LoadedUnit, as_the_game_runs_it, load_unit, with_source
from cobkit.sim.profile.counter import WorkCounter
from cobkit.sim.profile.work import Work
from cobkit.sim.report import SourceLocator, excerpt, script_at
from cobkit.sim.weapons import AimTarget
from cobkit.workspace import Workspace

PHASES = ("idle", "moving", "fighting")

_SETTLING_SECONDS = 10
_MEASURED_SECONDS = 20
_TARGET_SECONDS = 4
_SWING_DEGREES = 40
_LEAST_POLLS = 3


class PollingLoop(NamedTuple):
    """This is a `sleep` after which a thread mostly finds nothing to do. Its figures are for each second."""

    script: str
    path: str
    line: int
    text: str
    wakeups: float
    cost: float


class PhaseProfile(NamedTuple):
    """This is the work of a unit in one state. Scripts, lines and loops come costliest first."""

    seconds: float
    total: Work
    scripts: list[tuple[str, Work]]
    lines: list[tuple[tuple[str, int, str], Work]]
    """A line is its path, its number and its text."""
    polling: list[PollingLoop]

    @property
    def cost(self) -> float:
        """This is the cost of each second."""
        return self.total.cost / self.seconds

    def record(self) -> dict[str, Any]:
        """Returns the profile as JSON output gives it."""
        seconds = self.seconds
        return {
            "seconds": round(seconds, 2),
            **self.total.record(seconds),
            "scripts": [{"name": name, **work.record(seconds)} for name, work in self.scripts],
            "lines": [{"path": path, "line": line, **work.record(seconds)} for (path, line, _), work in self.lines],
            "polling": [loop._asdict() for loop in self.polling],
        }


class UnitProfile(NamedTuple):
    """This has each phase that the unit can be in, by name."""

    phases: dict[str, PhaseProfile]
    stopped: str = ""
    """This is the fault that ended the run early, if one did."""

    def record(self) -> dict[str, Any]:
        """Returns the profile as JSON output gives it."""
        phases = {name: self.phases[name].record() if name in self.phases else None for name in PHASES}
        return {**phases, "stopped": self.stopped or None}


def profile_unit(settings: Settings, options: RunOptions, workspace: Workspace, ref: UnitRef) -> UnitProfile:
    """Loads a unit, with its source if that matches, and returns its profile."""
    unit = as_the_game_runs_it(load_unit(ref.path, settings, workspace, ref.unit, root=ref.game), settings, workspace)
    return profile_of(with_source(unit, settings, workspace), options.seed, options.reaim_ticks)


def profile_of(unit: LoadedUnit, seed: int = 0, reaim_ticks: int = 0) -> UnitProfile:
    """Plays a unit in a machine of its own, and returns its profile."""
    machine = unit.machine(seed, record=True)
    life, counter, places = Life(machine, unit.definition), WorkCounter(machine), SourceLocator(unit.script)
    driver = life.driver
    phases = {}

    def measure(name: str, before_tick: Callable[[int], None] = lambda tick: None) -> None:
        counter.reset()
        for tick in range(_MEASURED_SECONDS * driver.rate):
            before_tick(tick)
            driver.run(1)
            counter.end_tick()
        if not machine.is_halted:
            phases[name] = _summed(counter, life, places)

    for order in life.birth(reaim_ticks):
        life.obey(order)
    driver.wait(_SETTLING_SECONDS)
    measure("idle")
    if driver.traits.can_move:
        driver.move()
        driver.wait(_TARGET_SECONDS)
        measure("moving")
    if life.weapon_groups():
        if not driver.traits.can_fly:
            driver.stop()
            driver.wait(_TARGET_SECONDS)
        measure("fighting", lambda tick: _change_targets(life, tick))
    return UnitProfile(phases, list(machine.faults.values())[-1].message if machine.is_halted else "")


def _change_targets(life: Life, tick: int) -> None:
    """Every few seconds each weapon gets a target in its arc, to the left and to the right in turn."""
    turn, rest = divmod(tick, _TARGET_SECONDS * life.driver.rate)
    for weapon in life.driver.weapons if rest == 0 else ():
        traits = weapon.traits
        if life.driver.fires_by_itself(weapon) and not traits.is_shield:
            swing = int(min(_SWING_DEGREES, traits.arc / 4)) * (-1) ** turn
            weapon.attack(AimTarget(traits.heading + swing, traits.pitch))


def _summed(counter: WorkCounter, life: Life, places: SourceLocator) -> PhaseProfile:
    total = Work()
    scripts: defaultdict[str, Work] = defaultdict(Work)
    lines: defaultdict[tuple[str, int, str], Work] = defaultdict(Work)
    polling = []
    for position, work in counter.by_position.items():
        span, script = places[position], script_at(life.machine, position)
        for whole in (total, scripts[script], lines[span.path, span.line, span.text.strip()]):
            whole.add(work)
        idle = counter.idle_wakeups.get(position)
        if idle and idle.count >= max(_LEAST_POLLS, work.counts["wakeups"] / 2):
            rates = round(idle.count / _MEASURED_SECONDS, 2), round(idle.cost / _MEASURED_SECONDS, 2)
            polling.append(PollingLoop(script, span.path, span.line, excerpt(span), *rates))
    return PhaseProfile(
        _MEASURED_SECONDS,
        total,
        sorted(scripts.items(), key=lambda item: -item[1].cost),
        sorted(lines.items(), key=lambda item: -item[1].cost),
        sorted(polling, key=lambda loop: -loop.cost),
    )
