"""This module animates in whole steps, as TA and Kingdoms do."""

# native: vm

from __future__ import annotations

from cobkit.generated.arithmetic import quotient
from cobkit.vm.animation import HALF, ONE, Motion, is_turn
from cobkit.vm.threads import Thread


class _Stepper:
    """The animation of one channel. Its step is fixed, with its sign, when the command runs."""

    def __init__(self, channel: int, value: int, step: int, target: int, is_spin: bool, change: int) -> None:
        self.channel = channel
        self.value = value
        self.step = step
        self.target = target
        """For a spin, this is the step that it speeds up or slows down to."""
        self.is_spin = is_spin
        self.change = change
        """A spin's step changes by this much in a tick."""
        self.is_turn = is_turn(channel)

    def advance(self) -> bool:
        """Takes one step, and returns whether the animation is over."""
        step, target = self.step, self.target
        if self.is_spin:
            step += self.change
            if step <= target if self.change < 0 else step >= target:
                step = target
                self.change = 0
            self.step = step
            self.value = (self.value + step) % ONE
            return step == 0 and self.change == 0
        if self.is_turn:
            is_over = (self.value - target if step < 0 else target - self.value) % ONE <= abs(step)
            self.value = target if is_over else (self.value + step) % ONE
        else:
            is_over = self.value + step <= target if step < 0 else self.value + step >= target
            self.value = target if is_over else self.value + step
        return is_over


class SteppedMotion(Motion):
    """A channel has one animation, so a turn and a spin share their step, and any command ends the one before."""

    def __init__(self, shown: list[bool], tick_rate: int) -> None:
        super().__init__(shown, tick_rate)
        self._steppers: dict[int, _Stepper] = {}

    def move(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        value, step = self._stop(channel, thread), self._per_tick(speed)
        if step != 0:
            self._steppers[channel] = _Stepper(channel, value, -step if target < value else step, int(target), False, 0)

    def turn(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        value, step = self._stop(channel, thread), self._per_tick(speed)
        angle = int(target) % ONE
        distance = angle - value
        if step != 0 and distance != 0:
            is_backward = (abs(distance) > HALF) != (distance < 0)
            self._steppers[channel] = _Stepper(channel, value, -step if is_backward else step, angle, False, 0)

    def spin(self, channel: int, thread: Thread, acceleration: float, speed: float) -> None:
        before = self._steppers.get(channel)
        value = self._stop(channel, thread)
        goal, change = self._per_tick(speed), self._per_tick(acceleration)
        step = goal if change == 0 else 0 if before is None else before.step
        self._steppers[channel] = _Stepper(channel, value, step, goal, True, change)

    def stop_spin(self, channel: int, thread: Thread, deceleration: float) -> None:
        if channel in self._steppers:
            self.spin(channel, thread, -deceleration, 0.0)

    def move_now(self, channel: int, thread: Thread, target: float) -> None:
        self._stop(channel, thread)
        self.values[channel] = target

    def turn_now(self, channel: int, thread: Thread, target: float) -> None:
        self.move_now(channel, thread, target % ONE)

    def step(self) -> None:
        for stepper in list(self._steppers.values()):
            if stepper.advance():
                del self._steppers[stepper.channel]
            self.values[stepper.channel] = float(stepper.value)

    def count(self) -> int:
        return len(self._steppers)

    def goal(self, channel: int) -> float:
        stepper = self._steppers.get(channel)
        return self.values[channel] if stepper is None or stepper.is_spin else float(stepper.target)

    def speed(self, channel: int) -> float:
        stepper = self._steppers.get(channel)
        return 0.0 if stepper is None else float(abs(stepper.step) * self.tick_rate)

    def is_busy(self, channel: int) -> bool:
        stepper = self._steppers.get(channel)
        return stepper is not None and stepper.step != 0

    def is_spinning(self, channel: int) -> bool:
        stepper = self._steppers.get(channel)
        return stepper is not None and stepper.is_spin

    def is_travelling(self) -> bool:
        return any(not stepper.is_spin for stepper in self._steppers.values())

    def _per_tick(self, speed: float) -> int:
        return quotient(int(speed), self.tick_rate)

    def _stop(self, channel: int, thread: Thread) -> int:
        self.note_cause(channel, thread)
        self._steppers.pop(channel, None)
        return int(self.values[channel])
