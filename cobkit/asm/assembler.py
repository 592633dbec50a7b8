"""From a listing to a file."""

# native: code

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from operator import attrgetter

from cobkit.asm.columns import has_columns, restore_layout, strip_columns
from cobkit.asm.lines import Line, parse_line
from cobkit.base import limits
from cobkit.base.diagnostics import (
    ERROR,
    WARNING,
    Diagnostic,
    Problem,
    Quota,
    Span,
    did_you_mean,
    raise_errors,
    refusal,
)
from cobkit.base.light_typing import Any
from cobkit.base.settings import Settings, default_engine
from cobkit.base.text import unify_line_ends
from cobkit.cob.constants import constant_value
from cobkit.cob.container import DEFAULT_VERSION, SOUND_VERSION, Cob
from cobkit.cob.directives import unquote
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.builder import Builder, sound_table_problem

_BATCH = 1000


class Assembly:
    """An assembled listing. Raises CobkitError if the listing is wrong."""

    def __init__(self, text: str, path: str, settings: Settings) -> None:
        self.path = path
        self._diagnostics: list[Diagnostic] = []
        self._quota = Quota()
        self._errors = 0
        self._directives: dict[str, list[int]] = {}
        self._lower_pieces: dict[str, int] = {}
        self._builder = builder = Builder(self._report)
        self._pieces: dict[str, int] = {}
        self._number = 0
        self._starts: list[int] = []
        text = unify_line_ends(text)
        if text.count("\n") >= limits.SOURCE_LINES:
            raise refusal(path, f"the file is longer than the limit of {limits.SOURCE_LINES} lines")
        self.texts = texts = text.split("\n")
        offsets: list[int | None] = []
        if has_columns(text):
            texts, offsets = strip_columns(text)
        self._lines = lines = _parse_lines(texts)

        stated = dict(filter(None, map(attrgetter("directive"), lines)))
        if "script" not in stated and not stated.keys() & {"version", "statics"}:
            raise refusal(path, "this is not a listing: it has no '.script' line")
        chosen = DEFAULT_VERSION if settings.cob_version is None else settings.cob_version
        self._version: int = stated.get("version", [chosen])[0]
        self.engine = ENGINES[stated.get("engine", [settings.engine])[0] or default_engine(self._version).name]
        self._missing_words = 0
        if any(offsets):
            self._follow_kbot(offsets, "sound_name" in stated)

        self._assemble()
        builder.link()
        self.cob: Cob = builder.finish(self._version)
        if not any(diagnostic.severity == ERROR for diagnostic in self._diagnostics):
            builder.check(self.cob, self.engine, lambda position: lines[self._line_at(position)].is_raw)
        builder.release()
        self.diagnostics = raise_errors(self._diagnostics, settings.strict)

    def span_at(self, position: int) -> Span:
        return self._span(self._line_at(position), "")

    def directive_span(self, name: str, ordinal: int) -> Span:
        numbers = self._directives.get(name, [])
        return self._span(numbers[ordinal] if ordinal < len(numbers) else -1, "")

    def _follow_kbot(self, offsets: list[int | None], has_sounds: bool) -> None:
        if has_sounds:
            self._builder.apply("field10", ("sound_names",))
        if not any(line.label or (line.directive and line.directive[0] == "data") for line in self._lines):
            self._missing_words = min(restore_layout(self._lines, offsets), limits.CODE_WORDS)
        if self._missing_words:
            self._builder.code += [0] * self._missing_words
            message = f"the listing lacks the {self._missing_words} words before its first script; they become zeros"
            self._diagnostics.append(Diagnostic(WARNING, "missing-code", message, Span(self.path)))

    def _assemble(self) -> None:
        code = self._builder.code
        for number, line in enumerate(self._lines):
            if line.is_plain:
                code += line.words
                continue
            self._number = number
            if line.label or line.problem or line.directive:
                self._obey(line)
            start = len(code)
            code += line.words
            for offset, kind, name in line.names:
                is_known = kind == "piece" and name in self._pieces
                code[start + offset] = self._pieces[name] if is_known else self._resolve(kind, name, start + offset)
        self._number = -1

    def _obey(self, line: Line) -> None:
        if line.label:
            self._builder.label(line.label)
        if line.problem:
            self._report(line.problem, None)
        if line.directive:
            self._directives.setdefault(line.directive[0], []).append(self._number)
            self._direct(*line.directive)

    def _direct(self, name: str, arguments: tuple[Any, ...]) -> None:
        builder = self._builder
        if name == "sound_name" and self._version != SOUND_VERSION:
            self._report(sound_table_problem(self._version), None)
        elif name == "script":
            builder.begin_script(arguments[0], self.engine)
        elif name == "piece":
            self._pieces.setdefault(arguments[0], len(builder.pieces))
            self._lower_pieces.setdefault(arguments[0].lower(), len(builder.pieces))
            builder.pieces.append(arguments[0])
        elif name == "statics":
            builder.static_count = arguments[0]
        elif name == "unchecked":
            builder.unchecked.add(len(builder.scripts) - 1)
        elif name not in ("version", "engine") and not builder.apply(name, arguments):
            builder.error(f"'.{name}' belongs in BOS source, not in a listing")

    def _resolve(self, kind: str, name: str, position: int) -> int:
        builder = self._builder
        if kind in ("script", "label"):
            builder.refer(position, kind, name)
        elif kind == "value" and name in CONSTANTS:
            value, problem = constant_value(name, self.engine)
            if problem:
                self._report(problem, None)
            return value
        elif kind == "sound" and self._version != SOUND_VERSION:
            self._report(sound_table_problem(self._version), None)
        elif kind == "sound":
            try:
                return builder.sound_number(unquote(name))
            except ValueError as error:
                builder.error(str(error), name)
        elif kind == "piece":
            number = self._lower_pieces.get(name.lower())
            if number is not None:
                return self._pieces.setdefault(name, number)
            builder.error(f"unknown piece '{name}'{did_you_mean(name, self._pieces)}", name)
        else:
            hint = did_you_mean(name, CONSTANTS) if kind == "value" else ""
            builder.error(f"expected a number, found '{name}'{hint}", name)
        return 0

    def _line_at(self, position: int) -> int:
        self._starts = self._starts or list(accumulate(map(_size, self._lines[:-1]), initial=self._missing_words))
        return max(bisect_right(self._starts, position) - 1, 0)

    def _span(self, number: int, token: str) -> Span:
        if number < 0:
            return Span(self.path)
        text = self.texts[number]
        token = token if token and token in text else text.strip()
        return Span(self.path, number + 1, text.rfind(token) + 1, len(token), text)

    def _report(self, problem: Problem, position: int | None) -> None:
        if message := self._quota.admit(problem.severity, problem.rule, problem.message):
            span = self._span(self._number if position is None else self._line_at(position), problem.token)
            self._diagnostics.append(Diagnostic(problem.severity, problem.rule, message, span))
        self._errors += problem.severity == ERROR
        if self._errors > limits.ERRORS:
            raise_errors(self._diagnostics)


def _parse_lines(texts: list[str]) -> list[Line]:
    """Up to a little past the last error that is reported, since each costs a search for a hint."""
    lines: list[Line] = []
    errors = 0
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        if errors > limits.ERRORS:
            batch = [text if text.startswith(".script ") else "" for text in batch]
        lines += map(parse_line, batch)
        problems = filter(None, map(attrgetter("problem"), lines[start:]))
        errors += len([problem for problem in problems if problem.severity == ERROR])
    return lines


def _size(line: Line) -> int:
    if line.directive and line.directive[0] == "data":
        return (len(line.directive[1][0]) + 3) // 4
    return len(line.words)
