"""Tells whether a source explains a binary, and with which settings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.bos.numbers import scaled_value
from cobkit.cob.container import Cob
from cobkit.cob.reader import read_cob
from cobkit.compiler.scale_inference import ANGULAR, LINEAR
from cobkit.compiler.unit import Compilation
from cobkit.generated.profiles import DIALECTS
from cobkit.project.statuses import FAULTY, MATCH, NO_BINARY, STALE
from cobkit.project.verify.alignment import Alignment, align, has_same_tables, outline
from cobkit.project.verify.scale_solver import Scaling, solve
from cobkit.workspace import Workspace

_COMPILERS = [dialect for dialect in DIALECTS.values() if not dialect.decompiled]
ROUNDINGS = tuple(dict.fromkeys(dialect.rounding for dialect in _COMPILERS))
# Dialects that differ only in their rounding give the same code, so one of each family is tried.
_SHAPES = {d.name: d._replace(name="", rounding="", doc="") for d in _COMPILERS}
_FAMILY = {name: next(first for first in _SHAPES if _SHAPES[first] == shape) for name, shape in _SHAPES.items()}
OTHER_DIALECTS = tuple(name for name in dict.fromkeys(_FAMILY.values()) if name != DEFAULT_DIALECT.name)


class Match:
    """Never raises for a fault in either file. What the settings and cobkit.toml leave open is solved for.

    Only the `others` among the dialects are tried after the default one.
    """

    def __init__(
        self,
        source: str,
        binary: str | None,
        settings: Settings,
        workspace: Workspace,
        others: Sequence[str] = OTHER_DIALECTS,
    ) -> None:
        self.status = FAULTY
        """match, stale, error or no-binary."""
        self.settings = settings
        """For a match, those that reproduce the binary. Else with the scales that the binary tells, if any."""
        self.scalings: list[Scaling] = []
        """For a match, all that fit."""
        self.errors: list[Diagnostic] = []
        self.binary: Cob | None = None
        """None if it is missing or damaged."""
        self.unit: Compilation | None = None
        """The source as far as it was read, with its constants still text until `compilation` is asked for."""
        self._given = settings
        self._workspace = workspace
        self._alignment: Alignment | None = None
        try:
            self.binary = read_cob(workspace.files.read(binary), binary) if binary else None
        except CobkitError as error:
            self.errors += error.diagnostics
        try:
            self._source = workspace.source(source)
            self.settings = self._given = workspace.settings_for(source, settings, self._source.text)
            self._judge(others)
        except CobkitError as error:
            self.errors += [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == ERROR]

    @cached_property
    def compilation(self) -> Compilation | None:
        """For a match, it has the binary's code and positions. Else it is what a build gives; None if that fails."""
        unit = self.unit
        if unit is None or unit.errors():
            return None
        try:
            unit.finish(self.settings._replace(strict=False))
        except CobkitError as error:
            if self.status != MATCH:
                self.errors += [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == ERROR]
                return None
            unit.diagnostics = error.diagnostics
        if self.status == MATCH and self.binary and self._alignment:
            unit.stand_for(self.binary, self._alignment.data)
        return unit

    def compilation_at_any_scale(self) -> Compilation | None:
        """For a comparison, which must not fail because nothing tells the scale."""
        if self.unit:
            self.unit.is_alone = True
        return self.compilation

    def told_linear_scale(self) -> float | None:
        """What the binary shows, whatever the settings say. Ask before `compilation`."""
        unit = self.unit
        if unit is None or self.binary is None or unit.fixed(Settings())[0][LINEAR]:
            return None
        return unit.evidence(self.binary, unit.dialect.rounding).scale(LINEAR)

    def plain_dialect(self) -> str | None:
        """For a match, a dialect that reproduces the binary with no rounding chosen apart, if there is one."""
        own = DIALECTS[self.settings.dialect or DEFAULT_DIALECT.name]
        if own.rounding == self.settings.rounding:
            return own.name
        for dialect in _COMPILERS if self.binary and not self._given.dialect else ():
            if dialect.rounding == self.settings.rounding:
                if _FAMILY[dialect.name] == _FAMILY.get(own.name):
                    return dialect.name
                other = self._aligned(self._translate(self.settings._replace(dialect=_FAMILY[dialect.name])))
                if other and self._alignment and set(other.constants) == set(self._alignment.constants):
                    return dialect.name
        return None

    def _judge(self, others: Sequence[str]) -> None:
        settings, binary = self.settings, self.binary
        self.unit = unit = self._translate(settings)
        if binary is None:
            self.errors += unit.errors()
            self.status = FAULTY if self.errors else NO_BINARY
            return
        if self._accepts(unit):
            return
        if not settings.engine:
            from cobkit.ir.detect_engine import identify_engine

            engine = identify_engine(binary)
            if engine is not unit.engine:
                self.settings = settings = settings._replace(engine=engine.name)
                self.unit = unit = self._translate(settings)
                if self._accepts(unit):
                    return
        if self._may_be_another_dialect(unit, binary):
            for name in others:
                if self._accepts(self._translate(settings._replace(dialect=name))):
                    return
        self.errors += unit.errors()
        self.status = FAULTY if self.errors else STALE
        if unit.program.text.is_complete:
            self.settings = self._told(unit, binary)

    def _translate(self, settings: Settings) -> Compilation:
        return Compilation(self._source, settings, self._workspace, self.binary, symbolic=True)

    def _aligned(self, unit: Compilation) -> Alignment | None:
        if self.binary is None or unit.errors() or not has_same_tables(own := outline(unit), self.binary):
            return None
        return align(unit.emitter.code, own, self.binary)

    def _accepts(self, unit: Compilation) -> bool:
        alignment = self._aligned(unit)
        if alignment is None:
            return False
        self._alignment = alignment
        given, rounding = unit.fixed(self._given)
        is_open = not rounding and not self._given.dialect and "dialect" not in unit.stated
        roundings = dict.fromkeys([rounding or unit.dialect.rounding, *ROUNDINGS * is_open])
        self.scalings = solve(alignment.constants, given, roundings)
        if self.scalings:
            self.status, self.unit = MATCH, unit
            self.settings = self.settings._replace(
                engine=unit.engine.name,
                dialect=unit.dialect.name,
                cob_version=unit.emitter.version,
                **self.scalings[0]._asdict(),
            )
        return bool(self.scalings)

    def _may_be_another_dialect(self, unit: Compilation, binary: Cob) -> bool:
        """Not if all but the values of the constants already agrees, nor if a name differs."""
        if self._given.dialect or "dialect" in unit.stated or unit.dialect is not DEFAULT_DIALECT or self._alignment:
            return False
        return unit.program.text.is_complete and has_same_tables(outline(unit), binary)

    def _told(self, unit: Compilation, binary: Cob) -> Settings:
        """The settings, with what is open taken from a binary that no longer matches."""
        literals = unit.literals()
        given, rounding = unit.fixed(self._given)
        evidence = unit.evidence(binary, rounding or unit.dialect.rounding)
        scales = {bracket: scale or evidence.scale(bracket) for bracket, scale in given.items()}
        words = set(binary.words)

        def hits(rounding: str) -> int:
            return sum([scaled_value(x, scale, rounding) in words for x in literals if (scale := scales[x[0]])])

        if not rounding and not self._given.dialect:
            rounding = max([unit.dialect.rounding, *ROUNDINGS], key=hits)
        return self.settings._replace(
            cob_version=unit.emitter.version,
            linear_scale=scales[LINEAR],
            angular_scale=scales[ANGULAR],
            rounding=rounding,
        )
