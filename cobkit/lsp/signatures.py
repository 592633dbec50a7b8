"""The spellings of the statement or call at the cursor, and the operand being written."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.spec_types import Port
from cobkit.bos.records import Token
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS
from cobkit.lsp import manual
from cobkit.lsp.cursor import Cursor
from cobkit.lsp.fragments import finished, joined
from cobkit.lsp.operands import operands_of, slots_of


class Signature(NamedTuple):
    template: str
    """For `str.format`, with a field for each parameter."""
    parameters: list[str]
    documentation: str = ""


class Help(NamedTuple):
    signatures: list[Signature]
    active: int
    parameter: int


def signature_help(cursor: Cursor) -> Help | None:
    if cursor.is_in_comment:
        return None
    for name, commas in _open_calls(joined([t for line in cursor.lines for t in line], cursor.reading.hyphenated)):
        if signature := _named(cursor, name):
            return Help([signature], 0, commas)
        if manual.forms_of(name.lower(), cursor.reading.engine):
            break
    return _of_phrase(cursor)


def _open_calls(tokens: list[str]) -> list[tuple[str, int]]:
    """Innermost first: the token before each open parenthesis, and the commas since."""
    calls: list[tuple[str, int]] = []
    for before, token in zip(["", *tokens], tokens):
        if token == "(":
            calls.append((before, 0))
        elif token in (")", ",") and calls:
            name, commas = calls.pop()
            calls += [(name, commas + 1)] * (token == ",")
    return calls[::-1]


def _named(cursor: Cursor, name: str) -> Signature | None:
    reading = cursor.reading
    definition, constant = reading.macros_at(cursor.place).get(name), CONSTANTS.get(name)
    script = reading.find(name, ("script",), cursor.clause)
    callin = ENGINE_CALLINS[reading.engine.name].get(name)
    about = manual.of_callin(callin, reading.engine) if callin else ""
    if definition and definition.macro and definition.macro.parameters is not None:
        parameters = list(definition.macro.parameters)
    elif isinstance(constant, Port):
        parameters, about = [name for name, _ in constant.arguments], manual.of_constant(constant, reading.engine)
    elif callin and not (script and cursor.tokens[:1] != [name]):
        parameters = [name for name, _ in callin.parameters]
    elif script:
        parameters = reading.scripts[reading.script_at(reading.declarations[script][0])].header.parameters
    else:
        return None
    return Signature(f"{name}({', '.join(['{}'] * len(parameters))})", parameters, about)


def _of_phrase(cursor: Cursor) -> Help | None:
    engine = cursor.reading.engine
    operand = cursor.next_operand()
    if operand is None:
        operands = list(operands_of(finished(cursor.tokens), engine.name)) if cursor.tokens else []
        operand = next((o for o in operands if isinstance(o.token, Token)), operands[-1] if operands else None)
    if operand is None or operand.form is None:
        return None
    forms = manual.forms_of(operand.form.keyword, engine)
    forms += [operand.form] * (operand.form not in forms)
    signatures = [
        Signature(form.template, [s.name.upper() for s in slots_of(form, engine.name)], manual.of_form(form, engine))
        for form in forms
    ]
    return Help(signatures, forms.index(operand.form), operand.slot)
