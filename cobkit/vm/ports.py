"""What `get` and `set` reach: a unit that stands on flat, dry ground, with one other unit near it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cobkit.base.diagnostics import WARNING
from cobkit.base.spec_types import Port
from cobkit.cob.instructions import wrap
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.generated.semantics import PORT_FORMULAS
from cobkit.vm import limits
from cobkit.vm.animation import ONE
from cobkit.vm.threads import Call, Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine

OWN_ID, OTHER_ID = 1, 2
_GROUND = 50.0
POSITIONS = {OWN_ID: (1000.0, _GROUND, 1000.0), OTHER_ID: (1040.0, _GROUND, 1060.0)}
UNIT_HEIGHT = 20 * ONE

_THREAD_CELLS = [port.number for port in PORTS if port.per_thread]


class Ports:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._engine = machine.engine.name
        self.known = ENGINE_PORTS[self._engine]
        self.numbers = {port.name: port.number for port in self.known.values() if port.name}
        self.values: dict[int, int] = {}
        """What was written or given. It outranks the port's own value."""
        self.writers: dict[int, int] = {}
        """By port, the position of the last `set`."""
        self.on_set: Callable[[Port, int, Thread], None] | None = None

    def give(self, name: str, value: int) -> None:
        """From the engine's side, if it has such a port."""
        if name in self.numbers:
            self.values[self.numbers[name]] = value

    def read(self, name: str) -> int:
        return self.value(self.numbers[name]) if name in self.numbers else 0

    def get(self, thread: Thread, number: int, a: int = 0, b: int = 0, *_: int) -> int:
        if number in self.values:
            return self.values[number]
        self._machine.charge(1)
        if number not in self.known:
            self._report_unknown(thread, number)
        return thread.cells[number] if number in thread.cells else self.value(number, a, b)

    def value(self, number: int, a: int = 0, b: int = 0) -> int:
        port = self.known.get(number)
        if port is None or number in self.values:
            return self.values.get(number, 0)
        if formulas := PORT_FORMULAS.get(port.name):
            try:
                return wrap(int((formulas.get(self._engine) or formulas[""])(a, b, self)))
            except (ValueError, ArithmeticError):
                # What the processor makes of a result that is no number.
                return wrap(1 << 31)
        return port.initial

    def set(self, thread: Thread, number: int, value: int) -> None:
        port = self.known.get(number)
        if port is None:
            self._report_unknown(thread, number)
        elif port.per_thread:
            thread.cells[number] = value
        elif port.engines[self._engine] in ("set", "both"):
            before = self.value(number)
            if port.is_flag:
                value = int(value & self._machine.rules.flag_bits != 0)
            self.writers[number] = thread.at
            if self._engine not in port.forgets:
                self.values[number] = value
            if self.on_set:
                self.on_set(port, value, thread)
            if port.switches and value != before:
                self._machine.run_call(Call(port.switches[value], (), self._machine.tick, None), thread)

    def fail_lua_call(self, thread: Thread, arguments: tuple[int, ...]) -> None:
        """No Lua runs here, so the cells keep the arguments, and the first says that the call failed."""
        thread.cells.update(zip(_THREAD_CELLS, (0, *arguments[1:])))

    def _report_unknown(self, thread: Thread, number: int) -> None:
        if self._machine.rules.logs_unknown_ports:
            message = f"{self._machine.engine.title} has no port {number}, and logs an error each time"
            self._machine.report(WARNING, "unknown-port", message, thread)

    # The formulas of spec/ports.yaml know these as `world`.

    @property
    def tick(self) -> int:
        return self._machine.tick

    @property
    def ground(self) -> float:
        return _GROUND

    def pack(self, position: tuple[float, float, float]) -> int:
        x, _, z = map(int, position)
        return (x << 16) + (z if self._machine.rules.xz_borrows else z & 0xFFFF)

    def unpack(self, xz: int) -> tuple[int, int]:
        z = wrap(xz << 16) >> 16
        return (xz - z if self._machine.rules.xz_borrows else xz) >> 16, z

    def unit_position(self, unit: int) -> tuple[float, float, float]:
        return POSITIONS.get(self._meant(unit), (0, 0, 0))

    def unit_height(self, unit: int) -> int:
        return UNIT_HEIGHT if self._meant(unit) in POSITIONS else 0

    def piece_position(self, piece: int) -> tuple[float, float, float]:
        machine, (x, y, z) = self._machine, POSITIONS[OWN_ID]
        if not 0 <= piece < len(machine.cob.piece_names) or piece in machine.rig.unbound:
            return (0, 0, 0) if "piece" in machine.rules.checks else (x, y, z)
        machine.charge(limits.HEAVY_WORK * machine.rig.depth)
        across, up, ahead = machine.rig.position(piece, machine.motion.values)
        return x + across, y + up, z + ahead

    def _meant(self, unit: int) -> int:
        return OWN_ID if unit <= 0 and self._machine.rules.unit_zero_is_self else unit
