# Generated from spec/ by codegen/templates/cobkit/generated/decoder.py.jinja. Do not edit.
"""This module finds the opcode of a word."""

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Opcode
from cobkit.generated import opcodes

TABLE_SIZE: Final = 175
"""No two opcodes have the same remainder by this number, so a list of this length can find any of them."""

BY_WORD: dict[int, Opcode] = {opcode.word: opcode for opcode in opcodes.OPCODES.values()}

_VARIANTS = frozenset(['SPRING_MOD', 'REAL_CALL', 'LUA_CALL', 'BATCH_LUA'])


def masked(word: int) -> Opcode | None:
    """Returns the opcode that an engine runs for a word, if that engine ignores some of the bits."""
    opcode = BY_WORD.get(word & 0x100FF007)
    if opcode and opcode.name not in _VARIANTS:
        return opcode
    opcode = BY_WORD.get(word & 0x100FF000)
    if opcode and opcode.name not in _VARIANTS:
        return opcode
    return None


def decode(word: int) -> Opcode | None:
    """Returns the opcode that gives a word its name and its length."""
    return BY_WORD.get(word) or masked(word)
