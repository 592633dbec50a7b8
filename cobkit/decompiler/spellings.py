"""This module turns the spec's spellings around: for an instruction, it says what fills each slot of the text."""

# native: code

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import LEFT_OUT, Form, Meaning
from cobkit.cob.decoder import Op
from cobkit.generated.forms import FORMS, SPELLINGS
from cobkit.generated.opcodes import OPCODES
from cobkit.generated.profiles import DIALECTS

_SCRIPTOR_LACKS: Final = DIALECTS[DEFAULT_DIALECT.groups_like].lacks


class Slot:
    """A Slot says what fills one place of a spelling."""

    def __init__(self, kind: str, index: int, is_tight: bool = False) -> None:
        self.kind = kind
        """This is the kind of an inline operand, or empty for a stack operand."""
        self.index = index
        """This is the offset of the inline operand, or the number of the stack operand."""
        self.is_tight = is_tight
        """Only a name, a number or something in parentheses can stand here."""


class Spelling:
    """A Spelling is one way to write an instruction."""

    def __init__(self, op: Op, form: Form, meaning: Meaning) -> None:
        self.form = form
        self.role = form.role
        self.keyword = form.keyword
        self.is_new = form.keyword in _SCRIPTOR_LACKS or form.keyword.startswith("__")
        """Scriptor cannot read it."""
        self.takes = len(meaning.stack)
        self.zeros = sum([1 << index for index, (slot, _) in enumerate(meaning.stack) if slot == LEFT_OUT])
        """It leaves the stack operands with these bits out, so they must be 0, or a list that is empty."""
        self.needs_quotes = "sound" in op.inline and meaning is not form.meanings[-1]
        """Only its quotes tell the sound from the other operand."""
        slots: dict[int, Slot] = {}
        for index, (slot, _) in enumerate(meaning.stack):
            slots[slot] = Slot("", index, form.slots[slot] != "expr")
        for index, slot in enumerate(meaning.inline):
            slots[slot] = Slot(op.inline[index], index + 1)
        self.slots = [slots[slot] for slot in range(len(form.slots))]
        self.parts = (form.template + ";").replace("{}", "\0\0").split("\0")
        """These are the fixed texts of a statement, with an empty one between them for each slot."""
        self.is_simple = not any([slot.is_tight for slot in self.slots]) and "sound" not in op.inline
        """Any name or number can stand in each slot as it is."""


_KNOWN: Final[dict[Op, list[Spelling]]] = {}


def spellings_of(op: Op, engine: str) -> list[Spelling]:
    """Returns the spellings that compile to an instruction on its engine, the preferred one first."""
    found = _KNOWN.get(op)
    if found is None:
        found = []
        for number in SPELLINGS.get(op.name, ()):
            form = FORMS[number]
            usable = [meaning for meaning in form.meanings if engine in OPCODES[meaning.opcode].engines]
            for meaning in usable or form.meanings[:1]:
                if meaning.opcode == op.name and not meaning.unread:
                    found.append(Spelling(op, form, meaning))
        _KNOWN[op] = found
    return found
