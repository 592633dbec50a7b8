"""This module runs COB code."""

# native: vm

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.diagnostics import ERROR
from cobkit.base.light_typing import Any, Final, NoReturn, final
from cobkit.cob.instructions import wrap
from cobkit.vm import limits
from cobkit.vm.actions import Actions
from cobkit.vm.predecode import (
    ALLOCATE,
    BAD_OPERAND,
    BINARY,
    CONSTANT,
    FIRST_ACTION,
    JUMP,
    JUMP_IF_NONZERO,
    JUMP_IF_ZERO,
    LOAD_LOCAL,
    LOAD_STATIC,
    RETURN,
    STOP_SPIN,
    STORE_LOCAL,
    STORE_STATIC,
    DecodedOpcode,
    Step,
    StepTable,
)
from cobkit.vm.scheduler import Scheduler, ThreadRunner
from cobkit.vm.threads import RUNNING, Thread
from cobkit.vm.unit import UnitState

_LOWEST: Final = -0x80000000
_HIGHEST: Final = 0x7FFFFFFF


@final
class Interpreter(ThreadRunner):
    """Runs the threads of one unit, and keeps its static variables."""

    def __init__(self, unit: UnitState, scheduler: Scheduler, table: StepTable, static_count: int) -> None:
        self._unit = unit
        self._table = table
        self._actions = Actions(unit, scheduler, table.size)
        self._clears_locals = not unit.semantics.stale_locals
        self._tick_limit: int = limits.TICK_INSTRUCTIONS
        self.statics: list[Any] = [0] * static_count
        self.static_writers: list[int | None] = [None] * static_count
        self.instructions = 0
        self._costs: dict[int, int] = {}
        self._tick = 0
        self._before_tick = 0
        """This many instructions had run when that tick began."""
        self._steps: list[Step | None] = [None] * table.size
        """A step that is here runs without `_fetch`. So none is kept while someone observes."""
        self._observer: Callable[[Thread, int], None] | None = None
        self._observed: set[int] = set()

    def observe(self, observer: Callable[[Thread, int], None] | None, positions: set[int]) -> None:
        """Has the observer called before each step that begins at one of the positions."""
        self._observer = observer
        self._observed = positions
        self._steps[:] = [None] * self._table.size

    def costs(self) -> dict[int, int]:
        """Returns the number of instructions by tick, for the ticks in which any ran."""
        if self.instructions > self._before_tick:
            self._costs[self._tick] = self.instructions - self._before_tick
        return self._costs

    def run(self, thread: Thread) -> None:
        """The thread's registers live in locals here, and are written back before anything else can see them."""
        if self._tick != self._unit.tick:
            self.costs()
            self._tick = self._unit.tick
            self._before_tick = self.instructions
        self._check_freeze(thread, thread.at)
        steps, size, statics, stack = self._steps, self._table.size, self.statics, thread.stack
        pc, top, base, room = thread.pc, thread.top, thread.base, thread.room
        spent = 0
        while True:
            step = steps[pc] if 0 <= pc < size else None
            if step is None:
                thread.pc, thread.top = pc, top
                step = self._fetch(thread)
            kind, after = step.kind, step.after
            spent += step.cost
            self.instructions += step.cost
            if top < step.needs or top > room:
                thread.at = pc
                top = self._mend_stack(thread, top, step.needs)
                room = thread.room
            if kind == CONSTANT:
                stack[top] = step.value
                top += 1
            elif kind >= FIRST_ACTION:
                thread.at = pc
                values = step.constants
                if kind <= STOP_SPIN and self._unit.recording is None:
                    # This is what `act` would do, without a list for the values.
                    top -= step.needs
                    self._actions.animate(
                        step, thread, stack if values is None else values, top if values is None else 0
                    )
                    pc = after
                    continue
                if values is None:
                    top -= step.needs
                    values = stack[top : top + step.needs]
                result = self._actions.act(step, thread, values, self)
                if step.operation.pushes and kind != BAD_OPERAND:
                    stack[top] = result
                    top += 1
                if thread.state != RUNNING:
                    break
            elif kind == LOAD_STATIC:
                stack[top] = statics[step.operand]
                top += 1
            elif kind in (JUMP_IF_ZERO, JUMP_IF_NONZERO):
                top -= 1
                condition: int = stack[top]
                if (condition == 0) == (kind == JUMP_IF_ZERO):
                    after = step.operand
                    if after <= pc:
                        self._check_freeze(thread, pc)
            elif kind == BINARY:
                top -= 1
                stack[top - 1] = self._binary(step.operation, thread, pc, stack[top - 1], stack[top])
            elif kind == JUMP:
                self._check_freeze(thread, pc)
                after = step.operand
            elif kind == STORE_STATIC:
                top -= 1
                statics[step.operand] = stack[top]
                self.static_writers[step.operand] = pc
            elif kind in (LOAD_LOCAL, STORE_LOCAL):
                if base + step.operand > room:
                    thread.at = pc
                    self._actions.report_bad_operand(thread, "local", step.operand)
                    break
                if kind == LOAD_LOCAL:
                    stack[top] = stack[base + step.operand]
                    top += 1
                else:
                    top -= 1
                    stack[base + step.operand] = stack[top]
            elif kind >= RETURN:
                self._check_freeze(thread, pc)
                thread.at, thread.pc, thread.top = pc, after, top
                self._actions.control(step, thread)
                after, top, base = thread.pc, thread.top, thread.base
                if thread.state != RUNNING:
                    break
            elif kind == ALLOCATE:
                if thread.pending > 0:
                    thread.pending -= 1
                else:
                    if self._clears_locals:
                        stack[top] = 0
                    top += 1
            else:
                top -= step.needs
                stack[top] = self._compute(step.operation, thread, pc, stack[top : top + step.needs])
                top += 1
            pc = after
        thread.pc, thread.top = after, top
        self._unit.charge(spent)

    def _fetch(self, thread: Thread) -> Step:
        position = thread.pc
        step = self._table.step_at(position)
        self._unit.executed.add(position)
        if self._observer is None:
            if 0 <= position < len(self._steps):
                self._steps[position] = step
        elif position in self._observed:
            self._observer(thread, position)
        return step

    def _check_freeze(self, thread: Thread, position: int) -> None:
        if self.instructions - self._before_tick > self._tick_limit:
            thread.at = position
            message = f"the game freezes: {self._tick_limit:,} instructions have run without the tick ending"
            self._unit.crash(thread, "loop-never-yields", message)

    def _binary(self, operation: DecodedOpcode, thread: Thread, position: int, a: Any, b: Any) -> int:
        if operation.divides and (b == 0 or b == -1):
            if a == _LOWEST and b == -1:
                self._crash(thread, position, "division-overflow", "-2147483648 / -1 does not fit in 32 bits")
            return self._compute(operation, thread, position, [a, b])
        value: int = operation.compute(a, b)
        # The sign turns a bool into an int.
        return +value if _LOWEST <= value <= _HIGHEST else wrap(value)

    def _compute(self, operation: DecodedOpcode, thread: Thread, position: int, values: list[int]) -> int:
        try:
            return wrap(operation.compute(*values))
        except ZeroDivisionError:
            result = operation.behaviour.by_zero
        if result is None:
            self._crash(thread, position, "div-zero", "division by zero")
        thread.at = position
        message = f"division by zero; {self._unit.engine.title} logs an error and goes on with {result}"
        self._unit.report(ERROR, "div-zero", message, thread)
        return result

    def _crash(self, thread: Thread, position: int, rule: str, what: str) -> NoReturn:
        thread.at = position
        self._unit.crash(thread, rule, f"{what}, which crashes the game")

    def _mend_stack(self, thread: Thread, top: int, needs: int) -> int:
        """This runs after a push too many, or before a pop too many. It returns the new top."""
        unit = self._unit
        limit = unit.engine.stack_limit
        if top > thread.room:
            if top > limits.STACK_VALUES:
                unit.crash(thread, "stack-overflow", f"the stack has grown past {limits.STACK_VALUES} values")
            if thread.room == limit:
                message = f"the stack needs more than its {limit} slots, which overwrites the next thread"
                unit.report(ERROR, f"{unit.engine.family}-stack-limit", message, thread)
            most = unit.semantics.stack_values
            if thread.room == most:
                message = f"the stack needs more than its {most} slots, so {unit.engine.title} loses values from now on"
                unit.report(ERROR, "stack-overflow", message, thread)
            thread.make_room(min(2 * top, most if top <= most else limits.STACK_VALUES))
        if top >= needs:
            return top
        if limit > 0:
            message = "this takes more values than the stack holds"
            unit.report(ERROR, f"{unit.engine.family}-stack-underflow", message, thread)
        unit.charge(needs)
        thread.make_room(max(thread.room, needs))
        thread.stack[:needs] = [0] * (needs - top) + thread.stack[:top]
        return needs
