import json
import pickle
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from cobkit.generated.rules import RULES
from helpers import EXAMPLE, ROOT, build

import cobkit
from cobkit.base.settings import Settings
from cobkit.lint.checker import Selection
from cobkit.lint.driver import lint_paths
from cobkit.workspace import Workspace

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
        ("/ 0;", "/ 0; // cobkit-ignore - it is meant", ["unknown-port"]),
        ("/ 0;", "/ 0; // cobkit-ignore: Div-Zero.", ["unknown-port"]),
        ("/ 0;", "/ 0; // cobkit-ignore: nonsense", ["div-zero", "unknown-port"]),
        *[
            ("/ 0;", f"/ 0; // cobkit-ignore{slip}unknown-port", ["div-zero", "unknown-port"])
            for slip in (" ", " : ", "[", "=", "\uff1a", "-line: ")
        ],
        ("piece", "// cobkit-ignore-file unknown-port\npiece", ["div-zero"]),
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
    assert "0 warnings" in cli("lint", "scripts/a.bos").out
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


def test_the_ta_rules_follow_the_engine_and_not_the_version(cli, write):
    write("a.cob", build("F() { return 7 % 2; }", engine="spring", cob_version=6).data)
    assert [rule for _, _, rule in findings(cli, "--engine", "ta")] == ["ta-unknown-opcode"]
    assert findings(cli, "--engine", "spring") == []


def test_a_game_for_spring_106_is_told_what_came_later(cli, write):
    write("a.cob", build("piece base; Create() { sleep get PIECE_HEADING(base); }", engine="spring").data)
    assert cli("lint", "--strict", "--engine", "spring").status == 0
    assert "(PIECE_HEADING, which came with release 20" in cli("lint", "--engine", "spring106").out


def test_a_named_source_shows_the_faults_that_an_old_compiler_put_in_its_binary(cli, write):
    text = "piece base; Create() { hide base; } Activate() { } Killed(s) { explode base type 1; return 1; }"
    write("a.bos", text)
    write("a.cob", build(text, dialect="scriptor").data)
    (finding,) = json.loads(cli("lint", "a.bos", "--format", "json", "--select", "warning").out)
    assert finding["rule"] == "falls-off-end"
    assert "Scriptor caused this, and 'cobkit build --force a.bos' mends it" in finding["message"]


def test_a_new_source_is_compared_with_the_compilers_that_built_its_neighbours(cli, write):
    text = "Create() { if (get HEALTH < 5) { sleep 1; } }"
    write("new.bos", text)
    assert findings(cli, "--select", "dialect-difference") == []
    write("old.bos", text)
    write("old.cob", build(text, dialect="scriptor").data)
    assert [name for name, _, _ in findings(cli, "--select", "dialect-difference")] == ["new.bos", "old.bos"]


def test_many_warnings_are_summed_up_by_rule(cli, write):
    for number in range(12):
        write(f"u{number}.bos", "Create() { sleep get 0; }")
    write("bad.bos", "Create() { sleep 1 / 0; }")
    lines = cli("lint").out.splitlines()
    assert (len(lines), lines[-2]) == (6, "    12  unknown-port: The engine has no such port.")
    for more in (["-v"], ["--strict"], ["--select", "unknown-port"]):
        assert cli("lint", *more).out.count("[unknown-port]") == 12


def test_the_rules_table_regrades_and_silences(cli, write):
    write("a.cob", build(FAULTY).data)
    write("cobkit.toml", 'format = 1\n[rules]\nunused-piece = "error"\ninfo = "off"\ndivision-by-zero = "off"\n')
    assert [(rule, line > 1) for _, line, rule in findings(cli)] == [("unused-piece", True), ("unknown-port", True)]
    assert "error: the piece 'spare'" in cli("lint").out
    write("cobkit.toml", 'format = 1\n[rules]\ndiv-zer0 = "off"\n')
    result = cli("lint")
    assert (result.status, "did you mean 'div-zero'" in result.out + result.err) == (1, True)
    assert cli("lint", "--write-baseline").status == 1


def test_an_old_id_works_in_comments_options_and_explain(cli, write):
    write("a.bos", "Create() { sleep 1 / 0; }")
    assert cli("lint", "--ignore", "division-by-zero").status == 0
    assert cli("lint", "--explain", "division-by-zero").out.startswith("div-zero (error")
    write("a.bos", "Create() { sleep 1 / 0; } // cobkit-ignore: division-by-zero")
    assert cli("lint").status == 0


