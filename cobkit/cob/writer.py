"""From a Cob to the bytes of its file."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from cobkit.cob.container import LENGTH_WORD, OFFSET_WORDS, SOUND_VERSION, TABLES, Cob, header_words


def write_cob(cob: Cob) -> bytes:
    if cob.sound_names and cob.version != SOUND_VERSION:
        raise ValueError(f"only version {SOUND_VERSION} has a sound table")
    names = [name.encode("latin-1") for name in (*cob.script_names, *cob.piece_names, *cob.sound_names)]
    pointers = {name: offset for name, offset in cob.layout.pointers if name < len(names)}
    data = _write(cob, names, pointers)
    if any(data[at : at + len(names[name]) + 1].removesuffix(b"\0") != names[name] for name, at in pointers.items()):
        # An edit has moved the text that they pointed into.
        data = _write(cob, names, {})
    return data


def _write(cob: Cob, names: list[bytes], pointers: dict[int, int]) -> bytes:
    layout = cob.layout
    scripts, pieces = len(cob.scripts), len(cob.piece_names)
    counts = dict(zip(TABLES, (scripts, scripts, pieces, len(cob.sound_names)), strict=True))
    out_of_turn = {part for part in layout.parts if isinstance(part, int)}
    name_offsets = dict(pointers)
    offsets: dict[str, int] = {}
    data = bytearray(4 * header_words(cob.version))
    for part in layout.parts:
        stored: Sequence[int] = ()
        if isinstance(part, bytes):
            data += part
        elif isinstance(part, int):
            stored = [part] if part < len(names) else []
        else:
            offsets[part] = len(data)
            if part == "names":
                stored = [name for name in range(len(names)) if name not in out_of_turn and name not in pointers]
            else:
                data += cob.code if part == "code" else bytes(4 * counts[part])
        for name in stored:
            name_offsets[name] = len(data)
            data += names[name] + b"\0"

    values = [script.entry for script in cob.scripts] + [name_offsets[name] for name in range(len(names))]
    for table in TABLES:
        _pack(data, offsets[table], values[: counts[table]])
        del values[: counts[table]]

    header = [cob.version, scripts, pieces, 0, cob.static_count, cob.field5, 0, 0, 0, 0, 0, 0, len(cob.sound_names)]
    header[LENGTH_WORD] = len(cob.code) // 4 + layout.length_error
    for table, word in OFFSET_WORDS.items():
        header[word] = offsets[layout.field10 if table == "names" else table]
    unread = {word for part, word in OFFSET_WORDS.items() if part != "code" and not counts.get(part)}
    for word, value in layout.header:
        if word in unread:
            header[word] = value
    _pack(data, 0, header[: header_words(cob.version)])
    return bytes(data)


def _pack(data: bytearray, offset: int, values: list[int]) -> None:
    struct.pack_into(f"<{len(values)}I", data, offset, *[value & 0xFFFFFFFF for value in values])
