"""What is to be run: a script, with the definition and the model that the game around it gives."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cobkit.base.diagnostics import INFO, Diagnostic, Span, did_you_mean, refusal
from cobkit.base.settings import Settings, default_engine
from cobkit.fs.files import with_suffix
from cobkit.game.catalog import game_around
from cobkit.generated.semantics import SEMANTICS
from cobkit.loader import SourceUnit, Unit, open_unit
from cobkit.project.pairing import Pairing, stem_of
from cobkit.project.statuses import MATCH
from cobkit.project.verify.matching import Match
from cobkit.vm.machine import Machine
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.game.defs.units import UnitDefinition
    from cobkit.game.models import Model

_CHECKOUT_SECONDS = 2
"""Files that were written together may differ in age by this much."""


class Subject(NamedTuple):
    unit: Unit
    definition: UnitDefinition | None = None
    model: Model | None = None
    notes: tuple[Diagnostic, ...] = ()
    """Why it has no model, if that is damaged."""

    def machine(self, seed: int = 0, record: bool = False) -> Machine:
        return Machine(self.unit.cob, self.unit.engine, self.model, seed, record)


def open_subject(
    path: str, settings: Settings, workspace: Workspace, name: str | None = None, geometry: bool = False
) -> Subject:
    """`name` chooses among the units that share the script; by default it is its namesake, or the first."""
    game = game_around(path, workspace)
    # The default engine is only the game's last guess, and the script's version may tell better.
    told = game.engine.name if game and game.engine != default_engine(0) else None
    unit = open_unit(path, settings._replace(strict=False, engine=settings.engine or told), workspace)
    definitions = {definition.name: definition for definition in game.units_of(path)} if game else {}
    if name is not None and name.lower() not in definitions:
        raise refusal(path, f"no unit '{name}' runs this script{did_you_mean(name, definitions)}")
    definition = definitions.get(name.lower() if name else stem_of(path)) or next(iter(definitions.values()), None)
    if game is None or definition is None:
        return Subject(unit)
    geometry = geometry or SEMANTICS[unit.engine.name].least_vertices > 0
    return Subject(unit, definition, game.model_of(definition, geometry), tuple(game.model_notes(definition)))


def with_source(unit: Unit, settings: Settings, workspace: Workspace) -> Unit:
    """A binary's places become lines of its source, if that gives the same code."""
    source = _source_of(unit.path, workspace) if type(unit) is Unit else None
    if source:
        match = Match(source, unit.path, settings._replace(engine=unit.engine.name, strict=False), workspace)
        if match.status == MATCH and match.compilation:
            return SourceUnit(match.compilation)
    return unit


def edit_notes(unit: Unit, settings: Settings, workspace: Workspace) -> list[Diagnostic]:
    """Whoever has just edited a source must not take a run of the old binary for a run of the edit."""
    source = _beside(unit.path, workspace) if type(unit) is Unit else None
    with suppress(OSError):
        is_newer = source and os.path.getmtime(source) > os.path.getmtime(unit.path) + _CHECKOUT_SECONDS
        if is_newer and with_source(unit, settings, workspace) is unit:
            message = f"this binary was run, and its source has changed since; build it, or name {source}"
            return [Diagnostic(INFO, "stale-cob", message, Span(unit.path))]
    return []


def _beside(binary: str, workspace: Workspace) -> str | None:
    folder, name = os.path.split(binary)
    return workspace.file_in(folder, with_suffix(name, ".bos"))


def _source_of(binary: str, workspace: Workspace) -> str | None:
    """Only a game is searched: any other folder may be vast."""
    game = game_around(binary, workspace)
    return _layout(game.root, workspace).source_of(binary) if game else _beside(binary, workspace)


_layout = lru_cache(1)(Pairing)
