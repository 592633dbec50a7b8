import re

import pytest
from cobkit.generated.callins import CALLINS
from cobkit.generated.roles import ROLES
from helpers import build, errors

import cobkit
from cobkit.decompiler.driver import decompile
from cobkit.decompiler.names import is_spellable, share_names
from cobkit.ir.detect_engine import lift_detected

WALKER = "StartMoving() { a = 1; } StopMoving() { a = 0; }"
GUN = "QueryWeapon{n}(p) {{ if ({v}) p = base; }} FireWeapon{n}() {{ {v} = !{v}; }}"


def binary(scripts, statics="a, b", pieces="base"):
    return build(f"piece {pieces}; static-var {statics};\n{scripts}", engine="spring").cob


def named(cob, path=""):
    unit = decompile(lift_detected(cob, "spring"), path=path)
    assert build(unit.text).cob == cob
    assert not unit.unstructured
    return unit


@pytest.mark.parametrize(
    ("scripts", "statics"),
    [
        (WALKER, ["isMoving", "global_1"]),
        ("StartMoving() { a = 1; b = 1; } StopMoving() { a = 0; b = 0; }", ["global_0", "global_1"]),
        ("StartMoving() { a = 1; } StopMoving() { a = 1; }", ["global_0", "global_1"]),
        (WALKER + "F() { a = b + 2; }", ["global_0", "global_1"]),
        (GUN.format(n=2, v="b"), ["global_0", "barrelIndex"]),
        (GUN.format(n=3, v="a") + GUN.format(n=1, v="b"), ["barrelIndex_3", "barrelIndex_1"]),
        ("SetMaxReloadTime(t) { b = t * 2; } F() { sleep b; }", ["global_0", "restoreDelay"]),
        ("F() { spin base around y-axis speed a accelerate b; }", ["spinSpeed", "global_1"]),
        ("AimPrimary(h, p) { a = h; b = p; }", ["aimHeading", "aimPitch"]),
    ],
)
def test_a_static_is_named_only_where_its_role_is_clear(scripts, statics):
    assert named(binary(scripts)).names.statics == statics


def test_locals_are_named_but_not_a_later_var():
    source = (
        "// Decompiled by cobkit\nF() { var x; x = get HEALTH; while (x) { var local_1; local_1 = 5; sleep local_1; } }"
    )
    assert named(build(source).cob).names.locals == {0: ["healthPercent", "local_1"]}


def test_a_later_var_is_no_parameter():
    source = "// Decompiled by cobkit\nstatic-var a; Killed() { return; if (a) { var local_0; } }"
    assert named(build(source).cob).names.locals[0][0] == "local_0"


def test_signals_become_macros():
    aim = "AimWeapon{0}(h, p) {{ signal {1}; set-signal-mask {1}; }}"
    scripts = (
        aim.format(1, 2)
        + aim.format(2, 4)
        + "Blink() { set-signal-mask 8; } F() { signal 2 | 8; signal 6; signal 16; }"
    )
    text = named(binary(scripts)).text
    assert "#define SIG_AIM_1 2\n#define SIG_AIM_2 4\n#define SIG_BLINK 8\n" in text
    assert "\tsignal SIG_AIM_1 | SIG_BLINK;\n\tsignal 6;\n\tsignal 16;\n" in text


def test_a_name_that_is_taken_is_not_used():
    unit = named(binary(WALKER + "sig_aim() { } AimPrimary(h, p) { signal 2; }", pieces="ISMOVING"))
    assert (unit.names.statics[0], unit.names.signals) == ("global_0", {})


@pytest.mark.parametrize(
    ("effects", "written"),
    [
        (["256 | 2", "257", "1024 | 2"], ["SFXTYPE_BLACKSMOKE", "SFXTYPE_WHITESMOKE", "SFX_CEG | 2"]),
        (["256 | 2", "258"], ["SFXTYPE_BLACKSMOKE", "258"]),
        (["258", "256 | 2"], ["SFXTYPE_BLACKSMOKE", "SFXTYPE_POINTBASED | 2"]),
    ],
)
def test_effects_have_the_names_of_the_header(effects, written):
    cob = binary("F() { " + "".join(f"emit-sfx {effect} from base;" for effect in effects) + " }")
    assert re.findall(r"emit-sfx (.*) from", named(cob).text) == written


