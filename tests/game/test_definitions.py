"""How units are read, and tied to scripts and models."""

import os
import shutil

import pytest
from helpers import EXAMPLE
from hypothesis import given
from hypothesis import strategies as st

from cobkit import CobkitError
from cobkit.game.catalog import game_around
from cobkit.game.defs.tdf import parse_tdf
from cobkit.workspace import Workspace

MODEL = (EXAMPLE / "objects3d" / "radar.3do").read_bytes()
FBI = "[UNITINFO]\n{\n\tUnitName=ARMX; // the name\n\tName=Caf\xe9;\n\tObjectname=Shape;\n\tWeapon2=GUN;\n}\n"


@pytest.fixture
def game(write):
    def make(files, at="g"):
        for name, content in files.items():
            write(f"g/{name}", content)
        return game_around(at, Workspace())

    return make


@pytest.fixture
def spring(game):
    return lambda files: game({"modinfo.lua": "return {}", "scripts/x": "", "objects3d/x": "", **files})


def path(name):
    return os.path.join("g", *name.split("/"))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("[A]{Key = two words ;;b=;}", {"key": "two words", "b": ""}),
        ('[A]{a="x;y"; b=x//y;}', {"a": "x;y", "b": "x//y"}),
        ("junk\n[A] // c\n/* [B]{\n} */{//a=0;\na=1;\n[In]{a=2;}}}\x1a", {"a": "1", "in": {"a": "2"}}),
        ("[A]{a=1 // no end\nb=2;}", {"a": "1", "b": "2"}),
        ("[A]{yard=oo\n  cc;\nb=2;}", {"yard": "oo", "b": "2"}),
        ("[A]{a=1;a=2;}", {"a": "2"}),
    ],
)
def test_tdf(text, fields):
    assert parse_tdf(text, "x") == {"a": fields}


@pytest.mark.parametrize(
    ("text", "place"),
    [("[A]{\na=1;\n  b;}", "x:3:3"), ("[A]{\na=1;", "x:2"), ("\n{}", "x:2:1"), ("[A]{" * 40, "limit of 32")],
)
def test_tdf_mistakes_have_a_place(text, place):
    with pytest.raises(CobkitError, match=place):
        parse_tdf(text, "x")


@given(st.lists(st.sampled_from(["[A]", "[", "]", "{", "}", "a", "=", ";", '"', "\n", " ", "//", "/*", "*/"])))
def test_any_text_is_a_table_or_a_placed_mistake(parts):
    try:
        assert isinstance(parse_tdf("".join(parts), "x"), dict)
    except CobkitError as error:
        assert error.diagnostics[0].span.line


@pytest.mark.parametrize(
    "data",
    [
        FBI.encode(),
        FBI.encode("utf-8-sig"),
        FBI.encode("utf-16"),
        FBI.replace("\t", "\xa0").encode("cp1252"),
        FBI.replace("\t", "\xa0").encode(),
        FBI.replace("\n", "\r").encode(),
        FBI.replace("\n", "\r\n").upper().encode() + b"\x1a",
    ],
    ids=range(7),
)
def test_an_fbi_as_people_save_it(game, data):
    found = game({"Units/Other.FBI": data, "SCRIPTS/armx.COB": "", "objects3d/SHAPE.3DO": MODEL})
    (unit,) = found.units
    assert (found.engine.name, unit.name, str(unit.span)) == ("ta", "armx", path("Units/Other.FBI") + ":1:2")
    assert (unit.script_path, unit.model_path) == (path("SCRIPTS/armx.COB"), path("objects3d/SHAPE.3DO"))
    assert [weapon[:3] for weapon in unit.weapons] == [(2, "gun", False)]
    assert found.span_of(unit, "script", "objectname").line == 5
    assert [piece.name for piece in found.model_of(unit).pieces] == ["base", "mast", "dish"]


def test_ta_falls_back_on_the_script_of_the_model_name(game):
    assert game({"units/a.fbi": FBI, "scripts/shape.cob": ""}).units[0].script == "Shape.cob"
    assert game({"scripts/armx.cob": ""}).units[0].script == "armx.cob"


