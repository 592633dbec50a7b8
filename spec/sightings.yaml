# What the example of each error rule does in a running Spring 106, or why nothing can be seen there.
# `python -m conformance.rule_trials COMMAND` checks these. schema/sightings.yaml explains the fields.

# The engine stops

- rule: loop-never-yields
  calls: [[StartMoving]]
  seen: the game freezes.
  test: stopped

- rule: stack-overflow
  seen: the game freezes.
  test: stopped

- rule: division-overflow
  seen: the game crashes.
  test: stopped

# The engine logs an error

- rule: div-zero
  calls: [[Reach, 5]]
  seen: the log says "division by zero".
  test: "'division by zero' in log"

- rule: lua-error
  seen: the log says "number expected, got nil".

- rule: missing-piece
  seen: the log says "invalid script piece index".
  test: "'invalid script piece index' in log"

- rule: bad-operand
  seen: the log says "invalid script piece index".
  test: "'invalid script piece index' in log"

- rule: spring-unknown-opcode
  seen: the log says "unknown opcode", and the thread ends.
  test: "'unknown opcode' in log"

- rule: spring-push-flags
  seen: the log says "unknown opcode", and the thread ends.
  test: "'unknown opcode' in log"

- rule: bad-jump
  seen: the log says "unknown opcode", and the thread ends.
  test: "'unknown opcode' in log"

- rule: runs-outside-code
  seen: the log says "unknown opcode", and the thread ends.
  test: "'unknown opcode' in log"

- rule: spring-get-arguments
  seen: the log says "unknown get-constant 0".
  test: "'unknown get-constant 0' in log"

- rule: missing-script
  faulty_definition: {script: tank2.cob}
  adds: &armed "QueryWeapon1(piecenum) { piecenum = turret; } AimWeapon1(heading, pitch) { return 1; }"
  seen: the unit has no script, so it never fires.
  test: shots == 0

- rule: missing-model
  faulty_definition: {objectname: tonk.s3o}
  adds: *armed
  seen: the unit has none of its pieces.
  test: "'could not find piece' in log"

# The unit misbehaves

- rule: self-signal
  calls: [[StartMoving]]
  seen: the piece never turns.
  test: turned == 0

- rule: callin-name
  adds: &query "QueryWeapon1(piecenum) { piecenum = turret; }"
  seen: the weapon never fires.
  test: shots == 0

- rule: aim-never-ready
  adds: *query
  seen: the weapon never fires.
  test: shots == 0

- rule: weapon-no-aim
  seen: the weapon never fires.
  test: shots == 0

- rule: weapon-no-piece
  seen: the shots leave from the script's second piece, whichever that is.
  test: shots and shot_height < 30

- rule: query-yields
  adds: &aim "AimWeapon1(heading, pitch) { return 1; }"
  seen: the shots leave from the script's second piece, whichever that is.
  test: shots and shot_height < 30

- rule: query-unset
  adds: *aim
  seen: the shots leave from the script's second piece, whichever that is.
  test: shots and shot_height < 30

- rule: aim-ready-early
  adds: *query
  seen: the weapon fires while its turret points more than 46° beside the target.
  test: heading_error > 46

- rule: aim-points-elsewhere
  seen: the weapon fires while its turret points away from the target.
  test: heading_error > 46

- rule: turret-swings-home
  adds: *query
  seen: the weapon fires while its turret points more than 46° beside the target.
  test: heading_error > 46

- rule: undefined-weapon
  faulty_definition: {weapons: [{name: gunn}]}
  adds: *armed
  seen: the unit has no weapon.
  test: shots == 0

- rule: builder-no-stance
  definition: {builder: true, workertime: 100, builddistance: 200, buildoptions: [hut], weapons: []}
  seen: the builder never starts what it is ordered to build. It can still repair.
  test: not built

- rule: killed-no-wreck-level
  seen: a full wreck is left.
  test: wreck

# Nothing can be seen

- rule: spring-stack-underflow
  unseen: it takes 0 for the missing value and logs nothing, so the example only sleeps for too short a time.

- rule: invalid-call
  unseen: it reads stray memory, so anything may happen. In a trial the call did nothing, and nothing was logged.

- rule: malformed-cob
  unseen: it does not check a file, so it ignores the example's wrong length. Worse damage makes it read stray memory.

- rule: run-limit
  unseen: the limit is cobkit's own. The game only runs more slowly.

- rule: check-not-run
  unseen: the finding is about cobkit's own checks.

- rule: unknown-definition
  unseen: the finding is about what cobkit could not read, and the engine may be able to.

- rule: compile-error
  unseen: there is no binary to run.

- rule: empty-source
  unseen: there is no binary to run.

- rule: scenario-failed
  unseen: the finding is about what your own scenario expects.
