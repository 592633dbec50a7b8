"""What `pack` takes and replaces, and the kinds of archive that only Spring has."""

import base64
import gzip
import hashlib
import re
import struct
import sys
import zlib
from pathlib import Path

import pytest
from helpers import EXAMPLE, build

from cobkit import CobkitError
from cobkit.fs.files import Files

COB = build("Create() { sleep 1; }").data
MODEL = (EXAMPLE / "objects3d" / "radar.3do").read_bytes()
PROGRAM = (b"\xe8\x10\0\0\0\x90\xe9\x20\0\0\0\x0f\x85\x08\0\0\0\xe8\x11\x22\x33\x44" + bytes(40)) * 6
# 7-Zip packed PROGRAM as tool.exe with BCJ2, and "hello" as z.txt in another block.
BCJ2_ARCHIVE = base64.b64decode("""
N3q8ryccAAQuYkGA1gAAAAAAAAAhAAAAAAAAABQMPRvgASsAFF0AdCQZIOyKpbfhz0kuSo4/Wv9FgAAAAO5cjMExoQAAaAPA9yuE
qZoHtMmgGm+cV2cAAABoCUDgsrftFtE380qrrG10byEbFEXP9QpaUUjBAAEABGhlbGxvAAAAgTMHro6ThQmfUevG0nZkbbmNJkUK
EXSVtJ4CJs00EcvMXE70DqcZNC8cY28ZneALOSNZi9l3ce8KIDaN9ET0qlXLEiSMi/vWip+YBcUyDHd/rP+BxW27KYXGTwnII38L
KgV0Mo5izmeaS0epc0OcgMlchwAAFwZfAQl3AAcLAQABIwMBAQVdABAAAAyAngoBD8bDPwAA
""")


def names(path):
    return sorted(member.name for member in Files().archive(path).members)


def backup_named_in(message):
    return Path(re.search(r"kept (?:as|in) (\S+)", message)[1]).read_bytes()


@pytest.mark.parametrize(
    ("words", "lost"),
    [
        (["--engine", "ta", "--exclude", "anims"], "lacks anims/a.gaf"),
        ([], "another format"),
    ],
)
def test_a_fuller_archive_or_one_of_another_format_is_kept(cli, write, words, lost):
    write("ta/scripts/a.cob", COB)
    write("ta/anims/a.gaf", "x")
    cli("pack", "ta", "-o", "mod.hpi", "--engine", "ta")
    old = Path("mod.hpi").read_bytes()
    outcome = cli("pack", "ta", "-o", "mod.hpi", *words)
    assert (outcome.status, lost in outcome.err, backup_named_in(outcome.err)) == (0, True, old)
    # Spring would load a backup that still had an archive's suffix.
    assert not list(Path(".cobkit").rglob("*.hpi"))


def test_a_file_that_is_no_archive_is_kept(cli, write):
    write("g/a.txt", "x")
    write("mod.sdz", "something else")
    assert backup_named_in(cli("pack", "g", "-o", "mod.sdz").err) == b"something else"


def test_packing_again_with_more_needs_no_backup(cli, write):
    write("g/a.txt", "x")
    cli("pack", "g", "-o", "mod.sdz")
    write("g/b.txt", "x")
    assert cli("pack", "g", "-o", "mod.sdz").err == "Packed 2 files into mod.sdz, for Spring\n"


def test_earlier_archives_and_litter_stay_out(cli, write):
    for name in ("a.txt", "Thumbs.db", "pics/desktop.ini", "__MACOSX/a.txt"):
        write(name, "x")
    cli("pack", ".", "-o", "v1.sdz")
    assert "v1.sdz: warning: it is left out" in cli("pack", ".", "-o", "v2.sdz").err
    assert names("v2.sdz") == ["a.txt"]


def test_exclusions_come_from_the_call_and_from_the_settings(cli, write):
    for name in ("a.txt", "art/a.psd", "docs/a.txt", "b.PSD"):
        write(f"g/{name}", "x")
    write("g/cobkit.toml", 'format = 1\n[pack]\nexclude = ["docs/", "*.toml"]\n')
    outcome = cli("pack", "g", "-o", "g.sdz", "--exclude", "*.psd", "--exclude", "tpyo")
    assert (names("g.sdz"), outcome.err.count("warning"), "'tpyo'" in outcome.err) == (["a.txt"], 1, True)


def test_one_unit_is_packed_with_what_it_needs(cli, write):
    needed = {
        "units/A.fbi": "[UNITINFO]{UnitName=A;Objectname=shape;Weapon1=GUN;Corpse=a_dead;}",
        "weapons/gun.tdf": "[GUN]{model=shell;soundstart=bang;explosiongaf=boom;}",
        "features/a.tdf": "[A_DEAD]{object=wreck;}",
        "scripts/A.COB": COB,
        **dict.fromkeys(["objects3d/shape.3do", "objects3d/shell.3do", "objects3d/wreck.3do"], MODEL),
        **dict.fromkeys(["sounds/bang.wav", "anims/boom.gaf", "anims/a_gadget.gaf", "guis/a1.gui"], "x"),
        **dict.fromkeys(["unitpics/a.pcx", "download/a.tdf"], "x"),
    }
    others = {"units/b.fbi": "[UNITINFO]{UnitName=ab;}", "weapons/b.tdf": "[B]{}", "scripts/ab.cob": COB}
    for name, content in (needed | others | {"unitpics/ab.pcx": "x", "objects3d/ab.3do": MODEL}).items():
        write(f"g/{name}", content)
    assert cli("pack", "g", "--unit", "a", "-o", "a.ufo").status == 0
    assert names("a.ufo") == sorted(needed)
    assert "did you mean 'ab'" in cli("pack", "g", "--unit", "abb", "-o", "a.ufo").err


