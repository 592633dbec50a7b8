# How the decompiler names variables and signals. The first entry that fits gives the name.
# A wrong name is worse than a number, so an entry asks for enough clues to be sure.

# Moving
- {name: isMoving, of: static, clues: [set to 1 in move, set to 0 in stop], unless: [computed]}
- {name: isStopped, of: static, clues: [set to 0 in move, set to 1 in stop], unless: [computed]}
- {name: maxSpeed, of: static, clues: [set from MAX_SPEED], unless: [computed from CURRENT_SPEED]}
- {name: currentSpeed, of: static, clues: [computed from CURRENT_SPEED], unless: [passed to SLEEP, set to 1]}
- {name: terrainType, of: static, clues: [set from band in terrain]}

# Opening and closing
- {name: desiredState, of: static, clues: [set from argument in RequestState, tested in RequestState]}
- name: isChangingState
  of: static
  clues: [set to 1 in RequestState, set to 0 in RequestState, tested in RequestState]
  unless: [computed, compared, tested in aim or hit or killed]
- name: actualState
  of: static
  clues: [set to 1 in RequestState, set to 0 in RequestState, compared in RequestState]
  unless: [computed]
- {name: requestedState, of: local, clues: [read in RequestState], unless: [set]}
- {name: currentState, of: local, clues: [set from desiredState in RequestState, tested]}

# Weapons
- {name: restoreDelay, of: static, clues: [computed from milliseconds in setup, passed to SLEEP]}
- {name: restoreDelay, of: static, clues: [passed to SLEEP in RestoreAfterDelay]}
- {name: reloadTime, of: static, clues: [set from milliseconds in setup]}
- {name: muzzlePiece, of: static, clues: [answered in muzzle], unless: [stepped, toggled, tested in muzzle]}
- {name: barrelIndex, of: static, clues: [read in muzzle, set in fire or shot or muzzle or burst_end]}
- {name: barrelIndex, of: static, clues: [tested in fire or shot, toggled in fire or shot]}
- {name: barrelIndex, of: static, clues: [tested in fire or shot, stepped in fire or shot, set to 0 in fire or shot]}
- name: isAiming
  of: static
  clues: [set to 1 in aim or aim_by_port, set to 0 in RestoreAfterDelay or RestorePosition or target_lost]
  unless: [computed, set to another number]
- name: canAim
  of: static
  clues: [tested in aim or aim_by_port or build, set to 1 in MotionControl, set to 0 in MotionControl]
  unless: [computed]
- {name: aimHeading, of: static, clues: [set from heading in aim or aim_by_port]}
- {name: aimPitch, of: static, clues: [set from pitch in aim or aim_by_port]}

# Building
- {name: nanoPiece, of: static, clues: [answered in build_piece], unless: [stepped, toggled, tested in build_piece]}
- {name: nanoNozzle, of: static, clues: [read in build_piece, set in build_piece]}
- {name: buildHeading, of: static, clues: [set from heading in build]}
- {name: buildPitch, of: static, clues: [set from pitch in build]}
- {name: isBuilding, of: static, clues: [set to 1 in build, set to 0 in build_end], unless: [computed]}
- {name: isNotBuilding, of: static, clues: [set to 0 in build, set to 1 in build_end], unless: [computed]}
- {name: isActive, of: static, clues: [set to 1 in activate, set to 0 in deactivate], unless: [computed]}
- {name: isInactive, of: static, clues: [set to 0 in activate, set to 1 in deactivate], unless: [computed]}

# Motion
- {name: spinSpeed, of: static, clues: [passed to SPIN as speed]}
- {name: turnSpeed, of: local, clues: [passed to TURN as speed, set], unless: [passed to TURN as target]}
- {name: turnAngle, of: local, clues: [passed to TURN as target, set], unless: [passed to TURN as speed]}
- {name: animationDelay, of: static, clues: [passed to SLEEP in Walk or Walklegs, computed]}
- {name: pieceXZ, of: local, clues: [set from PIECE_XZ]}
- {name: altitude, of: local, clues: [set from UNIT_Y]}

# Damage
- {name: healthPercent, of: local, clues: [set from HEALTH], unless: [set to 0, set to 1, set to another number]}
- {name: smokeType, of: local, clues: [passed to EMIT_SFX in SmokeUnit]}
- {name: effectType, of: local, clues: [passed to EMIT_SFX, set]}
- {name: sleepTime, of: local, clues: [passed to SLEEP]}

# A walk cycle works on copies of what the call-ins set.
- {name: moving, of: local, clues: [set from isMoving]}
- {name: aiming, of: local, clues: [set from isAiming]}
- {name: building, of: local, clues: [set from isBuilding]}
- {name: justMoved, of: local, clues: [set to 1 in MotionControl, set to 0 in MotionControl, tested], unless: [computed]}
- {name: counter, of: local, clues: [stepped, tested, set to 0]}

# A signal is named after the thread that it ends.
- {name: SIG_AIM, of: signal, clues: [set as mask in aim or aim_by_port]}
- {name: SIG_MOVE, of: signal, clues: [set as mask in move]}
- {name: SIG_MOVE, of: signal, clues: [sent in stop], unless: [sent in aim or build or activate]}
- {name: SIG_BUILD, of: signal, clues: [set as mask in build or build_end], unless: [sent in activate or deactivate]}
- {name: SIG_ACTIVATE, of: signal, clues: [set as mask in activate or deactivate]}
- {name: SIG_HIT, of: signal, clues: [set as mask in hit]}
- {name: SIG_FIRE, of: signal, clues: [set as mask in fire or shot]}
- {name: SIG_RESTORE, of: signal, clues: [set as mask in RestoreAfterDelay]}
- {name: "SIG_{script}", of: signal, clues: [set as mask]}
- {name: SIG_AIM, of: signal, clues: [sent in aim or aim_by_port]}
