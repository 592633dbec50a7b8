"""Judges a fight by what the pieces did.

A turret is whatever stood at the heading of two different targets, however the script got it there.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from cobkit.base.diagnostics import ERROR, WARNING
from cobkit.sim.callin_driver import WEAPON_ROLES, degrees
from cobkit.vm.animation import CHANNELS, ONE, TURN, is_turn, signed_angle
from cobkit.vm.machine import Machine
from cobkit.vm.threads import Call, Place, Thread

_ASTRAY = degrees(20)
"""Spring's own tolerance for a shot."""
_FAR_ASTRAY = degrees(46)
"""Many scripts skip the wait on purpose for turns of up to 45 degrees."""
_EXACT = degrees(1)
_CLOSE = degrees(5)
"""A turret that is stepped by hand may stop this far short, or overshoot by as much."""
_QUARTER = ONE // 4


class AimTarget(NamedTuple):
    heading: int
    pitch: int


class Follower(NamedTuple):
    """A channel that stands at an angle of the target, give or take its sign and quarter turns."""

    channel: int
    angle: int
    """An index into AimTarget."""
    sign: int
    offset: int

    def miss(self, value: float, target: AimTarget) -> float:
        return abs(signed_angle(value - self.sign * target[self.angle] - self.offset))


class _Moment(NamedTuple):
    """A time at which the weapon counts as ready."""

    tick: int
    target: AimTarget
    aim: Call
    muzzle: int | None
    angles: dict[int, float]
    goals: dict[int, float]
    causes: dict[int, tuple[Thread, int]]


