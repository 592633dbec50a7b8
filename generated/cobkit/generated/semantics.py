# Generated from spec/ by codegen/templates/cobkit/generated/semantics.py.jinja. Do not edit.
"""This module says how each engine runs scripts."""

from cobkit.base.spec_types.semantics import Semantics

SEMANTICS: dict[str, Semantics] = {
    "ta": Semantics('ta', 'slots', 'stepped', 'park_miller', 30, 'nonzero', callin_mask=1, callin_locals=4, stale_locals=True, explosion_draws=6, flag_bits=1, xz_borrows=True, least_vertices=3, binds_by_index=True),
    "tak": Semantics('tak', 'slots', 'stepped', 'park_miller', 30, 'port', callin_mask=1, callin_locals=4, stale_locals=True, flag_bits=1, xz_borrows=True, top_speed=100),
    "spring": Semantics('spring', 'queues', 'smooth', 'uniform', 30, 'one', clock_step=33, sleepers_by_age=True, arrivals_by_piece=True, float_results='guard', start_reverses=True, skips_empty_scripts=True, checks=('piece', 'static'), show_in_fire_flashes=True, logs_unknown_ports=True, unit_zero_is_self=True, signed_angles=True, reaim_ticks=15, query_ticks=15, tiers_only_hovering=True, opens_yards=True, top_speed=131072),
    "spring106": Semantics('spring106', 'queues', 'smooth', 'uniform', 30, 'one', clock_step=33, keeps_raw_angles=True, call_depth=64, stack_values=1024, float_results='lowest', start_reverses=True, skips_empty_scripts=True, hides_version=True, checks=('piece', 'static'), show_in_fire_flashes=True, logs_unknown_ports=True, unit_zero_is_self=True, signed_angles=True, reaim_ticks=15, query_ticks=15, reload_milliseconds=900, tiers_only_hovering=True, opens_yards=True, top_speed=131072),
}
