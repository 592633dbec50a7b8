"""This check finds numbers that are written in the wrong unit of measure."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO
from cobkit.compiler.object_code import ObjectCode
from cobkit.generated import opcodes
from cobkit.ir.nodes import Statement
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_BRACKETS = {"distance": "[]", "angle": "<>"}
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
    """Looks at the operands that are a single constant, from the first to the first that is more."""
    found = []
    is_flat = statement.last - statement.position == 2 * len(statement.op.kinds)
    for place, kind in enumerate(statement.op.kinds):
        position = statement.position + 2 * place if is_flat else _start_of_leaf(statement, place)
        if position < 0 or statement.code[position] != opcodes.PUSH_CONST.word:
            continue
        value, written = statement.code[position + 1], code.words[position + 1 + shift]
        if value == 0:
            continue
        role = statement.opcode.pops[place][0]
        if isinstance(written, str) and written[0] != _BRACKETS.get(kind, " ")[0]:
            found.append(_wrong_brackets(statement.position, written, kind, role))
        elif isinstance(written, int) and abs(value) <= _LARGEST_FORGOTTEN.get(kind, 0) and role in ("speed", "target"):
            found.append(_no_brackets(statement.position, value, kind, role))
    return found


def _start_of_leaf(statement: Statement, place: int) -> int:
    arguments = statement.arguments
    return arguments[place].position if len(arguments) == len(statement.op.kinds) else -1


def _wrong_brackets(position: int, written: str, kind: str, role: str) -> Finding:
    if kind not in _BRACKETS:
        return Finding(position, f"{written} is {_NOUNS[written[0]]}, but a time is a bare number of milliseconds")
    opener, closer = _BRACKETS[kind]
    message = f"{written} is {_NOUNS[written[0]]}, but this {role} is {_NOUNS[opener]}; did you mean {opener}{written[1:-1]}{closer}?"
    # A distance is far larger than an angle, so as a speed it only makes the turn very quick.
    return Finding(position, message, INFO if kind == "angle" and role != "target" else "")


def _no_brackets(position: int, value: int, kind: str, role: str) -> Finding:
    opener, closer = _BRACKETS[kind]
    amount = f"{value / _ONE:.2g} units" if kind == "distance" else f"{value * 360 / _ONE:.2g} degrees"
    message = f"without brackets, {value} is {amount}{' a second' if role == 'speed' else ''}; did you mean {opener}{value}{closer}?"
    return Finding(position, message)
