"""A runaway or hostile unit script gets a clear error, and reaches nothing outside its game."""

import pytest
from lua_helpers import brief, created, life, loaded

from cobkit.base.diagnostics import CobkitError
from cobkit.lua import limits
from cobkit.sim.driver import RunOptions, play
from cobkit.testing import spawn


@pytest.mark.parametrize(
    ("code", "rule", "words"),
    [
        ("while true do end", "loop-never-yields", "without a pause"),
        ("while true do pcall(function() while true do end end) end", "loop-never-yields", "without a pause"),
        (
            "local f = coroutine.wrap(function() while true do end end) while true do pcall(f) end",
            "loop-never-yields",
            "",
        ),
        ("loadstring('while true do end')()", "loop-never-yields", "without a pause"),
        ("while true do for n = 1, 900 do end Sleep(1) end", "run-limit", "steps"),
        ("local s = 'x' while true do s = s .. s end", "run-limit", "limit of 8 MB"),
        ("local t = {} while true do t[#t + 1] = ('x'):rep(1e5) .. #t Sleep(1) end", "run-limit", "limit of 8 MB"),
        ("local s = ('a'):rep(40):find(('a*'):rep(40) .. 'b')", "run-limit", "limit of 1 s"),
        ("while true do StartThread(function() Sleep(1e9) end) end", "thread-pileup", "threads are alive"),
        ("local function f() StartThread(f) end f()", "lua-error", "stack overflow"),
        ("error(setmetatable({}, {__tostring = function() while true do end end}))", "lua-error", "raises an error"),
        ("error('0:99999999999999999999: x', 0)", "lua-error", "x"),
        ("assert(loadstring('\\27LuaQ'))", "lua-error", "compiled Lua is not loaded"),
        ("Turn(base, y_axis, 0 / 0)", "lua-error", "division by zero"),
        ("Move(base, y_axis, 1, 1 / 0)", "lua-error", "division by zero"),
        ("Turn(1e99, y_axis, 1)", "lua-error", "no piece number"),
        ("Turn(base, 0 / 0, 1)", "lua-error", "axis"),
        ("include 'nothing.lua'", "lua-error", "there is no file"),
    ],
)
def test_a_runaway_script_is_stopped_and_harms_no_other(monkeypatch, code, rule, words):
    monkeypatch.setattr("cobkit.vm.limits.TICK_INSTRUCTIONS", 200_000)
    monkeypatch.setattr("cobkit.vm.limits.RUN_WORK", 300_000)
    monkeypatch.setattr(limits, "UNIT_BYTES", 8 << 20)
    if "1 s" in words:
        monkeypatch.setattr(limits, "UNIT_SECONDS", 1.0)
    (finding,) = life(f"function script.Create() {code} end")
    assert (finding.severity, finding.rule, finding.span.line) == ("error", rule, 2)
    assert words in finding.message
    assert life("function script.Create() Sleep(100) Hide(gun) end") == []


def test_a_file_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr("cobkit.vm.limits.TICK_INSTRUCTIONS", 5000)
    assert brief(life("repeat until false")) == [("error", "loop-never-yields", 2)]


def test_call_ins_that_cause_each_other_are_stopped():
    unit = created("""function script.Create() SetUnitValue(COB.ACTIVATION, 1) end
        function script.Activate() SetUnitValue(COB.ACTIVATION, 0) end
        function script.Deactivate() SetUnitValue(COB.ACTIVATION, 1) end""")
    assert [finding.rule for finding in unit.faults] == ["stack-overflow"]


@pytest.mark.parametrize(
    "code",
    [
        "Sleep(0 / 0)",
        "Spring.ValidUnitID(2.5) Spring.GetUnitHeight(1e300) Spring.GetUnitWeaponState(unitID, 1 / 0, 'reloadTime')",
        "big = 1e300 Script.LuaRules.F(0, 0, 0, 0.5, 0 / 0, {}) Explode(gun, 2.5) UnitScript.DropUnit(1e300) return 1e300",
        "Sleep(-1 / 0)",
        "Signal(0 / 0) SetSignalMask(1 / 0) Signal(nil)",
        "EmitSfx(gun, 1e300) UnitScript.AttachUnit(1e9, 0 / 0) Spring.GetUnitPosition(0 / 0)",
        "SetUnitValue(1e30, 0 / 0) GetUnitValue(COB.PIECE_XZ, 1e9) math.random(-1e30, 1e30)",
        "SFX.GLOBAL, math.max, select, ipairs, tostring = {}, nil, nil, nil, nil EmitSfx(gun, 'x') piece 'gun'",
        "pcall(VFS.LoadFile, setmetatable({}, {__tostring = function() return {} end}))",
        "Move(gun, y_axis, 1e29, 1e29) Spin(gun, y_axis, 1e29) Turn(base, y_axis, 1e29, 1e-29)",
    ],
)
def test_odd_values_cause_no_traceback(code):
    unit = created(f"function script.Create() {code} end")
    unit.wait(1)
    assert (unit.tick, unit.faults) == (30, [])


