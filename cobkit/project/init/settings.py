"""This module chooses the settings that most units of a game share, and the exceptions for the rest."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable

from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine
from cobkit.cob.container import DEFAULT_VERSION
from cobkit.compiler.constants import LINEAR
from cobkit.compiler.scales.decision import scale_of
from cobkit.compiler.scales.evidence import are_near
from cobkit.compiler.scales.relatives import SCALE_KEYS, lookalikes
from cobkit.config import UNKNOWN_SCALE, Config, Table, scale_in
from cobkit.fs.paths import is_within
from cobkit.generated.profiles import DIALECTS, ENGINES, USUAL_SCALES
from cobkit.project.pairing import distance
from cobkit.project.statuses import FAULTY, MATCH, STALE
from cobkit.project.verify.driver import Examination
from cobkit.project.verify.solver import solve
from cobkit.workspace import Workspace

_KEPT_KEYS = ("base", "rules", "pack")
"""No binary tells these, so a new file takes them from the old one."""


class GameSettings(NamedTuple):
    """This is the content of a cobkit.toml. Folders are paths that can be opened."""

    common: Table
    exceptions: dict[str, Table]
    """These are by source, and only for the sources that need one."""
    held: list[Examination]
    at_unusual_scales: list[Examination]
    """These pairs match only at a scale that is not a usual one, which the file now states."""


def choose_settings(
    found: list[Examination],
    chosen: Settings,
    dialect: str | None,
    home: str,
    workspace: Workspace,
    old: Config | None = None,
    ignored_dirs: tuple[str, ...] = (),
) -> GameSettings:
    """Returns the settings at which each source gives its binary. `dialect` is that of a compiler still in use.

    A scale that no binary tells may come from the `old` file. Include folders in `ignored_dirs` are not recorded.
    """
    found = [_at_old_scales(one, old) for one in found] if old else found
    owners: dict[str | None, Examination] = {}
    for one in sorted(found, key=_claim):
        owners.setdefault(one.verdict.binary or one.verdict.source, one)
    built = [one for one in found if owners[one.verdict.binary or one.verdict.source] is one]
    choices = {_source(one): _choices(one, old) for one in built}
    common = _common(built, choices.values(), chosen._replace(dialect=chosen.dialect or dialect), old)
    known = {
        key: _needed_values(key, choices.values()).union(old.scales(key) if old else ()) for key in SCALE_KEYS.values()
    }

    exceptions: dict[str, Table] = {_source(one): {"skip": True} for one in found}
    for one in built:
        source, verdict = _source(one), one.verdict
        nearest = min(choices[source], key=lambda choice: sum(value != common[key] for key, value in choice.items()))
        table: Table = {"dialect": _kept_dialect(one, common)}
        table |= {"cob_version": verdict.settings.cob_version if verdict.binary else None, **nearest}
        for bracket, key in SCALE_KEYS.items():
            if key not in nearest and _is_unsure(one, bracket, common, known):
                table[key] = UNKNOWN_SCALE
        table = {key: value for key, value in table.items() if value not in (None, common.get(key))}
        given = (*chosen.include_dirs, *ignored_dirs)
        if folders := [f for f in verdict.settings.include_dirs if f not in given and is_within(f, home)]:
            table["include"] = tuple(folders)
        if verdict.binary and verdict.binary != workspace.binary_of(source):
            table["output"] = os.path.dirname(verdict.binary)
        exceptions[source] = table
    _state_lookalikes(built, exceptions, common, workspace)

    unexplained = [one for one in built if one.verdict.status in (STALE, FAULTY) and not one.fits]
    held = [one for one in unexplained if one.checksum and not one.was_explained]
    unusual = [one for one in built if one.fits and one.verdict.status != MATCH]
    return GameSettings(common, {source: table for source, table in exceptions.items() if table}, held, unusual)


def _source(one: Examination) -> str:
    return one.verdict.source or ""


def _claim(one: Examination) -> tuple[bool, bool, int]:
    """Of several sources for one binary, the one with the least value builds it."""
    return not one.fits, one.verdict.status == FAULTY, distance(_source(one), one.verdict.binary or "")


def _at_old_scales(one: Examination, old: Config) -> Examination:
    """Lets a pair match at an unusual scale that the old file stated for it."""
    if one.fits or not one.equations:
        return one
    stated = {bracket: scale for bracket, key in SCALE_KEYS.items() if (scale := old.scale(key, _source(one)))}
    candidates = {b: (*usual, stated[b]) if b in stated else usual for b, usual in USUAL_SCALES.items()}
    return one._replace(fits=solve(one.equations, candidates))


def _choices(one: Examination, old: Config | None) -> list[Table]:
    """Returns each set of scales and rounding that suits a unit, without the keys that it says nothing about."""
    keys = {bracket: key for bracket, key in SCALE_KEYS.items() if bracket in one.open_brackets}
    if one.fits:
        return [{key: fit.of(b) for b, key in keys.items()} | {"rounding": fit.rounding} for fit in one.fits]
    choice: Table = {}
    for bracket, key in SCALE_KEYS.items():
        told = scale_of(one.verdict.settings, bracket) if bracket in keys else None
        is_needed = bracket in keys or one.verdict.status == FAULTY
        # A source that has only the old usual scale may have come since, as a copy of one that has another.
        is_kept = old and is_needed and old.has_exception(_source(one), key)
        if scale := told or (old and is_kept and old.scale(key, _source(one))):
            choice[key] = scale
    if one.verdict.status == STALE and choice:
        choice["rounding"] = one.verdict.settings.rounding
    return [choice]


def _needed_values(key: str, choices: Iterable[list[Table]]) -> set[float]:
    """Returns each value of a scale that is the only one for some unit."""
    options = [{choice[key] for choice in own if key in choice} for own in choices]
    return {value for values in options if len(values) == 1 for value in values}


def _common(built: list[Examination], choices: Iterable[list[Table]], chosen: Settings, old: Config | None) -> Table:
    """Returns the settings that leave the fewest exceptions. Only a unit that depends on a scale votes on it."""
    dialect = DIALECTS[chosen.dialect] if chosen.dialect else DEFAULT_DIALECT
    votes: Counter[tuple[str, Any]] = Counter()
    for own in choices:
        votes.update(dict.fromkeys([item for choice in own for item in choice.items()], 1))
    versions = Counter(one.verdict.settings.cob_version for one in built if one.verdict.binary and one.decision)
    engine = ENGINES[chosen.engine] if chosen.engine else default_engine(0)
    version = max(versions, key=versions.__getitem__, default=engine.default_for_version or DEFAULT_VERSION)

    table: Table = {"engine": chosen.engine, "dialect": chosen.dialect}
    table["cob_version"] = version if chosen.cob_version is None else chosen.cob_version
    for key in (*SCALE_KEYS.values(), "rounding"):
        default = getattr(chosen, key) or (old and key != "rounding" and old.scale(key))
        values = [default or getattr(dialect, key), *[value for voted, value in votes if voted == key]]
        table[key] = max(values, key=lambda value: votes[key, value])
    table |= {"include": chosen.include_dirs or None, "define": chosen.defines or None}
    if compilers := {one.compiler for one in built if one.compiler}:
        usable = [d for d in DIALECTS.values() if d is not DEFAULT_DIALECT and not d.decompiled]
        table["built_with"] = tuple([dialect.name for dialect in usable if dialect.name in compilers])
    table |= {key: old.common.get(key) for key in _KEPT_KEYS} if old else {}
    return {key: value for key, value in table.items() if value is not None}


def _kept_dialect(one: Examination, common: Table) -> str | None:
    """Returns the dialect that a match must state: where the game states another, or its compiler is still in use."""
    name = one.verdict.settings.dialect if one.verdict.status == MATCH else None
    if name is None or DIALECTS[name].decompiled:
        return None
    return name if "dialect" in common or DIALECTS[name].is_current else None


def _is_unsure(one: Examination, bracket: str, common: Table, known: dict[str, set[float]]) -> bool:
    """Tells whether a unit that does not tell a scale must be kept from taking the usual one."""
    is_mixed = len(known[SCALE_KEYS[bracket]]) > 1
    if one.verdict.status == FAULTY:
        # Its code may not all have been read.
        return bracket == LINEAR and is_mixed
    if one.decision is None or bracket not in one.open_brackets:
        return False
    choice = one.decision.of(bracket)
    if choice.origin == "game" and (choice.problem or choice.value != common[SCALE_KEYS[bracket]]):
        return True
    return choice.origin == "refused" or (bracket == LINEAR and is_mixed)


def _state_lookalikes(built: list[Examination], tables: dict[str, Table], common: Table, workspace: Workspace) -> None:
    """States the usual scale for each unit that resembles one of another scale, or it would need its binary."""
    for bracket, key in SCALE_KEYS.items():
        scales = {source: scale for source, table in tables.items() if (scale := scale_in(table, key))}
        originals = [source for source, scale in scales.items() if not are_near(scale, common[key])]
        usual = [_source(one) for one in built if one.verdict.binary and bracket in one.open_brackets]
        for source in lookalikes([source for source in usual if key not in tables[source]], originals, workspace):
            tables[source][key] = common[key]
