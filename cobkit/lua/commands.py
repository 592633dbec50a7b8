"""This module applies a Lua script's commands to its unit. They have radians, world units and the engine's signs."""

# native: vm

from __future__ import annotations

from math import isfinite, pi
from typing import Final

from cobkit.base.diagnostics import ERROR
from cobkit.cob.instructions import wrap
from cobkit.generated.formulas import single
from cobkit.vm.animation import CHANNELS, MOVE, ONE, TURN, is_turn
from cobkit.vm.recording import FLASH
from cobkit.vm.threads import Thread
from cobkit.vm.unit import UnitState

LUA_ERROR: Final = "lua-error"

_ANGLE_UNIT: Final = 2 * single(pi) / ONE
_LARGEST: Final = 1e30

ANIMATIONS: Final = ("Move", "Turn", "Scale", "Spin", "StopSpin")
PIECE_COMMANDS: Final = ("Hide", "Show", "ShowFlare", "Explode", "EmitSfx", "AttachUnit", "DropUnit")


def whole(value: float) -> int:
    """Returns the integer of 32 bits that the engine makes of a Lua number."""
    return wrap(int(value)) if isfinite(value) else -(1 << 31)


def _lua_unit(channel: int) -> float:
    """Returns what one unit of a channel is in Lua. COB counts x moves and z turns the other way round."""
    size = _ANGLE_UNIT if is_turn(channel) else 1.0 / ONE
    return -size if channel % CHANNELS in (MOVE, TURN + 2) else size


def record(unit: UnitState, thread: Thread, opcode: str, values: list[int], result: int | None = None) -> None:
    """Records an event under the name and with the values that the same command has in COB."""
    if unit.recording is not None:
        unit.recording.add_event(thread, opcode, values, result)


def animate(unit: UnitState, thread: Thread, name: str, channel: int, first: float, second: float) -> None:
    """Does one of ANIMATIONS, with the two numbers that follow the axis."""
    if not (abs(first) < _LARGEST and abs(second) < _LARGEST):
        message = f"{name} gets {first} and {second}, which is no place that '{unit.pieces.names[channel // CHANNELS]}'"
        unit.report(ERROR, LUA_ERROR, f"{message} can take; look for a division by zero", thread)
        return
    motion, size = unit.motion, _lua_unit(channel)
    value, rate = single(first) / size, single(second) / abs(size)
    if name == "Spin":
        motion.spin(channel, thread, rate, value)
        record(unit, thread, "SPIN", [round(rate), round(value)])
    elif name == "StopSpin":
        rate = single(first) / abs(size)
        motion.stop_spin(channel, thread, rate)
        record(unit, thread, "STOP_SPIN", [round(rate)])
    elif rate == 0.0:
        if name == "Turn":
            motion.turn_now(channel, thread, value)
        else:
            motion.move_now(channel, thread, value)
        record(unit, thread, f"{name.upper()}_NOW", [round(value)])
    else:
        if name == "Turn":
            motion.turn(channel, thread, rate, value)
        else:
            motion.move(channel, thread, rate, value)
        record(unit, thread, name.upper(), [round(rate), round(value)])


def command(unit: UnitState, thread: Thread, name: str, first: int, second: int, text: str) -> None:
    """Does one of PIECE_COMMANDS. `first` is the piece, or the unit that is carried."""
    if name in ("Hide", "Show"):
        unit.motion.show(first, thread, name == "Show")
        record(unit, thread, name.upper(), [])
    elif name == "ShowFlare":
        unit.effect(thread, FLASH, first, "", [])
        record(unit, thread, "SHOW", [])
    elif name == "AttachUnit":
        effect(unit, thread, "ATTACH_UNIT", -1, "", [first, second, 0])
        unit.world.attach(first, second)
    elif name == "DropUnit":
        effect(unit, thread, "DROP_UNIT", -1, "", [first])
        unit.world.drop(first)
    else:
        effect(unit, thread, "EXPLODE" if name == "Explode" else "EMIT_SFX", first, text, [second])


def set_port(unit: UnitState, thread: Thread, port: int, value: int) -> str:
    """Sets a port, and returns the call-in that the engine runs because of that, or an empty name."""
    record(unit, thread, "SET_VALUE", [port, value])
    return unit.ports.set(thread, port, value)


def effect(unit: UnitState, thread: Thread, opcode: str, piece: int, name: str, values: list[int]) -> None:
    """Notes the effect that an opcode has in COB."""
    unit.effect(thread, opcode.lower().replace("_", "-"), piece, name, values)
    record(unit, thread, opcode, values)
