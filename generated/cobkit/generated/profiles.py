# Generated from spec/ by codegen/templates/cobkit/generated/profiles.py.jinja. Do not edit.
"""Engines and dialects; the first of each is the default."""

from cobkit.spec import Dialect, Engine, Meaning

ENGINES: dict[str, Engine] = {
    "ta": Engine('ta', 'TA', 0x100FF000, 'first', {'tak': 'ta-kingdoms-opcode'}, 'Total Annihilation 3.1c.', stack_limit=32, threads=8),
    "tak": Engine('tak', 'Kingdoms', 0x100FF000, 'first', {}, 'Total Annihilation: Kingdoms. That it masks words as TA does is likely but not confirmed.', default_for_version=6, stack_limit=32, threads=16),
    "spring": Engine('spring', 'Spring', 0xFFFFFFFF, 'last', {}, 'Spring and its successor Recoil.', markers=('modinfo.lua', 'modinfo.tdf'), lua_prefix='lua_'),
}

DIALECTS: dict[str, Dialect] = {
    "standard": Dialect('standard', 'cobkit', 163840.0, 182.0, 'truncate', 'truncate', True, {4: 'alloc', 6: 'alloc'}, {4: 'zero', 6: 'alloc'}, 'if_reached', {}, {}, "C precedence, every script returns, nothing miscompiled. It gives Scriptor's bytes wherever Scriptor is right, and warns where Scriptor or BARScriptCompiler would give a line another meaning.", substitutes=True, own_headers_first=True, compare_with=('scriptor', 'bar')),
    "scriptor": Dialect('scriptor', 'Scriptor', 163840.0, 182.0, 'truncate', 'truncate', True, {4: 'alloc', 6: 'alloc'}, {4: 'zero', 6: 'alloc'}, 'unless_file_ends_in_one', {'<': 30, '<=': 30, '>': 30, '>=': 30, '>?': 30, '>=?': 30, '?': 20, '&': 20, '&&': 10, 'and': 10, '????': 5}, {}, "Scriptor's bytes, faults included.", own_headers_first=True, lacks=('%', '^', '^^', 'xor', '~'), faults=('single_pop', 'greedy_get', 'pending_not', 'jumps_by_depth', 'continue_skips_step', 'always_pops', 'strtol', 'open_ending'), compare_with=('standard',)),
    "descriptor": Dialect('descriptor', 'Scriptor', 163840.0, 182.0, 'nearest', 'truncate', True, {4: 'alloc', 6: 'alloc'}, {4: 'zero', 6: 'alloc'}, 'unless_file_ends_in_one', {'<': 30, '<=': 30, '>': 30, '>=': 30, '>?': 30, '>=?': 30, '?': 20, '&': 20, '&&': 10, 'and': 10, '????': 5}, {}, 'For sources that DeScriptor wrote. As scriptor, but `[x]` and `<x>` round to the nearest integer.', own_headers_first=True, lacks=('%', '^', '^^', 'xor', '~'), faults=('single_pop', 'greedy_get', 'pending_not', 'jumps_by_depth', 'continue_skips_step', 'always_pops', 'strtol', 'open_ending'), compare_with=('standard',)),
    "bos2cob": Dialect('bos2cob', 'bos2cob', 65536.0, 182.0, 'truncate', 'even', False, {4: 'zero', 6: 'zero'}, {4: 'zero', 6: 'zero'}, 'unless_script_ends_in_one', {}, {11: Meaning('DONT_SHADE', (), (0,))}, 'The bytes of bos2cob, and of BARScriptCompiler with `--dontfold`, faults included.', lacks=('?', '??', '???', '????', '>?', '>=?', '~'), faults=('empty_script_drops_slots', 'keeps_unread_operands'), compare_with=('standard',)),
    "bar": Dialect('bar', 'BARScriptCompiler', 65536.0, 182.0, 'even', 'even', False, {4: 'zero', 6: 'zero'}, {4: 'zero', 6: 'zero'}, 'unless_script_ends_in_one', {}, {11: Meaning('DONT_SHADE', (), (0,))}, "BARScriptCompiler's bytes at its defaults, with its constant folding, faults included.", lacks=('?', '??', '???', '????', '>?', '>=?', '~'), folds='leading_literals', faults=('empty_script_drops_slots', 'keeps_unread_operands'), compare_with=('standard',)),
    "kbot": Dialect('kbot', 'kbot', 163840.0, 182.04444444444445, 'exact', 'truncate', False, {4: 'nothing', 6: 'alloc'}, {4: 'zero', 6: 'alloc'}, 'if_reached', {'xor': 12}, {}, "For text that kbot's decompiler wrote, which its first line tells.", first_line='// Decompiled from COB bytecode;', own_headers_first=True, folds='explode_flags', decompiled=True, faults=('always_pops',)),
    "kbot-legacy": Dialect('kbot-legacy', 'kbot', 163840.0, 1.0, 'exact', 'truncate', False, {4: 'nothing', 6: 'alloc'}, {4: 'zero', 6: 'alloc'}, 'if_reached', {'xor': 12}, {32: Meaning('XOR', ((0, 'number'), (1, 'number')), ()), 37: Meaning('TAK_MATH_0A', ((0, 'number'),), ()), 88: Meaning('TAK_MATH_09', ((0, 'number'),), ()), 89: Meaning('TAK_MATH_0B', ((0, 'number'),), ())}, 'For text from older versions of kbot, where `<n>` is the plain integer n and `else` may have been lost.', first_line='// Decompiled from COB bytecode', own_headers_first=True, folds='explode_flags', decompiled=True, faults=('always_pops',), caution='this text comes from an old kbot, whose decompiler loses `else`; decompile the .cob again if you have it'),
}

# By opening bracket.
USUAL_SCALES: dict[str, tuple[float, ...]] = {'[': (163840.0, 65536.0, 81920.0), '<': (182.0, 182.044, 182.04444444444445)}
