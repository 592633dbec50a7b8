"""This module checks where a barrel points, from the model and the pose, and finds the line that turns it wrongly.

Most flares have no useful direction of their own. So the barrel is taken to be right for a level target in the middle
of its arc, where a wrong sign or axis changes nothing, and its direction is followed from there. A cause is named only
if changing that one turn would put the barrel on its targets.
"""

# native: sim

from __future__ import annotations

from math import asin, atan2, degrees, hypot

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.base.geometry import Point
from cobkit.base.light_typing import Any, Final
from cobkit.sim.checks.aim_timing import HEADING, PITCH, AimSample, AimWatch, Follower, angle_of
from cobkit.vm.animation import CHANNELS, ONE, TURN, channel_of, signed_angle
from cobkit.vm.faults import BacktraceEntry
from cobkit.vm.unit import UnitState

RULE: Final = "aim-points-elsewhere"

_WRONG: Final = 16
_RIGHT: Final = 8
"""A barrel is on its target up to this many degrees, and off it from `_WRONG`."""
_BEHIND: Final = 2
"""A muzzle this far behind the axis of its turret is at the wrong end of it."""
_AXES: Final = "xyz"
_UNIT_VECTORS: Final = [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)]


class Repair:
    """A repair is what a follower should do instead: follow this angle, with this sign, about this axis."""

    def __init__(self, follower: Follower, angle: str, sign: int, axis: int) -> None:
        self.follower = follower
        self.angle = angle
        self.sign = sign
        self.axis = axis


