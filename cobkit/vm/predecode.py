"""This module turns code into the steps that the interpreter runs, each when it is first reached.

The spec's fields alone say which step an opcode becomes.
"""

# native: vm

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.spec_types import Engine, Opcode
from cobkit.cob.container import Cob
from cobkit.cob.instructions import ALL_BITS, AXES, executed
from cobkit.cob.layout import OFFSET_WORDS
from cobkit.generated.arithmetic import ARITHMETIC, DIVISIONS
from cobkit.generated.opcodes import CALL_SCRIPT, PUSH_CONST
from cobkit.generated.semantics import SEMANTICS
from cobkit.vm import animation, limits
from cobkit.vm.recording import effect_of

# The interpreter does these itself.
CONSTANT: Final = 0
LOAD_STATIC: Final = 1
STORE_STATIC: Final = 2
LOAD_LOCAL: Final = 3
STORE_LOCAL: Final = 4
ALLOCATE: Final = 5
BINARY: Final = 6
COMPUTE: Final = 7
JUMP: Final = 8
JUMP_IF_ZERO: Final = 9
JUMP_IF_NONZERO: Final = 10
# These may change which code runs next, and take their stack values themselves.
RETURN: Final = 11
END: Final = 12
CALL: Final = 13
START: Final = 14
CALL_LUA_SCRIPT: Final = 15
SKIP: Final = 16
UNKNOWN_WORD: Final = 17
LEAVE_CODE: Final = 18
ENTER_TABLES: Final = 19
# These are the actions. They get their stack values in a list.
FIRST_ACTION: Final = 20
TURN_NOW: Final = 20
MOVE_NOW: Final = 21
TURN: Final = 22
MOVE: Final = 23
SPIN: Final = 24
STOP_SPIN: Final = 25
SLEEP: Final = 26
WAIT: Final = 27
SET: Final = 28
SHOW: Final = 29
HIDE: Final = 30
EXPLODE: Final = 31
SIGNAL: Final = 32
SET_MASK: Final = 33
DISCARD: Final = 34
CALL_LUA: Final = 35
ATTACH: Final = 36
DROP: Final = 37
EFFECT: Final = 38
BAD_OPERAND: Final = 39
# These actions give a value.
FIRST_QUESTION: Final = 40
GET: Final = 40
RAND: Final = 41
IS_CARRYING: Final = 42

_PUSHES: Final = {"value": CONSTANT, "static": LOAD_STATIC, "local": LOAD_LOCAL}
_STORES: Final = {"static": STORE_STATIC, "local": STORE_LOCAL}
_BRANCHES: Final = {"zero": JUMP_IF_ZERO, "nonzero": JUMP_IF_NONZERO}
_FLOWS: Final = {"jump": JUMP, "call": CALL, "start": START}
_ACCESSES: Final = {"get": GET, "set": SET}
_DOES: Final = {
    "allocate": ALLOCATE,
    "discard": DISCARD,
    "show": SHOW,
    "hide": HIDE,
    "explode": EXPLODE,
    "rand": RAND,
    "signal": SIGNAL,
    "set_mask": SET_MASK,
    "call_lua": CALL_LUA,
    "attach": ATTACH,
    "drop": DROP,
    "is_carrying": IS_CARRYING,
    "effect": EFFECT,
    "": EFFECT,
}
_FIRST_CHANNELS: Final = {
    "move": animation.MOVE,
    "turn": animation.TURN,
    "spin": animation.TURN,
    "scale": animation.SCALE,
}
_MOST_FOLDED: Final = 5

_OPERAND_KINDS: Final = ["piece", "axis", "count", "static", "script", "local", "sound", "value", "label"]
"""An operand of a kind before `sound` must lie in a range."""
_PIECE: Final = 0
_AXIS: Final = 1
_COUNT: Final = 2
_SOUND: Final = 6
_VALUE: Final = 7


