"""These checks find numbers that are written in the wrong unit of measure."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO
from cobkit.base.light_typing import Any, Final
from cobkit.base.source_map import Place
from cobkit.generated import opcodes
from cobkit.ir.nodes import Statement
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_BRACKETS: Final = {"distance": ("[", "]"), "angle": ("<", ">")}
_NOUNS: Final = {"[": "a distance", "<": "an angle"}
_ONE: Final = 65536
"""This is one unit of the world, and one full turn."""
_LARGEST_FORGOTTEN: Final = {"distance": 1000, "angle": 360}
"""A bare number up to this is too small to be seen, and is just what people write in brackets."""


@check("wrong-unit")
def wrong_units(context: LintContext) -> Iterator[Finding]:
    """Finds, once for each script and number, a missing pair of brackets or the wrong one. Only a source shows this."""
    compiled = context.script.compiled
    if compiled is None:
        return
    for procedure in context.procedures:
        # The binary may have a compiler's banner between its scripts, which the object code lacks.
        shift = compiled.code.draft.scripts[procedure.number].entry - procedure.function.start
        seen: set[str] = set()
        # A sleep and an animation never have the same message, so their order does not matter.
        for index in procedure.animations + procedure.where(opcodes.SLEEP):
            statement = procedure.statements[index]
            # Nearly all animations have only numbers and variables, and need no tree.
            count = statement.op.pops
            is_plain = count == statement.peak and statement.last - statement.position == 2 * count
            for place in range(count if is_plain else len(statement.arguments)):
                position = statement.position + 2 * place if is_plain else statement.arguments[place].position
                finding = _judge(statement, place, position, compiled.code.words, shift)
                if finding is not None and finding.message not in seen:
                    seen.add(finding.message)
                    yield finding


def _judge(statement: Statement, place: int, position: int, spelt: tuple[Any, ...], shift: int) -> Finding | None:
    """Looks at the operand whose last instruction is at a position, if it is a single constant."""
    if not statement.op_at(position).is_constant or statement.code[position + 1] == 0:
        return None
    value, written, kind = statement.code[position + 1], spelt[position + 1 + shift], statement.op.kinds[place]
    if isinstance(written, str):
        if kind not in _BRACKETS or not written.startswith(_BRACKETS[kind][0]):
            return _wrong_brackets(statement.position, written, value, kind, statement.opcode.pops[place][0])
    elif isinstance(written, int) and abs(value) <= _LARGEST_FORGOTTEN.get(kind, 0):
        role = statement.opcode.pops[place][0]
        if role in ("speed", "target"):
            return _no_brackets(statement.position, value, kind, role)
    return None


def _wrong_brackets(position: int, written: str, value: int, kind: str, role: str) -> Finding:
    if kind not in _BRACKETS:
        return Finding(position, f"{written} is {_NOUNS[written[0]]}, but a time is a bare number of milliseconds")
    opener, closer = _BRACKETS[kind]
    meant = opener + written[1:-1] + closer
    message = f"{written} is {_NOUNS[written[0]]}, but this {role} is {_NOUNS[opener]}; did you mean {meant}?"
    # Where the piece still moves at a speed that can be seen, the author may have tuned the number by eye.
    is_usable = role != "target" and (kind == "angle" or abs(value) >= _ONE)
    return Finding(position, message, INFO if is_usable else "")


def _no_brackets(position: int, value: int, kind: str, role: str) -> Finding:
    opener, closer = _BRACKETS[kind]
    amount = f"{value / _ONE:.5f} units" if kind == "distance" else f"{value * 360 / _ONE:.2f} degrees"
    if role == "speed":
        amount += " a second"
    return Finding(position, f"without brackets, {value} is {amount}; did you mean {opener}{value}{closer}?")


@check("rounds-to-zero")
def lost_last_digits(context: LintContext) -> Iterator[Finding]:
    """Makes a hint of the compiler's warning where a number is just one step, which a decompiler wrote too short."""
    compiled = context.script.compiled
    if compiled is None:
        return
    warnings = [warning for warning in compiled.diagnostics if warning.rule == "rounds-to-zero"]
    if not warnings:
        return
    literals = compiled.code.literals()
    nearest = compiled.scales._replace(rounding="nearest")
    for warning in warnings:
        literal = warning.span.text[warning.span.column - 1 :][: warning.span.width]
        if literal in literals and nearest.value_of(literal):
            yield Finding(Place(warning.span, warning.notes), warning.message, INFO)
