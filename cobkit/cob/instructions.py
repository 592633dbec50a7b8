"""This module reads single instructions, and says what each engine does with their words."""

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine, Opcode
from cobkit.cob.words import ALL_BITS as ALL_BITS
from cobkit.cob.words import wrap as wrap
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.decoder import BY_WORD, decode, masked

AXES = ("x-axis", "y-axis", "z-axis")


class Instruction(NamedTuple):
    """An Instruction is one opcode with the operands that follow it."""

    position: int
    """This is a word index into the code."""
    word: int
    opcode: Opcode | None
    """This is None for a word that no engine runs, and for an instruction that is cut short."""
    operands: tuple[int, ...] = ()

    @property
    def mnemonic(self) -> str:
        """Returns its name in a listing."""
        return mnemonic(self.word, self.opcode)


def mnemonic(word: int, opcode: Opcode | None) -> str:
    """Returns the name of a word in a listing. It includes the word itself where that is not the opcode's own."""
    if opcode is None:
        return f"UNKNOWN_0x{word & ALL_BITS:08X}"
    return opcode.name if word == opcode.word else f"{opcode.name}@0x{word & ALL_BITS:08X}"


def decode_all(words: tuple[int, ...], base: int = 0) -> Iterator[Instruction]:
    """Yields the instructions in some words, of which the first is at the position `base`."""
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
    """Returns what an engine runs for a word, or None if the word ends the thread."""
    opcode = BY_WORD.get(word) if engine.mask == ALL_BITS else masked(word)
    return opcode if opcode and engine.name in opcode.engines else None


def pushes(opcode: Opcode, engine: str) -> bool:
    """Tells whether an opcode leaves a value on the stack, on an engine."""
    return opcode.engines.get(engine, opcode).pushes


def compute(opcode: Opcode, engine: str, *operands: int) -> int | None:
    """Returns the result of an operator, or None if the opcode is no operator or divides by zero."""
    by_engine = ARITHMETIC.get(opcode.name)
    try:
        return wrap(by_engine.get(engine, by_engine[""])(*operands)) if by_engine else None
    except ZeroDivisionError:
        return None
