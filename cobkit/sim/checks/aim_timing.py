"""This module checks when a turret stands at its target: before the weapon is ready, and for as long as it fires.

A turret is whatever follows the heading of three different targets, however the script gets it there.
"""

# native: sim

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.base.light_typing import Final
from cobkit.sim.callin_driver import WEAPON_ROLES, CallInDriver, degrees
from cobkit.sim.weapons import AimTarget, WeaponDriver, WeaponObserver
from cobkit.vm.animation import CHANNELS, ONE, is_turn, signed_angle
from cobkit.vm.faults import BacktraceEntry
from cobkit.vm.threads import Call, Thread

HEADING: Final = "heading"
PITCH: Final = "pitch"

_ASTRAY: Final = degrees(20)
"""This is Spring's own tolerance for a shot."""
_FAR_ASTRAY: Final = degrees(46)
_CLOSE: Final = degrees(5)
"""A turret that the script steps by hand may stop this far short, or go too far by as much."""
_EXACT: Final = degrees(2)
_QUARTER: Final = ONE // 4
_GRACE_SECONDS: Final = 2
"""An animation that was under way when the weapon got its target may take this long to end."""
_TWITCHES: Final = 3
_MOST_SAMPLES: Final = 6
"""No more are kept for one target."""


def angle_of(target: AimTarget, angle: str) -> int:
    """Returns the heading or the pitch of a target, in the units of scripts."""
    return degrees(target.heading if angle == HEADING else target.pitch)


class Follower:
    """A follower is a channel that stands at an angle of the target, times a sign, plus an offset."""

    def __init__(self, channel: int, angle: str, sign: int, offset: float, position: int) -> None:
        self.channel = channel
        self.piece = channel // CHANNELS
        self.angle = angle
        self.sign = sign
        self.offset = offset
        self.position = position
        """This is where the command is that turns it."""
        self.role = ""
        """That command belongs to a call-in of this role."""

    def miss(self, value: float, target: AimTarget) -> float:
        """Returns how far a value of the channel is from the one that the target calls for."""
        return abs(signed_angle(value - self.sign * angle_of(target, self.angle) - self.offset))

    def follows(self, sample: AimSample) -> bool:
        """Tells whether the channel is on its way to the value that the target of a sample calls for."""
        return self.miss(sample.goals[self.channel], sample.target) <= (_CLOSE if self.angle == HEADING else _EXACT)


class AimSample:
    """A sample is the pose of the unit at a moment when a weapon aimed."""

    def __init__(self, weapon: WeaponDriver, target: AimTarget, callins: CallInDriver) -> None:
        motion = callins.machine.motion
        self.tick = callins.machine.tick
        self.target = target
        self.muzzle = weapon.muzzle if callins.machine.pieces.carriers(weapon.muzzle) else weapon.aim_from
        """The engine uses the piece that a weapon aims from, if the model lacks its muzzle."""
        self.aim_from = weapon.aim_from
        self.causes = motion.causes.copy()
        self.values = list(motion.values)
        self.goals = list(self.values)
        """This is the pose that the pieces are on their way to."""
        for channel in self.causes:
            self.goals[channel] = motion.goal(channel)
        self.is_ready = weapon.first_ready is not None or weapon.is_ready
        """If not, the aim may have made only some of its turns."""
        self.is_shot = False
        self.thread: Thread | None = None
        """This is set in the first sample for a target. It is the thread that reported ready."""
        self.position = -1


