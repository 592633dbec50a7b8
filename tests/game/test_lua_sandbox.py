"""What a game's Lua can do, and what it cannot."""

import os
import sys

import pytest
from helpers import ROOT

from cobkit.game.catalog import game_around
from cobkit.game.defs import lua, sandbox
from cobkit.workspace import Workspace


@pytest.fixture
def load(write):
    """The fields of each unit, and the reasons for what is unknown."""

    def run(code, **others):
        files = {"modinfo": "return {}", "units/a": code, "units/z": "return {z = {}}"}
        for name, content in (files | {name.replace("__", "/"): text for name, text in others.items()}).items():
            write(f"g/{name}.lua", content)
        game = game_around("g", Workspace())
        units = {unit.name: unit.fields for unit in game.units}
        assert units.pop("z") is not None
        return units, " ".join(note.message for note in game.unknown)

    return run


def test_includes_share_the_environment_and_find_any_case(load):
    code = "size = 2; local base = VFS.Include('Lib\\\\BASE.lua'); return {a = reftable(base, {Name = GetFilename()})}"
    assert load(code, lib__base="return VFS.Include('lib/more.lua')", lib__more="return {Health = size * 5}") == (
        {"a": {"name": "units/a.lua", "health": 10}},
        "",
    )


def test_pre_and_post_scripts_see_every_unit(load, write):
    write("g/units/old.fbi", "[UNITINFO]{Weapon1=gun;}")
    units, _ = load(
        "return lowerkeys({A = {Cost = Shared.cost}})",
        gamedata__unitdefs_pre="Shared.cost = 7",
        gamedata__unitdefs_post="UnitDefs.b = {cost = UnitDefs.a.cost + 1, gun = UnitDefs.old.weapons[1].name}",
    )
    assert units["b"] == {"cost": 8, "gun": "gun"}


def test_a_game_may_prepare_helpers_and_slip_in_base_classes(load):
    defs = "function table.one() return 1 end; DEFS = {}; DEFS.unitDefs = VFS.Include('gamedata/unitDefs.lua')"
    pre = """local plain = setmetatable
        function setmetatable(t, meta) return plain(t, {__index = plain({Two = 2}, meta)}) end"""
    code = "return {a = {sum = table.one() + Two}}"
    assert load(code, gamedata__defs=defs, gamedata__unitdefs_pre=pre) == ({"a": {"sum": 3}}, "")


def test_options_have_their_defaults(load):
    options = "return {{key = 'Mode', def = 'war'}, {key = 'on', def = true}}"
    assert load("return {a = Spring.GetModOptions()}", modoptions=options)[0] == {"a": {"mode": "war", "on": "1"}}


def test_listings(load):
    code = """local function all(list) return table.concat(list, ' ') end
        return {a = {all(VFS.DirList('Lib', '*.lua')), all(VFS.DirList('lib/', 'b*', nil, true)),
            all(VFS.SubDirs('lib'))}}"""
    fields = load(code, lib__a="", lib__Sub__B="")[0]["a"]
    assert list(fields.values()) == ["lib/a.lua", "lib/sub/b.lua", "lib/sub/"]


def test_lua_in_a_code_page(load):
    assert load("-- caf\xe9\r\nreturn {a = {b = 1}}".encode("cp1252")) == ({"a": {"b": 1}}, "")


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8-sig", "(BOM)"), ("utf-16", "UTF-16")])
@pytest.mark.parametrize("place", ["code", "lib__b", "gamedata__unitdefs_post"])
def test_lua_that_the_engine_cannot_load_is_read_and_reported(load, encoding, cause, place):
    files = {
        "code": "return {a = VFS.Include('lib/b.lua')}",
        "lib__b": "return {b = 1}",
        "gamedata__unitdefs_post": "--",
    }
    units, reasons = load(**files | {place: files[place].encode(encoding)})
    assert (units, reasons.count("the engine cannot load"), cause in reasons) == ({"a": {"b": 1}}, 1, True)


def test_a_file_that_lua_only_reads_may_have_a_byte_order_mark(load):
    assert load("return {a = {b = VFS.LoadFile('b.lua')}}", b="text".encode("utf-8-sig")) == ({"a": {"b": "text"}}, "")


def test_no_global_leads_to_files_processes_or_python(load):
    code = """local seen, found = {}, {}
        local function visit(value, name)
            if type(value) == 'userdata' or type(value) == 'thread' then found[name] = type(value) end
            if type(value) ~= 'table' or seen[value] then return end
            seen[value] = true
            for key, item in pairs(value) do visit(item, tostring(key)) end
            visit(getmetatable(value), name)
        end
        for _, G in ipairs({getfenv(0), getfenv(VFS.Include), getfenv(1)}) do
            visit(G, '_G')
            for name in ('io os debug python package require module dofile loadfile newproxy'):gmatch('%S+') do
                if G[name] then found[name] = true end
            end
        end
        found.dump = ('').dump and true
        return {a = found}"""
    assert load(code) == ({"a": {}}, "")


