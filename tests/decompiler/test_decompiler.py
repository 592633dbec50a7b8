import re

import pytest
from helpers import build

import cobkit
from cobkit.base.settings import default_engine
from cobkit.decompiler.driver import decompile
from cobkit.decompiler.text_map import DecompiledMap
from cobkit.ir.detect_engine import lift_detected

# In decompiled text, the compiler leaves a `var` where it stands.
HEAD = "// Decompiled by cobkit\npiece base, gun; static-var global_0, global_1;\n"


def squeezed(text):
    return re.sub(r"\s+", " ", text).strip()


def source_of(cob, engine=None):
    module = lift_detected(cob, engine)
    text = decompile(module, numbered=True).text
    assert text == decompile(module, verify=False, numbered=True).text
    assert build(text).cob == cob
    return squeezed(text)


@pytest.mark.parametrize(
    "statements",
    [
        "turn gun to y-axis <35> speed <12.5>; move gun to z-axis [-2.4] speed [1];",
        "spin gun around y-axis speed <60>; stop-spin gun around y-axis decelerate <2>;",
        "explode gun type FALL | SMOKE | BITMAP2; emit-sfx SFXTYPE_BLACKSMOKE from gun;",
        "if ((get CURRENT_SPEED) > 5 && global_0 < get HEALTH) { set ARMORED to 1; }",
        "global_0 = get PIECE_XZ(gun) - get UNIT_XZ(global_1); attach-unit global_0 to gun;",
        "global_0 = global_1 * 2 + 1; global_0 = global_0 - (global_1 - 1); global_0 = (global_1 + 1) * 2;",
        "global_0 = (global_0 - global_1 * 2) + 1; global_0 = 1 + (2 * global_1);",
        "if (global_0 == 1 && global_1 == 2 && global_0) { global_0 = global_0 + global_1 * 2 - 1; }",
        "if ((global_0 == 1 && global_1 == 2) && global_0) { sleep 1; }",
        "if (global_0 || (global_1 && !global_0)) { sleep 1; }",
        "if ((!(global_0 == 1)) && global_1) { sleep 1; }",
        "if (global_0) { hide gun; } else if (global_1) { show gun; } else { sleep 1; }",
        "if (global_0) { if (global_1) { hide gun; } } else { if (global_1) { show gun; } sleep 1; }",
        "while (TRUE) { if (global_0) { break; } sleep 1; if (global_1) { continue; } sleep 2; }",
        "var local_0; for (local_0 = 0; local_0 < 5; ++local_0) { sleep 1; }",
        "for (; global_0; --global_1) { if (global_0) { if (global_1) { continue; } sleep 1; } sleep 2; }",
        "if (global_0) { var local_0; local_0 = 1; return; } var local_1;",
        "if (global_0) { } while (global_1) { }",
    ],
)
def test_source_comes_back_as_written(statements):
    script = f"F() {{ {statements} return 0; }}"
    assert source_of(build(HEAD + script).cob).endswith(script)


def test_call_ins_name_their_parameters_and_pieces():
    scripts = (
        "AimWeapon1(heading, pitch) { turn gun to x-axis <0> - pitch now; global_0 = gun; return 1; } "
        "QueryWeapon1(piecenum) { piecenum = global_0; if (global_0 == base) { piecenum = gun; } return 0; } "
        "Killed(severity, corpsetype) { var local_2; call-script Helper(severity); return 0; } "
        "Helper(local_0) { var local_1; return 0; }"
    )
    text = source_of(build(HEAD + scripts).cob)
    assert text.endswith(scripts)
    assert ".engine spring" in text


def test_the_roundest_scales_are_stated():
    source = HEAD + "F() { move gun to x-axis [3] speed [7]; turn gun to x-axis <35> speed <90>; return 0; }"
    text = source_of(build(source, linear_scale=65536, angular_scale=65536 / 360).cob)
    assert ".linear_scale 65536 .angular_scale 65536/360" in text
    assert "[3] speed [7]; turn gun to x-axis <35> speed <90>" in text


@pytest.mark.parametrize(
    ("script", "engine"),
    [('AimWeapon(h, p, s) { play-sound("a", 4); }', "tak"), ('AimPrimary(h, p) { play-sound("a", 4); }', "spring")],
)
def test_version_6_is_not_always_kingdoms(script, engine):
    text = source_of(build(script, cob_version=6, dialect="scriptor").cob)
    assert f'.version 6 .engine {engine} .sound_name "a"' in text
    assert ('play-sound("a", 4); __pop();' in text) == (engine == "spring")


def test_scripts_without_a_return_or_without_code_are_marked():
    cob = build(HEAD + "A() { if (global_0) { return 1; } } B() { } C() { return 2; }", dialect="scriptor").cob
    assert source_of(cob).endswith(
        "A() { if (global_0) { return 1; } __fallthrough; } B() { __fallthrough; } C() { return 2; }"
    )


def test_odd_names_stay_text():
    names = ["left arm", "turn", "base", "BASE", 'x"; } \\\n#include "/*', "", "SMOKE", "global_0", "é"]
    cob = build(
        "piece " + ",".join(f"p{n}" for n in range(9)) + "; static-var s; F() { s = 1; explode p4 type 8; } G() { }"
    ).cob
    cob = cob._replace(piece_names=tuple(names), scripts=tuple(script._replace(name="if") for script in cob.scripts))
    text = source_of(cob)
    assert '.piece_name left_arm "left arm"' in text
    assert "__asm" not in text


def test_only_the_odd_script_falls_back():
    listing = """.statics 1
        .script Odd
        JUMP inside
        top: PUSH_CONST 1
        SLEEP
        inside: PUSH_STATIC 0
        JUMP_IF_FALSE top
        PUSH_CONST 1
        PUSH_CONST 2
        RETURN
        .script Plain
        PUSH_CONST 0
        RETURN"""
    cob = cobkit.assemble(listing).cob
    text = source_of(cob)
    assert "goto L0005; L0002: sleep 1; L0005: __unless global_0 goto L0002; __asm { PUSH_CONST 1" in text
    assert text.endswith("Plain() { return 0; }")
    assert cobkit.roundtrip(cob).unstructured == ("Odd",)


def test_code_that_its_engine_refuses_is_marked():
    cob = build(HEAD + "F() { dont-shadow gun; return 0; }").cob
    assert source_of(cob, "spring").endswith(".unchecked F() { dont-shadow gun; return 0; }")


def test_an_edit_changes_just_what_was_edited():
    source = HEAD + 'A() { sleep 100; return 0; }\n.data "Build by a compiler!"\nB() { while (1) { sleep 5; } }'
    edited = cobkit.decompile(build(source).cob).replace("sleep 100;", "sleep 200; hide gun;")
    assert build(edited).cob == build(source.replace("sleep 100;", "sleep 200; hide gun;")).cob


@pytest.mark.parametrize(
    "statement",
    [
        "return (a ^ b) && (-b && 5);",
        "attach-unit a to (get HEALTH) (a + 1);",
        "a = 8; explode smoke type a;",
        "a = 4; b = get a;",
        'play-sound("x", a && (b == 1 && a));',
        "return " + " + ".join(["a"] * 130) + " + (b * 2 + a);",
    ],
)
def test_text_that_is_not_proved_still_gives_the_bytes(statement):
    cob = build(f"piece smoke, health; F(a, b) {{ {statement} }}", engine="spring", cob_version=6).cob
    text = cobkit.decompile(cob, "spring", verify=False)
    assert "__asm" not in text
    assert build(text).cob == cob


def test_short_opcodes_are_explained():
    cob = cobkit.Cob(8, (cobkit.Script("F", 0),), code=bytes([33, 0, 0, 0, 0, 0, 0, 0, 101, 0, 0, 0]))
    for text in (cobkit.decompile(cob), cobkit.disassemble(cob)):
        assert text.count("--shortopcodes") == 1
        assert ".engine spring" in text
    assert cobkit.roundtrip(cob).is_exact


def test_the_source_map_leads_to_lines_and_declarations():
    cob = build(HEAD + "A(p) { var q; if (global_1) { hide gun; } return 0; } B() { __fallthrough; }").cob
    places = DecompiledMap("a.cob", cob, default_engine(4))
    lines = cobkit.decompile(cob).split("\n")
    hide = next(instruction for instruction in cob.instructions() if instruction.mnemonic == "HIDE")
    assert lines[places.span_at(hide.position + 1).line - 1] == "\t\thide gun;"
    assert places.positions_on("a.cob", places.span_at(hide.position).line) == [hide.position]
    found = [places.declaration(*key) for key in [("piece", 1), ("static", 1), ("script", 1), ("local", 1, 0)]]
    assert [(name, lines[span.line - 1][span.column - 1 :][: span.width]) for name, span, _ in found] == [
        ("gun", "gun"),
        ("global_1", "global_1"),
        ("B", "B()"),
        ("local_1", "var local_0, local_1;"),
    ]


@pytest.mark.parametrize(("name", "message"), [("a.bos", "reads .cob files"), ("a.3do", "this is a model")])
def test_roundtrip_says_what_another_kind_of_file_is(cli, write, name, message):
    result = cli("roundtrip", write(name, "piece base; Create() { hide base; }"))
    assert (result.status, message in result.err) == (1, True)
