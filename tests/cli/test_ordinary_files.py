"""However an editor saved a file, it gives the result of the clean one."""

import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT

import cobkit
from cobkit.game.defs.tdf import parse_tdf, tdf_text


def mixed(text, _):
    ends = itertools.cycle(["\r\n", "\r", "\r\n", "\n"])
    return re.sub("\n", lambda _: next(ends), text).encode()


def commented(remark, encoding):
    return lambda text, mark: "".join(f"{line} {mark} {remark}\n" for line in text.splitlines()).encode(encoding)


def unbreakable(encoding):
    return lambda text, _: re.sub(
        r"(?m)^[ \t]+| (?==)|(?<=^#define) |(?<=^\.script) ", lambda m: "\xa0" * len(m[0]), text
    ).encode(encoding)


SAVED = {
    "CRLF": lambda text, _: text.replace("\n", "\r\n").encode(),
    "CR": lambda text, _: text.replace("\n", "\r").encode(),
    "mixed": mixed,
    "BOM": lambda text, _: text.encode("utf-8-sig"),
    "UTF-16": lambda text, _: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 BE": lambda text, _: ("\ufeff" + text).encode("utf-16-be"),
    "Windows-1252": commented("90° … café", "cp1252"),
    # Its last byte is that of a backslash.
    "Shift-JIS": commented("砲塔の表", "shift_jis"),
    "Ctrl-Z": lambda text, _: (text + "\x1a").encode(),
    "Ctrl-Z on the last line": lambda text, _: (text.rstrip() + "\x1a").encode(),
    "NBSP": unbreakable("utf-8"),
    "NBSP in Windows-1252": unbreakable("cp1252"),
}
FILES = {
    "scripts/tank.bos": ("//", "compile scripts/tank.bos"),
    "scripts/damage.h": ("//", "compile scripts/tank.bos"),
    "tank.coba": (";", "assemble tank.coba"),
    "cobkit.toml": ("#", "compile scripts/tank.bos"),
    "tests/builder.yaml": ("#", "test tests/builder.yaml"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_files_give_the_clean_result(cli, write, name, saved):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.lua"))
    write("tank.coba", cobkit.disassemble(cobkit.load("scripts/tank.cob")))
    mark, command = FILES[name]
    clean = cli(*command.split())
    write(name, SAVED[saved](Path(name).read_text(encoding="utf-8"), mark))
    assert clean.status == 0
    assert cli(*command.split()) == clean


@pytest.mark.parametrize("saved", SAVED)
def test_definitions_give_the_clean_result(saved):
    text = (EXAMPLE / "units" / "radar.fbi").read_text(encoding="utf-8")
    assert parse_tdf(tdf_text(SAVED[saved](text, "//"), ""), "") == parse_tdf(text, "")


@pytest.mark.parametrize(
    "command",
    [
        "compile {} -o out",
        "decompile {} -o out",
        "lint {} -v",
        "verify {}",
        "build {}",
        "fmt {}",
        "simulate {}/SCRIPTS/Été.COB",
    ],
)
def test_odd_paths_work_on_a_legacy_console(write, command):
    game = "mes jeux/戦車 é"
    write(f"{game}/SCRIPTS/Sub Dir/PIECES.H", "PIECE base;")
    source = write(f"{game}/SCRIPTS/Été.BOS", '#INCLUDE "sub dir\\pieces.h"\nCreate() { HIDE base; }')
    write(f"{game}/SCRIPTS/Été.COB", cobkit.compile_file(source).data)
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "cp437"}
    arguments = [word.format(game) for word in command.split()]
    run = subprocess.run([sys.executable, "-m", "cobkit", *arguments], env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr
