"""This module has weapons fight until each has shown how it aims, or why it does not fire."""

# native: sim

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.base.light_typing import Any, Final
from cobkit.sim.callin_driver import WEAPON_ROLES, degrees
from cobkit.sim.checks.aim_geometry import check_geometry, measurements_of, positions_of
from cobkit.sim.checks.aim_timing import AimWatch
from cobkit.sim.checks.walking import check_walk
from cobkit.sim.unit_driver import LAND, WATER, UnitDriver
from cobkit.sim.weapons import NEVER, AimTarget, WeaponDriver, WeaponObserver
from cobkit.vm.animation import CHANNELS, is_turn, signed_angle
from cobkit.vm.faults import BacktraceEntry
from cobkit.vm.threads import DROPPED, KILLED, PENDING, RETURNED, SLEEPING, WAITING

NOT_TESTED: Final = "not-tested"

# Each list has choices of heading and pitch, from the middle of the arc. The first that lies in the arc is used.
# No heading is near a multiple of 45 degrees, where a piece might stand for reasons of its own.
_HIGH: Final = [(58, 25), (37, 25), (26, 22)]
_OTHER_SIDE: Final = [(-41, 7), (-28, 7)]
_FAR: Final = [(110, -10), (72, -10), (72, 12), (52, 3), (33, 3)]
_FLURRY: Final = [(20, 12), (-15, 12), (35, 12), (-60, 12), (70, 12), (10, 12)]
_OTHER_ARCS: Final = [(58, 25), (-100, 3), (170, 3), (110, 3), (-23, 66)]
_ARC_MARGIN: Final = 3

# These are seconds.
_PATIENCE: Final = 40
_BRIEF_PATIENCE: Final = 10
_REFUSAL: Final = 2
_HOLD: Final = 3
_SETTLING: Final = 12
_LONGEST_DELAY: Final = 600

_ARRIVED: Final = degrees(3)
_BURSTS: Final = 4
_DEPTH: Final = 0.1
"""A muzzle counts as below the ground from this depth."""


