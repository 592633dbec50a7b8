"""This module tells whether two dialects give a clause the same value."""

# native: source

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from cobkit.base.light_typing import Any, final
from cobkit.base.memo import memoize
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import Opcode
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import AssignClause, Clause
from cobkit.cob.instructions import compute, wrap
from cobkit.compiler.constants import Scales, is_nonzero_literal
from cobkit.compiler.folding import INTEGER_RUN, has_scaled_literal
from cobkit.compiler.lowering import Template, Term, lower
from cobkit.compiler.object_code import Quirk
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.forms import FORMS, SPELLINGS
from cobkit.generated.profiles import DIALECTS

_LONGEST_TEXT = 120
_MOST_TERMS = 500
"""A longer clause is compared term by term, since its normal form would take quadratic time."""


@final
class _Value:
    """A value is an expression in a normal form, which is the same for groupings that cannot differ."""

    __slots__ = ("family", "form", "number", "parts", "text")

    def __init__(self, form: list[Any], text: str, number: int | None = None) -> None:
        self.form = form
        self.text = text if len(text) < _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
        self.number = number
        """This is its value, if it is a constant."""
        self.family: Opcode | None = None
        """This associative operator joins the parts."""
        self.parts: list[tuple[int, _Value]] = []
        """Each has a sign."""


@final
class ClauseReading:
    """A reading is what one dialect makes of a clause. Make one with `read`."""

    __slots__ = ("action", "form", "template", "terms", "text")

    def __init__(self, template: Template, terms: list[Term], action: str, form: list[Any], text: str) -> None:
        self.template = template
        self.terms = terms
        self.action = action
        """This is the name of a statement's own opcode."""
        self.form = form
        """This is the normal form of its values."""
        self.text = text

    def has_values_of(self, other: ClauseReading, is_exact: bool = False) -> bool:
        """Tells whether both compute the same values. Unless `is_exact`, `[x]` and `<x>` may round either way."""
        if len(self.form) != len(other.form):
            return False
        slack = 1 if not is_exact and self.depends_on_scales() else 0
        for mine, theirs in zip(self.form, other.form):
            if mine != theirs and not (
                isinstance(mine, int) and isinstance(theirs, int) and abs(mine - theirs) <= slack
            ):
                return False
        return True

    def depends_on_scales(self) -> bool:
        """Tells whether it has an `[x]` or an `<x>`."""
        return any([has_scaled_literal(term.constant) for term in self.terms])

    def is_unreadable_in(self, dialect: Dialect) -> bool:
        """Tells whether a compiler has no spelling at all for one of its operators."""
        for term in self.terms:
            if term.opcode and term.opcode.pushes:
                keywords = [FORMS[number].keyword for number in SPELLINGS.get(term.opcode.name, ())]
                if keywords and all([keyword in dialect.lacks or keyword.startswith("__") for keyword in keywords]):
                    return True
        return False


def read(clause: Clause, target: Target, scales: Scales | None) -> ClauseReading:
    """Reads a clause. Without scales, each `[x]` and `<x>` but zero is an unknown value."""
    terms: list[Term] = []
    template = lower(clause, target, terms)
    action = ""
    stack: list[_Value] = []
    for term in terms:
        if term.opcode is None:
            stack.append(_leaf(term, DIALECTS[target.dialect], scales))
        elif term.opcode.pushes:
            operands = stack[len(stack) - term.count :]
            del stack[len(stack) - term.count :]
            text = _text(term.opcode, operands)
            is_short = len(terms) <= _MOST_TERMS
            stack.append(_applied(term.opcode, operands, text, target.engine) if is_short else _Value([], text))
        else:
            action = term.opcode.name
    text = ", ".join([_bare(value) for value in stack])
    if isinstance(clause, AssignClause):
        text = f"{clause.name} = {text}"
    form = [item for value in stack for item in value.form] if len(terms) <= _MOST_TERMS else template.words
    return ClauseReading(template, terms, action, form, text)


def regrouped(clause: Clause, template: Template, target: Target) -> Template:
    """Returns the code in the order of the compiler that the dialect groups like, if no scale can tell them apart."""
    other = target._replace(dialect=DIALECTS[target.dialect].groups_like)
    theirs = lower(clause, other)
    if theirs.words == template.words or sorted(map(str, theirs.words)) != sorted(map(str, template.words)):
        return template
    mine = read(clause, target, None)
    if mine.is_unreadable_in(DIALECTS[other.dialect]) or not mine.has_values_of(read(clause, other, None), True):
        return template
    # The names keep the meanings that the own dialect gave them.
    theirs.fixups = [(at, kind, name) for (at, _, _), (_, kind, name) in zip(theirs.fixups, template.fixups)]
    return theirs


Found = tuple[tuple[str, Quirk, str, str], ...]
"""Each item has the name of a dialect, a quirk, what the compiler that is not cobkit does, and advice."""


