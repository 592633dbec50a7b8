"""Small inputs to start from: the examples of the lint rules, the example game, and a few of the rarer forms."""

from __future__ import annotations

import runpy
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cobkit.generated.grammar import MARKS, WORDS
from cobkit.generated.opcodes import OPCODES
from cobkit.generated.profiles import DIALECTS
from cobkit.generated.rules import RULES

import cobkit
from cobkit.fs.archives import chunks
from cobkit.fs.archives.hpi_writer import write_hpi1, write_hpi2

_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_DIRECTIVES = "#define #undef #if #ifdef #elif #else #endif #include defined ## __VA_ARGS__ __asm GLTF TAK"
_DOT_DIRECTIVES = ".version .unchecked .data .layout .trailer .script_order .entry_point .name_pointer .header_word"
_SOURCES = [
    "#define A(x,y) x##y+1\n#if A(1,2)>3&&defined B\n#elif 1\nF(){sleep A(1,2);}\n#endif",
    '#include "sfxtype.h"\n#pragma once\n#undef A\n/* c */ // d\n#define B \\\n 1',
    '.version 6\npiece a;F(){play-sound("b",1);mission-command("c",1);}',
    "F(a){top:if(a)goto top;for(;a<3;++a){break;}__asm{\nPUSH_CONST 1\nSLEEP\n}}",
    ".linear_scale 65536\npiece a;F(){move a to x-axis [1.5] speed <2>*3;}",
    "piece a;F(b){while(!b){if(b)hide a;else b=get 7(1,~b);}return -b;}",
    "piece a;F(){spin a around y-axis speed 1 accelerate 2;call-script F();}",
]


def seeds(target: str) -> list[bytes]:
    return sorted(set(_seeds(target)))


def words(target: str) -> list[str]:
    """For the fuzzer to insert."""
    own = [*WORDS, *MARKS, *_DIRECTIVES.split(), *(f".dialect {name}" for name in DIALECTS)]
    return [*(own if target == "bos" else OPCODES), *_DOT_DIRECTIVES.split()]


def _seeds(target: str) -> Iterator[bytes]:
    if target == "bos":
        yield from map(str.encode, _sources())
    elif target == "cob":
        yield from (cob.to_bytes() for cob in _binaries())
    elif target == "listing":
        yield from (cobkit.disassemble(cob).encode() for cob in _binaries())
        yield b".version 4\n.piece a\n.script F\n0000  PUSH_CONST 1\n0008  JUMP 0\n"
    elif target == "hpi":
        yield from (write(["a/b.cob", "c"], str.encode) for write in (write_hpi1, write_hpi2))
        yield chunks.pack_chunk(b"abab" * 9, True)
        yield chunks.HEADER.pack(chunks.MAGIC, 2, chunks.LZ77, 0, 0, 6, 0) + b"\4ab\x12\0"
    elif target == "fbi":
        yield from (path.read_bytes() for path in _EXAMPLES.glob("*/*/*") if path.suffix in (".fbi", ".tdf"))
    else:
        maker = runpy.run_path(str(_EXAMPLES / "make_models.py"))
        piece, square = maker["Piece"], [(0, 0, 0), (0, 0, 2), (2, 0, 2), (2, 0, 0)]
        yield maker[f"as_{target}"](piece("a", (0, 1, 0), [square], [piece(name, (1, 2, 3)) for name in "bc"]))


def _sources() -> list[str]:
    examples = [rule.faulty for rule in RULES.values() if rule.file.endswith(".bos")]
    return [*_SOURCES, *("piece base,turret;" + " ".join(filter(None, text.split(" "))) for text in examples)]


def _binaries() -> Iterator[cobkit.Cob]:
    for text in _sources():
        with suppress(cobkit.CobkitError):
            yield cobkit.compile_text(text).cob
