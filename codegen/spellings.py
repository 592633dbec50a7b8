"""Turns the `bos` spellings of the opcodes into forms: grammar rules with their meanings."""

from __future__ import annotations

import re
from typing import NamedTuple

from cobkit.base.spec_types import LEFT_OUT, Form, Meaning, Opcode

_PART = re.compile(r"\{\w+\}|[A-Za-z_][\w-]*|[(),]|[^\s\w{}(),]+|\S")
_SUM = re.compile(r"\{(\w+):sum\}")
"""In a spelling, `{piece:sum}` lets a constant expression stand where a name usually does."""
_SYMBOL_OF_INLINE = {
    "piece": "NAME",
    "script": "NAME",
    "label": "NAME",
    "local": "NAME",
    "static": "NAME",
    "axis": "AXIS",
}


class SpellingError(Exception):
    """A spelling cannot become a grammar rule."""


class Spelling(NamedTuple):
    """This is one spelling of an opcode, with the number of its form."""

    text: str
    form: int
    meaning: Meaning


class Forms:
    """Collects spellings. Those that parse alike share a form, and the engine picks the opcode."""

    def __init__(self, opcodes: dict[str, Opcode]) -> None:
        self.opcodes = opcodes
        self.forms: list[Form] = []
        self.rules: list[tuple[str, ...]] = []

    def add(self, opcode: Opcode, text: str, *, from_stack: bool = False, in_all_dialects: bool = True) -> Spelling:
        """Adds a spelling of an opcode, and returns it. It raises SpellingError if the spelling cannot be used."""
        sums, text = _SUM.findall(text), _SUM.sub(r"{\1}", text)
        parts = _PART.findall(text)
        names = [part[1:-1] for part in parts if part[0] == "{" and len(part) > 1]
        role = _role(opcode, parts, names)
        rule = tuple(_symbols(opcode, parts, role, sums))
        meaning = _meaning(opcode, names, from_stack)
        if rule not in self.rules:
            keyword = next(part for part in parts if part[0] != "{").lower()
            template = text.format(**dict.fromkeys(names, "{}"))
            slots = tuple(symbol for symbol in rule if symbol[0] != '"')
            self.forms.append(Form(len(self.forms), role, keyword, template, slots, ()))
            self.rules.append(rule)
        form = self.forms[self.rules.index(rule)]
        if form.role != role:
            raise SpellingError(f"'{text}' is already a {form.role}")
        if in_all_dialects:
            for other in form.meanings:
                if other.opcode != opcode.name and self.opcodes[other.opcode].engines.keys() & opcode.engines.keys():
                    raise SpellingError(f"'{text}' already spells {other.opcode} on the same engine")
            self.forms[form.number] = form._replace(meanings=(*form.meanings, meaning))
        return Spelling(text, form.number, meaning)


def _role(opcode: Opcode, parts: list[str], names: list[str]) -> str:
    if parts[0][0] == "{":
        if len(parts) != 3 or len(names) != 2 or parts[1][0] == "{" or not opcode.pushes:
            raise SpellingError("only a binary operator, which pushes, may start with an operand")
        if not opcode.precedence:
            raise SpellingError("a binary operator needs a `precedence`")
        if names != [name for name, _ in opcode.pops]:
            raise SpellingError("a binary operator takes its two stack items in order")
        return "infix"
    if not opcode.pushes:
        if not re.match(r"[A-Za-z_]", parts[0]):
            raise SpellingError("a statement starts with a word")
        return "statement"
    return "prefix" if len(parts) == 2 and len(names) == 1 and not opcode.access else "value"


def _symbols(opcode: Opcode, parts: list[str], role: str, sums: list[str]) -> list[str]:
    kinds = dict(opcode.pops)
    symbols = []
    depth = 0
    for before, part, after in zip([".", *parts], parts, [*parts[1:], "."], strict=False):
        name = part[1:-1]
        depth += (part == "(") - (part == ")")
        if part in ("{", "}", ";", '"', "#", "\\"):
            raise SpellingError(f"a spelling cannot hold '{part}'")
        if part[0] != "{":
            symbols.append(f'"{part.lower()}"')
        elif kinds.get(name) == "list":
            symbols.append("arguments")
        elif name in sums:
            symbols.append("expr")
        elif name not in kinds and name in _SYMBOL_OF_INLINE:
            symbols.append(_SYMBOL_OF_INLINE[name])
        elif name not in kinds and after[0] == "{":
            symbols.append("NAME")
        elif before[0] == "{" and symbols[-1] == "expr":
            # Straight after an expression, a leading `-` or `<` would be read as an operator.
            symbols.append("closed")
        else:
            # Outside brackets, an operand of a value must not swallow the operators after it.
            symbols.append("expr" if depth or role == "statement" else "term")
    return symbols


def _meaning(opcode: Opcode, names: list[str], from_stack: bool) -> Meaning:
    slots = {name: slot for slot, name in enumerate(names)}
    if len(slots) < len(names):
        raise SpellingError("a spelling may name each operand once")
    stack = tuple((slots.pop(name, LEFT_OUT), kind) for name, kind in opcode.pops if name in slots or not from_stack)
    listed = next((slot for slot, kind in stack if kind == "list"), LEFT_OUT)
    for kind in opcode.inline:
        if kind != "count" and kind not in slots:
            raise SpellingError(f"the spelling lacks {{{kind}}}")
    inline = tuple(listed if kind == "count" else slots[kind] for kind in opcode.inline)
    unread = {name: slot for name, slot in slots.items() if name not in opcode.inline}
    for name in unread.keys() - {"axis"}:
        raise SpellingError(f"'{name}' is not an operand of {opcode.name}")
    return Meaning(opcode.name, stack, inline, tuple(unread.values()))
