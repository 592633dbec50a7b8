# Every instruction of every engine. schema/opcodes.yaml explains the fields.
# Stack items stand in push order. An engine that an entry leaves out lacks the instruction.
# An instruction of Spring without `since` was in its release 0.72.

# Pieces

- name: MOVE
  word: 0x10001000
  inline: [piece, axis]
  pops: [{speed: distance}, {target: distance}]
  bos: ["move {piece} to {axis} {target} speed {speed}"]
  lua: "Move({piece}, {axis}, {target}, {speed})"
  signed: target
  starts: move
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Starts to slide a piece to a position along an axis, at a speed per second.
  source: [IMP, TAKE, REC]

- name: TURN
  word: 0x10002000
  inline: [piece, axis]
  pops: [{speed: angle}, {target: angle}]
  bos: ["turn {piece} to {axis} {target} speed {speed}"]
  lua: "Turn({piece}, {axis}, {target}, {speed})"
  signed: target
  starts: turn
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Starts to rotate a piece to an angle about an axis, at a speed per second.
  source: [IMP, TAKE, REC]

- name: SPIN
  word: 0x10003000
  inline: [piece, axis]
  pops: [{acceleration: angle}, {speed: angle}]
  bos:
    - "spin {piece} around {axis} speed {speed}"
    - "spin {piece} around {axis} speed {speed} accelerate {acceleration}"
  lua: "Spin({piece}, {axis}, {speed}, {acceleration})"
  signed: speed
  starts: spin
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Starts to rotate a piece without end; an acceleration of 0 reaches the speed at once.
  source: [IMP, TAKE, REC]

- name: STOP_SPIN
  word: 0x10004000
  inline: [piece, axis]
  pops: [{deceleration: angle}]
  bos:
    - "stop-spin {piece} around {axis}"
    - "stop-spin {piece} around {axis} decelerate {deceleration}"
  lua: "StopSpin({piece}, {axis}, {deceleration})"
  stops: spin
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Slows a spinning piece to rest; a deceleration of 0 stops it at once.
  source: [IMP, TAKE, REC]

- name: SHOW
  word: 0x10005000
  inline: [piece]
  bos: ["show {piece}"]
  lua: "Show({piece})"
  does: show
  engines:
    ta: runs
    tak: runs
    spring: {status: runs, note: "Directly inside a Fire call-in it draws a muzzle flash instead."}
  doc: Makes a piece visible.
  source: [IMP, TAKE, REC]

- name: HIDE
  word: 0x10006000
  inline: [piece]
  bos: ["hide {piece}"]
  lua: "Hide({piece})"
  does: hide
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Makes a piece invisible.
  source: [IMP, TAKE, REC]

- name: CACHE
  word: 0x10007000
  inline: [piece]
  bos: ["cache {piece}"]
  engines: {ta: runs, tak: runs, spring: ignored}
  doc: Lets the renderer reuse its picture of a piece.
  source: [IMP, TAKE, REC]

- name: DONT_CACHE
  word: 0x10008000
  inline: [piece]
  bos: ["dont-cache {piece}"]
  engines: {ta: runs, tak: runs, spring: ignored}
  doc: Has the renderer draw a piece anew each frame, as animated textures need.
  source: [IMP, TAKE, REC]

- name: PIECE_OP_09
  word: 0x10009000
  inline: [piece]
  pops: [{a: number}, {b: number}]
  bos: ["__piece_op_09({piece}, {a}, {b})"]
  engines:
    ta: ignored
    tak: {status: runs, pops: 0, note: "One source says that it turns the shadow of the piece on."}
  doc: An unnamed piece instruction that no retail script uses.
  source: [IMP, TAKE]

- name: DONT_SHADOW
  word: 0x1000A000
  inline: [piece]
  bos: ["dont-shadow {piece}", "dont-shadow({piece})"]
  substitute: DONT_SHADE
  engines: {ta: ignored, tak: runs}
  doc: Stops a piece from casting a shadow.
  source: [IMP, TAKE, SCR]

- name: MOVE_NOW
  word: 0x1000B000
  inline: [piece, axis]
  pops: [{target: distance}]
  bos: ["move {piece} to {axis} {target} now"]
  lua: "Move({piece}, {axis}, {target})"
  signed: target
  places: move
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Puts a piece at a position along an axis at once.
  source: [IMP, TAKE, REC]

