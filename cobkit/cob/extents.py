"""This module finds where the code of each script starts and ends."""

# native: cob

from __future__ import annotations

from cobkit.cob.decoder import ODD, Decoder
from cobkit.cob.words import Words


def script_extents(entries: list[int], size: int) -> list[tuple[int, int, list[int]]]:
    """Divides `size` words of code at the entry points, and returns (start, end, the scripts that enter there).

    No script enters the code before the first entry. A script whose entry lies outside the code is left out.
    """
    extents: list[tuple[int, int, list[int]]] = []
    start = 0
    entering: list[int] = []
    for number in code_order(entries):
        entry = entries[number]
        if entry > size:
            break
        if entry > start:
            extents.append((start, entry, entering))
            start = entry
            entering = []
        entering.append(number)
    if size or entering:
        extents.append((start, size, entering))
    return extents


def code_order(entries: list[int]) -> list[int]:
    """Returns the numbers of the scripts with these entry points, in the order of their code."""
    order = list(range(len(entries)))
    for number in range(1, len(entries)):
        if entries[number] < entries[number - 1]:
            return sorted(order, key=entries.__getitem__)
    return order


def data_start(decoder: Decoder, words: Words, start: int, end: int) -> int:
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
