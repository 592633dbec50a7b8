"""This module holds the paths through one function, and answers questions about them.

Statements are known by their index in their function. The index after the last stands for running off the end.
"""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base import limits
from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types import Opcode
from cobkit.cob.decoder import COMPUTED, FATAL
from cobkit.ir.cfg import ELSEWHERE, jump_target, successors
from cobkit.ir.def_use import arguments_of, is_read_by, written
from cobkit.ir.nodes import ENDINGS, Function, Variable

_NONE: Final[list[int]] = []
_NO_STOPS: Final[set[int]] = set()


class BudgetExceeded(Exception):
    """An analysis raises this when it has used up its Budget."""


@final
class Budget:
    """A Budget bounds the steps of the analyses of one file, since a file can be made to multiply its paths."""

    def __init__(self) -> None:
        self._left: int = limits.LINT_STEPS

    def spend(self, steps: int) -> None:
        """Counts some steps, and raises BudgetExceeded past the limit."""
        self._left -= steps
        if self._left < 0:
            raise BudgetExceeded


@final
class StatementSet:
    """This is a set of the statements of one function. It can also hold the function's end, and ELSEWHERE."""

    def __init__(self, end: int) -> None:
        self._marks = [False] * (end + 2)
        """ELSEWHERE is -1, and so has the last mark."""

    def __contains__(self, index: int) -> bool:
        return self._marks[index]

    def __iter__(self) -> Iterator[int]:
        return iter([index for index in range(ELSEWHERE, len(self._marks) - 1) if self._marks[index]])

    def add(self, index: int) -> None:
        """Puts a statement in the set."""
        self._marks[index] = True


_NO_STATEMENTS: Final = StatementSet(0)


@final
class Loop:
    """A Loop runs from its top to its last jump back. `stop` is the statement after that."""

    def __init__(self, start: int, stop: int) -> None:
        self.start = start
        self.stop = stop

    def __contains__(self, index: int) -> bool:
        return self.start <= index < self.stop


