"""This module writes a Cob as the bytes of its file."""

# native: cob

from __future__ import annotations

import struct

from cobkit.cob.container import LENGTH_WORD, OFFSET_WORDS, SOUND_VERSION, TABLES, Cob, header_words
from cobkit.cob.instructions import ALL_BITS


def write_cob(cob: Cob) -> bytes:
    """Returns the bytes of a file."""
    if cob.sound_names and cob.version != SOUND_VERSION:
        raise ValueError(f"only version {SOUND_VERSION} has a sound table")
    names = [*cob.script_names, *cob.piece_names, *cob.sound_names]
    pointers = {name: offset for name, offset in cob.layout.pointers if name < len(names)}
    data = _write(cob, names, pointers)
    for name, at in pointers.items():
        if data[at : at + len(names[name]) + 1].removesuffix(b"\0").decode("latin-1") != names[name]:
            # An edit has moved the text that it pointed into.
            return _write(cob, names, {})
    return data


def _write(cob: Cob, names: list[str], pointers: dict[int, int]) -> bytes:
    layout = cob.layout
    scripts, pieces = len(cob.scripts), len(cob.piece_names)
    counts = dict(zip(TABLES, (scripts, scripts, pieces, len(cob.sound_names))))
    name_offsets = [0] * len(names)
    for name, offset in pointers.items():
        name_offsets[name] = offset & ALL_BITS
    offsets: dict[str, int] = {}
    data = bytearray(4 * header_words(cob.version))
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
                data += cob.code if part == "code" else bytes(4 * counts[part])

    values = [script.entry & ALL_BITS for script in cob.scripts] + name_offsets
    for table, count in counts.items():
        struct.pack_into(f"<{count}I", data, offsets[table], *values[:count])
        del values[:count]

    header = [cob.version, scripts, pieces, 0, cob.static_count, cob.field5, 0, 0, 0, 0, 0, 0, len(cob.sound_names)]
    header[LENGTH_WORD] = len(cob.code) // 4 + layout.length_error
    for table, word in OFFSET_WORDS.items():
        header[word] = offsets[layout.field10 if table == "names" else table]
    for word, value in layout.header:
        if any([word == own and part != "code" and not counts.get(part) for part, own in OFFSET_WORDS.items()]):
            header[word] = value
    size = header_words(cob.version)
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
