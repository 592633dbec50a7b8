"""Fills templates and strings them together: declarations, statements and verbatim lines."""

# native: source

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from cobkit.base.diagnostics import Problem
from cobkit.base.memo import memoize
from cobkit.bos.program import Program
from cobkit.bos.syntax import DECLARED_KINDS, Clause, Declare, Verbatim
from cobkit.cob.container import SOUND_VERSION
from cobkit.cob.directives import as_stored, parse_directive, unquote
from cobkit.compiler.dialect_check import compare
from cobkit.compiler.lowering import Template, lower
from cobkit.compiler.reporter import Reporter
from cobkit.compiler.scope import Scope, Symbol
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.ir.builder import Builder, sound_table_problem

_SETTINGS = ("version", "engine", "dialect", "linear_scale", "angular_scale", "angle_units")
# kbot lets a source keep the `.statics` and `.piece` lines of a listing.
_HANDLED_ELSEWHERE = {*_SETTINGS, "unchecked", "statics", "piece"}


class _Stamp:
    """A finished template. A game has tens of thousands, so it is as small as can be."""

    __slots__ = ("gaps", "unusual", "words")

    def __init__(self, template: Template) -> None:
        self.words = tuple(template.words)
        self.gaps = _shared(tuple(template.gaps))
        self.unusual = template if template.problems or template.ends or not template.is_plain else None


@memoize
def _shared(gaps: tuple[tuple[int, str, str], ...]) -> tuple[tuple[int, str, str], ...]:
    return gaps


@lru_cache(16)
def _stamps(target: Target) -> Callable[[Clause], _Stamp]:
    @memoize
    def stamp_of(clause: Clause) -> _Stamp:
        template = lower(clause, target)
        if template.is_doubtful and not template.problems:
            compare(clause, template, target)
        return _Stamp(template)

    return stamp_of


class Emitter:
    def __init__(self, program: Program, target: Target, version: int) -> None:
        self.program = program
        self.version = version
        self.dialect = DIALECTS[target.dialect]
        self.engine = ENGINES[target.engine]
        self.reporter = Reporter(program)
        self.diagnostics = self.reporter.diagnostics
        self.builder = Builder(self.reporter.report)
        self.code = self.builder.code
        self.scope = Scope(self.engine, self.reporter.report)
        self.scripts: list[Symbol] = []
        self.locals: list[list[Symbol]] = []
        """By script."""
        self.parameter_counts: list[int] = []
        self.is_reached = True
        self.needs_check = False
        self.longest = 0
        """The most words in one statement, which bounds its use of the stack."""
        self.stored_names: dict[tuple[str, str], str] = {}
        self._target = target
        self.set_unchecked(False)

    def set_unchecked(self, is_unchecked: bool) -> None:
        self._stamp_of = _stamps(self._target._replace(is_unchecked=True) if is_unchecked else self._target)
        self.scope.is_lenient = is_unchecked or self.dialect.decompiled

    def report(self, problem: Problem, position: int | None = None) -> None:
        self.reporter.report(problem, position)

    def emit(self, clause: Clause) -> None:
        stamp = self._stamp_of(clause)
        code = self.code
        start = len(code)
        code += stamp.words
        for offset, kind, name in stamp.gaps:
            piece = self.scope.pieces.get(name) if kind == "piece" else None
            if piece is None:
                self._fill(start + offset, kind, name)
            else:
                code[start + offset] = piece
        if len(stamp.words) > self.longest:
            self.longest = len(stamp.words)
        if template := stamp.unusual:
            self.is_reached &= not template.ends
            self.needs_check |= not template.is_plain
            for problem in template.problems:
                self.report(problem)

    def _fill(self, position: int, kind: str, name: str) -> None:
        code, scope = self.code, self.scope
        if kind == "load":
            code[position], code[position + 1] = scope.loads.get(name) or scope.load(name)
        elif kind == "store":
            code[position], code[position + 1] = scope.store(name)
        elif kind == "constant":
            code[position], code[position + 1] = scope.load(name, prefers_constant=True)
        elif kind == "value":
            code[position] = scope.constant(name) if name in CONSTANTS else scope.number("piece", name)
        elif kind == "sound":
            code[position] = self._sound(name)
        elif kind not in ("script", "label"):
            code[position] = scope.number(kind, name)
        else:
            number = scope.numbered(kind, name) if kind == "script" and scope.is_lenient else None
            self.builder.refer(position, kind, name, number)

    def _sound(self, token: str) -> int:
        if token[0] != '"':
            return self.scope.number("sound", token)
        if self.version != SOUND_VERSION:
            self.report(sound_table_problem(self.version))
        try:
            return self.builder.sound_number(unquote(token) if self.dialect.decompiled else as_stored(token[1:-1]))
        except ValueError as error:
            self.builder.error(str(error), token)
            return 0

    def declare(self, clause: Declare) -> None:
        kind = DECLARED_KINDS[clause.keyword]
        builder = self.builder
        for name in clause.names:
            self.scope.declare(kind, name, self.reporter.clause, len(builder.sounds) if kind == "sound" else None)
            if kind == "local":
                self.code.append(opcodes.STACK_ALLOC.word)
            elif kind == "static":
                builder.static_count += 1
            elif kind == "piece":
                builder.pieces.append(name)
            else:
                self._direct("sound_name", (name,))

    def verbatim(self, clause: Verbatim) -> bool:
        """True for the marker `.unchecked`, which concerns the script around or after it."""
        if clause.text.lstrip().startswith("."):
            try:
                name, arguments = parse_directive(clause.text)
            except ValueError as error:
                self.builder.error(str(error))
                return False
            self._direct(name, arguments)
            return name == "unchecked"
        from cobkit.asm.lines import parse_line

        line = parse_line(clause.text)
        if line.label:
            self.builder.label(line.label)
        if line.problem:
            self.report(line.problem)
        start = len(self.code)
        self.code += line.words
        for offset, kind, name in line.names:
            self._fill(start + offset, kind, name)
        opcode = opcodes.RETURN.word
        self.is_reached = line.words[:1] != (opcode,) if line.words else self.is_reached or bool(line.label)
        self.needs_check = True
        return False

    def _direct(self, name: str, arguments: tuple[str, ...]) -> None:
        if name == "sound_name" and self.version != SOUND_VERSION:
            self.report(sound_table_problem(self.version))
        elif name in ("piece_name", "script_name"):
            self.stored_names[name.removesuffix("_name"), arguments[0].lower()] = arguments[1]
        elif name not in _HANDLED_ELSEWHERE and not self.builder.apply(name, arguments):
            self.builder.error(f"'.{name}' belongs in a listing, not in BOS source")
