"""`simulate --profile`."""

import json
import re

import pytest
from helpers import EXAMPLE, ROOT

from cobkit.sim.profile.work import WEIGHTS

SOURCE = """piece base, dish;
static-var on, beats;
Poll() { while (1) {
    if (on) { emit-sfx 1 from base; }
    sleep 300;
} }
Beat() { while (1) {
    beats = beats + 1;
    sleep 300;
} }
Spawn() { while (1) { start-script Nothing(); sleep 300; } }
Nothing() { }
Create() {
    start-script Poll(); start-script Beat(); start-script Spawn();
    spin dish around y-axis speed <30>;
}
StartMoving() { on = 1; }
StopMoving() { on = 0; }
AimWeapon1(heading, pitch) {
    turn base to y-axis heading now;
    return 1;
}
"""


def profile(cli, write, text=SOURCE, engine="spring"):
    outcome = cli("simulate", write("a.bos", text), "--engine", engine, "--profile", "--format=json", "--search=0")
    return json.loads(outcome.out)[0]["profile"]


def by(key, entries):
    return {entry[key]: entry for entry in entries}


def test_work_is_counted_by_line_and_by_script(cli, write):
    idle = profile(cli, write)["idle"]
    lines, scripts = by("line", idle["lines"]), by("name", idle["scripts"])
    # On Spring, a sleep of 300 ms takes 10 ticks.
    assert (lines[5]["wakeups"], lines[8]["instructions"], lines[11]["threads"], lines[15]["animation_steps"]) == (
        3,
        12,
        3,
        30,
    )
    assert (scripts["Beat"]["wakeups"], scripts["Beat"]["engine_calls"], idle["wakeups"], idle["callins"]) == (
        3,
        0,
        9,
        0,
    )
    for whole in (idle["lines"], idle["scripts"]):
        assert sum(entry["cost"] for entry in whole) == pytest.approx(idle["cost"], abs=0.1)
    assert idle["cost"] == pytest.approx(sum(idle[kind] * weight for kind, weight in WEIGHTS.items()), rel=0.001)


def test_the_states_are_counted_apart(cli, write):
    phases = profile(cli, write)
    calls = {
        name: {
            line: entry["engine_calls"]
            for line, entry in by("line", phases[name]["lines"]).items()
            if entry["engine_calls"]
        }
        for name in ("idle", "moving", "fighting")
    }
    assert calls == {"idle": {}, "moving": {4: 3}, "fighting": {20: 2}}
    aim = by("name", phases["fighting"]["scripts"])["AimWeapon1"]
    assert (aim["callins"], aim["stack"]) == (2, 3)


@pytest.mark.parametrize("engine", ["spring", "ta"])
def test_only_a_loop_that_changes_nothing_polls(cli, write, engine):
    phases = profile(cli, write, engine=engine)
    assert [(loop["script"], loop["line"], loop["text"]) for loop in phases["idle"]["polling"]] == [
        ("Poll", 5, "sleep 300;")
    ]
    assert phases["moving"]["polling"] == []


def test_a_crash_is_no_profile(cli, write):
    phases = profile(cli, write, SOURCE.replace("on = 1;", "while (1) { }"))
    assert (bool(phases["idle"]), phases["moving"], "freezes" in phases["stopped"]) == (True, None, True)
    outcome = cli("simulate", "a.bos", "--engine=spring", "--profile")
    assert (outcome.status, "The profile is not complete" in outcome.out) == (1, True)


def test_a_game_is_ranked_and_a_shared_loop_is_named_once(cli):
    lines = cli("simulate", EXAMPLE, "--profile", "-j1").out.splitlines()
    assert lines[next(n for n, line in enumerate(lines) if line.endswith("when moving")) + 1].endswith("  walker")
    (loop,) = [line for line in lines if "SmokeWhenHurt wakes" in line]
    assert (loop.split()[1], "damage.h:36" in loop) == ("4", True)


def test_one_unit_has_a_table_for_each_state(cli):
    out = cli("simulate", EXAMPLE / "scripts/radar.cob", "--profile").out
    assert ("stack  idle" in out, "stack  moving" in out, "radar.bos:" in out) == (True, False, True)
    assert cli("simulate", EXAMPLE / "scripts/radar.cob", "--profile", "--call=Create").status == 2


def test_the_manual_gives_the_weights_that_are_used():
    rows = re.findall(r"\| `(\w+)` \|.*\| ([\d.]+) \|", (ROOT / "docs/profiling.md").read_text(encoding="utf-8"))
    assert {kind: float(weight) for kind, weight in rows} == WEIGHTS


def test_a_lua_line_is_charged_for_itself_and_for_its_wakeups(cli, write):
    text = """local base = piece("base")
    function script.Create() while true do
        Move(base, y_axis, 0)
        Move(base, y_axis, 1, 1)
        WaitForMove(base, y_axis)
        Turn(base, y_axis, 0)
        Turn(base, y_axis, 1, 1)
        WaitForTurn(base, y_axis)
    end end
    """
    outcome = cli("simulate", write("a.lua", text), "--profile", "--format=json", "--search=0")
    lines = {line["line"]: line for line in json.loads(outcome.out)[0]["profile"]["idle"]["lines"]}
    assert [lines[number]["instructions"] for number in range(3, 9)] == pytest.approx([0.5] * 6, abs=0.06)
    assert [lines[number]["wakeups"] for number in range(3, 9)] == pytest.approx([0, 0, 0.5] * 2, abs=0.06)
