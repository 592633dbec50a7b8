"""What cobkit does not model is named once, and is never a fault."""

import pytest
from cobkit.generated.rules import RULES
from lua_helpers import brief, created, life

from cobkit.testing import spawn


def test_an_unknown_call_is_named_once():
    findings = life("function script.Create()\n  for n = 1, 3 do Spring.SpawnCEG('x') end\n  Spring.SpawnCEG('y')\nend")
    assert brief(findings) == [("info", "unknown-call", 3)]
    assert "Spring.SpawnCEG" in findings[0].message


@pytest.mark.parametrize(
    "code",
    [
        "Turn(base, y_axis, Spring.GetWind() * 2)",
        "if GG.Upgrades.level > 2 then Hide(gun) end",
        "Sleep(UnitDefNames.other.buildTime)",
        "Sleep(UnitDef.turnRate + 1)",
        "Sleep(math.lerp(1, 2, 0.5))",
        "Sleep(Spring.GetUnitRulesParam(unitID, 'delay'))",
        "while not Spring.GetUnitIsCloaked(unitID) do end",
    ],
)
def test_an_error_that_may_come_from_something_unknown_is_a_hint(code, monkeypatch):
    monkeypatch.setattr("cobkit.vm.limits.TICK_INSTRUCTIONS", 5000)
    findings = created(f"function script.Create() {code} end").findings
    assert {finding.severity for finding in findings} == {"info"}
    assert findings[-1].rule == "not-tested" and "the game may differ" in findings[-1].message


@pytest.mark.parametrize(
    "code",
    [
        "Spring.SetUnitCloak(unitID, true) Turn(nil, y_axis, 1)",
        "Spring.GetWind() Trun(base, y_axis, 1)",
        "Spring.GetWind() Sleep(DELAY + 1)",
    ],
)
def test_any_other_error_stays_one(code):
    assert brief(created(f"function script.Create() {code} end").faults) == [("error", "lua-error", 2)]


def test_a_file_that_stops_at_something_unknown_is_no_success():
    assert ("warning", "not-tested", 0) in brief(life("local speed = Spring.GetWind() + 1"))


@pytest.mark.parametrize("rule", ["lua-error", "unknown-call"])
def test_the_examples_of_the_rules(rule):
    assert [finding.rule for finding in life(RULES[rule].faulty, head="")] == [rule]
    assert life(RULES[rule].corrected, head="") == []


@pytest.fixture
def game(write):
    write("modinfo.lua", "return {}")
    write(
        "units/tank.lua",
        """return {tank = {script = "tank.lua", maxdamage = 800, customparams = {delay = 250}, weapons = {{def = "gun"}},
        weapondefs = {gun = {reloadtime = 2, range = 300, damage = {default = 5}}}}}""",
    )
    return write


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("UnitDef.customParams.delay == '250'", 1),
        ("UnitDefs[Spring.GetUnitDefID(unitID)].name == 'tank'", 1),
        ("UnitDef.health + Spring.GetUnitHealth(unitID)", 1600),
        ("WeaponDefs[UnitDef.weapons[1].weaponDef].range", 300),
        ("UnitScript.GetLongestReloadTime(unitID)", 2000),
        ("select(2, Spring.GetUnitPosition(unitID)) - Spring.GetGroundHeight(0, 0) + 5", 5),
        ("VFS.Include('lib/five.lua')", 5),
        ("GetUnitValue(COB.HEALTH)", 100),
    ],
)
def test_what_is_known(game, expression, value):
    game("lib/five.lua", "return 5")
    game("scripts/tank.lua", f"function script.Create() result = {expression} end")
    unit = spawn("scripts/tank.lua")
    assert unit.static("result") == value
    assert {finding.rule for finding in unit.findings} == {"weapon-no-aim", "weapon-no-piece"}


def test_the_games_own_framework_shares_its_values(game):
    game(
        "luarules/gadgets/unit_script.lua",
        """function Spring.UnitScript.Sleep() error("this is not used") end
        function gadget:Initialize() GG.Twice = function(n) return 2 * n end end
        function gadget:GameFrame() GG.frame = Spring.GetGameFrame() end""",
    )
    game("scripts/tank.lua", "function script.Create() Sleep(100) result = GG.Twice(GG.frame) end")
    assert spawn("scripts/tank.lua", create="wait").static("result") == 6


def test_the_games_own_header_is_used(game):
    game("gamedata/unit_script_header.lua", "-- Ours.\nlocal SEVEN = 7\n")
    game("scripts/tank.lua", "function script.Create() result = SEVEN end")
    assert spawn("scripts/tank.lua").static("result") == 7


def test_a_call_in_that_a_port_starts_puts_no_later_error_in_doubt():
    code = (
        "function script.Activate() end\nfunction script.Create() SetUnitValue(COB.ACTIVATION, 1) Turn(nil, 1, 1) end"
    )
    assert brief(created(code).faults) == [("error", "lua-error", 3)]
