# The scripts that an engine runs by name. In a list of several names, each serves the next weapon;
# `{n}` stands for the weapon numbers 1 to `weapons`. The other fields are explained in schema/callins.yaml.

- names: [Create]
  role: create
  engines: {ta: immediate, tak: immediate, spring: immediate}
  doc: Runs once, when the unit appears.
  source: [NANO, TAKE, REC]

- names: [SetMaxReloadTime]
  role: setup
  parameters: [{milliseconds: number}]
  engines: {ta: deferred, tak: deferred, spring: immediate}
  doc: Tells the longest reload time, once, after Create.
  source: [NANO, TAKE, REC]

- names: [Activate]
  role: activate
  engines: {ta: deferred, tak: deferred, spring: immediate}
  doc: The unit was switched on.
  source: [NANO, TAKE, REC]

- names: [Deactivate]
  role: deactivate
  engines: {ta: deferred, tak: deferred, spring: immediate}
  doc: The unit was switched off.
  source: [NANO, TAKE, REC]

- names: [StartBuilding]
  role: build
  parameters: [{heading: angle}, {pitch: angle}]
  engines: {ta: deferred, tak: deferred, spring: immediate}
  doc: Work is to begin. A factory gets no arguments. Spring repeats it for a builder every 15 ticks until INBUILDSTANCE is set.
  source: [NANO, TAKE, REC]

- names: [StopBuilding]
  role: build_end
  engines: {ta: deferred, tak: deferred, spring: immediate}
  doc: Work has ended.
  source: [NANO, TAKE, REC]

- names: [StartMoving]
  role: move
  parameters: [{reversing: number}]
  engines: {ta: immediate, spring: immediate}
  doc: The unit begins to move. Only Spring passes the argument.
  source: [NANO, REC]

- names: [StopMoving]
  role: stop
  engines: {ta: immediate, spring: immediate}
  doc: The unit has stopped.
  source: [NANO, REC]

- names: [MoveRate0]
  role: speed_tier
  tier: 0
  engines: {spring: immediate}
  doc: A hovering aircraft has slowed to its lowest speed tier.
  source: [REC]

- names: [MoveRate1]
  role: speed_tier
  tier: 1
  engines: {ta: immediate, spring: immediate}
  doc: The unit has entered speed tier 1.
  source: [NANO, REC]

- names: [MoveRate2]
  role: speed_tier
  tier: 2
  engines: {ta: immediate, spring: immediate}
  doc: The unit has entered speed tier 2.
  source: [NANO, REC]

- names: [MoveRate3]
  role: speed_tier
  tier: 3
  engines: {ta: immediate, spring: never}
  doc: The unit has entered speed tier 3.
  source: [NANO, REC]

- names: [MoveRate]
  role: speed_tier
  parameters: [{tier: number}]
  engines: {tak: deferred}
  doc: The unit has entered a speed tier, 0 to 3.
  source: [TAKE]

- names: [setSFXoccupy]
  role: terrain
  parameters: [{band: number}]
  engines: {ta: immediate, tak: deferred, spring: immediate}
  doc: The unit has moved between land, water and air.
  source: [NANO, TAKE, REC]

- names: [SetDirection]
  role: wind
  parameters: [{heading: angle}]
  engines: {ta: deferred, spring: immediate}
  doc: The wind has turned.
  source: [NANO, REC]

- names: [SetSpeed]
  role: rate
  parameters: [{rate: number}]
  engines: {ta: deferred, spring: immediate}
  doc: Tells the wind speed, or an extractor's yield.
  source: [NANO, REC]

- names: [Go]
  role: extract
  engines: {spring: immediate}
  doc: An active extractor has been told its yield.
  source: [REC]

- names: [TurnDirection]
  role: steer
  parameters: [{degrees: number}]
  engines: {tak: deferred}
  doc: The unit starts, stops or reverses a turn.
  source: [TAKE]

- names: [WindChange]
  role: wind
  parameters: [{rate: number}, {heading: angle}]
  engines: {tak: deferred}
  doc: The wind has changed.
  source: [TAKE]

