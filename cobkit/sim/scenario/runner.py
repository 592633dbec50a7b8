"""Reads and runs scenario files. docs/scenarios.md describes the format."""

from __future__ import annotations

import json
import os
import re
import time
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any, NamedTuple

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Note, Span, did_you_mean, raise_errors
from cobkit.base.limits import ERRORS
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text
from cobkit.base.yaml_loader import Document, FractionLoader
from cobkit.fs.files import is_within, parent_of
from cobkit.generated.profiles import ENGINES
from cobkit.sim.load import Subject, open_subject, with_source
from cobkit.sim.scenario.expectations import Expectations, Miss, Path, blaming, value_of
from cobkit.sim.session import Mistake, Simulation
from cobkit.workspace import Workspace

VERSION = 1
SUFFIXES = (".yaml", ".yml")
FILE_BYTES = 1 << 20

_OWN_KEY = re.compile(r"""(^|[\r{,])[ ]*["']?(scenarios|script)["']?[ ]*:""", re.MULTILINE)


class Result(NamedTuple):
    name: str
    span: Span
    problems: tuple[Diagnostic, ...] = ()
    is_broken: bool = False
    """It could not be run, as opposed to having failed."""
    seconds: float = 0

    @property
    def status(self) -> str:
        return "error" if self.is_broken else "failed" if self.problems else "passed"


def is_scenario_file(path: str, workspace: Workspace) -> bool:
    """A folder may hold other YAML. A file that cannot be read counts, so that it is reported."""
    try:
        return bool(_OWN_KEY.search(decode_text(workspace.files.read(path), path)))
    except CobkitError:
        return True


def run_file(path: str, settings: Settings, workspace: Workspace, only: str = "") -> list[Result]:
    """A result for each scenario whose name contains `only`, or one for a file that cannot be used."""
    try:
        document = _read(path, workspace)
        subject = _open(document, settings, workspace)
    except CobkitError as error:
        return [Result(os.path.basename(path), Span(path), error.diagnostics, True)]
    chosen = [n for n, scenario in enumerate(document.data["scenarios"]) if only.lower() in scenario["name"].lower()]
    return [_Run(document, subject, number).result() for number in chosen]


@cache
def _schema() -> Any:
    return json.loads(files("cobkit.sim.scenario").joinpath("scenario.schema.json").read_bytes())


def _read(path: str, workspace: Workspace) -> Document:
    document = Document(decode_text(workspace.files.read(path, FILE_BYTES), path), path, FractionLoader)
    version = document.data.get("version") if isinstance(document.data, dict) else None
    if type(version) is int and version > VERSION:
        message = f"this is version {version} of the format, and needs a newer cobkit; this one reads {VERSION}"
        raise CobkitError(document.error(["version"], message))
    raise_errors(sorted(islice(document.mistakes(_schema()), ERRORS + 1), key=lambda mistake: mistake.span.line))
    return document


def _open(document: Document, settings: Settings, workspace: Workspace) -> Subject:
    fields, folder = document.data, os.path.dirname(document.path)
    engine = fields.get("engine", settings.engine)
    if engine is not None and engine not in ENGINES:
        message = f"there is no engine '{engine}'{did_you_mean(engine, ENGINES)}"
        raise CobkitError(document.error(["engine"], message))
    path = workspace.files.find(folder, fields["script"])
    if not path or not workspace.files.is_file(path):
        raise CobkitError(document.error(["script"], f"cannot find '{fields['script']}' from {folder or '.'}"))
    roots = [workspace.surroundings(folder).root, *settings.include_dirs]
    above = parent_of(roots[0])
    # A game with no marker file may keep its scenarios two folders down, as in tests/units.
    roots += [above] if not workspace.surroundings(folder).engine and workspace.files.find(above, "scripts") else []
    if not any(is_within(path, root) for root in roots):
        message = f"'{fields['script']}' lies outside the game; to allow it, name its folder with -I"
        raise CobkitError(document.error(["script"], message))
    settings = settings._replace(engine=engine)
    subject = open_subject(path, settings, workspace, fields.get("unit"))
    return subject._replace(unit=with_source(subject.unit, settings, workspace))


