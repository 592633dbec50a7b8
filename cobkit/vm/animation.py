"""The pose of the pieces, and the two ways in which engines animate it.

A channel is one number of one piece, in the script's own units and signs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from cobkit.generated.arithmetic import quotient
from cobkit.vm.threads import Thread

MOVE, TURN, SCALE, VISIBLE = 0, 3, 6, 7
"""Moves and turns have a channel for each axis."""
CHANNELS = 8
ONE = 65536
"""A world unit, a full turn, and a piece's natural size."""
_HALF = ONE // 2


def channel_of(first: int, piece: int, axis: int = 0) -> int:
    return piece * CHANNELS + first + axis


def is_turn(channel: int) -> bool:
    return TURN <= channel % CHANNELS < SCALE


def signed_angle(angle: float) -> float:
    """The same direction, within half a turn of 0."""
    return (angle + _HALF) % ONE - _HALF


class Motion(ABC):
    def __init__(self, shown: list[bool], tick_rate: int) -> None:
        self._rate = tick_rate
        self.values: list[float] = [value for is_shown in shown for value in (0, 0, 0, 0, 0, 0, ONE, int(is_shown))]
        self.causes: dict[int, tuple[Thread, int]] = {}
        """By channel: the thread and the position of the last command."""
        self.sliding: dict[int, tuple[float, float]] = {}
        self.turning: dict[int, tuple[float, float]] = {}
        """By channel: the target, and the step of a tick."""
        self.spinning: dict[int, list[Any]] = {}
        """By channel: the speed, its goal, and its change in a tick."""
        self.arrived: list[int] = []
        """The channels whose animation has ended, until a scheduler takes note."""

    def goal(self, channel: int) -> float:
        """Where the channel is headed."""
        return (self.turning.get(channel) or self.sliding.get(channel) or (self.values[channel],))[0]

    def set(self, channel: int, thread: Thread, value: int) -> None:
        self.causes[channel] = thread, thread.at
        self.values[channel] = value

    def is_travelling(self) -> bool:
        """Whether any piece is on its way to a target."""
        return bool(self.turning or self.sliding)

    def is_stalled(self, channel: int) -> bool:
        """Whether its animation can never arrive."""
        return not (self.turning.get(channel) or self.sliding.get(channel) or (0, 1))[1]

    @abstractmethod
    def is_busy(self, channel: int) -> bool:
        """Whether a thread that waits for it must go on waiting."""

    @abstractmethod
    def step(self) -> None: ...


class SteppedMotion(Motion):
    """Whole steps, fixed with their sign when the command runs. A turn and a spin share the step of their axis."""

    def move(self, channel: int, thread: Thread, speed: int, target: int) -> None:
        self.causes[channel] = thread, thread.at
        step = quotient(speed, self._rate)
        self.sliding.pop(channel, None)
        if step:
            self.sliding[channel] = target, -step if target < self.values[channel] else step

    def turn(self, channel: int, thread: Thread, speed: int, target: int) -> None:
        self._stop_rotation(channel, thread)
        step = quotient(speed, self._rate)
        distance = target % ONE - self.values[channel]
        if step and distance:
            self.turning[channel] = target % ONE, -step if (abs(distance) > _HALF) != (distance < 0) else step

    def spin(self, channel: int, thread: Thread, acceleration: int, speed: int) -> None:
        step = self.spinning[channel][0] if channel in self.spinning else self.turning.get(channel, (0, 0))[1]
        self._stop_rotation(channel, thread)
        goal, change = quotient(speed, self._rate), quotient(acceleration, self._rate)
        self.spinning[channel] = [step if change else goal, goal, change]

    def stop_spin(self, channel: int, thread: Thread, deceleration: int) -> None:
        if channel in self.spinning or channel in self.turning:
            self.spin(channel, thread, -deceleration, 0)

    def place(self, channel: int, thread: Thread, target: int) -> None:
        self.sliding.pop(channel, None)
        self.set(channel, thread, target)

    def face(self, channel: int, thread: Thread, target: int) -> None:
        self._stop_rotation(channel, thread)
        self.values[channel] = target % ONE

    def is_busy(self, channel: int) -> bool:
        return channel in self.turning or channel in self.sliding or bool(self.spinning.get(channel, (0,))[0])

    def step(self) -> None:
        values = self.values
        for channel, (target, step) in list(self.sliding.items()):
            values[channel] = value = values[channel] + step
            if value <= target if step < 0 else value >= target:
                values[channel] = target
                del self.sliding[channel]
        for channel, (target, step) in list(self.turning.items()):
            angle = values[channel]
            if (angle - target if step < 0 else target - angle) % ONE <= abs(step):
                values[channel] = target
                del self.turning[channel]
            else:
                values[channel] = (angle + step) % ONE
        for channel, spin in list(self.spinning.items()):
            step, goal, change = spin
            step += change
            if step <= goal if change < 0 else step >= goal:
                step, spin[2] = goal, 0
            spin[0] = step
            values[channel] = (values[channel] + step) % ONE
            if not step and not spin[2]:
                del self.spinning[channel]

    def _stop_rotation(self, channel: int, thread: Thread) -> None:
        self.causes[channel] = thread, thread.at
        self.turning.pop(channel, None)
        self.spinning.pop(channel, None)


