"""This module tells whether a source gives a binary, and with which settings."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.bos.sources import Source, read_source
from cobkit.compiler.constants import ANGULAR, LINEAR, Scales
from cobkit.compiler.linker import link, link_as
from cobkit.compiler.object_code import CompiledUnit, ObjectCode
from cobkit.compiler.scales.decision import (
    ScaleChoice,
    ScaleDecision,
    decide_scales,
    known_scale,
    replaced_linear_scale,
    stated_scales,
)
from cobkit.compiler.scales.evidence import telling_positions
from cobkit.compiler.scales.records import BuildRecord, ExistingBinary, new_record, read_existing, records_around
from cobkit.compiler.translation import translate, translate_again
from cobkit.fs.paths import lies_in
from cobkit.generated.profiles import DIALECTS, USUAL_SCALES
from cobkit.project.pairing import Pairing
from cobkit.project.statuses import FAULTY, MATCH, NO_BINARY, STALE
from cobkit.project.verify.alignment import Alignment, align, has_same_tables
from cobkit.project.verify.solver import Equations, solve
from cobkit.workspace import Workspace

# Where several dialects give one binary, the simplest is named, and of those that fold constants the current one.
_COMPILERS = sorted(
    [dialect for dialect in DIALECTS.values() if not dialect.decompiled],
    key=lambda dialect: (bool(dialect.folds), not dialect.is_current),
)
_ROUNDINGS = tuple(dict.fromkeys(dialect.rounding for dialect in _COMPILERS))
# Dialects that differ only in their rounding give the same code, so one of each family is tried.
_SHAPES = {dialect.name: dialect._replace(name="", rounding="", doc="") for dialect in _COMPILERS}
_FAMILY = {name: next(first for first in _SHAPES if _SHAPES[first] == shape) for name, shape in _SHAPES.items()}
OTHER_DIALECTS = tuple(name for name in dict.fromkeys(_FAMILY.values()) if name != DEFAULT_DIALECT.name)

_HEADER_ATTEMPTS = 8
_RANKS = {MATCH: 0, STALE: 1, NO_BINARY: 1, FAULTY: 2}


class _Fit(NamedTuple):
    """The source, in one dialect, has the code of the binary. If there are scales, its constants fit too."""

    code: ObjectCode
    alignment: Alignment
    equations: Equations
    scales: list[Scales]


class _Reader:
    """This translates one source in each dialect that is asked for, once."""

    def __init__(self, source: Source, settings: Settings, existing: ExistingBinary, workspace: Workspace) -> None:
        self.source = source
        self.settings = settings
        self.existing = existing
        self.workspace = workspace
        self._codes: dict[str | None, ObjectCode] = {}

    def code(self, dialect: str | None = None) -> ObjectCode:
        if dialect not in self._codes:
            if dialect:
                code = translate_again(self.code(), self.settings._replace(dialect=dialect), self.workspace)
            else:
                code = translate(self.source, self.settings, self.workspace, self.existing.version)
            self._codes[dialect] = code
        return self._codes[dialect]

    @cached_property
    def record(self) -> BuildRecord | None:
        if not self.existing.path or not self.existing.data:
            return None
        return records_around(self.existing.path, self.workspace).find(self.code(), self.existing)

    def other_dialects(self) -> Iterator[str]:
        """Yields the dialects, besides its own, in which the source may have given the binary."""
        code = self.code()
        if self.settings.dialect or code.stated.dialect or code.dialect is not DEFAULT_DIALECT or not code.is_complete:
            return
        # Only a dialect that prefers other headers could know more names.
        if code.lacks_names and not self.settings.include_dirs:
            return
        for name in OTHER_DIALECTS:
            if self.record:
                if _FAMILY.get(self.record.dialect) == name:
                    yield name
            # Each try costs a translation. With nothing folded and no more returns, some give what another one does.
            elif not DIALECTS[name].folds or DIALECTS[name].is_current or self._may_be_folded:
                yield name

    @cached_property
    def _may_be_folded(self) -> bool:
        from cobkit.project.verify.likeness import may_be_folded

        return self.existing.cob is not None and may_be_folded(self.existing.cob, self.code().draft)

    def fit(self, dialect: str | None = None) -> _Fit | None:
        code, settings, binary = self.code(dialect), self.settings, self.existing.cob
        if binary is None or code.errors or not has_same_tables(code.draft, binary):
            return None
        alignment = align(code.words, code.draft, binary)
        if alignment is None:
            return None
        choices = {b: known_scale(code, settings, self.existing, b, self.workspace) for b in (LINEAR, ANGULAR)}
        known = {bracket: choice.value for bracket, choice in choices.items() if choice}
        equations = Equations(alignment.constants, known, _roundings(code, settings))
        return _Fit(code, alignment, equations, solve(equations, USUAL_SCALES))


class PairMatch:
    """This is how a source stands to its binary. `match_pair` makes one; what is costly is worked out on demand."""

    def __init__(
        self,
        existing: ExistingBinary,
        chosen: Settings,
        reader: _Reader | None,
        fit: _Fit | None,
        errors: tuple[Diagnostic, ...] = (),
    ) -> None:
        self.existing = existing
        self.binary = existing.cob
        """It is None if the file is missing or damaged."""
        self.code = reader.code() if reader else None
        """This is the source as a build translates it. It is None if the source cannot be read."""
        self.fits = fit.scales if fit else []
        """The source gives the binary at each of these. Only a match has any."""
        self.equations = fit.equations if fit else None
        """These are there if only the values of scaled constants differ, or nothing does."""
        self._chosen = chosen
        self._reader = reader
        self._fit = fit
        self._errors = errors

    @property
    def status(self) -> str:
        """Returns match, stale, error or no-binary."""
        if self.fits:
            return MATCH
        if self.errors:
            return FAULTY
        return STALE if self.binary else NO_BINARY

    @property
    def dialect(self) -> str | None:
        """Returns the dialect in which the source gives the binary, if it does."""
        return self._fit.code.dialect.name if self._fit and self.fits else None

    @property
    def errors(self) -> list[Diagnostic]:
        """Returns what keeps the two from being compared. A scale that is refused is in `decision` instead."""
        if self.fits:
            return []
        return [*self.existing.errors, *[d for d in self.diagnostics if d.severity == ERROR]]

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Returns the compiler's errors and warnings about the source."""
        return self._linked[1]

    @property
    def unit(self) -> CompiledUnit | None:
        """Returns what a build gives, or None if that fails. For a match, it has the binary's code and positions."""
        return self._linked[0]

    @property
    def record(self) -> BuildRecord | None:
        """Returns cobkit's record of this very binary."""
        return self._reader.record if self._reader else None

    @property
    def was_explained(self) -> bool:
        """Tells whether a build has seen a source give this very binary, so that it holds nothing of its own."""
        return bool(self.record and self.record.is_explained)

    @cached_property
    def decision(self) -> ScaleDecision | None:
        """These are the scales of the match, or else those of a build. It is None if the source cannot be read."""
        if self._reader is None:
            return None
        reader, code = self._reader, self._reader.code()
        if self.fits:
            linear, angular = [self._matched_choice(reader, bracket) for bracket in (LINEAR, ANGULAR)]
            return ScaleDecision(linear, angular, self.fits[0].rounding)
        decision = decide_scales(code, self._chosen, reader.settings, self.existing, reader.workspace)
        if self.binary is None:
            return decision
        words, literals = set(self.binary.words), code.literals()

        def hits(rounding: str) -> int:
            scales = decision.scales._replace(rounding=rounding)
            return sum([scales.value_of(literal) in words for literal in literals])

        return decision._replace(rounding=max(_roundings(code, reader.settings), key=hits))

    @cached_property
    def settings(self) -> Settings:
        """For a match, these reproduce the binary. Otherwise they have the scales that are known, if any."""
        if self._reader is None or self.decision is None:
            return self._chosen
        code, scales = self._reader.code(), self.decision.scales
        settings = self._reader.settings._replace(cob_version=code.draft.version, rounding=scales.rounding)
        if self.dialect:
            settings = settings._replace(engine=code.engine.name, dialect=self.dialect)
        linear, angular = [
            choice.value if self.fits or choice.origin in ("stated", "record", "binary") else None
            for choice in (self.decision.linear, self.decision.angular)
        ]
        return settings._replace(linear_scale=linear, angular_scale=angular)

    @cached_property
    def nearest_unit(self) -> CompiledUnit | None:
        """This is the source in the dialect that is most like the binary, so that only real edits differ."""
        reader, binary, unit = self._reader, self.binary, self.unit
        if self.fits or reader is None or binary is None or unit is None:
            return unit
        if self._fit:
            code = self._fit.code
        else:
            from cobkit.project.verify.likeness import dissimilarity, opcodes_by_script

            theirs = opcodes_by_script(binary)
            codes = [reader.code(), *map(reader.code, reader.other_dialects())]
            # Most dialects give the same code as an earlier one.
            distinct: dict[object, ObjectCode] = {}
            for code in codes:
                if not code.errors:
                    distinct.setdefault((code.draft.scripts, code.draft.code), code)
            code = min(distinct.values(), key=lambda code: dissimilarity(code.draft, theirs))
        if code is not unit.code:
            with suppress(CobkitError):
                return link(code, unit.scales)
        return unit

    def replaced_linear_scale(self) -> float | None:
        """Returns the linear scale of the binary, if it is known and a build would use another."""
        if self._reader is None or self.decision is None:
            return None
        return replaced_linear_scale(self._reader.code(), self.decision, self.existing, self._reader.workspace)

    def new_record(self) -> BuildRecord | None:
        """Returns the record of a match."""
        if self._reader is None or self._fit is None or not self.fits or not self.existing.path:
            return None
        binary, workspace = self.existing, self._reader.workspace
        record = new_record(self._reader.code(), self.fits[0], self.existing.path, binary.checksum, workspace)
        return record._replace(dialect=self._fit.code.dialect.name)

    def plain_dialect(self) -> str | None:
        """Returns a dialect that gives the matched binary with its own rounding, if there is one."""
        reader, fit = self._reader, self._fit
        if reader is None or fit is None or not self.fits:
            return None
        own, rounding = fit.code.dialect, self.fits[0].rounding
        if own.rounding == rounding:
            return own.name
        for dialect in [] if reader.settings.dialect else [d for d in _COMPILERS if d.rounding == rounding]:
            other = fit if _FAMILY[dialect.name] == _FAMILY.get(own.name) else reader.fit(_FAMILY[dialect.name])
            if other and set(other.alignment.constants) == set(fit.alignment.constants):
                return dialect.name
        return None

    @cached_property
    def _linked(self) -> tuple[CompiledUnit | None, tuple[Diagnostic, ...]]:
        if self._fit and self.fits and self.binary:
            unit = link_as(self._fit.code, self.fits[0], self.binary, self._fit.alignment.data)
            return unit, unit.diagnostics
        if self.code is None or self.decision is None:
            return None, self._errors
        try:
            unit = link(self.code, self.decision.scales)
        except CobkitError as error:
            return None, error.diagnostics
        return unit, unit.diagnostics

    def _matched_choice(self, reader: _Reader, bracket: str) -> ScaleChoice:
        code = reader.code()
        known = known_scale(code, reader.settings, self.existing, bracket, reader.workspace)
        return known or ScaleChoice(
            self.fits[0].of(bracket), "binary" if telling_positions(code, bracket) else "default"
        )


