"""This module has the types of the facts in `spec/semantics.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class Semantics(NamedTuple):
    engine: str
    scheduler: str
    motion: str
    random: str
    tick_rate: int
    aim_answer: str
    clock_step: int = 0
    callin_mask: int = 0
    callin_locals: int = 0
    stale_locals: bool = False
    start_reverses: bool = False
    skips_empty_scripts: bool = False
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
    top_speed: int = 0
