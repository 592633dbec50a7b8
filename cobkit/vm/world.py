"""This module has the world around a unit: flat, dry ground, with one other unit near it."""

# native: vm

from __future__ import annotations

from math import asin, copysign, pi, tau

from cobkit.base.geometry import ORIGIN, Point, from_euler, rotate
from cobkit.base.light_typing import Final, final
from cobkit.cob.instructions import wrap
from cobkit.generated.formulas import RADIAN, single
from cobkit.vm.animation import CHANNELS, HALF, ONE, Motion
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.run_state import RunState

OWN_ID: Final = 1
OTHER_ID: Final = 2
UNIT_HEIGHT: Final = 20 * ONE
_GROUND: Final = 50.0
OTHER_POSITION: Point = (1040.0, _GROUND, 1060.0)


@final
class World:
    """This is what ports tell of a unit's surroundings. Whoever drives the unit may change the public attributes.

    `spec_types.port_world.PortWorld` lists what the formulas of the ports may read.
    """

    def __init__(self, run: RunState, pieces: PieceTree, motion: Motion) -> None:
        self._run = run
        self._pieces = pieces
        self._motion = motion
        self.own_id: int = OWN_ID
        self.heading = 0
        self.frame = 0
        """The game's frames begin with their call-ins, and end with the threads and the animations."""
        self.sound_count = 0
        self.ground: float = _GROUND
        self.positions: dict[int, Point] = {OWN_ID: (1000.0, _GROUND, 1000.0), OTHER_ID: OTHER_POSITION}
        """These are the units that exist, by id."""
        self.heights: dict[int, int] = {OWN_ID: UNIT_HEIGHT, OTHER_ID: UNIT_HEIGHT}
        self.cargo: dict[int, int] = {}
        """By the id of a carried unit, this is the piece that it rides on."""

    def attach(self, unit: int, piece: int) -> None:
        """Makes a unit ride on a piece."""
        self.cargo[unit] = piece

    def drop(self, unit: int) -> None:
        """Lets go of a carried unit, which stays where it is."""
        if unit in self.cargo and unit in self.positions:
            self.positions[unit] = self.unit_position(unit)
        self.cargo.pop(unit, None)

    def pack(self, position: Point) -> int:
        """Returns the x and z of a position in one value."""
        x, z = int(position[0]), int(position[2])
        return (x << 16) + (z if self._run.semantics.xz_borrows else z & 0xFFFF)

    def unpack(self, xz: int) -> tuple[int, int]:
        """Returns the x and z that `pack` joined."""
        z = wrap(xz << 16) >> 16
        return (xz - z if self._run.semantics.xz_borrows else xz) >> 16, z

    def exists(self, unit: int) -> bool:
        """Returns whether a unit has that id."""
        return unit in self.positions

    def unit_position(self, unit: int) -> Point:
        """Returns where the unit with that id stands."""
        unit = self._meant(unit)
        if unit not in self.positions:
            return ORIGIN
        if unit not in self.cargo or unit == self.own_id:
            return self.positions[unit]
        piece = self.cargo[unit]
        return self.piece_position(piece) if self._has_piece(piece) else self.positions[self.own_id]

    def unit_height(self, unit: int) -> int:
        """Returns the height of the unit with that id, in the script's units."""
        return self.heights.get(self._meant(unit), 0)

    def unit_heading(self, unit: int) -> int:
        """Returns the heading of the unit with that id, or -1 if there is none."""
        return self.heading if self._meant(unit) == self.own_id else 0 if unit in self.positions else -1

    def piece_position(self, piece: int) -> Point:
        """Returns where a piece is in the world."""
        x, y, z = self.positions[self.own_id]
        if not self._has_piece(piece):
            return ORIGIN if "piece" in self._run.semantics.checks else (x, y, z)
        self._run.charge_heavy(self._pieces.depth)
        point = self._pieces.position(piece, self._motion.values)
        if self.heading != 0:
            point = rotate(point, from_euler(0.0, self.heading * tau / ONE, 0.0))
        return single(x + point[0]), single(y + point[1]), single(z + point[2])

    def piece_heading(self, piece: int) -> int:
        """Returns the heading of a piece's z axis on the unit, by the engine's rough arc tangent."""
        x, _, z = self._piece_direction(piece)
        side = 1.0 if x > 0.0 else -1.0
        if z == 0.0:
            angle = side * pi / 2
        else:
            ratio = x / (z + 0.000001 * (2 * z - 1))
            if abs(ratio) > 1.0:
                angle = copysign(pi / 2, ratio) - ratio / (ratio * ratio + 0.28)
            else:
                angle = ratio / (1 + 0.28 * ratio * ratio)
            if z < 0.0:
                angle += side * pi
        heading = int(single(angle * RADIAN))
        return 0 if heading == HALF else max(heading, 1 - HALF)

    def piece_pitch(self, piece: int) -> float:
        """Returns how far a piece's z axis points up."""
        return asin(max(-1.0, min(1.0, self._piece_direction(piece)[1]))) * RADIAN

    def _piece_direction(self, piece: int) -> Point:
        self._run.charge_heavy(self._pieces.depth)
        return self._pieces.direction(piece, self._motion.values)

    def _has_piece(self, piece: int) -> bool:
        return 0 <= piece < len(self._motion.values) // CHANNELS and piece not in self._pieces.unbound

    def _meant(self, unit: int) -> int:
        return self.own_id if unit <= 0 and self._run.semantics.unit_zero_is_self else unit
