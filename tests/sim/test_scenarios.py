"""The `test` command, and the same from Python."""

import json
from xml.etree import ElementTree

import pytest
from helpers import EXAMPLE
from jsonschema import Draft202012Validator

from cobkit import CobkitError
from cobkit.sim.scenario import files
from cobkit.testing import check_scenarios, degrees, play_life, spawn

SCRIPT = """piece base, flare;
static-var shots;
Create() { hide flare; }
Loop() { sleep 9000; }
Go(x) {
    signal 2; set-signal-mask 2;
    turn base to y-axis x speed <90>;
    set ARMORED to 1;
    shots = 3;
    emit-sfx SFXTYPE_WHITESMOKE from base;
    start-script Loop();
    wait-for-turn base around y-axis;
    return 1;
}
QueryPrimary(piecenum) { piecenum = flare; }
Halve(x) { return 10 / x; }
"""
HEAD = "version: 1\nscript: unit.bos\nengine: spring\nscenarios:\n  - name: one\n    steps:\n"
GO = "{call: Go, args: [<90>]}"


@pytest.fixture
def scenario(cli, write):
    """Its steps start on line 7."""
    write("unit.bos", SCRIPT)
    return lambda *steps, more=(): cli("test", write("a.yaml", HEAD + "".join(f"      - {s}\n" for s in steps)), *more)


def test_the_example_scenarios_pass(cli):
    outcome = cli("test", EXAMPLE)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.endswith("6 scenarios: 6 passed, 0 failed\n")
    assert cli("test", EXAMPLE, "-k", "SMOKES").out.endswith("1 scenario: 1 passed, 0 failed\n")


def test_the_schema_is_one():
    Draft202012Validator.check_schema(files.schema())


@pytest.mark.parametrize(
    ("right", "wrong", "message", "line"),
    [
        ("pieces: {base: {turn: {y: 45}}}", ("45", "90"), "base turn y: expected 90°, actual 44.989°", 7),
        ("pieces: {base: {turn: {y: <-315>}}}", ("<-315>", "46"), "expected 46°", 7),
        ("pieces: {base: {turn: {y: 50}, tolerance: 6}}", ("6", "4.5"), "expected 50°", 7),
        ("pieces: {flare: {visible: false}}", ("false", "true"), "flare: expected visible, actual hidden", 3),
        ("pieces: {base: {move: {x: 0}}}", ("0", "[2]"), "expected 5, actual 0, which no command has changed", None),
        ("status: {Go: running}", ("status: {Go: running", "returned: {Go: 1"), "actual none (running)", 12),
        ("answered: {QueryPrimary: flare}", ("flare", "base"), "expected base, actual flare", 15),
        ("ports: {ARMORED: true}", ("true", "0"), "port ARMORED: expected 0, actual 1", 8),
        ("statics: {shots: 3}", ("3", "4"), "shots: expected 4, actual 3", 9),
        ("threads: 2", ("2", "{at_most: 1}"), "expected at most 1, actual 2 (Go, Loop)", 11),
        ("running: {Loop: 1}", ("1", "0"), "threads of Loop: expected 0, actual 1", 11),
        ("effects: [{kind: emit-sfx, value: 256 | 1, piece: base}]", ("| 1", "+ 2"), "expected at least 1", 10),
    ],
)
def test_expectations(scenario, right, wrong, message, line):
    steps = GO, "{call: QueryPrimary, at: 500ms}"
    assert scenario(*steps, f"expect: {{{right}}}").status == 0
    outcome = scenario(*steps, f"expect: {{{right.replace(*wrong)}}}")
    assert outcome.status == 1
    assert "\na.yaml:9:" in outcome.out
    assert message in outcome.out
    assert (f"\nunit.bos:{line}:" in outcome.out) == bool(line)


def test_within_and_throughout(scenario):
    done, busy = "expect: {returned: {Go: 1}}", "expect: {status: {Go: running}}"
    steps = [f"{{within: 32 ticks, {done}}}", f"{{within: 1s, {done}}}"]
    steps += [f"{{throughout: 1s, {busy}}}", f"{{throughout: 5s, {busy}}}"]
    assert [scenario(GO, step).status for step in steps] == [0, 1, 0, 1]
    assert "at 1.07 s" in scenario(GO, steps[3]).out


def test_each_expectation_of_effects_counts_from_the_last(scenario):
    once = "expect: {effects: [{kind: emit-sfx, count: 1}]}"
    assert (scenario(GO, once, GO, once).status, scenario(GO, once, once).status) == (0, 1)


