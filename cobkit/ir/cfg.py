"""This module says which statement can follow which. No other module works that out.

Statements are known by their index in their function. The index after the last stands for running off the end.
"""

# native: code

from __future__ import annotations

from collections.abc import Container, Iterable

from cobkit.base import limits
from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Opcode
from cobkit.generated.opcodes import OPCODES
from cobkit.ir.nodes import ENDINGS, Expr, Function, Statement

ELSEWHERE: Final = -1
"""This is the successor of a jump that leaves its function."""

PAUSES: Final = [opcode for opcode in OPCODES.values() if opcode.waits]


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


class BudgetExceeded(Exception):
    """An analysis raises this when it has used up its Budget."""


class Budget:
    """A Budget bounds the steps of the analyses of one file, since a file can be made to multiply its paths."""

    def __init__(self) -> None:
        self._left = limits.LINT_STEPS

    def spend(self, steps: int) -> None:
        """Counts some steps, and raises BudgetExceeded past the limit."""
        self._left -= steps
        if self._left < 0:
            raise BudgetExceeded


class FlowGraph:
    """A FlowGraph holds the paths through a function. A test of a constant has only the edge that it takes."""

    def __init__(self, function: Function, budget: Budget) -> None:
        self.function = function
        self.budget = budget
        self.statements = statements = function.statements
        self.end = len(statements)
        self.exits: dict[int, tuple[int, ...]] = {}
        """These are the successors of the statements that are not simply followed by the next."""
        for index, statement in enumerate(statements):
            if statement.flow == "branch" or statement.flow in ENDINGS:
                value = self.operand(index) if statement.flow == "branch" and not statement.has_variables else None
                self.exits[index] = successors(function, index) if value is None else (self.taken(index, value),)
        self.reached = self.reach([0])
        self.by_opcode: dict[str, list[int]] = {}
        """These are the reachable statements in order, under the name of the opcode that they end in."""
        self.tests: list[int] = []
        """These are the reachable conditional jumps, in order."""
        for index, statement in enumerate(statements):
            if index in self.reached:
                self.by_opcode.setdefault(statement.name, []).append(index)
                if statement.flow == "branch":
                    self.tests.append(index)
        self.pauses = self.where(*PAUSES)
        self.loops = self._find_loops()
        """Each runs from the top of a loop to its last jump back."""
        self._unconditional: set[int] | None = None

    def _find_loops(self) -> list[range]:
        bottoms: dict[int, int] = {}
        for index, exits in self.exits.items():
            for top in exits:
                if 0 <= top <= index and index in self.reached:
                    bottoms[top] = index
        return [range(top, bottom + 1) for top, bottom in bottoms.items()]

    def spend(self, steps: int) -> None:
        """Counts some steps against the budget."""
        self.budget.spend(steps)

    def after(self, index: int) -> tuple[int, ...]:
        """Returns the successors of a statement."""
        return self.exits[index] if index in self.exits else (index + 1,)

    def taken(self, index: int, value: int) -> int:
        """Returns the successor of a conditional jump whose condition has this value."""
        statement = self.statements[index]
        return jump_target(self.function, statement) if (value != 0) == statement.op.jumps_if_true else index + 1

    def reach(self, starts: Iterable[int], stops: Container[int] = ()) -> set[int]:
        """Returns all that can run from some statements on. A stop is reached, but not passed."""
        reached: set[int] = set()
        pending = list(starts)
        while pending:
            index = pending.pop()
            while index not in reached:
                reached.add(index)
                if index in stops or not 0 <= index < self.end:
                    break
                if index in self.exits:
                    pending += self.exits[index]
                    break
                index += 1
        self.spend(len(reached))
        return reached

    def where(self, *wanted: Opcode) -> list[int]:
        """Returns the reachable statements that end in one of the opcodes, in order."""
        found: list[int] = []
        for opcode in wanted:
            if more := self.by_opcode.get(opcode.name):
                found = sorted(found + more) if found else more
        self.spend(len(found))
        return found

    def is_in_loop(self, index: int) -> bool:
        """Tells whether a statement lies within a loop."""
        self.spend(len(self.loops))
        return any([index in loop for loop in self.loops])

    def node(self, index: int) -> Expr:
        """Returns the Expr of a statement's last instruction."""
        return self.statements[index].nodes[-1]

    def opcode(self, index: int) -> Opcode:
        """Returns the opcode that a statement ends in."""
        return self.statements[index].opcode

    def inline(self, index: int) -> tuple[int, ...]:
        """Returns the operands that follow a statement's last opcode."""
        return self.statements[index].inline

    def operands(self, index: int) -> list[int | None]:
        """Returns the stack operands of a statement's last instruction, with None for each that is not constant."""
        return [argument.value for argument in self.statements[index].arguments]

    def operand(self, index: int, place: int = 0) -> int | None:
        """Returns one stack operand of a statement's last instruction, if it is there and is constant."""
        arguments = self.statements[index].arguments
        return arguments[place].value if -len(arguments) <= place < len(arguments) else None

    def position(self, index: int) -> int:
        """Returns the position of a statement."""
        return self.statements[index].position

    @property
    def unconditional(self) -> set[int]:
        """Returns the statements that run every time, as far as the first test."""
        if self._unconditional is None:
            self._unconditional = self.reach([0], {index for index in self.tests if len(self.exits[index]) > 1})
        return self._unconditional

    @property
    def can_end(self) -> bool:
        """Tells whether any path leaves the function."""
        if not self.loops or self.end in self.reached or ELSEWHERE in self.reached:
            return True
        self.spend(len(self.exits))
        return any([not exits and index in self.reached for index, exits in self.exits.items()])
