# Generated from spec/ by codegen/templates/cobkit/generated/opcodes.py.jinja. Do not edit.
"""The opcode catalogue."""

from cobkit.base.spec_types import Behaviour, Opcode

MOVE = Opcode('MOVE', 0x10001000, ('piece', 'axis'), (('speed', 'distance'), ('target', 'distance')), False, {'ta': Behaviour('runs', 2, False), 'tak': Behaviour('runs', 2, False), 'spring': Behaviour('runs', 2, False), 'spring106': Behaviour('runs', 2, False)}, 'Starts to slide a piece to a position along an axis, at a speed per second.', signed='target', starts='move', lua='Move({piece}, {axis}, {target}, {speed})')
TURN = Opcode('TURN', 0x10002000, ('piece', 'axis'), (('speed', 'angle'), ('target', 'angle')), False, {'ta': Behaviour('runs', 2, False), 'tak': Behaviour('runs', 2, False), 'spring': Behaviour('runs', 2, False), 'spring106': Behaviour('runs', 2, False)}, 'Starts to rotate a piece to an angle about an axis, at a speed per second.', signed='target', starts='turn', lua='Turn({piece}, {axis}, {target}, {speed})')
SPIN = Opcode('SPIN', 0x10003000, ('piece', 'axis'), (('acceleration', 'angle'), ('speed', 'angle')), False, {'ta': Behaviour('runs', 2, False), 'tak': Behaviour('runs', 2, False), 'spring': Behaviour('runs', 2, False), 'spring106': Behaviour('runs', 2, False)}, 'Starts to rotate a piece without end; an acceleration of 0 reaches the speed at once.', signed='speed', starts='spin', lua='Spin({piece}, {axis}, {speed}, {acceleration})')
STOP_SPIN = Opcode('STOP_SPIN', 0x10004000, ('piece', 'axis'), (('deceleration', 'angle'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Slows a spinning piece to rest; a deceleration of 0 stops it at once.', stops='spin', lua='StopSpin({piece}, {axis}, {deceleration})')
SHOW = Opcode('SHOW', 0x10005000, ('piece',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False, note='Directly inside a Fire call-in it draws a muzzle flash instead.'), 'spring106': Behaviour('runs', 0, False, note='Directly inside a Fire call-in it draws a muzzle flash instead.')}, 'Makes a piece visible.', does='show', lua='Show({piece})')
HIDE = Opcode('HIDE', 0x10006000, ('piece',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False), 'spring106': Behaviour('runs', 0, False)}, 'Makes a piece invisible.', does='hide', lua='Hide({piece})')
CACHE = Opcode('CACHE', 0x10007000, ('piece',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('ignored', 0, False), 'spring106': Behaviour('ignored', 0, False)}, 'Lets the renderer reuse its picture of a piece.')
DONT_CACHE = Opcode('DONT_CACHE', 0x10008000, ('piece',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('ignored', 0, False), 'spring106': Behaviour('ignored', 0, False)}, 'Has the renderer draw a piece anew each frame, as animated textures need.')
PIECE_OP_09 = Opcode('PIECE_OP_09', 0x10009000, ('piece',), (('a', 'number'), ('b', 'number')), False, {'ta': Behaviour('ignored', 2, False), 'tak': Behaviour('runs', 0, False, note='One source says that it turns the shadow of the piece on.')}, 'An unnamed piece instruction that no retail script uses.')
DONT_SHADOW = Opcode('DONT_SHADOW', 0x1000A000, ('piece',), (), False, {'ta': Behaviour('ignored', 0, False), 'tak': Behaviour('runs', 0, False)}, 'Stops a piece from casting a shadow.', substitute='DONT_SHADE')
MOVE_NOW = Opcode('MOVE_NOW', 0x1000B000, ('piece', 'axis'), (('target', 'distance'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Puts a piece at a position along an axis at once.', signed='target', places='move', lua='Move({piece}, {axis}, {target})')
TURN_NOW = Opcode('TURN_NOW', 0x1000C000, ('piece', 'axis'), (('target', 'angle'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Puts a piece at an angle about an axis at once.', signed='target', places='turn', lua='Turn({piece}, {axis}, {target})')
SHADE = Opcode('SHADE', 0x1000D000, ('piece',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('ignored', 0, False), 'spring106': Behaviour('ignored', 0, False)}, 'Turns the lighting of a piece on.')
DONT_SHADE = Opcode('DONT_SHADE', 0x1000E000, ('piece',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('ignored', 0, False), 'spring106': Behaviour('ignored', 0, False)}, 'Turns the lighting of a piece off.')
EMIT_SFX = Opcode('EMIT_SFX', 0x1000F000, ('piece',), (('type', 'sfx'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Emits an effect, such as smoke or a wake, from a piece.', lua='EmitSfx({piece}, {type})')
SCALE = Opcode('SCALE', 0x100A0000, ('piece',), (('speed', 'distance'), ('target', 'distance')), False, {'spring': Behaviour('runs', 2, False)}, 'Starts to resize a piece, evenly on all axes.', starts='scale', lua='Scale({piece}, {target}, {speed})', since={'spring': '2025.06.06'})
SCALE_NOW = Opcode('SCALE_NOW', 0x100A1000, ('piece',), (('target', 'distance'),), False, {'spring': Behaviour('runs', 1, False)}, 'Resizes a piece at once.', places='scale', lua='Scale({piece}, {target})', since={'spring': '2025.06.06'})
WAIT_FOR_TURN = Opcode('WAIT_FOR_TURN', 0x10011000, ('piece', 'axis'), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False), 'spring106': Behaviour('runs', 0, False)}, 'Pauses the thread until a piece has finished turning about an axis.', waits='turn', lua='WaitForTurn({piece}, {axis})')
WAIT_FOR_MOVE = Opcode('WAIT_FOR_MOVE', 0x10012000, ('piece', 'axis'), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False), 'spring106': Behaviour('runs', 0, False)}, 'Pauses the thread until a piece has finished moving along an axis.', waits='move', lua='WaitForMove({piece}, {axis})')
WAIT_SCALE = Opcode('WAIT_SCALE', 0x100A2000, ('piece',), (), False, {'spring': Behaviour('runs', 0, False)}, 'Pauses the thread until a piece has reached its size.', waits='scale', lua='WaitForScale({piece})', since={'spring': '2025.06.06'})
SLEEP = Opcode('SLEEP', 0x10013000, (), (('milliseconds', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Pauses the thread for a number of milliseconds.', waits='time', lua='Sleep({milliseconds})')
PUSH_CONST = Opcode('PUSH_CONST', 0x10021001, ('value',), (), True, {'ta': Behaviour('runs', 0, True), 'tak': Behaviour('runs', 0, True), 'spring': Behaviour('runs', 0, True), 'spring106': Behaviour('runs', 0, True)}, 'Pushes a number.', does='push')
PUSH_LOCAL = Opcode('PUSH_LOCAL', 0x10021002, ('local',), (), True, {'ta': Behaviour('runs', 0, True), 'tak': Behaviour('runs', 0, True), 'spring': Behaviour('runs', 0, True), 'spring106': Behaviour('runs', 0, True)}, 'Pushes a parameter or local variable.', does='push')
PUSH_STATIC = Opcode('PUSH_STATIC', 0x10021004, ('static',), (), True, {'ta': Behaviour('runs', 0, True), 'tak': Behaviour('runs', 0, True), 'spring': Behaviour('runs', 0, True), 'spring106': Behaviour('runs', 0, True)}, 'Pushes a static variable.', does='push')
PUSH_IMM = Opcode('PUSH_IMM', 0x10021000, ('value',), (), True, {}, 'A push whose low three bits name no source. Sources disagree on whether TA faults or pushes garbage.')
STACK_ALLOC = Opcode('STACK_ALLOC', 0x10022000, (), (), True, {'ta': Behaviour('runs', 0, True), 'tak': Behaviour('runs', 0, True), 'spring': Behaviour('runs', 0, True), 'spring106': Behaviour('runs', 0, True)}, 'Reserves the next stack slot for a parameter or local variable.', does='allocate')
POP_LOCAL = Opcode('POP_LOCAL', 0x10023002, ('local',), (('value', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Stores into a parameter or local variable.', does='store')
POP_STATIC = Opcode('POP_STATIC', 0x10023004, ('static',), (('value', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Stores into a static variable.', does='store')
POP_IMM = Opcode('POP_IMM', 0x10023000, ('value',), (('stored', 'number'),), False, {}, 'A store whose low three bits name no destination. Sources disagree on whether TA faults or skips it.')
POP_STACK = Opcode('POP_STACK', 0x10024000, (), (('value', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Discards the top of the stack.', does='discard')
ADD = Opcode('ADD', 0x10031000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'Adds, wrapping at 32 bits.', precedence=40, associative=True)
SUB = Opcode('SUB', 0x10032000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'Subtracts, wrapping at 32 bits.', precedence=40)
MUL = Opcode('MUL', 0x10033000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'Multiplies, wrapping at 32 bits.', precedence=50, associative=True)
DIV = Opcode('DIV', 0x10034000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True, note='A divisor of 0 crashes the game.'), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True, note='A divisor of 0 is logged and gives 1000.', by_zero=1000), 'spring106': Behaviour('runs', 2, True, note='A divisor of 0 is logged and gives 1000.', by_zero=1000)}, 'Divides, rounding toward zero.', precedence=50)
SPRING_MOD = Opcode('SPRING_MOD', 0x10034001, (), (('a', 'number'), ('b', 'number')), True, {'spring': Behaviour('runs', 2, True, note='A divisor of 0 is logged and gives 0.', by_zero=0), 'spring106': Behaviour('runs', 2, True, note='A divisor of 0 is logged and gives 0.', by_zero=0)}, 'The remainder of a division, with the sign of the dividend.', precedence=50, since={'spring': '0.76'})
BITWISE_AND = Opcode('BITWISE_AND', 0x10035000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'The bits set in both values.', precedence=24, associative=True)
BITWISE_OR = Opcode('BITWISE_OR', 0x10036000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'The bits set in either value.', precedence=20, associative=True)
XOR = Opcode('XOR', 0x10037000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'The bits set in exactly one of the values.', precedence=22, associative=True)
NOT = Opcode('NOT', 0x10038000, (), (('a', 'number'),), True, {'ta': Behaviour('runs', 1, True), 'tak': Behaviour('runs', 1, True), 'spring': Behaviour('runs', 1, True), 'spring106': Behaviour('runs', 1, True)}, 'Flips every bit.')
TAK_MATH_09 = Opcode('TAK_MATH_09', 0x10039000, (), (('a', 'number'), ('b', 'number')), True, {'tak': Behaviour('runs', 2, True)}, 'Shifts left.', precedence=5)
TAK_MATH_0A = Opcode('TAK_MATH_0A', 0x1003A000, (), (('a', 'number'), ('b', 'number')), True, {'tak': Behaviour('runs', 2, True)}, 'Shifts right, keeping the sign.', precedence=5)
TAK_MATH_0B = Opcode('TAK_MATH_0B', 0x1003B000, (), (('a', 'number'), ('b', 'number')), True, {'tak': Behaviour('runs', 2, True)}, 'The remainder of a division, with the sign of the dividend.', precedence=50)
LESS_THAN = Opcode('LESS_THAN', 0x10051000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if the first value is smaller, else 0.', precedence=32)
LESS_OR_EQUAL = Opcode('LESS_OR_EQUAL', 0x10052000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if the first value is not larger, else 0.', precedence=32)
GREATER_THAN = Opcode('GREATER_THAN', 0x10053000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if the first value is larger, else 0.', precedence=32)
GREATER_EQUAL = Opcode('GREATER_EQUAL', 0x10054000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if the first value is not smaller, else 0.', precedence=32)
EQUAL = Opcode('EQUAL', 0x10055000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if the values are equal, else 0.', precedence=30)
NOT_EQUAL = Opcode('NOT_EQUAL', 0x10056000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if the values differ, else 0.', precedence=30)
LOGICAL_AND = Opcode('LOGICAL_AND', 0x10057000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if neither value is 0, else 0. Both sides are always evaluated.', precedence=14, associative=True)
LOGICAL_OR = Opcode('LOGICAL_OR', 0x10058000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, '1 if either value is not 0, else 0. Both sides are always evaluated.', precedence=10, associative=True)
XOR_ALT = Opcode('XOR_ALT', 0x10059000, (), (('a', 'number'), ('b', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True, note='Logical: it gives 0 or 1.'), 'spring106': Behaviour('runs', 2, True, note='Logical: it gives 0 or 1.')}, 'A second exclusive or, which works on bits in TA and Kingdoms.', precedence=8)
LOGICAL_NOT = Opcode('LOGICAL_NOT', 0x1005A000, (), (('a', 'number'),), True, {'ta': Behaviour('runs', 1, True), 'tak': Behaviour('runs', 1, True), 'spring': Behaviour('runs', 1, True), 'spring106': Behaviour('runs', 1, True)}, '1 if the value is 0, else 0.')
RAND = Opcode('RAND', 0x10041000, (), (('low', 'number'), ('high', 'number')), True, {'ta': Behaviour('runs', 2, True), 'tak': Behaviour('runs', 2, True), 'spring': Behaviour('runs', 2, True), 'spring106': Behaviour('runs', 2, True)}, 'A random number from low to high, both included.', does='rand', lua='math.random({low}, {high})')
GET_UNIT_VALUE = Opcode('GET_UNIT_VALUE', 0x10042000, (), (('port', 'port'),), True, {'ta': Behaviour('runs', 1, True), 'tak': Behaviour('runs', 1, True), 'spring': Behaviour('runs', 1, True), 'spring106': Behaviour('runs', 1, True)}, 'Reads a port.', access='get', lua='GetUnitValue({port})')
GET = Opcode('GET', 0x10043000, (), (('port', 'port'), ('a', 'number'), ('b', 'number'), ('c', 'number'), ('d', 'number')), True, {'ta': Behaviour('runs', 5, True), 'tak': Behaviour('runs', 5, True), 'spring': Behaviour('runs', 5, True), 'spring106': Behaviour('runs', 5, True)}, 'Reads a port that takes arguments; those left out are 0.', access='get')
IS_CARRYING_UNIT = Opcode('IS_CARRYING_UNIT', 0x10044000, (), (('unit', 'number'),), True, {'ta': Behaviour('runs', 1, True), 'tak': Behaviour('runs', 1, True, note='Its meaning is not confirmed.')}, '1 if this unit carries the given one, else 0.', does='is_carrying')
CARRIER_UNIT_ID = Opcode('CARRIER_UNIT_ID', 0x10045000, (), (), True, {'ta': Behaviour('runs', 0, True), 'tak': Behaviour('runs', 0, True, note='Its meaning is not confirmed.')}, 'The id of the unit that carries this one, or 0.', does='effect')
START_SCRIPT = Opcode('START_SCRIPT', 0x10061000, ('script', 'count'), (('arguments', 'list'),), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False, note='The new thread receives the arguments in reverse order.'), 'spring106': Behaviour('runs', 0, False, note='The new thread receives the arguments in reverse order.')}, 'Starts a script as a new thread, which inherits the signal mask.', flow='start', lua='StartThread({script}, {arguments})')
CALL_SCRIPT = Opcode('CALL_SCRIPT', 0x10062000, ('script', 'count'), (('arguments', 'list'),), False, {'ta': Behaviour('runs', 0, False, note='The callee takes a thread slot of its own.'), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False, note='A script named lua_* is called in Lua instead.'), 'spring106': Behaviour('runs', 0, False, note='A script named lua_* is called in Lua instead.')}, 'Runs a script and waits for its end; its result is dropped.', flow='call')
REAL_CALL = Opcode('REAL_CALL', 0x10062001, ('script', 'count'), (('arguments', 'list'),), False, {'spring': Behaviour('runs', 0, False), 'spring106': Behaviour('runs', 0, False)}, 'What Spring turns CALL_SCRIPT into, in memory, for an ordinary script.', flow='call', since={'spring': '0.75'})
LUA_CALL = Opcode('LUA_CALL', 0x10062002, ('script', 'count'), (('arguments', 'list'),), False, {'spring': Behaviour('runs', 0, False), 'spring106': Behaviour('runs', 0, False)}, 'What Spring turns CALL_SCRIPT into, in memory, for a Lua function.', does='call_lua', since={'spring': '0.75'})
BATCH_LUA = Opcode('BATCH_LUA', 0x10062004, ('script', 'count'), (('arguments', 'list'),), False, {'spring': Behaviour('runs', 0, False)}, 'Queues a call of an unsynced Lua function for the end of the tick.', does='call_lua', lua='callGadget({script}, {arguments})', since={'spring': '2025.06.02'})
DISCARD_CALL = Opcode('DISCARD_CALL', 0x10063000, ('value', 'count'), (('arguments', 'list'),), False, {'ta': Behaviour('ignored', 0, False, note='More than four arguments overrun a buffer.', most_arguments=4), 'tak': Behaviour('ignored', 0, False)}, 'Drops its arguments and calls nothing.', does='discard')
JUMP = Opcode('JUMP', 0x10064000, ('label',), (), False, {'ta': Behaviour('runs', 0, False), 'tak': Behaviour('runs', 0, False), 'spring': Behaviour('runs', 0, False), 'spring106': Behaviour('runs', 0, False)}, 'Continues at a word index, counted from the start of the code.', flow='jump')
RETURN = Opcode('RETURN', 0x10065000, (), (('result', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Ends the script with a result.', flow='return')
JUMP_IF_FALSE = Opcode('JUMP_IF_FALSE', 0x10066000, ('label',), (('condition', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Jumps if the value is 0.', flow='branch', jumps_if='zero')
SIGNAL = Opcode('SIGNAL', 0x10067000, (), (('mask', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Ends every thread of the unit whose mask shares a bit with this one, the sender too.', does='signal', lua='Signal({mask})')
SET_SIGNAL_MASK = Opcode('SET_SIGNAL_MASK', 0x10068000, (), (('mask', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Chooses the signals that end this thread.', does='set_mask', lua='SetSignalMask({mask})')
SIGNATURE_LUA = Opcode('SIGNATURE_LUA', 0x10090000, (), (), False, {'spring': Behaviour('runs', 0, False)}, 'Marks a script as the stub of a Lua function, and ends a thread that runs it.', flow='return', since={'spring': '2025.06.02'})
EXPLODE = Opcode('EXPLODE', 0x10071000, ('piece',), (('flags', 'explode'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Throws a copy of a piece off the unit, or draws an explosion at it.', does='explode', lua='Explode({piece}, {flags})')
PLAY_SOUND = Opcode('PLAY_SOUND', 0x10072000, ('sound',), (('volume', 'number'),), True, {'tak': Behaviour('runs', 1, True, note='The operand is a priority.'), 'spring': Behaviour('runs', 1, False, note='It pushes nothing, so the pop that Scriptor adds removes a live value.'), 'spring106': Behaviour('runs', 1, False, note='It pushes nothing, so the pop that Scriptor adds removes a live value.')}, 'Plays an entry of the sound table, which only version 6 has.', does='effect', lua='playSound({sound}, {volume})')
MISSION_COMMAND = Opcode('MISSION_COMMAND', 0x10073000, ('sound', 'count'), (('arguments', 'list'),), True, {'tak': Behaviour('runs', 0, True)}, 'Runs a command, kept in the sound table, from a mission script.', does='effect')
TAK_OP_74 = Opcode('TAK_OP_74', 0x10074000, ('value', 'value'), (), False, {'tak': Behaviour('runs', 0, False, note='Its stack effect is not confirmed.')}, 'Kingdoms dispatches it; its meaning is unknown.')
TAK_OP_75 = Opcode('TAK_OP_75', 0x10075000, ('value',), (), False, {'tak': Behaviour('runs', 0, False, note='Its stack effect is not confirmed.')}, 'Kingdoms dispatches it; its meaning is unknown.')
SET_VALUE = Opcode('SET_VALUE', 0x10082000, (), (('port', 'port'), ('value', 'number')), False, {'ta': Behaviour('runs', 2, False), 'tak': Behaviour('runs', 2, False), 'spring': Behaviour('runs', 2, False), 'spring106': Behaviour('runs', 2, False)}, 'Writes a port.', access='set', lua='SetUnitValue({port}, {value})')
ATTACH_UNIT = Opcode('ATTACH_UNIT', 0x10083000, (), (('unit', 'number'), ('piece', 'piece'), ('mode', 'number')), False, {'ta': Behaviour('runs', 3, False, note='The low two bits of mode set how the cargo moves.'), 'tak': Behaviour('runs', 3, False), 'spring': Behaviour('runs', 3, False), 'spring106': Behaviour('runs', 3, False)}, 'Makes a unit ride on a piece, or hides it inside if the piece is -1.', does='attach', lua='Spring.UnitScript.AttachUnit({piece}, {unit})')
DROP_UNIT = Opcode('DROP_UNIT', 0x10084000, (), (('unit', 'number'),), False, {'ta': Behaviour('runs', 1, False), 'tak': Behaviour('runs', 1, False), 'spring': Behaviour('runs', 1, False), 'spring106': Behaviour('runs', 1, False)}, 'Releases a carried unit.', does='drop', lua='Spring.UnitScript.DropUnit({unit})')

OPCODES: dict[str, Opcode] = {
    "MOVE": MOVE,
    "TURN": TURN,
    "SPIN": SPIN,
    "STOP_SPIN": STOP_SPIN,
    "SHOW": SHOW,
    "HIDE": HIDE,
    "CACHE": CACHE,
    "DONT_CACHE": DONT_CACHE,
    "PIECE_OP_09": PIECE_OP_09,
    "DONT_SHADOW": DONT_SHADOW,
    "MOVE_NOW": MOVE_NOW,
    "TURN_NOW": TURN_NOW,
    "SHADE": SHADE,
    "DONT_SHADE": DONT_SHADE,
    "EMIT_SFX": EMIT_SFX,
    "SCALE": SCALE,
    "SCALE_NOW": SCALE_NOW,
    "WAIT_FOR_TURN": WAIT_FOR_TURN,
    "WAIT_FOR_MOVE": WAIT_FOR_MOVE,
    "WAIT_SCALE": WAIT_SCALE,
    "SLEEP": SLEEP,
    "PUSH_CONST": PUSH_CONST,
    "PUSH_LOCAL": PUSH_LOCAL,
    "PUSH_STATIC": PUSH_STATIC,
    "PUSH_IMM": PUSH_IMM,
    "STACK_ALLOC": STACK_ALLOC,
    "POP_LOCAL": POP_LOCAL,
    "POP_STATIC": POP_STATIC,
    "POP_IMM": POP_IMM,
    "POP_STACK": POP_STACK,
    "ADD": ADD,
    "SUB": SUB,
    "MUL": MUL,
    "DIV": DIV,
    "SPRING_MOD": SPRING_MOD,
    "BITWISE_AND": BITWISE_AND,
    "BITWISE_OR": BITWISE_OR,
    "XOR": XOR,
    "NOT": NOT,
    "TAK_MATH_09": TAK_MATH_09,
    "TAK_MATH_0A": TAK_MATH_0A,
    "TAK_MATH_0B": TAK_MATH_0B,
    "LESS_THAN": LESS_THAN,
    "LESS_OR_EQUAL": LESS_OR_EQUAL,
    "GREATER_THAN": GREATER_THAN,
    "GREATER_EQUAL": GREATER_EQUAL,
    "EQUAL": EQUAL,
    "NOT_EQUAL": NOT_EQUAL,
    "LOGICAL_AND": LOGICAL_AND,
    "LOGICAL_OR": LOGICAL_OR,
    "XOR_ALT": XOR_ALT,
    "LOGICAL_NOT": LOGICAL_NOT,
    "RAND": RAND,
    "GET_UNIT_VALUE": GET_UNIT_VALUE,
    "GET": GET,
    "IS_CARRYING_UNIT": IS_CARRYING_UNIT,
    "CARRIER_UNIT_ID": CARRIER_UNIT_ID,
    "START_SCRIPT": START_SCRIPT,
    "CALL_SCRIPT": CALL_SCRIPT,
    "REAL_CALL": REAL_CALL,
    "LUA_CALL": LUA_CALL,
    "BATCH_LUA": BATCH_LUA,
    "DISCARD_CALL": DISCARD_CALL,
    "JUMP": JUMP,
    "RETURN": RETURN,
    "JUMP_IF_FALSE": JUMP_IF_FALSE,
    "SIGNAL": SIGNAL,
    "SET_SIGNAL_MASK": SET_SIGNAL_MASK,
    "SIGNATURE_LUA": SIGNATURE_LUA,
    "EXPLODE": EXPLODE,
    "PLAY_SOUND": PLAY_SOUND,
    "MISSION_COMMAND": MISSION_COMMAND,
    "TAK_OP_74": TAK_OP_74,
    "TAK_OP_75": TAK_OP_75,
    "SET_VALUE": SET_VALUE,
    "ATTACH_UNIT": ATTACH_UNIT,
    "DROP_UNIT": DROP_UNIT,
}
