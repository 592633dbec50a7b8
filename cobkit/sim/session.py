"""This module lets scenarios and tests drive a run and look at it, by the names that the script uses."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable

from cobkit.base.diagnostics import ERROR, Diagnostic, did_you_mean
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import Flag
from cobkit.bos.numbers import scaled_value
from cobkit.cob.container import numbered_name
from cobkit.cob.instructions import ALL_BITS, wrap
from cobkit.generated.constants import CONSTANTS
from cobkit.lua.machine import LuaMachine
from cobkit.lua.script import LuaScript
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import LoadedUnit
from cobkit.sim.orders import ORDER_PARAMETERS, Order
from cobkit.sim.orders import BadValue as BadValue
from cobkit.sim.report import SourceLocator, diagnose
from cobkit.vm import limits
from cobkit.vm.animation import CHANNELS, ONE, signed_angle
from cobkit.vm.faults import Fault
from cobkit.vm.recording import Effect
from cobkit.vm.threads import PENDING, Call

Value = int | str
"""A value is a number, or BOS such as `<45>`, `[2]`, `flare` or `FALL | SMOKE`."""

_START_TICKS = 2
"""The threads that Create starts have begun after this many ticks."""
_CREATE_SECONDS = 60

_NUMBER = r"-?(?:\d{1,12}\.?\d{0,12}|\.\d{1,12})"
_SCALED = re.compile(rf"<{_NUMBER}>|\[{_NUMBER}\]")
_WHOLE = re.compile(r"-?\d{1,12}|0[xX][\dA-Fa-f]{1,8}")


class Axes(NamedTuple):
    """This has a number for each axis."""

    x: float
    y: float
    z: float


class Pose(NamedTuple):
    """A pose says how one piece stands, with the signs that the script uses."""

    move: Axes
    """This is the distance from rest, in world units."""
    turn: Axes
    """These are degrees, from -180 to 180."""
    scale: float
    visible: bool

    def as_record(self) -> dict[str, Any]:
        """Returns the pose as JSON output gives it."""
        move, turn = ({axis: round(at, 3) for axis, at in axes._asdict().items()} for axes in (self.move, self.turn))
        return {"move": move, "turn": turn, "scale": self.scale, "visible": self.visible}


class Simulation:
    """A simulation is one unit at work. Time passes only in `wait`, `wait_until` and `order`."""

    def __init__(self, unit: LoadedUnit, seed: int = 0, record: bool = True) -> None:
        self.unit = unit
        self.machine = unit.machine(seed, record)
        if isinstance(self.machine, LuaMachine):
            # A converted script shows each pose one frame after its binary, and the binary's scenarios must hold.
            self.machine.is_called_late = self.machine.is_converted()
        self.life = Life(self.machine, unit.definition)
        """It carries out the orders, and makes the call-ins that follow from them as time passes."""
        self._reviewed: list[Fault] = []
        self.places = SourceLocator(unit.script)
        self.calls: dict[str, Call] = {}
        """This has the latest call of each script."""
        self._pieces = {name.lower(): n for n, name in reversed(list(enumerate(self.machine.pieces.names)))}

    @property
    def tick(self) -> int:
        """This many ticks have passed."""
        return self.machine.tick

    @property
    def threads(self) -> Counter[str]:
        """This counts the living threads, by the script that each began with."""
        return self.machine.census()

    @property
    def effects(self) -> list[Effect]:
        """These are the effects so far, the oldest first."""
        return self.machine.recording.effects if self.machine.recording else []

    @property
    def findings(self) -> list[Diagnostic]:
        """These are the findings so far, the oldest first."""
        return [diagnose(fault, self.machine, self.places) for fault in self.reviewed_faults()]

    @property
    def faults(self) -> list[Diagnostic]:
        """These are the errors among the findings."""
        return [finding for finding in self.findings if finding.severity == ERROR]

    def reviewed_faults(self) -> list[Fault]:
        """Returns the findings so far, with positions in the code in the place of source lines."""
        if len(self._reviewed) != len(self.machine.faults):
            faults = sorted(self.machine.faults.values(), key=lambda fault: fault.tick)
            self._reviewed = self.unit.reviewed(faults, self.machine.executed) if self.life.orders else faults
        return self._reviewed

    def create(self, wait: bool = False) -> None:
        """Runs what the engine runs for a new unit. With `wait`, time passes until that has ended."""
        calls = self.life.driver.start_script()
        self.calls.update((call.name, call) for call in calls)
        if wait:
            self.wait(ticks=_START_TICKS)
            if not self.wait_until(lambda: all(call.status != PENDING for call in calls), _CREATE_SECONDS):
                raise BadValue(f"Create has not ended after {_CREATE_SECONDS} s, so there is no end to wait for")

    def call(self, script: str, *arguments: Value) -> Call:
        """Runs a call-in as the engine does. Any other script starts at once."""
        self.check_script(script)
        call = self.calls[script] = self.machine.call(script, *map(self.variable_value, arguments))
        return call

    def order(self, kind: str, *arguments: int) -> None:
        """Gives the unit an order. The simulator makes the call-ins that the engine would, now and as time passes."""
        if kind not in ORDER_PARAMETERS:
            raise _unknown("order", kind, ORDER_PARAMETERS)
        names = ORDER_PARAMETERS[kind]
        needed = [name for name in names if not name.endswith("...")]
        is_counted_right = len(arguments) == len(needed) or len(needed) < min(len(arguments), len(names))
        if not is_counted_right or not all(type(argument) is int for argument in arguments):
            wanted = f"these whole numbers: {', '.join(names)}" if names else "no arguments"
            raise BadValue(f"the order '{kind}' takes {wanted}")
        slots = [weapon.slot for weapon in self.life.driver.weapons]
        for slot in arguments[len(needed) :]:
            if slot not in slots:
                raise BadValue(f"the unit has no weapon {slot}")
        if not self.life.orders and kind not in ("create", "finish"):
            self.life.driver.put_to_work()
        self.life.obey(Order(kind, tuple(map(self.value, arguments))))
        self._bounded(0, 0)

    def wait(self, seconds: float = 0, *, ticks: int = 0) -> None:
        """Lets time pass."""
        self.life.driver.run(self._bounded(seconds, ticks))

    def wait_until(self, condition: Callable[[], object], seconds: float = 10, *, ticks: int | None = None) -> bool:
        """Waits for a condition, which is tested before each tick, and tells whether it came true in time."""
        for _ in range(self._bounded(seconds, 0) if ticks is None else self._bounded(0, ticks)):
            if condition() or self.machine.is_halted:
                break
            self.life.driver.run(1)
        return bool(condition())

    def set(self, port: Value, value: Value) -> None:
        """Makes a port read this value, whatever its arguments, until the script writes it. No call-in runs."""
        self.machine.ports.values[self.port_number(port)] = self.value(value)

    def port(self, port: Value) -> int:
        """Returns what a port reads now."""
        return self.machine.ports.value(self.port_number(port))

    def static(self, name: str) -> int:
        """Returns the value of a static variable."""
        return self.machine.statics[self.static_number(name)]

    def piece(self, name: str) -> Pose:
        """Returns the pose of a piece."""
        first = self.piece_number(name) * CHANNELS
        values = self.machine.motion.values[first : first + CHANNELS]
        move = Axes(*(value / ONE for value in values[:3]))
        turn = Axes(*(signed_angle(value) * 360 / ONE for value in values[3:6]))
        return Pose(move, turn, values[6] / ONE, bool(values[7]))

    def value(self, value: Value) -> int:
        """Returns the number that a value stands for in this script."""
        if isinstance(value, int):
            if not -(1 << 31) <= value <= ALL_BITS:
                raise BadValue(f"{value} does not fit in 32 bits")
            return wrap(value)
        if not isinstance(value, str):
            raise BadValue(f"{value!r} is not a value of scripts; write a whole number, '<degrees>' or '[distance]'")
        total = 0
        for term in value.split("|"):
            total |= sum(self._term(addend.strip()) for addend in term.split("+"))
        return wrap(total)

    def variable_value(self, value: Value) -> int:
        """Returns the number that a variable of the script has for a value. Lua numbers the pieces in its own way."""
        piece = self._pieces.get(value.lower()) if isinstance(value, str) else None
        return self.value(value) if piece is None else self.machine.piece_value(piece)

    def _scale(self, bracket: str) -> float:
        if compiled := self.unit.script.compiled:
            return compiled.scales.of(bracket)
        if isinstance(self.unit.script, LuaScript):
            return (self.unit.script.linear_scale or ONE) if bracket == "[" else DEFAULT_DIALECT.angular_scale
        if bracket == "[":
            raise BadValue("without its source, a script does not tell what [1] is; write the distance as a number")
        return DEFAULT_DIALECT.angular_scale

    def check_script(self, name: str) -> None:
        """Raises BadValue unless the unit has a script of this name."""
        if name not in self.machine.scripts and all(script.name != name for script in self.machine.script_table):
            raise _unknown("script", name, self.machine.scripts)

    def piece_number(self, name: str) -> int:
        """Returns the number of a piece, whose name may be in any letter case."""
        if name.lower() not in self._pieces:
            raise _unknown("piece", name, self.machine.pieces.names)
        return self._pieces[name.lower()]

    def static_number(self, name: str) -> int:
        """Returns the number of a static variable, by its name in any letter case, or as `global_N`."""
        source_map = self.unit.script.source_map
        names = [source_map.name_of("static", n).lower() for n in range(len(self.machine.statics))]
        for known in (names, [numbered_name("static", number) for number in range(len(names))]):
            if name.lower() in known:
                return known.index(name.lower())
        raise _unknown("static", name, names)

    def port_number(self, port: Value) -> int:
        """Returns the number of a port that is given by name or by number."""
        numbers = self.machine.ports.numbers
        if isinstance(port, str) and port.upper() not in numbers:
            raise _unknown(f"port of {self.machine.engine.title} named", port, numbers)
        return numbers[port.upper()] if isinstance(port, str) else port

    def _term(self, text: str) -> int:
        if _WHOLE.fullmatch(text):
            return self.value(int(text, 16 if "x" in text.lower() else 10))
        if _SCALED.fullmatch(text):
            return scaled_value(text, self._scale(text[0]), DEFAULT_DIALECT.rounding)
        if text.lower() in self._pieces:
            return self._pieces[text.lower()]
        if constant := CONSTANTS.get(text.upper()):
            return constant.value if isinstance(constant, Flag) else constant.number
        raise _unknown("whole number, piece or constant", text, [*self.machine.pieces.names, *CONSTANTS])

    def _bounded(self, seconds: float, ticks: int) -> int:
        rate = self.machine.semantics.tick_rate
        ticks += round(seconds * rate)
        if not 0 <= ticks <= limits.RUN_SECONDS * rate - self.tick:
            raise BadValue(f"time runs forward, and for at most {limits.RUN_SECONDS} s")
        return ticks


def _unknown(kind: str, name: str, known: Iterable[str]) -> BadValue:
    return BadValue(f"there is no {kind} '{name}'{did_you_mean(name, known)}")
