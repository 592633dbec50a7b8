"""Code that works, but could be plainer."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.generated import opcodes
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph
from cobkit.lint.routines import Routine
from cobkit.lint.values import accesses

_LONGEST = 100
_MOST_PATHS = 15


def check(graph: Graph) -> Iterator[Finding]:
    for routine in graph.routines:
        length = sum([len(statement.shape.nodes) for statement in routine.statements]) // 2
        if length > _LONGEST:
            yield Finding(
                "long-function", routine.declaration, f"it has about {length} lines; over {_LONGEST} is hard to follow"
            )
        tests = routine.where(opcodes.JUMP_IF_FALSE)
        if len(tests) + 1 > _MOST_PATHS:
            message = f"it has a complexity of {len(tests) + 1}; over {_MOST_PATHS} is hard to follow"
            yield Finding("high-complexity", routine.declaration, message)
        if routine.statements and routine.is_idle and not routine.is_lua:
            if all(not routine.operands(i) or routine.operand(i) == 0 for i in routine.where(opcodes.RETURN)):
                yield Finding("empty-function", routine.declaration, "it does nothing")
        if tests:
            yield from _tests(routine, tests)


def _tests(routine: Routine, tests: list[int]) -> Iterator[Finding]:
    tops = {loop.start for loop in routine.loops}
    blocks: list[tuple[int, int]] = [(routine.end + 1, -1)]
    """For each open block: where it ends, and the last `if` directly inside it."""
    for index in tests:
        place, exits = routine.position(index), routine.after(index)
        if len(exits) == 1:
            if exits[0] != index + 1 or routine.operand(index) == 0:
                yield Finding("dead-code", place, "this condition is always false, so its block never runs")
            else:
                yield Finding("always-true", place, "this condition is always true")
            continue
        while len(blocks) > 1 and blocks[-1][0] <= index:
            blocks.pop()
        end, previous = blocks[-1]
        if index not in tops:
            if exits[1] == index + 2 and routine.statements[index + 1].shape.opcode_name == opcodes.SLEEP.name:
                yield Finding("sleep-only-guard", place, "this 'if' guards nothing but a sleep")
            if previous >= 0 and _repeats(routine, previous, index):
                yield Finding(
                    "duplicate-if", place, "this repeats the test before it, and nothing between can change it"
                )
            blocks[-1] = (end, index)
        blocks.append((exits[1], -1))


def _repeats(routine: Routine, first: int, second: int) -> bool:
    test = routine.statements[second]
    if routine.statements[first].words[:-1] != test.words[:-1] or opcodes.RAND.word in test.words:
        return False
    read = accesses(test)[0]
    routine.spend(second - first)
    between = routine.statements[first + 1 : second]
    return not any(s.flow == "call" or accesses(s)[1] in read or s.shape.opcode_name in _DISTURBING for s in between)


_DISTURBING = {name for name, opcode in opcodes.OPCODES.items() if opcode.waits or opcode.access == "set"}
