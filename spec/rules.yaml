# Every finding of the compiler, lint and the simulator. schema/rules.yaml describes the fields.
# `error`: the game will misbehave. `warning`: it probably will. `info`: a hint.
# Each example runs as a test, in a small game with the unit `tank` (see tests/lint/test_rule_examples.py).
# `{engine}` in a name makes one rule for each engine.

# Threads and signals

- name: loop-never-yields
  severity: error
  found_by: [lint, simulator]
  old_ids: [freeze]
  summary: A loop never pauses, so the game freezes.
  why: >-
    Threads take turns only at a sleep or a wait, and no engine limits how long one may run. The rule demands that
    nothing in the loop can change its test. Where only some values of the tests lead round without a pause, it is a
    warning.
  faulty: |
    static-var moving;
    StartMoving() { moving = 1; while (moving) { turn turret to x-axis <9> now; } }
    StopMoving() { moving = 0; }
  corrected: |
    static-var moving;
    StartMoving() { moving = 1; while (moving) { turn turret to x-axis <9> now; sleep 33; } }
    StopMoving() { moving = 0; }

- name: thread-pileup
  severity: warning
  found_by: [lint, simulator]
  old_ids: [thread-growth]
  summary: Each call adds a thread that never ends.
  why: >-
    The script has no way out and no mask that a signal matches, and it is started from something that runs many
    times. Starts from Create, and starts behind a test of a static, are exempt.
  faulty: |
    Servo() { while (TRUE) { sleep 33; } }
    AimPrimary(heading, pitch) { start-script Servo(); return 1; }
  corrected: |
    Servo() { while (TRUE) { sleep 33; } }
    AimPrimary(heading, pitch) { signal 2; set-signal-mask 2; start-script Servo(); return 1; }

- name: restore-unkillable
  severity: warning
  found_by: [lint, simulator]
  old_ids: [turret-swings-home]
  summary: The turret swings home in mid-fight.
  why: >-
    An Aim script starts a thread that sleeps and then turns the weapon back, and the next call of Aim cannot end
    that thread. A started thread inherits the mask of its parent.
  unsafe_fix: Starts the Aim script with a signal and a mask that nothing else uses.
  faulty: |
    Restore() { sleep 3000; turn turret to y-axis <0> speed <90>; }
    AimPrimary(heading, pitch)
    {
        turn turret to y-axis heading now;
        start-script Restore();
        return 1;
    }
  corrected: |
    Restore() { sleep 3000; turn turret to y-axis <0> speed <90>; }
    AimPrimary(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading now;
        start-script Restore();
        return 1;
    }

- name: self-signal
  severity: error
  summary: A thread ends itself with its own signal.
  why: >-
    A signal ends every thread whose mask shares a bit with it, the sender too. Spring spares a call-in that has not
    paused yet, so there it is a warning.
  faulty: |
    Walk() { set-signal-mask 2; signal 2; turn base to x-axis <5> now; }
    StartMoving() { start-script Walk(); }
  corrected: |
    Walk() { signal 2; set-signal-mask 2; turn base to x-axis <5> now; }
    StartMoving() { start-script Walk(); }

- name: signal-kills-callins
  severity: warning
  engines: [ta, tak]
  summary: "`signal 1` also ends threads that never asked for it."
  why: >-
    Every call-in starts with the mask 1 and hands it to the threads that it starts. A signal with that bit ends all
    of them.
  faulty: |
    Create() { while (TRUE) { emit-sfx 257 from base; sleep 500; } }
    StopMoving() { signal 1; }
  corrected: |
    Create() { while (TRUE) { emit-sfx 257 from base; sleep 500; } }
    StopMoving() { signal 2; }

- name: signal-never-signalled
  severity: info
  sets: [kbot]
  summary: No signal matches a mask.
  why: >-
    A mask does nothing unless some signal shares a bit with it. The mask 0 is exempt.
  faulty: |
    StartMoving() { set-signal-mask 4; sleep 100; }
    StopMoving() { signal 2; }
  corrected: |
    StartMoving() { set-signal-mask 6; sleep 100; }
    StopMoving() { signal 2; }

- name: aim-no-signal
  severity: info
  summary: Calls of an Aim script overlap.
  why: >-
    The engine calls Aim again while an earlier call still waits. Without a signal and its mask, the old call reports
    ready for a heading that no longer holds.
  unsafe_fix: Starts the script with a signal and a mask that nothing else uses.
  faulty: |
    AimPrimary(heading, pitch)
    {
        turn turret to y-axis heading speed <30>;
        wait-for-turn turret around y-axis;
        return 1;
    }
  corrected: |
    AimPrimary(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <30>;
        wait-for-turn turret around y-axis;
        return 1;
    }

- name: aim-signal-shared
  severity: info
  found_by: [lint, simulator]
  summary: The Aim scripts of two weapons end each other.
  why: >-
    An Aim script that is ended never reports ready. Commanders do this on purpose, to let one weapon override
    another.
  faulty: |
    AimPrimary(heading, pitch) { signal 2; set-signal-mask 2; sleep 30; return 1; }
    AimSecondary(heading, pitch) { signal 2; set-signal-mask 2; sleep 60; return 1; }
  corrected: |
    AimPrimary(heading, pitch) { signal 2; set-signal-mask 2; sleep 30; return 1; }
    AimSecondary(heading, pitch) { signal 4; set-signal-mask 4; sleep 60; return 1; }

- name: too-many-threads
  severity: error
  found_by: [lint, simulator]
  old_ids: [no-free-thread, dropped-call-in]
  engines: [ta, tak]
  summary: A unit needs more threads than the engine has.
  why: >-
    TA gives a unit 8 threads and Kingdoms 16, and each call-script takes one. When none is free, start-script does
    nothing and call-ins are dropped.
  faulty: |
    Blink() { while (TRUE) { sleep 500; } }
    #define FOUR start-script Blink(); start-script Blink(); start-script Blink(); start-script Blink();
    Create() { FOUR FOUR FOUR FOUR }
  corrected: |
    Blink() { while (TRUE) { sleep 500; } }
    #define FOUR start-script Blink(); start-script Blink(); start-script Blink(); start-script Blink();
    Create() { FOUR }

- name: recursive-call
  severity: warning
  sets: [kbot]
  summary: A script calls itself, directly or through others.
  why: >-
    On TA and Kingdoms each level takes one of a few threads. On Spring the stack grows until the calls end.
    start-script does not count.
  faulty: |
    Blink() { sleep 500; call-script Blink(); }
  corrected: |
    Blink() { while (TRUE) { sleep 500; } }

