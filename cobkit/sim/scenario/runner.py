"""This module runs the scenarios of a file. docs/scenarios.md describes the format."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Note, Span
from cobkit.base.rules import ids_meant
from cobkit.base.settings import Settings
from cobkit.base.yaml_loader import YamlFile
from cobkit.sim.load import LoadedUnit
from cobkit.sim.report import finding_record
from cobkit.sim.scenario.expectations import Expectations, Path, Shortfall, errors_at, value_of
from cobkit.sim.scenario.files import load_tested_unit, read_scenarios
from cobkit.sim.session import BadValue, Simulation
from cobkit.workspace import Workspace


class ScenarioResult(NamedTuple):
    """A result says how one scenario went."""

    name: str
    span: Span
    problems: tuple[Diagnostic, ...] = ()
    is_broken: bool = False
    """It could not be run, which is not the same as having failed."""
    seconds: float = 0
    remarks: tuple[Diagnostic, ...] = ()
    """These are about the file's unit. They do not fail the scenario."""

    @property
    def status(self) -> str:
        """It is `passed`, `failed` or `error`."""
        return "error" if self.is_broken else "failed" if self.problems else "passed"

    def record(self) -> dict[str, object]:
        """Returns the result as JSON output gives it."""
        place = {"path": self.span.path, "line": self.span.line}
        return {**place, "name": self.name, "status": self.status, "findings": list(map(finding_record, self.problems))}


def run_file(path: str, settings: Settings, workspace: Workspace, only: str = "") -> list[ScenarioResult]:
    """Returns a result for each scenario whose name contains `only`, or one result for a file that cannot be used."""
    try:
        document = read_scenarios(path, workspace)
        unit = load_tested_unit(document, settings, workspace)
        # Without its definition or its model the unit would behave differently, so a pass would prove nothing.
        if errors := [note for note in unit.notes if note.severity == ERROR]:
            raise CobkitError(*errors)
    except CobkitError as error:
        return [ScenarioResult(os.path.basename(path), Span(path), error.diagnostics, True)]
    return run_scenarios(document, unit, only)


def run_scenarios(document: YamlFile, unit: LoadedUnit, only: str = "") -> list[ScenarioResult]:
    """Runs the scenarios of a file whose name contains `only`, on a unit that need not be the file's own."""
    chosen = [n for n, scenario in enumerate(document.data["scenarios"]) if only.lower() in scenario["name"].lower()]
    return [_ScenarioRun(document, unit, number).result() for number in chosen]


@dataclass
class _Repeat:
    action: Callable[[], object]
    ticks: int
    last: int