def test_files_outside_the_game_do_not_exist(load, write):
    secret = write("secret.lua", "return 1").absolute()
    names = ["../secret.lua", "units/../../secret.lua", "..\\secret.lua", str(secret)]
    if os.name != "nt":
        write("g/modinfo.lua", "")
        os.symlink(secret, "g/link.lua")
        os.symlink(secret.parent, "g/up")
        names += ["link.lua", "up/secret.lua"]
    code = f"""local found = {{#VFS.DirList('..'), #VFS.DirList('up'), #VFS.DirList('', 'link*')}}
        for _, name in ipairs({{{", ".join(f"[[{name}]]" for name in names)}}}) do
            if VFS.FileExists(name) or VFS.LoadFile(name) or pcall(VFS.Include, name) then found[name] = true end
        end
        return {{a = found}}"""
    assert load(code) == ({"a": {1: 0, 2: 0, 3: 0}}, "")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("\x1bLuaQ", "compiled Lua is not loaded"),
        ("assert(loadstring('\\27LuaQ'))", "compiled Lua is not loaded"),
        ("while true do end", "instructions"),
        ("while true do pcall(function() while true do end end) end", "instructions"),
        ("local function spin() while true do end end; while true do xpcall(spin, spin) end", "instructions"),
        ("return ('x'):rep(2^30)", "limit of 32 MB"),
        ("local s = 'x'; while true do s = s .. s end", "limit of 32 MB"),
        ("('a'):rep(40):find(('a*'):rep(40) .. 'b')", "limit of 1 s"),
        ("local function f() return 1 + f() end; f()", "stack overflow"),
        ("VFS.Include('units/a.lua')", "unknown"),
        ("error(setmetatable({}, {__tostring = function() while true do end end}))", "raises an error"),
        ("return 1", "returns no table"),
    ],
)
def test_a_runaway_file_is_unknown_and_stops_no_other(load, monkeypatch, code, reason):
    monkeypatch.setattr(lua, "LUA_INSTRUCTIONS", 1_000_000)
    monkeypatch.setattr(lua, "LUA_BYTES", 32 << 20)
    if "1 s" in reason:
        monkeypatch.setattr(lua, "LUA_FILE_SECONDS", 1.0)
    units, reasons = load(code)
    assert units == {}
    assert reason in reasons


def test_a_large_game_may_go_through_all_its_units_for_each_unit(load):
    code = "local units = {}; for n = 1, 999 do units['u' .. n] = {} end; return units"
    post = """
        for _, unit in pairs(UnitDefs) do
          local count = 0
          for _ in pairs(UnitDefs) do for _ = 1, 60 do count = count + 1 end end
          unit.count = count
        end
    """
    units, reasons = load(code, gamedata__unitdefs_post=post)
    assert (units["u1"]["count"], reasons) == (60_000, "")


def test_a_table_that_holds_itself_is_cut_short(load):
    units, _ = load("local t = {n = 1}; t.again = t; return {a = setmetatable(t, {__index = t})}")
    assert units["a"]["again"]["n"] == 1


@pytest.mark.parametrize(
    ("limit", "value", "code", "reason"),
    [
        ("LUA_BYTES", 8 << 20, "local t = {}; for n = 1, 99 do t[n] = t end; return {a = t}", "limit of 8 MB"),
        ("LUA_GAME_SECONDS", 0, "return {a = {}}", "the game's Lua takes longer"),
        ("_DEFINITIONS", "missing", "return {a = {}}", "cannot start Lua"),
    ],
)
def test_where_lua_fails_as_a_whole_the_fbi_units_remain(write, monkeypatch, limit, value, code, reason):
    monkeypatch.setattr(lua, limit, value)
    for name, text in {"modinfo.lua": "return {}", "units/a.lua": code, "units/b.fbi": "[UNITINFO]{}"}.items():
        write(name, text)
    game = game_around(".", Workspace())
    assert ([unit.name for unit in game.units], game.is_partial) == (["b"], True)
    (note,) = game.unknown
    assert reason in note.message