class WeaponDrill:
    """A drill tests the weapons of one unit. The others join in where they can, as they do in the game."""

    def __init__(self, driver: UnitDriver) -> None:
        self._driver = driver
        self._machine = driver.machine
        self._is_alone = False
        self._watches: list[AimWatch] = []
        self.measurements: dict[int, dict[str, Any]] = {}
        """This says for each weapon where its pieces stood."""
        self.plain_slots: list[int] = []
        """These weapons became ready as soon as they had a target."""
        self.is_measuring = False

    def run(self, weapons: list[WeaponDriver]) -> None:
        """Tests some weapons that have the same arc."""
        if self.is_measuring:
            for weapon in weapons:
                rest = positions_of(self._machine, weapon.muzzle, weapon.aim_from, list(self._machine.motion.values))
                self.measurements[weapon.slot] = {"weapon": weapon.slot, "at_rest": rest, "aimed": []}
        for weapon in weapons:
            self._check_muzzle_height(weapon)
        self._is_alone = not self._driver.fires_by_itself(weapons[0])
        middle = _middle_of(weapons[0])
        ready = self._engage(middle, weapons, _BRIEF_PATIENCE)
        self.plain_slots += [weapon.slot for weapon in ready]
        silent = [weapon for weapon in weapons if weapon not in ready and not weapon.traits.is_optional]
        if ready:
            self._exercise(ready, middle)
        for weapon in silent:
            self._recover(weapon, True)
        self._driver.cease()

    def confirm(self, weapons: list[WeaponDriver]) -> None:
        """Checks only that some weapons can still fire."""
        self._is_alone = False
        ready = self._engage(_middle_of(weapons[0]), weapons, _BRIEF_PATIENCE)
        for weapon in weapons:
            if weapon not in ready and not weapon.traits.is_optional:
                self._recover(weapon, False)

    def _engage(
        self, target: AimTarget, weapons: list[WeaponDriver], refusal: int, patience: int = _PATIENCE
    ) -> list[WeaponDriver]:
        """Attacks until the weapons are ready, and returns those that are. One that refuses gets `refusal` seconds."""
        driver, start = self._driver, self._machine.tick
        driver.attack(target, weapons if self._is_alone else None)
        # This shows what the aim asks for, before another thread can spoil it.
        driver.run(1)
        for watch in self._watches:
            watch.take_sample()

        # Many scripts return 0 for as long as the weapon reloads.
        reloading = max([min(weapon.reload_ticks, _BRIEF_PATIENCE * driver.rate) for weapon in weapons])
        deadline = start + refusal * driver.rate + (reloading if any([weapon.bursts for weapon in weapons]) else 0)

        def is_decided() -> bool:
            has_had_time = self._machine.tick >= deadline
            return all([_is_armed(weapon) or (has_had_time and self._refuses(weapon, start)) for weapon in weapons])

        driver.wait_for(is_decided, patience)
        for weapon in weapons:
            if not _is_armed(weapon) and not weapon.traits.is_optional:
                self._check_interruption(weapon, start)
        return [weapon for weapon in weapons if _is_armed(weapon)]

    def _refuses(self, weapon: WeaponDriver, since: int) -> bool:
        """A weapon whose aim is only slow is killed by its own next aim, and deserves more time."""
        ended = weapon.ended_aim
        if weapon.target is None or weapon.traits.is_optional:
            return True
        if ended is None or ended.tick < since:
            return False
        return ended.killer is None or ended.killer.call.name != ended.name

    def _survey(self, weapons: list[WeaponDriver], middle: AimTarget) -> None:
        """Begins to watch some weapons, and gives them the targets that show how they aim."""
        self._watches = [AimWatch(weapon, self._driver.callins) for weapon in weapons]
        for watch in self._watches:
            watch.weapon.observer = watch
        high, other_side, far = [_choose(weapons[0], middle, choices) for choices in (_HIGH, _OTHER_SIDE, _FAR)]
        for target in [middle, high, other_side]:
            if target is not None:
                self._measure(target, weapons)
        for watch in self._watches:
            watch.find_followers()
        if far is None:
            return
        self._measure(far, weapons)
        if other_side is not None and any([watch.has_waited_for_pitch(far) for watch in self._watches]):
            # A slow barrel hides a missing wait for the turret, unless the pitch stays as it is.
            across = AimTarget(other_side.heading, far.pitch)
            if weapons[0].can_reach(across, _ARC_MARGIN):
                self._measure(across, weapons)

    def _exercise(self, weapons: list[WeaponDriver], middle: AimTarget) -> None:
        driver = self._driver
        self._survey(weapons, middle)
        self._hold(weapons)
        if driver.traits.can_move and not driver.is_moving:
            self._fight_on_the_move(_choose(weapons[0], middle, _HIGH) or middle, weapons)
        for heading, pitch in _FLURRY:
            self._attack_briefly(_choose(weapons[0], middle, [(heading, pitch)]) or middle, weapons)
        driver.wait(1)
        watches, may_retry = self._watches, len(driver.weapons) > 1 and not self._is_alone
        for watch in watches:
            self._judge(watch)
        for watch in watches:
            weapon = watch.weapon
            if not weapon.can_aim or not weapon.traits.has_turret or weapon.traits.is_optional:
                continue
            if watch.is_complete():
                if may_retry and watch.is_overruled():
                    # The other weapon hides this one's faults only for as long as both have a target.
                    self._is_alone = True
                    self._survey([weapon], middle)
                    self._judge(self._watches[0])
            elif may_retry:
                # Weapons that share a gun may hold each other back.
                self._is_alone = True
                self._exercise([weapon], middle)
            elif weapon.traits.is_known and weapon.aim is not None and not self._machine.is_halted:
                reason = "it refuses some targets in its arc, or is too slow to get ready for them"
                message = f"where weapon {weapon.slot} points was not tested, because {reason}"
                self._machine.report_at(INFO, NOT_TESTED, message, self._machine.entry_of(weapon.aim.name))

    def _measure(self, target: AimTarget, weapons: list[WeaponDriver]) -> None:
        for watch in self._watches:
            watch.expect(target, True)
        ready = self._engage(target, weapons, _REFUSAL)
        watches = [watch for watch in self._watches if watch.weapon in ready and watch.weapon.target is target]
        for watch in self._watches:
            if watch not in watches:
                watch.samples[target].clear()
        if watches and not all([len(watch.samples) > 1 and watch.has_turned(target) for watch in watches]):
            self._settle(ready)
        for watch in watches:
            watch.take_sample()
        # The next turn is only as wide as planned if this one has ended.
        self._driver.wait_for(lambda: not self._is_turning(), _BRIEF_PATIENCE)

    def _is_turning(self) -> bool:
        motion, callins = self._machine.motion, self._driver.callins
        for channel, (thread, _) in motion.causes.items():
            if is_turn(channel) and abs(signed_angle(motion.goal(channel) - motion.values[channel])) > _ARRIVED:
                if thread.origin < 0 and callins.role_of(thread) in ("aim", "aim_by_port"):
                    return True
        return False

    def _settle(self, weapons: list[WeaponDriver]) -> None:
        """A script may unfold its gun or step its turret in another thread, long after it has reported ready."""
        motion, pieces = self._machine.motion, self._machine.pieces
        carriers = {piece for weapon in weapons for piece in pieces.carriers(weapon.muzzle)}
        before: list[float] = []
        for _ in range(_SETTLING):
            channels = [c for c in motion.causes if is_turn(c) and (not carriers or c // CHANNELS in carriers)]
            goals = [0.0] + [motion.goal(channel) for channel in channels if not motion.is_spinning(channel)]
            if goals == before:
                break
            before = goals
            self._driver.wait(1)

    def _hold(self, weapons: list[WeaponDriver]) -> None:
        """Keeps the target for a few shots, and until every thread that the first aim left behind has ended."""
        driver, threads = self._driver, self._machine.threads
        firsts = [weapon.first_ready for weapon in weapons]
        driver.wait(_HOLD)
        driver.wait_for(lambda: not any([thread.call in firsts for thread in threads.values()]), _PATIENCE)
        quick = [weapon for weapon in weapons if weapon.reload_ticks * _BURSTS <= 2 * _BRIEF_PATIENCE * driver.rate]
        driver.wait_for(lambda: all([weapon.bursts >= _BURSTS or not _is_armed(weapon) for weapon in quick]), _PATIENCE)

    def _fight_on_the_move(self, target: AimTarget, weapons: list[WeaponDriver]) -> None:
        driver = self._driver
        driver.move()
        self._attack_briefly(target, weapons)
        start = self._machine.tick
        driver.wait(_HOLD)
        driver.hit(90)
        driver.wait(1)
        driver.wait_for(lambda: all([_is_armed(w) or self._refuses(w, start) for w in weapons]), _BRIEF_PATIENCE)
        for weapon in weapons:
            if not _is_armed(weapon) and not weapon.traits.is_optional:
                self._check_interruption(weapon, start)
                self._check_waiting(weapon, start)
        check_walk(driver, weapons, target)
        driver.stop()

    def _check_waiting(self, weapon: WeaponDriver, since: int) -> None:
        """Reports an aim that sleeps for as long as the unit moves. One that returns 0 means to hold its fire."""
        aim = weapon.aim
        thread = None if aim is None else aim.thread
        if aim is None or thread is None or self._refuses(weapon, since):
            return
        self._driver.run(1)
        if thread.state == SLEEPING:
            message = f"weapon {weapon.slot} never becomes ready while the unit moves: {aim.name} keeps waiting here"
            self._machine.report(WARNING, "aim-never-ready", message, thread)

    def _attack_briefly(self, target: AimTarget, weapons: list[WeaponDriver]) -> None:
        for watch in self._watches:
            watch.expect(target, False)
        self._driver.attack(target, weapons if self._is_alone else None)
        self._driver.wait(0.2)

    def _judge(self, watch: AimWatch) -> None:
        machine, weapon = self._machine, watch.weapon
        weapon.observer = WeaponObserver()
        if machine.is_halted or not weapon.can_aim:
            return
        # A turn about the wrong axis also makes its wait end early, and that is one fault.
        if weapon.traits.is_optional or not check_geometry(machine, watch):
            watch.check_readiness()
        has_piece = machine.pieces.carriers(weapon.muzzle) or machine.pieces.carriers(weapon.aim_from)
        if machine.pieces.has_model and weapon.traits.must_point and not has_piece and weapon.aim is not None:
            message = f"where weapon {weapon.slot} points was not tested, because no piece of the model is its muzzle"
            machine.report_at(INFO, NOT_TESTED, message, machine.entry_of(weapon.aim.name))
        if weapon.slot in self.measurements:
            self.measurements[weapon.slot]["aimed"] = measurements_of(machine, watch)
        bursts = [burst for burst in watch.bursts if len(burst) > 1]
        if machine.semantics.query_ticks and len({burst[0] for burst in bursts}) > 1:
            if all([len(set(burst)) == 1 for burst in bursts]):
                shots = weapon.traits.burst * weapon.traits.projectiles
                message = (
                    f"all {shots} shots of a burst of weapon {weapon.slot} leave from one piece, and only the "
                    f"next burst from another; to change it for each shot, do that in Shot{weapon.slot}"
                )
                machine.report_at(INFO, "burst-from-one-barrel", message, weapon.muzzle_position)

    def _check_muzzle_height(self, weapon: WeaponDriver) -> None:
        machine, traits = self._machine, self._driver.traits
        if not weapon.traits.aims_from_muzzle or not machine.semantics.query_ticks or weapon.traits.is_optional:
            return
        if traits.can_fly or traits.lives_in_water or not machine.pieces.carriers(weapon.muzzle):
            return
        values = list(machine.motion.values)
        depth = -machine.pieces.emitter(weapon.muzzle, values)[0][1]
        # A gun that pops up has the piece that it aims from below the ground too.
        pivot = weapon.aim_from if machine.pieces.carriers(weapon.aim_from) else weapon.muzzle
        if depth >= _DEPTH and machine.pieces.position(pivot, values)[1] > 0:
            message = (
                f"the muzzle '{machine.pieces.names[weapon.muzzle]}' of weapon {weapon.slot} rests {depth:.1f} "
                "below the ground; the engine judges the line of fire from there, before it aims"
            )
            machine.report_at(WARNING, "muzzle-below-ground", message, weapon.muzzle_position)

    def _check_interruption(self, weapon: WeaponDriver, since: int) -> None:
        """Reports an aim that never ends because another call-in keeps killing it."""
        machine, aim = self._machine, weapon.ended_aim
        if aim is None or aim.tick < since or aim.killer is None or aim.killer.call.name == aim.name:
            return
        killer, driver = aim.killer, self._driver
        if aim.tick - since < driver.rate:
            return
        rule, cure, severity = "aim-never-ready", "give the aim a signal of its own", WARNING
        if driver.callins.role_of(killer) in WEAPON_ROLES:
            slot = machine.callins[killer.call.name].slot_of(killer.call.name)
            rivals = [other for other in driver.weapons if other.slot == slot and other is not weapon]
            if not rivals or not driver.traits.is_known:
                return
            rule, cure = "aim-signal-shared", "give each weapon a signal of its own"
            # Weapons for different kinds of target often share a turret, and one is meant to win.
            own, other = weapon.traits.categories, rivals[0].traits.categories
            if own and other and own != other and weapon.aim_from == rivals[0].aim_from:
                severity = INFO
        message = f"weapon {weapon.slot} cannot fire while {killer.call.name} runs: this ends {aim.name}; {cure}"
        machine.report_at(severity, rule, message, weapon.signal_position, machine.backtrace(killer)[1:])

    def _recover(self, weapon: WeaponDriver, is_exercised: bool) -> None:
        """Tries a silent weapon by itself: in other directions, on the move, in water, and switched over."""
        driver, weapons = self._driver, [weapon]
        self._is_alone = True
        self._wait_for_create()
        middle, was_on = _middle_of(weapon), driver.is_on
        others = [AimTarget(heading, pitch) for heading, pitch in _OTHER_ARCS]
        ways = [(target, "") for target in (middle, *others) if weapon.can_reach(target)]
        ways += [(middle, "move")] if driver.traits.can_move else []
        ways += [(middle, "water")] if driver.traits.can_enter_water else []
        for target, state in [*ways, (middle, "switch")]:
            self._set_state(state, True, was_on)
            patience = _PATIENCE if state == "switch" else _BRIEF_PATIENCE
            is_ready = bool(self._engage(target, weapons, _BRIEF_PATIENCE if state else _REFUSAL, patience))
            if is_ready and is_exercised:
                self._exercise(weapons, AimTarget(target.heading, 0) if target.pitch < 45 else target)
            self._set_state(state, False, was_on)
            if is_ready or self._machine.is_halted:
                return
        self._explain_silence(weapon, middle)

    def _wait_for_create(self) -> None:
        """A weapon may be held back for its first minutes by one long sleep in Create."""
        machine, driver = self._machine, self._driver
        sleepers = [
            t for t in machine.threads.values() if t.state == SLEEPING and driver.callins.role_of(t) == "create"
        ]
        delays = [machine.ticks_to_wake(thread) for thread in sleepers]
        driver.run(max([0] + [d for d in delays if _BRIEF_PATIENCE * driver.rate < d <= _LONGEST_DELAY * driver.rate]))

    def _set_state(self, state: str, is_changed: bool, was_on: bool) -> None:
        driver = self._driver
        if state == "move" and is_changed:
            driver.move()
        elif state == "move":
            driver.stop()
        elif state == "water":
            driver.enter(WATER if is_changed != driver.traits.lives_in_water else LAND)
        elif state == "switch":
            driver.switch(was_on != is_changed)

    def _explain_silence(self, weapon: WeaponDriver, target: AimTarget) -> None:
        """Lets one aim run undisturbed. Only a certain cause is an error, since the game may give what is lacking."""
        driver, machine, period = self._driver, self._machine, weapon.reaim_ticks
        driver.set_reaim(NEVER, [weapon])
        weapon.attack(target)
        weapon.aim_now()
        aim = weapon.aim
        driver.run(period)
        cut_off = None if aim is None or aim.thread is None else (aim.thread.at, machine.backtrace(aim.thread))
        driver.wait_for(lambda: aim is None or aim.status != PENDING, _PATIENCE)
        driver.set_reaim(period, [weapon])
        weapon.cease()
        if aim is None or aim.thread is None or aim.status == DROPPED or machine.is_halted:
            return
        thread, severity = aim.thread, WARNING
        position, backtrace = thread.at, machine.backtrace(thread)
        if weapon.first_ready is not None:
            if not period or cut_off is None:
                return
            position, backtrace = cut_off
            severity = ERROR if period == machine.semantics.reaim_ticks else WARNING
            reason = (
                f"{aim.name} is called every {period} ticks, and each call ends the one before while it waits here; "
                "wait less, or leave this wait to a script that start-script runs"
            )
        elif aim.status == RETURNED and machine.semantics.aim_answer == "port":
            reason = f"{aim.name} does not set WEAPON_READY to {weapon.slot - 1}"
        elif aim.status == RETURNED and aim.result:
            severity, reason = ERROR, f"{aim.name} returns {aim.result}, and only 1 permits a shot"
        elif aim.status == RETURNED:
            # A script that refuses every target may wait for something that only the game gives.
            message = f"weapon {weapon.slot} was not fired, because {aim.name} returns 0 for every target"
            machine.report(INFO, NOT_TESTED, message, thread)
            return
        elif aim.status == KILLED:
            reason = f"a signal ends {aim.name}"
        elif thread.state == WAITING and machine.motion.is_stalled(thread.until):
            severity, reason = ERROR, f"{aim.name} waits for an animation whose speed is 0"
            backtrace += (BacktraceEntry(machine.motion.causes[thread.until][1], "that animation starts here"),)
        else:
            reason = f"{aim.name} does not return"
        message = f"weapon {weapon.slot} never becomes ready: {reason}"
        machine.report_at(severity, "aim-never-ready", message, position, backtrace)


def _is_armed(weapon: WeaponDriver) -> bool:
    return weapon.first_ready is not None or not weapon.can_aim or weapon.traits.is_dropped


def _middle_of(weapon: WeaponDriver) -> AimTarget:
    """Returns a level target in the middle of the weapon's arc, or as near to level as the arc allows."""
    traits = weapon.traits
    heading = traits.heading if traits.arc < 360 else 0
    for share in range(8):
        target = AimTarget(heading, traits.pitch * share // 8)
        if weapon.can_reach(target, _ARC_MARGIN):
            return target
    return AimTarget(traits.heading, traits.pitch)


def _choose(weapon: WeaponDriver, middle: AimTarget, choices: list[tuple[int, int]]) -> AimTarget | None:
    for heading, pitch in choices:
        target = AimTarget((middle.heading + heading + 180) % 360 - 180, min(middle.pitch + pitch, 85))
        if weapon.can_reach(target, _ARC_MARGIN):
            return target
    return None
