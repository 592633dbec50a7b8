"""This module tells what each operand of a command is for."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import LEFT_OUT, Form, Meaning
from cobkit.generated.opcodes import OPCODES


class OperandSlot(NamedTuple):
    """This is one operand of a spelling. An inline one is stored in the instruction, so it must be known early."""

    name: str
    kind: str
    is_inline: bool


def meaning_on(form: Form, engine: str) -> Meaning | None:
    """Returns the meaning that a spelling has on an engine, or None if the engine lacks it."""
    return next((meaning for meaning in form.meanings if engine in OPCODES[meaning.opcode].engines), None)


def slots_of(form: Form, engine: str) -> list[OperandSlot]:
    """Returns the operands of a spelling, in the order of the text."""
    slots = [OperandSlot(symbol.lower(), symbol.lower(), symbol == "AXIS") for symbol in form.slots]
    if form.meanings:
        meaning = meaning_on(form, engine) or form.meanings[0]
        opcode = OPCODES[meaning.opcode]
        for kind, slot in zip(opcode.inline, meaning.inline):
            if slot != LEFT_OUT:
                slots[slot] = OperandSlot(kind, kind, True)
        for (name, _), (slot, kind) in zip(opcode.pops, meaning.stack):
            if slot != LEFT_OUT:
                slots[slot] = OperandSlot(name, kind, False)
    return slots