def test_a_unit_of_the_example_game_still_works_when_packed_alone(cli):
    assert cli("pack", EXAMPLE, "--unit", "tank", "-o", "tank.sdz").status == 0
    assert {"modinfo.lua", "scripts/tank.cob", "objects3d/tank.s3o"} <= set(names("tank.sdz"))
    assert "scripts/radar.cob" not in names("tank.sdz")
    assert cli("lint", "tank.sdz").status == 0


def test_unpack_keeps_what_it_is_forced_to_replace(cli, write):
    write("g/a.txt", "packed")
    cli("pack", "g", "-o", "g.sdz")
    edited = write("g/a.txt", "edited")
    assert backup_named_in(cli("unpack", "g.sdz", "--force").err) == b"edited"
    assert edited.read_text() == "packed"


def test_a_program_in_a_7zip_archive_is_unpacked_and_spoils_nothing(write):
    write("a.sd7", BCJ2_ARCHIVE)
    assert [Files().read(f"a.sd7/{name}") for name in ("z.txt", "tool.exe")] == [b"hello", PROGRAM]


def test_a_damaged_program_is_refused(write):
    damaged = bytearray(BCJ2_ARCHIVE)
    damaged[50] ^= 1
    write("a.sd7", bytes(damaged))
    with pytest.raises(CobkitError, match=r"tool\.exe: error: cannot unpack it"):
        Files().read("a.sd7/tool.exe")


def test_7zip_without_its_package_says_what_to_do(cli, write, monkeypatch):
    write("a.sd7", BCJ2_ARCHIVE)
    monkeypatch.setitem(sys.modules, "py7zr", None)
    outcome = cli("unpack", "a.sd7")
    assert (outcome.status, "pip install py7zr" in outcome.err) == (1, True)


@pytest.fixture
def rapid(write):
    listing = b""
    for path in sorted(EXAMPLE.rglob("*.*")):
        if path.is_file() and ".cobkit" not in path.parts:
            name, data = path.relative_to(EXAMPLE).as_posix().encode(), path.read_bytes()
            digest = hashlib.md5(data)
            listing += bytes([len(name)]) + name + struct.pack(">16s2I", digest.digest(), zlib.crc32(data), len(data))
            write(f"data/pool/{digest.hexdigest()[:2]}/{digest.hexdigest()[2:]}.gz", gzip.compress(data))
    write("data/packages/0123.sdp", gzip.compress(listing))
    return listing


def test_a_rapid_package_is_a_game_like_any_other(cli, rapid):
    assert cli("lint", "data/packages/0123.sdp").status == 0
    assert "turret" in cli("model", "tank", "--game", "data/packages/0123.sdp").out
    assert Files().read("data/packages/0123.sdp/SCRIPTS/tank.cob") == (EXAMPLE / "scripts/tank.cob").read_bytes()


def test_a_rapid_package_says_what_is_wrong_with_it(write, rapid):
    write("lone/0123.sdp", gzip.compress(rapid))
    write("short.sdp", gzip.compress(rapid[:-1]))
    write("broken.sdp", gzip.compress(rapid)[:-20])
    for name, cause in ("lone/0123", "missing from the pool"), ("short", "cut short"), ("broken", "damaged gzip"):
        with pytest.raises(CobkitError, match=cause):
            Files().read(f"{name}.sdp/modinfo.lua")


def test_a_stale_binary_is_not_packed(cli, write):
    write("g/modinfo.lua", "return {}")
    write("g/scripts/a.bos", "Create() { sleep 1; }")
    assert "have not been built: g/scripts/a.cob" in cli("pack", "g", "-o", "first.sdz").err
    cli("build", "g")
    write("g/scripts/a.bos", "Create() { sleep 2; }")
    outcome = cli("pack", "g", "-o", "g.sdz")
    assert (outcome.status, "g/scripts/a.cob" in outcome.err, Path("g.sdz").exists()) == (1, True, False)
    assert cli("pack", "g", "-o", "forced.sdz", "--force").status == 0
    assert cli("pack", "g", "-o", "part.sdz", "--exclude", "a.cob").status == 0
    cli("build", "g")
    assert cli("pack", "g", "-o", "g.sdz").status == 0


def test_a_held_binary_is_packed(cli, write):
    write("g/modinfo.lua", "return {}")
    write("g/scripts/a.bos", "Create() { sleep 2; }")
    write("g/scripts/a.cob", COB)
    assert cli("pack", "g", "-o", "g.sdz").status == 1
    cli("init", "g")
    assert cli("pack", "g", "-o", "g.sdz").status == 0
