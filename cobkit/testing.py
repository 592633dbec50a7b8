"""Runs unit scripts from pytest, or any other Python. docs/scenarios.md describes it."""

from __future__ import annotations

import os

from cobkit.base.diagnostics import Diagnostic
from cobkit.base.settings import Settings, normalized
from cobkit.base.text import StrPath
from cobkit.sim.callin_driver import degrees
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import Subject, open_subject, with_source
from cobkit.sim.report import SourceLocator, findings_of
from cobkit.sim.scenario.runner import run_file
from cobkit.sim.session import Pose, Simulation
from cobkit.vm.recording import Effect
from cobkit.vm.threads import Call
from cobkit.workspace import Workspace

__all__ = ["Call", "Effect", "Pose", "Simulation", "check_scenarios", "degrees", "play_life", "spawn"]

_DEFAULTS = Settings()


def spawn(
    script: StrPath,
    settings: Settings = _DEFAULTS,
    *,
    unit: str | None = None,
    seed: int = 0,
    ports: dict[int | str, int | str] | None = None,
    create: bool = True,
) -> Simulation:
    """A finished, healthy unit whose Create has just been called. Raises CobkitError if the script is unusable."""
    simulation = Simulation(_open(script, settings, unit), seed)
    for port, value in (ports or {}).items():
        simulation.set(port, value)
    if create:
        simulation.create()
    return simulation


def play_life(
    script: StrPath, settings: Settings = _DEFAULTS, *, unit: str | None = None, seed: int = 0
) -> list[Diagnostic]:
    """What `cobkit simulate` finds."""
    subject = _open(script, settings, unit)
    machine = subject.machine(seed)
    Life(machine, subject.definition).play()
    return findings_of(machine, SourceLocator(subject.unit))


def check_scenarios(path: StrPath, settings: Settings = _DEFAULTS) -> None:
    """Runs a scenario file, and raises AssertionError unless all pass."""
    __tracebackhide__ = True
    failed = [result for result in run_file(os.fspath(path), normalized(settings), Workspace()) if result.problems]
    if failed:
        raise AssertionError("\n".join(str(line) for result in failed for line in (result.name, *result.problems)))


def _open(script: StrPath, settings: Settings, unit: str | None) -> Subject:
    settings, workspace = normalized(settings), Workspace()
    subject = open_subject(os.fspath(script), settings, workspace, unit)
    return subject._replace(unit=with_source(subject.unit, settings, workspace))
