"""This module has the world around a unit: flat, dry ground, with one other unit near it."""

# native: vm

from __future__ import annotations

from typing import Final

from cobkit.base.spec_types.semantics import Vector
from cobkit.cob.instructions import wrap
from cobkit.vm.animation import CHANNELS, ONE, Motion
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.run_state import RunState

OWN_ID: Final = 1
OTHER_ID: Final = 2
UNIT_HEIGHT: Final = 20 * ONE
_GROUND: Final = 50.0
_NOWHERE: Final = (0.0, 0.0, 0.0)


class World:
    """What ports tell of a unit's surroundings. Whoever drives the unit may change the public attributes.

    `spec_types.semantics.PortWorld` lists what the formulas of the ports may read.
    """

    def __init__(self, run: RunState, pieces: PieceTree, motion: Motion) -> None:
        self._run = run
        self._pieces = pieces
        self._motion = motion
        self.own_id: int = OWN_ID
        self.ground: float = _GROUND
        self.positions: dict[int, Vector] = {OWN_ID: (1000.0, _GROUND, 1000.0), OTHER_ID: (1040.0, _GROUND, 1060.0)}
        """These are the units that exist, by id."""
        self.heights: dict[int, int] = {OWN_ID: UNIT_HEIGHT, OTHER_ID: UNIT_HEIGHT}
        self.cargo: dict[int, int] = {}
        """By the id of a carried unit, this is the piece that it rides on."""

    @property
    def tick(self) -> int:
        """The number of the present tick."""
        return self._run.tick

    def attach(self, unit: int, piece: int) -> None:
        """Makes a unit ride on a piece."""
        self.cargo[unit] = piece

    def drop(self, unit: int) -> None:
        """Lets go of a carried unit."""
        self.cargo.pop(unit, None)

    def pack(self, position: Vector) -> int:
        """Returns the x and z of a position in one value."""
        x, z = int(position[0]), int(position[2])
        return (x << 16) + (z if self._run.semantics.xz_borrows else z & 0xFFFF)

    def unpack(self, xz: int) -> tuple[int, int]:
        """Returns the x and z that `pack` joined."""
        z = wrap(xz << 16) >> 16
        return (xz - z if self._run.semantics.xz_borrows else xz) >> 16, z

    def unit_position(self, unit: int) -> Vector:
        """Returns where the unit with that id stands."""
        return self.positions.get(self._meant(unit), _NOWHERE)

    def unit_height(self, unit: int) -> int:
        """Returns the height of the unit with that id, in the script's units."""
        return self.heights.get(self._meant(unit), 0)

    def piece_position(self, piece: int) -> Vector:
        """Returns where a piece is in the world."""
        x, y, z = self.positions[self.own_id]
        if not self._has_piece(piece):
            return _NOWHERE if "piece" in self._run.semantics.checks else (x, y, z)
        self._run.charge_heavy(self._pieces.depth)
        across, up, ahead = self._pieces.position(piece, self._motion.values)
        return x + across, y + up, z + ahead

    def _has_piece(self, piece: int) -> bool:
        return 0 <= piece < len(self._motion.values) // CHANNELS and piece not in self._pieces.unbound

    def _meant(self, unit: int) -> int:
        return self.own_id if unit <= 0 and self._run.semantics.unit_zero_is_self else unit
