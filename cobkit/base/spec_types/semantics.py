"""This module has the types of the facts in `spec/semantics.yaml`."""

from __future__ import annotations

from typing import NamedTuple, Protocol

_Point = tuple[float, float, float]


class Semantics(NamedTuple):
    """This says how an engine runs scripts. `spec/schema/semantics.yaml` explains the fields."""

    engine: str
    scheduler: str
    motion: str
    random: str
    tick_rate: int
    aim_answer: str
    clock_step: int = 0
    sleepers_by_age: bool = False
    arrivals_by_piece: bool = False
    keeps_raw_angles: bool = False
    call_depth: int = 0
    stack_values: int = 0
    float_results: str = "wrap"
    callin_mask: int = 0
    callin_locals: int = 0
    stale_locals: bool = False
    start_reverses: bool = False
    skips_empty_scripts: bool = False
    hides_version: bool = False
    checks: tuple[str, ...] = ()
    show_in_fire_flashes: bool = False
    explosion_draws: int = 0
    logs_unknown_ports: bool = False
    flag_bits: int = -1
    xz_borrows: bool = False
    unit_zero_is_self: bool = False
    least_vertices: int = 0
    binds_by_index: bool = False
    signed_angles: bool = False
    reaim_ticks: int = 0
    query_ticks: int = 0
    reload_milliseconds: int = 1000
    tiers_only_hovering: bool = False
    opens_yards: bool = False
    top_speed: int = 0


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
