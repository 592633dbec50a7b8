"""What the instructions do that neither compute nor jump.

An action takes the machine, the inline operands, the thread and the stack values, in that order. An opcode with
no action here is an effect: it consumes its operands, gives 0, and shows in the recording.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from cobkit.base.diagnostics import ERROR, WARNING
from cobkit.base.spec_types import Opcode
from cobkit.generated import opcodes
from cobkit.generated.constants import FLAGS
from cobkit.vm import limits
from cobkit.vm.animation import MOVE, SCALE, TURN, VISIBLE, channel_of
from cobkit.vm.threads import FAILED, RETURNED, Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine

Action = Callable[..., int | None]

FLASH = "flash"
LUA = "lua"
_NO_DEBRIS = next(flag.value for flag in FLAGS if flag.name == "BITMAPONLY")

# The method of `Motion`, and the first channel of the kind that it drives.
_MOTIONS = {
    opcodes.MOVE: ("move", MOVE),
    opcodes.TURN: ("turn", TURN),
    opcodes.SPIN: ("spin", TURN),
    opcodes.STOP_SPIN: ("stop_spin", TURN),
    opcodes.MOVE_NOW: ("place", MOVE),
    opcodes.TURN_NOW: ("face", TURN),
    opcodes.SCALE: ("move", SCALE),
    opcodes.SCALE_NOW: ("place", SCALE),
}
_WAITS = {"move": MOVE, "turn": TURN, "scale": SCALE}


def effect_name(opcode: Opcode) -> str:
    return opcode.name.lower().replace("_", "-")


def is_effect(opcode: Opcode) -> bool:
    """Whether it acts on the world beyond the unit's pieces, threads and ports."""
    is_modelled = opcode in _MOTIONS or opcode in _ACTIONS or opcode.waits or opcode.access
    return not is_modelled or opcode in (opcodes.EXPLODE, opcodes.ATTACH_UNIT, opcodes.DROP_UNIT)


def action_of(opcode: Opcode, inline: tuple[int, ...], machine: Machine) -> Action:
    """With all bound but the thread and the stack values."""
    action: Action
    if opcode in _MOTIONS:
        method, first = _MOTIONS[opcode]
        action = partial(getattr(machine.motion, method), channel_of(first, *inline))
    elif opcode.waits in _WAITS:
        action = partial(machine.scheduler.wait, channel_of(_WAITS[opcode.waits], *inline))
    elif opcode.waits:
        action = machine.scheduler.sleep
    elif opcode.access:
        action = machine.ports.get if opcode.access == "get" else machine.ports.set
    else:
        action = partial(_ACTIONS.get(opcode, _nothing), machine, *inline)
    return machine.recording.wrap(opcode, inline, action) if machine.recording else action


def return_of(opcode: Opcode) -> Callable[..., None]:
    return _return if opcode.pops else _end


def launch_of(opcode: Opcode, script: int, machine: Machine) -> Callable[..., None]:
    """These take their stack values themselves."""
    if opcode.flow == "start":
        return _start
    prefix = machine.engine.lua_prefix
    if opcode is opcodes.CALL_SCRIPT and prefix and machine.cob.scripts[script].name.startswith(prefix):
        return _call_lua_script
    return _call


