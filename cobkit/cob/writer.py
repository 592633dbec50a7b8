"""This module writes a Cob as the bytes of its file."""

# native: cob

from __future__ import annotations

import struct

from cobkit.cob.instructions import ALL_BITS
from cobkit.cob.layout import OFFSET_WORDS, SOUND_VERSION, TABLES, Layout, header_words


def write_cob(
    version: int,
    scripts: tuple[tuple[str, int], ...],
    pieces: tuple[str, ...],
    sounds: tuple[str, ...],
    static_count: int,
    code: bytes,
    field5: int,
    layout: Layout,
) -> bytes:
    """Returns the bytes of a file, given the fields of its Cob."""
    if sounds and version != SOUND_VERSION:
        raise ValueError(f"only version {SOUND_VERSION} has a sound table")
    header = [version, len(scripts), len(pieces), len(code) // 4 + layout.length_error, static_count, field5]
    entries = [entry & ALL_BITS for _, entry in scripts]
    names = [*[name for name, _ in scripts], *pieces, *sounds]
    counts = dict(zip(TABLES, (len(scripts), len(scripts), len(pieces), len(sounds))))
    pointers = {name: offset for name, offset in layout.pointers if name < len(names)}
    data = _write(header, code, entries, names, counts, layout, pointers)
    for name, at in pointers.items():
        if data[at : at + len(names[name]) + 1].removesuffix(b"\0").decode("latin-1") != names[name]:
            # An edit has moved the text that it pointed into.
            return _write(header, code, entries, names, counts, layout, {})
    return data


def _write(
    first_words: list[int],
    code: bytes,
    entries: list[int],
    names: list[str],
    counts: dict[str, int],
    layout: Layout,
    pointers: dict[int, int],
) -> bytes:
    size = header_words(first_words[0])
    name_offsets = [0] * len(names)
    for name, offset in pointers.items():
        name_offsets[name] = offset & ALL_BITS
    offsets: dict[str, int] = {}
    data = bytearray(4 * size)
    for part in layout.parts:
        if isinstance(part, bytes):
            data += part
        elif isinstance(part, int):
            _store([part] if part < len(names) else [], names, data, name_offsets)
        else:
            offsets[part] = len(data)
            if part == "names":
                elsewhere = {*layout.parts, *pointers}
                _store([name for name in range(len(names)) if name not in elsewhere], names, data, name_offsets)
            else:
                data += code if part == "code" else bytes(4 * counts[part])

    values = entries + name_offsets
    for table, count in counts.items():
        struct.pack_into(f"<{count}I", data, offsets[table], *values[:count])
        del values[:count]

    header = [*first_words, 0, 0, 0, 0, 0, 0, counts["sound_names"]]
    for table, word in OFFSET_WORDS.items():
        header[word] = offsets[layout.field10 if table == "names" else table]
    for word, value in layout.header:
        if any([word == own and part != "code" and not counts.get(part) for part, own in OFFSET_WORDS.items()]):
            header[word] = value
    struct.pack_into(f"<{size}I", data, 0, *[value & ALL_BITS for value in header[:size]])
    return bytes(data)


def _store(numbers: list[int], names: list[str], data: bytearray, offsets: list[int]) -> None:
    """Appends some of the names, and notes where."""
    at = len(data)
    texts = []
    for number in numbers:
        offsets[number] = at
        at += len(names[number]) + 1
        texts.append(names[number])
    data += "\0".join([*texts, ""]).encode("latin-1")
