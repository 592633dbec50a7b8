# The values that `get` and `set` reach. An engine that an entry leaves out lacks the port.
# `stock` ports are in the header that old compilers ship, so their names compile for every engine.
# A port of Spring without `since` was in its release 0.70.

- number: 1
  name: ACTIVATION
  stock: true
  engines: {ta: both, tak: both, spring: both}
  is_flag: true
  switches: [Deactivate, Activate]
  doc: Whether the unit is switched on; a change runs Activate or Deactivate.
  source: [IMP, TAKE, REC]

- number: 2
  name: STANDINGMOVEORDERS
  stock: true
  engines: {ta: get, tak: get, spring: both}
  initial: 1
  doc: The movement stance, 0 to 2.
  source: [IMP, TAKE, REC]

- number: 3
  name: STANDINGFIREORDERS
  stock: true
  engines: {ta: get, tak: get, spring: both}
  initial: 2
  doc: The firing stance, 0 to 2.
  source: [IMP, TAKE, REC]

- number: 4
  name: HEALTH
  stock: true
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: Takes an optional unit id.
  initial: 100
  doc: Health in percent.
  source: [IMP, TAKE, REC]

- number: 5
  name: INBUILDSTANCE
  stock: true
  engines: {ta: both, tak: both, spring: both}
  notes:
    ta: A write keeps only the lowest bit.
  is_flag: true
  doc: Whether the builder is ready to work.
  source: [IMP, TAKE, REC]

- number: 6
  name: BUSY
  stock: true
  engines: {ta: both, tak: both, spring: both}
  notes:
    ta: A write keeps only the lowest bit.
  is_flag: true
  doc: Whether a transport is loading or unloading.
  source: [IMP, TAKE, REC]

- number: 7
  name: PIECE_XZ
  stock: true
  arguments: [{piece: piece}]
  engines: {ta: get, tak: get, spring: get}
  formula: "world.pack(world.piece_position(a))"
  doc: The world x and z of a piece, packed into one value.
  source: [IMP, TAKE, REC]

- number: 8
  name: PIECE_Y
  stock: true
  arguments: [{piece: piece}]
  engines: {ta: get, tak: get, spring: get}
  formula: "world.piece_position(a)[1] * 65536"
  doc: The world height of a piece.
  source: [IMP, TAKE, REC]

- number: 9
  name: UNIT_XZ
  stock: true
  arguments: [{unit: number}]
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: An id of 0 or less means this unit.
  formula: "world.pack(world.unit_position(a))"
  doc: The world x and z of a unit, packed into one value.
  source: [IMP, TAKE, REC]

- number: 10
  name: UNIT_Y
  stock: true
  arguments: [{unit: number}]
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: An id of 0 or less means this unit.
  formula: "world.unit_position(a)[1] * 65536"
  doc: The world height of a unit.
  source: [IMP, TAKE, REC]

- number: 11
  name: UNIT_HEIGHT
  stock: true
  arguments: [{unit: number}]
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: Gives the radius.
  formula: "world.unit_height(a)"
  doc: The height of a unit's model.
  source: [IMP, TAKE, REC]

- number: 12
  name: XZ_ATAN
  stock: true
  arguments: [{xz: number}]
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: Half a turn is added.
  formula: "round(math.atan2(*world.unpack(a)) * RADIAN) % 65536"
  formulas: {spring: "single(single(single(math.atan2(*world.unpack(a))) * RADIAN_32) + 32768) - world.heading"}
  doc: The direction of a packed x and z, relative to this unit's heading.
  source: [IMP, TAKE, REC]

- number: 13
  name: XZ_HYPOT
  stock: true
  arguments: [{xz: number}]
  engines: {ta: get, tak: get, spring: get}
  formula: "math.hypot(*world.unpack(a)) * 65536"
  formulas: {spring: "hypot_32(*world.unpack(a)) * 65536"}
  doc: The length of a packed x and z.
  source: [IMP, TAKE, REC]