- name: falls-off-end
  severity: warning
  summary: A script can run on into the next one.
  why: >-
    No engine stops at the end of a script. Old compilers add no return after a last `if` that ends in one, and give
    an empty script no code. While the tests cover every value, the fault stays hidden and is a hint. Rebuilding with
    cobkit's own dialect repairs it.
  options: --dialect scriptor
  faulty: |
    static-var gun;
    FirePrimary() { if (gun == 0) { gun = 1; return 0; } }
    Killed(severity) { explode base type SHATTER; return 1; }
  corrected: |
    static-var gun;
    FirePrimary() { if (gun == 0) { gun = 1; } return 0; }
    Killed(severity) { explode base type SHATTER; return 1; }

# Call-ins

- name: callin-name
  severity: error
  summary: A script is named almost like a call-in, and is never called.
  why: >-
    Engines look names up with their letter case and log nothing. Only Query, Aim, AimFrom and Fire have the
    spellings Primary to Tertiary, and Spring numbers weapons from 1 to 32. A weapon call-in of another engine is a
    warning.
  unsafe_fix: Renames the script, so that the engine calls it.
  faulty: |
    Aimprimary(heading, pitch) { turn turret to y-axis heading now; return 1; }
  corrected: |
    AimPrimary(heading, pitch) { turn turret to y-axis heading now; return 1; }

- name: aim-never-ready
  severity: error
  found_by: [lint, simulator]
  old_ids: [weapon-never-ready]
  summary: An Aim script can never let its weapon fire.
  why: >-
    Spring fires only after a result of exactly 1, TA after any but 0, and Kingdoms once WEAPON_READY is set.
    Shields, bombs and dummy weapons are exempt. It is a hint if the script does nothing but return 0, or if it says
    `return 0;` while another weapon can fire.
  faulty: |
    AimPrimary(heading, pitch) { turn turret to y-axis heading now; }
  corrected: |
    AimPrimary(heading, pitch) { turn turret to y-axis heading now; return 1; }

- name: query-yields
  severity: error
  found_by: [lint, simulator]
  old_ids: [query-pauses]
  summary: A query pauses before the engine has its answer.
  why: >-
    The engine reads the answer at once. Spring reads it only from a script that has finished, and if HitByWeaponId
    pauses, the unit takes 1% of the damage.
  faulty: |
    QueryPrimary(piecenum) { sleep 30; piecenum = turret; }
  corrected: |
    QueryPrimary(piecenum) { piecenum = turret; }

- name: query-unset
  severity: error
  summary: A query does not set the parameter that the engine reads.
  why: >-
    The answer is read from a parameter, never from the result. Where the engine has a sound fallback, it is a hint.
    If a weapon's barrel counter can take a value that leaves the muzzle unset, it is a warning.
  faulty: |
    QueryPrimary(piecenum) { return turret; }
  corrected: |
    QueryPrimary(piecenum) { piecenum = turret; }

- name: wrong-muzzle
  severity: warning
  summary: A weapon's shots do not leave from the pieces that the script seems to mean.
  why: >-
    Lint works out each piece that the weapon's Query script can answer with, following its barrel counter. It reports
    a muzzle that never flashes beside a flash that never shoots, and a single muzzle such as `flare1` beside a
    `flare2` and a `flare3` that nothing uses. With only one such piece, it is a hint.
  faulty: |
    piece flare1, flare2, flare3;
    QueryPrimary(piecenum) { piecenum = flare1; }
  corrected: |
    piece flare1, flare2;
    static-var barrel;
    FirePrimary() { barrel = !barrel; }
    QueryPrimary(piecenum) { piecenum = flare1 + barrel; }

- name: bad-answer
  severity: warning
  summary: A call-in can give the engine a value that makes no sense there.
  why: >-
    HitByWeaponId returns the percentage of the damage that the unit takes, so with 0, or with no `return`, the hit
    does nothing. A query must answer with one of the script's pieces, and `!` turns any piece into the first or the
    second. On Spring, only 1 lets a weapon fire. Values are followed through variables, on every path.
  faulty: |
    HitByWeaponId(x, z, weapon, damage) { turn base to x-axis x now; }
  corrected: |
    HitByWeaponId(x, z, weapon, damage) { turn base to x-axis x now; return 100; }

- name: killed-no-wreck-level
  severity: error
  engines: [spring]
  summary: Killed leaves a full wreck where it means a lesser one.
  why: >-
    Spring takes the wreck from the result: 0 or 1 is the first, 2 the heap, 3 usually none. Scripts written for TA
    set the second parameter instead. Outside a game it is a warning, and for a unit without a corpse a hint.
  unsafe_fix: Returns the second parameter wherever Killed returns 0.
  faulty: |
    Killed(severity, corpsetype) { corpsetype = 3; return 0; }
  corrected: |
    Killed(severity, corpsetype) { corpsetype = 3; return corpsetype; }

# Values, calls and motion

- name: div-zero
  severity: error
  found_by: [lint, simulator]
  old_ids: [division-by-zero]
  summary: A division by zero.
  why: >-
    It crashes TA. Spring logs an error and goes on with 1000. A tiny `<x>` or `[x]` can become 0. Dividing by a
    static that is never set is a warning.
  faulty: |
    Reach(length) { move turret to z-axis length / [0.] speed [60]; }
  corrected: |
    Reach(length) { move turret to z-axis length / 2 speed [60]; }

- name: unknown-port
  severity: warning
  found_by: [lint, simulator]
  summary: The engine has no such port.
  why: >-
    It reads 0 and ignores writes, and Spring logs an error each time. A port that only patched TA has is a hint.
  faulty: |
    Create() { sleep get 0; }
  corrected: |
    Create() { sleep get HEALTH; }

- name: port-access
  severity: warning
  summary: A port is written that can only be read, or the reverse.
  why: >-
    The engine ignores the write, or gives 0.
  faulty: |
    Create() { set HEALTH to 50; }
  corrected: |
    Create() { set ARMORED to 1; }

- name: uninitialized-local
  severity: warning
  engines: [ta, tak]
  summary: A variable is read before it is set.
  why: >-
    TA and Kingdoms do not clear a new variable, so it holds what an earlier thread left. If only some paths leave
    it unset, it is a hint.
  faulty: |
    Create() { var count; while (count < 3) { ++count; sleep 100; } }
  corrected: |
    Create() { var count; count = 0; while (count < 3) { ++count; sleep 100; } }

- name: static-never-set
  severity: warning
  summary: A static is read but never set.
  why: >-
    It is always 0, so an assignment is probably missing.
  faulty: |
    static-var delay;
    Create() { sleep delay; }
  corrected: |
    static-var delay;
    Create() { delay = 100; sleep delay; }

- name: arg-count
  severity: warning
  summary: A call passes too many arguments, or too few.
  why: >-
    Surplus values land in the variables of the script, which is a hint if it sets them before reading them. A
    missing one counts only if it is read before it is set.
  faulty: |
    Open(angle, rate) { turn turret to x-axis angle speed rate; }
    Activate() { call-script Open(<90>); }
  corrected: |
    Open(angle, rate) { turn turret to x-axis angle speed rate; }
    Activate() { call-script Open(<90>, <30>); }

