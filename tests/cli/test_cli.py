"""The converters on the command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, build

from cobkit.cli import console
from cobkit.cli.main import COMMANDS

SOURCE = "piece base; // the hull\nCreate()\n{\n\tmove base to y-axis [2] now;\n}\n"
DATA = build(SOURCE).data


def test_kbots_command_lines(cli, write):
    write("a.bos", SOURCE)
    assert cli("cob", "compile", "a.bos").data == cli("cob", "compile", "--stream", stdin=SOURCE.encode()).data == DATA
    assert cli("cob", "compile", "--target", "new/a.cob", "a.bos").err == "Wrote new/a.cob\n"
    assert cli("cob", "assemble", stdin=cli("cob", "disassemble", "new/a.cob", "-a").data).data == DATA
    assert cli("cob", "disassemble", "-s", "Create", "new/a.cob").out.startswith(".script Create")
    assert cli("cob", "compile", stdin=cli("cob", "decompile", "new/a.cob").data).data == DATA
    assert "1 identical by listing, 1 by source" in cli("cob", "roundtrip", "-d").err


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_folder_keeps_its_tree_and_a_bad_file_stops_nothing(cli, write, jobs):
    names = [f"deep/unit {number} é.BOS" for number in range(12)]
    for name in names:
        write(f"in/{name}", SOURCE)
    write("in/bad.bos", "F() { hide x; }")
    result = cli("compile", "in", "-o", "out", "-j", jobs)
    assert (result.status, result.err.splitlines()[-1]) == (1, "Compiled 12 files into out; 1 failed")
    written = {path.relative_to("out").as_posix(): path.read_bytes() for path in Path("out").rglob("*.*")}
    assert written == {name.replace(".BOS", ".cob"): DATA for name in names}


def test_workers_need_no_fork(cli, write, monkeypatch):
    monkeypatch.setenv("COBKIT_SPAWN", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for number in range(12):
        write(f"in/{number}.cob", DATA)
    assert "12 identical by listing, 12 by source" in cli("roundtrip", "in", "-j", "2").err


def test_a_bos_that_is_only_included_is_no_failure(cli, write):
    write("in/a.bos", 'piece base; F() {\n#include "steps.bos"\n}')
    write("in/steps.bos", "hide base;")
    assert cli("compile", "in", "-o", "out").status == 0


def test_nothing_unnamed_is_replaced_without_force(cli, write):
    write("in/a.bos", SOURCE)
    old = write("out/A.COB", b"precious")
    assert "--force" in cli("compile", "in", "-o", "out").err
    assert old.read_bytes() == b"precious"
    assert cli("compile", "in", "-o", "out", "--force").status == cli("compile", "in", "-o", "out").status == 0
    assert [path.read_bytes() for path in Path("out").iterdir()] == [DATA]


def test_source_is_never_replaced_without_force(cli, write):
    write("a.cob", DATA)
    source = write("a.bos", SOURCE)
    assert (
        cli("decompile", "a.cob", "-o", "a.bos").status == cli("compile", "a.bos", "-o", "a.bos", "--force").status == 1
    )
    assert source.read_text() == SOURCE
    assert cli("decompile", "a.cob", "-o", "a.bos", "--force").status == 0


@pytest.mark.parametrize(("text", "flags"), [("F() { oops", []), ("F() { sleep <0.001>; }", ["--strict"])])
def test_a_failed_compile_writes_nothing(cli, write, text, flags):
    write("a.bos", text)
    old = write("a.cob", DATA)
    assert cli("compile", "a.bos", "-o", "a.cob", *flags).status == 1
    assert (old.read_bytes(), sorted(os.listdir())) == (DATA, ["a.bos", "a.cob"])


def test_binary_output_goes_beside_the_input_rather_than_to_a_terminal(cli, write, monkeypatch):
    write("in/a.bos", SOURCE)
    monkeypatch.setattr(console, "is_terminal", lambda stream: stream is sys.stdout)
    assert (cli("compile", "in/a.bos").data, Path("in/a.cob").read_bytes()) == (b"", DATA)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["compil"],
        ["compile", "."],
        ["compile", "a.bos", "--linear-scale", "0"],
        ["compile", "a.bos", "-I", "nowhere"],
    ],
)
def test_a_wrong_call(cli, write, arguments):
    write("a.bos", SOURCE)
    assert cli(*arguments).status == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    result = cli(command, "--help")
    assert (result.status, f"example:\n  cobkit {command}" in result.out) == (0, True)


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.replace("\n", "\r\r\n").encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.encode("utf-16"),
        ("\ufeff" + SOURCE).encode("utf-16-be"),
        SOURCE.replace("hull", "carène").encode("cp1252"),
        SOURCE.replace("hull", "船体の表").encode("shift_jis"),
        SOURCE.replace(" ", "\xa0").encode(),
        SOURCE.replace(" ", "\xa0").encode("cp1252"),
        SOURCE.replace("move", "MOVE").replace("y-axis", "Y-Axis").encode() + b"\x1a",
    ],
)
def test_files_as_people_save_them(cli, write, data):
    write("a.bos", data)
    assert cli("compile", "a.bos") == (0, DATA, "")


def test_a_legacy_console_and_a_closed_pipe(write):
    path = write("é ☃.bos", "F() { hide x; } // ☃").absolute()
    command = [sys.executable, "-m", "cobkit"]
    result = subprocess.run(
        [*command, "compile", path], cwd=ROOT, env={**os.environ, "PYTHONIOENCODING": "cp437"}, capture_output=True
    )
    assert (result.returncode, b"unknown piece" in result.stderr, b"Traceback" in result.stderr) == (1, True, False)
    large = write("a.cob", build("F() {" + "sleep 1;" * 20000 + "}").data).absolute()
    with subprocess.Popen(
        [*command, "disassemble", large], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    "command",
    [
        "compile a.bos -o other.h",
        "compile a.bos -o used.inc",
        "compile a.bos -o other.fbi",
        "decompile a.cob -o other.cob",
        "disassemble a.cob -o other.cob",
        "lint --write-baseline --baseline other.bos a.bos",
        "simulate --html other.lua a.bos",
    ],
)
def test_a_result_does_not_replace_a_file_of_another_kind(cli, write, command):
    write("a.bos", '#include "used.inc"\nCreate() { sleep 1; }')
    files = [write(f"other.{suffix}", "// kept") for suffix in ("h", "fbi", "cob", "bos", "lua")]
    files.append(write("used.inc", "// kept"))
    assert cli("compile", "a.bos", "-o", "a.cob").status == 0
    assert cli(*command.split()).status != 0
    assert {file.read_text() for file in files} == {"// kept"}


def test_a_folder_that_is_input_and_output_is_one_in_any_case(cli, write):
    write("unit/Scripts/a.bos", "Create() { sleep 1; }")
    assert cli("compile", "unit/scripts", "-o", "unit/scripts").status == 0
    assert [path.name for path in Path("unit").iterdir()] == ["Scripts"]
    assert Path("unit/Scripts/a.cob").exists()


def test_a_mixed_up_call_is_pointed_the_right_way(cli, write):
    write("a.bos", "Create() { sleep 1; }" + " " * 60)
    assert "write: -o a.cob" in cli("compile", "a.bos", "a.cob").err
    assert cli("compile", "a.bos", "-o", "a.cob").status == 0
    assert "use 'cobkit decompile'" in cli("compile", "a.cob").err
    assert "use 'cobkit compile'" in cli("decompile", "a.bos").err


@pytest.mark.parametrize(("path", "command"), [("game/a.cob", "decompile"), ("game", "build")])
def test_what_is_dropped_but_is_no_source_gets_a_command(cli, write, path, command):
    write("game/a.cob", DATA)
    result = cli(path)
    assert (result.status, f"for {path}, try 'cobkit {command}'" in result.err) == (2, True)
