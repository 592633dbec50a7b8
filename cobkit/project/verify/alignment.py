"""This module lays object code, whose scaled constants are still text, over a binary."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

from cobkit.base.light_typing import Any, NamedTuple
from cobkit.cob.container import Cob
from cobkit.cob.words import Words, words_between, words_of
from cobkit.compiler.values import constants_beside
from cobkit.generated.decoder import BY_WORD

_JUMPS = {word for word, opcode in BY_WORD.items() if "label" in opcode.inline}
_RETURNS = {word for word, opcode in BY_WORD.items() if opcode.flow == "return"}
_tables = attrgetter("version", "piece_names", "sound_names", "static_count", "script_names")


class Alignment(NamedTuple):
    """An alignment shows that a binary has the same code as a source, at some scales."""

    constants: list[tuple[Any, int]]
    """This has each distinct constant, with a value that the binary has in its place."""
    data: dict[int, int]
    """This counts the binary's words that nothing runs, by the position in the code that they stand before."""


def has_same_tables(own: Cob, binary: Cob) -> bool:
    """Tells whether two binaries have the same names and counts. No dialect changes these."""
    return _tables(own) == _tables(binary)


def align(code: Sequence[Any], own: Cob, binary: Cob) -> Alignment | None:
    """Returns None if more differs than the constants and unreachable data. `own` has the binary's tables."""
    data: dict[int, int] = {}
    if own.scripts != binary.scripts or len(code) != len(binary.code) // 4:
        data = _data(code, own, binary)
        if not data:
            return None
    words = words_of(binary.code)
    constants = constants_beside(tuple(_with_data(code, data, words) if data else code), words)
    return None if constants is None else Alignment(constants, data)


def _data(code: Sequence[Any], own: Cob, binary: Cob) -> dict[int, int]:
    """Counts the data after each script's last return. The result is empty if anything else is extra."""
    words = words_of(binary.code)
    entries = {(mine.entry, theirs.entry) for mine, theirs in zip(own.scripts, binary.scripts)}
    data: dict[int, int] = {}
    shift = 0
    for mine, theirs in sorted({*entries, (len(code), len(words))}):
        extra = theirs - mine - shift
        if extra:
            is_inside = extra > 0 and 0 < mine <= len(code) and theirs <= len(words) and mine not in data
            if not is_inside or code[mine - 1] not in _RETURNS or words[mine + shift] in BY_WORD:
                return {}
            data[mine] = extra
            shift += extra
    # Two scripts that share an entry here must share one there.
    return data if len(entries) == len(dict(entries)) else {}


def _with_data(code: Sequence[Any], data: dict[int, int], words: Words) -> list[Any]:
    """Jumps move with the code, so one that would land in the data makes a difference."""
    from bisect import bisect_right
    from itertools import accumulate

    starts, shifts = list(data), list(accumulate(data.values(), initial=0))
    moved = list(code)
    for at in [at for at, word in enumerate(code[:-1], 1) if word in _JUMPS and isinstance(code[at], int)]:
        moved[at] += shifts[bisect_right(starts, code[at])]
    padded: list[Any] = []
    for before, start in zip([0, *starts], starts):
        padded += moved[before:start]
        padded += words_between(words, len(padded), len(padded) + data[start])
    return padded + moved[starts[-1] :]