- name: start-arg-order
  severity: warning
  engines: [spring]
  summary: A started thread gets its arguments in reverse order.
  why: >-
    Spring reverses them for start-script, and not for call-script. A call is exempt if it seems to be written for
    that: its variables have the names of the parameters in reverse, or a constant then lands in a divisor.
  faulty: |
    Rock(angle, rate) { turn base to x-axis angle speed rate; }
    FirePrimary() { start-script Rock(<5>, <60>); }
  corrected: |
    Rock(angle, rate) { turn base to x-axis angle speed rate; }
    FirePrimary() { call-script Rock(<5>, <60>); }

- name: wait-for-nothing
  severity: warning
  summary: A wait has no animation to wait for.
  why: >-
    It does not hang: it ends at once, so the next step comes early. On Spring a spin is not a turn. A wait for what
    another script starts is exempt, unless this one moves the same piece another way. It is a hint if the script
    starts no other motion that it could mean, or has nothing left to do.
  unsafe_fix: Waits for the motion that the script does start.
  faulty: |
    Activate() { turn turret to y-axis <90> speed <30>; wait-for-turn turret around x-axis; hide base; }
  corrected: |
    Activate() { turn turret to y-axis <90> speed <30>; wait-for-turn turret around y-axis; hide base; }

- name: wait-never-ends
  severity: warning
  engines: [spring]
  summary: A script waits for an animation of speed 0.
  why: >-
    On Spring the piece never arrives, so the wait never ends. A piece that is at its target already ends the
    wait of a move, and on Spring 106 that of a turn too.
  faulty: |
    Activate() { turn turret to y-axis <90> speed <0>; wait-for-turn turret around y-axis; }
  corrected: |
    Activate() { turn turret to y-axis <90> speed <30>; wait-for-turn turret around y-axis; }

- name: wrong-unit
  severity: warning
  summary: A number lacks its brackets, or has the wrong ones.
  why: >-
    A distance is written `[2]`, an angle `<90>`, and a time as a bare number of milliseconds. A bare 6 is a tiny
    part of `[6]`, so a move at that speed takes hours. Large bare numbers are exempt, and so are binaries. A
    speed with the wrong brackets is a hint if the piece still moves at a speed that can be seen.
  faulty: |
    FirePrimary() { move turret to z-axis [-3] speed 6; }
  corrected: |
    FirePrimary() { move turret to z-axis [-3] speed [6]; }

- name: speed-zero
  severity: info
  sets: [kbot]
  summary: A move or turn has speed 0.
  why: >-
    The piece stays where it is. Animation exporters write this for a piece that is already in place.
  faulty: |
    Activate() { turn turret to y-axis <90> speed <0>; }
  corrected: |
    Activate() { turn turret to y-axis <90> now; }

# The script against its model and its definition

- name: missing-piece
  severity: error
  found_by: [lint, simulator]
  sets: [game]
  summary: The model has no piece of that name.
  why: >-
    Spring logs an error at each use and skips it; TA drives whichever piece has the same number. If the script
    never uses the piece, it is a warning.
  faulty: |
    piece flare;
    Create() { hide flare; }
  corrected: |
    Create() { hide turret; }

- name: ambiguous-piece
  severity: warning
  sets: [game]
  summary: The model has two pieces of that name.
  why: >-
    Only one is bound, so the other never moves.
  file: objects3d/tank.gltf
  faulty: |
    {"scenes": [{"nodes": [0]}], "nodes": [{"name": "base", "children": [1, 2]}, {"name": "turret"}, {"name": "turret"}]}
  corrected: |
    {"scenes": [{"nodes": [0]}], "nodes": [{"name": "base", "children": [1, 2]}, {"name": "turret"}, {"name": "turret2"}]}

- name: missing-script
  severity: error
  found_by: [lint, simulator]
  sets: [game]
  summary: A unit's script does not exist.
  why: >-
    The unit is inert. It is not reported in a game that builds on another, which may have the file.
  file: units/tank.lua
  faulty: |
    return { tank = { objectname = "tank.gltf", script = "tank2.cob" } }
  corrected: |
    return { tank = { objectname = "tank.gltf", script = "tank.cob" } }

- name: missing-model
  severity: error
  sets: [game]
  summary: A unit's model does not exist.
  why: >-
    The unit is dropped when the game loads. It is not reported in a game that builds on another.
  file: units/tank.lua
  faulty: |
    return { tank = { objectname = "tonk.gltf" } }
  corrected: |
    return { tank = { objectname = "tank.gltf" } }

- name: weapon-no-aim
  severity: error
  sets: [game]
  summary: A weapon has no Aim script, so it never fires.
  why: >-
    Shields, dropped bombs and torpedoes, dummies, and weapons that the script fires with emit-sfx are exempt; on
    TA, so are weapons without a turret.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.gltf", weapons = { { def = "gun" } },
            weapondefs = { gun = { range = 300, damage = { default = 50 } } } } }
  faulty: |
    QueryWeapon1(piecenum) { piecenum = turret; }
  corrected: |
    QueryWeapon1(piecenum) { piecenum = turret; }
    AimWeapon1(heading, pitch) { return 1; }

- name: weapon-no-piece
  severity: error
  engines: [spring]
  sets: [game]
  summary: A weapon has neither a Query nor an AimFrom script.
  why: >-
    Either stands in for the other. With neither, or with pieces that do not exist, the shots have no muzzle.
    Shields and dummies are exempt.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.gltf", weapons = { { def = "gun" } },
            weapondefs = { gun = { range = 300, damage = { default = 50 } } } } }
  faulty: |
    AimWeapon1(heading, pitch) { return 1; }
  corrected: |
    QueryWeapon1(piecenum) { piecenum = turret; }
    AimWeapon1(heading, pitch) { return 1; }

- name: undefined-weapon
  severity: error
  sets: [game]
  summary: A weapon slot names a weapon that is defined nowhere.
  why: >-
    The slot stays empty. On Spring the later weapons may move down, and are then aimed by the wrong scripts.
  file: units/tank.lua
  faulty: |
    return { tank = { objectname = "tank.gltf", weapons = { { def = "gunn" } }, weapondefs = { gun = {} } } }
  corrected: |
    return { tank = { objectname = "tank.gltf", weapons = { { def = "fake" } }, weapondefs = { fake = {} } } }

