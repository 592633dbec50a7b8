"""This module aims and fires one weapon as the engine does."""

# native: sim

from __future__ import annotations

from collections.abc import Callable
from math import acos, cos, radians, sin
from math import degrees as to_degrees

from cobkit.base.geometry import Point
from cobkit.base.light_typing import Final, final
from cobkit.sim.callin_driver import CallInDriver, degrees
from cobkit.sim.traits import WeaponTraits
from cobkit.vm.threads import PENDING, Call, Thread

NEVER: Final = 1 << 40
"""This is the tick of something that is not planned."""

_RETRY_TICKS: Final = 15
"""An engine that aims only when it must is taken to try again after this long."""
_REAIM_DEGREES: Final = 20
"""Spring aims at once if the target has moved further than this."""
_RECOIL: Final = 500
_LONGEST_FIRING_SECONDS: Final = 10


class AimTarget:
    """A target is a direction from the piece that a weapon aims from, in degrees to the left and up."""

    def __init__(self, heading: int, pitch: int) -> None:
        self.heading = heading
        self.pitch = pitch
        level = cos(radians(pitch))
        self.direction: Point = (sin(radians(heading)) * level, sin(radians(pitch)), cos(radians(heading)) * level)

    def degrees_from(self, direction: Point) -> float:
        """Returns the angle between the target and a direction whose length is 1."""
        x, y, z = self.direction
        return to_degrees(acos(max(-1.0, min(x * direction[0] + y * direction[1] + z * direction[2], 1.0))))


_AHEAD: Final = AimTarget(0, 0)


class WeaponObserver:
    """An observer is told what a weapon does. This one does nothing with it."""

    def on_aim(self, aim: Call) -> None:
        """The script has begun to aim at a new target, and has run up to its first pause."""

    def on_ready(self, thread: Thread) -> None:
        """The script has just reported that the weapon is ready."""

    def on_reaim(self, last_aim: Call) -> None:
        """The engine is about to aim again at the same target."""

    def on_shot(self, is_first: bool) -> None:
        """A projectile leaves the muzzle. The first one begins a burst."""


