"""Single instructions, and what each engine makes of their words."""

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine, Opcode
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.decoder import BY_WORD, decode, masked

AXES = ("x-axis", "y-axis", "z-axis")
ALL_BITS = 0xFFFFFFFF


class Instruction(NamedTuple):
    position: int
    """A word index into the code."""
    word: int
    opcode: Opcode | None
    """None for a word that no engine runs, and for an instruction that is cut short."""
    operands: tuple[int, ...] = ()

    @property
    def mnemonic(self) -> str:
        return mnemonic(self.word, self.opcode)


def mnemonic(word: int, opcode: Opcode | None) -> str:
    if opcode is None:
        return f"UNKNOWN_0x{word & ALL_BITS:08X}"
    return opcode.name if word == opcode.word else f"{opcode.name}@0x{word & ALL_BITS:08X}"


def decode_all(words: tuple[int, ...], base: int = 0) -> Iterator[Instruction]:
    at = 0
    while at < len(words):
        opcode = decode(words[at])
        end = at + 1 + len(opcode.inline) if opcode else at + 1
        if end > len(words):
            yield from (Instruction(base + rest, words[rest], None) for rest in range(at, len(words)))
            return
        yield Instruction(base + at, words[at], opcode, words[at + 1 : end])
        at = end


def executed(word: int, engine: Engine) -> Opcode | None:
    """What an engine runs for a word; None if the word ends the thread."""
    opcode = BY_WORD.get(word) if engine.mask == ALL_BITS else masked(word)
    return opcode if opcode and engine.name in opcode.engines else None


def pushes(opcode: Opcode, engine: str) -> bool:
    return opcode.engines.get(engine, opcode).pushes


def wrap(value: int) -> int:
    """To a signed 32-bit word."""
    return ((value + 0x80000000) & ALL_BITS) - 0x80000000


def compute(opcode: Opcode, engine: str, *operands: int) -> int | None:
    """The result of an operator; None if it is none, or divides by zero."""
    by_engine = ARITHMETIC.get(opcode.name)
    try:
        return wrap(by_engine.get(engine, by_engine[""])(*operands)) if by_engine else None
    except ZeroDivisionError:
        return None
