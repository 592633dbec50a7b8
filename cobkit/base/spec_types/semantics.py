"""This module has the types of the facts in `spec/semantics.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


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
