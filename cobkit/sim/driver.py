"""This module simulates one unit from its files to its report. Commands, the viewer and the library all call it."""

from __future__ import annotations

from typing import Any, NamedTuple

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.sim.discovery import UnitRef
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import LoadedUnit, load_unit, stale_notes, with_source
from cobkit.sim.report import Coverage, SourceLocator, coverage_of, finding_record, findings_of
from cobkit.sim.session import Pose, Simulation
from cobkit.vm.machine import Machine
from cobkit.vm.threads import PENDING, Call
from cobkit.workspace import Workspace

_CALL_SECONDS = 10


class RunOptions(NamedTuple):
    """These options say what is played, and how much of it is kept."""

    seed: int = 0
    call: str | None = None
    """A call such as `AimWeapon1(<45>, 0)` is played after Create, in the place of the whole life."""
    ticks: int | None = None
    """The call runs for this long. By default it runs until it is done."""
    record: bool = False
    """The events and the poses are kept, and the model is read with its shapes."""
    needs_source: bool = False
    """The source of a binary is looked for even if there is no finding to put on its lines."""


class PlayedUnit(NamedTuple):
    """A played unit is the state after a run."""

    unit: LoadedUnit
    machine: Machine
    stages: list[tuple[int, str]]
    """Each is the first tick and the name of a part of the run."""
    call: Call | None = None
    poses: dict[str, Pose] | None = None
    """After a single call, this has the pose of each piece."""


class RunCost(NamedTuple):
    """The cost says how long a run was, and how much the script did in it."""

    ticks: int = 0
    seconds: float = 0
    instructions: int = 0
    peak_instructions: int = 0
    peak_threads: int = 0

    @property
    def per_tick(self) -> float:
        """This is the mean number of instructions. Create runs at tick 0, which counts too."""
        return self.instructions / (self.ticks + 1)


class UnitReport(NamedTuple):
    """A report has what a run found, as plain values that can pass between processes."""

    script: str
    unit: str | None
    findings: list[Diagnostic]
    engine: str = ""
    """It is empty if the script could not be loaded."""
    cost: RunCost = RunCost()
    coverage: Coverage = Coverage(0, ())
    call: dict[str, Any] | None = None
    """After a single call, this has its `name`, `status`, `result` and `answer`."""
    poses: dict[str, Pose] | None = None

    def record(self) -> dict[str, Any]:
        """Returns the report as JSON output gives it."""
        record: dict[str, Any] = {"script": self.script, "unit": self.unit, "ticks": 0, "instructions": 0}
        if self.engine:
            record |= {"engine": self.engine, **self.cost._asdict()}
            record |= {"lines": self.coverage.lines, "covered_lines": self.coverage.covered}
        if self.poses is not None:
            record |= {"call": self.call, "pieces": {name: pose.as_record() for name, pose in self.poses.items()}}
        return record | {"findings": list(map(finding_record, self.findings))}


def simulate_unit(settings: Settings, options: RunOptions, workspace: Workspace, ref: UnitRef) -> UnitReport:
    """Loads a unit, plays it and reports. A script that cannot be loaded gives a report with the reason."""
    try:
        return report_of(ref, play_unit(settings, options, workspace, ref), settings, workspace)
    except CobkitError as error:
        return UnitReport(ref.path, ref.unit, list(error.diagnostics))


def play_unit(settings: Settings, options: RunOptions, workspace: Workspace, ref: UnitRef) -> PlayedUnit:
    """Loads a unit and plays it. It raises CobkitError for a bad file, and BadValue for a bad `options.call`."""
    unit = load_unit(ref.path, settings, workspace, ref.unit, options.record)
    if options.needs_source:
        return play(with_source(unit, settings, workspace), options)
    played = play(unit, options)
    return played._replace(unit=with_source(unit, settings, workspace)) if played.machine.faults else played


def play(unit: LoadedUnit, options: RunOptions) -> PlayedUnit:
    """Plays the life of a loaded unit, or the one call that the options name."""
    if options.call:
        return _play_call(unit, options.call, options)
    machine = unit.machine(options.seed, options.record)
    life = Life(machine, unit.definition)
    life.play()
    return PlayedUnit(unit, machine, life.stages)


def report_of(ref: UnitRef, played: PlayedUnit, settings: Settings, workspace: Workspace) -> UnitReport:
    """Puts a run into the terms of its source."""
    unit, machine, call = played.unit, played.machine, played.call
    places = SourceLocator(unit.script)
    cost = RunCost(
        machine.tick,
        round(machine.tick / machine.rules.tick_rate, 2),
        sum(machine.costs.values()),
        max(machine.costs.values(), default=0),
        machine.scheduler.most_threads,
    )
    return UnitReport(
        ref.path,
        unit.definition.name if unit.definition else None,
        [*findings_of(machine, places), *unit.notes, *stale_notes(unit, settings, workspace)],
        machine.engine.name,
        cost,
        coverage_of(machine, places),
        {"name": call.name, "status": call.status, "result": call.result, "answer": call.answer} if call else None,
        played.poses,
    )


def _play_call(unit: LoadedUnit, text: str, options: RunOptions) -> PlayedUnit:
    name, _, listed = (part.strip() for part in text.strip().removesuffix(")").partition("("))
    simulation = Simulation(unit, options.seed, options.record)
    machine = simulation.machine
    if name not in machine.named("create"):
        simulation.create()
    call = simulation.call(name, *(word.strip() for word in listed.split(",") if listed))
    if options.ticks is None:
        simulation.wait_until(lambda: call.status != PENDING and not machine.motion.is_travelling(), _CALL_SECONDS)
    else:
        simulation.wait(ticks=options.ticks)
    poses = {piece: simulation.piece(piece) for piece in machine.cob.piece_names}
    return PlayedUnit(unit, machine, [(0, call.name)], call, poses)
