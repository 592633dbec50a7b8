"""`lint --fix` changes nothing but what it means to."""

from pathlib import Path

import pytest
from helpers import build

UNTIDY = """piece base; // caf\xe9
static-var on, spare, idle;
#ifdef NEVER
Idle() { idle = 1; }
#endif
Create()
{
\tvar unused;
\tturn base to x-axis <5> now;
\tturn base to x-axis <5> now;
\ton = 1;
\tif (on)) { return 1; }
}
"""
TIDY = (
    UNTIDY.replace("spare, ", "")
    .replace("\tvar unused;\n\tturn base to x-axis <5> now;\n", "")
    .replace("(on)) { return 1; }\n", "(on) { return 1; }\n\treturn 0;\n")
)


@pytest.mark.parametrize(("encoding", "mark"), [("cp1252", ""), ("utf-8", "\ufeff"), ("utf-16-be", "\ufeff")])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_fixes_keep_all_other_bytes(cli, write, encoding, mark, end):
    path = write("a.bos", (mark + UNTIDY).replace("\n", end).encode(encoding))
    before = path.read_bytes()
    assert "-\tvar unused;" in cli("lint", "--diff").out
    assert path.read_bytes() == before
    assert cli("lint", "--fix").status == 0
    assert path.read_bytes() == (mark + TIDY).replace("\n", end).encode(encoding)


def test_a_file_that_another_unit_includes_keeps_what_that_unit_uses(cli, write):
    write("common.bos", "piece base;\nstatic-var moving;\nCreate()\n{\n\tvar spare;\n\thide base;\n}\n")
    write("unit.bos", '#include "common.bos"\nStartMoving() { moving = 1; }\n')
    result = cli("lint", "common.bos", "--fix")
    assert "common.bos:2: warning: this was not fixed, since it would also change unit.bos" in result.err
    assert "static-var moving;" in Path("common.bos").read_text()
    assert cli("compile", "unit.bos", "-o", "unit.cob").status == 0


def test_a_variable_stays_where_assembly_counts_on_its_number(cli, write):
    text = "static-var spare, a, b;\nF()\n{\n\ta = 1; b = 2;\n\t__asm {\n\t\tPUSH_STATIC 1\n\t\tRETURN\n\t}\n}\n"
    path = write("a.bos", text)
    cli("lint", "--fix")
    assert path.read_text() == text


def test_many_names_in_one_declaration_all_go(cli, write):
    path = write("a.bos", f"static-var {', '.join(f'v{n}' for n in range(60))};\nF() {{ sleep 1; }}\n")
    cli("lint", "--fix")
    assert path.read_text() == "F() { sleep 1; }\n"


@pytest.mark.parametrize("line", ["a = a + 1;", "a = a + {};"])
def test_the_preview_shows_only_the_lines_that_change(cli, write, line):
    lines = [line.format(number) for number in range(200)]
    write("a.bos", "\n".join(["static-var spare, a;", "F() {", "var x;", *lines, ")", *lines, "}"]))
    changed = [text for text in cli("lint", "--diff").out.splitlines()[2:] if text[0] in "+-"]
    assert changed == ["-static-var spare, a;", "+static-var a;", "-var x;", "-)"]


def test_a_fix_that_changes_behaviour_is_made_only_on_request(cli, write):
    path = write("a.bos", "create() { sleep 1; }")
    cli("lint", "--fix")
    assert path.read_text().startswith("create")
    assert cli("lint", "--unsafe-fixes").status == 2
    assert cli("lint", "--fix", "--unsafe-fixes").status == 0
    assert path.read_text() == "Create() { sleep 1; }"


HEADER = "#define IS_HURT get HEALTH < 50\n#define DELAY 100\n"
UNIT = '#include "common.h"\nCreate() { if (IS_HURT) { sleep DELAY; } }\n'


def old_unit(write, name, dialect):
    write(f"{name}.bos", UNIT)
    return write(f"{name}.cob", build(HEADER + UNIT.partition("\n")[2], dialect=dialect).data)


@pytest.mark.parametrize("paths", [[], ["a.bos"]])
@pytest.mark.parametrize("delay", ["100", "200"])
def test_parentheses_in_a_header_keep_what_runs_now(cli, write, paths, delay):
    header = write("common.h", HEADER.replace("100", delay))
    binaries = [old_unit(write, name, "scriptor") for name in "ab"]
    assert cli("lint", *paths, "--fix", "--select", "dialect-difference", "--strict").status == 0
    assert header.read_text().startswith("#define IS_HURT get (HEALTH < 50)\n")
    rebuilt = build(header.read_text().replace(delay, "100") + UNIT.partition("\n")[2])
    assert rebuilt.data == binaries[0].read_bytes()


def test_a_header_that_two_units_read_in_two_ways_is_left_alone(cli, write):
    header = write("common.h", HEADER)
    old_unit(write, "a", "scriptor")
    old_unit(write, "b", "standard")
    assert "not fixed, since it would also change b.bos" in cli("lint", "--fix").err
    assert header.read_text() == HEADER


def test_a_header_outside_the_game_is_left_alone(cli, write):
    header = write("shared/common.h", HEADER)
    write("game/modinfo.lua", "return {}")
    old_unit(write, "game/scripts/a", "scriptor")
    assert "lies outside the game" in cli("lint", "game", "-I", "shared", "--fix").err
    assert header.read_text() == HEADER


@pytest.mark.parametrize(
    ("comment", "rules"), [("// cobkit-ignore-file\n", ""), ("", '[rules]\ndialect-difference = "off"\n')]
)
def test_silencing_does_not_block_the_cure_for_a_held_meaning(cli, write, comment, rules):
    write("cobkit.toml", "format = 1\n" + rules)
    write("a.bos", comment + "F(a) { a = a || a && 0; sleep 1; }")
    cli("compile", "a.bos", "-o", "a.cob", "--dialect", "scriptor")
    write("a.bos", comment + "F(a) { a = a || a && 0; sleep 2; }")
    assert cli("build").status == 1
    cli("lint", "--fix", "--select", "dialect-difference")
    assert "(a || a) && 0" in Path("a.bos").read_text()
    assert cli("build").status == 0
