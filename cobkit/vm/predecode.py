"""Decodes code into the steps that the interpreter runs, each when it is first reached."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from cobkit.base.spec_types import Opcode
from cobkit.cob.instructions import ALL_BITS, AXES, executed
from cobkit.generated import opcodes
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.vm import actions, limits

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine

# The commonest first, as the interpreter tests them.
CONSTANT, FIXED, STATIC, BRANCH, BINARY, ACT, LOCAL, JUMP, SET_STATIC, SET_LOCAL, CONTROL, ALLOCATE, COMPUTE = range(13)

Step = tuple[int, int, Any, Any, int, int]
"""Its kind, the stack values that it needs, two operands, the instructions that it stands for, the next position."""

_PLAIN_STEPS = {
    opcodes.PUSH_CONST: CONSTANT,
    opcodes.PUSH_STATIC: STATIC,
    opcodes.PUSH_LOCAL: LOCAL,
    opcodes.POP_STATIC: SET_STATIC,
    opcodes.POP_LOCAL: SET_LOCAL,
    opcodes.STACK_ALLOC: ALLOCATE,
}
_JUMPS = {"jump": JUMP, "branch": BRANCH}
_PUSH = opcodes.PUSH_CONST.word
_MOST_FOLDED = 5


def _is_action(opcode: Opcode) -> bool:
    return bool(opcode.engines) and not (opcode in _PLAIN_STEPS or opcode.flow or opcode.name in ARITHMETIC)


EFFECTS = (
    actions.FLASH,
    actions.LUA,
    *(actions.effect_name(op) for op in opcodes.OPCODES.values() if _is_action(op) and actions.is_effect(op)),
)


class Steps(dict[int, Step]):
    """By position. Its keys are therefore the code that has run."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._engine = machine.engine
        self._words = machine.cob.words
        self._counts = {
            "piece": len(machine.cob.piece_names),
            "axis": len(AXES),
            "static": machine.cob.static_count,
            "script": len(machine.cob.scripts),
            "local": limits.STACK_VALUES,
            "count": limits.STACK_VALUES,
        }

    def __missing__(self, position: int) -> Step:
        step = self[position] = self._folded(position) or self._decode(position)
        return step

    def ends_in_constant(self, position: int) -> bool:
        """Whether the last operand of an action that has run is a constant."""
        return self[position][0] == FIXED or self.get(position - 2, (None,))[0] == CONSTANT

    def _folded(self, start: int) -> Step | None:
        """An action with the constants that it takes. Most of an animation is such."""
        if self._machine.rules.stale_locals:
            return None
        words, position = self._words, start
        while 0 <= position < min(len(words) - 2, start + 2 * _MOST_FOLDED) and words[position] == _PUSH:
            position += 2
        constants = words[start + 1 : position : 2]
        if not constants:
            return None
        kind, needs, action, pushes, _, after = self._decode(position)
        if kind != ACT or pushes or needs != len(constants):
            return None
        return FIXED, 0, action, constants, needs + 1, after

    def _decode(self, position: int) -> Step:
        words, engine = self._words, self._engine
        if not 0 <= position < len(words):
            return self._control(position, actions.leave_code)
        opcode = executed(words[position], engine)
        if opcode is None:
            return self._control(position + 1, actions.unknown_word, words[position] & ALL_BITS)
        after = position + 1 + len(opcode.inline)
        if after > len(words):
            return self._control(after, actions.leave_code)
        inline = words[position + 1 : after]
        behaviour = opcode.engines[engine.name]
        needs = inline[opcode.inline.index("count")] if "count" in opcode.inline else behaviour.pops
        if stray := self._stray_operand(opcode, inline):
            skip = partial(actions.stray_operand, self._machine, *stray)
            return ACT, needs if stray[0] != "count" else 0, skip, False, 1, after
        if opcode in _PLAIN_STEPS:
            return _PLAIN_STEPS[opcode], needs, inline[0] if inline else 0, None, 1, after
        if opcode.flow in _JUMPS:
            return _JUMPS[opcode.flow], needs, inline[opcode.inline.index("label")], None, 1, after
        if by_engine := ARITHMETIC.get(opcode.name):
            compute = by_engine.get(engine.name) or by_engine[""]
            return BINARY if needs == 2 else COMPUTE, needs, compute, opcode, 1, after
        if opcode.flow == "return":
            return self._control(after, actions.return_of(opcode))
        if opcode.flow in ("call", "start"):
            return self._control(after, actions.launch_of(opcode, inline[0], self._machine), *inline)
        return ACT, needs, actions.action_of(opcode, inline, self._machine), behaviour.pushes, 1, after

    def _control(self, after: int, action: Callable[..., None], *operands: int) -> Step:
        return CONTROL, 0, partial(action, self._machine, *operands), None, 1, after

    def _stray_operand(self, opcode: Opcode, inline: tuple[int, ...]) -> tuple[str, int] | None:
        if opcode.engines[self._engine.name].status == "ignored" and "count" not in opcode.inline:
            return None
        for kind, value in zip(opcode.inline, inline):
            if kind in self._counts and not 0 <= value < self._counts[kind]:
                return kind, value
            if kind == "piece" and not opcode.waits and value in self._machine.rig.unbound:
                return kind, value
        return None
