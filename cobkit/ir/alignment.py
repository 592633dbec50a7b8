"""This module finds what two versions of some code have in common."""

# native: code

from __future__ import annotations

from collections.abc import Hashable, Sequence

_MOST_PAIRS = 4_000_000
"""Past this, the middle of a script counts as changed, because finding the shortest edit takes quadratic time."""
_MOST_WITHOUT_HEURISTIC = 500


def common_stretches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int, int]]:
    """Returns where each stretch that both have starts in either, and its length. The first and last are the ends."""
    shortest = min(len(old), len(new))
    start = 0
    while start < shortest and old[start] == new[start]:
        start += 1
    end = 0
    while end < shortest - start and old[-1 - end] == new[-1 - end]:
        end += 1
    one, other = old[start : len(old) - end], new[start : len(new) - end]
    stretches = [(0, 0, start)]
    if 0 < len(one) * len(other) <= _MOST_PAIRS:
        from difflib import SequenceMatcher

        blocks = SequenceMatcher(None, one, other, len(other) > _MOST_WITHOUT_HEURISTIC).get_matching_blocks()
        stretches += [(start + at, start + other_at, size) for at, other_at, size in blocks[:-1]]
    return [*stretches, (len(old) - end, len(new) - end, end)]