- names: [AimPrimary, AimSecondary, AimTertiary]
  role: aim
  parameters: [{heading: angle}, {pitch: angle}]
  result: ready
  result_means: whether the weapon may fire
  engines: {ta: deferred, spring: immediate}
  doc: Aims a weapon. TA fires after any result but 0, Spring only after 1.
  source: [NANO, REC]

- names: ["AimWeapon{n}"]
  weapons: 32
  role: aim
  parameters: [{heading: angle}, {pitch: angle}]
  result: ready
  result_means: whether the weapon may fire
  engines: {spring: immediate}
  doc: Aims a weapon, which may fire after a result of 1.
  source: [REC]

- names: [AimWeapon]
  role: aim_by_port
  parameters: [{heading: angle}, {pitch: angle}, {slot: number}]
  engines: {tak: deferred}
  doc: Aims a weapon, and answers by setting WEAPON_READY or WEAPON_AIM_ABORTED.
  source: [TAKE]

- names: [AimFromPrimary, AimFromSecondary, AimFromTertiary]
  role: aim_from
  parameters: [{piecenum: piece}]
  answer: piecenum
  presets: {ta: -1, spring: -1}
  result: piece
  result_means: the piece that the weapon aims from
  engines: {ta: query, spring: query}
  doc: Names the piece that a weapon aims from.
  source: [NANO, REC]

- names: ["AimFromWeapon{n}"]
  weapons: 32
  role: aim_from
  parameters: [{piecenum: piece}]
  answer: piecenum
  presets: {spring: -1}
  result: piece
  result_means: the piece that the weapon aims from
  engines: {spring: query}
  doc: Names the piece that a weapon aims from.
  source: [REC]

- names: [AimFrom]
  role: aim_from
  parameters: [{piecenum: piece}, {slot: number}]
  answer: piecenum
  result: piece
  result_means: the piece that the weapon aims from
  engines: {tak: query}
  doc: Names the piece that a weapon aims from.
  source: [TAKE]

- names: [QueryPrimary, QuerySecondary, QueryTertiary]
  role: muzzle
  parameters: [{piecenum: piece}]
  answer: piecenum
  presets: {spring: -1}
  result: piece
  result_means: the piece that the shot leaves from
  engines: {ta: query, spring: query}
  doc: Names the piece that a shot leaves from. Spring asks before Create, every 15 ticks and for each shot.
  source: [NANO, REC]

- names: ["QueryWeapon{n}"]
  weapons: 32
  role: muzzle
  parameters: [{piecenum: piece}]
  answer: piecenum
  presets: {spring: -1}
  result: piece
  result_means: the piece that the shot leaves from
  engines: {spring: query}
  doc: Names the piece that a shot leaves from. Spring asks before Create, every 15 ticks and for each shot.
  source: [REC]

- names: [QueryWeapon]
  role: muzzle
  parameters: [{piecenum: piece}, {slot: number}]
  answer: piecenum
  result: piece
  result_means: the piece that the shot leaves from
  engines: {tak: query}
  doc: Names the piece that a shot leaves from.
  source: [TAKE]

- names: [FirePrimary, FireSecondary, FireTertiary]
  role: fire
  engines: {ta: deferred, spring: immediate}
  doc: A weapon has fired.
  source: [NANO, REC]

- names: ["FireWeapon{n}"]
  weapons: 32
  role: fire
  engines: {spring: immediate}
  doc: A weapon has fired.
  source: [REC]

- names: [FireWeapon]
  role: fire
  parameters: [{slot: number}]
  engines: {tak: deferred}
  doc: Fires a weapon; the shot leaves when WEAPON_LAUNCH_NOW is set.
  source: [TAKE]

- names: ["Shot{n}"]
  weapons: 32
  role: shot
  parameters: [{zero: number}]
  engines: {spring: immediate}
  doc: Runs for each projectile of a burst.
  source: [REC]

- names: ["EndBurst{n}"]
  weapons: 32
  role: burst_end
  engines: {spring: immediate}
  doc: A burst has ended.
  source: [REC]

