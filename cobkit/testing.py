"""This module runs unit scripts from pytest, or any other Python. docs/scenarios.md describes it."""

from __future__ import annotations

import os
from typing import Literal

from cobkit.base.diagnostics import Diagnostic, raise_errors
from cobkit.base.settings import Settings, normalized
from cobkit.base.text import StrPath
from cobkit.sim.callin_driver import degrees
from cobkit.sim.discovery import UnitRef
from cobkit.sim.driver import RunOptions, play_unit, report_of
from cobkit.sim.load import load_unit, with_source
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
    create: bool | Literal["wait"] = True,
) -> Simulation:
    """Returns a finished, healthy unit whose Create has just been called. Unusable files raise CobkitError."""
    settings, workspace = normalized(settings), Workspace()
    loaded = load_unit(os.fspath(script), settings, workspace, unit)
    raise_errors(loaded.notes)
    simulation = Simulation(with_source(loaded, settings, workspace), seed)
    for port, value in (ports or {}).items():
        simulation.set(port, value)
    if create:
        simulation.create(wait=create == "wait")
    return simulation


def play_life(
    script: StrPath, settings: Settings = _DEFAULTS, *, unit: str | None = None, seed: int = 0
) -> list[Diagnostic]:
    """Returns what `cobkit simulate` finds. A script that cannot be used raises CobkitError."""
    settings, workspace, ref = normalized(settings), Workspace(), UnitRef(os.fspath(script), unit)
    return report_of(ref, play_unit(settings, RunOptions(seed), workspace, ref), settings, workspace, False).findings


def check_scenarios(path: StrPath, settings: Settings = _DEFAULTS) -> None:
    """Runs a scenario file, and raises AssertionError unless all pass."""
    __tracebackhide__ = True
    failed = [result for result in run_file(os.fspath(path), normalized(settings), Workspace()) if result.problems]
    if failed:
        raise AssertionError("\n".join(str(line) for result in failed for line in (result.name, *result.problems)))
