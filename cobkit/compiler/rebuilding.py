"""This module tells what replacing a binary would change in the code that nobody edited.

It asks the binary itself how it reads each doubtful place. So it works for a source that no longer matches,
and whichever compiler built the binary.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import Clause
from cobkit.cob.container import Cob
from cobkit.cob.instructions import pushes
from cobkit.compiler.constants import Scales
from cobkit.compiler.differences import DialectDifference, differences
from cobkit.compiler.linker import relocate
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.readings import read, word_of
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.profiles import DIALECTS
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Function, Module, Statement

_LOADS = (opcodes.PUSH_CONST.name, opcodes.PUSH_LOCAL.name, opcodes.PUSH_STATIC.name)
_LEAF = ""

_Shape = tuple[str, ...]
"""A shape has the name of each opcode that computes a statement's values, and _LEAF for a number or a variable."""


class _Pattern(NamedTuple):
    """A pattern describes the code of a statement, but for the numbers of pieces and variables."""

    shape: _Shape
    numbers: tuple[int | None, ...] = ()
    """If there are any, a statement must have these numbers too. None stands for any value."""
    action: str = ""
    """With numbers, this is the statement's own opcode. It is empty for an assignment or a test."""
    slack: int = 0

    def has_numbers_of(self, statement: Statement) -> bool:
        if not self.numbers:
            return True
        if self.action != statement.name and (self.action or not (statement.op.variable_kind or statement.op.label_at)):
            return False
        return all(
            number is None or (node.literal is not None and abs(node.literal - number) <= self.slack)
            for number, node in zip(self.numbers, statement.nodes)
        )


class _CodeCounts:
    """This counts patterns and jumps in a binary, in the script of one name or, for None, in all of them."""

    def __init__(self, module: Module) -> None:
        names = module.cob.script_names
        self._functions = module.functions
        self.by_name = {names[number].lower(): function for function in self._functions for number in function.scripts}
        self._shapes: dict[str | None, dict[_Shape, list[Statement]]] = {}
        self._counts: dict[tuple[object, str | None], int] = {}

    def count(self, pattern: _Pattern, script: str | None) -> int:
        if script not in self._shapes:
            shapes = self._shapes[script] = {}
            for function in self._within(script):
                for statement in function.statements:
                    shapes.setdefault(_shape_of(statement), []).append(statement)
        candidates = self._shapes[script].get(pattern.shape, [])
        return self._remember((pattern, script), lambda: sum(map(pattern.has_numbers_of, candidates)))

    def shared_jumps(self, flow: str, script: str | None) -> int:
        """Counts the branches, or the jumps back, that go where another of their kind goes."""

        def count() -> int:
            statements = [s for function in self._within(script) for s in function.statements if s.flow == flow]
            targets = [s.target for s in statements if flow == "branch" or (s.target or 0) <= s.position]
            return len(targets) - len(set(targets))

        return self._remember((flow, script), count)

    def _remember(self, key: tuple[object, str | None], count: Callable[[], int]) -> int:
        if key not in self._counts:
            self._counts[key] = count()
        return self._counts[key]

    def _within(self, script: str | None) -> list[Function]:
        return self._functions if script is None else [self.by_name[script]]


def changed_meanings(code: ObjectCode, scales: Scales, binary: Cob) -> list[DialectDifference]:
    """Returns the places that the binary runs as another dialect reads them, and that this code would change.

    An expression counts even if a number in it was edited, since its grouping was not. The code must have no errors.
    """
    compilers = [dialect for dialect in DIALECTS.values() if dialect is not code.dialect and not dialect.decompiled]
    suspects = [difference for difference in differences(code, scales, compilers) if difference.changes_meaning]
    if not suspects:
        return []
    old, new = _CodeCounts(lift(binary, code.engine)), _CodeCounts(lift(relocate(code, scales)[0], code.engine))
    blocks = code.program.blocks
    names = {symbol.clause: symbol.name.lower() for symbol in code.symbols.scripts}
    changed: dict[tuple[int, Clause | None], DialectDifference] = {}
    for difference in suspects:
        doubt = difference.doubt
        number = blocks.script_at(doubt.clause)
        if number < 0 or (doubt.clause, doubt.statement) in changed:
            continue
        name = names[blocks.scripts[number]]
        script = name if name in old.by_name and name in new.by_name else None
        if doubt.statement:
            is_changed = _changes_value(difference, doubt.statement, code, scales, old, new, script)
        else:
            # Both faults make a jump go where another one goes.
            flow = "jump" if difference.quirk == "continue_skips_step" else "branch"
            lost = old.shared_jumps(flow, script) - new.shared_jumps(flow, script)
            is_changed = lost > 0 if difference.quirk in difference.dialect.faults else lost < 0
        if is_changed:
            changed[doubt.clause, doubt.statement] = difference
    return list(changed.values())


def repaired_faults(old: Cob, new: Cob, engine: Engine) -> Counter[str]:
    """Counts the faults of old compilers that a binary has and its replacement lacks, by their names in words."""
    return _faults(lift(old, engine)) - _faults(lift(new, engine))


def _faults(module: Module) -> Counter[str]:
    found: Counter[str] = Counter()
    for function in module.functions:
        found["missing return"] += max(len(function.scripts) - 1, 0)
        found["missing return"] += not function.statements or function.code_end in function.targets
        found["stray pop"] += sum(s.name == opcodes.POP_STACK.name and s.needs > 0 for s in function.statements)
    return found


def _changes_value(
    difference: DialectDifference,
    clause: Clause,
    code: ObjectCode,
    scales: Scales,
    old: _CodeCounts,
    new: _CodeCounts,
    script: str | None,
) -> bool:
    target, other = difference.doubt.target, difference.dialect
    mine, theirs = _pattern(clause, target, code.dialect, scales), _pattern(clause, target, other, scales)
    # Folded code looks like any plain number. So its value must agree, unless that compiler is known to be in use.
    is_grouping = not other.folds and not code.dialect.folds
    is_by_shape = mine.shape != theirs.shape and (is_grouping or other.name in (code.built_with or ()))
    if is_by_shape:
        mine, theirs = _Pattern(mine.shape), _Pattern(theirs.shape)

    def is_gained(within: str | None) -> bool:
        return new.count(mine, within) > old.count(mine, within)

    def is_lost(within: str | None) -> bool:
        return old.count(theirs, within) > new.count(theirs, within)

    if old.count(theirs, script) and (is_gained(script) or (is_by_shape and is_grouping and is_lost(script))):
        return True
    # The statement may have moved to another script.
    return is_grouping and is_gained(None) and is_lost(None)


def _pattern(clause: Clause, target: Target, dialect: Dialect, scales: Scales) -> _Pattern:
    reading = read(clause, target._replace(dialect=dialect.name), scales)
    terms = [term for term in reading.terms if not term.opcode or pushes(term.opcode, target.engine)]
    shape = tuple([term.opcode.name if term.opcode else _LEAF for term in terms])
    numbers = tuple([None if term.opcode or term.name else word_of(term.constant, dialect, scales) for term in terms])
    return _Pattern(shape, numbers, reading.action, int(reading.depends_on_scales()))


def _shape_of(statement: Statement) -> _Shape:
    notes = statement.pattern.notes
    if _shape_of not in notes:
        notes[_shape_of] = tuple([_LEAF if n.op.name in _LOADS else n.op.name for n in statement.pattern.nodes[:-1]])
    shape: _Shape = notes[_shape_of]
    return shape
