# Generated from spec/ by codegen/templates/cobkit/generated/availability.py.jinja. Do not edit.
"""What each engine lacks, for the compiler's checks and for lint."""

MISSING_WORDS: dict[str, frozenset[int]] = {
    "ta": frozenset([
        0x100A0000,  # SCALE
        0x100A1000,  # SCALE_NOW
        0x100A2000,  # WAIT_SCALE
        0x10021000,  # PUSH_IMM
        0x10023000,  # POP_IMM
        0x10034001,  # SPRING_MOD
        0x10039000,  # TAK_MATH_09
        0x1003A000,  # TAK_MATH_0A
        0x1003B000,  # TAK_MATH_0B
        0x10062001,  # REAL_CALL
        0x10062002,  # LUA_CALL
        0x10062004,  # BATCH_LUA
        0x10090000,  # SIGNATURE_LUA
        0x10072000,  # PLAY_SOUND
        0x10073000,  # MISSION_COMMAND
        0x10074000,  # TAK_OP_74
        0x10075000,  # TAK_OP_75
    ]),
    "tak": frozenset([
        0x100A0000,  # SCALE
        0x100A1000,  # SCALE_NOW
        0x100A2000,  # WAIT_SCALE
        0x10021000,  # PUSH_IMM
        0x10023000,  # POP_IMM
        0x10034001,  # SPRING_MOD
        0x10062001,  # REAL_CALL
        0x10062002,  # LUA_CALL
        0x10062004,  # BATCH_LUA
        0x10090000,  # SIGNATURE_LUA
    ]),
    "spring": frozenset([
        0x10009000,  # PIECE_OP_09
        0x1000A000,  # DONT_SHADOW
        0x10021000,  # PUSH_IMM
        0x10023000,  # POP_IMM
        0x10039000,  # TAK_MATH_09
        0x1003A000,  # TAK_MATH_0A
        0x1003B000,  # TAK_MATH_0B
        0x10044000,  # IS_CARRYING_UNIT
        0x10045000,  # CARRIER_UNIT_ID
        0x10063000,  # DISCARD_CALL
        0x10073000,  # MISSION_COMMAND
        0x10074000,  # TAK_OP_74
        0x10075000,  # TAK_OP_75
    ]),
    "spring106": frozenset([
        0x10009000,  # PIECE_OP_09
        0x1000A000,  # DONT_SHADOW
        0x100A0000,  # SCALE
        0x100A1000,  # SCALE_NOW
        0x100A2000,  # WAIT_SCALE
        0x10021000,  # PUSH_IMM
        0x10023000,  # POP_IMM
        0x10039000,  # TAK_MATH_09
        0x1003A000,  # TAK_MATH_0A
        0x1003B000,  # TAK_MATH_0B
        0x10044000,  # IS_CARRYING_UNIT
        0x10045000,  # CARRIER_UNIT_ID
        0x10062004,  # BATCH_LUA
        0x10063000,  # DISCARD_CALL
        0x10090000,  # SIGNATURE_LUA
        0x10073000,  # MISSION_COMMAND
        0x10074000,  # TAK_OP_74
        0x10075000,  # TAK_OP_75
    ]),
}