- name: TURN_NOW
  word: 0x1000C000
  inline: [piece, axis]
  pops: [{target: angle}]
  bos: ["turn {piece} to {axis} {target} now"]
  lua: "Turn({piece}, {axis}, {target})"
  signed: target
  places: turn
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Puts a piece at an angle about an axis at once.
  source: [IMP, TAKE, REC]

- name: SHADE
  word: 0x1000D000
  inline: [piece]
  bos: ["shade {piece}"]
  engines: {ta: runs, tak: runs, spring: ignored}
  doc: Turns the lighting of a piece on.
  source: [IMP, TAKE, REC]

- name: DONT_SHADE
  word: 0x1000E000
  inline: [piece]
  bos: ["dont-shade {piece}"]
  engines: {ta: runs, tak: runs, spring: ignored}
  doc: Turns the lighting of a piece off.
  source: [IMP, TAKE, REC]

- name: EMIT_SFX
  word: 0x1000F000
  inline: [piece]
  pops: [{type: sfx}]
  bos: ["emit-sfx {type} from {piece:sum}"]
  lua: "EmitSfx({piece}, {type})"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Emits an effect, such as smoke or a wake, from a piece.
  source: [IMP, TAKE, REC]

- name: SCALE
  word: 0x100A0000
  inline: [piece]
  pops: [{speed: distance}, {target: distance}]
  bos:
    - "scale {piece} to {target} speed {speed}"
    - "scale {piece} to {axis} {target} speed {speed}"
  lua: "Scale({piece}, {target}, {speed})"
  starts: scale
  since: {spring: "2025.06.06"}
  engines: {spring: runs}
  doc: Starts to resize a piece, evenly on all axes.
  source: [REC, BARSC]

- name: SCALE_NOW
  word: 0x100A1000
  inline: [piece]
  pops: [{target: distance}]
  bos: ["scale {piece} to {target} now", "scale {piece} to {axis} {target} now"]
  lua: "Scale({piece}, {target})"
  places: scale
  since: {spring: "2025.06.06"}
  engines: {spring: runs}
  doc: Resizes a piece at once.
  source: [REC, BARSC]

# Waiting

- name: WAIT_FOR_TURN
  word: 0x10011000
  inline: [piece, axis]
  bos: ["wait-for-turn {piece} around {axis}"]
  lua: "WaitForTurn({piece}, {axis})"
  waits: turn
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Pauses the thread until a piece has finished turning about an axis.
  source: [IMP, TAKE, REC]

- name: WAIT_FOR_MOVE
  word: 0x10012000
  inline: [piece, axis]
  bos: ["wait-for-move {piece} along {axis}"]
  lua: "WaitForMove({piece}, {axis})"
  waits: move
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Pauses the thread until a piece has finished moving along an axis.
  source: [IMP, TAKE, REC]

- name: WAIT_SCALE
  word: 0x100A2000
  aliases: [WAIT_FOR_SCALE]
  inline: [piece]
  bos: ["wait-for-scale {piece}", "wait-for-scale {piece} along {axis}"]
  lua: "WaitForScale({piece})"
  waits: scale
  since: {spring: "2025.06.06"}
  engines: {spring: runs}
  doc: Pauses the thread until a piece has reached its size.
  source: [REC, BARSC]

- name: SLEEP
  word: 0x10013000
  pops: [{milliseconds: number}]
  bos: ["sleep {milliseconds}"]
  lua: "Sleep({milliseconds})"
  waits: time
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Pauses the thread for a number of milliseconds.
  source: [IMP, TAKE, REC]

# The stack and variables

- name: PUSH_CONST
  word: 0x10021001
  mask: 0x100FF007
  aliases: [PUSH_CONSTANT]
  inline: [value]
  pushes: true
  does: push
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Pushes a number.
  source: [IMP, TAKE, REC]

- name: PUSH_LOCAL
  word: 0x10021002
  mask: 0x100FF007
  aliases: [PUSH_LOCAL_VAR]
  inline: [local]
  pushes: true
  does: push
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Pushes a parameter or local variable.
  source: [IMP, TAKE, REC]