def test_a_fault_fails_a_scenario_unless_it_is_expected(scenario):
    outcome = scenario("{call: Halve, args: [0]}")
    assert (outcome.status, "\nunit.bos:16:" in outcome.out) == (1, True)
    assert scenario("{call: Halve, args: [0], expect: {findings: [division-by-zero]}}").status == 0
    assert scenario("{call: Halve, args: [1], expect: {findings: [division-by-zero]}}").status == 1


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{cal: Go}", "did you mean 'call'?"),
        ("{call: Goo}", "there is no script 'Goo'; did you mean 'Go'?"),
        ("{wait: 5}", "5 is not a time such as 2s"),
        ("{wait: 9999s}", "at most 3600 s"),
        ("{at: 0s}", "already at 1.00 s"),
        ("{call: Go, args: [1.5]}", "1.5 is not a whole number"),
        ("{call: Go, args: [99999999999]}", "does not fit in 32 bits"),
        ("{args: [1]}", "'args' needs 'call' beside it"),
        ("{zzz: 1}", "there is no key 'zzz' here; the keys are at, set, call"),
        ("{}", "this must not be empty"),
        ("Go", "'Go' is not a set of 'key: value' pairs"),
        ("{call: true}", "true is not text"),
        ("{expect: }", "nothing stands here; write a set of"),
        ("{expect: {threads: -1}}", "-1 is too small; the least is 0"),
        ("{expect: {status: {Go: done}}}", "'done' is not one of 'running', 'returned'"),
        ("{set: {HELTH: 3}}", "did you mean 'HEALTH'?"),
        ("{expect: {pieces: {bse: {visible: true}}}}", "did you mean 'base'?"),
        ("{expect: {pieces: {base: {turn: {y: [2]}}}}}", "is not the measure of a turn"),
        ("{expect: {returned: {Go: 1}}}", "no step has called Go yet"),
        ("{expect: {effects: [{kind: explosion}]}}", "the kinds are flash, lua, cache"),
        ("{within: 1s, throughout: 1s, expect: {threads: 0}}", "not allowed beside"),
        ("{wait: 1s, wait: 2s}", "stands twice"),
        ("{call: !!python/object/apply:os.getcwd []}", "could not determine a constructor"),
        ("[" * 500 + "]" * 500, "nest more than 50 deep"),
        ("&loop [*loop]", "more than"),
        ("{[a]: 1}", "a key must be"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_name_their_line(scenario, step, message):
    outcome = scenario("wait: 1s", step)
    assert (outcome.status, outcome.out.splitlines()[1].split(":")[:2]) == (1, ["a.yaml", "8"])
    assert message in outcome.out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "version: 1",
            "version: 2\nfuture: 1",
            "a.yaml:1:1: error: this is version 2 of the format, and needs a newer",
        ),
        ("version: 1\n", "", "the key 'version' is missing"),
        ("unit.bos", "gone.bos", "a.yaml:2:1: error: cannot find 'gone.bos'"),
        ("unit.bos", "../../outside.bos", "lies outside the game"),
        ("spring", "sprin", "did you mean 'spring'?"),
    ],
)
def test_files_that_cannot_be_used(cli, write, old, new, message):
    write("unit.bos", SCRIPT)
    write("../../outside.bos", SCRIPT)
    outcome = cli("test", write("a.yaml", (HEAD + "      - wait: 1s\n").replace(old, new)))
    assert (outcome.status, message in outcome.out) == (1, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_editors_save_them(cli, write, encoding, line_end):
    write("Scripts/Unit.BOS", SCRIPT)
    text = "# café\n" + HEAD.replace("unit.bos", "..\\scripts\\unit.bos") + "      - wait:\xa01s\n\x1a"
    text = text.replace("\xa0", " ") if encoding == "cp1252" else text
    write("tests/A.YML", text.replace("\n", line_end).encode(encoding))
    write("other.yaml", "jobs: {}")
    assert cli("test", ".").out.endswith("1 scenario: 1 passed, 0 failed\n")


def test_junit_and_json(cli, write):
    write("unit.bos", SCRIPT)
    failing = '  - name: "<two> & \\x01"\n    steps: [{expect: {threads: 5}}]\n'
    write("a.yaml", HEAD + "      - wait: 1s\n" + failing)
    write("b.yaml", "scenarios: [")
    outcome = cli("test", ".", "--junit", "out.xml", "--format", "json")
    assert [record["status"] for record in json.loads(outcome.out)] == ["passed", "failed", "error"]
    root = ElementTree.parse("out.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    case = root.findall("testsuite/testcase")[1]
    assert (case.get("name"), case.get("line")) == ("<two> & \\x01", "8")
    assert case.find("failure").get("message") == "at 0.00 s, threads: expected 5, actual 0"


def test_a_folder_without_scenarios_is_a_fault(cli):
    assert cli("test", ".").status == 1


def test_from_python():
    tank = spawn(EXAMPLE / "scripts" / "tank.bos", ports={"HEALTH": 10})
    aim = tank.call("AimWeapon1", degrees(90), "<10>")
    assert tank.wait_until(lambda: aim.result == 1, seconds=2)
    assert (tank.piece("turret").turn.y, tank.piece("gun").turn.x) == pytest.approx((90, -10), abs=0.1)
    assert (tank.threads["RestoreAfterDelay"], tank.static("restore_delay"), tank.faults) == (1, 3000, [])
    assert {(effect.kind, effect.piece) for effect in tank.effects} == {("emit-sfx", "base")}
    with pytest.raises(ValueError, match="did you mean 'turret'"):
        tank.piece("turet")


def test_whole_lives_and_files_from_python(write):
    assert play_life(EXAMPLE / "scripts" / "walker.cob") == []
    assert [found.rule for found in play_life(write("a.bos", "Create() { sleep 1 / get BUSY; }"))] == ["div-zero"]
    check_scenarios(EXAMPLE / "tests" / "tank.yaml")
    write("unit.bos", SCRIPT)
    with pytest.raises(AssertionError, match="expected 5, actual 0"):
        check_scenarios(write("a.yaml", HEAD + "      - expect: {threads: 5}\n"))
    with pytest.raises(CobkitError):
        spawn("missing.bos")


@pytest.mark.parametrize("path", ["scripts/tank.bos", "scripts/tank.cob", "units/tank.lua", "objects3d/radar.3do"])
def test_another_kind_of_file_is_not_read_as_yaml(cli, path):
    outcome = cli("test", EXAMPLE / path)
    assert (outcome.status, "this is not a scenario file" in outcome.out) == (1, True)


def test_a_scenario_file_may_have_any_name(cli, write):
    write("unit.bos", SCRIPT)
    assert cli("test", write("a.txt", HEAD + "      - wait: 1s\n")).status == 0
