"""The search over orders, the scenarios that findings are written as, and the steps that those need."""

import json
from pathlib import Path

import pytest
from helpers import EXAMPLE

from cobkit.sim.orders import ORDER_PARAMETERS
from cobkit.testing import spawn

# Switched off while it opens, it stays busy for ever.
POP_UP = """piece base; static-var busy;
Activate() { signal 4; set-signal-mask 4; ++busy; sleep 1500; --busy; }
Deactivate() { signal 4; }
AimPrimary(h, p) { signal 2; set-signal-mask 2; while (busy) { sleep 100; } return 1; }
"""
MENDED = POP_UP.replace("++busy", "busy = 1").replace("--busy", "busy = 0")
EARLY = "piece base; AimPrimary(h, p) { signal 2; set-signal-mask 2; turn base to y-axis h speed <90>; return 1; }"
HEAD = "version: 1\nscript: unit.bos\nengine: spring\nscenarios:\n  - name: one\n"


def simulate(cli, *arguments):
    return cli("simulate", "unit.bos", "--engine", "spring", *arguments)


def test_the_search_finds_what_the_life_misses_and_shrinks_it(cli, write):
    write("unit.bos", POP_UP)
    assert simulate(cli, "--search", "0", "--strict").status == 0
    outcome = simulate(cli, "--strict")
    assert outcome.status == 1
    orders = outcome.out.partition("(the orders were: ")[2].partition(")")[0].split(", ")
    assert orders[-1] == "test-firing 1" and set(orders[:-1]) <= {"on", "off"} and len(orders) <= 4
    write("unit.bos", MENDED)
    assert simulate(cli, "--search", "30", "--strict").status == 0


def test_a_seed_decides_the_search(cli, write):
    write(
        "unit.bos",
        "static-var n; StartMoving() { ++n; } HitByWeapon(x, z) { if (get HEALTH == 3) { sleep 9 / (n != 1); } }",
    )
    first, same, other = (simulate(cli, "--seed", seed, "--search", "40").out for seed in (1, 1, 2))
    assert first == same != other and "div-zero" in first


def test_the_search_plays_every_death(cli, write):
    deaths = "Killed(s, c) { if (s <= 25) {\nreturn 1; } if (s <= 50) {\nreturn 2; } if (s <= 99) {\nreturn 3; }\nreturn 4; }"
    write("unit.bos", deaths)
    (alone,), (record,) = (json.loads(simulate(cli, "--format", "json", *more).out) for more in (["--search", "0"], []))
    assert alone["covered_lines"] < record["covered_lines"] == record["lines"]
    assert (alone["searches"], record["searches"]) == (0, 2)


@pytest.mark.parametrize(
    ("text", "mended", "more"),
    [
        (POP_UP, MENDED, []),
        (EARLY, EARLY.replace("return", "wait-for-turn base around y-axis; return"), []),
        ("F(x) { sleep 100; return 9 / x; }", "F(x) { return 9; }", ["--call", "F(0)"]),
    ],
)
def test_a_finding_is_written_as_a_scenario_that_fails_until_it_is_mended(cli, write, text, mended, more):
    write("unit.bos", text)
    assert "1 scenario to bug.yaml; 1 failed" in simulate(cli, "--write-scenario", "bug.yaml", *more).err
    assert "FAILED" in cli("test", "bug.yaml").out
    assert len(Path("bug.yaml").read_text().splitlines()) < 18
    write("unit.bos", mended)
    assert cli("test", "bug.yaml").status == 0


def test_a_scenario_is_never_written_over_a_file_or_without_a_finding(cli, write):
    write("unit.bos", MENDED)
    assert "the run has no finding" in simulate(cli, "--write-scenario", "bug.yaml").err
    assert not Path("bug.yaml").exists()
    outcome = simulate(cli, "--write-scenario", write("mine.yaml", "mine"))
    assert (outcome.status, Path("mine.yaml").read_text()) == (1, "mine")


@pytest.fixture
def scenario(cli, write):
    write("unit.bos", "static-var n, m; Create() { sleep 500; m = 1; } F() { ++n; } FirePrimary() { ++n; }")
    return lambda step, head="": cli("test", write("a.yaml", f"{HEAD}{head}    steps:\n      - {step}\n"))


@pytest.mark.parametrize(
    "step",
    [
        "{call: F, every: 15 ticks, times: 4, expect: {statics: {n: 4}}}",
        "{call: F, every: 15 ticks, times: 2, wait: 5s, expect: {statics: {n: 2}}}",
        "{call: F, every: 1s, wait: 3.5s, expect: {statics: {n: 4}}}",
        "{call: F, every: 1s, within: 3s, expect: {statics: {n: 3}}}",
        "{order: attack, args: [10, 0], wait: 3.1s, expect: {statics: {n: 3}}}",
    ],
)
def test_repeated_calls_and_orders(scenario, step):
    assert scenario(step).status == 0


def test_waiting_for_create(scenario, write):
    step = "expect: {statics: {m: 1}}"
    assert (scenario(step).status, scenario(step, "    create: wait\n").status) == (1, 0)
    assert spawn("unit.bos", create="wait").static("m") == 1
    write("unit.bos", "static-var m; Create() { while (1) { sleep 99; } }")
    assert "Create has not ended after 60 s" in scenario(step, "    create: wait\n").out


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{order: atack}", "did you mean 'attack'?"),
        ("{order: attack, args: [1]}", "takes these whole numbers: heading, pitch"),
        ("{order: stop, args: [1]}", "takes no arguments"),
        ("{order: attack, args: [<45>, 0]}", "plain degrees"),
        ("{order: attack, args: [0, 0, 7]}", "no weapon 7"),
        ("{order: stop, call: F}", "not allowed beside `call`"),
        ("{call: F, every: 1s}", "no time passes"),
        ("{call: F, every: 0s, times: 3}", "at most once in a tick"),
        ("{call: F, every: 1s, times: 999999}", "at most 3600 s"),
    ],
)
def test_wrong_steps(scenario, step, message):
    outcome = scenario(step)
    assert (outcome.status, message in outcome.out) == (1, True)


@pytest.mark.parametrize("kind", ORDER_PARAMETERS)
@pytest.mark.parametrize("value", [0, -(1 << 31), (1 << 31) - 1])
def test_every_order_runs_with_any_numbers(kind, value):
    unit = spawn(EXAMPLE / "scripts" / "walker.bos")
    unit.order(kind, *(value for name in ORDER_PARAMETERS[kind] if not name.endswith("...")))
    unit.wait(1)
    assert unit.tick >= 30