- name: missing-effect
  severity: warning
  engines: [spring]
  sets: [game]
  summary: "`emit-sfx` names an effect or a weapon that the unit does not have."
  why: >-
    1024 is the first effect in the unit's `sfxtypes`; 2048 fires its first weapon, and 4096 detonates it. For a
    weapon that is not there, Spring logs an error each time. It is a hint if another unit with this script has it.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.gltf", sfxtypes = { explosiongenerators = { "custom:flash" } } } }
  faulty: |
    Create() { emit-sfx 1024 + 1 from turret; }
  corrected: |
    Create() { emit-sfx 1024 from turret; }

- name: aim-without-weapon
  severity: info
  sets: [game]
  summary: An Aim script has no weapon.
  why: >-
    It is never called. The weapons may have been renumbered.
  faulty: |
    AimWeapon1(heading, pitch) { return 1; }
  corrected: |
    Create() { hide turret; }

- name: builder-no-stance
  severity: error
  found_by: [lint, simulator]
  sets: [game]
  summary: A builder never enters its build stance.
  why: >-
    Work starts only once INBUILDSTANCE is set. For a repair pad or a carrier it is a hint.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.gltf", builder = true, workertime = 100, buildoptions = { "tank" } } }
  faulty: |
    StartBuilding(heading, pitch) { turn turret to y-axis heading now; }
  corrected: |
    StartBuilding(heading, pitch) { turn turret to y-axis heading now; set INBUILDSTANCE to 1; }

- name: no-killed
  severity: warning
  engines: [spring]
  sets: [game]
  summary: A unit has a corpse but no Killed script.
  why: >-
    Without one, Spring leaves no wreck. A unit with `isFeature` is exempt.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.gltf", corpse = "dead" } }
  faulty: |
    Create() { hide turret; }
  corrected: |
    Killed(severity) { return 1; }

- name: stale-cob
  severity: warning
  found_by: [lint, simulator]
  sets: [game]
  summary: A binary was not built from its source.
  why: >-
    Only the .cob runs. Either the source was edited and not rebuilt, or the binary was patched, and a rebuild would
    lose that. `cobkit diff` shows the difference. For `cobkit check` this is an error, unless cobkit.toml holds
    the binary.
  given:
    - scripts/tank.cob: |
        Create() { hide turret; }
  faulty: |
    Create() { hide base; }
  corrected: |
    Create() { hide turret; }

- name: linear-scale
  severity: info
  sets: [game]
  summary: A source does not record the scale that its binary was built with.
  why: >-
    `[1]` is 163840 or 65536, by compiler and setting. cobkit reads the scale off the binary, but if that is lost, a
    rebuild can change every distance 2.5 times.
  given:
    - scripts/tank.cob: |
        .linear_scale 65536
        Create() { move turret to z-axis [-2] now; }
  faulty: |
    Create() { move turret to z-axis [-2] now; }
  corrected: |
    .linear_scale 65536
    Create() { move turret to z-axis [-2] now; }

- name: unknown-definition
  severity: error
  sets: [game]
  summary: A definition or a model could not be read.
  why: >-
    The engine leaves out a unit whose file is damaged, and no check that needs the unit can run. It is a warning for
    weapons, for features, for a kind of model that cobkit does not read, and where the base game is absent.
  file: units/tank.lua
  faulty: |
    return Spring.Something.Unknown()
  corrected: |
    return { tank = { objectname = "tank.gltf" } }

- name: missing-base
  severity: warning
  sets: [game]
  summary: The game builds on another game, which was not found.
  why: >-
    Files that seem to be missing may be in that game, so they are not reported. Name it with --base, or as `base`
    in cobkit.toml.
  file: modinfo.lua
  faulty: |
    return { depend = { "Other Game 1.0" } }
  corrected: |
    return {}

- name: unused-setting
  severity: warning
  sets: [game]
  summary: An entry of cobkit.toml matches no file.
  why: >-
    If the file was renamed, it has lost its settings, and its next build may give other code.
  file: cobkit.toml
  faulty: |
    format = 1
    [[exceptions]]
    files = ["scripts/gone.bos"]
    linear_scale = 65536
  corrected: |
    format = 1
    [[exceptions]]
    files = ["scripts/tank.bos"]
    linear_scale = 65536

- name: check-not-run
  severity: error
  summary: Some checks could not run.
  why: >-
    The game's Lua could not be started, or a script is past the limit of lint's steps. Faults may be hidden, so this
    is always reported, and no baseline or comment accepts it.
  faulty: |
    #define TEN(x) x x x x x x x x x x
    Create() { set-signal-mask 2; TEN(TEN(TEN(signal 2; signal 2; signal 2;))) }
  corrected: |
    Create() { signal 2; }

# Code that an engine faults on

- name: ta-kingdoms-opcode
  severity: error
  found_by: [validator]
  engines: [ta]
  sets: [kbot]
  summary: An instruction of Kingdoms stands in a TA script.
  why: >-
    TA ends the thread silently.
  faulty: |
    Create() { sleep __tak_math_09(25, 2); }
  corrected: |
    Create() { sleep 25 * 4; }

- name: "{engine}-unknown-opcode"
  severity: error
  found_by: [validator, simulator]
  old_ids: [unknown-opcode]
  sets: [kbot]
  summary: The engine lacks an instruction.
  why: >-
    It ends the thread there, or runs another instruction: TA divides where Spring's `%` stands.
  file: scripts/tank.coba
  faulty: |
    .script Create
        UNKNOWN_0x100EE000
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        PUSH_CONST 0
        RETURN

- name: "{engine}-push-flags"
  severity: error
  found_by: [validator]
  sets: [kbot]
  summary: A push or a store names no constant, local or static.
  why: >-
    The low three bits of the word choose among them, and other values fault.
  file: scripts/tank.coba
  faulty: |
    .script Create
        PUSH_IMM 100
        SLEEP
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        PUSH_CONST 100
        SLEEP
        PUSH_CONST 0
        RETURN

- name: "{engine}-stack-limit"
  severity: error
  found_by: [validator, simulator]
  old_ids: [stack-overflow]
  engines: [ta, tak]
  sets: [kbot]
  summary: A script needs more stack than a thread has.
  why: >-
    Variables and pending values share 32 slots. More overwrite the next thread.
  faulty: |
    #define EIGHT(x) x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8
    Create() { var EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d); a1 = 0; }
  corrected: |
    #define EIGHT(x) x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8
    Create() { var EIGHT(a), EIGHT(b), EIGHT(c); a1 = 0; }

- name: "{engine}-get-arguments"
  severity: error
  found_by: [validator]
  sets: [kbot]
  summary: GET has fewer than five values.
  why: >-
    It takes a port and four arguments, and removes the slots of variables for those that are missing.
  file: scripts/tank.coba
  faulty: |
    .script Create
        PUSH_CONST HEALTH
        GET
        SLEEP
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        PUSH_CONST HEALTH
        GET_UNIT_VALUE
        SLEEP
        PUSH_CONST 0
        RETURN

