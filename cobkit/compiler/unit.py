"""Compiles one unit: gives the constants of its translation their values, and checks the result."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem, raise_errors
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.memo import memoize
from cobkit.base.settings import Settings, format_scale
from cobkit.base.text import decode_text
from cobkit.bos.numbers import round_as, scaled_value
from cobkit.bos.sources import Source, read_source
from cobkit.cob.container import DEFAULT_VERSION, Cob
from cobkit.cob.instructions import wrap
from cobkit.compiler.folding import folded_value
from cobkit.compiler.linker import link
from cobkit.compiler.object_code import CompiledUnit, ObjectCode, in_reading_order
from cobkit.compiler.scale_inference import (
    ANGULAR,
    LINEAR,
    ScaleEvidence,
    distances_in,
    is_not_zero,
    load_binary,
    neighbour_scales,
)
from cobkit.compiler.scales.decision import ScaleDecision, decide_scales, stated_scales
from cobkit.compiler.scales.records import ExistingBinary, read_existing
from cobkit.compiler.translation import Translation, translate
from cobkit.workspace import Workspace


class DraftUnit(NamedTuple):
    """A draft is a translated source with its scales decided. It may have errors, and is not yet linked."""

    code: ObjectCode
    decision: ScaleDecision
    binary: ExistingBinary


def draft_unit(source: Source, chosen: Settings, workspace: Workspace, output: str | None = None) -> DraftUnit:
    """Translates a source as a unit of its game. It raises CobkitError only past a limit, or for cobkit.toml.

    `chosen` has the flags alone. The file at `output` counts as the unit's binary if none lies near the source.
    """
    binary = read_existing(workspace.binary_of(source.path), workspace)
    if output and not binary.cob:
        written = read_existing(output, workspace)
        if written.cob or binary.path is None:
            binary = written
    settings = workspace.settings_for(source.path, chosen, source.text)
    code = translate(source, settings, workspace, binary.cob.version if binary.cob else DEFAULT_VERSION)
    return DraftUnit(code, decide_scales(code, chosen, settings, binary, workspace), binary)


def link_decided(code: ObjectCode, decision: ScaleDecision, strict: bool = False) -> CompiledUnit:
    """Links code at the decided scales. It raises CobkitError if the source is wrong or a scale was refused."""
    if decision.diagnostics and not code.errors:
        code = code._replace(diagnostics=in_reading_order([*code.diagnostics, *decision.diagnostics]))
    return link(code, decision.scales, strict)


def compile_file(path: str, chosen: Settings, workspace: Workspace, data: bytes | None = None) -> CompiledUnit:
    """Compiles a source as a unit of its game. `data` stands in for the file."""
    source = read_source(path, workspace) if data is None else Source(path, decode_text(data, path))
    draft = draft_unit(source, chosen, workspace)
    return link_decided(draft.code, draft.decision, chosen.strict)


def compile_alone(source: Source, settings: Settings, workspace: Workspace) -> CompiledUnit:
    """Compiles a source from the settings alone, with no look at cobkit.toml or at any binary."""
    code = translate(source, settings, workspace)
    return link(code, stated_scales(code, settings), settings.strict)


# OLD: all below goes when its last user has moved.

_ANGLE_UNITS = {"degrees": 65536 / 360, "raw": 1.0}


class Compilation(Translation):
    """A compiled unit. Raises CobkitError if the source is wrong.

    `existing` is the unit's present binary, which tells the version and the scales. With `alone`,
    the neighbouring units are not asked for a scale. A `symbolic` one stops short of `finish`, errors or not.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        workspace: Workspace,
        existing: Cob | None = None,
        alone: bool = False,
        symbolic: bool = False,
    ) -> None:
        super().__init__(source, settings, workspace, existing.version if existing else DEFAULT_VERSION)
        self._workspace = workspace
        self._existing = existing
        self.is_alone = alone
        self._data: dict[int, int] = {}
        self.open_places = [at for at, word in enumerate(self.emitter.code) if type(word) is not int]
        """Of the constants that await the scales."""
        if not symbolic:
            self.finish(settings)

    def fixed(self, settings: Settings) -> tuple[dict[str, float | None], str | None]:
        """The scales and the rounding that are not left to the evidence."""
        stated = self.stated
        own = self.dialect if self.dialect.decompiled else settings
        angular = _ANGLE_UNITS.get(stated.get("angle_units", ""), own.angular_scale)
        scales = {LINEAR: stated.get("linear_scale", own.linear_scale), ANGULAR: stated.get("angular_scale", angular)}
        # Decompiled text has just enough digits for its dialect's rounding.
        states_scale = "linear_scale" in stated or "angular_scale" in stated
        return scales, self.dialect.rounding if states_scale else own.rounding

    def finish(self, settings: Settings) -> None:
        self._stop_at_errors()
        given, rounding = self.fixed(settings)
        self.rounding = rounding or self.dialect.rounding
        self.scales = self._fill_constants(given)
        """By opening bracket."""
        self.cob = self.emitter.builder.finish(self.emitter.version)
        self._stop_at_errors()
        if self._needs_check():
            self.emitter.builder.check(self.cob, self.engine)
        self.diagnostics = raise_errors(self.found(), settings.strict)

    def stand_for(self, binary: Cob, data: dict[int, int]) -> None:
        """Takes on the positions of a binary with the same code. `data` counts its extra words by where they start."""
        self.cob = binary
        self._data = data

    def diagnose(self, position: int, problem: Problem) -> Diagnostic:
        for start, size in self._data.items():
            position = position if position < start else max(position - size, start - 1)
        return super().diagnose(position, problem)

    def errors(self) -> list[Diagnostic]:
        return [d for d in (*self.program.diagnostics, *self.emitter.diagnostics) if d.severity == ERROR]

    def literals(self) -> set[str]:
        """The scaled constants, while they are still text."""
        code = self.emitter.code
        return {code[at] for at in self.open_places if isinstance(code[at], str)}

    def evidence(self, binary: Cob, rounding: str) -> ScaleEvidence:
        """Only while the constants are still text."""
        return ScaleEvidence(self.emitter.code, self.open_places, self._draft, binary, rounding)

    def _stop_at_errors(self) -> None:
        if self.errors():
            raise_errors(self.found())

    def _fill_constants(self, given: dict[str, float | None]) -> dict[str, float]:
        code = self.emitter.code
        evidence = None
        if self._existing and self.open_places and not all(given.values()):
            evidence = self.evidence(self._existing, self.rounding)
        angular = given[ANGULAR] or (evidence and evidence.scale(ANGULAR)) or self.dialect.angular_scale
        linear = given[LINEAR] or (evidence and evidence.scale(LINEAR)) or self._unproven_linear_scale()
        scales = {LINEAR: linear, ANGULAR: angular}

        value_of = _usual_values(linear, angular, self.rounding)
        for position in self.open_places:
            value = value_of(code[position])
            if value is None:
                exact = constant_value(code[position], scales, self.rounding)
                self.emitter.report(_odd_constant(code[position], exact, scales), position)
                value = wrap(exact)
            code[position] = value
        self.open_places = []
        return scales

    def _draft(self) -> Cob:
        """With zeros for the constants."""
        words = list(self.emitter.code)
        for position in self.open_places:
            words[position] = 0
        return self.emitter.builder.finish(self.emitter.version, words)

    def _unproven_linear_scale(self) -> float:
        """A wrong guess would make every move 2.5 times too long or too short."""
        default = self.dialect.linear_scale
        distances = distances_in(self.literals())
        if not distances or self.is_alone:
            return default
        around = neighbour_scales(self.path, self._workspace)
        scale = next(iter(around), default)
        position, first = next((at, word) for at, word in enumerate(self.emitter.code) if word in distances)
        advice = "give --linear-scale, add a '.linear_scale' line, or run 'cobkit init'"
        if len(around) > 1:
            both = " and ".join(f"{format_scale(scale)} in {name}" for scale, name in around.items())
            message = f"no .cob of this unit tells its linear scale, and [1] is {both}; {advice}"
            self.emitter.report(Problem(ERROR, "unknown-scale", message, first), position)
        elif self._existing and self._existing.code:
            message = (
                f"the unit's .cob does not tell its linear scale, so [1] is {format_scale(scale)}; if not, {advice}"
            )
            self.emitter.report(Problem(WARNING, "unknown-scale", message, first), position)
        return scale

    def _needs_check(self) -> bool:
        """Ordinary BOS keeps the stack in order and its operands in range, so most units can skip the analysis."""
        emitter = self.emitter
        most_slots = max(map(len, emitter.locals), default=0) + emitter.longest // 2
        return emitter.needs_check or emitter.scope.has_unchecked_numbers or 0 < self.engine.stack_limit <= most_slots


