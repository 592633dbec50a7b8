"""Errors name their place and cause."""

import pytest
from helpers import errors


@pytest.mark.parametrize(
    ("statement", "column", "message"),
    [
        ("hide turet;", 6, "unknown piece 'turet'; did you mean 'turret'?"),
        ("trun turret to x-axis 0 now;", 1, "unknown statement 'trun'; did you mean 'turn'?"),
        ("wait-for-trun turret around x-axis;", 1, "did you mean 'wait-for-turn'?"),
        ("turn turret to x-axis 0 sped 5;", 25, "expected 'now' or 'speed', found 'sped'; did you mean 'speed'?"),
        ("turn turret to w-axis 0 now;", 16, "expected an axis"),
        ("count = get HELTH;", 13, "did you mean 'HEALTH'?"),
        ("call-script Craete();", 13, "did you mean 'Create'?"),
        ("count = ;", 9, "expected a value, found ';'"),
        ("count = (1 + 2;", 15, "expected an operator or ')'"),
        ("if (count = 1) sleep 1;", 11, "to compare, write '=='"),
        ("count++;", 6, "no `x++`"),
        ("sleep 5", 7, "expected ';' after this"),
        ("sleep 12ab;", 7, "'12ab' is not a number"),
        ("sleep 4294967296;", 7, "does not fit in 32 bits"),
        ("sleep \u20135;", 7, "typographic dash"),
        ("turret = 1;", 1, "'turret' is a piece, and a variable is needed here"),
        ("Create();", 1, "write 'call-script Create(...)'"),
        ("count = 1 << 3;", 11, "BOS has no shift"),
        ("count = count >> 1;", 15, "BOS has no shift"),
        ("count = count ? 1 : 2;", 19, "use if and else"),
        ("elseif (count > 1) sleep 1;", 1, "write 'else if'"),
        ("elseif (count) sleep 1;", 1, "write 'else if'"),
        ("break;", 1, "outside any loop"),
        ("else sleep 1;", 1, "follows no 'if'"),
        ("var x; var x;", 12, "already declared"),
        ("sleep [count];", 7, "[ ] takes one number"),
    ],
)
def test_message(statement, column, message):
    (error,) = errors(f"piece turret; static-var count;\nCreate() {{\n{statement}\nshow turret;\n}}")
    assert message in error.message
    assert (error.span.line, error.span.column) == (3, column)


def test_several_errors_in_one_run_and_none_that_follow_from_another():
    source = "piece a b;\nF() {\n if (1 +) { hide a; } else { hide b; }\n hide c;\n sleep\n}\nG() { hide d; }"
    assert [error.span.line for error in errors(source)] == [1, 3, 4, 6, 7]


def test_a_missing_brace_is_found_at_the_next_script():
    (error,) = errors("F() {\n if (1) {\n sleep 1;\n}\nG() {\n}")
    assert (error.span.line, "a '}' is missing" in error.message) == (5, True)


def test_an_error_shows_its_line_its_macro_and_its_include(cli, write):
    write("aim.h", "#define AIM(p) turn barel to y-axis 0 now; hide p;\nAim() {\n\tAIM(base)\n}\n")
    write("unit.bos", 'piece base, barrel;\n#include "aim.h"\n')
    result = cli("compile", "unit.bos", "-o", "unit.cob")
    assert result.status == 1
    assert result.err.splitlines() == [
        "aim.h:3:2: error: unknown piece 'barel'; did you mean 'barrel'?",
        "    3 |     AIM(base)",
        "      |     ^~~",
        "aim.h:1:1: note: from the macro 'AIM', defined here",
        "unit.bos:2:1: note: included from here",
    ]


def test_a_source_cannot_steer_the_terminal(cli, write):
    write("unit.bos", b"F() { hide x; } // \x1b[2J \xe9")
    assert "x1b[2J /xe9" in cli("compile", "unit.bos").err


@pytest.mark.parametrize("command", ["model", "verify", "check", "lint", "decompile", "simulate"])
def test_a_path_into_a_damaged_archive_gets_the_cause(cli, write, command):
    write("a.sdz", "junk")
    result = cli(command, "a.sdz/a.cob")
    assert (result.status, "cannot read the archive" in result.out + result.err) == (1, True)
