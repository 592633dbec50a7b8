"""Reports on a whole game are short, are grouped by cause, and agree with each other."""

import json
import shutil
from pathlib import Path

import pytest
from project_games import PATCHED, TANK, compiled, edit, pair

from cobkit import Settings
from cobkit.project.build.driver import stale_binaries
from cobkit.project.reach import sources_reached
from cobkit.workspace import Workspace

UNITS = 24


@pytest.fixture(params=["#define DELAY 100\n", "#define DELAY 50\nWait() { sleep 100; }\n"], ids=["macro", "script"])
def game(write, request):
    """Every unit but one uses the number 100 from a header."""
    write("modinfo.lua", "")
    write("scripts/delay.h", request.param)
    for number in range(UNITS):
        text = f"F() {{ sleep {number}; sleep DELAY; }}"
        pair(write, f"u{number}", '#include "delay.h"\n' + text, compiled(request.param + text))
    pair(write, "alone")


def test_units_that_are_stale_from_one_line_are_one_entry(game, cli):
    cli("init")
    edit("scripts/delay.h", "100", "777")
    for command in (["verify"], ["build", "--check"]):
        result = cli(*command)
        assert f"{UNITS} units are stale, all from one line of delay.h" in result.out + result.err
        assert len((result.out + result.err).splitlines()) <= 5
    assert len(cli("verify", "-v").out.splitlines()) == UNITS + 2
    assert len(stale_binaries(".", Workspace())) == UNITS
    report = cli("check", "--only", "build").out
    assert (report.count("[stale-cob]"), "777" in report) == (1, True)
    assert len(cli("build").err.splitlines()) == 2


def test_diff_shows_an_equal_hunk_once_and_no_source_whose_binary_is_the_same(game, cli, write):
    pair(write, "held", '#include "delay.h"\nF() { sleep DELAY; }', compiled("F() { sleep 1; }"))
    cli("init")
    shutil.copytree(".", "../old")
    edit("scripts/delay.h", "100", "777")
    result = cli("diff", "../old", ".")
    assert (result.status, result.out, "not built" in result.err) == (1, "", True)
    cli("build")
    result = cli("diff", "../old", ".")
    assert (result.out.count("+\tsleep 777;"), "held" in result.out) == (1, False)
    assert result.out.startswith(f"=== {UNITS} files: u0.cob")
    stat = cli("diff", "../old", ".", "--stat").out.splitlines()
    assert (len(stat), "| +1 -1" in stat[0]) == (UNITS, True)
    assert len(json.loads(cli("diff", "../old", ".", "--format", "json").out)) == UNITS


def test_a_build_with_many_errors_gives_the_first_of_each_file(cli, write):
    for number in range(20):
        write(f"u{number}.bos", "F() {\nhide a;\nhide b;\n}")
    short = cli("build").err
    assert (len(short.splitlines()), short.count("(and 1 more)"), "12 more files with errors" in short) == (11, 8, True)
    assert cli("build", "-v").err.count("unknown piece") == 40


def test_a_long_diff_is_cut_short_unless_all_is_asked_for(cli, write):
    for number in range(60):
        write(f"old/u{number}.cob", compiled(f"F() {{ sleep {number}; }}"))
        write(f"new/u{number}.cob", compiled(f"F() {{ sleep {number + 100}; }}"))
    short, whole = (cli("diff", "old", "new", *more).out.splitlines() for more in ([], ["-v"]))
    assert (len(short) <= 300, "-v shows them" in short[-1], len(whole)) == (True, True, 60 * 9)


def test_a_pair_that_differs_only_in_order_differs_for_every_command(cli, write):
    pair(write, "a", "A() { sleep 1; } B() { sleep 2; }", compiled("B() { sleep 2; } A() { sleep 1; }"))
    for command in (["verify"], ["build", "--check"], ["diff", "scripts/a.cob", "scripts/a.bos"]):
        result = cli(*command)
        assert (result.status, "only the order" in result.out + result.err) == (1, True)


def test_an_old_compilers_quirk_is_not_shown_as_an_edit(cli, write):
    quirk = "F(a) { a = a - a * a + a; }"
    pair(write, "a", TANK + quirk, compiled(PATCHED + quirk, dialect="scriptor"))
    assert "a.bos: Killed differs\n" in cli("verify").out
    assert "@@ F @@" not in cli("diff", "scripts/a.cob", "scripts/a.bos").out


def test_both_sides_write_a_variable_in_one_way(cli, write):
    text = "piece p; static-var v; A() { v = 910; } B() { spin p around y-axis speed SPEED; }"
    old, new = (write(f"{name}.cob", compiled(text.replace("SPEED", name))) for name in ("5", "v"))
    assert "@@ A @@" not in cli("diff", old, new).out


def test_a_change_reaches_the_units_that_include_it(write):
    def reached(*paths):
        return {Path(pair.source).stem for pair in sources_reached(paths, "", Settings(), Workspace())}

    write("scripts/outer.h", '#include "Inner.h"')
    write("scripts/inner.h", "")
    write("scripts/sea/inner.h", "")
    write("scripts/a.bos", '#include "outer.h"\n// #include "other.h"')
    write("scripts/sea/b.bos", '#include "inner.h"\n#include "gone.h"')
    assert reached("scripts/inner.h") == {"a"}
    assert reached("scripts/sea/inner.h") == reached("scripts/gone.h") == reached("scripts/sea/b.cob") == {"b"}
    assert reached("scripts/other.h") == set()
    assert reached("cobkit.toml") == {"a", "b"}


def test_a_source_named_in_another_case_builds_its_real_binary(cli, write):
    write("modinfo.lua", "")
    write("work/tank.bos", PATCHED)
    write("scripts/units/tank.cob", compiled(TANK))
    assert cli("build", "work/Tank.bos").status == 0
    assert [path.read_bytes() for path in Path("scripts").rglob("*.cob")] == [compiled(PATCHED)]