- names: ["BlockShot{n}"]
  weapons: 32
  role: block_shot
  parameters: [{target: number}, {block: number}, {user_order: number}]
  answer: block
  result: boolean
  result_means: whether the shot is forbidden
  engines: {spring: query}
  doc: May forbid a shot.
  source: [REC]

- names: ["TargetWeight{n}"]
  weapons: 32
  role: target_weight
  parameters: [{target: number}, {weight: number}]
  answer: weight
  presets: {spring: 65536}
  result: weight
  result_means: the factor on the target's rank, where 65536 is 1 and the lowest rank is shot first
  sound_results: [0, 0x7FFFFFFF]
  engines: {spring: query}
  doc: Rates a target; 65536 is neutral.
  source: [REC]

- names: [TargetCleared]
  role: target_lost
  parameters: [{slot: number}]
  engines: {ta: deferred, tak: deferred}
  doc: A weapon has lost its target.
  source: [NANO, TAKE]

- names: [RockUnit]
  role: rock
  parameters: [{anglex: number}, {anglez: number}]
  engines: {ta: deferred, spring: immediate}
  doc: Tells the direction of the recoil after a shot.
  source: [NANO, REC]

- names: [HitByWeapon]
  role: hit
  parameters: [{anglex: number}, {anglez: number}]
  engines: {ta: deferred, spring: immediate}
  doc: Tells the direction of a hit.
  source: [NANO, REC]

- names: [HitByWeapon]
  role: hit
  parameters: [{attacker: number}, {anglex: number}, {anglez: number}, {severity: number}]
  engines: {tak: deferred}
  doc: Tells of a hit. Sources disagree on the arguments.
  source: [TAKE]

- names: [HitByWeaponId]
  role: hit
  parameters: [{anglex: number}, {anglez: number}, {weapon_id: number}, {damage: number}]
  replaces: HitByWeapon
  result: percent
  result_means: the percentage of the damage that the unit takes
  sound_results: [1, 0x7FFFFFFF]
  engines: {spring: immediate}
  doc: Replaces HitByWeapon, and returns the percentage of the damage to apply.
  source: [REC]

- names: [TakeDamage]
  role: hit
  parameters: [{percent: number}]
  engines: {ta: deferred}
  doc: Tells the health left after a hit, in percent.
  source: [NANO]

- names: [SweetSpot]
  parameters: [{piecenum: piece}]
  answer: piecenum
  result: piece
  result_means: the piece that enemies aim at
  engines: {ta: query, tak: query}
  doc: Names the piece that enemies aim at.
  source: [NANO, TAKE]

- names: [QueryBlood]
  parameters: [{piecenum: piece}]
  answer: piecenum
  result: piece
  result_means: the piece that bleeds
  engines: {tak: query}
  doc: Names the piece that bleeds.
  source: [TAKE]

- names: [Killed]
  role: killed
  parameters: [{severity: number}, {corpsetype: number}]
  answer: corpsetype
  result: wreck_level
  result_means: which wreck is left
  sound_results: [0, 15]
  engines: {ta: query}
  doc: The unit dies. The second parameter chooses the corpse.
  source: [NANO]

- names: [Killed]
  role: killed
  parameters: [{severity: number}, {corpsetype: number}, {damagetype: number}]
  answer: corpsetype
  result: wreck_level
  result_means: which wreck is left
  sound_results: [0, 15]
  engines: {tak: query}
  doc: The unit dies. The second parameter chooses the corpse.
  source: [TAKE]

- names: [Killed]
  role: killed
  parameters: [{severity: number}, {corpsetype: number}]
  result: wreck_level
  result_means: which wreck is left
  sound_results: [0, 0x7FFFFFFF]
  engines: {spring: immediate}
  doc: The unit dies. The result chooses the wreck; 0 and 1 leave the first.
  source: [REC]

- names: [Dying]
  role: dying
  parameters: [{damagetype: number}]
  engines: {tak: deferred}
  doc: Plays the death, and ends by setting FINISHED_DYING or MAGIC_DEATH.
  source: [TAKE]