- number: 14
  name: ATAN
  stock: true
  arguments: [{a: number}, {b: number}]
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: The result is signed.
  formula: "round(math.atan2(a, b) * RADIAN) % 65536"
  formulas: {spring: "single(math.atan2(single(a), single(b))) * RADIAN_32"}
  doc: The angle whose tangent is a over b.
  source: [IMP, TAKE, REC]

- number: 15
  name: HYPOT
  stock: true
  arguments: [{a: number}, {b: number}]
  engines: {ta: get, tak: get, spring: get}
  formula: "math.hypot(a, b)"
  formulas: {spring: "hypot_32(a, b)"}
  doc: The length of the vector (a, b).
  source: [IMP, TAKE, REC]

- number: 16
  name: GROUND_HEIGHT
  stock: true
  arguments: [{xz: number}]
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: Never below 0.
  formula: "world.ground * 65536"
  doc: The height of the ground at a packed x and z.
  source: [IMP, TAKE, REC]

- number: 17
  name: BUILD_PERCENT_LEFT
  stock: true
  engines: {ta: get, tak: get, spring: get}
  notes:
    spring: Reaches 0 shortly before the unit is finished.
  doc: How much of this unit is still to be built, in percent.
  source: [IMP, TAKE, REC]

- number: 18
  name: YARD_OPEN
  stock: true
  engines: {ta: both, tak: both, spring: both}
  is_flag: true
  doc: Whether the yard is open. A write fails while a unit is in the way.
  source: [IMP, TAKE, REC]

- number: 19
  name: BUGGER_OFF
  stock: true
  engines: {ta: both, tak: both, spring: both}
  notes:
    spring: Always reads 0.
  is_flag: true
  forgets: [spring]
  doc: Asks other units to leave the yard.
  source: [IMP, TAKE, REC]

- number: 20
  name: ARMORED
  stock: true
  engines: {ta: both, tak: both, spring: both}
  is_flag: true
  doc: Whether the unit takes reduced damage.
  source: [IMP, TAKE, REC]

- number: 21
  name: WEAPON_AIM_ABORTED
  stock: true
  engines: {tak: set}
  doc: Gives up aiming the weapon slot written.
  source: [TAKE]

- number: 22
  name: WEAPON_READY
  stock: true
  engines: {tak: set}
  doc: Reports that the weapon slot written has aimed.
  source: [TAKE]

- number: 23
  name: WEAPON_LAUNCH_NOW
  stock: true
  engines: {tak: set}
  doc: Releases the shot of the weapon slot written.
  source: [TAKE]

- number: 26
  name: FINISHED_DYING
  stock: true
  engines: {tak: set}
  doc: Removes the unit on the next update.
  source: [TAKE]

- number: 27
  name: ORIENTATION
  stock: true
  engines: {tak: get}
  doc: The unit's heading; not confirmed.
  source: [TAKE]

- number: 28
  name: IN_WATER
  stock: true
  engines: {tak: get, spring: get}
  doc: Not 0 while the unit is in water.
  source: [TAKE, REC]

- number: 29
  name: CURRENT_SPEED
  stock: true
  engines: {tak: get, spring: get}
  notes:
    tak: In percent of its top speed.
    spring: In 65536ths of a world unit per tick.
  doc: How fast the unit moves.
  source: [TAKE, REC]

- number: 30
  engines: {tak: get}
  doc: A flyer's climb rate, from -100 to 100 percent.
  source: [TAKE]

- number: 31
  name: MAGIC_DEATH
  stock: true
  engines: {tak: set}
  doc: Stops the scripts and removes the unit about 35 ticks later.
  source: [TAKE]

- number: 32
  name: VETERAN_LEVEL
  stock: true
  engines: {ta: patched, tak: get, spring: both}
  notes:
    ta: Kills times 100.
    tak: A level from 0 to 10.
    spring: Experience times 100.
  doc: The unit's experience.
  source: [TADR, TAKE, REC]

