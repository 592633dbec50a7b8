# The functions of the table `script` that Spring calls in a Lua unit script. schema/lua_callins.yaml explains the fields.

- {name: Create, is_thread: true}
- {name: Killed, is_thread: true, parameters: [recentDamage, maxHealth]}
- {name: Destroy}
- {name: Activate}
- {name: Deactivate}
- {name: WindChanged, roles: [wind, rate]}
- {name: ExtractionRateChanged}

- {name: StartMoving}
- {name: StopMoving}
- {name: MoveRate, roles: [speed_tier]}
- {name: ChangeHeading}
- {name: StartSkidding}
- {name: StopSkidding}
- {name: Falling, is_thread: true}
- {name: Landed, is_thread: true}
- {name: setSFXoccupy}

- {name: AimWeapon, roles: [aim], is_per_weapon: true, is_thread: true}
- {name: AimShield, is_per_weapon: true, is_thread: true}
- {name: AimFromWeapon, roles: [aim_from], is_per_weapon: true}
- {name: QueryWeapon, roles: [muzzle], is_per_weapon: true}
- {name: FireWeapon, roles: [fire], is_per_weapon: true, is_thread: true}
- {name: Shot, roles: [shot], is_per_weapon: true}
- {name: EndBurst, roles: [burst_end], is_per_weapon: true}
- {name: BlockShot, roles: [block_shot], is_per_weapon: true}
- {name: TargetWeight, roles: [target_weight], is_per_weapon: true}
- {name: RockUnit, is_thread: true, parameters: [x, z]}
- {name: HitByWeapon, roles: [hit], parameters: [x, z]}

- {name: StartBuilding, is_thread: true}
- {name: StopBuilding, is_thread: true}
- {name: QueryNanoPiece}
- {name: QueryBuildInfo}
- {name: QueryLandingPads}

- {name: BeginTransport, is_thread: true, parameters: [passengerID]}
- {name: QueryTransport, parameters: [passengerID]}
- {name: EndTransport, is_thread: true}
- {name: TransportPickup, is_thread: true}
- {name: StartUnload, is_thread: true}
- {name: TransportDrop, is_thread: true, parameters: [passengerID, x, "y", z]}
