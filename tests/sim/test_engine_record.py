"""The simulator makes the call-ins that the real engine made under the same orders."""

import math
import runpy
from itertools import groupby, pairwise
from pathlib import Path

import pytest

from cobkit.base.settings import Settings
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import load_unit
from cobkit.sim.weapons import AimTarget
from cobkit.workspace import Workspace

FOLDER = Path(__file__).parent / "engine"
RECORDER = runpy.run_path(str(FOLDER / "record_callins.py"))
LINES = [line.split() for line in (FOLDER / "callins.txt").read_text().splitlines()]
RECORDS = {unit: [(int(line[1]), *line[2:]) for line in lines] for unit, lines in groupby(LINES, lambda line: line[0])}
FIGHTING = ("AimWeapon", "BlockShot", "FireWeapon", "Shot", "RockUnit", "EndBurst")


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("record") / "probe.sdd"
    RECORDER["write_game"](folder)
    return folder, Workspace()


def real(unit):
    """What an aircraft's wreck is told as it falls is left out."""
    calls = [(frame, name, *map(int, values)) for frame, name, *values in RECORDS[unit] if name != ">"]
    return calls[: names(calls).index("Killed") + 1]


def simulated(game, unit):
    """The simulator does not move units, so the record also tells when one arrives and when its work is done."""
    folder, workspace = game
    loaded = load_unit(str(folder / "scripts" / "probe.cob"), Settings(engine="spring106"), workspace, unit)
    machine, calls = loaded.machine(), []
    machine.on_effect = lambda kind, _, values, __: (
        kind == "lua" and calls.append((machine.tick, RECORDER["NAMES"][values[0]], *values[1:]))
    )
    driver = Life(machine, loaded.definition).driver
    driver.create()
    machine.ports.give("BUILD_PERCENT_LEFT", 0)
    driver.put_to_work()
    orders = {
        "move": driver.move,
        "attack": lambda left, up, ahead: driver.attack(
            AimTarget(
                *(round(math.degrees(math.atan2(*sides))) for sides in ((left, ahead), (up, math.hypot(left, ahead))))
            )
        ),
        "cease": driver.cease,
        "hit": lambda: driver.hit(70),
        "kill": lambda: driver.kill(140, 0),
        "build": lambda: driver.build(59),
        "load": driver.load,
        "unload": driver.unload,
        "on": lambda: driver.switch(True),
        "off": lambda: driver.switch(False),
        "strafe": driver.move,
    }
    for frame, name, *words in RECORDS[unit]:
        if name == ">" and words[0] in orders:
            # The ship is updated before the order in its frame, and so begins one frame later.
            driver.run(frame + (unit == "ship" and words[0] == "attack") - machine.tick - 1)
            # An order comes before the weapons' turn in its frame.
            machine.advance(1)
            orders[words[0]](*map(int, words[1:]))
        elif name == "StopMoving" or (name == "StopBuilding" and frame > 60):
            driver.run(frame - machine.tick)
            driver.stop() if name == "StopMoving" else driver.stop_building()
        elif unit == "plane" and name == "AimWeapon1":
            driver.run(frame - machine.tick)
            if driver.weapons[0].target is None:
                driver.attack(AimTarget(30, -10))
    return calls


def names(calls):
    return [call[1] for call in calls]


def frames(calls, name):
    return [call[0] for call in calls if call[1] == name]


def outline(calls, *left_out):
    """The names in order, without repeats and regular queries. TargetWeight is for targets that a unit picks itself."""
    kept = [name for name in names(calls) if not name.startswith(("Query", "AimFrom", "setSFX", "Target", *left_out))]
    return [name for name, _ in groupby(kept)]


@pytest.mark.parametrize("unit", RECORDS)
def test_a_new_unit_gets_the_same_first_calls(game, unit):
    ours, theirs = (
        [call[1:] for call in calls[: names(calls).index("setSFXoccupy") + 1]]
        for calls in (simulated(game, unit), real(unit))
    )
    assert ours == theirs


@pytest.mark.parametrize("unit", ["tank", "walker", "ship", "builder", "factory", "truck", "gunship", "dome"])
def test_the_calls_come_in_the_same_order(game, unit):
    assert outline(simulated(game, unit)) == outline(real(unit))


@pytest.mark.parametrize(
    ("unit", "left_out"),
    [
        # How often a plane gets to fire, and how fast a transport flies, depend on where they are.
        ("plane", FIGHTING),
        ("lifter", ("MoveRate", "StartMoving", "StopMoving")),
        # Recoil calls Go when an extractor is switched on, and release 106 does not.
        ("mine", ("Go",)),
        ("mill", ("SetSpeed", "SetDirection")),
    ],
)
def test_the_order_is_the_same_apart_from_what_the_map_decides(game, unit, left_out):
    assert outline(simulated(game, unit), *left_out) == outline(real(unit), *left_out)


@pytest.mark.parametrize("unit", ["tank", "walker", "ship"])
def test_a_fight_has_the_same_calls_in_the_same_frames(game, unit):
    ours, theirs = ([c for c in calls if c[1].startswith(FIGHTING)] for calls in (simulated(game, unit), real(unit)))
    assert [call[:2] for call in ours] == [call[:2] for call in theirs]
    for (_, name, *values), (_, _, *wanted) in zip(ours, theirs):
        # Orders have whole degrees, and the engine's are rough.
        # The first argument of BlockShot is the target's id.
        first = int(name.startswith("BlockShot"))
        assert values[first:] == pytest.approx(wanted[first:], abs=110 if name.startswith("Aim") else 6)


def test_a_weapon_without_a_turret_is_aimed_straight_ahead(game):
    ours, theirs = ([c for c in calls if c[1] == "AimWeapon1"] for calls in (simulated(game, "plane"), real("plane")))
    assert ours[: len(theirs)] == theirs


@pytest.mark.parametrize(
    ("unit", "name", "period"),
    [("tank", "AimFromWeapon1", 15), ("dome", "AimWeapon1", 15), ("mill", "SetDirection", 450)],
)
def test_regular_calls_come_as_often(game, unit, name, period):
    for calls in (simulated(game, unit), real(unit)):
        (before, last) = frames(calls, name)[-2:]
        assert last - before == pytest.approx(period, abs=1)


def test_building_has_the_same_rhythm(game):
    for calls in (simulated(game, "builder"), real("builder")):
        starts = frames(calls, "StartBuilding")
        assert len(starts) > 1 and frames(calls, "QueryNanoPiece")[0] == starts[-1]
    ours, theirs = simulated(game, "factory"), real("factory")
    for name in ("Activate", "StartBuilding", "StopBuilding", "Deactivate", "QueryNanoPiece", "QueryBuildInfo"):
        assert frames(ours, name) == frames(theirs, name), name
    assert {b - a for a, b in pairwise(frames(ours, "QueryNanoPiece"))} == {1}


@pytest.mark.parametrize("unit", ["tank", "ship"])
def test_the_terrain_and_a_hit_have_the_same_arguments(game, unit):
    for name in ("setSFXoccupy", "HitByWeapon", "StartMoving"):
        ours, theirs = (
            [c[2:] for c in calls if c[1] == name and c[0] < 900] for calls in (simulated(game, unit), real(unit))
        )
        assert ours == [pytest.approx(values, abs=1) for values in theirs]
