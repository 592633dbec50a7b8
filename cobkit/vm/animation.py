"""This module keeps the pose of the pieces, and has what the engines' ways to animate it share.

A channel is one number of one piece, such as its angle about the y axis.
"""

# native: vm

from __future__ import annotations

from abc import ABC, abstractmethod

from cobkit.base.light_typing import Final
from cobkit.vm.threads import Thread

# The first channel of each kind. Moves and turns have one for each axis.
MOVE: Final = 0
TURN: Final = 3
SCALE: Final = 6
VISIBLE: Final = 7
CHANNELS: Final = 8

ONE: Final = 65536
"""In a script's units this is one world unit, a full turn, and a piece's natural size."""
HALF: Final = 32768

_SHOWN: Final = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 65536.0, 1.0]
_HIDDEN: Final = [*_SHOWN[:VISIBLE], 0.0]


def channel_of(first: int, piece: int, axis: int = 0) -> int:
    """Returns the channel of a piece for a kind, such as TURN, and an axis."""
    return piece * CHANNELS + first + axis


def is_turn(channel: int) -> bool:
    """Returns whether a channel holds an angle."""
    return TURN <= channel % CHANNELS < SCALE


def signed_angle(angle: float) -> float:
    """Returns the same direction within half a turn of 0."""
    return (angle + HALF) % ONE - HALF


class Motion(ABC):
    """The pose of a unit's pieces, and the animations under way.

    All that goes in and out is in the script's own units and signs, and speeds are per second.
    """

    def __init__(self, shown: list[bool], tick_rate: int) -> None:
        self.tick_rate = tick_rate
        self.values: list[float] = []
        """This is the pose, by channel."""
        for is_shown in shown:
            self.values += _SHOWN if is_shown else _HIDDEN
        self.causes: dict[int, tuple[Thread, int]] = {}
        """By channel, these are the thread and the position of the last command."""
        self.arrived: list[int] = []
        """The animations of these channels have ended. A scheduler wakes those that wait, and empties the list."""

    def show(self, piece: int, thread: Thread, is_shown: bool) -> None:
        """Shows or hides a piece."""
        channel = piece * CHANNELS + VISIBLE
        self.note_cause(channel, thread)
        self.values[channel] = 1.0 if is_shown else 0.0

    def note_cause(self, channel: int, thread: Thread) -> None:
        """Remembers that a thread has just given a channel a command."""
        self.causes[channel] = thread, thread.at

    @abstractmethod
    def move(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        """Starts to slide or to scale a piece."""

    @abstractmethod
    def turn(self, channel: int, thread: Thread, speed: float, target: float) -> None:
        """Starts to turn a piece."""

    @abstractmethod
    def spin(self, channel: int, thread: Thread, acceleration: float, speed: float) -> None:
        """Starts to turn a piece without end."""

    @abstractmethod
    def stop_spin(self, channel: int, thread: Thread, deceleration: float) -> None:
        """Slows a spinning piece to rest."""

    @abstractmethod
    def move_now(self, channel: int, thread: Thread, target: float) -> None:
        """Sets a position or a size at once."""

    @abstractmethod
    def turn_now(self, channel: int, thread: Thread, target: float) -> None:
        """Sets an angle at once."""

    @abstractmethod
    def step(self) -> None:
        """Advances every animation by one tick."""

    @abstractmethod
    def count(self) -> int:
        """Returns the number of animations under way, spins included."""

    @abstractmethod
    def goal(self, channel: int) -> float:
        """Returns the target of a channel's move or turn, or else its value."""

    @abstractmethod
    def speed(self, channel: int) -> float:
        """Returns how fast a channel's animation runs, without a sign; 0 if it has none."""

    @abstractmethod
    def is_busy(self, channel: int) -> bool:
        """Returns whether a thread that waits for a channel must go on waiting."""

    @abstractmethod
    def is_spinning(self, channel: int) -> bool:
        """Returns whether a channel has a spin."""

    @abstractmethod
    def is_travelling(self) -> bool:
        """Returns whether any piece is on its way to a target."""

    def is_stalled(self, channel: int) -> bool:
        """Returns whether a channel has an animation that can never arrive."""
        return self.is_busy(channel) and self.speed(channel) == 0.0
