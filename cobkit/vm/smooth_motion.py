"""This module animates as Spring does: in radians and world units, with every result rounded to a 32-bit float.

The rounding decides in which tick a piece arrives when the distance is a whole number of steps, so a walk cycle
drifts without it.
"""

# native: vm

from __future__ import annotations

from math import floor, pi

from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types.semantics import Semantics
from cobkit.generated.formulas import single
from cobkit.vm.animation import CHANNELS, MOVE, SCALE, TURN, Motion, is_turn
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.threads import Thread

_PI: Final = single(pi)
_TWO_PI: Final = 2 * _PI
_THREE_PI: Final = single(3 * _PI)
_CIRCLE: Final = 65536.0
_EXACT: Final = 16777216.0
"""A 32-bit float holds every whole number up to this."""


def _in_circle(angle: float) -> float:
    """Returns `angle % _CIRCLE`, mostly without the slow division."""
    if 0.0 < angle < _CIRCLE:
        return angle
    return angle + _CIRCLE if -_CIRCLE < angle < 0.0 else angle % _CIRCLE


@final
class _Track:
    """One channel in the engine's units, with its animation."""

    def __init__(self, channel: int, rest: float) -> None:
        part = channel % CHANNELS
        self.channel = channel
        self.unit = (_TWO_PI if is_turn(channel) else 1.0) / _CIRCLE
        """This is the size of one of the script's units."""
        self.sign = -1.0 if part in (MOVE, TURN + 2) else 1.0
        """Scripts count x moves and z turns the other way round."""
        self.rest = rest
        """A move counts from the piece's offset in the model."""
        self.value = 1.0 if part == SCALE else rest
        self.index = -1
        """This is its place in the list of its kind of animation, or -1 if it has none."""
        self.is_spin = False
        self.goal = 0.0
        """This is the target, or for a spin the speed that it goes toward."""
        self.target = 0.0
        """This is the target as the script gave it."""
        self.step = 0.0
        """The value changes by this much in a tick. For a spin, its speed does."""
        self.speed = 0.0

    def convert(self, number: float) -> float:
        """Returns a script's number in the engine's units. The engine rounds COB's integers to floats first."""
        is_rounded = abs(number) > _EXACT and number % 1.0 == 0.0
        return single((single(number) if is_rounded else number) * self.unit)


def _add(tracks: list[_Track], track: _Track) -> None:
    if track.index < 0:
        track.index = len(tracks)
        tracks.append(track)


def _remove(tracks: list[_Track], track: _Track) -> None:
    """The last one takes its place, as in the engine, where this decides the order of arrivals."""
    last = tracks.pop()
    if last is not track:
        tracks[track.index] = last
        last.index = track.index
    track.index = -1


def _by_piece(channel: int) -> int:
    """Turns come before the other channels of their piece."""
    return channel // CHANNELS * 2 * CHANNELS + channel % CHANNELS + (0 if is_turn(channel) else CHANNELS)