def test_lua_that_cannot_start_fails_and_cannot_be_silenced(cli, write, monkeypatch):
    shutil.copytree(EXAMPLE, "game", ignore=shutil.ignore_patterns(".cobkit"))
    with open("game/cobkit.toml", "a") as config:
        config.write('[rules]\nall = "off"\n')
    monkeypatch.setattr(sys, "executable", "no-such-python")
    for path in ("game", "game/scripts/tank.bos"):
        assert [rule for _, _, rule in findings(cli, path)] == ["check-not-run"]
        assert cli("lint", path, "--write-baseline").status == 1
    assert not Path("game/cobkit-baseline.json").exists()


def test_an_effect_that_only_a_borrower_of_the_script_lacks_is_a_hint(cli, write):
    write("modinfo.lua", "return {}")
    write("scripts/tank.cob", build("piece base; Create() { emit-sfx 1024 from base; }").data)
    write("units/tank.lua", 'return { tank = { sfxtypes = { explosiongenerators = { "a" } } } }')
    write("units/decoy.lua", 'return { decoy = { script = "tank.cob" } }')
    assert "info: this shows effect 1 of 'decoy'" in cli("lint", "--select", "missing-effect").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["lint", "--select", "aim-ready-early"], "cannot find 'aim-ready-early'; use 'cobkit check'"),
        (["check", "--only", "build,lint", "--select", "div-zero,aim-ready-early"], "cannot find 'aim-ready-early'"),
        (["check", "--only", "simulate", "--select", "unused-piece"], "cannot find 'unused-piece'"),
        (["lint", "a.bos", "--select", "missing-piece"], "a.bos is in no game"),
        (["lint", "--select", "game"], "is in no game"),
        (["simulate", "a.bos", "--select", "missing-piece"], "a.bos is in no game"),
        (["check", "--select", "div-zero,no-killed"], "cannot find 'no-killed'"),
        (["lint", "--select", "div-zero", "--ignore", "error"], "leaves out every rule"),
    ],
)
def test_a_rule_that_cannot_run_is_no_success(cli, write, arguments, words):
    write("a.bos", "Create() { sleep 1; }")
    result = cli(*arguments)
    assert (result.status, words in result.err) == (2, True)


@pytest.fixture
def game_with_spares(write):
    write("modinfo.lua", "return {}")
    write("units/tank.lua", "return { tank = {} }")
    for name in ("tank", "spare", "old/spare2"):
        write(f"scripts/{name}.bos", "Create() { sleep 1; }")
        write(f"scripts/{name}.cob", build("Create() { sleep 1; }").data)


@pytest.mark.usefixtures("game_with_spares")
@pytest.mark.parametrize("rules", ["missing-piece", "game", "div-zero,no-killed"])
@pytest.mark.parametrize("path", ["scripts/spare.bos", "scripts/spare.cob", "scripts/old"])
def test_a_game_rule_needs_a_unit_that_runs_the_script(cli, path, rules):
    result = cli("lint", "scripts/tank.bos", path, "--select", rules)
    assert (result.status, "no unit runs" in result.err, path in result.err) == (2, True, True)


@pytest.mark.usefixtures("game_with_spares")
def test_spare_scripts_do_not_stop_other_runs(cli):
    assert [cli("lint", path, "--select", "no-killed").status for path in (".", "scripts", "scripts/tank.bos")] == [
        0
    ] * 3
    assert cli("lint", "scripts/spare.bos").status == 0
    assert cli("lint", "scripts/gone.bos", "--select", "no-killed").status == 1


@pytest.mark.usefixtures("game_with_spares")
def test_a_definition_that_the_engine_cannot_load_fails_its_own_unit(cli, write):
    write("units/spare.lua", "return { spare = {} }".encode("utf-8-sig"))
    for path in (".", "scripts/spare.bos"):
        assert findings(cli, path, "--select", "error") == [("spare.lua", 1, "unknown-definition")]
    assert cli("lint", "scripts/tank.bos").status == 0


@pytest.mark.usefixtures("game_with_spares")
@pytest.mark.parametrize(("chore_count", "is_killed"), [(0, False), (2, False), (9, True)])
def test_work_beside_the_loading_of_definitions_changes_no_finding(write, chore_count, is_killed):
    write("units/tank.lua", 'return { tank = { corpse = "dead" } }')

    def beside(job, chores):
        assert len(list(islice(chores, chore_count))) == min(chore_count, 3)
        return None if is_killed else pickle.loads(pickle.dumps(job()))

    found = lint_paths(["."], Settings(), Workspace(), Selection(), beside=beside)
    assert found == lint_paths(["."], Settings(), Workspace(), Selection())
    assert "no-killed" in [finding.rule for finding in found[0]]