class Barrel:
    """A barrel is one muzzle of a weapon, with the samples that show where it pointed."""

    def __init__(self, machine: UnitState, watch: AimWatch, muzzle: int) -> None:
        self._machine = machine
        self._watch = watch
        self._slot = watch.weapon.slot
        self.muzzle = muzzle
        groups = [group for group in watch.ready_samples() if group]
        self._level = groups[0][-1]
        self._groups = groups[1:]
        self._axis = self._axis_in(self._level.goals)
        """This is the direction of the barrel in the muzzle's own frame."""
        self._carriers = machine.pieces.carriers(muzzle)
        self._followers = [follower for follower in watch.followers if follower.piece in self._carriers]
        self._mended: list[Repair] = []
        """These repairs have been reported, so the search for a second cause takes them as made."""

    def direction(self, values: list[float]) -> Point:
        """Returns where the barrel points in a pose."""
        return self._machine.pieces.direction(self.muzzle, values, self._axis)

    def check(self) -> bool:
        """Reports a barrel that points away from its targets, and tells whether it has."""
        best = [self.best_of(group) for group in self._groups]
        high = best[0]
        if all([self._heading_error(sample, []) >= _WRONG for sample in best]):
            return self._explain_heading(best[:2], high)
        return self._check_ends(high) or self._check_pitch(best[:2], high)

    def _check_pitch(self, samples: list[AimSample], high: AimSample) -> bool:
        # One of two turrets that take turns may have been given no target as high as this.
        is_aimed = self._heading_error(high, []) < _WRONG or any([each.angle == PITCH for each in self._followers])
        if is_aimed and abs(_pitch_of(self._repaired(high, [])) - high.target.pitch) >= _WRONG:
            return self._explain_pitch(samples, high)
        return False

    def best_of(self, group: list[AimSample]) -> AimSample:
        """Returns the sample that is nearest its target. A recoil or another turret can spoil single ones."""
        best, least = group[-1], 181.0
        for sample in group:
            error = sample.target.degrees_from(self.direction(sample.goals))
            if error < least:
                best, least = sample, error
            if least < 1:
                break
        if least < _WRONG:
            return best
        # A walk that has pulled the turret away can leave it nearer the target than a wrong turn does.
        aimed = [sample for sample in group if all([each.follows(sample) for each in self._followers])]
        return best if best in aimed or not aimed else aimed[-1]

    def _explain_heading(self, samples: list[AimSample], high: AimSample) -> bool:
        heading = _side(_heading_of(self.direction(high.goals)))
        symptom = f"weapon {self._slot} points {heading} when the target is {_side(high.target.heading)}"
        turrets = [follower for follower in self._followers if follower.angle == HEADING]
        barrels = [follower for follower in self._followers if follower.angle == PITCH]
        for barrel in barrels:
            for sign in (1, -1):
                repair = Repair(barrel, HEADING, sign, _axis_of(barrel))
                others = [Repair(turret, PITCH, 0, _axis_of(turret)) for turret in turrets]
                if all([self._heading_error(sample, [repair, *others]) <= _RIGHT for sample in samples]):
                    cause = "heading and pitch are swapped; the heading is the first parameter"
                    if not turrets:
                        cause = f"'{self._name(barrel.piece)}' is turned by the pitch, and not by the heading"
                    return self._report(ERROR, f"{symptom}: {cause}", barrel.position, high)
        if self._explain_doubling(turrets, symptom, samples):
            return True
        for turret in turrets:
            for repair in _repairs_of(turret):
                if all([self._heading_error(sample, [repair]) <= _RIGHT for sample in samples]):
                    self._report(ERROR, f"{symptom}: {self._cure(repair)}", turret.position, high)
                    if repair.axis == _axis_of(turret):
                        self._mended = [repair]
                        self._check_pitch(samples, high)
                    return True
        if turrets:
            return self._report(INFO, symptom, turrets[-1].position, high)
        return self._explain_fixed(HEADING, symptom, high)

    def _explain_pitch(self, samples: list[AimSample], high: AimSample) -> bool:
        pitch = _height(_pitch_of(self._repaired(high, [])))
        symptom = f"the barrel of weapon {self._slot} points {pitch} when the target is {_height(high.target.pitch)}"
        barrels = [follower for follower in self._followers if follower.angle == PITCH]
        if self._explain_doubling(barrels, symptom, samples):
            return True
        for barrel in barrels:
            for repair in _repairs_of(barrel):
                if all([self._error(sample, [repair]) <= _RIGHT for sample in samples]):
                    return self._report(WARNING, f"{symptom}: {self._cure(repair)}", barrel.position, high)
        if barrels:
            return self._report(INFO, symptom, barrels[-1].position, high)
        for turret in self._followers:
            if all(
                [self._error(sample, [Repair(turret, PITCH, -1, _axis_of(turret))]) <= _RIGHT for sample in samples]
            ):
                cause = f"'{self._name(turret.piece)}' is turned by the heading, and not by the pitch"
                return self._report(ERROR, f"{symptom}: {cause}", turret.position, high)
        return self._explain_fixed(PITCH, symptom, high)

    def _explain_doubling(self, followers: list[Follower], symptom: str, samples: list[AimSample]) -> bool:
        """A piece turns with the one that it hangs from, so two that follow one angle turn twice as far."""
        if len(followers) != 2 or followers[0].piece == followers[1].piece:
            return False
        outer, inner = sorted(followers, key=lambda each: len(self._machine.pieces.carriers(each.piece)))
        repairs = [Repair(inner, inner.angle, 0, _axis_of(inner))]
        error = self._heading_error if inner.angle == HEADING else self._error
        if any([error(sample, repairs) > _RIGHT for sample in samples]):
            return False
        cause = f"'{self._name(inner.piece)}' hangs from '{self._name(outer.piece)}', and both follow the {inner.angle}"
        note = BacktraceEntry(outer.position, f"'{self._name(outer.piece)}' is turned here")
        return self._report(WARNING, f"{symptom}: {cause}", inner.position, samples[0], note)

    def _explain_fixed(self, angle: str, symptom: str, sample: AimSample) -> bool:
        """No piece that carries the muzzle follows the angle. Many units are built that way on purpose."""
        machine, weapon = self._machine, self._watch.weapon
        others = [follower for follower in self._watch.followers if follower.angle == angle]
        own = [follower for follower in others if self._is_own(sample, follower.channel)]
        if own:
            cause = f"its muzzle '{self._name(self.muzzle)}' does not hang from '{self._name(own[0].piece)}'"
            is_harmful = angle == HEADING and weapon.traits.has_turret
            note = BacktraceEntry(own[0].position, f"'{self._name(own[0].piece)}' is turned here")
            message = f"{symptom}: {cause}; answer with a piece that does"
            return self._report(WARNING if is_harmful else INFO, message, weapon.muzzle_position, sample, note)
        for piece in sorted([piece for piece in self._carriers if piece is not None]):
            channel = channel_of(TURN, piece, 1 if angle == HEADING else 0)
            if self._is_own(sample, channel) and sample.causes[channel][0].origin < 0:
                if all([group[-1].goals[channel] == sample.goals[channel] for group in self._groups]):
                    message = f"{symptom}: this turn of '{self._name(piece)}' does not use the {angle}"
                    # A launcher may be raised to a fixed angle on purpose.
                    is_harmful = angle == HEADING or (weapon.traits.must_point and sample.goals[channel] == 0)
                    return self._report(WARNING if is_harmful else INFO, message, sample.causes[channel][1], sample)
        if weapon.traits.must_point and weapon.aim is not None:
            message = f"{symptom}: no piece that carries '{self._name(self.muzzle)}' is turned by the {angle}"
            return self._report(INFO, message, machine.entry_of(weapon.aim.name), sample)
        return False

    def _check_ends(self, sample: AimSample) -> bool:
        """Directions alone cannot tell a barrel from the same barrel turned round, but the muzzle's place can."""
        pieces = self._machine.pieces
        turrets = [follower for follower in self._followers if follower.angle == HEADING]
        if len(turrets) != 1 or abs(signed_angle(turrets[0].offset)) < ONE * 0.4:
            return False
        level = self._level
        x, _, z = pieces.position(self.muzzle, level.goals)
        pivot_x, _, pivot_z = pieces.position(turrets[0].piece, level.goals)
        towards_x, _, towards_z = level.target.direction
        ahead = (x - pivot_x) * towards_x + (z - pivot_z) * towards_z
        if ahead > -_BEHIND or -ahead < hypot(x - pivot_x, z - pivot_z) * 0.8:
            return False
        message = (
            f"weapon {self._slot} points away from its target: its muzzle '{self._name(self.muzzle)}' "
            f"is behind '{self._name(turrets[0].piece)}', which is turned half a circle further than the heading"
        )
        return self._report(WARNING, message, turrets[0].position, sample)

    def _is_own(self, sample: AimSample, channel: int) -> bool:
        aim = self._watch.weapon.aim
        return aim is not None and channel in sample.causes and sample.causes[channel][0].call.name == aim.name

    def _repaired(self, sample: AimSample, repairs: list[Repair]) -> Point:
        """Returns where the barrel would point. A repair can change the level pose too, and so the barrel's axis."""
        repairs = self._mended + repairs
        axis = self._axis_in(_pose_after(self._level, repairs)) if repairs else self._axis
        return self._machine.pieces.direction(self.muzzle, _pose_after(sample, repairs), axis)

    def _axis_in(self, level_pose: list[float]) -> Point:
        pieces, (x, y, z) = self._machine.pieces, self._level.target.direction
        axes = [pieces.direction(self.muzzle, level_pose, axis) for axis in _UNIT_VECTORS]
        across, up, ahead = [x * axis[0] + y * axis[1] + z * axis[2] for axis in axes]
        return across, up, ahead

    def _error(self, sample: AimSample, repairs: list[Repair]) -> float:
        return sample.target.degrees_from(self._repaired(sample, repairs))

    def _heading_error(self, sample: AimSample, repairs: list[Repair]) -> float:
        return abs((_heading_of(self._repaired(sample, repairs)) - sample.target.heading + 180) % 360 - 180)

    def _cure(self, repair: Repair) -> str:
        follower = repair.follower
        if repair.axis != _axis_of(follower):
            wanted, used = _AXES[repair.axis], _AXES[_axis_of(follower)]
            return f"'{self._name(follower.piece)}' must turn about the {wanted}-axis, and not the {used}-axis"
        return f"the {follower.angle} needs a minus" if repair.sign < 0 else f"the {follower.angle} must have no minus"

    def _name(self, piece: int) -> str:
        return self._machine.pieces.names[piece]

    def _report(self, severity: str, message: str, position: int, sample: AimSample, *notes: BacktraceEntry) -> bool:
        self._machine.report_at(severity, RULE, message, position, notes, sample.tick)
        return severity != INFO


