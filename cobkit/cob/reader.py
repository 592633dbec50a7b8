"""This module reads the bytes of a file into a Cob that writes the same bytes again."""

# native: cob

from __future__ import annotations

import struct
from itertools import repeat

from cobkit.base import limits
from cobkit.base.diagnostics import refusal
from cobkit.base.light_typing import Final
from cobkit.cob.container import Cob, Script
from cobkit.cob.layout import LENGTH_WORD, OFFSET_WORDS, SOUND_VERSION, TABLES, USUAL_PARTS, Layout, header_words

Extent = tuple[int, int, str | int]
"""This is (start, end, part)."""

_MOST_BYTES: Final = limits.COB_BYTES
_MOST_ENTRIES: Final = limits.TABLE_ENTRIES
_CODE_WORD: Final = OFFSET_WORDS["code"]
_TABLE_WORDS: Final = [(table, OFFSET_WORDS[table]) for table in TABLES]
_USUAL_WORDS: Final = [(part, OFFSET_WORDS[part]) for part in USUAL_PARTS]


class _Damage(Exception):
    pass


def read_cob(data: bytes, path: str = "<cob>", keeps_layout: bool = True) -> Cob:
    """Returns the content of a file, or raises CobkitError. The layout matters only for writing the file again."""
    try:
        return _read(data, keeps_layout)
    except _Damage as damage:
        raise refusal(path, f"damaged, or not a COB file: {damage}", "malformed-cob") from None


def _read(data: bytes, keeps_layout: bool) -> Cob:
    if len(data) > _MOST_BYTES:
        raise _Damage(f"it is larger than the limit of {_MOST_BYTES >> 20} MB")
    size = header_words(int.from_bytes(data[:4], "little"))
    if len(data) < 4 * size:
        raise _Damage(f"it has {len(data)} bytes, and the header alone takes {4 * size}")
    header = _unsigned(data, 0, size) + (0, 0)  # noqa: RUF005
    version, scripts, pieces, statics, field5 = header[0], header[1], header[2], header[4], header[5]
    if statics > limits.STATICS:
        raise _Damage(f"it claims {statics} static variables; the limit is {limits.STATICS}")

    extents: list[Extent] = [(0, 4 * size, "header")]
    values: tuple[int, ...] = ()
    for (table, word), count in zip(_TABLE_WORDS, [scripts, scripts, pieces, header[12]]):
        start = header[word]
        if count > _MOST_ENTRIES:
            raise _Damage(f"it claims {count} {table.replace('_', ' ')}; the limit is {_MOST_ENTRIES}")
        if count:
            if start + 4 * count > len(data):
                title = table.replace("_", " ")
                raise _Damage(f"the table of {title} at byte {start} runs past the end of the file, at {len(data)}")
            extents.append((start, start + 4 * count, table))
            values += _unsigned(data, start, count)

    offsets = values[scripts:]
    names = _names_at(data.decode("latin-1"), offsets)
    code_start, code_end = _code_extent(header, extents, offsets, len(data))
    extents.append((code_start, code_end, "code"))
    cob = Cob(
        version,
        # The constructor of a named tuple is written in Python, and would take a third of the time.
        tuple(map(tuple.__new__, repeat(Script, scripts), zip(names, values))),
        tuple(names[scripts : scripts + pieces]),
        tuple(names[scripts + pieces :]),
        statics,
        data[code_start:code_end],
        field5,
    )
    if not keeps_layout or _is_usual(cob, header, offsets, names, len(data)):
        return cob
    name_extents = [(at, at + len(name) + 1, n) for n, (at, name) in enumerate(zip(offsets, names, strict=True))]
    return _with_layout(cob, data, header[:size], extents, name_extents)


def _unsigned(data: bytes, start: int, count: int) -> tuple[int, ...]:
    return struct.unpack_from(f"<{count}I", data, start)


