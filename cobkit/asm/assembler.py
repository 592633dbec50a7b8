"""This module turns a listing into a file."""

# native: code

from __future__ import annotations

from cobkit.asm.columns import has_columns, restore_layout, strip_columns
from cobkit.asm.lines import ListingLine, parse_lines
from cobkit.asm.listing_map import ListingMap
from cobkit.base import limits
from cobkit.base.diagnostics import (
    ERROR,
    WARNING,
    Diagnostic,
    Problem,
    Quota,
    did_you_mean,
    raise_errors,
    refusal,
)
from cobkit.base.light_typing import Any, final
from cobkit.base.settings import Settings, default_engine
from cobkit.base.spec_types import Engine
from cobkit.base.text import unify_line_ends
from cobkit.cob.constants import constant_value
from cobkit.cob.container import DEFAULT_VERSION, SOUND_VERSION, Cob
from cobkit.cob.directives import unquote
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.builder import Builder, sound_table_problem


class AssembledUnit:
    """An AssembledUnit is the file that a listing gives, with its engine, its source map and any warnings."""

    def __init__(self, cob: Cob, engine: Engine, source_map: ListingMap, diagnostics: tuple[Diagnostic, ...]) -> None:
        self.cob = cob
        self.engine = engine
        self.source_map = source_map
        self.diagnostics = diagnostics


def assemble(text: str, path: str, settings: Settings, is_checked: bool = True) -> AssembledUnit:
    """Assembles a listing, cobkit's or kbot's. Raises CobkitError if the listing is wrong.

    Unless it `is_checked`, nothing is said about what the engine would fault on.
    """
    text = unify_line_ends(text)
    texts = text.split("\n", limits.SOURCE_LINES)
    if len(texts) > limits.SOURCE_LINES:
        raise refusal(path, f"the file is longer than the limit of {limits.SOURCE_LINES} lines")
    # Most listings have no mistake, and so no columns either.
    lines, errors = parse_lines(texts, 1)
    offsets: list[int | None] = []
    if errors:
        bare, offsets = strip_columns(text) if has_columns(text) else (texts, offsets)
        lines, errors = parse_lines(bare, limits.ERRORS + 1)

    stated = {line.directive[0]: line.directive[1] for line in lines if line.directive is not None}
    if not stated.keys() & {"script", "version", "statics"}:
        raise refusal(path, "this is not a listing: it has no '.script' line")
    chosen = DEFAULT_VERSION if settings.cob_version is None else settings.cob_version
    version: int = stated.get("version", [chosen])[0]
    engine = ENGINES[stated.get("engine", [settings.engine])[0] or default_engine(version).name]

    has_offsets = any(offsets)
    missing = 0
    if has_offsets and "data" not in stated and not any([line.label for line in lines]):
        missing = min(restore_layout(lines, offsets), limits.CODE_WORDS)
    source_map = ListingMap(path, texts, lines, missing)
    assembler = _Assembler(source_map, version, engine)
    if has_offsets and "sound_name" in stated:
        # kbot's listings do not say so, but it writes Kingdoms files as the retail ones are.
        assembler.builder.apply("field10", ("sound_names",))
    if missing:
        assembler.builder.code += [0] * missing
        message = f"the listing lacks the {missing} words before its first script; they become zeros"
        assembler.report(Problem(WARNING, "missing-code", message), None)
    cob = assembler.run(lines, is_checked)
    return AssembledUnit(cob, engine, source_map, raise_errors(assembler.diagnostics, settings.strict))


@final
class _Assembler:
    def __init__(self, source_map: ListingMap, version: int, engine: Engine) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._map = source_map
        self._version = version
        self._engine = engine
        self._quota = Quota()
        self._errors = 0
        self._index = -1
        self._pieces: dict[str, int] = {}
        self._lower_pieces: dict[str, int] = {}
        self.builder = Builder(self.report)

    def run(self, lines: list[ListingLine], is_checked: bool) -> Cob:
        builder = self.builder
        code = builder.code
        for index, line in enumerate(lines):
            if line.is_plain and not line.names:
                code.extend(line.words)
                continue
            self._index = index
            if line.label:
                builder.label(line.label)
            if line.problem is not None:
                self.report(line.problem, None)
            if line.directive is not None:
                self._obey(line.directive[0], line.directive[1])
            start = len(code)
            code.extend(line.words)
            for offset, kind, name in line.names:
                code[start + offset] = self._resolve(kind, name, start + offset)
        self._index = -1
        builder.link()
        cob = builder.finish(self._version)
        if is_checked and not self._errors:
            builder.check(cob, self._engine, lambda position: lines[self._map.line_index(position)].is_raw)
        builder.release()
        return cob

    def report(self, problem: Problem, position: int | None) -> None:
        if message := self._quota.admit(problem.severity, problem.rule, problem.message):
            span = self._map.span_of(self._index if position is None else self._map.line_index(position), problem.token)
            self.diagnostics.append(Diagnostic(problem.severity, problem.rule, message, span))
        if problem.severity == ERROR:
            self._errors += 1
            if self._errors > limits.ERRORS:
                raise_errors(self.diagnostics)

    def _obey(self, name: str, arguments: tuple[Any, ...]) -> None:
        builder = self.builder
        if name == "sound_name" and self._version != SOUND_VERSION:
            self.report(sound_table_problem(self._version), None)
        elif name == "script":
            builder.begin_script(arguments[0], self._engine)
        elif name == "piece":
            self._pieces.setdefault(arguments[0], len(builder.pieces))
            self._lower_pieces.setdefault(arguments[0].lower(), len(builder.pieces))
            builder.pieces.append(arguments[0])
        elif name == "statics":
            builder.static_count = arguments[0]
        elif name == "unchecked":
            builder.unchecked.add(len(builder.scripts) - 1)
        elif name == "banner" or (name not in ("version", "engine") and not builder.apply(name, arguments)):
            builder.error(f"'.{name}' belongs in BOS source, not in a listing")

    def _resolve(self, kind: str, name: str, position: int) -> int:
        builder = self.builder
        if kind == "piece":
            number = self._pieces[name] if name in self._pieces else self._lower_pieces.get(name.lower(), -1)
            if number >= 0:
                return number
            builder.error(f"unknown piece '{name}'{did_you_mean(name, self._pieces)}", name)
        elif kind in ("script", "label"):
            builder.refer(position, kind, name)
        elif kind == "value" and name in CONSTANTS:
            value, problem = constant_value(name, self._engine)
            if problem:
                self.report(problem, None)
            return value
        elif kind == "sound" and self._version != SOUND_VERSION:
            self.report(sound_table_problem(self._version), None)
        elif kind == "sound":
            try:
                return builder.sound_number(unquote(name))
            except ValueError as error:
                builder.error(str(error), name)
        else:
            hint = did_you_mean(name, CONSTANTS) if kind == "value" else ""
            builder.error(f"expected a number, found '{name}'{hint}", name)
        return 0
