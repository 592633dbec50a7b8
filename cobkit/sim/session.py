"""A run that is driven and examined by name, for scenarios and tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from cobkit.base.diagnostics import ERROR, Diagnostic, did_you_mean
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import Flag
from cobkit.bos.numbers import scaled_value
from cobkit.cob.instructions import ALL_BITS, wrap
from cobkit.generated.constants import CONSTANTS
from cobkit.loader import SourceUnit
from cobkit.sim.callin_driver import Cues
from cobkit.sim.lifecycle import create
from cobkit.sim.load import Subject
from cobkit.sim.report import SourceLocator, findings_of
from cobkit.vm import limits
from cobkit.vm.animation import CHANNELS, ONE, signed_angle
from cobkit.vm.recording import Effect
from cobkit.vm.threads import Call

Value = int | str
"""A number, or BOS such as `<45>`, `[2]`, `flare` or `FALL | SMOKE`."""

_NUMBER = r"-?(?:\d{1,12}\.?\d{0,12}|\.\d{1,12})"
_SCALED = re.compile(rf"<{_NUMBER}>|\[{_NUMBER}\]")
_WHOLE = re.compile(r"-?\d{1,12}|0[xX][\dA-Fa-f]{1,8}")


class Mistake(ValueError):
    """A name or a value that does not fit the script."""


class Axes(NamedTuple):
    x: float
    y: float
    z: float


class Pose(NamedTuple):
    """With the signs that the script uses."""

    move: Axes
    """From rest, in world units."""
    turn: Axes
    """In degrees, from -180 to 180."""
    scale: float
    visible: bool

    def as_record(self) -> dict[str, Any]:
        move, turn = ({axis: round(at, 3) for axis, at in axes._asdict().items()} for axes in (self.move, self.turn))
        return {"move": move, "turn": turn, "scale": self.scale, "visible": self.visible}


class Simulation:
    """Time passes only in `wait` and `wait_until`."""

    def __init__(self, subject: Subject, seed: int = 0, record: bool = True) -> None:
        self.subject = subject
        self.machine = subject.machine(seed, record)
        self.places = SourceLocator(subject.unit)
        self.calls: dict[str, Call] = {}
        """The latest of each script."""
        self._pieces = {name.lower(): n for n, name in reversed(list(enumerate(subject.unit.cob.piece_names)))}

    @property
    def tick(self) -> int:
        return self.machine.tick

    @property
    def threads(self) -> Counter[str]:
        """The living ones, by the script that each began with."""
        return self.machine.census()

    @property
    def effects(self) -> list[Effect]:
        return self.machine.recording.effects if self.machine.recording else []

    @property
    def findings(self) -> list[Diagnostic]:
        return findings_of(self.machine, self.places)

    @property
    def faults(self) -> list[Diagnostic]:
        return [finding for finding in self.findings if finding.severity == ERROR]

    def create(self) -> None:
        """Runs what the engine runs for a new unit."""
        for call in create(Cues(self.machine), self.subject.definition):
            self.calls[call.name] = call

    def call(self, script: str, *arguments: Value) -> Call:
        """As the engine runs that call-in. Any other script starts at once."""
        self.check_script(script)
        call = self.calls[script] = self.machine.call(script, *map(self.value, arguments))
        return call

    def wait(self, seconds: float = 0, *, ticks: int = 0) -> None:
        self.machine.advance(self._bounded(seconds, ticks))

    def wait_until(self, condition: Callable[[], object], seconds: float = 10, *, ticks: int | None = None) -> bool:
        """Whether it came true in time. It is asked before each tick."""
        for _ in range(self._bounded(seconds, 0) if ticks is None else self._bounded(0, ticks)):
            if condition() or self.machine.is_halted:
                break
            self.machine.advance(1)
        return bool(condition())

    def set(self, port: Value, value: Value) -> None:
        """From now on the port reads this, whatever its arguments, until the script writes it. No call-in runs."""
        self.machine.ports.values[self.port_number(port)] = self.value(value)

    def port(self, port: Value) -> int:
        return self.machine.ports.value(self.port_number(port))

    def static(self, name: str) -> int:
        return self.machine.statics[self.static_number(name)]

    def piece(self, name: str) -> Pose:
        first = self.piece_number(name) * CHANNELS
        values = self.machine.motion.values[first : first + CHANNELS]
        move = Axes(*(value / ONE for value in values[:3]))
        turn = Axes(*(signed_angle(value) * 360 / ONE for value in values[3:6]))
        return Pose(move, turn, values[6] / ONE, bool(values[7]))

    def value(self, value: Value) -> int:
        if isinstance(value, int):
            if not -(1 << 31) <= value <= ALL_BITS:
                raise Mistake(f"{value} does not fit in 32 bits")
            return wrap(value)
        if not isinstance(value, str):
            raise Mistake(f"{value!r} is not a value of scripts; write a whole number, '<degrees>' or '[distance]'")
        total = 0
        for term in value.split("|"):
            total |= sum(self._term(addend.strip()) for addend in term.split("+"))
        return wrap(total)

    def scale(self, bracket: str) -> float:
        unit = self.subject.unit
        if isinstance(unit, SourceUnit):
            return unit.compilation.scales[bracket]
        if bracket == "[":
            raise Mistake("without its source, a script does not tell what [1] is; write the distance as a number")
        return DEFAULT_DIALECT.angular_scale

    def check_script(self, name: str) -> None:
        if name not in self.machine.scripts:
            raise _unknown("script", name, self.machine.scripts)

    def piece_number(self, name: str) -> int:
        if name.lower() not in self._pieces:
            raise _unknown("piece", name, self.machine.cob.piece_names)
        return self._pieces[name.lower()]

    def static_number(self, name: str) -> int:
        names = [self.subject.unit.declaration("static", n)[0].lower() for n in range(len(self.machine.statics))]
        if name.lower() not in names:
            raise _unknown("static", name, names)
        return names.index(name.lower())

    def port_number(self, port: Value) -> int:
        numbers = self.machine.ports.numbers
        if isinstance(port, str) and port.upper() not in numbers:
            raise _unknown(f"port of {self.machine.engine.title} named", port, numbers)
        return numbers[port.upper()] if isinstance(port, str) else port

    def _term(self, text: str) -> int:
        if _WHOLE.fullmatch(text):
            return self.value(int(text, 16 if "x" in text.lower() else 10))
        if _SCALED.fullmatch(text):
            return scaled_value(text, self.scale(text[0]), DEFAULT_DIALECT.rounding)
        if text.lower() in self._pieces:
            return self._pieces[text.lower()]
        if constant := CONSTANTS.get(text.upper()):
            return constant.value if isinstance(constant, Flag) else constant.number
        raise _unknown("whole number, piece or constant", text, [*self.machine.cob.piece_names, *CONSTANTS])

    def _bounded(self, seconds: float, ticks: int) -> int:
        rate = self.machine.rules.tick_rate
        ticks += round(seconds * rate)
        if not 0 <= ticks <= limits.RUN_SECONDS * rate - self.tick:
            raise Mistake(f"time runs forward, and for at most {limits.RUN_SECONDS} s")
        return ticks


def _unknown(kind: str, name: str, known: Iterable[str]) -> Mistake:
    return Mistake(f"there is no {kind} '{name}'{did_you_mean(name, known)}")