- number: 33
  engines: {tak: get}
  doc: The turn rate, from -100 to 100 percent.
  source: [TAKE]

- number: 34
  name: ON_ROAD
  stock: true
  engines: {tak: get, spring: get}
  notes:
    spring: Always 0.
  doc: Not 0 while the unit is on a road.
  source: [TAKE, REC]

- number: 40
  engines: {tak: both}
  notes:
    tak: In a mission script it is a player's score.
  doc: Retail scripts read it; its meaning is unknown.
  source: [OXI]

- number: 41
  engines: {tak: get}
  doc: Retail scripts read it; its meaning is unknown.
  source: [OXI]

- number: 45
  engines: {tak: get}
  doc: Retail scripts read it; its meaning is unknown.
  source: [OXI]

- number: 46
  engines: {tak: get}
  doc: Two bits; scripts draw a weapon while they are not 0.
  source: [TAKE]

- number: 69
  name: MIN_ID
  engines: {ta: patched}
  initial: 1
  doc: The lowest unit id.
  source: [TADR]

- number: 70
  name: MAX_ID
  engines: {ta: patched, spring: get}
  initial: 100
  doc: The highest unit id.
  source: [TADR, REC]

- number: 71
  name: MY_ID
  engines: {ta: patched, spring: get}
  formula: "world.own_id"
  doc: This unit's id.
  source: [TADR, REC]

- number: 72
  name: UNIT_TEAM
  arguments: [{unit: number}]
  engines: {ta: patched, spring: get}
  notes:
    spring: Gives this unit's own team whenever the other exists.
  doc: The owner of a unit.
  source: [TADR, REC]

- number: 73
  name: UNIT_BUILD_PERCENT_LEFT
  arguments: [{unit: number}]
  engines: {ta: patched, spring: get}
  doc: How much of a unit is still to be built, in percent.
  source: [TADR, REC]

- number: 74
  name: UNIT_ALLIED
  arguments: [{unit: number}]
  engines: {ta: patched, spring: get}
  formula: "world.exists(a)"
  doc: 1 if a unit is an ally, else 0.
  source: [TADR, REC]

- number: 75
  name: UNIT_IS_ON_THIS_COMP
  arguments: [{unit: number}]
  engines: {ta: patched}
  initial: 1
  doc: 1 if this computer simulates a unit, else 0.
  source: [TADR]

- number: 75
  name: MAX_SPEED
  engines: {spring: both}
  since: {spring: "0.73"}
  initial: 131072
  doc: Top speed in 65536ths of a world unit per tick; a negative write is a temporary limit.
  source: [REC]

- number: 76
  name: CLOAKED
  engines: {spring: both}
  since: {spring: "0.74"}
  is_flag: true
  doc: Whether the unit is cloaked; a write acts on WANT_CLOAK.
  source: [REC]

- number: 77
  name: WANT_CLOAK
  engines: {spring: both}
  since: {spring: "0.74"}
  is_flag: true
  doc: Whether the unit tries to cloak.
  source: [REC]

- number: 78
  name: GROUND_WATER_HEIGHT
  arguments: [{xz: number}]
  engines: {spring: get}
  since: {spring: "0.74"}
  formula: "world.ground * 65536"
  doc: The height of the ground at a packed x and z, negative under water.
  source: [REC]

- number: 79
  name: UPRIGHT
  engines: {spring: both}
  since: {spring: "0.75"}
  is_flag: true
  doc: Whether the unit stays vertical on slopes.
  source: [REC]

- number: 80
  name: POW
  arguments: [{a: number}, {b: number}]
  engines: {spring: get}
  since: {spring: "0.75"}
  formula: "math.inf if a == 0 > b else math.pow(single(a) / 65536, single(b) / 65536) * 65536"
  is_guarded: true
  notes:
    spring: From 2026.06.03 it gives 0 for what is not a number, and the nearest integer for what is too large.
    spring106: It gives -2147483648 for what is not a number or is too large.
  doc: a to the power of b, all three scaled by 65536.
  source: [REC]

