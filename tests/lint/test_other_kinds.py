"""A game's file that is no script is named for what it is, and is never read as BOS or COB."""

from pathlib import Path

import pytest
from helpers import EXAMPLE

import cobkit

KINDS = {
    "units/tank.lua": "a Lua file",
    "units/radar.fbi": "a unit's definition",
    "objects3d/radar.3do": "a model",
    "tests/tank.yaml": "a YAML file",
}


@pytest.mark.parametrize("path", KINDS)
@pytest.mark.parametrize("command", ["compile", "assemble", "decompile", "disassemble", "build", "lint"])
def test_commands(cli, command, path):
    result = cli(command, EXAMPLE / path)
    assert result.status == 1
    assert f"this is {KINDS[path]}, not a BOS or COB script" in result.out + result.err


@pytest.mark.parametrize("call", [cobkit.parse, cobkit.compile_file])
def test_the_library(call):
    with pytest.raises(cobkit.CobkitError, match="this is a model"):
        call(EXAMPLE / "objects3d/tank.s3o")


def test_a_saved_copy_is_of_the_same_kind_and_loses_nothing(write):
    write("a.bos", "Create() { sleep 1; }")
    write("b.bos", "// mine")
    document = cobkit.parse("a.bos")
    with pytest.raises(cobkit.CobkitError, match="another kind of file"):
        document.save("a.cob")
    assert document.save("b.bos")
    assert [backup.read_text() for backup in Path(".cobkit/backups").iterdir()] == ["// mine"]


@pytest.mark.parametrize("path", ["scripts/tank.bos", *KINDS])
def test_a_round_trip_that_was_not_tried_is_not_said_to_differ(cli, path):
    result = cli("roundtrip", EXAMPLE / path)
    assert (result.status, len((result.out + result.err).splitlines())) == (1, 1)