class AimWatch:
    def __init__(self, machine: Machine, slot: int) -> None:
        self._machine = machine
        self._slot = slot
        self._began = machine.tick
        self._carriers = cache(machine.rig.carriers)
        self._muzzle: int | None = None
        self._seen: dict[AimTarget, set[Follower]] = {}
        self._readies: list[tuple[_Moment, Thread, int]] = []
        """With the thread that said so, and where."""
        self._holdings: list[_Moment] = []
        self._channels: list[int] = []
        self._known = 0

    def note_muzzle(self, queries: list[Call]) -> None:
        self._muzzle = queries[0].answer if queries else None

    def note_ready(self, target: AimTarget, thread: Thread) -> None:
        if target not in self._seen:
            self.note_settled(target)
        self._readies.append((self._moment(target, thread.call), thread, thread.at))

    def note_holding(self, target: AimTarget, aim: Call) -> None:
        """The weapon is ready, and about to be aimed again."""
        self._holdings.append(self._moment(target, aim))

    def note_settled(self, target: AimTarget) -> bool:
        """Whether something has taken the target's heading."""
        motion, seen = self._machine.motion, self._seen.setdefault(target, set())
        for channel in self._turned():
            goal = motion.goal(channel)
            # The keyframes of a long animation would hit any angle by chance.
            if (
                not goal
                or channel in motion.spinning
                or self._machine.steps.ends_in_constant(motion.causes[channel][1])
            ):
                continue
            for angle, sign in ((0, 1), (0, -1), (1, 1), (1, -1)):
                difference = goal - sign * target[angle]
                offset = round(difference / _QUARTER) * _QUARTER
                is_plain = (channel % CHANNELS, angle, sign, offset % ONE) == (TURN + 1, 0, 1, 0)
                if abs(difference - offset) <= (_CLOSE if is_plain else _EXACT):
                    seen.add(Follower(channel, angle, sign, offset % ONE))
        first = next(iter(self._seen.values()))
        return any(follower.angle == 0 for follower in seen & first)

    def judge(self) -> None:
        followers = sorted(set(self._followers()))
        turrets = [follower for follower in followers if follower.angle == 0]
        if not self._find_early(turrets):
            self._find_early([follower for follower in followers if follower.angle == 1])
        self._find_swing([turret for turret in turrets if turret.channel % CHANNELS == TURN + 1])

    def _moment(self, target: AimTarget, aim: Call) -> _Moment:
        motion, channels = self._machine.motion, self._turned()
        angles = {channel: motion.values[channel] for channel in channels}
        goals = angles | {channel: turn[0] for channel, turn in motion.turning.items()}
        return _Moment(self._machine.tick, target, aim, self._muzzle, angles, goals, motion.causes.copy())

    def _followers(self) -> Iterator[Follower]:
        for (target, seen), (other, also) in combinations(self._seen.items(), 2):
            for follower in seen & also:
                if abs(signed_angle(target[follower.angle] - other[follower.angle])) > _ASTRAY:
                    yield follower

    def _bearing(self, followers: list[Follower], moment: _Moment) -> list[Follower]:
        """Those that the muzzle hangs from, as far as a model tells: some weapons alternate between turrets."""
        carriers = self._carriers(moment.muzzle)
        return [follower for follower in followers if not carriers or follower.channel // CHANNELS in carriers]

    def _is_foreign(self, moment: _Moment, follower: Follower) -> bool:
        """Whether an earlier weapon's thread turned it last, which comes of their fighting in turn here."""
        call = moment.causes[follower.channel][0].call if follower.channel in moment.causes else None
        callin = self._machine.callins.get(call.name) if call and call.tick < self._began else None
        return bool(callin and callin.role in WEAPON_ROLES)

    def _find_early(self, followers: list[Follower]) -> bool:
        """All must lag, for one that has arrived may be all that this shot needs."""
        machine, lags = self._machine, []
        for moment, thread, position in self._readies:
            bearing = self._bearing(followers, moment)
            misses = [(each.miss(moment.angles.get(each.channel, 0), moment.target), each) for each in bearing]
            if misses and min(misses)[0] > _ASTRAY and not self._is_foreign(moment, min(misses)[1]):
                lags.append((*min(misses), moment, thread, position))
        if not lags:
            return False
        miss, follower, moment, thread, position = next((lag for lag in lags if lag[0] > _FAR_ASTRAY), lags[0])
        message = (
            f"weapon {self._slot} reports ready while '{self._piece(follower)}' is still "
            f"{miss * 360 / ONE:.0f}° from the target's {AimTarget._fields[follower.angle]}"
        )
        trail = machine.trail(thread)
        if follower.channel in moment.causes:
            trail += (Place(moment.causes[follower.channel][1], "the piece was last turned here"),)
        severity = ERROR if follower.angle == 0 and miss > _FAR_ASTRAY else WARNING
        machine.report_at(severity, "aim-ready-early", message, position, trail, moment.tick)
        return True

    def _find_swing(self, turrets: list[Follower]) -> None:
        machine = self._machine
        for moment in self._holdings:
            for turret in self._bearing(turrets, moment):
                goal = moment.goals.get(turret.channel)
                if goal is None or abs(signed_angle(goal)) > _CLOSE or turret.miss(goal, moment.target) <= _ASTRAY:
                    continue
                thread, position = moment.causes[turret.channel]
                script = machine.cob.scripts[thread.started_as].name
                if thread.call.tick >= self._began and thread.born < moment.aim.tick:
                    rule = "restore-unkillable"
                    severity, reason = ERROR, f"{moment.aim.name} does not end {script}"
                elif machine.rules.reaim_ticks and thread.call is moment.aim and thread.origin >= 0:
                    rule = "turret-swings-home"
                    is_far = turret.miss(moment.angles[turret.channel], moment.target) > _ASTRAY
                    severity = ERROR if is_far else WARNING
                    reason = f"{script} waits less than the {machine.rules.reaim_ticks} ticks until the next aim"
                else:
                    continue
                message = f"'{self._piece(turret)}' swings home while weapon {self._slot} is firing: {reason}"
                trail = (Place(position, f"in {script}"), *machine.trail(thread)[1:])
                machine.report_at(severity, rule, message, position, trail, moment.tick)
                return

    def _turned(self) -> list[int]:
        causes = self._machine.motion.causes
        self._machine.charge(len(causes))
        if len(causes) != self._known:
            self._known, self._channels = len(causes), list(filter(is_turn, causes))
        return self._channels

    def _piece(self, follower: Follower) -> str:
        return self._machine.cob.piece_names[follower.channel // CHANNELS]