def test_kingdoms_keeps_weapons_in_sections(game):
    found = game({"units/a.fbi": "[UNITINFO]{unitname=a;}[WEAPON2]{name=Bow;[DAMAGE]{default=5;}}"})
    (weapon,) = found.units[0].weapons
    assert (found.engine.name, weapon.slot, weapon.is_known, weapon.fields["name"]) == ("tak", 2, True, "Bow")


@pytest.mark.parametrize("at", ["g", "g/scripts", "g/scripts/deep/a.bos", "g/units/a.fbi"])
def test_the_game_is_found_from_within(game, at):
    assert game({"units/a.fbi": FBI, "scripts/deep/a.bos": ""}, at).root == "g"


def test_loose_scripts_are_no_game(game):
    assert game({"scripts/a.bos": ""}, "g/scripts/a.bos") is None


def test_a_workspace_loads_a_game_once():
    workspace = Workspace()
    assert game_around(str(EXAMPLE), workspace) is game_around(str(EXAMPLE / "scripts" / "tank.bos"), workspace)


def test_spring_names_an_fbi_by_its_file_and_lua_overrides_it(spring):
    lua = "return {\n-- b = 1\nB = {name = 'new'}, c = {}}"
    found = spring({"units/a.fbi": FBI, "units/b.fbi": FBI, "units/deep/z.lua": lua.replace("B", "b")})
    assert [(unit.name, unit.span.line) for unit in found.units] == [("a", 1), ("b", 3), ("c", 3)]
    assert found.units[1].fields == {"name": "new"}


def test_scripts_are_paired_by_definition(spring):
    units = "return {a = {script = 'Sub\\\\shared.cob'}, b = {script = 'sub/shared.cob'}, c = {}}"
    found = spring({"units/u.lua": units, "scripts/sub/shared.cob": "", "scripts/a.cob": ""})

    def users(name):
        return [unit.name for unit in found.units_of(path(name))]

    assert users("scripts/sub/shared.cob") == users("scripts/sub/src/SHARED.bos") == ["a", "b"]
    assert users("scripts/a.cob") == users("scripts/a.bos") == []
    assert (users("scripts/c.bos"), found.units[2].script_path) == (["c"], None)


def test_a_lua_script_replaces_its_namesake_only_with_the_gadget(spring):
    files = {"units/u.lua": "return {a = {}}", "scripts/a.cob": "", "scripts/new/A.lua": ""}
    assert not spring(files).units[0].uses_lua_script
    found = spring({"LuaRules/Gadgets/unit_script.lua": ""})
    assert (found.units[0].script_path, found.units[0].uses_lua_script) == (path("scripts/new/A.lua"), True)
    assert found.units_of(path("scripts/a.cob")) == []


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("M", "objects3d/m.3do"),
        ("m.s3o", "objects3d/m.s3o"),
        ("objects3d/m", "objects3d/m.3do"),
        ("sub/n", "objects3d/sub/n.glb"),
        ("top", "top.s3o"),
        ("m.dae", None),
        ("../../outside", None),
        ("", None),
    ],
)
def test_model_lookup(spring, write, name, wanted):
    write("outside.3do", MODEL)
    models = dict.fromkeys(["objects3d/m.3do", "objects3d/m.s3o", "objects3d/sub/n.glb", "top.s3o"], "")
    (unit,) = spring({"units/u.lua": f"return {{a = {{objectName = '{name}'}}}}", **models}).units
    assert unit.model_path == (wanted and path(wanted))


def test_a_damaged_model_is_unknown(spring):
    found = spring({"units/u.lua": "return {a = {objectname = 'm'}}", "objects3d/m.3do": "short"})
    assert found.model_of(found.units[0]) is None
    assert [(note.severity, note.span.path) for note in found.unknown] == [("error", path("objects3d/m.3do"))]


