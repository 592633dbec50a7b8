"""This module compares the opcodes of two binaries roughly, to guess which compiler built one of them."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.cob.container import Cob
from cobkit.generated.decoder import BY_WORD, TABLE_SIZE
from cobkit.generated.opcodes import RETURN

_OPERATORS: Final = [word for word, opcode in BY_WORD.items() if opcode.pops and opcode.pushes]
_LOWEST: Final[int] = min(BY_WORD)


def may_be_folded(binary: Cob, own: Cob) -> bool:
    """Tells whether a binary has fewer operators, or more returns, than its source has in the default dialect."""
    surplus = [0] * TABLE_SIZE
    for word in _opcodes_in(binary.words):
        surplus[word % TABLE_SIZE] += 1
    for word in _opcodes_in(own.words):
        surplus[word % TABLE_SIZE] -= 1
    return any(surplus[word % TABLE_SIZE] < 0 for word in _OPERATORS) or surplus[RETURN.word % TABLE_SIZE] > 0


def opcodes_by_script(cob: Cob) -> dict[str, list[int]]:
    """Returns the words of each script that look like opcodes."""
    words = cob.words
    scripts = sorted(cob.scripts, key=lambda script: script.entry)
    ends = [*[script.entry for script in scripts[1:]], len(words)]
    return {script.name: _opcodes_in(words[script.entry : end]) for script, end in zip(scripts, ends)}


def dissimilarity(own: Cob, theirs: dict[str, list[int]]) -> tuple[int, int]:
    """Returns how many scripts have other opcodes than another binary's, and by how many their lengths differ."""
    pairs = [(mine, theirs[name]) for name, mine in opcodes_by_script(own).items() if name in theirs]
    return sum([mine != other for mine, other in pairs]), sum([abs(len(mine) - len(other)) for mine, other in pairs])


def _opcodes_in(words: tuple[int, ...]) -> list[int]:
    return [word for word in words if word >= _LOWEST and word in BY_WORD]