@final
class SmoothMotion(Motion):
    """A piece always heads toward its target, and an animation outlasts `now`. A turn and a spin replace each other."""

    def __init__(self, pieces: PieceTree, semantics: Semantics) -> None:
        super().__init__(pieces.shown, semantics.tick_rate)
        self._pieces = pieces
        self._rate = float(semantics.tick_rate)
        self._keeps_raw_angles = semantics.keeps_raw_angles
        self._arrivals_by_piece = semantics.arrivals_by_piece
        self._tracks: list[_Track | None] = [None] * len(self.values)
        self._turns: list[_Track] = []
        self._spins: list[_Track] = []
        self._moves: list[_Track] = []

    def move(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        track = self._command(channel, thread)
        track.goal = single(track.rest + track.sign * track.convert(target))
        track.target = target
        track.step = single(abs(track.convert(speed)) / self._rate)
        _add(self._moves, track)

    def turn(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        track = self._command(channel, thread)
        if track.is_spin:
            self._end_spin(track)
        angle = track.sign * track.convert(target)
        if not self._keeps_raw_angles:
            angle = self._wrapped(angle)
        # The engine blends the angle with its wrapped value, which rounds twice more.
        track.goal = single(angle + single(self._wrapped(angle) - angle))
        track.target = _in_circle(target)
        track.step = single(abs(track.convert(speed)) / self._rate)
        _add(self._turns, track)

    def spin(self, channel: int, thread: Thread, acceleration: float, speed: float) -> None:
        track = self._command(channel, thread)
        if not track.is_spin:
            if track.index >= 0:
                _remove(self._turns, track)
                self.arrived.append(channel)
            track.is_spin = True
            track.speed = 0.0
            _add(self._spins, track)
        track.goal = track.sign * track.convert(speed)
        track.step = track.convert(max(acceleration, 0.0))
        if acceleration <= 0:
            track.speed = track.goal

    def stop_spin(self, channel: int, thread: Thread, deceleration: float) -> None:
        if self.is_spinning(channel):
            self.spin(channel, thread, deceleration, 0.0)
            if deceleration <= 0:
                self._end_spin(self._command(channel, thread))

    def move_now(self, channel: int, thread: Thread, target: float) -> None:
        track = self._command(channel, thread)
        track.value = single(track.rest + track.sign * track.convert(target))
        self.values[channel] = target

    def turn_now(self, channel: int, thread: Thread, target: float) -> None:
        track = self._command(channel, thread)
        angle = track.sign * track.convert(target)
        track.value = angle if self._keeps_raw_angles else self._wrapped(angle)
        self.values[channel] = _in_circle(target)

    def step(self) -> None:
        earlier = len(self.arrived)
        index = 0
        while index < len(self._turns):
            index += self._step_turn(self._turns[index])
        index = 0
        while index < len(self._spins):
            index += self._step_spin(self._spins[index])
        index = 0
        while index < len(self._moves):
            index += self._step_move(self._moves[index])
        if self._arrivals_by_piece and len(self.arrived) > earlier + 1:
            self.arrived[earlier:] = sorted(self.arrived[earlier:], key=_by_piece)

    def count(self) -> int:
        return len(self._moves) + len(self._turns) + len(self._spins)

    def goal(self, channel: int) -> float:
        track = self._tracks[channel]
        return track.target if track is not None and self.is_busy(channel) else self.values[channel]

    def speed(self, channel: int) -> float:
        track = self._tracks[channel]
        if track is None or track.index < 0:
            return 0.0
        return (abs(track.speed) if track.is_spin else track.step * self._rate) / track.unit

    def is_busy(self, channel: int) -> bool:
        track = self._tracks[channel]
        return track is not None and track.index >= 0 and not track.is_spin

    def is_spinning(self, channel: int) -> bool:
        track = self._tracks[channel]
        return track is not None and track.is_spin

    def is_travelling(self) -> bool:
        return len(self._turns) + len(self._moves) > 0

    def engine_values(self, start: int, end: int) -> tuple[float, ...]:
        """Returns the channels from one up to another as the engine keeps them, and tells them to Lua."""
        values = []
        for channel, track in enumerate(self._tracks[start:end], start):
            values.append(float(channel % CHANNELS == SCALE) if track is None else single(track.value - track.rest))
        return tuple(values)

    def _command(self, channel: int, thread: Thread) -> _Track:
        self.note_cause(channel, thread)
        track = self._tracks[channel]
        if track is None:
            part = channel % CHANNELS
            track = _Track(channel, single(self._pieces.offset(channel // CHANNELS, part)) if part < TURN else 0.0)
            self._tracks[channel] = track
        return track

    # Each of the next three returns how far to go on in its list: 0 if another track has taken this one's place.

    def _step_turn(self, track: _Track) -> int:
        if self._keeps_raw_angles:
            distance = single(track.goal - track.value)
            if distance > _PI:
                distance = single(distance - _TWO_PI)
            elif distance <= -_PI:
                distance = single(distance + _TWO_PI)
        else:
            track.value = self._wrapped(track.value)
            distance = single(single(single(track.goal - track.value) + _THREE_PI) % _TWO_PI - _PI)
        if abs(distance) <= track.step:
            return self._arrive(self._turns, track)
        self._rotate(track, track.step if distance > 0.0 else -track.step)
        return 1

    def _step_spin(self, track: _Track) -> int:
        if not self._keeps_raw_angles:
            track.value = self._wrapped(track.value)
        difference = single(track.goal - track.speed)
        if abs(difference) > track.step:
            track.speed = single(track.speed + (track.step if difference > 0.0 else -track.step))
        elif track.goal == 0.0:
            self._end_spin(track)
            return 0
        else:
            track.speed = track.goal
        self._rotate(track, single(track.speed / self._rate))
        return 1

    def _step_move(self, track: _Track) -> int:
        distance = single(track.goal - track.value)
        if abs(distance) <= track.step:
            return self._arrive(self._moves, track)
        track.value = single(track.value + (track.step if distance > 0.0 else -track.step))
        self.values[track.channel] = track.sign * (track.value - track.rest) * _CIRCLE
        return 1

    def _rotate(self, track: _Track, step: float) -> None:
        track.value = self._wrapped(single(track.value + step))
        self.values[track.channel] = _in_circle(track.sign * track.value / track.unit)

    def _arrive(self, tracks: list[_Track], track: _Track) -> int:
        track.value = track.goal
        self.values[track.channel] = track.target
        self.arrived.append(track.channel)
        _remove(tracks, track)
        return 0

    def _end_spin(self, track: _Track) -> None:
        _remove(self._spins, track)
        track.is_spin = False

    def _wrapped(self, angle: float) -> float:
        if 0.0 <= angle < _TWO_PI:
            return angle
        if self._keeps_raw_angles:
            return single(angle % _TWO_PI)
        return single(angle - single(_TWO_PI * floor(single(angle / _TWO_PI))))