def test_weapons(spring):
    unit = """return {a = {canfly = true,
        weapons = {[2] = {def = 'OWN'}, [3] = 'noweapon', [4] = {name = 'Old'}, [5] = 'a_fish', [6] = 'harmless',
            [7] = 'bogus_gun', [9] = 'beyond a gap'},
        weapondefs = {own = {weaponType = 'Shield'}, fish = {weapontype = 'TorpedoLauncher'}}}}"""
    shared = {
        "weapons/a.tdf": "[OLD]{dropped=1;}[NOWEAPON]{}[BOGUS_GUN]{}",
        "weapons/b.lua": "return {harmless = {damage = {default = 0}}}",
    }
    assert [weapon[:6] for weapon in spring({"units/a.lua": unit, **shared}).units[0].weapons] == [
        (2, "own", True, True, False, False),
        (4, "old", True, False, True, False),
        (5, "fish", True, False, True, False),
        (6, "harmless", True, False, False, True),
        (7, "bogus_gun", True, False, False, True),
    ]


def test_wrecks_follow_own_and_shared_features(spring):
    units = """return {a = {corpse = 'DEAD', featuredefs = {dead = {featuredead = 'Heap'}}},
        b = {corpse = 'none'}, c = {corpse = 'loop'}}"""
    features = "[HEAP]{featuredead=missing;}[LOOP]{featuredead=loop;}"
    found = spring({"units/a.lua": units, "features/all/f.tdf": features})
    assert [(unit.corpse, unit.wrecks) for unit in found.units] == [
        ("DEAD", ("dead", "heap")),
        ("none", ()),
        ("loop", ("loop",)),
    ]


@pytest.mark.parametrize(
    ("fields", "abilities"),
    [
        ("Builder=1;WorkerTime=90;MaxVelocity=1;BMcode=1;", (True, False, True)),
        ("Builder=1;WorkerTime=90;CanMove=1;YardMap=cc;BMcode=0;", (True, True, False)),
        ("Builder=1;WorkerTime=90;", (True, False, False)),
        ("Builder=1;WorkerTime=0;CanFly=1;", (False, False, True)),
    ],
)
def test_abilities(game, fields, abilities):
    (unit,) = game({"units/a.fbi": f"[UNITINFO]{{{fields}}}"}).units
    assert (unit.is_builder, unit.is_factory, unit.can_move) == abilities


def test_an_unreadable_definition_is_unknown_and_stops_no_other(spring):
    found = spring({"units/a.fbi": "[UNITINFO]{", "units/b.lua": "\nreturn {b = ", "units/c.lua": "return {c = {}}"})
    assert [unit.name for unit in found.units] == ["c"]
    assert [(note.severity, str(note.span)) for note in found.unknown] == [
        ("error", path("units/a.fbi") + ":1"),
        ("error", path("units/b.lua") + ":2"),
    ]
    assert not found.is_partial


@pytest.mark.parametrize(
    ("files", "is_partial"),
    [
        ({"modinfo.lua": "return {depend = {'Spring content v1', 'Cursors.sdz'}}"}, False),
        ({"modinfo.lua": "return {depend = {'Other Game 1.0'}}"}, True),
        ({"modinfo.tdf": "[MOD]{Depend0=other.sdz;}"}, True),
        ({"gamedata/unitdefs_post.lua": "error('half way')"}, True),
    ],
)
def test_a_game_may_be_partial(spring, files, is_partial):
    assert spring(files).is_partial == is_partial


def test_a_game_without_its_models_is_partial(spring):
    spring({})
    shutil.rmtree("g/objects3d")
    assert game_around("g", Workspace()).is_partial


def test_many_units_in_one_line_take_linear_time(spring):
    found = spring({"units/a.lua": "return {" + "".join(f"u{n} = {{}}, " for n in range(5000)) + "}"})
    assert len({unit.span.column for unit in found.units}) == 5000


ARMED = "return {a = {weapons = {%s}, weapondefs = {gun = {burst = 3}, two = {lineofsight = 1, smoketrail = 1}}}}"
# The engine's own script does this with each `def`, and most games have a copy of it.
RESOLVING = """for name, unit in pairs(DEFS.unitDefs) do
    for key, weapon in pairs(unit.weapondefs) do WeaponDefs[name .. '_' .. key] = weapon end
    for _, mount in pairs(unit.weapons) do
        if WeaponDefs[name .. '_' .. mount.def] then mount.name = name .. '_' .. mount.def end
        mount.def = nil
    end
end"""