- name: "{engine}-stack-underflow"
  severity: error
  found_by: [validator, simulator]
  old_ids: [stack-underflow]
  sets: [kbot]
  summary: An instruction takes more values than were pushed.
  why: >-
    It removes the slot of a variable, which the next push overwrites. Two paths that meet with different numbers of
    values pending are reported too. Scriptor's pop after play-sound does this on Spring; if no variable is
    read after it, it is a hint, or a warning in a call-in with parameters, where the engine logs an error.
  file: scripts/tank.coba
  faulty: |
    .script Create
        SLEEP
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        PUSH_CONST 100
        SLEEP
        PUSH_CONST 0
        RETURN

- name: ta-discard-call
  severity: error
  found_by: [validator, simulator]
  old_ids: [stack-overflow]
  engines: [ta]
  sets: [kbot]
  summary: DISCARD_CALL has more than four arguments.
  why: >-
    They overrun a buffer.
  faulty: |
    Create() { __discard_call(0, 1, 2, 3, 4, 5); }
  corrected: |
    Create() { __discard_call(0, 1, 2, 3, 4); }

- name: invalid-call
  severity: error
  found_by: [validator]
  sets: [kbot]
  summary: A call names a script that does not exist.
  why: >-
    Engines do not check the index.
  file: scripts/tank.coba
  faulty: |
    .script Create
        CALL_SCRIPT 7, 0
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        PUSH_CONST 0
        RETURN

- name: bad-operand
  severity: error
  found_by: [validator, simulator]
  summary: An instruction names a piece, axis, variable or sound that does not exist.
  why: >-
    TA reads or writes stray memory. Spring skips a bad piece or static, and checks nothing else.
  file: scripts/tank.coba
  faulty: |
    .piece base
    .script Create
        HIDE 3
        PUSH_CONST 0
        RETURN
  corrected: |
    .piece base
    .script Create
        HIDE base
        PUSH_CONST 0
        RETURN

- name: bad-jump
  severity: error
  found_by: [validator]
  summary: A jump lands outside the code, or inside an instruction.
  why: >-
    The engine takes whatever is there for code.
  file: scripts/tank.coba
  faulty: |
    .script Create
        JUMP 1
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        JUMP 2
        PUSH_CONST 0
        RETURN

- name: duplicate-function
  severity: warning
  sets: [kbot]
  summary: Two scripts have one name.
  why: >-
    Calls go to the first. TA also runs the first as a call-in, and Spring the last.
  faulty: |
    Create() { hide base; }
    Create() { hide turret; }
  corrected: |
    Create() { hide base; hide turret; }

- name: malformed-cob
  severity: error
  found_by: [validator]
  sets: [kbot]
  summary: A file is damaged.
  why: >-
    Its tables do not fit it, or an instruction is cut short. Oddities that engines tolerate, such as a wrong code
    length, are warnings.
  faulty: |
    .length_error -2
    Create() { hide base; }
  corrected: |
    Create() { hide base; }

# What only a run shows

- name: aim-ready-early
  severity: error
  found_by: [simulator]
  summary: A weapon reports ready before it points at the target.
  why: >-
    The shot leaves while the turret still turns. It is an error when the turret is more than 46° from the heading,
    a warning from 20°, and a hint for the pitch. A tolerance that the script keeps on purpose is not reported.
  faulty: |
    AimPrimary(heading, pitch) { turn turret to y-axis heading speed <10>; return 1; }
  corrected: |
    AimPrimary(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }

- name: turret-swings-home
  severity: error
  found_by: [simulator]
  summary: The turret turns back to rest before the next call of Aim.
  why: >-
    The thread that restores the turret waits less than the time between two aims. It is a warning while the turret
    strays by less than 20°.
  faulty: |
    Restore() { sleep 30; turn turret to y-axis <0> now; }
    AimPrimary(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading now;
        start-script Restore();
        return 1;
    }
  corrected: |
    Restore() { sleep 3000; turn turret to y-axis <0> now; }
    AimPrimary(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading now;
        start-script Restore();
        return 1;
    }

- name: aim-points-elsewhere
  severity: error
  found_by: [simulator]
  summary: The barrel does not point at the target.
  why: >-
    The simulator gives the weapon targets to the left and right, high and low, and follows the muzzle through the
    model. The message names the cause: a wrong sign, a wrong axis, swapped parameters, an angle that is not used, or a
    muzzle on another gun. A wrong heading is an error and a wrong pitch a warning. A gun that is built without a way to
    turn gets a hint.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.dae", weapons = { { def = "gun" } },
            weapondefs = { gun = { weapontype = "Cannon", turret = true, damage = { default = 50 } } } } }
    - objects3d/tank.dae: |
        <COLLADA><library_visual_scenes><visual_scene>
        <node name="base"><node name="turret"><translate>0 5 0</translate></node></node>
        </visual_scene></library_visual_scenes></COLLADA>
  faulty: |
    QueryWeapon1(piecenum) { piecenum = turret; }
    AimWeapon1(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis <0> - heading speed <90>;
        turn turret to x-axis <0> - pitch speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }
  corrected: |
    QueryWeapon1(piecenum) { piecenum = turret; }
    AimWeapon1(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <90>;
        turn turret to x-axis <0> - pitch speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }

- name: animation-fights-aim
  severity: warning
  found_by: [simulator]
  summary: Another animation turns the turret while the weapon aims it.
  why: >-
    A piece obeys its latest command. A walk that swings the torso takes it off the target, and the shots leave
    sideways.
  faulty: |
    Walk() { set-signal-mask 4; while (1) { turn turret to y-axis <10> now; sleep 200; } }
    StartMoving() { signal 4; start-script Walk(); }
    StopMoving() { signal 4; }
    AimWeapon1(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }
  corrected: |
    Walk() { set-signal-mask 4; while (1) { turn base to z-axis <2> now; sleep 200; } }
    StartMoving() { signal 4; start-script Walk(); }
    StopMoving() { signal 4; }
    AimWeapon1(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }

- name: muzzle-below-ground
  severity: warning
  found_by: [simulator]
  engines: [spring]
  summary: The muzzle rests below the ground.
  why: >-
    For cannons and missiles, Spring judges the line of fire from the muzzle before it aims, and it holds a shot while
    the muzzle is below the ground. The weapon can then choose targets that it cannot hit. On flat ground it still
    fires, once it has been aimed.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.dae", weapons = { { def = "gun" } },
            weapondefs = { gun = { weapontype = "Cannon", turret = true, damage = { default = 50 } } } } }
    - objects3d/tank.dae: |
        <COLLADA><library_visual_scenes><visual_scene>
        <node name="base"><node name="turret"><translate>0 5 0</translate></node></node>
        </visual_scene></library_visual_scenes></COLLADA>
  faulty: |
    QueryWeapon1(piecenum) { piecenum = turret; }
    AimFromWeapon1(piecenum) { piecenum = base; }
    Create() { move base to y-axis [1] now; move turret to y-axis [-9] now; }
    AimWeapon1(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }
  corrected: |
    QueryWeapon1(piecenum) { piecenum = turret; }
    AimFromWeapon1(piecenum) { piecenum = base; }
    Create() { move base to y-axis [1] now; }
    AimWeapon1(heading, pitch)
    {
        signal 2;
        set-signal-mask 2;
        turn turret to y-axis heading speed <90>;
        wait-for-turn turret around y-axis;
        return 1;
    }