- name: PUSH_STATIC
  word: 0x10021004
  mask: 0x100FF007
  inline: [static]
  pushes: true
  does: push
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Pushes a static variable.
  source: [IMP, TAKE, REC]

- name: PUSH_IMM
  word: 0x10021000
  overlaps: [PUSH_CONST, PUSH_LOCAL, PUSH_STATIC]
  aliases: [PUSH_IMMEDIATE]
  misnomers: {CREATE_LOCAL: 0x10021008}
  inline: [value]
  pushes: true
  engines: {}
  doc: A push whose low three bits name no source. Sources disagree on whether TA faults or pushes garbage.
  source: [KBOT, NANO]

- name: STACK_ALLOC
  word: 0x10022000
  pushes: true
  does: allocate
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Reserves the next stack slot for a parameter or local variable.
  source: [IMP, TAKE, REC]

- name: POP_LOCAL
  word: 0x10023002
  mask: 0x100FF007
  aliases: [POP_LOCAL_VAR]
  inline: [local]
  pops: [{value: number}]
  does: store
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Stores into a parameter or local variable.
  source: [IMP, TAKE, REC]

- name: POP_STATIC
  word: 0x10023004
  mask: 0x100FF007
  inline: [static]
  pops: [{value: number}]
  does: store
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Stores into a static variable.
  source: [IMP, TAKE, REC]

- name: POP_IMM
  word: 0x10023000
  overlaps: [POP_LOCAL, POP_STATIC]
  inline: [value]
  pops: [{stored: number}]
  engines: {}
  doc: A store whose low three bits name no destination. Sources disagree on whether TA faults or skips it.
  source: [KBOT, NANO]

- name: POP_STACK
  word: 0x10024000
  pops: [{value: number}]
  bos: [{text: "__pop()", from_stack: true}]
  does: discard
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Discards the top of the stack.
  source: [IMP, TAKE, REC]

# Operators. A higher precedence binds tighter.

- name: ADD
  word: 0x10031000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} + {b}"]
  precedence: 40
  compute: "a + b"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Adds, wrapping at 32 bits.
  source: [IMP, TAKE, REC]

- name: SUB
  word: 0x10032000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} - {b}"]
  precedence: 40
  compute: "a - b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Subtracts, wrapping at 32 bits.
  source: [IMP, TAKE, REC]

- name: MUL
  word: 0x10033000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} * {b}"]
  precedence: 50
  compute: "a * b"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Multiplies, wrapping at 32 bits.
  source: [IMP, TAKE, REC]

- name: DIV
  word: 0x10034000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} / {b}"]
  precedence: 50
  compute: "quotient(a, b)"
  engines:
    ta: {status: runs, note: "A divisor of 0 crashes the game."}
    tak: runs
    spring: {status: runs, by_zero: 1000, note: "A divisor of 0 is logged and gives 1000."}
  doc: Divides, rounding toward zero.
  source: [IMP, TAKE, REC]

- name: SPRING_MOD
  word: 0x10034001
  overlaps: [DIV]
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} % {b}"]
  precedence: 50
  compute: "remainder(a, b)"
  since: {spring: "0.76"}
  engines:
    spring: {status: runs, by_zero: 0, note: "A divisor of 0 is logged and gives 0."}
  doc: The remainder of a division, with the sign of the dividend.
  source: [REC]

- name: BITWISE_AND
  word: 0x10035000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} & {b}", "{a} ? {b}"]
  precedence: 24
  compute: "a & b"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: The bits set in both values.
  source: [IMP, TAKE, REC]

- name: BITWISE_OR
  word: 0x10036000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} | {b}"]
  precedence: 20
  compute: "a | b"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: The bits set in either value.
  source: [IMP, TAKE, REC]

- name: XOR
  word: 0x10037000
  misnomers: {MOD: 0x10037000}
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} ^ {b}"]
  precedence: 22
  compute: "a ^ b"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: The bits set in exactly one of the values.
  source: [IMP, TAKE, REC]

- name: NOT
  word: 0x10038000
  misnomers: {BITWISE_XOR: 0x10038000}
  pops: [{a: number}]
  pushes: true
  bos: ["~{a}"]
  compute: "~a"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Flips every bit.
  source: [IMP, TAKE, REC]

