"""One script as a flow graph."""

# native: lint

from __future__ import annotations

from collections.abc import Container, Iterable

from cobkit.base import limits
from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine, Opcode
from cobkit.base.spec_types.callins import CallIn
from cobkit.decompiler.structure import is_bare_return
from cobkit.generated import opcodes
from cobkit.ir.cfg import Body
from cobkit.ir.kinds import Variable
from cobkit.ir.shapes import Node
from cobkit.ir.statements import ENDINGS, Statement
from cobkit.lint.values import operands

ELSEWHERE = -1
"""The successor of a jump out of its script."""

PAUSES = [opcode for opcode in opcodes.OPCODES.values() if opcode.waits]
_NOT_STRAIGHT = frozenset(["branch", *ENDINGS])
_IDLE = frozenset([opcodes.STACK_ALLOC.name, opcodes.RETURN.name])
_PRIVATE = _IDLE | {opcodes.POP_LOCAL.name, opcodes.JUMP.name, opcodes.JUMP_IF_FALSE.name}


class TooTangled(Exception):
    pass


class Effort:
    """Rules follow paths from many starts, which a unit can be made to multiply without end."""

    def __init__(self) -> None:
        self._left = limits.LINT_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooTangled


class Call(NamedTuple):
    caller: Routine
    at: int
    """The index of the statement."""
    callee: Routine
    arguments: int
    is_start: bool


class Routine:
    """Statements are known by their index; that one past the last is the end of the script."""

    def __init__(self, body: Body, name: str, engine: Engine, effort: Effort) -> None:
        self._effort = effort
        self.body = body
        self.number = body.scripts[-1]
        self.name = name
        self.engine = engine.name
        self.is_lua = bool(engine.lua_prefix) and name.startswith(engine.lua_prefix)
        self.callin: CallIn | None = None
        """If the engine runs it."""
        self.role = ""
        self.statements = statements = body.statements
        self.end = end = len(statements)
        self.calls: list[Call] = []
        self.callers: list[Call] = []
        self.exits = {i: self._exits(i, s) for i, s in enumerate(statements) if s.flow in _NOT_STRAIGHT}
        """The successors of the statements that are not simply followed by the next. Constant tests are decided."""
        # Without jumps, it runs up to its first ending.
        self.reached = self.reach([0]) if body.targets else set(range(next(iter(self.exits), end) + 1))
        self.by_opcode: dict[str, list[int]] = {}
        """The reachable statements, in order, by the name of the opcode that they end in."""
        for index, statement in enumerate(statements):
            if index in self.reached:
                self.by_opcode.setdefault(statement.shape.opcode_name, []).append(index)
        self.pauses = self.where(*PAUSES)
        self.loops = self._loops() if body.targets else []
        """From the top of each to its last jump back."""
        self._slots = -1
        self._stores: dict[Variable, list[int]] | None = None
        self._unconditional: set[int] | None = None

    def _exits(self, index: int, statement: Statement) -> tuple[int, ...]:
        if statement.target is None or statement.flow not in ("jump", "branch"):
            return ()
        body = self.body
        is_end = statement.target in (body.code_end, body.end)
        target = self.end if is_end else body.index_at.get(statement.target, ELSEWHERE)
        test = 0 if statement.flow == "jump" else None if statement.shape.has_variables else self.operand(index)
        return (index + 1, target) if test is None else (index + 1,) if test else (target,)

    def _loops(self) -> list[range]:
        tops = {at: index for index, exits in self.exits.items() for at in exits if 0 <= at <= index in self.reached}
        return [range(top, bottom + 1) for top, bottom in tops.items()]

    def spend(self, steps: int) -> None:
        self._effort.spend(steps)

    def after(self, index: int) -> tuple[int, ...]:
        return self.exits.get(index, (index + 1,))

    def reach(self, starts: Iterable[int], stops: Container[int] = ()) -> set[int]:
        """All that can run from some statements on. A stop is reached, but not passed."""
        exits, end = self.exits, self.end
        reached: set[int] = set()
        pending = list(starts)
        while pending:
            index = pending.pop()
            while index not in reached:
                reached.add(index)
                if index in stops or not 0 <= index < end:
                    break
                if index in exits:
                    pending += exits[index]
                    break
                index += 1
        self._effort.spend(len(reached))
        return reached

    def where(self, *wanted: Opcode) -> list[int]:
        """The reachable statements that end in one of the opcodes, in order."""
        by_opcode = self.by_opcode
        found: list[int] = []
        for opcode in wanted:
            if opcode.name in by_opcode:
                found = sorted(found + by_opcode[opcode.name]) if found else by_opcode[opcode.name]
        if found:
            self._effort.spend(len(found))
        return found

    def is_in_loop(self, index: int) -> bool:
        self._effort.spend(len(self.loops))
        return any(index in loop for loop in self.loops)

    def node(self, index: int) -> Node:
        return self.statements[index].nodes[-1]

    def opcode(self, index: int) -> Opcode:
        """That a statement ends in."""
        return self.statements[index].shape.nodes[-1].opcode

    def inline(self, index: int) -> tuple[int, ...]:
        return self.statements[index].inline

    def operands(self, index: int) -> list[int | None]:
        """The stack operands of a statement's last instruction; None for each that is not constant."""
        statement = self.statements[index]
        return operands(statement.unplaced or statement)

    def operand(self, index: int, place: int = 0) -> int | None:
        values = self.operands(index)
        return values[place] if -len(values) <= place < len(values) else None

    def position(self, index: int) -> int:
        return self.body.positions[index]

    @property
    def declaration(self) -> tuple[str, int, int]:
        return "script", self.number, 0

    @property
    def slots(self) -> int:
        """Its parameters and variables."""
        if self._slots < 0:
            self._slots = sum([not is_bare_return(self.body, at, set()) for at in self.where(opcodes.STACK_ALLOC)])
        return self._slots

    @property
    def stores(self) -> dict[Variable, list[int]]:
        if self._stores is None:
            stores: dict[Variable, list[int]] = {}
            for index in self.where(opcodes.POP_LOCAL, opcodes.POP_STATIC):
                stores.setdefault(self.statements[index].references[-1], []).append(index)
            self._stores = stores
        return self._stores

    @property
    def unconditional(self) -> set[int]:
        """What runs every time, as far as the first test."""
        if self._unconditional is None:
            self._unconditional = self.reach([0], {index for index, exits in self.exits.items() if len(exits) > 1})
        return self._unconditional

    @property
    def can_end(self) -> bool:
        if not self.loops or self.end in self.reached or ELSEWHERE in self.reached:
            return True
        self._effort.spend(len(self.exits))
        return any(not exits and index in self.reached for index, exits in self.exits.items())

    @property
    def is_idle(self) -> bool:
        """It does nothing but return."""
        return _IDLE.issuperset(self.by_opcode)

    @property
    def acts(self) -> bool:
        """It does more than work on its own variables."""
        return not _PRIVATE.issuperset(self.by_opcode)