- name: burst-from-one-barrel
  severity: info
  found_by: [simulator]
  engines: [spring]
  summary: All shots of a burst leave from one of several barrels.
  why: >-
    FireWeapon runs once for a whole burst, and Shot once for each projectile. A script that changes its muzzle in
    FireWeapon uses one barrel for the whole burst.
  given:
    - units/tank.lua: |
        return { tank = { objectname = "tank.dae", weapons = { { def = "gun" } },
            weapondefs = { gun = { weapontype = "Cannon", turret = true, burst = 4, damage = { default = 50 } } } } }
    - objects3d/tank.dae: |
        <COLLADA><library_visual_scenes><visual_scene>
        <node name="base"><node name="turret"><translate>0 5 0</translate></node></node>
        </visual_scene></library_visual_scenes></COLLADA>
  faulty: |
    static-var side;
    QueryWeapon1(piecenum) { piecenum = base + side; }
    FireWeapon1() { side = !side; }
    AimWeapon1(heading, pitch) { return 1; }
  corrected: |
    static-var side;
    QueryWeapon1(piecenum) { piecenum = base + side; }
    Shot1() { side = !side; }
    AimWeapon1(heading, pitch) { return 1; }

- name: walks-after-stop
  severity: warning
  found_by: [simulator]
  summary: The walk goes on after the unit has stopped.
  why: >-
    Commands that first ran while the unit moved still turn several pieces 16 s after StopMoving.
  faulty: |
    Walk()
    {
        set-signal-mask 4;
        while (1)
        {
            turn base to x-axis <9> now; turn turret to x-axis <-9> now; sleep 200;
            turn base to x-axis <-9> now; turn turret to x-axis <9> now; sleep 200;
        }
    }
    StartMoving() { signal 4; start-script Walk(); }
    StopMoving() { }
  corrected: |
    Walk()
    {
        set-signal-mask 4;
        while (1)
        {
            turn base to x-axis <9> now; turn turret to x-axis <-9> now; sleep 200;
            turn base to x-axis <-9> now; turn turret to x-axis <9> now; sleep 200;
        }
    }
    StartMoving() { signal 4; start-script Walk(); }
    StopMoving() { signal 4; }

- name: aim-ends-walk
  severity: warning
  found_by: [simulator]
  summary: An Aim script ends the walk, so the unit slides with still legs.
  why: >-
    A signal ends every thread whose mask shares a bit with it. Give each job one of 1, 2, 4, 8 and so on.
  faulty: |
    Walk()
    {
        set-signal-mask 2;
        while (1)
        {
            turn base to x-axis <9> now; turn turret to x-axis <-9> now; sleep 200;
            turn base to x-axis <-9> now; turn turret to x-axis <9> now; sleep 200;
        }
    }
    StartMoving() { signal 2; start-script Walk(); }
    StopMoving() { signal 2; }
    AimWeapon1(heading, pitch) { signal 2; set-signal-mask 2; return 1; }
  corrected: |
    Walk()
    {
        set-signal-mask 4;
        while (1)
        {
            turn base to x-axis <9> now; turn turret to x-axis <-9> now; sleep 200;
            turn base to x-axis <-9> now; turn turret to x-axis <9> now; sleep 200;
        }
    }
    StartMoving() { signal 4; start-script Walk(); }
    StopMoving() { signal 4; }
    AimWeapon1(heading, pitch) { signal 2; set-signal-mask 2; return 1; }

- name: not-tested
  severity: info
  found_by: [simulator]
  summary: The simulator could not play a weapon or a stage.
  why: >-
    The script waits for something that only the game gives, such as a value from a gadget. This is no fault, but what
    lies behind it was not checked. A scenario can supply the value.
  faulty: |
    AimWeapon1(heading, pitch) { return get VETERAN_LEVEL > 0; }
  corrected: |
    AimWeapon1(heading, pitch) { return 1; }

- name: spins-after-stop
  severity: warning
  found_by: [simulator]
  summary: A piece keeps spinning after the call-in that should end it.
  why: >-
    A spin goes on until a command stops it. This one began in Activate, StartMoving or StartBuilding, and still runs
    16 s after the opposite call-in.
  faulty: |
    Activate() { spin turret around y-axis speed <90>; }
    Deactivate() { stop-spin base around y-axis; }
  corrected: |
    Activate() { spin turret around y-axis speed <90>; }
    Deactivate() { stop-spin turret around y-axis; }

- name: division-overflow
  severity: error
  found_by: [simulator]
  summary: The result of a division does not fit in 32 bits.
  why: >-
    The lowest number, divided by -1, crashes the game.
  faulty: |
    Create() { var n; n = -2147483647 - 1; sleep n / -1; }
  corrected: |
    Create() { var n; n = -2147483647; sleep n / -1; }

- name: stack-overflow
  severity: error
  found_by: [simulator, lint]
  summary: Calls or values pile up without end.
  why: >-
    A script calls itself for ever, or its stack grows on each round of a loop, until the game crashes. Old
    compilers cause the second where `var` stands inside a loop.
  faulty: |
    Create() { call-script Create(); }
  corrected: |
    Create() { hide base; }

- name: runs-outside-code
  severity: error
  found_by: [simulator]
  summary: A thread runs past the end of the file's code.
  why: >-
    The engine takes other memory for code, which can crash the game.
  faulty: |
    Create() { hide base; __fallthrough; }
  corrected: |
    Create() { hide base; }

- name: lua-error
  severity: error
  engines: [spring]
  found_by: [simulator]
  summary: A Lua unit script raises an error.
  why: >-
    The engine logs it and ends the thread. A call-in that is no thread is never called again for that unit.
  file: scripts/tank.lua
  faulty: |
    function script.Create() Turn(base, y_axis, 1) end
  corrected: |
    local base = piece "base"
    function script.Create() Turn(base, y_axis, 1) end

- name: unknown-call
  severity: info
  engines: [spring]
  found_by: [simulator]
  summary: A Lua unit script uses a part of the engine or of a gadget that cobkit does not model.
  why: >-
    The call does nothing and returns nothing, so the game may differ.
  file: scripts/tank.lua
  faulty: |
    function script.Create() Spring.GetWind() end
  corrected: |
    function script.Create() Spring.GetGameFrame() end