def _kind_of(opcode: Opcode) -> int:
    if opcode.name in ARITHMETIC:
        return BINARY if len(opcode.pops) == 2 else COMPUTE
    if opcode.flow == "return":
        return RETURN if opcode.pops else END
    if opcode.flow:
        return _BRANCHES[opcode.jumps_if] if opcode.jumps_if else _FLOWS[opcode.flow]
    if opcode.starts:
        return TURN if opcode.starts == "turn" else SPIN if opcode.starts == "spin" else MOVE
    if opcode.places:
        return TURN_NOW if opcode.places == "turn" else MOVE_NOW
    if opcode.stops:
        return STOP_SPIN
    if opcode.waits:
        return SLEEP if opcode.waits == "time" else WAIT
    if opcode.access:
        return _ACCESSES[opcode.access]
    if opcode.does in ("push", "store"):
        return (_PUSHES if opcode.does == "push" else _STORES)[opcode.inline[0]]
    return _DOES[opcode.does]


@final
class DecodedOpcode:
    """This is what an opcode means on one engine, in the form that the interpreter reads."""

    def __init__(self, opcode: Opcode, engine: Engine) -> None:
        behaviour = opcode.engines[engine.name]
        names = [name for name, _ in opcode.pops]
        self.name = opcode.name
        self.inline = [_OPERAND_KINDS.index(kind) for kind in opcode.inline]
        self.behaviour = behaviour
        self.pops = behaviour.pops
        self.pushes = behaviour.pushes
        self.effect = effect_of(opcode)
        self.is_ignored = behaviour.status == "ignored"
        self.kind = _kind_of(opcode)
        self.checks_operands = not self.is_ignored or "count" in opcode.inline
        if self.is_ignored and self.kind != EFFECT:
            self.kind = DISCARD
        self.first_channel = _FIRST_CHANNELS.get(opcode.starts or opcode.places or opcode.stops or opcode.waits, -1)
        self.speed_at = names.index("speed") if opcode.starts else 0
        """An animation that starts has two stack values, and this one is the speed."""
        by_engine = ARITHMETIC.get(opcode.name, {"": int})
        self.compute: Callable[..., Any] = by_engine.get(engine.name) or by_engine[""]
        self.divides = opcode.name in DIVISIONS
        self.may_call_lua = opcode is CALL_SCRIPT


@final
class Step:
    """One instruction, or an action together with the constants that are pushed for it."""

    def __init__(self, kind: int, operation: DecodedOpcode, after: int) -> None:
        self.kind = kind
        self.operation = operation
        self.after = after
        """The next instruction is at this position."""
        self.needs = 0
        """It takes this many values from the stack."""
        self.cost = 1
        """It stands for this many instructions."""
        self.operand = 0
        """This is its variable, label, script, channel or piece."""
        self.value: Any = None
        """This is its constant as an object, ready for the stack."""
        self.count = 0
        """A call or a start passes this many arguments."""
        self.text = ""
        """This is the name of its sound or Lua function, or the kind of its bad operand."""
        self.constants: list[int] | None = None


_DECODED: Final[dict[str, dict[int, DecodedOpcode]]] = {}
"""The keys are the engine and the word."""