- name: TAK_MATH_09
  word: 0x10039000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["__tak_math_09({a}, {b})", "{a} ?? {b}"]
  precedence: 5
  compute: "a << (b & 31)"
  engines: {tak: runs}
  doc: Shifts left.
  source: [TAKE, OXI, SCR]

- name: TAK_MATH_0A
  word: 0x1003A000
  misnomers: {BITWISE_NOT: 0x1003A000}
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["__tak_math_0a({a}, {b})", "{a} ??? {b}"]
  precedence: 5
  compute: "a >> (b & 31)"
  engines: {tak: runs}
  doc: Shifts right, keeping the sign.
  source: [TAKE, OXI, SCR]

- name: TAK_MATH_0B
  word: 0x1003B000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["__tak_math_0b({a}, {b})", "{a} % {b}", "{a} ???? {b}"]
  precedence: 50
  compute: "remainder(a, b)"
  engines: {tak: runs}
  doc: The remainder of a division, with the sign of the dividend.
  source: [TAKE, OXI, SCR]

- name: LESS_THAN
  word: 0x10051000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} < {b}"]
  precedence: 32
  compute: "a < b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the first value is smaller, else 0.
  source: [IMP, TAKE, REC]

- name: LESS_OR_EQUAL
  word: 0x10052000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} <= {b}"]
  precedence: 32
  compute: "a <= b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the first value is not larger, else 0.
  source: [IMP, TAKE, REC]

- name: GREATER_THAN
  word: 0x10053000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} > {b}", "{a} >? {b}"]
  precedence: 32
  compute: "a > b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the first value is larger, else 0.
  source: [IMP, TAKE, REC]

- name: GREATER_EQUAL
  word: 0x10054000
  aliases: [GREATER_OR_EQUAL]
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} >= {b}", "{a} >=? {b}"]
  precedence: 32
  compute: "a >= b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the first value is not smaller, else 0.
  source: [IMP, TAKE, REC]

- name: EQUAL
  word: 0x10055000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} == {b}"]
  precedence: 30
  compute: "a == b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the values are equal, else 0.
  source: [IMP, TAKE, REC]

- name: NOT_EQUAL
  word: 0x10056000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} != {b}"]
  precedence: 30
  compute: "a != b"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the values differ, else 0.
  source: [IMP, TAKE, REC]

- name: LOGICAL_AND
  word: 0x10057000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} && {b}", "{a} AND {b}"]
  precedence: 14
  compute: "a != 0 and b != 0"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if neither value is 0, else 0. Both sides are always evaluated.
  source: [IMP, TAKE, REC]

- name: LOGICAL_OR
  word: 0x10058000
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} || {b}", "{a} OR {b}"]
  precedence: 10
  compute: "a != 0 or b != 0"
  associative: true
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if either value is not 0, else 0. Both sides are always evaluated.
  source: [IMP, TAKE, REC]

- name: XOR_ALT
  word: 0x10059000
  misnomers: {LOGICAL_XOR: 0x10059000}
  pops: [{a: number}, {b: number}]
  pushes: true
  bos: ["{a} XOR {b}", "{a} ^^ {b}"]
  precedence: 8
  compute: "a ^ b"
  engines:
    ta: runs
    tak: runs
    spring: {status: runs, compute: "(a != 0) != (b != 0)", note: "Logical: it gives 0 or 1."}
  doc: A second exclusive or, which works on bits in TA and Kingdoms.
  source: [IMP, TAKE, REC]

- name: LOGICAL_NOT
  word: 0x1005A000
  pops: [{a: number}]
  pushes: true
  bos: ["!{a}", "NOT {a}"]
  compute: "a == 0"
  engines: {ta: runs, tak: runs, spring: runs}
  doc: 1 if the value is 0, else 0.
  source: [IMP, TAKE, REC]

# Asking the engine

- name: RAND
  word: 0x10041000
  pops: [{low: number}, {high: number}]
  pushes: true
  bos: ["rand({low}, {high})"]
  lua: "math.random({low}, {high})"
  does: rand
  engines: {ta: runs, tak: runs, spring: runs}
  doc: A random number from low to high, both included.
  source: [IMP, TAKE, REC]

- name: GET_UNIT_VALUE
  word: 0x10042000
  pops: [{port: port}]
  pushes: true
  bos: ["get {port}"]
  lua: "GetUnitValue({port})"
  access: get
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Reads a port.
  source: [IMP, TAKE, REC]