- name: scenario-failed
  severity: error
  found_by: [check]
  summary: A scenario fails, or its file cannot be used.
  why: >-
    A scenario says what a unit must do, so no baseline, comment or setting accepts a failure. `cobkit test` runs
    the scenarios alone.
  given:
    - tests/tank.yaml: |
        version: 1
        script: ../scripts/tank.bos
        scenarios:
          - name: the turret is hidden
            steps:
              - expect: {pieces: {turret: {visible: false}}}
  faulty: |
    Create() { hide base; }
  corrected: |
    Create() { hide turret; }

- name: run-limit
  severity: error
  found_by: [simulator]
  summary: The simulator stopped a run that did too much work.
  why: >-
    The rest of the unit's life was not tested. A script that does so much also slows the game.
  faulty: |
    Create() { var n; while (TRUE) { for (n = 0; n < 20000; ++n) { hide base; } sleep 1; } }
  corrected: |
    Create() { while (TRUE) { hide base; sleep 100; } }

# What the compiler and the assembler say

- name: compile-error
  severity: error
  found_by: [compiler]
  summary: A file cannot be read or compiled.
  why: >-
    No other rule can run on it, so it is reported even if it is not selected.
  faulty: |
    Create() { hide turet; }
  corrected: |
    Create() { hide turret; }

- name: compile-warning
  severity: warning
  found_by: [compiler]
  summary: A source has a `#warning`.
  why: >-
    The text is the author's.
  faulty: |
    #warning the walk is unfinished
  corrected: |
    // The walk is finished.

- name: dialect-difference
  severity: warning
  found_by: [compiler]
  summary: Another compiler gives a line another meaning.
  why: >-
    Scriptor and BARScriptCompiler both depart from C in places, so a rebuild with either changes what the line
    does. The page on the language lists the places.
  options: scripts/tank.bos
  fix: Writes the parentheses that keep what runs now, and a return that cobkit adds and the old compilers do not.
  faulty: |
    Create() { if (get HEALTH < 50) { hide turret; } }
  corrected: |
    Create() { if ((get HEALTH) < 50) { hide turret; } }

- name: fraction-dropped
  severity: warning
  found_by: [compiler]
  summary: A number with a fraction is used as a whole number.
  why: >-
    BOS has only whole numbers. Outside `[ ]` and `< >`, the fraction is cut off before anything is computed, so
    `x * 0.5` is always 0.
  faulty: |
    SetSpeed(wind) { spin turret around y-axis speed wind * 0.5; }
  corrected: |
    SetSpeed(wind) { spin turret around y-axis speed wind / 2; }

- name: empty-source
  severity: error
  found_by: [compiler]
  summary: A source has no code at all.
  file: scripts/empty.bos
  why: >-
    A crash, a full disk or a wrong redirection can leave a file empty or full of zero bytes. Compiling it would
    replace a good binary with one that has no scripts.
  faulty: |
    // Nothing is left.
  corrected: |
    Create() { sleep 1; }

- name: rounds-to-zero
  severity: warning
  found_by: [compiler, lint]
  summary: An `<x>` or `[x]` that is not 0 becomes 0.
  why: >-
    It is smaller than one step of its scale. If it is nearly one step, as the `[0.000006]` of old decompilers is,
    lint gives only a hint.
  faulty: |
    Create() { spin turret around y-axis speed <0.001>; }
  corrected: |
    Create() { spin turret around y-axis speed <0.1>; }

- name: constant-overflow
  severity: warning
  found_by: [compiler, lint]
  summary: An `<x>`, an `[x]` or a product of constants does not fit in 32 bits.
  why: >-
    It wraps round, and may change its sign.
  faulty: |
    Create() { move turret to y-axis [1] speed [20000]; }
  corrected: |
    Create() { move turret to y-axis [1] now; }

- name: unknown-scale
  severity: warning
  found_by: [compiler]
  summary: Nothing tells the linear scale of a source.
  why: >-
    Its binary, if it has one, holds none of its distances, and its neighbours do not settle the matter.
  options: scripts/tank.bos
  given:
    - scripts/tank.cob: |
        Create() { hide turret; }
  faulty: |
    Create() { move turret to z-axis [-2] now; }
  corrected: |
    .linear_scale 65536
    Create() { move turret to z-axis [-2] now; }

- name: unscaled-brackets
  severity: warning
  found_by: [compiler]
  summary: "`< >` stands around something that is not a number."
  why: >-
    It scales only a number. Around anything else it does nothing.
  faulty: |
    Turn(degrees) { turn turret to y-axis <degrees> now; }
  corrected: |
    Turn(degrees) { turn turret to y-axis degrees * <1> now; }

- name: empty-body
  severity: warning
  found_by: [compiler]
  summary: A `;` is the whole body of an `if` or a loop.
  why: >-
    What follows runs whatever the test says.
  faulty: |
    Hit(damage) { if (damage); hide turret; }
  corrected: |
    Hit(damage) { if (damage) hide turret; }

- name: outside-script
  severity: warning
  found_by: [compiler]
  summary: A statement stands outside any script.
  why: >-
    It is compiled, as Scriptor compiles it, but nothing runs it.
  faulty: |
    static-var delay;
    delay = 100;
  corrected: |
    static-var delay;
    Create() { delay = 100; }

- name: stray-punctuation
  severity: warning
  found_by: [compiler]
  summary: A bracket or a mark stands where a statement should start.
  why: >-
    It is skipped, as Scriptor skips it.
  fix: Removes it.
  faulty: |
    Hit(damage) { if (damage)) { hide turret; } }
  corrected: |
    Hit(damage) { if (damage) { hide turret; } }

- name: stray-character
  severity: warning
  found_by: [compiler]
  summary: The code has a character that BOS does not use.
  why: >-
    It is skipped. A `\`, or a character that only looks like an operator, would change the meaning, so the standard
    dialect refuses those.
  faulty: |
    Create() { sleep 100'; }
  corrected: |
    Create() { sleep 100; /* it's fine */ }

- name: misread-directive
  severity: warning
  found_by: [compiler]
  summary: Old compilers read a directive in another way than it looks.
  why: >-
    `#else if` is a plain `#else`, `#elseif` and a second `#else` are skipped, and `#ifdef A || B` tests only A.
    The standard dialect refuses these.
  faulty: |
    .dialect scriptor
    #if 0
    #else if 0
    #define DELAY 1
    #endif
  corrected: |
    .dialect scriptor
    #if 0
    #elif 0
    #define DELAY 1
    #endif

- name: duplicate-name
  severity: warning
  found_by: [compiler]
  summary: A name is declared twice.
  why: >-
    Names ignore case. A variable hides a static of its name. The same spelling twice is an error.
  faulty: |
    static-var gun;
    Fire(gun) { sleep gun; }
  corrected: |
    static-var gun;
    Fire(barrel) { sleep barrel; }