@final
class WeaponDriver:
    """The driver of a weapon makes its call-ins. `update` must be called at each tick that `next_tick` names."""

    def __init__(self, callins: CallInDriver, traits: WeaponTraits) -> None:
        self._callins = callins
        self._machine = machine = callins.machine
        self.traits = traits
        self.slot = traits.slot
        self._answer = machine.semantics.aim_answer
        self._aim_role = "aim_by_port" if self._answer == "port" else "aim"
        self.can_aim = bool(callins.names(self._aim_role, self.slot))
        self.is_scripted = self.can_aim or bool(callins.names("fire", self.slot))
        self.reaim_ticks = machine.semantics.reaim_ticks
        """If this is 0, the engine aims only at a new target and after each shot."""
        self.reload_ticks = max(1, int(traits.reload_seconds * machine.semantics.tick_rate + 0.001))
        self.observer = WeaponObserver()
        self.on_launch: Callable[[WeaponDriver], None] | None = None
        """It is called for each projectile. Unlike the observer, no check replaces it."""
        self.target: AimTarget | None = None
        self.aim: Call | None = None
        """This is the latest call of its Aim script."""
        self.ended_aim: Call | None = None
        """This is the latest one that has ended."""
        self.signal_position = -1
        """If that one was killed, this is where the signal is."""
        self.has_been_ready = False
        self.first_ready: Call | None = None
        """This call was the first to report ready for the present target."""
        self.is_ready = False
        self.muzzle = -1
        self.muzzle_position = -1
        """The script that named the muzzle starts here."""
        self.aim_from = -1
        self.bursts = 0
        self._middle = AimTarget(traits.heading, traits.pitch)
        self._aimed_at: AimTarget | None = None
        self._waiting_aims: list[Call] = []
        self._firing: list[Call] = []
        self._next_aim = NEVER
        self._loaded_at = 0
        self._shots_left = 0
        self._next_shot = 0
        self._fired_at = _AHEAD

    def can_reach(self, target: AimTarget, margin: float = 0) -> bool:
        """Tells whether a target lies inside the weapon's arc, by at least some degrees."""
        arc = self.traits.arc
        return arc >= 360 or target.degrees_from(self._middle.direction) <= arc / 2 - margin

    def attack(self, target: AimTarget) -> None:
        """Gives the weapon a new target."""
        self.target = target if self.traits.has_turret else _AHEAD
        self.first_ready = None
        self._callins.play("target_weight", self.slot)
        last = self._aimed_at
        if self.reaim_ticks and last is not None and self.target.degrees_from(last.direction) < _REAIM_DEGREES:
            aim = self.aim
            self._next_aim = aim.tick + self.reaim_ticks if aim is not None else 0
        else:
            self._next_aim = 0

    def aim_now(self) -> None:
        """Aims at the target without waiting for the usual time."""
        self._waiting_aims = []
        if self.target is not None:
            self._call_aim(self.target)

    def cease(self) -> None:
        """Takes the weapon's target away."""
        if self.target is not None:
            self.target = None
            self._callins.play("target_lost", self.slot)

    def query(self) -> None:
        """Asks the script for the weapon's pieces."""
        self._query_muzzle()
        call = self._callins.ask("aim_from", self.slot)
        if call is not None:
            self.aim_from = -1 if call.answer is None else call.answer

    def raise_shield(self) -> None:
        """Asks the script whether the shield is up."""
        self._callins.play(self._aim_role, self.slot, {"heading": 0, "pitch": 0})

    def next_tick(self) -> int:
        """Returns the next tick at which the weapon may have something to do."""
        tick = self._next_shot if self._shots_left else NEVER
        return tick if self.target is None else min(tick, min(self._next_aim, self._loaded_at))

    def update(self) -> None:
        """Aims and fires, if it is time to."""
        tick, target = self._machine.tick, self.target
        if target is not None:
            if tick >= self._next_aim:
                self._call_aim(target)
            if self._can_fire(tick):
                self._fire(target)
        if self._shots_left and tick >= self._next_shot:
            self._shoot()

    def report_ready(self, thread: Thread) -> None:
        """Takes note that the script permits a shot."""
        self.is_ready = self.has_been_ready = True
        if self.target is not None and self._aimed_at is self.target:
            if not self.reaim_ticks:
                self._next_aim = NEVER
            self.observer.on_ready(thread)
            if self.first_ready is None:
                self.first_ready = thread.call

    def _query_muzzle(self) -> None:
        call = self._callins.ask("muzzle", self.slot)
        if call is not None:
            self.muzzle = -1 if call.answer is None else call.answer
            self.muzzle_position = self._machine.entry_of(call.name)

    def _call_aim(self, target: AimTarget) -> None:
        machine, last = self._machine, self.aim
        self._next_aim = machine.tick + (self.reaim_ticks or _RETRY_TICKS)
        if not self.reaim_ticks:
            # Nobody knows how often such an engine aims again while it waits for an answer.
            self._waiting_aims = [aim for aim in self._waiting_aims if aim.status == PENDING]
            if len(self._waiting_aims) > (0 if self._aimed_at is target and not self.is_ready else 1):
                return
        is_new = self._aimed_at is not target
        if last is not None and not is_new:
            self.observer.on_reaim(last)
        if not machine.semantics.query_ticks:
            self.query()
        self._aimed_at = target
        self.is_ready = self.is_ready and self.traits.fires_while_aiming
        values = {"heading": degrees(target.heading), "pitch": degrees(target.pitch)}
        for call in self._callins.play(self._aim_role, self.slot, values, lambda call: self._on_end(call, target)):
            self.aim = call
            if is_new:
                self.observer.on_aim(call)
            if not self.reaim_ticks:
                self._waiting_aims.append(call)

    def _on_end(self, call: Call, target: AimTarget) -> None:
        self.ended_aim = call
        if call.killer is not None:
            self.signal_position = call.killer.at
        if self._answer != "port" and call.result is not None:
            self.is_ready = call.result == 1 if self._answer == "one" else call.result != 0
            if self.is_ready and call.thread is not None and target is self.target:
                self.report_ready(call.thread)

    def _can_fire(self, tick: int) -> bool:
        if tick < self._loaded_at or self._shots_left:
            return False
        if self.can_aim and not self.is_ready and not self.traits.is_dropped:
            return False
        if self.traits.is_known or tick > self._loaded_at + _LONGEST_FIRING_SECONDS * self._machine.semantics.tick_rate:
            return True
        # A guessed reload time that is too short would pile up threads that the game never sees.
        return not any([thread.call in self._firing for thread in self._machine.threads.values()])

    def _fire(self, target: AimTarget) -> None:
        if any([call.answer for call in self._callins.play("block_shot", self.slot)]):
            return
        self.bursts += 1
        self._next_shot = self._machine.tick
        self._loaded_at = self._next_shot + self.reload_ticks
        self._shots_left, self._fired_at = self.traits.burst, target
        self._firing = self._callins.play("fire", self.slot)

    def _shoot(self) -> None:
        callins, traits = self._callins, self.traits
        is_first = self._shots_left == traits.burst
        self._shots_left -= 1
        self._next_shot = self._machine.tick + int(traits.burst_seconds * self._machine.semantics.tick_rate + 0.001)
        for number in range(traits.projectiles):
            callins.play("shot", self.slot)
            self._query_muzzle()
            self.observer.on_shot(is_first and number == 0)
            if self.on_launch is not None:
                self.on_launch(self)
        heading = radians(self._fired_at.heading)
        callins.play("rock", 0, {"anglex": int(-_RECOIL * cos(heading)), "anglez": int(_RECOIL * sin(heading))})
        if not self._shots_left:
            callins.play("burst_end", self.slot)
            target = self.target
            if target is not None and not self.reaim_ticks:
                self._call_aim(target)
