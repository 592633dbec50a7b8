# How each engine runs scripts. The fields are explained in schema/semantics.yaml.
# A fork lists only what differs from the engine that it is like.

- engine: ta
  scheduler: slots
  motion: stepped
  random: park_miller
  tick_rate: 30
  callin_mask: 1
  callin_locals: 4
  stale_locals: true
  explosion_draws: 6
  flag_bits: 1
  xz_borrows: true
  least_vertices: 3
  binds_by_index: true
  aim_answer: nonzero
  source: [IMP, NANO]

- engine: tak
  scheduler: slots
  motion: stepped
  random: park_miller
  tick_rate: 30
  callin_mask: 1
  callin_locals: 4
  stale_locals: true
  flag_bits: 1
  xz_borrows: true
  aim_answer: port
  top_speed: 100
  source: [TAKE]

- engine: spring
  scheduler: queues
  motion: smooth
  random: uniform
  tick_rate: 30
  clock_step: 33
  sleepers_by_age: true
  arrivals_by_piece: true
  float_results: guard
  start_reverses: true
  skips_empty_scripts: true
  checks: [piece, static]
  show_in_fire_flashes: true
  logs_unknown_ports: true
  unit_zero_is_self: true
  signed_angles: true
  aim_answer: one
  reaim_ticks: 15
  query_ticks: 15
  tiers_only_hovering: true
  opens_yards: true
  top_speed: 131072
  source: [REC]

- engine: spring106
  sleepers_by_age: false
  arrivals_by_piece: false
  keeps_raw_angles: true
  call_depth: 64
  stack_values: 1024
  float_results: lowest
  reload_milliseconds: 900
  hides_version: true
  source: [SPR]
