"""Tells what each operand of a clause is for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from cobkit.base.spec_types import LEFT_OUT, Form, Meaning, Port
from cobkit.bos import syntax
from cobkit.bos.syntax import DECLARED_KINDS, Chain, Clause, Group, Phrase
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.opcodes import OPCODES

VARIABLES = ("local", "static")
VALUES = (*VARIABLES, "piece")


class Operand(NamedTuple):
    token: str
    kinds: tuple[str, ...]
    """Of the symbols that a name here may stand for, the first to be tried first."""
    purpose: str = ""
    """The spec's kind of value, such as angle or port."""
    declares: bool = False
    form: Form | None = None
    """Of the innermost statement or call around it."""
    slot: int = 0


class Slot(NamedTuple):
    name: str
    kind: str
    is_inline: bool


def meaning_on(form: Form, engine: str) -> Meaning | None:
    return next((meaning for meaning in form.meanings if engine in OPCODES[meaning.opcode].engines), None)


def slots_of(form: Form, engine: str) -> list[Slot]:
    slots = [Slot(symbol.lower(), symbol.lower(), symbol == "AXIS") for symbol in form.slots]
    for meaning in [meaning_on(form, engine) or form.meanings[0]] if form.meanings else ():
        opcode = OPCODES[meaning.opcode]
        for kind, slot in zip(opcode.inline, meaning.inline):
            if slot != LEFT_OUT:
                slots[slot] = Slot(kind, kind, True)
        for (name, _), (slot, kind) in zip(opcode.pops, meaning.stack):
            if slot != LEFT_OUT:
                slots[slot] = Slot(name, kind, False)
    return slots


def operands_of(clause: Clause | None, engine: str) -> Iterator[Operand]:
    """In the order of the text."""
    value = Operand("", VALUES, "number")
    if isinstance(clause, syntax.Action):
        yield from _within(clause.phrase, value, engine)
    elif isinstance(clause, syntax.Assign):
        yield Operand(clause.name, VARIABLES)
        yield from _within([] if clause.step else clause.value, value, engine)
    elif isinstance(clause, syntax.If):
        yield from _within(clause.condition, value, engine)
    elif isinstance(clause, syntax.Loop):
        yield from operands_of(clause.first, engine)
        yield from _within(clause.condition or [], value, engine)
        yield from operands_of(clause.step, engine)
    elif isinstance(clause, syntax.Header):
        yield Operand(clause.name, ("script",), declares=True)
        yield from (Operand(name, ("local",), declares=True) for name in clause.parameters)
    elif isinstance(clause, syntax.Declare):
        yield from (Operand(name, (DECLARED_KINDS[clause.keyword],), declares=True) for name in clause.names)
    elif isinstance(clause, syntax.Label):
        yield Operand(clause.name, ("label",), declares=True)


def _within(expr: Any, outer: Operand, engine: str) -> Iterator[Operand]:
    if isinstance(expr, str):
        yield outer._replace(token=expr)
    elif isinstance(expr, Group):
        yield from _within(expr.inner, outer, engine)
    elif isinstance(expr, Phrase) and expr.form.role != "prefix":
        port_kinds: list[str] = []
        for number, (slot, inner) in enumerate(zip(slots_of(expr.form, engine), expr.slots)):
            kinds = (slot.kind,) if slot.is_inline and slot.kind != "value" else VALUES
            purpose = port_kinds.pop(0) if port_kinds else slot.kind
            yield from _within(inner, Operand("", kinds, purpose, False, expr.form, number), engine)
            if slot.kind == "port" and isinstance(inner, str) and isinstance(port := CONSTANTS.get(inner), Port):
                port_kinds = [kind for _, kind in port.arguments]
    else:
        for inner in expr.operands if isinstance(expr, Chain) else expr.slots if isinstance(expr, Phrase) else expr:
            yield from _within(inner, outer, engine)