@pytest.mark.usefixtures("game_with_spares")
@pytest.mark.parametrize(
    ("name", "rules", "unneeded"),
    [("tank.cob", "kbot", ["cobkit.bos", "cobkit.compiler", "cobkit.game"]), ("tank.bos", "all", ["cobkit.bos.ast"])],
)
def test_a_small_run_imports_only_what_it_needs(name, rules, unneeded):
    path = Path("scripts", name).absolute()
    command = [sys.executable, "-X", "importtime", "-m", "cobkit", "lint", path, "--select", rules]
    log = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.partition("| cobkit\n")[2].splitlines()}
    assert "cobkit.lint.placing" in imported
    assert imported.isdisjoint(["typing", *unneeded])


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [("gone.bos", 1, "no such file"), ("bad.bos", 1, "does not compile"), ("a.h", 0, "only a .bos source has fixes")],
)
def test_diff_names_what_it_could_not_look_at(cli, write, name, status, words):
    write("bad.bos", "static-var unused; Create() { hide nothing; }")
    write("a.h", "static-var unused;")
    result = cli("lint", "--diff", name)
    assert (result.status, words in result.err) == (status, True)


def test_lua_scripts_are_not_passed_over_in_silence(cli, write):
    write("modinfo.lua", "return {}")
    write("units/tank.lua", 'return { tank = { script = "tank.lua" } }')
    write("scripts/tank.lua", "function script.Create( end")
    assert "Left out 1 Lua script" in cli("lint").err


def test_a_game_of_definitions_alone_is_not_passed_in_silence(cli, write):
    write("modinfo.lua", "return {}")
    write("units/tank.lua", 'return { tank = { objectname = "tank.s3o" } }')
    result = cli("lint", "--strict")
    assert (result.status, "none of its units has a script here" in result.out) == (1, True)


@pytest.mark.parametrize("rule", ["aim-ready-early", "missing-piece"])
def test_the_library_refuses_a_rule_that_cannot_run(write, rule):
    with pytest.raises(ValueError, match=f"cannot find '{rule}'"):
        cobkit.lint_paths(write("a.bos", "Create() { sleep 1; }"), rules=[rule])


@pytest.mark.parametrize(
    ("definition", "obstacle"),
    [("return {", "unknown-definition"), ('return { a = { objectname = "gone.s3o" } }', "missing-model")],
)
def test_what_keeps_a_selected_rule_from_running_is_reported(cli, write, definition, obstacle):
    write("modinfo.lua", "return {}")
    write("units/a.lua", definition)
    write("objects3d/other.s3o", "")
    write("scripts/a.bos", "piece base; Create() { hide base; }")
    result = cli("lint", "--select", "missing-piece")
    assert (result.status, f"[{obstacle}]" in result.out) == (1, True)
    assert cli("lint", "--select", "missing-piece", "--ignore", obstacle).status == 0


def test_a_unit_with_a_finding_in_its_header_is_not_called_clean(cli, write):
    write("h.h", "Create() { sleep get 0; }")
    write("a.bos", '#include "h.h"')
    write("b.bos", "Create() { sleep 1; }")
    out = cli("lint", "-v", "a.bos", "b.bos").out
    assert ("a.bos: no findings" in out, "b.bos: no findings" in out) == (False, True)


def test_a_rule_on_units_is_refused_in_a_game_that_has_none(cli, write):
    write("modinfo.lua", "return {}")
    result = cli("lint", write("scripts/a.bos", "Create() { sleep 1; }"), "--select", "missing-piece")
    assert (result.status, "defines no unit" in result.err) == (2, True)


@pytest.mark.parametrize("count", [8, 12])
def test_each_stale_binary_that_is_shown_has_its_reason(cli, write, count):
    for number in range(count):
        write(f"scripts/u{number}.bos", "Create() { sleep 1; }")
        write(f"scripts/u{number}.cob", build("Create() { sleep 2; }").data)

    def reasons(*options):
        return cli("lint", "scripts", "-j1", *options).out.count("was not built from this source: ")

    assert f"0 errors, {count} warnings" in cli("lint", "scripts").out
    assert reasons() == (8 if count == 8 else 0)
    assert [reasons(*options) for options in (["-v"], ["--strict"], ["--format=json"], ["--select=stale-cob"])] == [
        count
    ] * 4
    write("cobkit.toml", 'format = 1\n[rules]\nstale-cob = "error"\nempty-function = "warning"\n')
    assert reasons() == count
