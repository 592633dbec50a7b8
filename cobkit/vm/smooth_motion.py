"""This module animates in fractions of a step, as Spring does."""

# native: vm

from __future__ import annotations

from typing import Final

from cobkit.vm.animation import HALF, ONE, Motion
from cobkit.vm.threads import Thread

_ROUNDING: Final = 1e-6
"""This lets thirty steps of a thirtieth arrive."""


class SmoothMotion(Motion):
    """A piece always heads toward its target, and an animation outlasts `now`."""

    def __init__(self, shown: list[bool], tick_rate: int) -> None:
        super().__init__(shown, tick_rate)
        self._moves: dict[int, tuple[float, float]] = {}
        self._turns: dict[int, tuple[float, float]] = {}
        self._spins: dict[int, tuple[int, int, int]] = {}

    def move(self, channel: int, thread: Thread, speed: int, target: int) -> None:
        self.note_cause(channel, thread)
        self._moves[channel] = float(target), abs(speed) / self.tick_rate

    def turn(self, channel: int, thread: Thread, speed: int, target: int) -> None:
        self.note_cause(channel, thread)
        self._spins.pop(channel, None)
        self._turns[channel] = float(target % ONE), abs(speed) / self.tick_rate

    def spin(self, channel: int, thread: Thread, acceleration: int, speed: int) -> None:
        self.note_cause(channel, thread)
        if self._turns.pop(channel, None):
            self.arrived.append(channel)
        present = self._spins.get(channel, (0, 0, 0))[0]
        self._spins[channel] = (present, speed, acceleration) if acceleration > 0 else (speed, speed, 0)

    def stop_spin(self, channel: int, thread: Thread, deceleration: int) -> None:
        if channel in self._spins:
            self.spin(channel, thread, deceleration, 0)
            if deceleration <= 0:
                del self._spins[channel]

    def move_now(self, channel: int, thread: Thread, target: int) -> None:
        self.note_cause(channel, thread)
        self.values[channel] = float(target)

    def turn_now(self, channel: int, thread: Thread, target: int) -> None:
        self.move_now(channel, thread, target % ONE)

    def step(self) -> None:
        values, arrived = self.values, self.arrived
        for channel, (target, step) in list(self._turns.items()):
            distance = (target - values[channel] + HALF) % ONE - HALF
            if abs(distance) > step + _ROUNDING:
                values[channel] = (values[channel] + (step if distance > 0 else -step)) % ONE
            else:
                values[channel] = target
                del self._turns[channel]
                arrived.append(channel)
        for channel, (speed, goal, change) in list(self._spins.items()):
            is_there = abs(goal - speed) <= change
            speed = goal if is_there else speed + change if goal > speed else speed - change
            self._spins[channel] = speed, goal, change
            if is_there and not goal:
                del self._spins[channel]
            values[channel] = (values[channel] + speed / self.tick_rate) % ONE
        for channel, (target, step) in list(self._moves.items()):
            distance = target - values[channel]
            if abs(distance) > step + _ROUNDING:
                values[channel] += step if distance > 0 else -step
            else:
                values[channel] = target
                del self._moves[channel]
                arrived.append(channel)

    def count(self) -> int:
        return len(self._moves) + len(self._turns) + len(self._spins)

    def goal(self, channel: int) -> float:
        return (self._turns.get(channel) or self._moves.get(channel) or (self.values[channel], 0.0))[0]

    def speed(self, channel: int) -> float:
        if channel in self._spins:
            return float(abs(self._spins[channel][0]))
        return (self._turns.get(channel) or self._moves.get(channel) or (0.0, 0.0))[1] * self.tick_rate

    def is_busy(self, channel: int) -> bool:
        return channel in self._turns or channel in self._moves

    def is_spinning(self, channel: int) -> bool:
        return channel in self._spins

    def is_travelling(self) -> bool:
        return bool(self._turns or self._moves)