class AimWatch(WeaponObserver):
    """The watch of a weapon takes samples, learns from them what its turret is, and then checks that."""

    def __init__(self, weapon: WeaponDriver, callins: CallInDriver) -> None:
        self.weapon = weapon
        self._callins = callins
        self._machine = callins.machine
        self._began = self._target_since = callins.machine.tick
        self._own_scripts = {name for role in WEAPON_ROLES for name in callins.names(role, weapon.slot)}
        self.samples: dict[AimTarget, list[AimSample]] = {}
        """This has a list for each target that is measured, in the order of the attacks."""
        self.followers: list[Follower] = []
        self.bursts: list[list[int]] = []
        """Each has the muzzle of each of its projectiles."""
        self._own_channels: set[int] = set()
        self._disturbances = 0
        self._twitches = 0
        self._has_reported = False

    def expect(self, target: AimTarget, is_measured: bool) -> None:
        """Takes note that the weapon is about to get a new target."""
        self._target_since = self._machine.tick
        if is_measured:
            self.samples[target] = []

    def on_aim(self, aim: Call) -> None:
        """Notes what the weapon's own script turns, before that of another weapon can overwrite it."""
        if self.weapon.target in self.samples:
            causes = self._machine.motion.causes
            self._own_channels.update([channel for channel in causes if causes[channel][0].call is aim])

    def on_ready(self, thread: Thread) -> None:
        """Takes the first sample for a target."""
        if self.weapon.first_ready is None:
            sample = self.take_sample()
            if sample is not None:
                sample.thread, sample.position = thread, thread.at

    def on_shot(self, is_first: bool) -> None:
        """Takes a sample, and notes the muzzle."""
        if is_first or not self.bursts:
            self.bursts.append([])
        self.bursts[-1].append(self.weapon.muzzle)
        target = self.weapon.target
        if target is not None and len(self.samples.get(target, ())) < _MOST_SAMPLES:
            sample = self.take_sample()
            if sample is not None:
                sample.is_shot = True

    def on_reaim(self, last_aim: Call) -> None:
        """Checks that nothing has sent the turret elsewhere since the last aim."""
        target, motion = self.weapon.target, self._machine.motion
        for follower in self.followers:
            if target is None or self._has_reported or follower.angle != HEADING:
                continue
            if motion.causes[follower.channel][1] != follower.position and self._carries(follower, self.weapon.muzzle):
                self._check_stray_turret(follower, target, last_aim)

    def take_sample(self) -> AimSample | None:
        """Keeps the present pose, if the weapon has a target that is measured."""
        target = self.weapon.target
        if target is None or target not in self.samples:
            return None
        self._machine.add_work(len(self._machine.motion.causes))
        sample = AimSample(self.weapon, target, self._callins)
        self.samples[target].append(sample)
        return sample

    def ready_samples(self) -> list[list[AimSample]]:
        """Returns for each target the samples from after the weapon became ready."""
        return [[sample for sample in group if sample.is_ready] for group in self.samples.values()]

    def is_complete(self) -> bool:
        """Tells whether the weapon became ready for each of the three targets that show what its turret is."""
        return all(self.ready_samples()[:3])

    def is_overruled(self) -> bool:
        """Tells whether another weapon has the last word on a turn that this one makes too."""
        samples = [sample for group in self.samples.values() for sample in group]
        channels = [follower.channel for follower in self.followers if follower.channel in self._own_channels]
        causes = [sample.causes[channel] for sample in samples for channel in channels if channel in sample.causes]
        return any([self._is_of_other_weapon(thread) for thread, _ in causes])

    def has_waited_for_pitch(self, target: AimTarget) -> bool:
        """Tells whether the last thing that the aim at a target waited for was the pitch."""
        channels = [follower.channel for follower in self.followers if follower.angle == PITCH]
        return any([sample.thread is not None and sample.thread.until in channels for sample in self.samples[target]])

    def has_turned(self, target: AimTarget) -> bool:
        """Tells whether some piece is on its way to the heading of a target, apart from quarter turns and sign."""
        motion, heading = self._machine.motion, degrees(target.heading)
        for channel in motion.causes:
            if is_turn(channel):
                goal = motion.goal(channel)
                for difference in (goal - heading, goal + heading):
                    if abs(difference - round(difference / _QUARTER) * _QUARTER) <= _EXACT // 4:
                        return True
        return False

    def find_followers(self) -> None:
        """Works out which channels have followed the first three targets."""
        groups = list(self.samples.values())[:3]
        if len(groups) < 3 or not all(groups):
            return
        level = groups[0][-1]
        for channel in groups[2][-1].causes:
            if is_turn(channel) and any([sample.goals[channel] != level.goals[channel] for sample in groups[1]]):
                for angle in (HEADING, PITCH):
                    for sign in (1, -1):
                        self._try_follower(channel, angle, sign, groups)

    def check_readiness(self) -> None:
        """Checks that the turret had arrived when the weapon first reported ready, after the widest turn."""
        firsts = [sample for group in self.samples.values() for sample in group if sample.thread is not None]
        if len(firsts) < 2:
            return
        for angle, before, last in ((HEADING, firsts[-2], firsts[-1]), (PITCH, firsts[0], firsts[1])):
            follower = self._nearest(last, angle)
            miss = follower.miss(last.values[follower.channel], last.target) if follower is not None else 0.0
            if follower is None or miss <= _ASTRAY or not self._is_aimed_here(follower, last):
                continue
            jump = abs(signed_angle(angle_of(last.target, angle) - angle_of(before.target, angle)))
            miss_before = follower.miss(before.values[follower.channel], before.target)
            # A script that lets the turret come equally near after two different turns has a tolerance of its own.
            is_tolerated = miss < jump - _ASTRAY and abs(miss - miss_before) <= 2 * _CLOSE
            if not is_tolerated:
                severity = INFO if angle == PITCH else ERROR if miss > _FAR_ASTRAY else WARNING
                self._report_early(severity, follower, last, miss)
                return

    def _try_follower(self, channel: int, angle: str, sign: int, groups: list[list[AimSample]]) -> None:
        level = groups[0][-1]
        follower = Follower(channel, angle, sign, level.goals[channel] - sign * angle_of(level.target, angle), -1)
        for group in groups[1:]:
            matches = [sample for sample in group if follower.follows(sample)]
            if not matches or channel not in matches[-1].causes:
                return
            thread, follower.position = matches[-1].causes[channel]
            follower.role = self._callins.role_of(thread)
        self.followers.append(follower)

    def _carries(self, follower: Follower, muzzle: int) -> bool:
        """Some weapons use two turrets in turn. Without a model, every piece may carry the muzzle."""
        carriers = self._machine.pieces.carriers(muzzle)
        return not carriers or follower.piece in carriers

    def _is_aimed_here(self, follower: Follower, sample: AimSample) -> bool:
        """A weapon need not wait for the turret of another that it rides on, nor for a turn that its shot begins."""
        if follower.channel not in sample.causes:
            return False
        thread, position = sample.causes[follower.channel]
        if position != follower.position and follower.miss(sample.goals[follower.channel], sample.target) > _ASTRAY:
            # Another command has sent the turret elsewhere, and no wait would help.
            return False
        return not self._is_of_other_weapon(thread) and follower.role not in ("fire", "shot")

    def _is_of_other_weapon(self, thread: Thread) -> bool:
        return self._callins.role_of(thread) in WEAPON_ROLES and thread.call.name not in self._own_scripts

    def _nearest(self, sample: AimSample, angle: str) -> Follower | None:
        """One follower that has arrived may be all that this shot needs."""
        nearest, least = None, float(ONE)
        for follower in self.followers:
            if follower.angle == angle and self._carries(follower, sample.muzzle):
                miss = follower.miss(sample.values[follower.channel], sample.target)
                if miss < least:
                    nearest, least = follower, miss
        return nearest

    def _report_early(self, severity: str, follower: Follower, sample: AimSample, miss: float) -> None:
        machine, thread = self._machine, sample.thread
        assert thread is not None
        name = machine.pieces.names[follower.piece]
        message = (
            f"weapon {self.weapon.slot} reports ready while '{name}' is still {round(miss * 360 / ONE)}° "
            f"from the target's {follower.angle}; wait for that turn first"
        )
        turned = BacktraceEntry(sample.causes[follower.channel][1], "the piece was last turned here")
        backtrace = (*machine.backtrace(thread), turned)
        machine.report_at(severity, "aim-ready-early", message, sample.position, backtrace, sample.tick)

    def _check_stray_turret(self, follower: Follower, target: AimTarget, last_aim: Call) -> None:
        machine, weapon = self._machine, self.weapon
        thread, position = machine.motion.causes[follower.channel]
        script, piece = machine.script_table[thread.started_as].name, machine.pieces.names[follower.piece]
        is_far = follower.miss(machine.motion.values[follower.channel], target) > _ASTRAY
        if self._callins.role_of(thread) not in WEAPON_ROLES:
            if is_far and machine.tick - self._target_since > _GRACE_SECONDS * machine.semantics.tick_rate:
                self._disturbances += 1
            if self._disturbances > 1:
                message = (
                    f"this turns '{piece}' away while weapon {weapon.slot} aims it; "
                    f"leave that piece out of {machine.script_table[thread.script].name} while the unit has a target"
                )
                self._report_stray(WARNING, "animation-fights-aim", message, thread, position)
            return
        goal = machine.motion.goal(follower.channel)
        is_home = abs(signed_angle(goal)) <= _CLOSE and follower.miss(goal, target) > _ASTRAY
        if not is_home or not weapon.is_ready or thread.call.name not in self._own_scripts:
            return
        if follower.role in ("fire", "shot") or (thread.origin < 0 and thread.call.name != last_aim.name):
            # An attack that swings out and back, such as a bite, is meant to do so.
            return
        swings = f"'{piece}' swings home while weapon {weapon.slot} is firing"
        if thread.call.tick >= self._began and thread.born < last_aim.tick:
            message = f"{swings}: {last_aim.name} does not end {script}; give that a mask that {last_aim.name} signals"
            self._report_stray(ERROR, "restore-unkillable", message, thread, position)
        elif weapon.reaim_ticks and thread.call is last_aim and thread.origin >= 0:
            message = f"{swings}: {script} waits less than the {weapon.reaim_ticks} ticks until the next aim"
            # The turret may stray further with each aim, so it gets some time to show that.
            self._twitches += 1
            if is_far or self._twitches > _TWITCHES:
                self._report_stray(ERROR if is_far else WARNING, "turret-swings-home", message, thread, position)

    def _report_stray(self, severity: str, rule: str, message: str, thread: Thread, position: int) -> None:
        machine = self._machine
        here = BacktraceEntry(position, f"in the thread of {machine.script_table[thread.started_as].name}")
        machine.report_at(severity, rule, message, position, (here, *machine.backtrace(thread)[1:]))
        self._has_reported = True
