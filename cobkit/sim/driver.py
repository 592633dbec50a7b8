"""This module simulates one unit from its files to its report. Commands, the viewer and the library all call it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cobkit.base.diagnostics import ERROR, INFO, CobkitError, Diagnostic, Span
from cobkit.base.light_typing import TYPE_CHECKING, Any, NamedTuple
from cobkit.base.settings import Settings
from cobkit.lint.suppression import unsuppressed
from cobkit.sim.checks.weapon_drill import NOT_TESTED
from cobkit.sim.discovery import UnitRef
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import LoadedUnit, as_the_game_runs_it, load_unit, rebuilt, stale_notes, with_source
from cobkit.sim.orders import Order
from cobkit.sim.report import Coverage, SourceLocator, coverage_of, diagnose, finding_record
from cobkit.sim.search import Replay, search
from cobkit.vm.faults import Fault
from cobkit.vm.machine import Machine
from cobkit.vm.threads import PENDING, Call
from cobkit.vm.unit import UnitState
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.sim.session import Pose

Watch = Callable[[Life], None]
"""It is given the life before anything runs, so that it can follow the run. It does not see the search."""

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
    searches: int | None = None
    """This many other sequences of orders are played after the life. By default that goes on while it pays."""
    reaim_ticks: int = 0
    """If this is not 0, weapons are aimed this often, as a gadget can make Spring do."""
    counts_lines: bool = True
    """The report has the coverage, for which a binary must be decompiled."""
    measures_weapons: bool = False
    """The report says where each weapon's pieces stood."""


class PlayedUnit(NamedTuple):
    """A played unit is the state after a run."""

    unit: LoadedUnit
    machine: UnitState
    """This is the machine of the life. Each sequence of the search has one of its own."""
    stages: list[tuple[int, str]]
    """Each is the first tick and the name of a part of the life."""
    replays: list[Replay]
    """These have the faults of the life, the oldest first, and then those of the search."""
    executed: set[int]
    """These positions ran, in the life or in the search."""
    searches: int = 0
    weapons: list[dict[str, Any]] | None = None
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
    searches: int = 0
    weapons: list[dict[str, Any]] | None = None
    """This says where each weapon's pieces stood, as JSON output gives it."""
    call: dict[str, Any] | None = None
    """After a single call, this has its `name`, `status`, `result` and `answer`."""
    poses: dict[str, Pose] | None = None

    def record(self) -> dict[str, Any]:
        """Returns the report as JSON output gives it."""
        record: dict[str, Any] = {"script": self.script, "unit": self.unit, "ticks": 0, "instructions": 0}
        if self.engine:
            record |= {"engine": self.engine, **self.cost._asdict()}
            record |= {"lines": self.coverage.lines, "covered_lines": self.coverage.covered}
        if self.weapons is not None:
            record |= {"searches": self.searches, "weapons": self.weapons}
        if self.poses is not None:
            record |= {"call": self.call, "pieces": {name: pose.as_record() for name, pose in self.poses.items()}}
        return record | {"findings": list(map(finding_record, self.findings))}


def simulate_unit(settings: Settings, options: RunOptions, workspace: Workspace, ref: UnitRef) -> UnitReport:
    """Loads a unit, plays it and reports. A script that cannot be loaded gives a report with the reason."""
    try:
        return report_of(ref, play_unit(settings, options, workspace, ref), settings, workspace, options.counts_lines)
    except CobkitError as error:
        return failure_report(ref, error)


def failure_report(ref: UnitRef, error: CobkitError) -> UnitReport:
    """Returns the report of a unit that could not be loaded."""
    from cobkit.lint.checker import graded

    return UnitReport(ref.path, ref.unit, [graded(diagnostic) for diagnostic in error.diagnostics])


def play_unit(
    settings: Settings, options: RunOptions, workspace: Workspace, ref: UnitRef, watch: Watch | None = None
) -> PlayedUnit:
    """Loads a unit and plays it. It raises CobkitError for a bad file, and BadValue for a bad `options.call`."""
    unit = load_unit(ref.path, settings, workspace, ref.unit, options.record, ref.game)
    unit = as_the_game_runs_it(unit, settings, workspace)
    played = play(with_source(unit, settings, workspace) if options.needs_source else unit, options, watch)
    if played.replays and not options.needs_source:
        played = played._replace(unit=with_source(unit, settings, workspace))
    if any(replay.fault.severity == ERROR for replay in played.replays):
        if fresh := rebuilt(played.unit, settings, workspace):
            return _blaming_the_compiler(played, play(fresh, options._replace(record=False)))
    return played


def play(unit: LoadedUnit, options: RunOptions, watch: Watch | None = None) -> PlayedUnit:
    """Plays the life of a loaded unit, or the one call that the options name."""
    if options.call:
        return _play_call(unit, options.call, options, watch)
    machine = unit.machine(options.seed, options.record)
    life = Life(machine, unit.definition)
    life.drill.is_measuring = options.measures_weapons
    if watch:
        watch(life)
    life.play(options.reaim_ticks)
    replays = _replays_of(machine, tuple(life.orders), options.seed)
    # A game that has crashed would only crash again.
    runs = 0 if machine.is_halted else options.searches
    if runs is None and _is_slow_lua(machine):
        runs = 0
    found = search(life, partial(new_life, unit, life), options.seed, runs, options.reaim_ticks)
    replays = _reviewed(replays + found.replays, unit, found.executed)
    weapons = list(life.drill.measurements.values())
    return PlayedUnit(unit, machine, life.stages, replays, found.executed, found.runs, weapons)


