import json
import shutil
from pathlib import Path

import pytest
from cobkit.generated.rules import RULES
from helpers import EXAMPLE, build

FAULTY = "piece base, spare;\nCreate()\n{\n\thide base;\n\tsleep 1 / 0;\n\tsleep get 0;\n}\n"


def findings(cli, *arguments, **options):
    return [
        (Path(f["path"]).name, f["line"], f["rule"])
        for f in json.loads(cli("lint", "--format", "json", *arguments, **options).out)
    ]


def test_errors_lead_and_hints_are_counted(cli, write):
    write("a.bos", FAULTY)
    result = cli("lint", "a.bos")
    headlines = [line for line in result.out.splitlines() if not line.startswith(" ")]
    assert (result.status, result.err) == (1, "")
    assert [line.split(": ")[:2] for line in headlines[:2]] == [["a.bos:5:2", "error"], ["a.bos:6:2", "warning"]]
    assert headlines[2:] == ["1 script: 1 error, 1 warning, 1 hint (-v shows them)"]
    assert "unused-piece" in cli("lint", "-v", "a.bos").out
    assert cli("cob", "lint", "-q").out.split()[:3] == ["1", "error", "div-zero"]


def test_selecting_and_strictness(cli, write):
    write("a.bos", FAULTY)
    assert findings(cli, "--select", "kbot") == [("a.bos", 1, "unused-piece")]
    assert sum("kbot" in rule.sets for rule in RULES.values()) == 26
    assert [cli("lint", "--ignore", "div-zero", *more).status for more in ([], ["--strict"])] == [0, 1]
    result = cli("lint", "--select", "div-zer0")
    assert (result.status, "did you mean 'div-zero'" in result.err) == (2, True)


@pytest.mark.parametrize("form", ["source", "binary", "listing"])
def test_standard_input_in_each_form(cli, form):
    data = {"source": FAULTY.encode(), "binary": build(FAULTY).data}.get(form) or cli(
        "disassemble", stdin=build(FAULTY).data
    ).data
    assert [rule for _, _, rule in findings(cli, "--stream", stdin=data)] == [
        "div-zero",
        "unknown-port",
        "unused-piece",
    ]


def test_a_binary_is_reported_on_its_decompiled_line(cli, write):
    write("a.cob", build(FAULTY).data)
    line = findings(cli, "a.cob")[0][1]
    assert cli("decompile", "a.cob").out.splitlines()[line - 1] == "\tsleep 1 / 0;"


def test_a_finding_in_a_header_is_reported_once_and_a_broken_file_stops_nothing(cli, write):
    write("common.h", "#define NAP sleep 1 / 0;\nRest() {\nNAP\n}")
    for name in "abc":
        write(f"{name}.bos", '#include "common.h"')
    write("broken.cob", b"nonsense")
    assert findings(cli) == [("broken.cob", 1, "malformed-cob"), ("common.h", 3, "div-zero")]


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("/ 0;", "/ 0; // cobkit-ignore: div-zero", ["unknown-port"]),
        ("/ 0;", "/ 0; // cobkit-ignore: unknown-port", ["div-zero", "unknown-port"]),
        ("hide base;", "hide base;\n/* cobkit-ignore */", ["unknown-port"]),
        ("piece", "// cobkit-ignore-file: div-zero, unknown-port\npiece", []),
    ],
)
def test_comments_silence(cli, write, old, new, left):
    write("a.bos", FAULTY.replace(old, new))
    assert [rule for _, _, rule in findings(cli, "--ignore", "info")] == left


def test_a_baseline_survives_moved_lines_and_shows_what_is_new(cli, write):
    write("a.bos", FAULTY)
    assert cli("lint", "--write-baseline").status == 0
    write(
        "a.bos",
        "\n\n"
        + FAULTY.replace("\t", "  ").replace("spare", "more, spare").replace("hide base;", "hide base; hide more;"),
    )
    assert (cli("lint").status, findings(cli)) == (0, [])
    write("a.bos", FAULTY + "Other() { sleep 1 / 0; }")
    assert findings(cli) == [("a.bos", 8, "div-zero")]
    assert len(findings(cli, "--no-baseline")) == 4


def test_the_first_baseline_format_opens(cli, write):
    write("a.bos", FAULTY)
    entry = '{"path": "a.bos", "rule": "div-zero", "script": "Create", "text": "sleep1/0;", "count": 1}'
    write("old.json", '\ufeff{"version": 1, "findings": [' + entry + "]}")
    assert cli("lint", "--baseline", "old.json").status == 0
    write("old.json", "[1")
    assert "not a baseline" in cli("lint", "--baseline", "old.json").err