class _Run:
    def __init__(self, document: Document, subject: Subject, number: int) -> None:
        self._document = document
        self._path: Path = ("scenarios", number)
        self._fields = document.at(self._path)
        self._simulation = Simulation(subject, int(self._fields.get("seed", document.data.get("seed", 0))))
        self._effects_seen = 0

    def result(self) -> Result:
        started = time.perf_counter()
        result = Result(self._fields["name"], self._document.span(self._path))
        try:
            result = result._replace(problems=tuple(self._play()))
        except CobkitError as error:
            result = result._replace(problems=error.diagnostics, is_broken=True)
        return result._replace(seconds=time.perf_counter() - started)

    def _play(self) -> list[Diagnostic]:
        """It stops at the first step that fails. Any fault fails it too, unless a step expects that one."""
        simulation, steps = self._simulation, self._fields["steps"]
        self._set((*self._path, "ports"), self._fields.get("ports", {}))
        if self._fields.get("create", True):
            simulation.create()
        outcomes = (self._step((*self._path, "steps", number), step) for number, step in enumerate(steps))
        failures = next(filter(None, outcomes), [])
        expected = {rule for step in steps for rule in step.get("expect", {}).get("findings", ())}
        faults = [found for found in simulation.findings if found.severity == ERROR or found.rule == "run-limit"]
        return [fault._replace(severity=ERROR) for fault in faults if fault.rule not in expected] + failures

    def _step(self, path: Path, step: dict[str, Any]) -> list[Diagnostic]:
        simulation, document = self._simulation, self._document
        if "at" in step:
            with blaming(document, (*path, "at")):
                ticks = self._ticks(step["at"]) - simulation.tick
                if ticks < 0:
                    raise Mistake(f"the scenario is already at {simulation.machine.time(simulation.tick)}")
                simulation.wait(ticks=ticks)
        self._set((*path, "set"), step.get("set", {}))
        if "call" in step:
            arguments = []
            for number, argument in enumerate(step.get("args", ())):
                with blaming(document, (*path, "args", number)):
                    arguments.append(simulation.value(value_of(argument)))
            with blaming(document, (*path, "call")):
                simulation.call(step["call"], *arguments)
        if "wait" in step:
            with blaming(document, (*path, "wait")):
                simulation.wait(ticks=self._ticks(step["wait"]))
        return self._expect(path, step) if "expect" in step else []

    def _expect(self, path: Path, step: dict[str, Any]) -> list[Diagnostic]:
        simulation = self._simulation
        expectations = Expectations(simulation, self._document, (*path, "expect"), self._effects_seen)
        for key, stops_if_met in (("within", True), ("throughout", False)):
            if key in step:
                with blaming(self._document, (*path, key)):
                    ticks = self._ticks(step[key])
                    simulation.wait_until(lambda: bool(expectations.misses()) != stops_if_met, ticks=ticks)  # noqa: B023
        misses = expectations.misses()
        if "effects" in step["expect"]:
            self._effects_seen = len(simulation.effects)
        return [self._failure(place, miss) for place, miss in misses]

    def _set(self, path: Path, ports: dict[Any, Any]) -> None:
        for port, value in ports.items():
            with blaming(self._document, (*path, port)):
                self._simulation.set(port, value_of(value))

    def _ticks(self, text: str) -> int:
        amount, rate = float(text.rstrip("\n ticksm")), self._simulation.machine.rules.tick_rate
        return round(amount if "tick" in text else amount * rate / (1000 if "ms" in text else 1))

    def _failure(self, path: Path, miss: Miss) -> Diagnostic:
        simulation = self._simulation
        when = simulation.machine.time(simulation.tick)
        message = f"at {when}, {miss.what}: expected {miss.expected}, actual {miss.actual}"
        notes = () if miss.position is None else (Note(simulation.places[miss.position], miss.remark),)
        return Diagnostic(ERROR, "", message, self._document.span(path), notes)
