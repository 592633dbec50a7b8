"""Runs one thread until it pauses or ends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cobkit.base.diagnostics import ERROR
from cobkit.base.spec_types import Opcode
from cobkit.cob.instructions import wrap
from cobkit.generated import opcodes
from cobkit.vm import actions, limits
from cobkit.vm.predecode import (
    ACT,
    ALLOCATE,
    BINARY,
    BRANCH,
    CONSTANT,
    CONTROL,
    FIXED,
    JUMP,
    LOCAL,
    SET_LOCAL,
    SET_STATIC,
    STATIC,
)
from cobkit.vm.threads import Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine


def run(machine: Machine, thread: Thread) -> None:
    """The thread's registers live in locals here, and are written back before anything else can see them."""
    steps, statics, stack = machine.steps, machine.statics, thread.stack
    pc, top, base, room = thread.pc, thread.top, thread.base, thread.room
    allowance = limits.TICK_INSTRUCTIONS - machine.costs.get(machine.tick, 0)
    spent = 0
    try:
        while True:
            kind, needs, a, b, cost, after = steps[pc]
            spent += cost
            if not needs <= top <= room:
                thread.at = pc
                top = _mend_stack(machine, thread, top, needs)
                room = thread.room
            if kind == CONSTANT:
                stack[top] = a
                top += 1
            elif kind == FIXED:
                thread.at = pc
                a(thread, *b)
                if thread.state:
                    break
            elif kind == STATIC:
                stack[top] = statics[a]
                top += 1
            elif kind == BRANCH:
                top -= 1
                if not stack[top]:
                    if a <= pc and spent > allowance:
                        machine.freeze(thread, pc)
                    after = a
            elif kind == BINARY:
                top -= 1
                try:
                    value = +a(stack[top - 1], stack[top])
                except ZeroDivisionError:
                    value = _by_zero(machine, thread, pc, b)
                stack[top - 1] = value if -0x80000000 <= value <= 0x7FFFFFFF else _wrap(machine, thread, pc, b, value)
            elif kind == ACT:
                thread.at = pc
                top -= needs
                value = a(thread, *stack[top : top + needs])
                if b:
                    stack[top] = value or 0
                    top += 1
                if thread.state:
                    break
            elif kind == JUMP:
                if spent > allowance:
                    machine.freeze(thread, pc)
                after = a
            elif kind == SET_STATIC:
                top -= 1
                statics[a] = stack[top]
                machine.static_writers[a] = pc
            elif kind in (LOCAL, SET_LOCAL):
                if base + a > room:
                    thread.at = pc
                    actions.stray_operand(machine, "local", a, thread)
                    break
                if kind == LOCAL:
                    stack[top] = stack[base + a]
                    top += 1
                else:
                    top -= 1
                    stack[base + a] = stack[top]
            elif kind == CONTROL:
                if spent > allowance:
                    machine.freeze(thread, pc)
                thread.at, thread.pc, thread.top = pc, after, top
                a(thread)
                after, top, base = thread.pc, thread.top, thread.base
                if thread.state:
                    break
            elif kind == ALLOCATE:
                if thread.pending:
                    thread.pending -= 1
                else:
                    if not machine.rules.stale_locals:
                        stack[top] = 0
                    top += 1
            else:
                top -= needs
                try:
                    stack[top] = wrap(a(*stack[top : top + needs]))
                except ZeroDivisionError:
                    stack[top] = _by_zero(machine, thread, pc, b)
                top += 1
            pc = after
        thread.pc, thread.top = after, top
    finally:
        machine.costs[machine.tick] = machine.costs.get(machine.tick, 0) + spent
    machine.charge(spent)


def _mend_stack(machine: Machine, thread: Thread, top: int, needs: int) -> int:
    """After a push too many, or before a pop too many. Gives the new top."""
    limit = machine.engine.stack_limit
    if top > thread.room:
        if top > limits.STACK_VALUES:
            machine.crash(thread, "stack-overflow", f"the stack has grown past {limits.STACK_VALUES} values")
        if thread.room == limit:
            message = f"the stack needs more than its {limit} slots, which overwrites the next thread"
            machine.report(ERROR, "stack-overflow", message, thread)
        thread.make_room(min(2 * top, limits.STACK_VALUES))
    if top >= needs:
        return top
    if limit:
        machine.report(ERROR, "stack-underflow", "this takes more values than the stack holds", thread)
    machine.charge(needs)
    thread.make_room(max(thread.room, needs))
    thread.stack[:needs] = [0] * (needs - top) + thread.stack[:top]
    return needs


def _by_zero(machine: Machine, thread: Thread, position: int, opcode: Opcode) -> int:
    thread.at = position
    result = opcode.engines[machine.engine.name].by_zero
    if result is None:
        machine.crash(thread, "division-by-zero", "division by zero, which crashes the game")
    message = f"division by zero; {machine.engine.title} logs an error and goes on with {result}"
    machine.report(ERROR, "division-by-zero", message, thread)
    return result


def _wrap(machine: Machine, thread: Thread, position: int, opcode: Opcode, value: int) -> int:
    if opcode is opcodes.DIV:
        thread.at = position
        machine.crash(thread, "division-overflow", "-2147483648 / -1 does not fit in 32 bits, which crashes the game")
    return wrap(value)