@lru_cache(16)
def statement_differences(target: Target, dialects: tuple[str, ...], scales: Scales) -> Callable[[Clause], Found]:
    """Returns a function that compares a clause. It remembers its results, as units share most of their lines."""
    differing = _differing_targets(target, dialects)

    def compare(clause: Clause) -> Found:
        found = []
        for other in differing(clause):
            if difference := _compare(clause, target, other, scales):
                found.append((other.dialect, difference[0], difference[1], ""))
        return tuple(found)

    return memoize(compare)


@lru_cache(16)
def _differing_targets(target: Target, dialects: tuple[str, ...]) -> Callable[[Clause], list[Target]]:
    """Returns a function that tells in which dialects a clause has other words. That does not depend on the scales."""
    others = [target._replace(dialect=name) for name in dialects]
    folds_floats = any([DIALECTS[name].folds == "leading_literals" for name in (target.dialect, *dialects)])

    def differing(clause: Clause) -> list[Target]:
        template = lower(clause, target)
        # Single operators on plain numbers have one value everywhere, unless they are folded in floating point.
        if not (template.may_regroup or template.has_odd_part or folds_floats):
            return []
        return [other for other in others if lower(clause, other).words != template.words]

    return memoize(differing)


def _compare(clause: Clause, target: Target, other: Target, scales: Scales) -> tuple[Quirk, str] | None:
    mine, theirs = read(clause, target, scales), read(clause, other, scales)
    if mine.is_unreadable_in(DIALECTS[other.dialect]):
        return None
    is_default = target.dialect == DEFAULT_DIALECT.name
    foreign, usual = (theirs, mine) if is_default else (mine, theirs)
    if not mine.has_values_of(theirs):
        return "value", f"compiles this as `{foreign.text}`, not as `{usual.text}`"
    if mine.action != theirs.action:
        return "opcode", f"compiles this as `{foreign.action}`, not as `{usual.action}`"
    if foreign.template.has_stray_word and not usual.template.has_stray_word:
        return "opcode", "puts a stray word after this, which ends the thread"
    return None


def word_of(constant: Any, dialect: Dialect, scales: Scales) -> int:
    """Returns the word that a dialect makes of a term's constant."""
    if isinstance(constant, int):
        return constant
    if isinstance(constant, tuple) and constant[0] != INTEGER_RUN:
        # What is folded in floating point is rounded once, at the end, in that compiler's own way.
        scales = scales._replace(rounding=dialect.rounding)
    return wrap(scales.value_of(constant))


def _leaf(term: Term, dialect: Dialect, scales: Scales | None) -> _Value:
    constant = term.constant
    if term.name:
        return _Value([term.name.lower()], term.name)
    if scales is not None:
        number = word_of(constant, dialect, scales)
        return _constant(number, constant if isinstance(constant, str) else str(number))
    if is_nonzero_literal(constant):
        return _Value([constant], constant)
    return _constant(constant if isinstance(constant, int) else 0, str(constant))


def _constant(number: int, text: str) -> _Value:
    return _Value([number], text, number)


def _applied(opcode: Opcode, operands: list[_Value], text: str, engine: str) -> _Value:
    numbers = [operand.number for operand in operands if operand.number is not None]
    if len(numbers) == len(operands) == len(opcode.pops) and (number := compute(opcode, engine, *numbers)) is not None:
        return _constant(number, text)
    if len(operands) != 2 or not (opcode.associative or opcode is opcodes.SUB):
        return _Value([opcode.name + "(", *[item for operand in operands for item in operand.form], ")"], text)
    family = opcodes.ADD if opcode is opcodes.SUB else opcode
    parts: list[tuple[int, _Value]] = []
    total: int | None = None
    for operand, outer in zip(operands, (1, -1 if opcode is opcodes.SUB else 1)):
        for inner, part in operand.parts if operand.family is family else [(1, operand)]:
            if part.number is None:
                parts.append((outer * inner, part))
            else:
                # Constants merge, since one compiler may have folded some of them.
                signed = wrap(outer * inner * part.number)
                total = signed if total is None else compute(family, engine, total, signed)
    if total is not None:
        parts.append((1, _constant(total, "")))
    value = _Value([family.name + "("], text)
    for sign, part in parts:
        value.form += ["+" if sign > 0 else "-", *part.form]
    value.form.append(")")
    value.family, value.parts = family, parts
    return value


def _text(opcode: Opcode, operands: list[_Value]) -> str:
    form = FORMS[SPELLINGS[opcode.name][0]]
    texts = [operand.text for operand in operands]
    if form.role == "infix":
        return "(" + f" {form.keyword} ".join(texts) + ")"
    if form.role == "prefix":
        return form.template.format(*texts, "")
    if opcode is opcodes.GET_UNIT_VALUE:
        return f"({form.template.format(*texts)})"
    return f"{form.keyword}({', '.join([_bare(operand) for operand in operands])})"


def _bare(value: _Value) -> str:
    return value.text[1:-1] if value.text.startswith("(") and value.text.endswith(")") else value.text
