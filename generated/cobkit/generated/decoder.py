# Generated from spec/ by codegen/templates/cobkit/generated/decoder.py.jinja. Do not edit.
"""From words to opcodes."""

from cobkit.generated import opcodes
from cobkit.base.spec_types import Opcode

BY_WORD: dict[int, Opcode] = {opcode.word: opcode for opcode in opcodes.OPCODES.values()}

_VARIANTS = frozenset(['SPRING_MOD', 'REAL_CALL', 'LUA_CALL', 'BATCH_LUA'])


def masked(word: int) -> Opcode | None:
    """What an engine that ignores some bits of a word takes it for."""
    opcode = BY_WORD.get(word & 0x100FF007)
    if opcode and opcode.name not in _VARIANTS:
        return opcode
    opcode = BY_WORD.get(word & 0x100FF000)
    if opcode and opcode.name not in _VARIANTS:
        return opcode
    return None


def decode(word: int) -> Opcode | None:
    """The opcode that gives a word its name and its length."""
    return BY_WORD.get(word) or masked(word)
