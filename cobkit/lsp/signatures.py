"""This module finds the spellings of the statement or call at the cursor, and the operand that is being written."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.spec_types import Port
from cobkit.bos.ast import Name
from cobkit.bos.records import Token
from cobkit.bos.slots import slots_of
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS
from cobkit.lsp import documentation
from cobkit.lsp.cursor import Cursor
from cobkit.lsp.fragments import join_hyphens


class Signature(NamedTuple):
    """This is one way to write a call. Its template has a `{}` for each parameter."""

    template: str
    parameters: list[str]
    documentation: str = ""


class SignatureHelp(NamedTuple):
    """These signatures fit. The cursor is at one parameter of the active one."""

    signatures: list[Signature]
    active: int
    parameter: int


def signature_help(cursor: Cursor) -> SignatureHelp | None:
    """Returns the signatures for a cursor, or None if it is in no call."""
    if cursor.is_in_comment:
        return None
    for name, commas in _open_calls(join_hyphens([t for line in cursor.lines for t in line], cursor.view.hyphenated)):
        if signature := _named(cursor, name):
            return SignatureHelp([signature], 0, commas)
        if documentation.forms_of(name.lower(), cursor.view.engine):
            break
    return _of_command(cursor)


def _open_calls(tokens: list[str]) -> list[tuple[str, int]]:
    """Returns the token before each open parenthesis and the number of commas since, innermost first."""
    calls: list[tuple[str, int]] = []
    for before, token in zip(["", *tokens], tokens):
        if token == "(":
            calls.append((before, 0))
        elif token in (")", ",") and calls:
            name, commas = calls.pop()
            if token == ",":
                calls.append((name, commas + 1))
    return calls[::-1]


def _named(cursor: Cursor, name: str) -> Signature | None:
    view = cursor.view
    definition, constant = view.macros_at(cursor.place).get(name), CONSTANTS.get(name)
    script = view.find(name, ("script",), cursor.clause)
    callin = ENGINE_CALLINS[view.engine.name].get(name)
    about = documentation.of_callin(callin, view.engine) if callin else ""
    if definition and definition.macro and definition.macro.parameters is not None:
        parameters = list(definition.macro.parameters)
    elif isinstance(constant, Port):
        parameters, about = [name for name, _ in constant.arguments], documentation.of_constant(constant, view.engine)
    elif callin and not (script and cursor.tokens[:1] != [name]):
        parameters = [name for name, _ in callin.parameters]
    elif script:
        parameters = [name.text for name in view.statement(script.clause).find_all(Name)[1:]]
    else:
        return None
    return Signature(f"{name}({', '.join(['{}'] * len(parameters))})", parameters, about)


def _of_command(cursor: Cursor) -> SignatureHelp | None:
    engine = cursor.view.engine
    operand = cursor.next_operand()
    if operand is None:
        operands = cursor.operands(cursor.tokens)
        operand = next((o for o in operands if isinstance(o.text, Token)), operands[-1] if operands else None)
    if operand is None or operand.form is None:
        return None
    forms = documentation.forms_of(operand.form.keyword, engine)
    if operand.form not in forms:
        forms.append(operand.form)
    signatures = [
        Signature(
            form.template, [s.name.upper() for s in slots_of(form, engine.name)], documentation.of_form(form, engine)
        )
        for form in forms
    ]
    return SignatureHelp(signatures, forms.index(operand.form), operand.slot)