def test_the_games_python_files_are_not_imported(write, monkeypatch):
    write("lupa.py", "open('ran', 'w')")
    write("modinfo.lua", "return {}")
    write("units/a.lua", "return {a = {}}")
    monkeypatch.syspath_prepend(os.getcwd())
    assert [unit.name for unit in game_around(".", Workspace()).units] == ["a"]
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("Spring.GetTeamInfo(Spring.GetGaiaTeamID())", [2, -1, False, False, "", 2, 1, {}]),
        ("#Spring.GetTeamList(), #Spring.GetTeamList(1), #Spring.GetPlayerList(2)", [3, 1, 0]),
        ("Spring.AreTeamsAllied(0, 1), Spring.GetModOption('Mode')", [False, "war"]),
        ("Spring.GetSideData(1)", ["arm", "armcom", "Arm"]),
        ("tonumber(Engine.versionMajor) > 2024, Game.envDamageTypes.KilledByLua, Game.gameName", [True, -21, "G"]),
        ("math.hypot(3, 4), math.diag(1, 2, 2), math.smoothstep(0, 2, 1), math.erf(0)", [5, 3, 0.5, 0]),
        ("math.bit_or(5, 3), math.bit_and(5, 3), math.bit_xor(5, 3), math.bit_inv(1)", [7, 1, 6, 2**24 - 2]),
        ("math.bit_bits(0, 3), math.normalize(0, 2)", [9, 0, 1]),
        ("Encoding.EncodeBase64('a'), Encoding.DecodeBase64Url('YQ'), Encoding.IsValidBase64('!')", ["YQ", "a", False]),
        ("VFS.UnpackS16(VFS.PackU16(1, 65535), 3), VFS.ZlibDecompress(VFS.ZlibCompress('x'))", [-1, "x"]),
        ("VFS.CalculateHash('', 0), VFS.MAP .. VFS.MOD", ["1B2M2Y8AsgTpgAmY7PhCfg==", "mM"]),
        ("tracy.ZoneBeginN('x') == nil, #table.new(4, 0)", [True, 0]),
        ("coroutine.wrap(function(x) coroutine.yield(x + 1) end)(1)", [2]),
        ("VFS.Include('gamedata/parse_fbi.lua').Parse('lib/old.fbi').weapons[1].name", ["gun"]),
        ("VFS.Include('gamedata/parse_tdf.lua').ParseText('[A]{b=c;}').a.b", ["c"]),
        ("VFS.FileExists('gamedata/scanutils.lua'), pcall(VFS.Include, 'gamedata/scanutils.lua')", [True, True, True]),
        ("(function() local _, found = pcall(getfenv, 3) return found == _G end)()", [True]),
    ],
)
def test_the_engines_api(load, write, expression, values):
    write("g/lib/old.fbi", "[UNITINFO]{Weapon1=gun;}")
    units, reasons = load(
        f"return {{a = {{{expression}}}}}",
        modinfo="return {name = 'G'}",
        modoptions="return {{key = 'mode', def = 'war'}}",
        gamedata__sidedata="return {{name = 'Arm', startUnit = 'ArmCom'}}",
    )
    assert (list(units["a"].values()), reasons) == (values, "")


def test_a_coroutine_cannot_run_for_ever(load, monkeypatch):
    monkeypatch.setattr(lua, "LUA_INSTRUCTIONS", 1_000_000)
    code = "while true do coroutine.resume(coroutine.create(function() while true do end end)) end"
    assert "instructions" in load(code)[1]


LOADER = """local all = {}
    for _, name in ipairs(VFS.DirList('units', '*.lua')) do
        local ok, units = pcall(VFS.Include, name, setmetatable({Tank = {speed = 3}}, {__index = _G}))
        for key, unit in pairs(ok and units or {}) do all[key] = unit end
    end
    return all"""


def test_a_games_own_loader_runs_where_its_units_need_it(load):
    assert load("return {a = {speed = Tank.speed}}", gamedata__unitdefs=LOADER) == ({"a": {"speed": 3}}, "")
    assert game_around("g", Workspace()).unit("a").span.path == os.path.join("g", "units", "a.lua")


def test_a_games_own_loader_hides_no_damage(load):
    units, reasons = load("return {a = {speed = Tank.speed}}", units__b="return {", gamedata__unitdefs=LOADER)
    assert (list(units), reasons.count("unknown")) == (["a"], 1)


@pytest.mark.parametrize("command", ["lint", "simulate"])
@pytest.mark.parametrize("path", ["g", "g/scripts/a.bos"])
def test_lua_that_cannot_start_is_never_a_success(cli, load, write, monkeypatch, command, path):
    load("return {a = {}}")
    write("g/scripts/a.bos", "Create() { sleep 1; }")
    monkeypatch.setattr(sandbox, "_START", "pass")
    outcome = cli(command, path)
    assert (outcome.status, "[check-not-run]" in outcome.out + outcome.err) == (1, True)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for the program is a shell script")
def test_a_frozen_program_is_its_own_lua_worker(load, write, monkeypatch):
    code = "import sys; sys.frozen = True; from cobkit.cli.main import run; run()"
    program = write("program", f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -c "{code}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(program.absolute()))
    assert load("return {a = {b = 1}}") == ({"a": {"b": 1}}, "")