class FlowGraph:
    """A FlowGraph holds the paths through a function. A test of a constant has only the edge that it takes.

    Its lists have only reachable statements, in order. They are shared, so do not change them.
    """

    def __init__(self, function: Function, budget: Budget) -> None:
        self.function = function
        self.budget = budget
        self.statements = function.statements
        self.end = len(function.statements)
        self.exits: dict[int, tuple[int, ...]] = {}
        """These are the successors of the statements that are not simply followed by the next."""
        self.reached = _NO_STATEMENTS
        self.by_opcode: dict[str, list[int]] = {}
        """These are the statements under the name of the opcode that they end in."""
        self.tests: list[int] = []
        """These are the conditional jumps."""
        self.pauses: list[int] = []
        self.animations: list[int] = []
        """These statements take an angle or a distance."""
        self.computing: list[int] = []
        """These statements push more than plain numbers."""
        self.loops: list[Loop] = []
        self._stores: dict[Variable, list[int]] | None = None
        self._unconditional: StatementSet | None = None
        self._find_exits()
        self.reached = self.reach([0])
        self._sort_statements()
        if function.targets:
            self._find_loops()

    def _find_exits(self) -> None:
        for index, statement in enumerate(self.statements):
            flow = statement.flow
            if flow and (flow == "branch" or flow in ENDINGS):
                value = self.operand(index) if flow == "branch" and not statement.has_variables else None
                self.exits[index] = successors(self.function, index) if value is None else (self.taken(index, value),)

    def _sort_statements(self) -> None:
        name, namesakes = "?", _NONE
        for index, statement in enumerate(self.statements):
            if index not in self.reached:
                continue
            if statement.name is not name:
                name = statement.name
                namesakes = self.by_opcode.setdefault(name, [])
            namesakes.append(index)
            if statement.traits & COMPUTED:
                self.computing.append(index)
            if statement.traits & FATAL:
                continue
            if statement.flow == "branch":
                self.tests.append(index)
            if statement.opcode.signed:
                self.animations.append(index)
            if statement.opcode.waits:
                self.pauses.append(index)

    def _find_loops(self) -> None:
        bottoms: dict[int, int] = {}
        for index, exits in self.exits.items():
            for top in exits:
                if 0 <= top <= index and index in self.reached:
                    bottoms[top] = index
        self.loops = [Loop(top, bottom + 1) for top, bottom in bottoms.items()]

    def spend(self, steps: int) -> None:
        """Counts some steps against the budget."""
        self.budget.spend(steps)

    def fork(self, index: int) -> tuple[int, ...] | None:
        """Returns the successors of a statement, or None if it is simply followed by the next."""
        return self.exits.get(index) if self.statements[index].flow else None

    def after(self, index: int) -> tuple[int, ...]:
        """Returns the successors of a statement."""
        exits = self.fork(index)
        return (index + 1,) if exits is None else exits

    def taken(self, index: int, value: int) -> int:
        """Returns the successor of a conditional jump whose condition has this value."""
        statement = self.statements[index]
        return jump_target(self.function, statement) if (value != 0) == statement.op.jumps_if_true else index + 1

    def reach(self, starts: list[int], stops: set[int] = _NO_STOPS, within: Loop | None = None) -> StatementSet:
        """Returns all that can run from some statements on. A stop, or a statement outside `within`, is not passed."""
        low, high = (0, self.end) if within is None else (within.start, within.stop)
        reached = StatementSet(self.end)
        has_stops = len(stops) > 0
        steps = self.end >> 6
        pending = starts.copy()
        while pending:
            index = pending.pop()
            while index not in reached:
                reached.add(index)
                steps += 1
                if not low <= index < high or (has_stops and index in stops):
                    break
                exits = self.fork(index)
                if exits is not None:
                    for successor in exits:
                        pending.append(successor)
                    break
                index += 1
        self.spend(steps)
        return reached

    def where(self, opcode: Opcode) -> list[int]:
        """Returns the statements that end in an opcode."""
        found = self.by_opcode.get(opcode.name)
        if found is None:
            return _NONE
        self.spend(len(found))
        return found

    def where_any(self, wanted: list[Opcode]) -> list[int]:
        """Returns the statements that end in one of some opcodes."""
        found = _NONE
        for opcode in wanted:
            if more := self.where(opcode):
                found = sorted(found + more) if found else more
        return found

    @property
    def stores(self) -> dict[Variable, list[int]]:
        """Returns the statements that set each variable."""
        if self._stores is None:
            self._stores = {}
            for index, statement in enumerate(self.statements):
                variable = written(statement)
                if variable is not None and statement.name and index in self.reached:
                    self._stores.setdefault(variable, []).append(index)
        return self._stores

    def stores_of(self, variable: Variable) -> list[int]:
        """Returns the statements that set a variable."""
        return self.stores.get(variable, _NONE)

    def unset_reads(self, variable: Variable) -> list[int]:
        """Returns the statements that can read a variable before the function has set it."""
        self.spend(self.end >> 3)
        readers = [index for index in self.computing if is_read_by(self.statements[index], variable)]
        if not readers or not self.stores_of(variable):
            return readers
        unset = self.reach([0], set(self.stores_of(variable)))
        return [index for index in readers if index in unset]

    def is_in_loop(self, index: int) -> bool:
        """Tells whether a statement lies within a loop."""
        self.spend(len(self.loops))
        return any(index in loop for loop in self.loops)

    def opcode(self, index: int) -> Opcode:
        """Returns the opcode that a statement ends in."""
        return self.statements[index].opcode

    def inline(self, index: int) -> tuple[int, ...]:
        """Returns the operands that follow a statement's last opcode."""
        return self.statements[index].inline

    def operand_count(self, index: int) -> int:
        """Returns how many values a statement pushes for its last instruction."""
        statement = self.statements[index]
        return (statement.last - statement.position) >> 1 if statement.is_flat else len(arguments_of(statement))

    def operand(self, index: int, place: int = 0) -> int | None:
        """Returns one stack operand of a statement's last instruction, if it is there and is constant."""
        statement, count = self.statements[index], self.operand_count(index)
        if place < 0:
            place += count
        if not 0 <= place < count:
            return None
        if statement.is_flat:
            return statement.code[statement.position + 2 * place + 1]
        return arguments_of(statement)[place].value

    def result(self, index: int) -> int | None:
        """Returns what a `return` gives, if that is a constant. A bare `return;` counts as 0."""
        return self.operand(index) if self.operand_count(index) else 0

    def position(self, index: int) -> int:
        """Returns the position of a statement."""
        return self.statements[index].position

    @property
    def unconditional(self) -> StatementSet:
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
        return any(not exits and index in self.reached for index, exits in self.exits.items())
