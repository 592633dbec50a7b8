"""Has one weapon fight as the engine would: aim, fire, hold a target, and change it in a hurry."""

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.base.spec_types import Port
from cobkit.game.defs.units import Weapon, number
from cobkit.ir.cfg import stack_depths
from cobkit.ir.lift import lift
from cobkit.sim.aim_checks import AimTarget, AimWatch
from cobkit.sim.callin_driver import Cues, degrees
from cobkit.vm.threads import DROPPED, KILLED, PENDING, RETURNED, WAITING, Call, Thread

_USUAL_RELOAD = 1.5
_LONGEST_RELOAD = 600
_STRIDE = 3
"""The ticks between two looks at the weapon."""
_RETRY = 15
"""The ticks after which an engine that aims only when it must is taken to try again."""

# No angle is near a multiple of 45 degrees, where a piece might stand for reasons of its own.
_FIRST, _SECOND = AimTarget(degrees(58), degrees(32)), AimTarget(degrees(-41), degrees(7))
_OTHER_ARCS = [AimTarget(degrees(heading), degrees(3)) for heading in (4, -100, 170, 110)]
_STEEP = AimTarget(degrees(-23), degrees(66))
_FLURRY = [AimTarget(degrees(heading), degrees(12)) for heading in (20, -15, 35, -60, 70, 10)]

# In seconds.
_PATIENCE, _BRIEF_PATIENCE = 40, 10
_HOLD, _LONGEST_HOLD = 4, 40
_SETTLING = 20

_SHOTS = 3


def reload_seconds(weapon: Weapon | None) -> float:
    stated = number(weapon.fields, "reloadtime") if weapon else 0
    return min(stated, _LONGEST_RELOAD) if stated > 0 else _USUAL_RELOAD