def check_geometry(machine: UnitState, watch: AimWatch) -> bool:
    """Checks each muzzle that has fired, and tells whether one points wrongly."""
    groups = watch.ready_samples()
    if len(groups) < 3 or not watch.is_complete():
        return False
    muzzles = [sample.muzzle for group in groups for sample in group if sample.is_shot] or [groups[0][-1].muzzle]
    for muzzle in dict.fromkeys(muzzles):
        if machine.pieces.carriers(muzzle) and Barrel(machine, watch, muzzle).check():
            return True
    return False


def measurements_of(machine: UnitState, watch: AimWatch) -> list[dict[str, Any]]:
    """Returns where the weapon's pieces stood for each target, as JSON output gives it."""
    records: list[dict[str, Any]] = []
    for target, group in zip(watch.samples, watch.ready_samples()):
        if group and machine.pieces.carriers(group[-1].muzzle):
            barrel = Barrel(machine, watch, group[-1].muzzle)
            sample = barrel.best_of(group)
            direction = barrel.direction(sample.goals)
            record: dict[str, Any] = {"heading": target.heading, "pitch": target.pitch}
            record |= positions_of(machine, barrel.muzzle, sample.aim_from, sample.goals)
            record["barrel_heading"] = round(_heading_of(direction), 1) + 0.0
            record["barrel_pitch"] = round(_pitch_of(direction), 1) + 0.0
            records.append(record)
    return records


