"""cobkit.toml: its check, and its effect on every command."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from cobkit.generated.config_check import mistakes
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import cobkit
from cobkit import Settings
from cobkit.fs.files import Files
from cobkit.workspace import Workspace
from codegen.load import SpecError
from codegen.schemas import checks_of

SOURCE = "piece a; F() { move a to x-axis [1] now; turn a to x-axis <0.9> now; }"
SCHEMA = json.loads((ROOT / "generated" / "cobkit.schema.json").read_text())


def constants(path="scripts/a.bos", **settings):
    cob = cobkit.compile_file(path, Settings(**settings)).cob
    return [i.operands[0] for i in cob.instructions() if i.mnemonic == "PUSH_CONST"][:2]


def settings_for(path, **chosen):
    return Workspace().settings_for(path, Settings(**chosen))


def test_a_directive_outranks_a_flag_which_outranks_the_file_which_outranks_the_binary(write):
    write("scripts/a.bos", SOURCE)
    write("scripts/a.cob", cobkit.compile_text(SOURCE, Settings(linear_scale=65536)).data)
    assert constants() == [65536, 163]
    write("cobkit.toml", 'format = 1\nlinear_scale = 81920\nrounding = "nearest"')
    assert constants() == [81920, 164]
    assert constants(linear_scale=1000) == [1000, 164]
    write("scripts/a.bos", ".linear_scale 7\n" + SOURCE)
    assert constants(linear_scale=1000) == [7, 163]


@pytest.mark.parametrize("moves", ["move a to x-axis 12345 now; turn a to x-axis 7281 now;", ""])
def test_decompiled_text_keeps_its_bytes_whatever_the_file_says(write, moves):
    built = cobkit.compile_text(f"piece a; F() {{ {moves} sleep 1 + 2; return; }}")
    write("scripts/a.bos", cobkit.decompile(built.cob))
    write(
        "cobkit.toml",
        'format = 1\nengine = "spring"\ncob_version = 6\nlinear_scale = 9\nangular_scale = 5\n'
        'rounding = "nearest"\ndialect = "bar"\ndefine = ["GLTF", "a=b"]',
    )
    assert cobkit.compile_file("scripts/a.bos").data == built.data


def test_exceptions_apply_by_name_folder_and_pattern_and_the_last_wins(write):
    write(
        "cobkit.toml",
        """format = 1
        linear_scale = 1
        angular_scale = "65536/360"
        define = ["A=1", "B"]
        [[exceptions]]
        files = ["Scripts/OLD/"]
        linear_scale = 2
        define = ["A=2"]
        [[exceptions]]
        files = ['scripts\\old\\x[1].bos', "*/tank*.bos"]
        linear_scale = 3
        """,
    )
    names = ["older.bos", "old/a.bos", "old/X[1].BOS", "old/x1.bos", "new/tank2.bos", "new/tank2.cob"]
    assert [settings_for(f"scripts/{name}").linear_scale for name in names] == [1, 2, 3, 2, 3, 3]
    assert settings_for("scripts/a.bos").angular_scale == 65536 / 360
    assert settings_for("scripts/old/a.bos", defines=("B=7",)).defines == ("A=2", "B=7")


def test_a_game_inside_another_does_not_share_its_file(write):
    write("cobkit.toml", "format = 1\nlinear_scale = 5")
    write("inner/modinfo.lua", "")
    assert settings_for("plain/scripts/a.bos").linear_scale == 5
    assert settings_for("inner/scripts/a.bos").linear_scale is None


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfformat = 1\r\nlinear_scale = 5\r\n",
        "format = 1\r\nlinear_scale = 5\r\n".encode("utf-16"),
        b"format = 1\rlinear_scale = 5\r\x1a",
        b"format = 1 # caf\xe9\nlinear_scale = 5",
        "format = 1\nlinear_scale\xa0=\xa05".encode(),
    ],
)
def test_files_as_editors_save_them(write, data):
    write("CobKit.TOML", data)
    assert settings_for("a.bos").linear_scale == 5


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("engine = 'ta'", 1, "the file lacks 'format'"),
        ("\nformat = 2\nfuture = 1", 2, "upgrade cobkit"),
        ("format = 1\n\nlinear_scal = 5", 3, "did you mean 'linear_scale'?"),
        ("format = 1\nlinear_scale = 0", 2, "must be a positive number"),
        ("format = 1\nlinear_scale = nan", 2, "must be a positive number"),
        ("format = 1\nengine = 'recoil'", 2, '"spring"'),
        ("format = 1\nengine = \n", 2, "not TOML"),
        ('format = 1\ninclude = ["scripts\\old"]', 2, "write paths with /"),
        ("format = 1\ninclude = [\n'a',\n'../b']", 4, "inside the game"),
        ("format = 1\ninclude = ['/etc']", 2, "inside the game"),
        ("format = 1\ninclude = ['C:/x']", 2, "inside the game"),
        ("format = 1\n[[exceptions]]\nfiles = []\nskip = true\n[[exceptions]]\nfiles = []\nskip = 1", 7, "true or"),
        ("format = 1\n[[exceptions]]\nfiles = []\n[[exceptions]]\nskip = true", 4, "lacks 'files'"),
        ("format = 1\n[[exceptions]]\nfiles = ['*']\noutput = 'a\\..\\..'", 4, "inside the game"),
        ("format = 1\n[held]\n'a.bos' = '12345678'\n'b.bos' = 5", 4, "checksum"),
        ("format = 1\nx = " + "[" * 5000, 2, "not TOML"),
        ("format = 1\n" + "a." * 100_000 + "a = 1", 2, "too many parts"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_has_its_line(cli, write, text, line, message):
    write("cobkit.toml", text)
    result = cli("compile", write("a.bos", SOURCE), "-o", "a.cob")
    assert result.status == 1
    assert result.err.startswith(f"cobkit.toml:{line}:")
    assert message in result.err
    assert not Path("a.cob").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_link_cannot_lead_out_of_the_game(cli, write):
    write("private/key.h", "secret")
    write("game/cobkit.toml", "format = 1\ninclude = ['headers']")
    Path("game/headers").symlink_to("../private")
    result = cli("compile", write("game/scripts/a.bos", '#include "key.h"'))
    assert result.status == 1
    assert "leads out of the game" in result.err
    assert "secret" not in result.err


_LEAVES = st.sampled_from([1, 0, -1, 6, 2.5, 1 << 32, True, "ta", "nearest", "1/2", "a/b", "../a", "A=1", "0123abcd"])
_KEYS = st.sampled_from([*SCHEMA["properties"], "files", "skip", "output", "other"])
_VALUES = st.recursive(_LEAVES, lambda v: st.lists(v, max_size=2) | st.dictionaries(_KEYS, v, max_size=2), max_leaves=4)


@given(st.dictionaries(_KEYS, _VALUES, max_size=2))
def test_the_generated_check_agrees_with_the_schema(table):
    table = {"format": 1} | table
    assert (not any(mistakes(table))) == Draft202012Validator(SCHEMA).is_valid(table)


def test_a_keyword_that_the_generator_lacks_stops_it():
    with pytest.raises(SpecError, match="maxItems"):
        checks_of({"type": "array", "maxItems": 3})


def test_no_parser_is_loaded_where_there_is_no_file(write):
    source = write("a.bos", SOURCE).absolute()
    program = f"import cobkit, sys; cobkit.compile_file({str(source)!r}); print('cobkit.config' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "False"


def test_a_kept_file_is_parsed_again_only_after_an_edit(write, monkeypatch):
    def scale():
        return Workspace(Files(may_cache=True)).settings_for("scripts/a.bos", Settings()).linear_scale

    parsed, really_parse = [], tomllib.loads
    monkeypatch.setattr(tomllib, "loads", lambda text: parsed.append(text) or really_parse(text))
    write("scripts/a.bos", SOURCE)
    write("cobkit.toml", "format = 1\nlinear_scale = 81920")
    assert [scale(), scale(), len(parsed)] == [81920, 81920, 1]
    write("cobkit.toml", "format = 1\nlinear_scale = 65536")
    assert [scale(), scale(), len(parsed)] == [65536, 65536, 2]


def test_a_wrong_file_is_refused_with_its_line_in_each_run(cli, write):
    write("scripts/a.bos", SOURCE)
    write("cobkit.toml", "format = 1\nlinear_scale = 1979-05-27")
    first, second = [cli("compile", "scripts/a.bos", "-o", "a.cob") for _ in range(2)]
    assert first == second
    assert (first.status, "cobkit.toml:2:1: error" in first.err) == (1, True)
