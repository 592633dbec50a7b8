"""These checks find code that works, but could be simpler."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.light_typing import Final
from cobkit.generated import opcodes
from cobkit.ir.call_graph import Procedure
from cobkit.ir.def_use import reads, written
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check, header_of

_MOST_LINES: Final = 100
_MOST_PATHS: Final = 15


@check("long-function")
def long_scripts(context: LintContext) -> Iterator[Finding]:
    """Finds very long scripts. Two instructions count as one line."""
    for procedure in context.procedures:
        if _has_instructions(procedure, 2 * (_MOST_LINES + 1)):
            yield Finding(header_of(procedure), f"it has over {2 * _MOST_LINES} instructions, which is hard to follow")


def _has_instructions(procedure: Procedure, wanted: int) -> bool:
    if procedure.function.code_end - procedure.function.start < wanted:
        return False
    count = 0
    for statement in procedure.statements:
        position = statement.position
        while position < statement.end:
            position += statement.op_at(position).size
            count += 1
        if count >= wanted:
            return True
    return False


@check("high-complexity")
def complex_scripts(context: LintContext) -> Iterator[Finding]:
    """Finds scripts with very many tests."""
    for procedure in context.procedures:
        paths = len(procedure.tests) + 1
        if paths > _MOST_PATHS:
            yield Finding(header_of(procedure), f"it has a complexity of {paths}; over {_MOST_PATHS} is hard to follow")


@check("empty-function")
def empty_scripts(context: LintContext) -> Iterator[Finding]:
    """Finds scripts that only return 0."""
    for procedure in context.procedures:
        if procedure.statements and procedure.is_idle and not procedure.is_lua:
            if all(procedure.result(index) == 0 for index in procedure.where(opcodes.RETURN)):
                yield Finding(header_of(procedure), "it does nothing")


@check("always-true", "dead-code")
def constant_conditions(context: LintContext) -> Iterator[Finding]:
    """Finds tests of a constant."""
    for procedure in context.procedures:
        for index in procedure.tests:
            if len(procedure.after(index)) > 1:
                continue
            place = procedure.position(index)
            if procedure.operand(index):
                yield Finding(place, "this condition is always true", rule="always-true")
            else:
                yield Finding(place, "this condition is always false, so its block never runs", rule="dead-code")


@check("sleep-only-guard")
def guarded_sleeps(context: LintContext) -> Iterator[Finding]:
    """Finds an `if` whose block is a single sleep."""
    for procedure in context.procedures:
        for index in procedure.tests:
            if _skips_one(procedure, index) and procedure.opcode(index + 1) is opcodes.SLEEP:
                yield Finding(procedure.position(index), "this 'if' guards nothing but a sleep")


def _skips_one(procedure: Procedure, test: int) -> bool:
    exits = procedure.after(test)
    return len(exits) == 2 and exits[1] == test + 2


@check("duplicate-if")
def repeated_tests(context: LintContext) -> Iterator[Finding]:
    """Finds an `if` that must have the same outcome as the one before it in its block."""
    for procedure in context.procedures:
        if len(procedure.tests) < 2:
            continue
        loop_tops = {loop.start for loop in procedure.loops}
        # For each open block, this holds where it ends, and the last `if` directly inside it.
        blocks = [(procedure.end, -1)]
        for index in procedure.tests:
            exits = procedure.after(index)
            if len(exits) == 1:
                continue
            while blocks[-1][0] <= index:
                blocks.pop()
            end, previous = blocks[-1]
            if index not in loop_tops:
                if previous >= 0 and _repeats(procedure, previous, index):
                    message = "this repeats the test before it, and nothing between can change it"
                    yield Finding(procedure.position(index), message)
                blocks[-1] = (end, index)
            blocks.append((exits[1], -1))


def _repeats(procedure: Procedure, first: int, second: int) -> bool:
    earlier, test = procedure.statements[first], procedure.statements[second]
    if earlier.end - earlier.position != test.end - test.position:
        return False
    if earlier.words[:-1] != test.words[:-1] or opcodes.RAND.word in test.words:
        return False
    tested = reads(test)
    stretch = procedure.statements[first:second]
    procedure.spend(len(stretch))
    for between in stretch:
        if between.flow == "call" or between.opcode.waits or between.op.access == "set" or written(between) in tested:
            return False
    return True
