"""This module finds where the code of each script starts and ends."""

# native: cob

from __future__ import annotations

from cobkit.cob.decoder import ODD, Decoder


def script_extents(entries: list[int], size: int) -> list[tuple[int, int, list[int]]]:
    """Divides `size` words of code at the entry points, and returns (start, end, the scripts that enter there).

    No script enters the code before the first entry. A script whose entry lies outside the code is left out.
    """
    entering: dict[int, list[int]] = {0: []} if size else {}
    for number, entry in enumerate(entries):
        if entry <= size:
            entering.setdefault(entry, []).append(number)
    starts = sorted(entering)
    return [(start, end, entering[start]) for start, end in zip(starts, [*starts[1:], size])]


def data_start(decoder: Decoder, words: tuple[int, ...], start: int, end: int) -> int:
    """Returns where a script's code gives way to data, such as a compiler's banner, or else `end`.

    Data starts at a word that is no opcode, that nothing runs into, and that no jump passes.
    """
    found = end
    furthest = -1
    is_run_into = True
    at = start
    while at < end:
        op = decoder.decode(words[at])
        if op.traits & ODD and not is_run_into and found == end and furthest < at:
            found = at
        if op.label_at and at + op.size <= end and furthest < words[at + op.label_at] < end:
            furthest = words[at + op.label_at]
            if furthest >= found:
                found = end
        is_run_into = op.flow != "return" and op.flow != "jump"
        at += op.size
    return found