@pytest.mark.parametrize("post", ["", RESOLVING])
@pytest.mark.parametrize(("shared", "slots"), [("[OTHER]{}", [1, 2]), ("[NOWEAPON]{}", [2, 4])])
def test_an_undefined_weapon_is_an_empty_slot_and_gaps_close_without_noweapon(spring, post, shared, slots):
    mounts = "{def = 'gunn'}, {def = 'gun'}, [4] = {def = 'two'}, [6] = {def = 'gun'}"
    files = {"units/a.lua": ARMED % mounts, "weapons/a.tdf": shared, "gamedata/weapondefs_post.lua": post}
    (unit,) = spring(files).units
    assert [weapon.slot for weapon in unit.weapons] == slots
    assert [(w.listed_slot, w.kind, w.burst) for w in unit.weapons] == [(2, "cannon", 3), (4, "missilelauncher", 1)]
    assert unit.undefined_weapons == ((1, "gunn"),)


@pytest.mark.parametrize("more", [{"weapons/a.tdf": "[GUNN]{"}, {"modinfo.lua": "return {depend = {'Absent'}}"}])
def test_a_weapon_that_may_be_defined_elsewhere_keeps_its_slot(spring, more):
    (unit,) = spring({"units/a.lua": ARMED % "'gunn', {def = 'gun'}", **more}).units
    assert ([(w.slot, w.is_known) for w in unit.weapons], unit.undefined_weapons) == ([(1, False), (2, True)], ())


def test_an_fbi_has_mounts_effects_and_undefined_weapons_too(spring):
    fbi = """[UNITINFO]{IsFeature=1; Weapon1=GUN; Weapon2=GONE; WeaponMainDir1=0 0 -2; MaxAngleDif1=90;
        [SFXTYPES]{explosiongenerator0=a; explosiongenerator1=b; explosiongenerator3=after a gap;}}"""
    (unit,) = spring({"units/a.fbi": fbi, "weapons/a.tdf": "[GUN]{turret=1;}"}).units
    (gun,) = unit.weapons
    assert (gun.main_direction, gun.arc_degrees, gun.has_turret) == ((0, 0, -1), 90, True)
    assert (unit.undefined_weapons, unit.effect_count, unit.is_feature) == (((2, "gone"),), 2, True)


def test_in_a_ta_add_on_only_a_misspelt_weapon_is_undefined(game):
    fbi = "[UNITINFO]{Weapon1=HEAVY_GUNN; Weapon2=ARM_LASER; Weapon3=ARM_LASER2;}"
    (unit,) = game({"units/a.fbi": fbi, "weapons/a.tdf": "[HEAVY_GUN]{}[ARM_LASER2]{}"}).units
    assert (len(unit.weapons), unit.undefined_weapons) == (3, ((1, "heavy_gunn"),))


@pytest.mark.parametrize(
    ("model", "more", "is_deleted"),
    [("m", {}, True), ("m.gltf", {}, False), ("m", {"gamedata/unitdefs.lua": "return {}"}, False)],
)
def test_the_engines_loader_drops_a_model_that_it_does_not_look_for(spring, model, more, is_deleted):
    (unit,) = spring(
        {"units/a.lua": f"return {{a = {{objectname = '{model}'}}}}", "objects3d/m.gltf": "", **more}
    ).units
    assert (unit.model_path, unit.is_deleted) == (path("objects3d/m.gltf"), is_deleted)


def test_one_script_hears_of_the_damage_that_may_hide_its_unit(spring):
    found = spring({"units/a.fbi": "[UNITINFO]{}", "units/b.fbi": "[UNITINFO]{", "scripts/a.cob": ""})
    severities = [[note.severity for note in found.unknown_for(path(f"scripts/{name}.cob"))] for name in "abc"]
    assert (severities, found.has_unread_units) == ([[], ["error"], ["warning"]], True)


def test_a_file_of_the_same_name_is_found_elsewhere(spring):
    found = spring({"scripts/old/A.cob": "", "scripts/ba.cob": ""})
    assert found.namesakes("units\\a.COB") == [path("scripts/old/A.cob")]
