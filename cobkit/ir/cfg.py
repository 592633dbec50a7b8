"""This module says which statement can follow which. No other module works that out.

Statements are known by their index in their function. The index after the last stands for running off the end.
"""

# native: code

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.ir.nodes import ENDINGS, Function, Statement

ELSEWHERE: Final = -1
"""This is the successor of a jump that leaves its function."""


def jump_target(function: Function, statement: Statement) -> int:
    """Returns the index of the statement that a jump goes to, or ELSEWHERE."""
    target = statement.target
    if target is None:
        return ELSEWHERE
    if target == function.code_end or target == function.end:
        return len(function.statements)
    return function.landings.get(target, ELSEWHERE)


def successors(function: Function, index: int) -> tuple[int, ...]:
    """Returns what can follow a statement. For a test, the next statement comes first, and then the jump's target."""
    statement = function.statements[index]
    if statement.flow == "branch":
        return (index + 1, jump_target(function, statement))
    if statement.flow == "jump":
        return (jump_target(function, statement),)
    return () if statement.flow in ENDINGS else (index + 1,)


class BasicBlock:
    """A BasicBlock is a run of statements that is entered only at its first and left only at its last."""

    def __init__(self, start: int, stop: int, successors: tuple[int, ...]) -> None:
        self.start = start
        self.stop = stop
        self.successors = successors
        """These are the successors of its last statement."""


def basic_blocks(function: Function) -> dict[int, BasicBlock]:
    """Returns the basic blocks of a function in order, each under the index of its first statement."""
    statements = function.statements
    blocks: dict[int, BasicBlock] = {}
    start = 0
    for index, statement in enumerate(statements):
        leaves = statement.flow == "branch" or statement.flow in ENDINGS
        if leaves or index + 1 == len(statements) or statement.end in function.targets:
            blocks[start] = BasicBlock(start, index + 1, successors(function, index))
            start = index + 1
    return blocks


def stack_depths(function: Function) -> tuple[dict[int, int], list[int]]:
    """Returns the number of values pending before each statement that a path reaches, and where paths disagree."""
    blocks = basic_blocks(function)
    depths = {0: 0} if blocks else {}
    pending = list(depths)
    disputed: list[int] = []
    while pending:
        block = blocks[pending.pop()]
        depth = depths[block.start]
        for index in range(block.start, block.stop):
            statement = function.statements[index]
            depths[index] = depth
            depth = max(depth, statement.needs) + statement.net
        for successor in block.successors:
            if successor in depths:
                if depths[successor] != depth:
                    disputed.append(successor)
            elif successor in blocks:
                depths[successor] = depth
                pending.append(successor)
    return depths, disputed