@final
class StepTable:
    """The steps of one file on one engine and model. It holds no state of a run, so several runs can share it."""

    def __init__(self, cob: Cob, engine: Engine, unbound: set[int]) -> None:
        self._cob = cob
        self._engine = engine
        self._semantics = SEMANTICS[engine.name]
        self._unbound = unbound
        self._words: tuple[Any, ...] = cob.words
        self._push_word = PUSH_CONST.word
        self._operations = _DECODED.setdefault(engine.name, {})
        push = self._operation_of(PUSH_CONST.word)
        assert push is not None
        self._push = push
        self._folds = not self._semantics.stale_locals
        most = limits.STACK_VALUES
        self._ranges = [len(cob.piece_names), len(AXES), most, cob.static_count, len(cob.scripts), most]
        """These go by the first of `_OPERAND_KINDS`."""
        self.size = len(self._words)
        self._steps: list[Step | None] = [None] * self.size

    def step_at(self, position: int) -> Step:
        """Returns the step that begins at a position."""
        if not 0 <= position < self.size:
            return Step(ENTER_TABLES if self._ends_in_tables(position) else LEAVE_CODE, self._push, position)
        step = self._steps[position]
        if step is None:
            step = self._folded(position) if self._folds else None
            if step is None:
                step = self._decode(position)
            self._steps[position] = step
        return step

    def _operation_of(self, word: Any) -> DecodedOpcode | None:
        operation = self._operations.get(word)
        if operation is None:
            opcode = executed(word, self._engine)
            if opcode is not None:
                operation = DecodedOpcode(opcode, self._engine)
                self._operations[word] = operation
        return operation

    def _folded(self, start: int) -> Step | None:
        """Most of an animation is actions with constants. An engine with stale locals would show the missing pushes."""
        position, end = start, min(self.size - 2, start + 2 * _MOST_FOLDED)
        while position < end and self._is_push(position):
            position += 2
        if position == start:
            return None
        operation = self._operation_of(self._words[position])
        if operation is None or (operation.kind < FIRST_ACTION and not operation.inline):
            return None
        step = self._decode(position)
        if step.kind < FIRST_ACTION or 2 * step.needs != position - start:
            return None
        if step.operation.pushes and step.kind != BAD_OPERAND:
            return None
        step.constants = [self._words[at] for at in range(start + 1, position, 2)]
        step.cost += step.needs
        step.needs = 0
        return step

    def _is_push(self, position: int) -> bool:
        word: int = self._words[position]
        return word == self._push_word

    def _decode(self, position: int) -> Step:
        operation = self._operation_of(self._words[position])
        if operation is None:
            step = Step(UNKNOWN_WORD, self._push, position + 1)
            step.operand = self._words[position] & ALL_BITS
            return step
        step = Step(operation.kind, operation, position + 1 + len(operation.inline))
        if step.after > self.size:
            step.kind = LEAVE_CODE
            return step
        if step.kind == CONSTANT:
            step.value = self._words[position + 1]
            return step
        step.needs = operation.pops
        if operation.kind >= FIRST_ACTION:
            step.operand = -1
        self._read_operands(step, position + 1)
        if step.kind in (CALL, START):
            self._settle_call(step)
        if RETURN <= step.kind < FIRST_ACTION:
            step.needs = 0
        return step

    def _ends_in_tables(self, position: int) -> bool:
        """Engines run what follows the code in the file, and a word that is no instruction ends the thread."""
        data = self._cob.to_bytes()
        field = 4 * OFFSET_WORDS["code"]
        at = int.from_bytes(data[field : field + 4], "little") + 4 * position
        word = data[at : at + 4] if position >= 0 else b""
        return len(word) == 4 and executed(int.from_bytes(word, "little"), self._engine) is None

    def _read_operands(self, step: Step, position: int) -> None:
        operation, axis = step.operation, 0
        bad_kind, bad_value = -1, 0
        for kind in operation.inline:
            value: int = self._words[position]
            position += 1
            if bad_kind < 0 and self._is_bad(operation, kind, value):
                bad_kind, bad_value = kind, value
            if kind == _COUNT:
                step.count = value
                step.needs = 0 if bad_kind == _COUNT else max(0, min(value, limits.STACK_VALUES))
            elif kind == _AXIS:
                axis = value
            elif kind == _SOUND:
                step.text = self._cob.sound_names[value] if 0 <= value < len(self._cob.sound_names) else ""
            elif kind != _VALUE:
                step.operand = value
        if bad_kind >= 0:
            step.kind, step.text, step.operand = BAD_OPERAND, _OPERAND_KINDS[bad_kind], bad_value
        elif operation.first_channel >= 0:
            step.operand = animation.channel_of(operation.first_channel, step.operand, axis)
        elif step.kind in (CALL, CALL_LUA):
            step.text = self._cob.scripts[step.operand].name

    def _is_bad(self, operation: DecodedOpcode, kind: int, value: int) -> bool:
        if kind >= _SOUND or not operation.checks_operands:
            return False
        if not 0 <= value < self._ranges[kind]:
            return True
        return kind == _PIECE and operation.kind != WAIT and len(self._unbound) > 0 and value in self._unbound

    def _settle_call(self, step: Step) -> None:
        scripts, prefix = self._cob.scripts, self._engine.lua_prefix
        end = scripts[step.operand + 1].entry if step.operand + 1 < len(scripts) else self.size
        if step.operation.may_call_lua and prefix and step.text.startswith(prefix):
            step.kind = CALL_LUA_SCRIPT
        elif self._semantics.skips_empty_scripts and scripts[step.operand].entry == end:
            step.kind = SKIP
