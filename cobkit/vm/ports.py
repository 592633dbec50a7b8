"""This module has the values that `get` and `set` reach."""

# native: vm

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import inf, isnan, nan

from cobkit.base.diagnostics import WARNING
from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types import Port
from cobkit.cob.instructions import wrap
from cobkit.generated.constants import ENGINE_PORTS, PORTS
from cobkit.generated.formulas import PORT_FORMULAS, single
from cobkit.vm.animation import HALF, ONE
from cobkit.vm.run_state import RunState
from cobkit.vm.threads import Thread
from cobkit.vm.world import World

_THREAD_CELLS: Final = [port.number for port in PORTS if port.per_thread]
_LOWEST: Final = -(1 << 31)
"""The processor makes this of a float that is no integer of 32 bits."""


@cache
def _numbers_on(engine: str) -> dict[str, int]:
    return {port.name: port.number for port in ENGINE_PORTS[engine].values() if port.name}


@final
class Ports:
    """The ports of one unit."""

    def __init__(self, run: RunState, world: World) -> None:
        self._run = run
        self._world = world
        self._engine = run.engine.name
        self.known = ENGINE_PORTS[self._engine]
        self.numbers = _numbers_on(self._engine)
        self.values: dict[int, int] = {}
        """By port, this is what was written or given. It is read in place of the port's own value."""
        self.writers: dict[int, int] = {}
        """By port, this is the position of the last `set`."""
        self.on_set: Callable[[Port, int, Thread], None] | None = None

    def give(self, name: str, value: int) -> None:
        """Sets a port from the engine's side, if the engine has it."""
        if name in self.numbers:
            self.values[self.numbers[name]] = value

    def read(self, name: str) -> int:
        """Returns a port's value for the engine's side; 0 if the engine lacks it."""
        return self.value(self.numbers[name]) if name in self.numbers else 0

    def value(self, number: int, a: int = 0, b: int = 0) -> int:
        """Returns what a port reads with those arguments."""
        port = self.known.get(number)
        if port is None or number in self.values:
            return self.values.get(number, 0)
        formulas = PORT_FORMULAS.get(port.name)
        if formulas is None:
            return port.initial
        try:
            result = (formulas.get(self._engine) or formulas[""])(a, b, self._world)
        except OverflowError:
            result = inf
        except (ValueError, ZeroDivisionError):
            result = nan
        if isinstance(result, int):
            return wrap(result)
        assert isinstance(result, float)
        return self._truncated(result, port)

    def get(self, thread: Thread, number: int, a: int = 0, b: int = 0) -> int:
        """Returns what a thread's `get` reads."""
        given = self.values.get(number)
        if given is not None:
            return given
        self._run.charge(1)
        if number not in self.known:
            self._report_unknown(thread, number)
        return thread.cells[number] if number in thread.cells else self.value(number, a, b)

    def set(self, thread: Thread, number: int, value: int) -> str:
        """Does a thread's `set`. Returns the call-in that the engine runs because of it, or an empty name."""
        port = self.known.get(number)
        if port is None:
            self._report_unknown(thread, number)
        elif port.per_thread:
            thread.cells = {**thread.cells, number: value}
        elif port.engines[self._engine] in ("set", "both"):
            before = self.value(number)
            if port.is_flag:
                value = int(value & self._run.semantics.flag_bits != 0)
            self.writers[number] = thread.at
            if self._engine not in port.forgets:
                self.values[number] = value
            if port.turns_unit:
                self._world.heading = (value + HALF) % ONE - HALF
            if self.on_set is not None:
                self.on_set(port, value, thread)
            if port.switches and value != before:
                return port.switches[value]
        return ""

    def fail_lua_call(self, thread: Thread, arguments: list[int]) -> None:
        """Leaves a thread's own ports as a failed call of Lua does: 0, and then the arguments after the first."""
        thread.result = 0
        thread.cells = {**thread.cells, **dict(zip(_THREAD_CELLS, [0, *arguments[1:]]))}

    def _truncated(self, result: float, port: Port) -> int:
        rule = self._run.semantics.float_results
        if rule == "wrap":
            return wrap(int(result)) if abs(result) < inf else _LOWEST
        result = single(result)
        if abs(result) < -_LOWEST:
            return int(result)
        if rule == "guard" and port.is_guarded:
            return 0 if isnan(result) else _LOWEST if result < 0 else -_LOWEST - 1
        return _LOWEST

    def _report_unknown(self, thread: Thread, number: int) -> None:
        if self._run.semantics.logs_unknown_ports:
            message = f"{self._run.engine.title} has no port {number}, and logs an error each time"
            self._run.report(WARNING, "unknown-port", message, thread)