def compile_path(
    path: str, settings: Settings, workspace: Workspace, output: str | None = None, data: bytes | None = None
) -> Compilation:
    """`output` counts as the unit's existing binary if there is none near the source. `data` stands in for the file."""
    source = workspace.source(path) if data is None else Source(path, decode_text(data, path))
    existing = load_binary(workspace.binary_of(path), workspace)
    if existing is None and output:
        existing = load_binary(workspace.file_in(*os.path.split(output)), workspace)
    own = workspace.settings_for(path, settings, source.text)
    unit = Compilation(source, own, workspace, existing, symbolic=True)
    if existing is None and own.linear_scale != settings.linear_scale and data is None:
        from cobkit.compiler.copies import check_copy

        check_copy(unit, workspace)
    unit.finish(own)
    return unit


def constant_value(constant: Any, scales: dict[str, float], rounding: str) -> int:
    """Of a scaled literal or a folded run of literals, before it is wrapped to 32 bits."""
    if isinstance(constant, str):
        return scaled_value(constant, scales[constant[0]], rounding)
    return round_as(folded_value(constant, scales), rounding)


@lru_cache(16)
def _usual_values(linear: float, angular: float, rounding: str) -> Callable[[Any], int | None]:
    """None for a constant that overflows or vanishes."""

    def value_of(constant: Any) -> int | None:
        value = constant_value(constant, {LINEAR: linear, ANGULAR: angular}, rounding)
        return None if value != wrap(value) or (not value and is_not_zero(constant)) else value

    return memoize(value_of)


def _odd_constant(constant: Any, value: int, scales: dict[str, float]) -> Problem:
    token = constant if isinstance(constant, str) else ""
    if value:
        return Problem(
            WARNING, "constant-overflow", f"{token or 'this'} does not fit in 32 bits, and becomes {wrap(value)}", token
        )
    return Problem(
        WARNING, "rounds-to-zero", f"{token} becomes 0 at a scale of {format_scale(scales[token[0]])}", token
    )