def test_a_banner_stands_at_the_top():
    cob = binary('A() { return 0; }\n.data "Built by a compiler!"\nB() { while (a) { sleep 5; } }')
    text = named(cob).text
    assert ".data" not in text
    assert text.index('.banner B "Built by a compiler!"') < text.index("piece")
    assert "no script 'B' follows its '.banner'" in errors(text.replace("B()", "C()"))[0].message


def test_a_stale_source_gives_its_names(write):
    scripts = "Create() { a = 0; b = 0; } Hop(n) { var k; k = n + b; sleep 300; a = k; } AimPrimary(h, p) { signal 2; }"
    stale = """#define SIG_GUN 4
        piece base; static-var added, height, Static_Var_2;
        Create() { added = 0; height = 0; Static_Var_2 = 0; }
        Hop(steps) { var total; hide base; total = steps + height; sleep 500; Static_Var_2 = total; }
        AimPrimary(yaw, p) { signal SIG_GUN; }"""
    write("scripts/bos/Frog.bos", stale)
    names = named(binary(scripts + "F() { call-script Hop(1); }"), "scripts/frog.cob").names
    assert (names.statics, names.signals) == (["global_0", "height"], {2: "SIG_GUN"})
    assert [slots for slots in names.locals.values() if slots] == [["steps", "total"], ["yaw", "p"]]


def test_like_scripts_give_their_names_where_they_agree(write):
    hop = "static-var {0}; Hop() {{ var {1}; {1} = {0} + 1; {0} = {1} * 2; }}"
    write("scripts/one.bos", hop.format("jumps", "next"))
    write("scripts/two.bos", hop.format("jumps", "other"))
    write("scripts/unlike.bos", hop.format("misses", "next").replace("* 2", "* 3"))
    write("scripts/broken.bos", b"\0{{{ #include")
    cob = build(hop.format("a", "b")).cob
    unit = named(cob, "scripts/lost.cob")
    assert (unit.names.statics, unit.names.locals) == (["jumps"], {0: ["local_0"]})
    assert unit.positions == named(cob).positions


def test_two_versions_share_their_names():
    scripts = "F() {{ var x; x = {}; }} AimPrimary(h, p) {{ signal {}; }} StopMoving() {{ signal 8; }}"
    old, new = (named(binary(scripts.format(*edit))).names for edit in [("get HEALTH", 2), ("get BUSY", 4)])
    share_names(old, new, [(0, 0)])
    assert old.locals[0] == new.locals[0] == ["healthPercent"]
    assert old.signals == new.signals == {8: "SIG_MOVE"}


def test_an_author_cannot_take_the_name_of_another_signal(write):
    aims = "AimWeapon1(h, p) {{ signal {0}; set-signal-mask {0}; }} AimWeapon2(h, p) {{ signal 4; set-signal-mask 4; }}"
    write("a.bos", "#define SIG_AIM_2 2\n" + aims.format("SIG_AIM_2"))
    assert named(binary(aims.format(2)), "a.cob").names.signals == {2: "SIG_AIM_1", 4: "SIG_AIM_2"}


def test_every_role_can_be_spelled_and_names_real_call_ins():
    roles = {callin.role for callin in CALLINS}
    for role in ROLES:
        assert is_spellable(role.name.replace("{script}", "X"))
        places = [place for clue in role.clues + role.unless for place in clue.partition(" in ")[2].split(" or ")]
        assert {place for place in places if place.islower()} <= roles


def test_text_from_the_first_release_gives_its_bytes():
    text = '// Decompiled by cobkit. It compiles back to the same bytes.\n\n.version 4\n.engine ta\n\npiece base;\n\nstatic-var global_0;\n\nA()\n{\n\tif (global_0)\n\t{\n\t\tvar local_0;\n\t\temit-sfx SFXTYPE_POINTBASED | 2 from base;\n\t}\n\treturn 0;\n}\n\n.data "text"\n\nB()\n{\n\t__fallthrough;\n}\n'
    cob = build(text).cob
    assert [i.mnemonic for i in cob.instructions("A")][2:6] == ["STACK_ALLOC", "PUSH_CONST", "PUSH_CONST", "BITWISE_OR"]
    assert decompile(lift_detected(cob), numbered=True).text == text
    assert cobkit.roundtrip(cob).is_exact
