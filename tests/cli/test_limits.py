"""Past a limit comes a refusal that names it. Below one, work grows with the input and no faster."""

import shutil
import struct
import time

import pytest
from cobkit.generated import opcodes
from helpers import EXAMPLE, build, code, errors

import cobkit
from cobkit import Cob, CobkitError, Script
from cobkit.base import limits
from cobkit.base.settings import default_engine
from cobkit.lint.checker import lint_unit
from cobkit.loader import from_cob
from cobkit.workspace import Workspace


def script(statements, before=""):
    return f"{before}piece p; static-var a, b;\nCreate() {{\n{statements}\n}}"


def numbered(pattern, count, between="\n"):
    return between.join(pattern.replace("@", str(n)) for n in range(count))


def lint(cob):
    return lint_unit(from_cob("a.cob", cob, default_engine(cob.version)), Workspace())


GROWING = {
    "else if": lambda n: script(numbered("if (a == @) b = 1; else", n) + " b = 0;"),
    "no braces": lambda n: script("if (a)\n" * n + "b = 1;"),
    "Scriptor's loops": lambda n: script("while (a)\n" * 2 * n + "b = 1;", ".dialect scriptor\n"),
    "labels in a row": lambda n: script(numbered("l@:", n) + "a = a-1;"),
    "no semicolons": lambda n: script("get 1\n" * n + "a = 1;"),
    "jumps back": lambda n: script(numbered("l@: b = @; if (a) goto l0;", n)),
    "divisions": lambda n: script("a = " + "a / b + " * n + "1;"),
    "waits": lambda n: script(
        numbered("turn q@ to x-axis 1 speed 1; wait-for-turn q@ around y-axis;", n), f"piece {numbered('q@', n, ',')};"
    ),
    "digits": lambda n: script("a = 1 <" + "0" * 20 * n + " 1;"),
}


@pytest.mark.parametrize("kind", GROWING)
def test_work_is_not_quadratic(cli, write, kind):
    def seconds(count):
        write("a.bos", GROWING[kind](count))
        started = time.process_time()
        for command in ("fmt a.bos --check", "compile a.bos -o a.cob", "lint a.bos", "roundtrip a.cob"):
            assert cli(*command.split()).status < 2
        return time.process_time() - started

    assert seconds(250) * 20 + 0.5 > seconds(2000)


@pytest.mark.parametrize("opening", ["return (a) + ", "a = a-b + ", "sleep get 1 + "])
def test_a_long_clause_reads_as_its_short_form_does(opening):
    def built(count):
        return code(script(opening + "b-a +\n" * count + "1;")).split()

    for count in (20, 26, 27, 60, 200):
        assert len(built(count)) - len(built(count - 1)) == 4
        assert built(count)[-6:] == built(2)[-6:]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (script("{" * limits.BLOCK_DEPTH), f"limit of {limits.BLOCK_DEPTH}"),
        (script("a = " + "!" * 1000 + "a;"), f"limit of about {limits.EXPRESSION_DEPTH}"),
        (script(") " * 100_000), "this is not BOS"),
        (
            script("a = " + "t(" * 40 + "a" + ")" * 40 + ";", "#define s(x) #x\n#define t(x) s(x x)\n"),
            f"limit of {limits.EXPANDED_TOKENS}",
        ),
        (script("t(" * 16 + "x" * 9999 + ")" * 16, "#define t(x) x; x\n"), f"limit of {limits.EXPANDED_TOKENS}"),
        (script("a = 1\n" * 100_000), f"stopped after {limits.ERRORS} errors"),
        ("\n" * limits.SOURCE_LINES, f"limit of {limits.SOURCE_LINES} lines"),
        (";" * (limits.SOURCE_TOKENS + 1), f"limit of {limits.SOURCE_TOKENS} tokens"),
        (";" * limits.FILE_BYTES, f"limit of {limits.SOURCE_TOKENS} tokens"),
        ('#include "sfxtype.h"\n' * limits.INCLUDES, "with its includes, the unit is longer than the limit"),
        (f"static-var {numbered('s@', limits.STATICS + 1, ',')};", f"the limit is {limits.STATICS}"),
        (f'.trailer "{"x" * 64}"\n' * (limits.COB_BYTES // 64) + script(""), f"the limit is {limits.COB_BYTES}"),
    ],
    ids=range(12),
)
def test_a_source_past_a_limit_is_refused(text, cause):
    assert cause in errors(text)[-1].message


def test_a_file_too_long_to_format_is_left_alone(cli):
    assert f"limit of {limits.FORMATTED_LINES} lines" in cli("fmt", stdin=b"\n" * limits.FORMATTED_LINES).err


def test_a_header_counts_each_time(cli, write):
    write("h.h", "#pragma " + "1 + " * 50_000)
    write("a.bos", '#if 1\n#include "h.h"\n#endif\n' * 100)
    assert f"limit of {limits.SOURCE_TOKENS} tokens" in cli("compile", "a.bos").err


def test_names_that_overlap_count_each_time():
    count = 1000
    names = 44 + 4 * count
    data = (
        struct.pack("<11I", 4, 0, count, 0, 0, 0, 44, 44, 44, 44, names)
        + struct.pack("<I", names) * count
        + b"a" * 4000
        + b"\0"
    )
    with pytest.raises(CobkitError, match="its names overlap"):
        cobkit.load(data)


def test_a_long_name_is_spelled_once():
    name = "a" * limits.NAME_BYTES
    uses = f'hide {name}; play-sound("{name}", 1);' * 50
    cob = build(f".version 6\npiece {name}; F() {{ {uses} }}").cob
    assert cobkit.disassemble(cob).count(name) == cobkit.decompile(cob).count(name) == 2


def test_warnings_of_one_kind_stop_at_their_limit():
    warnings = build(script("sleep [0.0000001];" * (limits.WARNINGS + 5))).warnings
    assert len(warnings) == limits.WARNINGS
    assert "others of the kind are left out" in warnings[-1].message
    assert [found.rule for found in lint(Cob(static_count=limits.STATICS))].count("unused-static") == limits.WARNINGS


def test_lint_says_when_it_gives_up(monkeypatch):
    cob = build(script("while (a) { sleep 1; }\n" * 50)).cob
    monkeypatch.setattr(limits, "LINT_STEPS", 500)
    assert [found.message for found in lint(cob) if found.severity == "error"] == [
        "following its paths takes more than the limit of 500 steps, so some rules did not run"
    ]


def test_lint_takes_an_aim_whose_turn_has_no_operands():
    words = (opcodes.TURN_NOW.word, 0, 1, opcodes.RETURN.word)
    cob = Cob(scripts=(Script("AimPrimary", 0),), piece_names=("p",), code=struct.pack("<4I", *words))
    assert any(found.rule.endswith("stack-underflow") for found in lint(cob))


@pytest.mark.parametrize("command", ["lint .", "lint scripts/radar.bos", "simulate scripts/radar.cob"])
def test_a_damaged_model_is_not_passed_over_in_silence(cli, write, command):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    write("objects3d/radar.3do", b"cut short")
    outcome = cli(*command.split())
    assert "radar.3do: error: cannot read the model" in outcome.out + outcome.err
    assert outcome.status == 1