- number: 81
  name: PRINT
  arguments: [{a: number}, {b: number}, {c: number}, {d: number}]
  engines: {spring: get}
  since: {spring: "0.75"}
  doc: Logs its arguments and gives 0.
  source: [REC]

- number: 82
  name: HEADING
  arguments: [{unit: number}]
  value: angle
  engines: {spring: both}
  since: {spring: "0.75"}
  formula: "world.unit_heading(a)"
  turns_unit: true
  forgets: [spring]
  doc: The signed heading of a unit, by default this one.
  source: [REC]

- number: 83
  name: TARGET_ID
  arguments: [{weapon: number}]
  engines: {spring: get}
  since: {spring: "0.75"}
  initial: -1
  doc: "The id of a weapon's target: -1 none, -2 ground, -3 a projectile, -4 no such weapon."
  source: [REC]

- number: 84
  name: LAST_ATTACKER_ID
  engines: {spring: get}
  since: {spring: "0.75"}
  initial: -1
  doc: The id of the last attacker of this unit, or -1.
  source: [REC]

- number: 85
  name: LOS_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  initial: 500
  doc: The range of sight.
  source: [REC]

- number: 86
  name: AIR_LOS_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  initial: 750
  doc: The range of sight of aircraft.
  source: [REC]

- number: 87
  name: RADAR_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  doc: The range of radar.
  source: [REC]

- number: 88
  name: JAMMER_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  doc: The range of radar jamming.
  source: [REC]

- number: 89
  name: SONAR_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  doc: The range of sonar.
  source: [REC]

- number: 90
  name: SONAR_JAM_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  doc: The range of sonar jamming.
  source: [REC]

- number: 91
  name: SEISMIC_RADIUS
  engines: {spring: both}
  since: {spring: "0.75"}
  doc: The range of seismic detection.
  source: [REC]

- number: 92
  name: DO_SEISMIC_PING
  arguments: [{size: number}]
  engines: {spring: get}
  since: {spring: "0.75"}
  doc: Sends a seismic ping and gives 0.
  source: [REC]

- number: 93
  name: CURRENT_FUEL
  engines: {spring: both}
  since: {spring: "0.75"}
  forgets: [spring]
  doc: Obsolete; always 0.
  source: [REC]

- number: 94
  name: TRANSPORT_ID
  engines: {spring: get}
  since: {spring: "0.75"}
  initial: -1
  doc: The id of the carrier of this unit, or -1.
  source: [REC]

- number: 95
  name: SHIELD_POWER
  engines: {spring: both}
  since: {spring: "0.75"}
  initial: -1
  doc: The shield's charge times 65536, or -1 without a shield.
  source: [REC]

- number: 96
  name: STEALTH
  engines: {spring: both}
  since: {spring: "0.77"}
  is_flag: true
  doc: Whether radar misses the unit.
  source: [REC]

- number: 97
  name: CRASHING
  engines: {spring: both}
  since: {spring: "0.77"}
  is_flag: true
  doc: Whether the aircraft is crashing.
  source: [REC]

- number: 98
  name: CHANGE_TARGET
  engines: {spring: set}
  since: {spring: "0.77"}
  doc: Has the weapon written, counted from 0, pick another target.
  source: [REC]

- number: 99
  name: CEG_DAMAGE
  engines: {spring: set}
  since: {spring: "0.77"}
  doc: The damage value that custom effects receive.
  source: [REC]