class _ScenarioRun:
    def __init__(self, document: YamlFile, unit: LoadedUnit, number: int) -> None:
        self._document = document
        self._path: Path = ("scenarios", number)
        self._fields = document.at(self._path)
        self._simulation = Simulation(unit, int(self._fields.get("seed", document.data.get("seed", 0))))
        self._effects_seen = 0
        self._repeat: _Repeat | None = None

    def result(self) -> ScenarioResult:
        started = time.perf_counter()
        result = ScenarioResult(
            self._fields["name"], self._document.span(self._path), remarks=self._simulation.unit.notes
        )
        try:
            result = result._replace(problems=tuple(self._play()))
        except CobkitError as error:
            result = result._replace(problems=error.diagnostics, is_broken=True)
        return result._replace(seconds=time.perf_counter() - started)

    def _play(self) -> list[Diagnostic]:
        """It stops at the first step that fails. Any fault fails it too, unless a step expects that one."""
        simulation, steps = self._simulation, self._fields["steps"]
        self._set((*self._path, "ports"), self._fields.get("ports", {}))
        create = self._fields.get("create", all(step.get("order") != "create" for step in steps))
        if create:
            with errors_at(self._document, (*self._path, "create")):
                simulation.create(wait=create == "wait")
        outcomes = (self._step((*self._path, "steps", number), step) for number, step in enumerate(steps))
        failures = next(filter(None, outcomes), [])
        expected = {
            rule for step in steps for name in step.get("expect", {}).get("findings", ()) for rule in ids_meant(name)
        }
        return [fault for fault in simulation.faults if fault.rule not in expected] + failures

    def _step(self, path: Path, step: dict[str, Any]) -> list[Diagnostic]:
        simulation, document = self._simulation, self._document
        if "at" in step:
            with errors_at(document, (*path, "at")):
                ticks = self._ticks(step["at"]) - simulation.tick
                if ticks < 0:
                    raise BadValue(f"the scenario is already at {simulation.machine.time(simulation.tick)}")
                simulation.wait(ticks=ticks)
        self._set((*path, "set"), step.get("set", {}))
        self._repeat = None
        if "call" in step or "order" in step:
            self._act(path, step)
        if "wait" in step:
            with errors_at(document, (*path, "wait")):
                self._pass(self._ticks(step["wait"]), lambda: False)
        return self._expect(path, step) if "expect" in step else []

    def _act(self, path: Path, step: dict[str, Any]) -> None:
        simulation, arguments = self._simulation, []
        for number, argument in enumerate(step.get("args", ())):
            with errors_at(self._document, (*path, "args", number)):
                if "order" in step and type(argument) not in (int, bool):
                    raise BadValue("an order takes whole numbers, and its angles are plain degrees")
                arguments.append(simulation.variable_value(value_of(argument)))
        key = "call" if "call" in step else "order"
        action = partial(simulation.call if key == "call" else simulation.order, step[key], *arguments)
        with errors_at(self._document, (*path, key)):
            action()
        if "every" in step:
            with errors_at(self._document, (*path, "every")):
                ticks = self._ticks(step["every"])
                if ticks < 1:
                    raise BadValue("a call can be repeated at most once in a tick")
                if "times" not in step and step.keys().isdisjoint(("wait", "within", "throughout")):
                    raise BadValue("no time passes in this step; add `times`, `wait`, `within` or `throughout`")
                self._repeat = _Repeat(action, ticks, simulation.tick)
                if "times" in step:
                    self._pass((step["times"] - 1) * ticks, lambda: False)
                    self._repeat = None

    def _pass(self, ticks: int, is_done: Callable[[], bool]) -> None:
        """Lets time pass until a condition holds, and repeats the step's call meanwhile."""
        simulation, repeat = self._simulation, self._repeat

        def tick() -> bool:
            if is_done():
                return True
            if repeat and simulation.tick - repeat.last >= repeat.ticks:
                repeat.last = simulation.tick
                repeat.action()
            return False

        simulation.wait_until(tick, ticks=ticks)

    def _expect(self, path: Path, step: dict[str, Any]) -> list[Diagnostic]:
        simulation = self._simulation
        expectations = Expectations(simulation, self._document, (*path, "expect"), self._effects_seen)
        if "within" in step:
            with errors_at(self._document, (*path, "within")):
                self._pass(self._ticks(step["within"]), lambda: not expectations.mismatches())
        if "throughout" in step:
            with errors_at(self._document, (*path, "throughout")):
                self._pass(self._ticks(step["throughout"]), lambda: bool(expectations.mismatches()))
        mismatches = expectations.mismatches()
        if "effects" in step["expect"]:
            self._effects_seen = len(simulation.effects)
        return [self._failure(place, mismatch) for place, mismatch in mismatches]

    def _set(self, path: Path, ports: dict[Any, Any]) -> None:
        for port, value in ports.items():
            with errors_at(self._document, (*path, port)):
                self._simulation.set(port, value_of(value))

    def _ticks(self, text: str) -> int:
        amount, rate = float(text.rstrip("\n ticksm")), self._simulation.machine.semantics.tick_rate
        return round(amount if "tick" in text else amount * rate / (1000 if "ms" in text else 1))

    def _failure(self, path: Path, mismatch: Shortfall) -> Diagnostic:
        simulation = self._simulation
        when = simulation.machine.time(simulation.tick)
        message = f"at {when}, {mismatch.what}: expected {mismatch.expected}, actual {mismatch.actual}"
        notes = () if mismatch.position is None else (Note(simulation.places[mismatch.position], mismatch.remark),)
        return Diagnostic(ERROR, "", message, self._document.span(path), notes)
