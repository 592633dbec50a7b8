"""A game's links lead no read or write out of it, and the names in its files stay text."""

import json
import os
from pathlib import Path

import pytest
from helpers import build

import cobkit

SOURCE = "piece base; Create() { hide base; }"
SECRET = b"piece   secret; secret(){}"


def link(path, target):
    try:
        Path(path).symlink_to(Path(target).absolute())
    except OSError:
        pytest.skip("links cannot be made here")


@pytest.mark.parametrize(
    ("linked", "command"),
    [
        ("cobkit-baseline.json", "lint game --write-baseline"),
        ("cobkit-baseline.json", "lint game"),
        ("cobkit.toml", "init game --force"),
        ("scripts/b.bos", "decompile game/scripts -o game/scripts --force"),
        ("scripts/b.bos", "decompile game/scripts/b.cob -o game/scripts --force"),
        ("scripts/b.bos", "fmt game"),
        ("scripts/b.bos", "lint game --fix -v"),
        ("scripts/b.bos", "simulate game/scripts/b.cob"),
        ("scripts/a.cob", "compile game/scripts -o game/scripts --force"),
        ("scripts/a.cob", "build game --force"),
        ("scripts/a.cob", "verify game"),
        ("scripts/.a.cob.PID.tmp", "build game"),
    ],
)
@pytest.mark.parametrize("exists", [True, False])
def test_links_out_of_a_game_are_not_followed(cli, write, monkeypatch, linked, command, exists):
    write("game/modinfo.lua", "return {}")
    write("game/scripts/a.bos", SOURCE)
    write("game/scripts/b.cob", build("Create() { var a; sleep 1 / a; while (1) {} }").data)
    outside = write("private/file", SECRET)
    link(f"game/{linked}".replace("PID", str(os.getpid())), outside if exists else "private/new")
    read = cobkit.fs.files.Files.read
    opened = []
    monkeypatch.setattr(
        cobkit.fs.files.Files,
        "read",
        lambda self, path, *limit: opened.append(Path(path).resolve()) or read(self, path, *limit),
    )
    cli(*command.split())
    assert outside.resolve() not in opened
    assert {path.name: path.read_bytes() for path in Path("private").iterdir()} == {"file": SECRET}


HOSTILE = [
    'a\n#include "x"\n',
    "*/ /* //",
    "\x1b[2J\x9b\r",
    '"; }\\',
    "</script><b>",
    "[x](y){0}",
    "\xe9\x85",
    "a" * 4000,
]


@pytest.mark.parametrize("name", HOSTILE, ids=range(len(HOSTILE)))
def test_names_stay_text(cli, write, name):
    cob = build(
        '.version 6\npiece p, q; Create() { hide p; call-script F(); play-sound("s", 1); } F() { sleep 1 / 0; }'
    ).cob
    scripts = (cob.scripts[0], cob.scripts[1]._replace(name=name))
    write("a.cob", cob._replace(scripts=scripts, piece_names=(name, name + "2"), sound_names=(name,)).to_bytes())
    write("b.cob", cob.to_bytes())
    assert cli("roundtrip", "a.cob").status == 0
    for command in (
        "decompile a.cob",
        "disassemble a.cob",
        "lint a.cob -v",
        "diff a.cob b.cob",
        "simulate a.cob --trace",
        "roundtrip a.cob --detailed",
    ):
        outcome = cli(*command.split())
        assert outcome.status < 2
        assert all(line.expandtabs().isprintable() for line in (outcome.out + outcome.err).split("\n"))
        assert "\n#include" not in outcome.out + outcome.err
    for result in json.loads(cli("lint", "a.cob", "--ci").out)["runs"][0]["results"]:
        assert result["message"]["text"].isprintable() and "](" not in result["message"]["text"]