- number: 100
  name: COB_ID
  arguments: [{unit: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: -1
  doc: The cobID of a unit's definition, or -1.
  source: [REC]

- number: 101
  name: PLAY_SOUND
  arguments: [{sound: number}, {volume: number}, {audience: number}, {everywhere: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  formula: "not 0 <= a < world.sound_count"
  doc: Plays an entry of the sound table; gives 1 for a bad index, else 0.
  source: [REC]

- number: 102
  name: KILL_UNIT
  arguments: [{unit: number}, {self_destruct: number}, {reclaimed: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: 1
  doc: Kills a unit, by default this one; gives 1 if it exists.
  source: [REC]

- number: 106
  name: SET_WEAPON_UNIT_TARGET
  arguments: [{weapon: number}, {unit: number}, {user: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: 1
  doc: Points a weapon at a unit; gives 1 on success.
  source: [REC]

- number: 107
  name: SET_WEAPON_GROUND_TARGET
  arguments: [{weapon: number}, {xz: number}, {y: number}, {user: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: 1
  doc: Points a weapon at a place; gives 1 on success.
  source: [REC]

- number: 108
  name: SONAR_STEALTH
  engines: {spring: both}
  since: {spring: "0.77"}
  is_flag: true
  doc: Whether sonar misses the unit.
  source: [REC]

- number: 109
  name: REVERSING
  engines: {spring: get}
  since: {spring: "0.80"}
  doc: 1 while the unit drives backwards, else 0.
  source: [REC]

- number: 110
  name: LUA0
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Whether this thread's last Lua call succeeded.
  source: [REC]

- number: 111
  name: LUA1
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 1 of this thread's last Lua call.
  source: [REC]

- number: 112
  name: LUA2
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 2 of this thread's last Lua call.
  source: [REC]

- number: 113
  name: LUA3
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 3 of this thread's last Lua call.
  source: [REC]

- number: 114
  name: LUA4
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 4 of this thread's last Lua call.
  source: [REC]

- number: 115
  name: LUA5
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 5 of this thread's last Lua call.
  source: [REC]

- number: 116
  name: LUA6
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 6 of this thread's last Lua call.
  source: [REC]

- number: 117
  name: LUA7
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 7 of this thread's last Lua call.
  source: [REC]

- number: 118
  name: LUA8
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 8 of this thread's last Lua call.
  source: [REC]

- number: 119
  name: LUA9
  engines: {spring: both}
  since: {spring: "0.75"}
  per_thread: true
  doc: Result 9 of this thread's last Lua call.
  source: [REC]

- number: 120
  name: FLANK_B_MODE
  engines: {spring: both}
  since: {spring: "0.77"}
  doc: How the flanking bonus works.
  source: [REC]

- number: 121
  name: FLANK_B_DIR
  arguments: [{operation: number}, {a: number}, {b: number}, {c: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  doc: The flanking direction times 65536. Operations 1 to 3 read an axis, 4 to 6 write one, 7 writes all.
  source: [REC]

- number: 122
  name: FLANK_B_MOBILITY_ADD
  engines: {spring: both}
  since: {spring: "0.77"}
  doc: How fast the flanking direction adapts, times 65536.
  source: [REC]

- number: 123
  name: FLANK_B_MAX_DAMAGE
  engines: {spring: both}
  since: {spring: "0.77"}
  doc: The largest flanking damage factor, times 65536.
  source: [REC]

- number: 124
  name: FLANK_B_MIN_DAMAGE
  engines: {spring: both}
  since: {spring: "0.77"}
  doc: The smallest flanking damage factor, times 65536.
  source: [REC]

- number: 125
  name: WEAPON_RELOADSTATE
  arguments: [{weapon: number}, {value: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  doc: The tick at which a weapon is loaded. A negative weapon number writes the value.
  source: [REC]

- number: 126
  name: WEAPON_RELOADTIME
  arguments: [{weapon: number}, {value: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: 45
  doc: A weapon's reload time in ticks. A negative weapon number writes the value.
  source: [REC]

- number: 127
  name: WEAPON_ACCURACY
  arguments: [{weapon: number}, {value: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  doc: A weapon's aiming error times 65536. A negative weapon number writes the value.
  source: [REC]

- number: 128
  name: WEAPON_SPRAY
  arguments: [{weapon: number}, {value: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  doc: A weapon's spray angle times 65536. A negative weapon number writes the value.
  source: [REC]

- number: 129
  name: WEAPON_RANGE
  arguments: [{weapon: number}, {value: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: 26214400
  doc: A weapon's range times 65536. A negative weapon number writes the value.
  source: [REC]

- number: 130
  name: WEAPON_PROJECTILE_SPEED
  arguments: [{weapon: number}, {value: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  initial: 655360
  doc: A weapon's projectile speed times 65536. A negative weapon number writes the value.
  source: [REC]

- number: 131
  name: MIN
  lua: math.min
  aliases: [COB_MIN]
  arguments: [{a: number}, {b: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  formula: "min(a, b)"
  doc: The smaller of two values.
  source: [REC]

- number: 132
  name: MAX
  lua: math.max
  aliases: [COB_MAX]
  arguments: [{a: number}, {b: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  formula: "max(a, b)"
  doc: The larger of two values.
  source: [REC]

- number: 133
  name: ABS
  lua: math.abs
  arguments: [{a: number}]
  engines: {spring: get}
  since: {spring: "0.77"}
  formula: "abs(a)"
  doc: A value without its sign.
  source: [REC]

- number: 134
  name: GAME_FRAME
  lua: gameFrame
  engines: {spring: get}
  since: {spring: "0.77"}
  formula: "world.frame"
  doc: Ticks since the game began.
  source: [REC]

- number: 135
  name: KSIN
  is_unnamed_in_lua: true
  arguments: [{angle: angle}]
  engines: {spring: get}
  since: {spring: "0.82"}
  formula: "1024 * math.sin(single(single(a) * ANGLE_32))"
  doc: The sine of an angle, times 1024.
  source: [REC]

- number: 136
  name: KCOS
  is_unnamed_in_lua: true
  arguments: [{angle: angle}]
  engines: {spring: get}
  since: {spring: "0.82"}
  formula: "1024 * math.cos(single(single(a) * ANGLE_32))"
  doc: The cosine of an angle, times 1024.
  source: [REC]

- number: 137
  name: KTAN
  is_unnamed_in_lua: true
  arguments: [{angle: angle}]
  engines: {spring: get}
  since: {spring: "0.82"}
  formula: "1024 * math.tan(single(single(a) * ANGLE_32))"
  is_guarded: true
  notes:
    spring: From 2026.06.03 it gives 0 for what is not a number, and the nearest integer for what is too large.
    spring106: It gives -2147483648 for what is not a number or is too large.
  doc: The tangent of an angle, times 1024.
  source: [REC]

- number: 138
  name: SQRT
  is_unnamed_in_lua: true
  arguments: [{a: number}]
  engines: {spring: get}
  since: {spring: "0.82"}
  formula: "math.sqrt(single(a))"
  is_guarded: true
  notes:
    spring: From 2026.06.03 it gives 0 for what is not a number, and the nearest integer for what is too large.
    spring106: It gives -2147483648 for what is not a number or is too large.
  doc: The square root, rounded down.
  source: [REC]

- number: 139
  name: PIECE_HEADING
  arguments: [{piece: piece}]
  engines: {spring: get}
  since: {spring: "2026.06.01"}
  value: angle
  formula: "world.piece_heading(a)"
  doc: The heading of a piece's z axis, relative to the unit. Old headers call this number WEAPON_STOCKPILE_COUNT.
  source: [REC]

- number: 140
  name: PIECE_PITCH
  arguments: [{piece: piece}]
  engines: {spring: get}
  since: {spring: "2026.06.01"}
  value: angle
  formula: "world.piece_pitch(a)"
  doc: How far a piece's z axis points up, with the sign that Aim gets.
  source: [REC]