def test_there_is_no_way_to_programs_or_python():
    unit = created("""function script.Create()
        found = 0
        for _, name in ipairs({"io", "package", "require", "dofile", "loadfile", "python"}) do
            if _G[name] or getfenv(0)[name] or getfenv(Turn)[name] then found = found + 1 end
        end
        ran = os.execute("echo") ~= nil or debug.getregistry() ~= nil
    end""")
    assert (unit.static("found"), unit.static("ran")) == (0, 0)


@pytest.mark.parametrize("is_game", [True, False])
def test_no_file_outside_the_game_is_read(write, is_game):
    secret = write("secret.lua", "leaked = 1").absolute()
    names = ["../secret.lua", "../../secret.lua", str(secret)]
    if is_game:
        write("g/modinfo.lua", "return {}")
    else:
        names += [write("g/scripts/notes.txt", "leaked = 1").name]
    write(
        "g/scripts/a.lua",
        f"""function script.Create()
            leaked = 0
            for _, name in ipairs({{{", ".join(f"[[{name}]]" for name in names)}}}) do
                pcall(VFS.Include, name, _G) include(name) include("../" .. name)
                if VFS.LoadFile(name) or VFS.FileExists(name) or #VFS.DirList("..") > 0 then leaked = 1 end
            end
        end""",
    )
    assert spawn("g/scripts/a.lua").static("leaked") == 0


def test_units_share_nothing():
    first = created("function script.Create() math.floor, GG.mine = nil, 1 end")
    second = created("function script.Create() seen = GG.mine == 1 and 1 or math.floor(2.5) end")
    assert (first.faults, second.static("seen")) == ([], 2)


def test_a_script_is_an_error_if_lua_cannot_start(write, monkeypatch):
    monkeypatch.setattr("cobkit.lua.process._PROGRAMS", ["missing"])
    with pytest.raises(CobkitError, match="cannot start Lua"):
        spawn(write("a.lua", ""))


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8-sig", "(BOM)"), ("utf-16", "UTF-16"), ("cp1252", None)])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_as_people_save_it(write, encoding, cause, line_end):
    text = "-- Tür\nfunction script.Create()\n  Hide(nil)\nend\n".replace("\n", line_end)
    *refusals, finding = spawn(write("A.LUA", text.encode(encoding))).findings
    assert [(each.rule, cause in each.message) for each in refusals] == ([("compile-error", True)] if cause else [])
    assert (finding.span.line, finding.span.text) == (3, "  Hide(nil)")


def test_an_include_with_a_byte_order_mark_is_an_error_in_that_file():
    (finding,) = life('include "shared.lua"', shared="\ufeffx = 1")
    assert (finding.severity, finding.rule, finding.span.line) == ("error", "compile-error", 1)
    assert finding.span.path.endswith("shared.lua")


def test_a_costly_life_is_searched_only_on_request(monkeypatch):
    unit = loaded("function script.Create() for n = 1, 20 do Sleep(1) end end")
    assert play(unit, RunOptions()).searches > 0
    monkeypatch.setattr(limits, "SEARCHED_STEPS", 10)
    assert [play(unit, RunOptions(searches=count)).searches for count in (None, 1)] == [0, 1]


def test_lines_are_counted_in_each_file_by_itself():
    text = 'include "a.lua"\ninclude "b.lua"\nfunction script.Create() Fail() end'
    one, two = life(text, a="\nif x then\n", b="\nfunction Fail()\nHide()\nend")
    assert (one.span.path[-5:], one.span.line, "'if' at line 2" in one.message) == ("a.lua", 3, True)
    assert (two.span.path[-5:], two.span.line) == ("b.lua", 3)
