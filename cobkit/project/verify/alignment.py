"""Lays a unit's code, whose constants are still text, over a binary."""

from __future__ import annotations

from cobkit.base.light_typing import Any, NamedTuple
from cobkit.cob.container import Cob
from cobkit.compiler.unit import Compilation
from cobkit.generated.decoder import BY_WORD

_JUMPS = {word for word, opcode in BY_WORD.items() if "label" in opcode.inline}
_RETURNS = {word for word, opcode in BY_WORD.items() if opcode.flow == "return"}


class Alignment(NamedTuple):
    constants: list[tuple[Any, int]]
    """Each distinct constant with a value that the binary has in its place."""
    data: dict[int, int]
    """How many words that nothing runs the binary has, by the position in the code that they precede."""


def outline(unit: Compilation) -> Cob:
    """Its tables, with blank code."""
    return unit.emitter.builder.finish(unit.emitter.version, [0] * len(unit.emitter.code))


def has_same_tables(own: Cob, binary: Cob) -> bool:
    """No dialect changes these."""
    return all(
        getattr(own, field) == getattr(binary, field)
        for field in ("version", "piece_names", "sound_names", "static_count", "script_names")
    )


def align(code: list[Any], own: Cob, binary: Cob) -> Alignment | None:
    """None if more differs than the constants and unreachable data. `own` has the same tables as the binary."""
    words = binary.words
    data: dict[int, int] = {}
    if own.scripts != binary.scripts or len(code) != len(words):
        data = _data(code, own, binary, words)
        if not data:
            return None
        code = _with_data(code, data, words)
    constants = [pair for pair in set(zip(code, words)) if pair[0] != pair[1]]
    return None if any([isinstance(word, int) for word, _ in constants]) else Alignment(constants, data)


def _data(code: list[Any], own: Cob, binary: Cob, words: tuple[int, ...]) -> dict[int, int]:
    """Data follows a script's last return, and starts with a word that is no opcode. Empty if more is extra."""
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


def _with_data(code: list[Any], data: dict[int, int], words: tuple[int, ...]) -> list[Any]:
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
        padded += words[len(padded) : len(padded) + data[start]]
    return padded + moved[starts[-1] :]