def leave_code(machine: Machine, thread: Thread) -> None:
    thread.at = min(max(thread.at, 0), len(machine.cob.code) // 4 - 1)
    machine.crash(thread, "runs-outside-code", "the thread runs outside the file's code, which can crash the game")


def unknown_word(machine: Machine, word: int, thread: Thread) -> None:
    message = f"{machine.engine.title} has no instruction 0x{word:08X}, so the thread ends here"
    machine.report(ERROR, "unknown-opcode", message, thread)
    machine.scheduler.end(thread, FAILED)


def stray_operand(machine: Machine, kind: str, number: int, thread: Thread, *_: int) -> None:
    title = machine.engine.title
    if kind == "piece" and number in machine.rig.unbound:
        message = f"the model has no piece '{machine.cob.piece_names[number]}'; {title} logs an error and skips this"
        machine.report(WARNING, "missing-piece", message, thread)
    elif kind in machine.rules.checks:
        machine.report(ERROR, "bad-operand", f"there is no {kind} {number}, so {title} skips this", thread)
    else:
        message = f"there is no {kind} {number}; {title} does not check, and uses stray memory"
        machine.report(ERROR, "bad-operand", message, thread)
        if kind not in ("piece", "axis"):
            machine.scheduler.end(thread, FAILED)


def _nothing(*_: object) -> None:
    pass


def _return(machine: Machine, thread: Thread) -> None:
    thread.result = thread.pop(1)[0]
    machine.scheduler.leave(thread)


def _end(machine: Machine, thread: Thread) -> None:
    machine.scheduler.end(thread, RETURNED)


def _start(machine: Machine, script: int, count: int, thread: Thread) -> None:
    if not machine.skips(script):
        machine.charge(limits.HEAVY_WORK + count)
        machine.scheduler.start(thread, script, count)


def _call(machine: Machine, script: int, count: int, thread: Thread) -> None:
    if not machine.skips(script):
        machine.charge(limits.HEAVY_WORK + count)
        machine.scheduler.call(thread, script, count)


def _call_lua_script(machine: Machine, script: int, count: int, thread: Thread) -> None:
    machine.charge(limits.HEAVY_WORK + count)
    _call_lua(machine, script, count, thread, *thread.pop(count))


def _call_lua(machine: Machine, script: int, _: int, thread: Thread, *arguments: int) -> None:
    machine.ports.fail_lua_call(thread, arguments)
    if machine.recording:
        machine.recording.effect(thread, LUA, None, machine.cob.scripts[script].name, arguments)


def _show(machine: Machine, piece: int, thread: Thread) -> None:
    if thread.script not in machine.flashing_scripts:
        machine.motion.set(channel_of(VISIBLE, piece), thread, 1)
    elif machine.recording:
        machine.recording.effect(thread, FLASH, piece, "", ())


def _hide(machine: Machine, piece: int, thread: Thread) -> None:
    machine.motion.set(channel_of(VISIBLE, piece), thread, 0)


def _explode(machine: Machine, _: int, thread: Thread, flags: int) -> None:
    for _ in range(0 if flags & _NO_DEBRIS else machine.rules.explosion_draws):
        machine.chance.below(2)


def _rand(machine: Machine, thread: Thread, low: int, high: int) -> int:
    try:
        return machine.chance.between(low, high)
    except ZeroDivisionError:
        machine.crash(thread, "division-by-zero", f"rand({low}, {high}) divides by zero, which crashes the game")


def _signal(machine: Machine, thread: Thread, mask: int) -> None:
    machine.scheduler.signal(thread, mask)


def _set_signal_mask(_: Machine, thread: Thread, mask: int) -> None:
    thread.mask = mask


def _discard_call(machine: Machine, _: int, count: int, thread: Thread, *__: int) -> None:
    most = opcodes.DISCARD_CALL.engines[machine.engine.name].most_arguments
    if most is not None and count > most:
        machine.report(ERROR, "stack-overflow", f"more than {most} arguments overrun a buffer of the game", thread)


def _attach(machine: Machine, _: Thread, unit: int, *__: int) -> None:
    machine.cargo.add(unit)


def _drop(machine: Machine, _: Thread, unit: int) -> None:
    machine.cargo.discard(unit)


def _is_carrying(machine: Machine, _: Thread, unit: int) -> int:
    return int(unit in machine.cargo)


_ACTIONS: dict[Opcode, Action] = {
    opcodes.SHOW: _show,
    opcodes.HIDE: _hide,
    opcodes.EXPLODE: _explode,
    opcodes.RAND: _rand,
    opcodes.SIGNAL: _signal,
    opcodes.SET_SIGNAL_MASK: _set_signal_mask,
    opcodes.POP_STACK: _nothing,
    opcodes.DISCARD_CALL: _discard_call,
    opcodes.LUA_CALL: _call_lua,
    opcodes.BATCH_LUA: _call_lua,
    opcodes.ATTACH_UNIT: _attach,
    opcodes.DROP_UNIT: _drop,
    opcodes.IS_CARRYING_UNIT: _is_carrying,
}