def match_pair(
    source: str, binary: str | None, chosen: Settings, workspace: Workspace, tries_dialects: bool = True
) -> PairMatch:
    """Compares a source with a binary, and never raises for a fault in either. `chosen` has the flags alone."""
    existing = read_existing(binary, workspace, keeps_layout=True)
    try:
        text = read_source(source, workspace)
        reader = _Reader(text, workspace.settings_for(source, chosen, text.text), existing, workspace)
        fit = reader.fit()
        if existing.cob and not (fit and fit.scales) and not reader.settings.engine:
            from cobkit.ir.detect_engine import identify_engine

            engine = identify_engine(existing.cob)
            if engine is not reader.code().engine:
                reader = _Reader(text, reader.settings._replace(engine=engine.name), existing, workspace)
                fit = reader.fit()
        if existing.cob and fit is None and tries_dialects and has_same_tables(reader.code().draft, existing.cob):
            fit = _fit_in_another_dialect(reader)
    except CobkitError as error:
        return PairMatch(existing, chosen, None, None, error.diagnostics)
    return PairMatch(existing, chosen, reader, fit)


def match_in_game(source: str, binary: str | None, chosen: Settings, home: str, workspace: Workspace) -> PairMatch:
    """Compares a pair. If a header is missing, or is not the game's, the game's folders are searched for it."""
    attempts = [chosen.include_dirs]
    matches = []
    for folders in attempts:
        workspace.include_log.clear()
        match = match_pair(source, binary, chosen._replace(include_dirs=folders), workspace)
        matches.append(match)
        if match.status in (MATCH, NO_BINARY):
            break
        log = workspace.include_log
        missing = [request[0] for request, path in log.items() if path is None]
        foreign = [os.path.basename(path) for path in log.values() if path and not lies_in(path, home or ".")]
        for name in missing[:1] or foreign:
            found = workspace.shared(Pairing, home).folders_with(name, source)
            longer = [(folder, *folders) for folder in found if folder not in folders]
            attempts += longer[: _HEADER_ATTEMPTS - len(attempts)]
    return min(matches, key=lambda match: _RANKS[match.status])


def _fit_in_another_dialect(reader: _Reader) -> _Fit | None:
    first = None
    for name in reader.other_dialects():
        fit = reader.fit(name)
        if fit and fit.scales:
            return fit
        first = first or fit
    return first


def _roundings(code: ObjectCode, settings: Settings) -> tuple[str, ...]:
    """Returns the roundings that a binary may have been built with, the likeliest first."""
    own = stated_scales(code, settings).rounding
    if code.stated.rounding or code.stated.dialect or settings.rounding or settings.dialect:
        return (own,)
    return tuple(dict.fromkeys([own, *_ROUNDINGS]))
