"""This module fills in templates and joins them: declarations, statements and verbatim lines."""

# native: source

from __future__ import annotations

from functools import lru_cache

from cobkit.base.diagnostics import Problem
from cobkit.base.light_typing import final
from cobkit.bos.clauses import DECLARED_KINDS, Clause, DeclareClause, VerbatimClause
from cobkit.bos.program import Program
from cobkit.cob.container import SOUND_VERSION
from cobkit.cob.directives import as_stored, parse_directive, unquote
from cobkit.compiler.lowering import Template, lower
from cobkit.compiler.object_code import Doubt
from cobkit.compiler.readings import regrouped
from cobkit.compiler.reporter import Reporter
from cobkit.compiler.scope import Scope
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.ir.builder import Builder, sound_table_problem

_SETTINGS = ("version", "engine", "dialect", "linear_scale", "angular_scale", "angle_units")
# kbot lets a source keep the `.statics` and `.piece` lines of a listing.
_HANDLED_ELSEWHERE = {*_SETTINGS, "unchecked", "statics", "piece"}


@final
class _Packed:
    """This is a finished template. A game has tens of thousands, so it is as small as can be."""

    __slots__ = ("fixups", "other", "relocations", "target", "unusual", "words")

    def __init__(self, template: Template, target: Target) -> None:
        self.target = target
        self.other: _Packed | None = None
        """This is the same clause, for another target."""
        self.words = tuple(template.words)
        self.fixups = tuple(template.fixups)
        self.relocations = tuple(template.relocations)
        is_usual = template.is_plain and not (template.ends or template.is_doubtful)
        self.unusual = None if is_usual and not template.problems and not template.folded_names else template


def _template_of(clause: Clause, target: Target) -> Template:
    template = lower(clause, target)
    if template.is_doubtful and template.may_regroup:
        dialect = DIALECTS[target.dialect]
        if dialect.groups_like in dialect.compare_with:
            return regrouped(clause, template, target)
    return template


@lru_cache(64)
def _interned(target: Target) -> Target:
    """Returns one object for equal targets, which is quick to compare."""
    return target


@final
class Emitter:
    """An emitter holds the code and the tables of a unit while it is translated."""

    def __init__(self, program: Program, target: Target, version: int) -> None:
        self.program = program
        self.target = self._in_any_dialect = target
        self.version = version
        self.dialect = DIALECTS[target.dialect]
        self.engine = ENGINES[target.engine]
        self.reporter = Reporter(program)
        self.builder = Builder(self.reporter.report)
        self.code = self.builder.code
        self.relocations: list[int] = []
        """These are the positions of the scaled constants."""
        self.scope = Scope(self.engine, self.reporter.report)
        self.doubts: list[Doubt] = []
        self.is_reached = True
        self.needs_check = False
        self.longest = 0
        """This is the most words in one statement, which bounds its use of the stack."""
        self.stored_names: dict[tuple[str, str], str] = {}
        self.lua_calls: list[tuple[int, str]] = []
        """Each has the position of an operand, and the name of the Lua function that it stands for."""
        self.set_unchecked(False)

    def set_unchecked(self, is_unchecked: bool) -> None:
        """Starts or ends a stretch that compiles as it is written, even where the engine would fail on it."""
        self.target = _interned(self.target._replace(is_unchecked=is_unchecked))
        self._in_any_dialect = _interned(self.target._replace(dialect=""))
        self.scope.is_lenient = is_unchecked or self.dialect.decompiled

    def _packed(self, clause: Clause) -> _Packed:
        first = clause.compiled
        latest = packed = first if isinstance(first, _Packed) else None
        while packed is not None and packed.target is not self._in_any_dialect and packed.target is not self.target:
            packed = packed.other
        if packed is None:
            template = _template_of(clause, self.target)
            packed = _Packed(template, self.target if template.needs_dialect else self._in_any_dialect)
            packed.other = latest
            clause.compiled = packed
        return packed

    def report(self, problem: Problem) -> None:
        """Reports a problem with the present clause."""
        self.reporter.report(problem)

    def names_in(self, clause: Clause) -> list[str]:
        """Returns the names that a statement or a test uses."""
        return [name for _, _, name in self._packed(clause).fixups]

    def emit(self, clause: Clause) -> None:
        """Adds the code of a statement, or of the test of an `if` or a loop."""
        known = clause.compiled
        packed = known if isinstance(known, _Packed) and known.target is self._in_any_dialect else self._packed(clause)
        if packed.unusual is not None:
            packed = self._prepare(clause, packed, packed.unusual)
        code = self.code
        start = len(code)
        code.extend(packed.words)
        for offset, kind, name in packed.fixups:
            piece = self.scope.pieces.get(name) if kind == "piece" else None
            if piece is None:
                self._fill(start + offset, kind, name)
            else:
                code[start + offset] = piece
        for offset in packed.relocations:
            self.relocations.append(start + offset)
        if len(packed.words) > self.longest:
            self.longest = len(packed.words)

    def declare(self, clause: DeclareClause) -> None:
        """Declares names. It does not reserve the stack slots of local variables."""
        kind = DECLARED_KINDS[clause.keyword]
        builder = self.builder
        for name in clause.names:
            self.scope.declare(kind, name, self.reporter.clause, len(builder.sounds) if kind == "sound" else None)
            if kind == "static":
                builder.static_count += 1
            elif kind == "piece":
                builder.pieces.append(name)
            elif kind == "sound":
                self._obey("sound_name", (name,))

    def verbatim(self, clause: VerbatimClause) -> bool:
        """Adds a line in the syntax of listings. It returns true for `.unchecked`, which the caller must obey."""
        if clause.text.lstrip().startswith("."):
            try:
                name, arguments = parse_directive(clause.text)
            except ValueError as error:
                self.builder.error(str(error))
                return False
            self._obey(name, arguments)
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
        if line.words:
            self.is_reached = line.words[0] != opcodes.RETURN.word
        elif line.label:
            self.is_reached = True
        self.needs_check = True
        return False

    def _prepare(self, clause: Clause, packed: _Packed, template: Template) -> _Packed:
        target = self.target
        numbers = [(name, self.scope.piece_value(name)) for name in template.folded_names]
        if pieces := [(name, number) for name, number in numbers if number is not None]:
            target = target._replace(pieces=tuple(dict.fromkeys(pieces)))
            packed = _Packed(_template_of(clause, target), target)
            template = packed.unusual or template
        self.is_reached &= not template.ends
        self.needs_check |= not template.is_plain
        for problem in template.problems:
            self.report(problem)
        if template.is_doubtful:
            self.doubts.append(Doubt(self.reporter.clause, target, clause))
        return packed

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
        elif kind == "piece_sum":
            if not 0 <= code[position] < len(self.builder.pieces):
                self.builder.error(f"this sum is {code[position]}, and no piece has that number")
        elif kind == "lua":
            self.lua_calls.append((position, name))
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

    def _obey(self, name: str, arguments: tuple[str, ...]) -> None:
        if name == "sound_name" and self.version != SOUND_VERSION:
            self.report(sound_table_problem(self.version))
        elif name in ("piece_name", "script_name"):
            self.stored_names[name.removesuffix("_name"), arguments[0].lower()] = arguments[1]
        elif name not in _HANDLED_ELSEWHERE and not self.builder.apply(name, arguments):
            self.builder.error(f"'.{name}' belongs in a listing, not in BOS source")