- name: macro-redefined
  severity: warning
  found_by: [compiler]
  summary: A macro is defined again with other text.
  why: >-
    The new text holds from there on.
  faulty: |
    #define DELAY 100
    #define DELAY 200
  corrected: |
    #define DELAY 100
    #undef DELAY
    #define DELAY 200

- name: unbalanced-if
  severity: warning
  found_by: [compiler]
  summary: An `#if` has no `#endif`, or the reverse.
  why: >-
    The end of the file closes it.
  faulty: |
    #ifdef TA
    #define DELAY 100
  corrected: |
    #ifdef TA
    #define DELAY 100
    #endif

- name: unclosed-comment
  severity: warning
  found_by: [compiler]
  summary: A `/*` has no `*/`.
  why: >-
    It hides the rest of the file.
  faulty: |
    /* the tank
    Create() { hide turret; }
  corrected: |
    /* the tank */
    Create() { hide turret; }

- name: legacy-text
  severity: warning
  found_by: [compiler]
  summary: A source comes from an old version of kbot.
  why: >-
    That decompiler lost `else`, so the text may be wrong. Decompile the binary again.
  file: scripts/old.bos
  faulty: |
    // Decompiled from COB bytecode
    Create() { sleep <100>; }
  corrected: |
    Create() { sleep 100; }

- name: misleading-mnemonic
  severity: warning
  found_by: [compiler]
  summary: A listing uses an old name that suggests another operation.
  why: >-
    In kbot's old listings, MOD is the word of XOR.
  file: scripts/tank.coba
  faulty: |
    .script Create
        PUSH_CONST 7
        PUSH_CONST 2
        MOD
        SLEEP
        PUSH_CONST 0
        RETURN
  corrected: |
    .script Create
        PUSH_CONST 7
        PUSH_CONST 2
        XOR
        SLEEP
        PUSH_CONST 0
        RETURN

- name: missing-code
  severity: warning
  found_by: [compiler]
  summary: A listing from kbot lacks the code before its first script.
  why: >-
    Zeros take its place, so that the jumps stay right.
  file: scripts/tank.coba
  faulty: |
    .script Create
    0010  PUSH_CONST 0
    0018  RETURN
  corrected: |
    .script Create
    0000  PUSH_CONST 0
    0008  RETURN

# Style

- name: unused-piece
  severity: info
  sets: [kbot]
  summary: A piece is declared and never used.
  why: >-
    A piece that is used as a value counts as used. In a binary, so does one whose number may be meant as a piece.
  faulty: |
    Create() { hide base; }
  corrected: |
    Create() { hide base; hide turret; }

- name: unused-static
  severity: info
  sets: [kbot]
  summary: A static is never used.
  why: >-
    Each takes memory in every unit.
  fix: Removes the name, if no other text of the unit mentions it.
  faulty: |
    static-var spare;
    Create() { hide base; }
  corrected: |
    Create() { hide base; }

- name: unused-local
  severity: info
  sets: [kbot]
  summary: A variable is never used.
  why: >-
    Parameters are exempt.
  fix: Removes the name, if no other text of the unit mentions it.
  faulty: |
    Create() { var spare; hide base; }
  corrected: |
    Create() { hide base; }

- name: piece-as-number
  severity: info
  summary: A variable that holds a piece is compared with a number.
  why: >-
    It works until someone reorders the pieces.
  faulty: |
    static-var gun;
    Create() { gun = turret; if (gun == 1) { hide base; } }
  corrected: |
    static-var gun;
    Create() { gun = turret; if (gun == turret) { hide base; } }

- name: always-true
  severity: info
  sets: [kbot]
  summary: A condition is always true.
  why: >-
    For a thread that is meant to run for good, that is fine.
  faulty: |
    Create() { if (1) { hide base; } }
  corrected: |
    Create() { hide base; }

- name: dead-code
  severity: info
  sets: [kbot]
  summary: A condition is always false.
  why: >-
    Its block never runs.
  faulty: |
    Create() { if (0) { hide base; } }
  corrected: |
    Create() { hide base; }

- name: duplicate-animation
  severity: info
  sets: [kbot]
  summary: An animation repeats the one before it.
  why: >-
    The second changes nothing.
  fix: Removes the second, if its text is the same.
  faulty: |
    Create()
    {
        turn turret to y-axis <5> now;
        turn turret to y-axis <5> now;
    }
  corrected: |
    Create()
    {
        turn turret to y-axis <5> now;
    }

- name: duplicate-if
  severity: info
  sets: [kbot]
  summary: An `if` repeats the test before it.
  why: >-
    The blocks can be merged. A pause, a call or a store between them that could change the test is exempt.
  faulty: |
    Hit(damage) { if (damage) { hide base; } if (damage) { hide turret; } }
  corrected: |
    Hit(damage) { if (damage) { hide base; hide turret; } }

- name: sleep-only-guard
  severity: info
  sets: [kbot]
  summary: An `if` guards nothing but a sleep.
  why: >-
    Animation exporters leave these behind.
  faulty: |
    Walk(moving) { if (moving) { sleep 100; } }
  corrected: |
    Walk(moving) { if (moving) { hide base; sleep 100; } }

- name: empty-function
  severity: info
  sets: [kbot]
  summary: A script does nothing.
  why: >-
    Stubs of Lua functions are exempt.
  faulty: |
    Activate() { return 0; }
  corrected: |
    Activate() { show turret; }

- name: long-function
  severity: info
  sets: [kbot]
  summary: A script is very long.
  why: >-
    It has over 200 instructions, about 100 lines.
  faulty: |
    #define TEN(x) x x x x x x x x x x
    Create() { TEN(TEN(sleep 1;)) }
  corrected: |
    #define TEN(x) x x x x x x x x x x
    Create() { sleep 100; }

- name: high-complexity
  severity: info
  sets: [kbot]
  summary: A script has very many branches.
  why: >-
    It has 15 tests or more.
  faulty: |
    #define FOUR(x) x x x x
    Hit(damage) { FOUR(FOUR(if (damage) { --damage; })) }
  corrected: |
    #define FOUR(x) x x x x
    Hit(damage) { while (damage) { --damage; } }

- name: raw-signal
  severity: info
  sets: [kbot]
  summary: A signal is a bare number.
  why: >-
    A name shows which threads belong together.
  faulty: |
    StopMoving() { signal 2; }
  corrected: |
    #define SIG_MOVE 2
    StopMoving() { signal SIG_MOVE; }

- name: unnamed-global
  severity: info
  sets: [kbot]
  summary: Statics still have a decompiler's names.
  why: >-
    It is reported once for a file.
  faulty: |
    static-var global_0;
    Create() { global_0 = 1; }
  corrected: |
    static-var is_moving;
    Create() { is_moving = 1; }