- names: [QueryNanoPiece]
  role: build_piece
  parameters: [{piecenum: piece}]
  answer: piecenum
  presets: {spring: -1}
  result: piece
  result_means: the piece that sprays
  engines: {ta: query, tak: query, spring: query}
  doc: Names the piece that sprays while building.
  source: [NANO, TAKE, REC]

- names: [QueryBuildInfo]
  role: build_spot
  parameters: [{piecenum: piece}]
  answer: piecenum
  presets: {ta: -1, spring: -1}
  result: piece
  result_means: the piece that the new unit stands on
  engines: {ta: query, tak: query, spring: query}
  doc: Names the piece that a new unit stands on.
  source: [NANO, TAKE, REC]

- names: [BeginTransport]
  role: lift
  parameters: [{height: number}]
  engines: {ta: immediate, spring: immediate}
  doc: An aircraft has picked up cargo.
  source: [NANO, REC]

- names: [QueryTransport]
  role: lift
  parameters: [{piecenum: piece}, {height: number}]
  answer: piecenum
  presets: {ta: -1}
  result: piece
  result_means: the piece that the cargo hangs from
  engines: {ta: query, spring: query}
  doc: Names the piece that cargo hangs from. Only Spring passes the height.
  source: [NANO, REC]

- names: [QueryLandingPad]
  parameters: [{pad1: piece}, {pad2: piece}, {pad3: piece}, {pad4: piece}]
  answer: pad1
  presets: {ta: -1}
  result: piece
  result_means: a piece that aircraft land on
  engines: {ta: query, tak: query, spring: never}
  doc: Names the pads that aircraft may land on.
  source: [NANO, TAKE, REC]

- names: [QueryLandingPadCount]
  parameters: [{count: number}]
  engines: {spring: never}
  doc: Spring knows the name and never calls it.
  source: [REC]

- names: [EndTransport]
  role: release
  engines: {ta: immediate, tak: deferred, spring: immediate}
  doc: An aircraft has released its cargo.
  source: [NANO, TAKE, REC]

- names: [TransportPickup]
  role: load
  parameters: [{unitid: number}]
  engines: {ta: immediate, spring: immediate}
  doc: A ship or vehicle is to load a unit.
  source: [NANO, REC]

- names: [TransportDrop]
  role: unload
  parameters: [{unitid: number}, {position: number}]
  engines: {ta: immediate, spring: immediate}
  doc: A ship or vehicle is to unload a unit at a packed x and z.
  source: [NANO, REC]

- names: [StartUnload]
  engines: {spring: never}
  doc: Spring knows the name and never calls it.
  source: [REC]

- names: [Destroy]
  engines: {spring: never}
  doc: Spring knows the name and never calls it.
  source: [REC]

- names: [Falling]
  engines: {spring: immediate}
  doc: The unit has been dropped from the air.
  source: [REC]

- names: [Landed]
  engines: {spring: immediate}
  doc: The dropped unit has reached the ground.
  source: [REC]

- names: [StartCloaking]
  engines: {tak: deferred}
  doc: The unit begins to cloak.
  source: [TAKE]

- names: [StopCloaking]
  engines: {tak: deferred}
  doc: The unit is no longer cloaked.
  source: [TAKE]

- names: [BeginFlight]
  role: take_off
  engines: {tak: deferred}
  doc: A flyer takes off.
  source: [TAKE]

- names: [BeginLanding]
  role: touch_down
  engines: {tak: deferred}
  doc: A flyer lands.
  source: [TAKE]

- names: [Start]
  role: mission
  engines: {tak: deferred}
  doc: A mission begins.
  source: [TAKE]

- names: [TriggerHit]
  role: mission
  parameters: [{trigger: number}, {unitid: number}, {owner: number}]
  engines: {tak: deferred}
  doc: A unit has entered a trigger area of a mission.
  source: [TAKE]

- names: [UnitCreated]
  role: mission
  parameters: [{unitid: number}, {owner: number}]
  engines: {tak: deferred}
  doc: A unit has appeared in a mission.
  source: [TAKE]

- names: [UnitDestroyed]
  role: mission
  parameters: [{unitid: number}]
  engines: {tak: deferred}
  doc: A unit has died in a mission.
  source: [TAKE]