def _is_slow_lua(machine: UnitState) -> bool:
    if isinstance(machine, Machine):
        return False
    from cobkit.lua.limits import SEARCHED_STEPS
    from cobkit.lua.machine import LuaMachine

    return isinstance(machine, LuaMachine) and machine.steps > SEARCHED_STEPS


def new_life(unit: LoadedUnit, twin: Life, seed: int) -> Life:
    """Returns the unit in a new machine, before it is created."""
    return Life(unit.machine(seed, twin=twin.machine), unit.definition, twin)


def findings_of(played: PlayedUnit) -> list[Diagnostic]:
    """Returns a finding for each of `played.replays`, in the terms of the source."""
    places = SourceLocator(played.unit.script)
    findings = []
    for replay in played.replays:
        finding = diagnose(replay.fault, played.machine, places)
        if replay.is_from_search:
            orders = ", ".join(map(str, replay.orders[replay.births :])) or "none"
            finding = finding._replace(message=f"{finding.message} (the orders were: {orders})")
        findings.append(finding)
    return findings


def report_of(
    ref: UnitRef, played: PlayedUnit, settings: Settings, workspace: Workspace, counts_lines: bool = True
) -> UnitReport:
    """Puts a run into the terms of its source."""
    unit, machine, call = played.unit, played.machine, played.call
    findings = [*findings_of(played), *unit.notes, *_model_notes(played), *stale_notes(unit, settings, workspace)]
    cost = RunCost(
        machine.tick,
        round(machine.tick / machine.semantics.tick_rate, 2),
        machine.instructions,
        max(machine.costs.values(), default=0),
        machine.most_threads,
    )
    return UnitReport(
        ref.path,
        unit.definition.name if unit.definition else None,
        unsuppressed(findings, unit.script.path, workspace) if findings else [],
        machine.engine.name,
        cost,
        coverage_of(unit.script, played.executed) if counts_lines else Coverage(0, ()),
        played.searches,
        played.weapons,
        {"name": call.name, "status": call.status, "result": call.result, "answer": call.answer} if call else None,
        played.poses,
    )


def split_call(text: str) -> tuple[str, list[str]]:
    """Returns the name and the arguments of a call such as `AimWeapon1(<45>, 0)`."""
    name, _, listed = text.strip().removesuffix(")").partition("(")
    return name.strip(), [word.strip() for word in listed.split(",")] if listed.strip() else []


def _play_call(unit: LoadedUnit, text: str, options: RunOptions, watch: Watch | None) -> PlayedUnit:
    from cobkit.sim.session import Simulation

    name, arguments = split_call(text)
    simulation = Simulation(unit, options.seed, options.record)
    machine = simulation.machine
    if watch:
        watch(simulation.life)
    if name not in machine.named("create"):
        simulation.create()
    call = simulation.call(name, *arguments)
    if options.ticks is None:
        simulation.wait_until(lambda: call.status != PENDING and not machine.motion.is_travelling(), _CALL_SECONDS)
    else:
        simulation.wait(ticks=options.ticks)
    replays = _reviewed(_replays_of(machine, (), options.seed), unit, machine.executed)
    poses = {piece: simulation.piece(piece) for piece in machine.pieces.names}
    return PlayedUnit(unit, machine, [(0, call.name)], replays, machine.executed, call=call, poses=poses)


def _replays_of(machine: UnitState, orders: tuple[Order, ...], seed: int) -> list[Replay]:
    return [Replay(fault, orders, seed) for fault in sorted(machine.faults.values(), key=lambda fault: fault.tick)]


def _reviewed(replays: list[Replay], unit: LoadedUnit, executed: set[int]) -> list[Replay]:
    faults = unit.reviewed([replay.fault for replay in replays], executed)
    distinct: dict[object, Replay] = {}
    for replay, fault in zip(replays, faults):
        distinct.setdefault(_cause_of(fault), replay._replace(fault=fault))
    return list(distinct.values())


def _cause_of(fault: Fault) -> object:
    """Faults that have one cause are reported once, where the first was seen."""
    if fault.rule == "too-many-threads":
        return fault.rule
    return fault.message if fault.rule in ("missing-piece", "unknown-port") else (fault.rule, fault.position)


def _blaming_the_compiler(played: PlayedUnit, rebuilt: PlayedUnit) -> PlayedUnit:
    """Gives the cure for each error that the same source does not have when cobkit builds it."""
    remaining = {replay.fault.rule for replay in rebuilt.replays}
    replays = []
    for replay in played.replays:
        fault = replay.fault
        if fault.severity == ERROR and fault.rule not in remaining:
            cure = f"an old compiler caused this, and 'cobkit build --force {played.unit.script.path}' mends it"
            fault = fault._replace(message=f"{fault.message}; {cure}")
        replays.append(replay._replace(fault=fault))
    return played._replace(replays=replays)


def _model_notes(played: PlayedUnit) -> list[Diagnostic]:
    definition = played.unit.definition
    if definition is None or not definition.weapons or played.unit.model or played.unit.notes or played.call:
        return []
    message = f"where the weapons of '{definition.name}' point was not tested, because its model was not found"
    return [Diagnostic(INFO, NOT_TESTED, message, Span(played.unit.script.path), subject=definition.name)]
