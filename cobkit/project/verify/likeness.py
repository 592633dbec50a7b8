"""This module compares the opcodes of two binaries roughly, to guess which compiler built one of them."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.cob.container import Cob
from cobkit.cob.words import Words, words_of
from cobkit.generated.decoder import BY_WORD, TABLE_SIZE
from cobkit.generated.opcodes import RETURN

_OPERATORS: Final = [word for word, opcode in BY_WORD.items() if opcode.pops and opcode.pushes]
_SLOTS: Final[int] = TABLE_SIZE
_BY_SLOT: Final = {word % _SLOTS: word for word in BY_WORD}
_OPCODES: Final[list[int]] = [_BY_SLOT.get(slot, slot + 1) for slot in range(_SLOTS)]
"""A word is an opcode if this has it at its remainder. An empty slot has a number with another remainder."""


def may_be_folded(binary: Cob, own: Cob) -> bool:
    """Tells whether a binary has fewer operators, or more returns, than its source has in the default dialect."""
    theirs, ours = _counts(words_of(binary.code)), _counts(words_of(own.code))
    returns = RETURN.word % _SLOTS
    return any(theirs[word % _SLOTS] < ours[word % _SLOTS] for word in _OPERATORS) or theirs[returns] > ours[returns]


def opcodes_by_script(cob: Cob) -> dict[str, list[int]]:
    """Returns a small number for each word of each script that looks like an opcode."""
    words = words_of(cob.code)
    scripts = sorted(cob.scripts, key=lambda script: script.entry)
    ends = [*[script.entry for script in scripts[1:]], len(words)]
    return {script.name: _slots_in(words, script.entry, end) for script, end in zip(scripts, ends)}


def dissimilarity(own: Cob, theirs: dict[str, list[int]]) -> tuple[int, int]:
    """Returns how many scripts have other opcodes than another binary's, and by how many their lengths differ."""
    pairs = [(mine, theirs[name]) for name, mine in opcodes_by_script(own).items() if name in theirs]
    return sum([mine != other for mine, other in pairs]), sum([abs(len(mine) - len(other)) for mine, other in pairs])


def _counts(words: Words) -> list[int]:
    counts = [0] * _SLOTS
    for slot in _slots_in(words, 0, len(words)):
        counts[slot] += 1
    return counts


def _slots_in(words: Words, start: int, end: int) -> list[int]:
    slots = []
    for position in range(max(start, 0), min(end, len(words))):
        word = words[position]
        if _OPCODES[word % _SLOTS] == word:
            slots.append(word % _SLOTS)
    return slots
