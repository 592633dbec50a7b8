"""This module draws the jumps of a script beside its instructions."""

from __future__ import annotations

from cobkit.cob.instructions import ALL_BITS, Instruction

_MOST_LANES = 12


def annotate(instructions: list[Instruction], texts: list[str], labels: dict[int, str]) -> list[str]:
    """Returns each text of an instruction with arrows, its byte offset and its word, and the labels between them."""
    rows: list[str] = []
    row_at: dict[int, int] = {}
    jumps: list[tuple[int, int]] = []
    for instruction, text in zip(instructions, texts, strict=True):
        if instruction.position in labels:
            rows.append(labels[instruction.position])
        row_at[instruction.position] = len(rows)
        if instruction.opcode and "label" in instruction.opcode.inline:
            jumps.append((len(rows), instruction.operands[instruction.opcode.inline.index("label")]))
        rows.append(f"{4 * instruction.position:04X}: {text:40} (0x{instruction.word & ALL_BITS:08X})")

    arrows = [(source, row_at[target]) for source, target in jumps if target in row_at]
    lanes = _lanes(arrows, len(rows))
    width = max([2 * lane + 3 for lane in lanes.values()], default=0)
    gutter = [[" "] * width for _ in rows]
    for (source, target), lane in lanes.items():
        column = width - 3 - 2 * lane
        top, bottom = sorted((source, target))
        for row in range(top + 1, bottom):
            gutter[row][column] = "│"
        for row, corner in ((top, "┌"), (bottom, "└")):
            gutter[row][column:] = [corner, *["┬" if cell in "┌└┬" else "─" for cell in gutter[row][column + 1 :]]]
    for _, target in lanes:
        gutter[target][-1] = "→"
    return [f"║ {''.join(cells)} {text}" for cells, text in zip(gutter, rows, strict=True)]


def _lanes(arrows: list[tuple[int, int]], height: int) -> dict[tuple[int, int], int]:
    """Short jumps lie innermost. Those that find no free lane are left to their labels."""
    taken = [bytearray(height) for _ in range(_MOST_LANES)]
    lanes = {}
    for arrow in sorted(arrows, key=lambda arrow: abs(arrow[0] - arrow[1])):
        top, bottom = min(arrow), max(arrow) + 1
        for lane, rows in enumerate(taken):
            if rows.find(1, top, bottom) < 0:
                rows[top:bottom] = b"\1" * (bottom - top)
                lanes[arrow] = lane
                break
    return lanes