class Gunner:
    def __init__(self, cues: Cues, slot: int, weapon: Weapon | None) -> None:
        self._cues = cues
        self._machine = machine = cues.machine
        self.slot = slot
        self._weapon = weapon
        self._role = "aim_by_port" if machine.rules.aim_answer == "port" else "aim"
        self._can_aim = bool(cues.names(self._role, slot))
        self._rate = machine.rules.tick_rate
        self._reload = round(reload_seconds(weapon) * self._rate)
        self._watch = AimWatch(machine, slot)
        self._aims: list[Call] = []
        self._target: AimTarget | None = None
        self._first_ready: Call | None = None
        """For this target."""
        self._is_ready = False
        self._firing: list[Call] = []
        self._loaded_at = self._shots = 0

    @property
    def _aim(self) -> Call | None:
        return self._aims[-1] if self._aims else None

    def fight(self) -> None:
        machine = self._machine
        if self._weapon and self._weapon.is_shield:
            self._cues.play(self._role, self.slot, heading=0, pitch=0)
            self._cues.wait(1)
            return
        machine.ports.on_set = self._on_set
        if self._engage(_FIRST, _PATIENCE) or self._try_other_ways():
            self._hold()
            self._engage(_SECOND, _PATIENCE)
            self._keep_on(self._rate)
            self._settle()
            for target in _FLURRY:
                self._retarget(target)
                self._keep_on(2 * _STRIDE)
            self._keep_on(2 * self._rate)
            self._watch.judge()
        elif not machine.is_halted and not (self._weapon and (self._weapon.is_dummy or self._weapon.is_dropped)):
            self._explain_silence()
        self._target = machine.ports.on_set = None
        self._cues.play("target_lost", self.slot)
        self._cues.wait(3)

    def _engage(self, target: AimTarget, seconds: int) -> bool:
        """Until the weapon is ready."""
        self._retarget(target)
        deadline = self._machine.tick + seconds * self._rate
        while self._can_aim and not self._first_ready and self._machine.tick < deadline and not self._machine.is_halted:
            self._keep_on(_STRIDE)
        return not self._can_aim or self._first_ready is not None

    def _try_other_ways(self) -> bool:
        """Some weapons cover only an arc, and some work only while the unit moves, or is switched off."""
        if any(self._engage(target, _BRIEF_PATIENCE) for target in (*_OTHER_ARCS, _STEEP)):
            return True
        self._cues.play("move")
        is_ready = self._engage(_FIRST, _BRIEF_PATIENCE)
        self._cues.play("stop")
        if is_ready:
            return True
        self._cues.switch(False)
        is_ready = self._engage(_FIRST, _PATIENCE)
        if not is_ready:
            self._cues.switch(True)
        return is_ready

    def _is_backed_up(self) -> bool:
        """It is not known how often an engine with few threads aims again while it awaits an answer."""
        return bool(self._machine.engine.threads) and sum(aim.status == PENDING for aim in self._aims) > 1

    def _hold(self) -> None:
        """For a few shots, and until whatever the first aim left behind has had its say."""
        machine, shots = self._machine, self._shots + _SHOTS
        self._keep_on(_HOLD * self._rate)
        for _ in range(_LONGEST_HOLD - _HOLD):
            lingers = any(thread.call is self._first_ready for thread in machine.scheduler.threads.values())
            if not lingers and (self._shots >= shots or self._reload * _SHOTS > _LONGEST_HOLD * self._rate):
                break
            self._keep_on(self._rate)
        self._settle()

    def _settle(self) -> None:
        """A script may step its turret from a thread of its own, long after it has reported ready."""
        values = self._machine.motion.values
        for _ in range(_SETTLING):
            before = values[:]
            self._keep_on(self._rate)
            if self._target is None or self._watch.note_settled(self._target) or values == before:
                break

    def _retarget(self, target: AimTarget) -> None:
        if self._is_backed_up():
            return
        self._target, self._first_ready = target, None
        self._cues.play("target_weight", self.slot)
        self._call_aim(target)

    def _keep_on(self, ticks: int) -> None:
        machine, target = self._machine, self._target
        assert target
        for _ in range(0, 0 if machine.is_halted else ticks, _STRIDE):
            machine.advance(_STRIDE)
            reaims = machine.rules.reaim_ticks
            aim = self._aim
            fires = (self._is_ready or not self._can_aim) and self._is_loaded()
            if reaims:
                must_aim = aim and machine.tick - aim.tick >= reaims
            else:
                has_failed = aim and aim.status != PENDING and not self._is_ready and machine.tick - aim.tick >= _RETRY
                must_aim = fires or has_failed
            if must_aim and self._is_ready and aim:
                self._watch.note_holding(target, aim)
            if fires:
                self._fire()
            if must_aim:
                self._call_aim(target)

    def _is_loaded(self) -> bool:
        overdue = self._machine.tick - self._loaded_at
        if overdue < 0 or (self._weapon and self._weapon.is_known):
            return overdue >= 0
        # A guess that is too short would pile up threads that the game never sees.
        firing = self._firing
        is_busy = any(thread.call in firing for thread in self._machine.scheduler.threads.values())
        return not is_busy or overdue > _BRIEF_PATIENCE * self._rate

    def _call_aim(self, target: AimTarget) -> None:
        self._is_ready = False
        self._cues.play("aim_from", self.slot)
        self._watch.note_muzzle(self._cues.play("muzzle", self.slot))
        calls = self._cues.play(self._role, self.slot, lambda call: self._on_end(call, target), **target._asdict())
        self._aims += calls

    def _fire(self) -> None:
        cues = self._cues
        if any(call.answer for call in cues.play("block_shot", self.slot)):
            return
        self._shots += 1
        self._loaded_at = self._machine.tick + self._reload
        self._firing = [call for role in ("fire", "shot", "rock", "burst_end") for call in cues.play(role, self.slot)]

    def _on_end(self, call: Call, target: AimTarget) -> None:
        answer = self._machine.rules.aim_answer
        if answer != "port" and call.result is not None:
            self._is_ready = call.result == 1 if answer == "one" else call.result != 0
            if self._is_ready and call.thread and target == self._target:
                self._on_ready(call.thread, target)

    def _on_set(self, port: Port, value: int, thread: Thread) -> None:
        if port.name == "WEAPON_READY" and value == self.slot - 1 and self._target:
            self._is_ready = True
            self._on_ready(thread, self._target)

    def _on_ready(self, thread: Thread, target: AimTarget) -> None:
        self._first_ready = self._first_ready or thread.call
        self._watch.note_ready(target, thread)

    def _explain_silence(self) -> None:
        """An error only where the cause is certain: the weapon may wait for something that this life lacks."""
        machine = self._machine
        self._retarget(_FIRST)
        aim = self._aim
        self._cues.wait_for(lambda: aim is None or aim.status != PENDING, _PATIENCE)
        if aim is None or aim.thread is None or aim.status == DROPPED or machine.is_halted:
            return
        thread, severity = aim.thread, WARNING
        if self._first_ready:
            if self._engage(_FIRST, _BRIEF_PATIENCE) or not machine.rules.reaim_ticks:
                return
            severity = ERROR
            reason = f"{aim.name} is called every {machine.rules.reaim_ticks} ticks, and each call ends the one before"
        elif aim.status == RETURNED and machine.rules.aim_answer == "port":
            reason = f"{aim.name} does not set WEAPON_READY to {self.slot - 1}"
        elif aim.status == RETURNED:
            severity = ERROR if aim.result else INFO if self._has_untried_code(thread) else WARNING
            reason = f"{aim.name} returns {aim.result}" + ", and only 1 permits a shot" * bool(aim.result)
        elif aim.status == KILLED:
            reason = f"a signal ends {aim.name}"
        elif thread.state == WAITING and machine.motion.is_stalled(thread.until):
            severity, reason = ERROR, f"{aim.name} waits for an animation whose speed is 0"
        else:
            reason = f"{aim.name} does not return"
        machine.report(severity, "aim-never-ready", f"weapon {self.slot} never becomes ready: {reason}", thread)

    def _has_untried_code(self, thread: Thread) -> bool:
        machine = self._machine
        functions = [f for f in lift(machine.cob, machine.engine).functions if thread.started_as in f.scripts]
        return any(f.statements[n].position not in machine.steps for f in functions for n in stack_depths(f)[0])