- name: GET
  word: 0x10043000
  pops: [{port: port}, {a: number}, {b: number}, {c: number}, {d: number}]
  pushes: true
  bos:
    - "get {port}({a})"
    - "get {port}({a}, {b})"
    - "get {port}({a}, {b}, {c})"
    - "get {port}({a}, {b}, {c}, {d})"
    - "get({port}, {a}, {b}, {c}, {d})"
  access: get
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Reads a port that takes arguments; those left out are 0.
  source: [IMP, TAKE, REC]

- name: IS_CARRYING_UNIT
  word: 0x10044000
  pops: [{unit: number}]
  pushes: true
  bos: ["__is_carrying_unit({unit})"]
  does: is_carrying
  engines:
    ta: runs
    tak: {status: runs, note: "Its meaning is not confirmed."}
  doc: 1 if this unit carries the given one, else 0.
  source: [IMP, NANO, TAKE]

- name: CARRIER_UNIT_ID
  word: 0x10045000
  pushes: true
  bos: ["__carrier_unit_id()"]
  does: effect
  engines:
    ta: runs
    tak: {status: runs, note: "Its meaning is not confirmed."}
  doc: The id of the unit that carries this one, or 0.
  source: [IMP, NANO, TAKE]

# Control flow and threads

- name: START_SCRIPT
  word: 0x10061000
  inline: [script, count]
  pops: [{arguments: list}]
  bos: ["start-script {script}({arguments})"]
  lua: "StartThread({script}, {arguments})"
  flow: start
  engines:
    ta: runs
    tak: runs
    spring: {status: runs, note: "The new thread receives the arguments in reverse order."}
  doc: Starts a script as a new thread, which inherits the signal mask.
  source: [IMP, TAKE, REC]

- name: CALL_SCRIPT
  word: 0x10062000
  inline: [script, count]
  pops: [{arguments: list}]
  bos: ["call-script {script}({arguments})"]
  flow: call
  engines:
    ta: {status: runs, note: "The callee takes a thread slot of its own."}
    tak: runs
    spring: {status: runs, note: "A script named lua_* is called in Lua instead."}
  doc: Runs a script and waits for its end; its result is dropped.
  source: [IMP, TAKE, REC]

- name: REAL_CALL
  word: 0x10062001
  overlaps: [CALL_SCRIPT]
  inline: [script, count]
  pops: [{arguments: list}]
  flow: call
  since: {spring: "0.75"}
  engines: {spring: runs}
  doc: What Spring turns CALL_SCRIPT into, in memory, for an ordinary script.
  source: [REC]

- name: LUA_CALL
  word: 0x10062002
  overlaps: [CALL_SCRIPT]
  inline: [script, count]
  pops: [{arguments: list}]
  does: call_lua
  since: {spring: "0.75"}
  engines: {spring: runs}
  doc: What Spring turns CALL_SCRIPT into, in memory, for a Lua function.
  source: [REC]

- name: BATCH_LUA
  word: 0x10062004
  overlaps: [CALL_SCRIPT]
  inline: [script, count]
  pops: [{arguments: list}]
  bos: ["batch-lua {script}({arguments})"]
  lua: "callGadget({script}, {arguments})"
  does: call_lua
  since: {spring: "2025.06.02"}
  engines: {spring: runs}
  doc: Queues a call of an unsynced Lua function for the end of the tick.
  source: [REC]

- name: DISCARD_CALL
  word: 0x10063000
  inline: [value, count]
  pops: [{arguments: list}]
  bos: ["__discard_call({value})", "__discard_call({value}, {arguments})"]
  does: discard
  engines:
    ta: {status: ignored, most_arguments: 4, note: "More than four arguments overrun a buffer."}
    tak: ignored
  doc: Drops its arguments and calls nothing.
  source: [IMP, NANO]

- name: JUMP
  word: 0x10064000
  inline: [label]
  bos: ["goto {label}"]
  flow: jump
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Continues at a word index, counted from the start of the code.
  source: [IMP, TAKE, REC]

- name: RETURN
  word: 0x10065000
  pops: [{result: number}]
  bos: ["return {result}", {text: "__return()", from_stack: true}]
  flow: return
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Ends the script with a result.
  source: [IMP, TAKE, REC]

