import struct

import pytest
from helpers import build
from hypothesis import given, settings
from hypothesis import strategies as st

import cobkit

PUSH, HIDE, RETURN = 0x10021001, 0x10006000, 0x10065000
SOURCE = "piece base; static-var n; Create() { hide base; }"
SOUNDS = '.version 6\npiece a, b; F() { play-sound("x", 1); } G(n) { while (n) { hide a; --n; } }'


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def patched(data, word, value):
    return data[: 4 * word] + words(value) + data[4 * word + 4 :]


PLAIN = words(4, 1, 1, 5, 1, 0, 64, 68, 72, 44, 76, HIDE, 0, PUSH, 0, RETURN, 0, 76, 83) + b"Create\0base\0"


def test_the_usual_layout():
    assert build(SOURCE).data == PLAIN
    cob = cobkit.load(PLAIN)
    assert (cob.version, cob.script_names, cob.piece_names, cob.static_count) == (4, ("Create",), ("base",), 1)
    assert [(i.position, i.mnemonic, i.operands) for i in cob.instructions("Create")] == [
        (0, "HIDE", (0,)),
        (2, "PUSH_CONST", (0,)),
        (4, "RETURN", ()),
    ]


def test_version_6_has_a_sound_table():
    expected = words(6, 1, 0, 7, 0, 0, 80, 84, 88, 52, 92, 88, 1)
    expected += words(PUSH, 1, 0x10072000, 0, 0x10024000, 0x10022000, RETURN, 0, 92, 94) + b"F\0x\0"
    assert build('.version 6\nF() { play-sound("x", 1); }').data == expected


def test_the_catalogue():
    turn = cobkit.OPCODES["TURN"]
    assert (turn.word, turn.inline, len(turn.pops)) == (0x10002000, ("piece", "axis"), 2)
    assert "spring" not in cobkit.OPCODES["DONT_SHADOW"].engines


ODD_FILES = {
    "version 7": patched(PLAIN, 0, 7),
    "word 5": patched(PLAIN, 5, 3),
    "word 10": patched(PLAIN, 10, 0),
    "short length": patched(PLAIN, 3, 2),
    "long length": patched(PLAIN, 3, 0xFFFFFFFF),
    "padding": PLAIN + b"\0\0\0",
    "trailer": PLAIN + bytes(range(256)),
    "shared name": patched(PLAIN, 18, 78),
    "names swapped": patched(patched(PLAIN, 17, 83), 18, 76),
    "no final NUL": PLAIN[:-1],
    "entry outside": patched(PLAIN, 16, 999),
    "entry at the end": patched(PLAIN, 16, 5),
    "entry inside an instruction": patched(PLAIN, 16, 1),
    "tables first": words(4, 1, 0, 1, 0, 0, 44, 48, 0, 56, 52, 0, 52) + b"F\0\0\0" + words(RETURN),
    "no scripts": words(4, 0, 0, 0, 0, 0, 44, 44, 44, 44, 44),
    "retail Kingdoms": patched(build(SOUNDS).data, 10, struct.unpack_from("<I", build(SOUNDS).data, 44)[0]),
}


@pytest.mark.parametrize("data", ODD_FILES.values(), ids=ODD_FILES)
def test_odd_files_survive_every_trip(data):
    cob = cobkit.load(data)
    assert cob.to_bytes() == data
    assert cobkit.assemble(cobkit.disassemble(cob, arrows=True)).data == data
    assert cobkit.roundtrip(cob).is_exact


@pytest.mark.parametrize("data", ODD_FILES.values(), ids=ODD_FILES)
def test_odd_files_can_be_edited(data):
    cob = cobkit.load(data)
    edited = cobkit.load(build(cobkit.decompile(cob) + "piece extra; Added() { hide extra; return 0; }").data)
    assert (edited.script_names, edited.piece_names) == ((*cob.script_names, "Added"), (*cob.piece_names, "extra"))
    assert edited.code.startswith(cob.code)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it has 0 bytes"),
        (PLAIN[:66], "runs past the end"),
        (PLAIN[:80], "lies past the end"),
        (patched(PLAIN, 1, 0x7FFFFFFF), "the limit is"),
        (patched(PLAIN, 4, 0xFFFFFFFF), "static variables"),
        (patched(PLAIN, 9, 8), "overlap"),
        (b"piece base; // this is a source, not a binary, and long enough", "not a COB file"),
    ],
)
def test_damage_is_named(data, cause):
    with pytest.raises(cobkit.CobkitError, match=cause):
        cobkit.load(data)


@settings(max_examples=max(400, settings().max_examples))
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4), st.integers(0, 3))
def test_a_mutated_file_is_refused_or_survives(changes, cut):
    data = bytearray(build(SOUNDS).data)
    for place, value in changes:
        data[place % len(data)] = value
    data = bytes(data[: len(data) - cut])
    try:
        cob = cobkit.load(data)
    except cobkit.CobkitError:
        return
    assert cob.to_bytes() == data
    assert cobkit.roundtrip(cob)[:2] == ("", "")


@pytest.mark.parametrize(
    ("script", "message"), [("Crate", "no script 'Crate'; did you mean 'Create'"), (1, "no script 1: the file has 1")]
)
def test_an_unknown_script_has_no_instructions(script, message):
    with pytest.raises(ValueError, match=message):
        cobkit.compile_text("Create() { }").cob.instructions(script)
