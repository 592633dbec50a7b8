"""This module keeps all that the engine does to a COB script during a life, so that a Lua script can get the same."""

# native: vm

from __future__ import annotations

from collections.abc import Callable
from random import Random

from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.cob.instructions import ALL_BITS, wrap
from cobkit.game.models import Model
from cobkit.vm.machine import Machine
from cobkit.vm.rng import Rng
from cobkit.vm.threads import Call


class RangeRng(Rng):
    """Each range has its own sequence, so it does not matter in which order a call works out its arguments."""

    def __init__(self) -> None:
        self._sequences: dict[int, Random] = {}

    def below(self, count: int) -> int:
        if count not in self._sequences:
            self._sequences[count] = Random(count)
        return self._sequences[count].getrandbits(64) % count

    def between(self, low: int, high: int) -> int:
        return wrap(low + self.below((high - low + 1) & ALL_BITS))


class LifeStep:
    """A step is a call-in, or a tick if it has no call. The engine gives the ports their values before it."""

    def __init__(self, ports: dict[int, int], call: Call | None) -> None:
        self.ports = ports
        self.call = call


class RecordingMachine(Machine):
    """This machine notes each step of its life, and the pose after each tick."""

    def __init__(self, cob: Cob, engine: Engine, model: Model | None) -> None:
        super().__init__(cob, engine, model, 0, True)
        self.rng = RangeRng()
        self.steps: list[LifeStep] = []
        self.poses: list[list[float]] = [list(self.motion.values)]
        self.end_ticks: dict[Call, int] = {}
        self._known_ports: dict[int, int] = {}

    def call_with(self, name: str, arguments: tuple[int, ...], on_end: Callable[[Call], None] | None) -> Call:
        def note_end(ended: Call) -> None:
            self.end_ticks[ended] = self.tick
            if on_end is not None:
                on_end(ended)

        step = self._new_step()
        step.call = super().call_with(name, arguments, note_end)
        self._known_ports = dict(self.ports.values)
        return step.call

    def advance(self, ticks: int) -> None:
        for _ in range(0 if self.is_halted else ticks):
            self._new_step()
            super().advance(1)
            self._known_ports = dict(self.ports.values)
            values = self.motion.values
            self.poses.append(self.poses[-1] if values == self.poses[-1] else list(values))

    def _new_step(self) -> LifeStep:
        given = {port: value for port, value in self.ports.values.items() if self._known_ports.get(port) != value}
        self.steps.append(LifeStep(given, None))
        return self.steps[-1]