- name: JUMP_IF_FALSE
  word: 0x10066000
  inline: [label]
  pops: [{condition: number}]
  bos: ["__unless {condition} goto {label}"]
  flow: branch
  jumps_if: zero
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Jumps if the value is 0.
  source: [IMP, TAKE, REC]

- name: SIGNAL
  word: 0x10067000
  pops: [{mask: number}]
  bos: ["signal {mask}"]
  lua: "Signal({mask})"
  does: signal
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Ends every thread of the unit whose mask shares a bit with this one, the sender too.
  source: [IMP, TAKE, REC]

- name: SET_SIGNAL_MASK
  word: 0x10068000
  pops: [{mask: number}]
  bos: ["set-signal-mask {mask}"]
  lua: "SetSignalMask({mask})"
  does: set_mask
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Chooses the signals that end this thread.
  source: [IMP, TAKE, REC]

- name: SIGNATURE_LUA
  word: 0x10090000
  flow: return
  since: {spring: "2025.06.02"}
  engines: {spring: runs}
  doc: Marks a script as the stub of a Lua function, and ends a thread that runs it.
  source: [REC]

# Effects and the unit

- name: EXPLODE
  word: 0x10071000
  inline: [piece]
  pops: [{flags: explode}]
  bos: ["explode {piece} type {flags}"]
  lua: "Explode({piece}, {flags})"
  does: explode
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Throws a copy of a piece off the unit, or draws an explosion at it.
  source: [IMP, TAKE, REC]

- name: PLAY_SOUND
  word: 0x10072000
  inline: [sound]
  pops: [{volume: number}]
  pushes: true
  bos:
    - "play-sound({sound}, {volume})"
    - "play-sound({volume}, {sound})"
    - "play-sound {sound} {volume}"
  lua: "playSound({sound}, {volume})"
  does: effect
  engines:
    tak: {status: runs, note: "The operand is a priority."}
    spring: {status: runs, pushes: false, note: "It pushes nothing, so the pop that Scriptor adds removes a live value."}
  doc: Plays an entry of the sound table, which only version 6 has.
  source: [TAKE, OXI, REC, SCR]

- name: MISSION_COMMAND
  word: 0x10073000
  inline: [sound, count]
  pops: [{arguments: list}]
  pushes: true
  bos: ["Mission-Command({sound})", "Mission-Command({sound}, {arguments})"]
  does: effect
  engines: {tak: runs}
  doc: Runs a command, kept in the sound table, from a mission script.
  source: [TAKE, OXI, SCR]

- name: TAK_OP_74
  word: 0x10074000
  inline: [value, value]
  engines:
    tak: {status: runs, note: "Its stack effect is not confirmed."}
  doc: Kingdoms dispatches it; its meaning is unknown.
  source: [TAKE]

- name: TAK_OP_75
  word: 0x10075000
  inline: [value]
  engines:
    tak: {status: runs, note: "Its stack effect is not confirmed."}
  doc: Kingdoms dispatches it; its meaning is unknown.
  source: [TAKE]

- name: SET_VALUE
  word: 0x10082000
  pops: [{port: port}, {value: number}]
  bos: ["set {port} to {value}"]
  lua: "SetUnitValue({port}, {value})"
  access: set
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Writes a port.
  source: [IMP, TAKE, REC]

- name: ATTACH_UNIT
  word: 0x10083000
  pops: [{unit: number}, {piece: piece}, {mode: number}]
  bos: ["attach-unit {unit} to {piece}", "attach-unit {unit} to {piece} {mode}"]
  lua: "Spring.UnitScript.AttachUnit({piece}, {unit})"
  does: attach
  engines:
    ta: {status: runs, note: "The low two bits of mode set how the cargo moves."}
    tak: runs
    spring: runs
  doc: Makes a unit ride on a piece, or hides it inside if the piece is -1.
  source: [IMP, TAKE, REC]

- name: DROP_UNIT
  word: 0x10084000
  pops: [{unit: number}]
  bos: ["drop-unit {unit}"]
  lua: "Spring.UnitScript.DropUnit({unit})"
  does: drop
  engines: {ta: runs, tak: runs, spring: runs}
  doc: Releases a carried unit.
  source: [IMP, TAKE, REC]
