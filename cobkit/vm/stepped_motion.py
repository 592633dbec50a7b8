"""This module animates in whole steps, as TA and Kingdoms do."""

# native: vm

from __future__ import annotations

from cobkit.base.light_typing import final
from cobkit.vm.animation import HALF, ONE, Motion, is_turn
from cobkit.vm.threads import Thread


@final
class _Stepper:
    """The animation of one channel. Its step is fixed, with its sign, when the command runs."""

    def __init__(self, channel: int, value: int) -> None:
        self.channel = channel
        self.is_turn = is_turn(channel)
        self.is_under_way = False
        self.is_listed = False
        self.value = value
        self.step = 0
        self.target = 0
        """For a spin, this is the step that it speeds up or slows down to."""
        self.is_spin = False
        self.change = 0
        """A spin's step changes by this much in a tick."""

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


@final
class SteppedMotion(Motion):
    """A channel has one animation, so a turn and a spin share their step, and any command ends the one before."""

    def __init__(self, shown: list[bool], tick_rate: int) -> None:
        super().__init__(shown, tick_rate)
        self._steppers: list[_Stepper | None] = [None] * len(self.values)
        self._listed: list[_Stepper] = []
        """Those that are under way are here. One that has been stopped stays until the next step."""
        self._count = 0

    def move(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        stepper, step = self._stop(channel, thread), self._per_tick(speed)
        if step != 0:
            self._start(stepper, -step if target < stepper.value else step, int(target), False, 0)

    def turn(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        stepper, step = self._stop(channel, thread), self._per_tick(speed)
        angle = int(target) % ONE
        distance = angle - stepper.value
        if step != 0 and distance != 0:
            is_backward = (abs(distance) > HALF) != (distance < 0)
            self._start(stepper, -step if is_backward else step, angle, False, 0)

    def spin(self, channel: int, thread: Thread, acceleration: float, speed: float) -> None:
        before = self._under_way(channel)
        goal, change = self._per_tick(speed), self._per_tick(acceleration)
        step = goal if change == 0 else 0 if before is None else before.step
        self._start(self._stop(channel, thread), step, goal, True, change)

    def stop_spin(self, channel: int, thread: Thread, deceleration: float) -> None:
        if self._under_way(channel) is not None:
            self.spin(channel, thread, -deceleration, 0.0)

    def move_now(self, channel: int, thread: Thread, target: float) -> None:
        self._stop(channel, thread).value = int(target)
        self.values[channel] = target

    def turn_now(self, channel: int, thread: Thread, target: float) -> None:
        self.move_now(channel, thread, target % ONE)

    def step(self) -> None:
        listed = self._listed
        index = 0
        while index < len(listed):
            stepper = listed[index]
            if stepper.is_under_way:
                is_over = stepper.advance()
                self.values[stepper.channel] = float(stepper.value)
                if not is_over:
                    index += 1
                    continue
                self._count -= 1
            stepper.is_under_way = stepper.is_listed = False
            last = listed.pop()
            if last is not stepper:
                listed[index] = last

    def count(self) -> int:
        return self._count

    def goal(self, channel: int) -> float:
        stepper = self._under_way(channel)
        return self.values[channel] if stepper is None or stepper.is_spin else float(stepper.target)

    def speed(self, channel: int) -> float:
        stepper = self._under_way(channel)
        return 0.0 if stepper is None else float(abs(stepper.step) * self.tick_rate)

    def is_busy(self, channel: int) -> bool:
        stepper = self._under_way(channel)
        return stepper is not None and stepper.step != 0

    def is_spinning(self, channel: int) -> bool:
        stepper = self._under_way(channel)
        return stepper is not None and stepper.is_spin

    def is_travelling(self) -> bool:
        return any(stepper.is_under_way and not stepper.is_spin for stepper in self._listed)

    def _per_tick(self, speed: float) -> int:
        return int(speed / self.tick_rate)

    def _under_way(self, channel: int) -> _Stepper | None:
        stepper = self._steppers[channel]
        return stepper if stepper is not None and stepper.is_under_way else None

    def _start(self, stepper: _Stepper, step: int, target: int, is_spin: bool, change: int) -> None:
        stepper.step, stepper.target, stepper.is_spin, stepper.change = step, target, is_spin, change
        stepper.is_under_way = True
        self._count += 1
        if not stepper.is_listed:
            stepper.is_listed = True
            self._listed.append(stepper)

    def _stop(self, channel: int, thread: Thread) -> _Stepper:
        self.note_cause(channel, thread)
        stepper = self._steppers[channel]
        if stepper is None:
            stepper = _Stepper(channel, int(self.values[channel]))
            self._steppers[channel] = stepper
        elif stepper.is_under_way:
            stepper.is_under_way = False
            self._count -= 1
        return stepper