_ROUNDING = 1e-6
"""So that thirty steps of a thirtieth arrive."""


class SmoothMotion(Motion):
    """Fractional steps, always toward the target."""

    def move(self, channel: int, thread: Thread, speed: int, target: int) -> None:
        self.causes[channel] = thread, thread.at
        self.sliding[channel] = target, abs(speed) / self._rate

    def turn(self, channel: int, thread: Thread, speed: int, target: int) -> None:
        self.causes[channel] = thread, thread.at
        if self.spinning:
            self.spinning.pop(channel, None)
        self.turning[channel] = target % ONE, abs(speed) / self._rate

    def spin(self, channel: int, thread: Thread, acceleration: int, speed: int) -> None:
        self.causes[channel] = thread, thread.at
        if self.turning.pop(channel, None):
            self.arrived.append(channel)
        present = self.spinning.get(channel, (0,))[0]
        self.spinning[channel] = [present, speed, acceleration] if acceleration > 0 else [speed, speed, 0]

    def stop_spin(self, channel: int, thread: Thread, deceleration: int) -> None:
        if channel in self.spinning:
            self.spin(channel, thread, deceleration, 0)
            if deceleration <= 0:
                del self.spinning[channel]

    def place(self, channel: int, thread: Thread, target: int) -> None:
        self.set(channel, thread, target)

    def face(self, channel: int, thread: Thread, target: int) -> None:
        self.set(channel, thread, target % ONE)

    def is_busy(self, channel: int) -> bool:
        return channel in self.turning or channel in self.sliding

    def step(self) -> None:
        values, arrived = self.values, self.arrived
        if self.turning:
            for channel, (target, step) in list(self.turning.items()):
                distance = (target - values[channel] + _HALF) % ONE - _HALF
                if distance > step + _ROUNDING:
                    values[channel] = (values[channel] + step) % ONE
                elif distance < -step - _ROUNDING:
                    values[channel] = (values[channel] - step) % ONE
                else:
                    values[channel] = target
                    del self.turning[channel]
                    arrived.append(channel)
        if self.spinning:
            for channel, spin in list(self.spinning.items()):
                speed, goal, change = spin
                if abs(goal - speed) > change:
                    spin[0] = speed = speed + change if goal > speed else speed - change
                else:
                    spin[0] = speed = goal
                    if not goal:
                        del self.spinning[channel]
                values[channel] = (values[channel] + speed / self._rate) % ONE
        if self.sliding:
            for channel, (target, step) in list(self.sliding.items()):
                distance = target - values[channel]
                if abs(distance) > step + _ROUNDING:
                    values[channel] += step if distance > 0 else -step
                else:
                    values[channel] = target
                    del self.sliding[channel]
                    arrived.append(channel)


MOTIONS: dict[str, type[SteppedMotion | SmoothMotion]] = {"stepped": SteppedMotion, "smooth": SmoothMotion}