def positions_of(machine: UnitState, muzzle: int, aim_from: int, values: list[float]) -> dict[str, Any]:
    """Returns the names and places of a weapon's two pieces in a pose. Either stands in for the other."""
    pieces = machine.pieces
    muzzle = muzzle if pieces.carriers(muzzle) else aim_from
    aim_from = aim_from if pieces.carriers(aim_from) else muzzle
    if not pieces.carriers(muzzle):
        return {}
    position, direction = pieces.emitter(muzzle, values)
    return {
        "muzzle_piece": machine.pieces.names[muzzle],
        "muzzle": _rounded(position),
        "muzzle_direction": _rounded(direction),
        "aim_from_piece": machine.pieces.names[aim_from],
        "aim_from": _rounded(pieces.position(aim_from, values)),
    }


def _pose_after(sample: AimSample, repairs: list[Repair]) -> list[float]:
    values = list(sample.goals)
    for repair in repairs:
        follower = repair.follower
        values[follower.channel] -= follower.sign * angle_of(sample.target, follower.angle)
        values[channel_of(TURN, follower.piece, repair.axis)] += repair.sign * angle_of(sample.target, repair.angle)
    return values


def _repairs_of(follower: Follower) -> list[Repair]:
    """The other sign comes first, and then the axis that most units use."""
    axis = _axis_of(follower)
    axes = [other for other in ((1, 0, 2) if follower.angle == HEADING else (0, 2, 1)) if other != axis]
    moved = [Repair(follower, follower.angle, sign * follower.sign, other) for other in axes for sign in (1, -1)]
    return [Repair(follower, follower.angle, -follower.sign, axis), *moved]


def _axis_of(follower: Follower) -> int:
    return follower.channel % CHANNELS - TURN


def _heading_of(direction: Point) -> float:
    return degrees(atan2(direction[0], direction[2]))


def _pitch_of(direction: Point) -> float:
    return degrees(asin(max(-1.0, min(direction[1], 1.0))))


def _side(heading: float) -> str:
    angle = round((heading + 180) % 360 - 180)
    return f"{abs(angle)}° to the {'left' if angle > 0 else 'right'}" if angle else "straight ahead"


def _height(pitch: float) -> str:
    angle = round(pitch)
    return f"{abs(angle)}° {'up' if angle > 0 else 'down'}" if angle else "level"


def _rounded(vector: Point) -> list[float]:
    return [round(part, 2) + 0.0 for part in vector]