def _is_usual(cob: Cob, header: tuple[int, ...], offsets: tuple[int, ...], names: list[str], size: int) -> bool:
    """Tells whether each part follows the one before, in the usual order and with nothing between or after."""
    at = 4 * header_words(cob.version)
    lengths = [len(cob.code) // 4, len(cob.scripts), len(cob.scripts), len(cob.piece_names), len(cob.sound_names), 0]
    for (part, word), length in zip(_USUAL_WORDS, lengths):
        if header[word] != at and (part != "sound_names" or cob.version == SOUND_VERSION):
            return False
        at += 4 * length
    for offset, name in zip(offsets, names):
        if offset != at:
            return False
        at += len(name) + 1
    return at == size and header[LENGTH_WORD] == lengths[0]


def _names_at(text: str, offsets: tuple[int, ...]) -> list[str]:
    names = []
    spelled = 0
    reach = limits.NAME_BYTES + 1
    for offset in offsets:
        end = text.find("\0", offset, offset + reach)
        if end < 0:
            end = len(text)
            if offset >= end:
                raise _Damage(f"a name at byte {offset} lies past the end of the file, at {end}")
            if end - offset >= reach:
                raise _Damage(f"the name at byte {offset} is longer than the limit of {limits.NAME_BYTES} bytes")
        names.append(text[offset:end])
        spelled += end - offset
    if spelled > _MOST_BYTES:
        raise _Damage(f"its names overlap, and together pass the limit of {_MOST_BYTES >> 20} MB")
    return names


def _code_extent(header: tuple[int, ...], tables: list[Extent], names: tuple[int, ...], size: int) -> tuple[int, int]:
    """Engines do not trust the stated length, so the code reaches to whatever is stored next."""
    start = header[_CODE_WORD]
    if start > size:
        raise _Damage(f"the code at byte {start} lies past the end of the file, at {size}")
    stated_end = min(start + 4 * header[LENGTH_WORD], size)
    following = [at for at, _, _ in tables if at >= start] + [at for at in names if at >= stated_end]
    end = following[0] if following else stated_end
    for at in following:
        end = min(end, at)
    words = (end - start) // 4
    if words > limits.CODE_WORDS:
        raise _Damage(f"it has {words} words of code; the limit is {limits.CODE_WORDS}")
    return start, start + 4 * words


def _with_layout(
    cob: Cob, data: bytes, header: tuple[int, ...], fixed: list[Extent], names: list[tuple[int, int, int]]
) -> Cob:
    extents = list(fixed)
    pointers = []
    taken_until = 0
    for start, end, name in sorted(names):
        if start < taken_until or end > len(data) or any(start < b and a < end for a, b, _ in fixed):
            pointers.append((name, start))
        else:
            extents.append((start, end, name))
            taken_until = end

    parts: list[str | int | bytes] = []
    position = 0
    for start, end, part in sorted(extents, key=lambda extent: extent[:2]):
        if start < position or (part != "header" and not parts):
            raise _Damage(f"two of its parts overlap at byte {start}")
        parts += [data[position:start], part]
        position = end
    parts = _shorten([part for part in (*parts[2:], data[position:]) if part != b""])

    length_error = header[LENGTH_WORD] - len(cob.code) // 4
    layout = Layout(tuple(parts), length_error=length_error, pointers=tuple(sorted(pointers)))
    if cob.sound_names and header[OFFSET_WORDS["names"]] == header[OFFSET_WORDS["sound_names"]]:
        layout = layout._replace(field10="sound_names")
    written = _unsigned(cob._replace(layout=layout).to_bytes(), 0, len(header))
    odd = tuple((word, value) for word, value in enumerate(header) if value != written[word])
    return cob._replace(layout=layout._replace(header=odd))


def _shorten(parts: list[str | int | bytes]) -> list[str | int | bytes]:
    """Returns the parts with one `names` for a run of names in order, and the empty tables in their usual places."""
    places = [place for place, part in enumerate(parts) if isinstance(part, int)]
    numbers = [part for part in parts if isinstance(part, int)]
    if places and places[-1] - places[0] == len(places) - 1 and numbers == sorted(numbers):
        parts[places[0] : places[-1] + 1] = ["names"]
    for place, part in enumerate(USUAL_PARTS):
        if part not in parts:
            parts.insert(parts.index(USUAL_PARTS[place - 1]) + 1, part)
    return parts