def test_sarif(cli, write):
    def results():
        return json.loads(cli("lint", "--ci", "my unit.bos").out)["runs"][0]["results"]

    write("my unit.bos", FAULTY)
    first = results()[0]
    assert (first["ruleId"], first["level"]) == ("cob.div-zero", "error")
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20unit.bos"},
        "region": {"startLine": 5, "startColumn": 2, "endColumn": 14},
    }
    write("my unit.bos", "\n" + FAULTY)
    assert results()[0]["partialFingerprints"] == first["partialFingerprints"]
    write("my unit.bos", "Create() { sleep 1; }")
    assert results() == []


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


def test_the_example_game_is_clean_until_a_piece_is_renamed(cli):
    shutil.copytree(EXAMPLE, "game")
    assert findings(cli, "game", "--ignore", "info") == []
    (model,) = Path("game/objects3d").glob("tank.*")
    model.write_bytes(model.read_bytes().replace(b"turret\0", b"turrex\0"))
    for path in ("game", "game/scripts/tank.bos", "game/scripts/tank.cob"):
        assert [rule for _, _, rule in findings(cli, path, "--ignore", "info")] == ["missing-piece"]
    assert cli("pack", "game", "-o", "game.sdz").status == 0
    assert [rule for _, _, rule in findings(cli, "game.sdz", "--ignore", "info")] == ["missing-piece"]


def test_a_fault_that_only_the_source_has_is_not_laid_on_the_binary(cli):
    shutil.copytree(EXAMPLE, "game")
    tank = Path("game/scripts/tank.bos")
    tank.write_text(tank.read_text().replace("AimWeapon1", "AimWeapon2"))
    result = cli("lint", "game", "--select", "weapon-no-aim")
    assert result.status == 0
    assert "warning: once its script is rebuilt, weapon 1 of 'tank'" in result.out + result.err


def test_a_broken_source_beside_a_sound_binary_is_a_warning(cli, write):
    write("scripts/a.cob", build("Create() { sleep 1; }").data)
    write("scripts/a.bos", "Create() { sleep delay; }")
    assert findings(cli, "scripts", "--ignore", "info") == [("a.bos", 1, "compile-error")]
    assert cli("lint", "scripts").status == 0


def test_the_binary_is_judged_and_findings_go_on_a_source_that_matches(cli, write):
    write("scripts/a.bos", FAULTY)
    write("scripts/a.cob", build(FAULTY).data)
    assert findings(cli, "scripts", "--select", "error") == [("a.bos", 5, "div-zero")]
    write("scripts/a.bos", FAULTY.replace("/ 0", "/ 1"))
    assert [(n, rule) for n, _, rule in findings(cli, "scripts", "--select", "error,stale-cob")] == [
        ("a.cob", "div-zero"),
        ("a.bos", "stale-cob"),
    ]


def test_another_compilers_reading_is_a_hint_where_the_binary_shows_it_was_not_used(cli, write):
    text = "Create() { if (get HEALTH < 5) { sleep 1; } }"
    write("scripts/a.bos", text)
    assert "1 warning" in cli("lint", "scripts/a.bos").out
    assert "0 warnings" in cli("lint", "scripts").out
    write("scripts/a.cob", build(text).data)
    assert "0 warnings, 1 hint" in cli("lint", "scripts/a.bos").out
    assert "0 warnings" in cli("lint", "scripts").out


HINTED = """piece base, spare, other; static-var unused;
Create() { var x, y; hide base; turn base to x-axis 1 now; turn base to x-axis 1 now; turn base to x-axis 1 now; }
Stop() { return 0; } Go() { return 0; }"""


def test_hints_in_a_binary_count_the_same_shown_or_not(cli, write):
    write("a.cob", build(HINTED).data)
    shown = len(findings(cli, "a.cob"))
    assert shown >= 7
    assert f"0 warnings, {shown} hints (-v shows them)" in cli("lint", "a.cob").out
    assert "a.cob:" in cli("lint", "a.cob", "--select", "unused-piece").out
    assert "the piece 'spare'" in cli("lint", "a.cob", "--select", "info").out


def test_a_baseline_holds_the_same_hints_shown_or_not(cli, write):
    write("a.cob", build(HINTED).data)
    texts = []
    for more in ([], ["-v"]):
        cli("lint", "--write-baseline", *more)
        texts.append(Path("cobkit-baseline.json").read_text())
        assert findings(cli) == []
    assert texts[0] == texts[1]


def test_quiet_counts_are_sorted_by_severity_and_rule(cli, write):
    write("a.bos", "piece idle; Create() { if (1) { sleep 1 / 0; } }")
    rows = [line.split()[1:] for line in cli("lint", "a.bos", "-q").out.splitlines()[:-1]]
    assert rows[0] == ["error", "div-zero"]
    assert [rule for _, rule in rows if rule in ("always-true", "unused-piece")] == ["always-true", "unused-piece"]
