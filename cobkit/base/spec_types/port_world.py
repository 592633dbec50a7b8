"""This module says what the formulas of `spec/ports.yaml` may read."""

from __future__ import annotations

from cobkit.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Protocol
else:
    Protocol = object  # To import typing would slow the start of each simulation.

_Point = tuple[float, float, float]


class PortWorld(Protocol):
    """This is what the formulas of `spec/ports.yaml` know as `world`."""

    @property
    def frame(self) -> int:
        """The number of ticks since the game began."""

    @property
    def own_id(self) -> int:
        """The id of the unit that runs the script."""

    @property
    def heading(self) -> int:
        """The heading of that unit."""

    @property
    def ground(self) -> float:
        """The height of the ground."""

    @property
    def sound_count(self) -> int:
        """The length of the script's sound table."""

    def pack(self, position: _Point) -> int:
        """Returns the x and z of a position in one value."""

    def unpack(self, xz: int) -> tuple[int, int]:
        """Returns the x and z that `pack` joined."""

    def exists(self, unit: int) -> bool:
        """Returns whether a unit has that id."""

    def unit_heading(self, unit: int) -> int:
        """Returns the heading of the unit with that id, or -1 if there is none."""

    def unit_position(self, unit: int) -> _Point:
        """Returns where the unit with that id stands."""

    def unit_height(self, unit: int) -> int:
        """Returns the height of the unit with that id, in the script's units."""

    def piece_position(self, piece: int) -> _Point:
        """Returns where a piece is in the world."""

    def piece_heading(self, piece: int) -> int:
        """Returns the heading of a piece's z axis on the unit."""

    def piece_pitch(self, piece: int) -> float:
        """Returns how far a piece's z axis points up."""
