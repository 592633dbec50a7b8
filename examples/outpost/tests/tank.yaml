version: 1
script: ../scripts/tank.bos

scenarios:
  - name: it is ready only once the turret has arrived
    steps:
      - call: AimWeapon1
        args: [<90>, <10>]
        wait: 0.5s
        expect:
          status: {AimWeapon1: running}
          pieces: {turret: {turn: {y: 45}}}
      - within: 1s
        expect:
          returned: {AimWeapon1: 1}
          pieces:
            turret: {turn: {y: 90}}
            gun: {turn: {x: -10}}

  - name: a new aim keeps the turret from going home
    steps:
      - {call: AimWeapon1, args: [<45>, 0]}
      - {at: 3s, call: AimWeapon1, args: [<45>, 0]}
      - throughout: 2.5s
        expect:
          pieces: {turret: {turn: {y: 45}}}
          running: {RestoreAfterDelay: {at_most: 1}}
      - within: 2s
        expect:
          pieces: {turret: {turn: {y: 0}}}

  - name: a shot flashes at the muzzle, and the barrel recoils
    steps:
      - call: QueryWeapon1
        expect:
          answered: {QueryWeapon1: flare}
      - call: FireWeapon1
        within: 3 ticks
        expect:
          effects: [{kind: flash, piece: flare, count: 1}]
          pieces:
            flare: {visible: false}
            barrel: {move: {z: [-1.2]}}

  - name: it smokes only when it is hurt
    steps:
      - wait: 5s
        expect:
          effects: [{kind: emit-sfx, count: 0}]
      - set: {HEALTH: 30}
        within: 3s
        expect:
          effects: [{kind: emit-sfx, value: SFXTYPE_BLACKSMOKE, piece: base}]

  - name: heavy damage leaves a heap
    steps:
      - call: Killed
        args: [40, 0]
        expect:
          returned: {Killed: 2}
          effects: [{kind: explode, count: 2}]
