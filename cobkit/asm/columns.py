"""This module removes the frames, arrows, offsets and words of annotated listings, and of kbot's."""

from __future__ import annotations

import re
from itertools import accumulate

from cobkit.asm.lines import BLANK, ListingLine

_DRAWING = "║│┌└├┬┐┘┤┼─→↑"
_OFFSET = rf"^[ \t{_DRAWING}]*([0-9][0-9A-Fa-f]*|[A-F][0-9A-F]{{3,}}):?[ \t]+(?=[A-Za-z]|0[xX])"


def has_columns(text: str) -> bool:
    """Tells whether a listing may have anything around its instructions."""
    return not text.isascii() or bool(re.search(r"\n[ \t]*[0-9]", text))


def strip_columns(text: str) -> tuple[list[str], list[int | None]]:
    """Returns the bare lines, and the byte offset that each stated."""
    if not text.isascii():
        text = re.sub(r"(?m)^[╔╚].*| [→↑] 0x[0-9A-F]+.*| \(0x[0-9A-F]{8}\) *$", "", text)
        text = re.sub(rf"(?m)^[ {_DRAWING}]+", "", text)
    lines: list[str] = []
    offsets: list[int | None] = []
    match = re.compile(_OFFSET).match
    for line in text.split("\n"):
        found = match(line)
        lines.append(line[found.end() :] if found else line)
        offsets.append(int(found[1], 16) if found else None)
    return lines, offsets


def restore_layout(lines: list[ListingLine], offsets: list[int | None]) -> int:
    """Mends what kbot's listings lose, where their offsets prove it, so that their jumps stay right.

    kbot lists shared code under each of its scripts; the copies are blanked here. It omits code
    before the first script; the result is the number of words missing there.
    """
    starts = [n for n, line in enumerate(lines) if line.directive and line.directive[0] == "script"]
    blocks = [
        [n for n in range(a, b) if lines[n].words] for a, b in zip(starts, [*starts[1:], len(lines)], strict=False)
    ]
    stated = [[(offsets[n], lines[n]) for n in block] for block in blocks]
    copies = {n for block, own, then in zip(blocks, stated, stated[1:], strict=False) if own == then for n in block}
    kept = [n for n, line in enumerate(lines) if line.words and n not in copies]
    first = offsets[kept[0]] if kept else None
    if first is None or first % 4:
        return 0
    if [offsets[n] for n in kept] != list(accumulate([4 * len(lines[n].words) for n in kept[:-1]], initial=first)):
        return 0
    for n in copies:
        lines[n] = BLANK
    return first // 4
