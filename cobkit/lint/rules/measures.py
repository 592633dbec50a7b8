"""These checks find numbers that are written in the wrong unit of measure."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO
from cobkit.base.source_map import Place
from cobkit.compiler.object_code import ObjectCode
from cobkit.generated import opcodes
from cobkit.ir.nodes import Statement
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_BRACKETS = {"distance": ("[", "]"), "angle": ("<", ">")}
_NOUNS = {"[": "a distance", "<": "an angle"}
_MEASURED = [opcode for opcode in opcodes.OPCODES.values() if opcode.signed]
_ONE = 65536
"""This is one unit of the world, and one full turn."""
_LARGEST_FORGOTTEN = {"distance": 1000, "angle": 360}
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
        seen = set()
        for index in procedure.where(opcodes.SLEEP, *_MEASURED):
            for finding in _judge(procedure.statements[index], compiled.code, shift):
                if finding.message not in seen:
                    seen.add(finding.message)
                    yield finding


def _judge(statement: Statement, code: ObjectCode, shift: int) -> list[Finding]:
    """Looks at the operands that are a single constant."""
    found = []
    for place, position in enumerate(_operand_positions(statement)):
        if statement.code[position] != opcodes.PUSH_CONST.word:
            continue
        value, written = statement.code[position + 1], code.words[position + 1 + shift]
        if value == 0:
            continue
        role, kind = statement.opcode.pops[place]
        if isinstance(written, str) and written[0] != _BRACKETS.get(kind, ("", ""))[0]:
            found.append(_wrong_brackets(statement.position, written, value, kind, role))
        elif isinstance(written, int) and abs(value) <= _LARGEST_FORGOTTEN.get(kind, 0) and role in ("speed", "target"):
            found.append(_no_brackets(statement.position, value, kind, role))
    return found


def _operand_positions(statement: Statement) -> list[int]:
    """Returns the position of the last instruction of each operand."""
    # Nearly all animations have only numbers and variables, and need no tree.
    pushes = range(statement.position, statement.last, 2)
    if len(pushes) == statement.op.pops == statement.peak:
        return list(pushes)
    return [argument.position for argument in statement.arguments]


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
    literals = compiled.code.literals() if warnings else set()
    nearest = compiled.scales._replace(rounding="nearest")
    for warning in warnings:
        literal = warning.span.text[warning.span.column - 1 :][: warning.span.width]
        if literal in literals and nearest.value_of(literal):
            yield Finding(Place(warning.span, warning.notes), warning.message, INFO)
