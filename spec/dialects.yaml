# How each compiler turns BOS into code. spec/schema/dialects.yaml explains the fields.
- name: standard
  title: cobkit
  linear_scale: 163840
  angular_scale: 182
  rounding: truncate
  fractions: truncate
  octal: true
  bare_return: {4: alloc, 6: alloc}
  final_return: {4: zero, 6: alloc}
  adds_return: if_reached
  substitutes: true
  own_headers_first: true
  compare_with: [scriptor, bar15]
  groups_like: scriptor
  doc: >-
    C precedence, every script returns, nothing miscompiled. It gives Scriptor's bytes wherever
    Scriptor is right, and warns where Scriptor or BARScriptCompiler would give a line another meaning.

- name: scriptor
  title: Scriptor
  like: standard
  adds_return: unless_file_ends_in_one
  substitutes: false
  levels: {"<": 30, "<=": 30, ">": 30, ">=": 30, ">?": 30, ">=?": 30, "?": 20, "&": 20, "&&": 10, "and": 10, "????": 5}
  lacks: ["%", "^", "^^", "xor", "~"]
  faults:
    [single_pop, greedy_get, pending_not, jumps_by_depth, continue_skips_step, always_pops, strtol, open_ending,
     allocates_in_place, skips_odd_text]
  compare_with: [standard]
  doc: Scriptor's bytes, faults included.

- name: descriptor
  title: Scriptor
  like: scriptor
  rounding: nearest
  doc: For sources that DeScriptor wrote. As scriptor, but `[x]` and `<x>` round to the nearest integer.

- name: bos2cob
  title: bos2cob
  like: standard
  linear_scale: 65536
  fractions: even
  octal: false
  bare_return: {4: zero, 6: zero}
  final_return: {4: zero, 6: zero}
  adds_return: unless_script_ends_in_one
  substitutes: false
  own_headers_first: false
  lacks: ["?", "??", "???", "????", ">?", ">=?", "~"]
  respell: {"dont-shadow {piece}": DONT_SHADE}
  faults: [empty_script_drops_slots, keeps_unread_operands, allocates_in_place, skips_odd_text]
  compare_with: [standard]
  doc: The bytes of bos2cob, and of BARScriptCompiler before 1.3 with `--dontfold`, faults included.

- name: bar
  title: BARScriptCompiler before 1.3
  like: bos2cob
  rounding: even
  folds: leading_literals
  doc: The bytes of BARScriptCompiler before 1.3, which folds constants in floating point and ignores precedence.

- name: bar15
  title: BARScriptCompiler
  like: bos2cob
  fractions: truncate
  folds: integer_runs
  is_current: true
  doc: The bytes of BARScriptCompiler 1.3 to 1.5, which folds constants and sums of pieces in integers, faults included.

- name: bar16
  title: BARScriptCompiler 1.6
  like: bar15
  adds_return: unless_last_statement_is_one
  doc: As bar15, but a script gets a return unless its last statement is one, as in BARScriptCompiler 1.6.

- name: kbot
  title: kbot
  like: standard
  first_line: "// Decompiled from COB bytecode;"
  angular_scale: 65536/360
  rounding: exact
  octal: false
  bare_return: {4: nothing, 6: alloc}
  adds_return: unless_script_ends_in_one
  substitutes: false
  levels: {"xor": 12}
  folds: explode_flags
  decompiled: true
  faults: [always_pops, allocates_in_place, skips_odd_text]
  compare_with: []
  doc: For text that kbot's decompiler wrote, which its first line tells.

- name: kbot-legacy
  title: kbot
  like: kbot
  first_line: "// Decompiled from COB bytecode"
  angular_scale: 1
  respell:
    "{a} % {b}": XOR
    "~{b}": TAK_MATH_0A
    "__tak_math_09({b})": TAK_MATH_09
    "__tak_math_0b({b})": TAK_MATH_0B
  caution: this text comes from an old kbot, whose decompiler loses `else`; decompile the .cob again if you have it
  doc: For text from older versions of kbot, where `<n>` is the plain integer n and `else` may have been lost.
