type: array
items:
  type: object
  additionalProperties: false
  required: [engine, scheduler, motion, random, tick_rate, aim_answer, source]
  properties:
    engine: {$ref: "common#/$defs/lower_name"}
    scheduler:
      description: >-
        `slots` visits the engine's fixed threads in order, and each call takes one.
        `queues` has a ready list and a queue of sleepers, and calls within a thread.
      enum: [slots, queues]
    motion:
      description: >-
        `stepped` animates in whole steps, and `now` cancels an animation.
        `smooth` animates in 32-bit floats, and an animation outlasts `now`.
      enum: [stepped, smooth]
    random: {enum: [park_miller, uniform]}
    tick_rate: {description: Ticks per second., type: integer, minimum: 1}
    clock_step: {description: The milliseconds that a tick adds to the clock of `queues`., $ref: "common#/$defs/count"}
    sleepers_by_age:
      description: Sleepers that are due in the same millisecond wake oldest first, and not in the order of a heap.
      type: boolean
    arrivals_by_piece:
      description: Animations that end in one tick wake their threads by piece, and not in the order of their lists.
      type: boolean
    keeps_raw_angles:
      description: "`turn ... now` keeps an angle outside one circle as it is, so the next turn may go the long way."
      type: boolean
    call_depth: {description: The scripts that a thread can be in at once; no limit if absent., $ref: "common#/$defs/count"}
    stack_values: {description: The values that a stack of `queues` holds; no limit if absent., $ref: "common#/$defs/count"}
    float_results:
      description: >-
        What a port gives for a float that is no integer of 32 bits. `wrap`, the default, keeps the low bits. `lowest`
        first rounds to a 32-bit float, and gives -2147483648. `guard` is the same, but a port that `is_guarded`
        gives the nearest integer, and 0 for what is not a number.
      enum: [wrap, lowest, guard]
    callin_mask: {description: The signal mask that a call-in starts with., $ref: "common#/$defs/count"}
    callin_locals: {description: The locals that a call-in with arguments has written., $ref: "common#/$defs/count"}
    stale_locals: {description: A new local keeps what its slot last held., type: boolean}
    start_reverses: {description: A started script gets its arguments last first., type: boolean}
    hides_version: {description: "For a Lua unit script, `Engine.version` is empty.", type: boolean}
    skips_empty_scripts: {description: Calling or starting a script with no code does nothing., type: boolean}
    checks:
      description: The operands whose range it checks, skipping the instruction.
      type: array
      items: {enum: [piece, axis, local, static, script]}
    show_in_fire_flashes: {description: "`show` directly in a Fire call-in draws a flash instead.", type: boolean}
    explosion_draws: {description: The random numbers that flying debris uses up., $ref: "common#/$defs/count"}
    logs_unknown_ports: {type: boolean}
    flag_bits: {description: The bits that count when a flag port is set; all if absent., type: integer}
    xz_borrows: {description: A negative z borrows 1 from x when the two are packed., type: boolean}
    unit_zero_is_self: {description: Ports take a unit id of 0 or less for the unit itself., type: boolean}
    least_vertices: {description: Pieces with fewer start hidden., $ref: "common#/$defs/count"}
    binds_by_index: {description: A name that the model lacks drives the piece of the same number., type: boolean}
    signed_angles: {description: Call-ins get angles from -32768 and not from 0., type: boolean}
    aim_answer: {description: What permits a shot., enum: [nonzero, one, port]}
    reaim_ticks: {description: How often it aims at one target; after each shot if absent., $ref: "common#/$defs/count"}
    query_ticks:
      description: How often it asks again for a weapon's pieces, aims a shield and repeats StartBuilding; never if absent.
      $ref: "common#/$defs/count"
    reload_milliseconds:
      description: What SetMaxReloadTime gets for each second; 1000 if absent.
      $ref: "common#/$defs/count"
    tiers_only_hovering: {description: Only hovering aircraft get the MoveRate call-ins., type: boolean}
    opens_yards: {description: "It opens a factory's yard itself, and calls Activate without ACTIVATION.", type: boolean}
    top_speed: {description: What CURRENT_SPEED reads for a typical unit at full speed., $ref: "common#/$defs/count"}
    source: {$ref: "common#/$defs/source"}
