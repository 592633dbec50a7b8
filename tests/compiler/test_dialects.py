"""Old compilers' faults are reproduced on request only, and always with a warning."""

import pytest
from helpers import body, build, code, errors

DECLARATIONS = "piece base; static-var a, b, c, d;\n"


@pytest.mark.parametrize(
    ("dialect", "source", "standard", "theirs"),
    [
        ("scriptor", "a = a - b * c + d;", "a b c MUL SUB d ADD =a", "a b c MUL d ADD SUB =a"),
        ("scriptor", "a = a || b && c;", "a b c LOGICAL_AND LOGICAL_OR =a", "a b LOGICAL_OR c LOGICAL_AND =a"),
        ("scriptor", "a = get 4 < 50;", "4 GET_UNIT_VALUE 50 LESS_THAN =a", "4 50 LESS_THAN GET_UNIT_VALUE =a"),
        ("scriptor", "a = !(a) && b == 1;", "a LOGICAL_NOT b 1 EQUAL LOGICAL_AND =a", "a LOGICAL_NOT b LOGICAL_AND 1 EQUAL =a"),
        ("scriptor", "if (get 4 < 5) {}", "4 GET_UNIT_VALUE 5 LESS_THAN JUMP_IF_FALSE:8", "4 5 LESS_THAN GET_UNIT_VALUE JUMP_IF_FALSE:8"),
        ("scriptor", "a = !!b;", "b LOGICAL_NOT LOGICAL_NOT =a", "b LOGICAL_NOT =a"),
        ("scriptor", "a = 090;", "90 =a", "0 =a"),
        ("scriptor", "for (; a; a = 2) continue;", "a JUMP_IF_FALSE:12 JUMP:6 2 =a JUMP:0", "a JUMP_IF_FALSE:12 JUMP:0 2 =a JUMP:0"),
        ("scriptor", "while (a) if (b) hide base;", "a JUMP_IF_FALSE:12 b JUMP_IF_FALSE:10 HIDE:0 JUMP:0", "a JUMP_IF_FALSE:10 b JUMP_IF_FALSE:10 HIDE:0 JUMP:0"),
        ("bar", "a = 1 + 2 * b;", "1 2 b MUL ADD =a", "3 b MUL =a"),
        ("bar", "a = 7 / 2;", "7 2 DIV =a", "4 =a"),
        ("bos2cob", "a = 33.5;", "33 =a", "34 =a"),
        ("bar15", "a = a - 2 * 3 + 4;", "a 2 3 MUL SUB 4 ADD =a", "a 10 SUB =a"),
        ("bos2cob", "a = 010;", "8 =a", "10 =a"),
    ],
)  # fmt: skip
def test_difference(dialect, source, standard, theirs):
    assert body(source) == standard
    assert body(source, dialect=dialect) == theirs
    for chosen in ("standard", dialect):
        warnings = build(f"{DECLARATIONS}F() {{\n{source}\nreturn 0; }}", dialect=chosen, built_with=[dialect]).warnings
        assert {(warning.rule, warning.span.line) for warning in warnings} == {("dialect-difference", 3)}


@pytest.mark.parametrize(
    "source",
    [
        "a = a == 1 && b == 2 && c;",
        "a = a + b * c - d;",
        "a = (get 4) < 50;",
        "a = b < get 4;",
        "explode base type 1 | 2 | 4;",
        "emit-sfx 1024 + 1 from base;",
        "sleep [1] / 3;",
        "if (a) hide base; else if (b) show base; else sleep 1;",
        "if (a) while (b) sleep 1;",
    ],
)
def test_harmless_differences_are_quiet(source):
    assert build(f"{DECLARATIONS}F() {{ {source} return 0; }}").warnings == ()


def test_scriptors_grouping_is_kept_where_it_is_right():
    source = "a = a == 1 && b == 2 && c;"
    assert body(source) == body(source, dialect="scriptor") == "a 1 EQUAL b 2 EQUAL c LOGICAL_AND LOGICAL_AND =a"
    assert body(source, dialect="bos2cob") == "a 1 EQUAL b 2 EQUAL LOGICAL_AND c LOGICAL_AND =a"


def test_every_script_returns():
    source = "static-var a; A() { if (a) { return 1; } } B() { } C() { return 2; }"
    assert code(source) == "PUSH_STATIC:0 JUMP_IF_FALSE:7 1 RETURN 0 RETURN 0 RETURN 2 RETURN"
    assert code(source, dialect="scriptor") == "PUSH_STATIC:0 JUMP_IF_FALSE:7 1 RETURN 2 RETURN"
    assert code(source, dialect="bos2cob") == "PUSH_STATIC:0 JUMP_IF_FALSE:7 1 RETURN 0 RETURN 2 RETURN"
    assert len(build(source).warnings) == len(build(source, dialect="scriptor").warnings) == 2


def test_no_return_is_added_where_scriptor_is_right():
    source = "static-var a; A() { if (a) { return 1; } else { return 2; } }"
    assert build(source) == build(source, dialect="scriptor")
    assert build(source).warnings == ()


def test_return_forms():
    assert code("F(x) { }", cob_version=6) == "STACK_ALLOC STACK_ALLOC RETURN"
    assert code("F(x) { } G() { return; }", dialect="bos2cob") == "0 RETURN 0 RETURN"


def test_only_scriptor_lets_a_file_end_inside_a_script():
    source = "F() { if (1) { sleep 1;"
    assert "a '}' is missing" in errors(source)[0].message
    assert code(source, dialect="scriptor") == "1 JUMP_IF_FALSE:0 1 SLEEP"


def test_scriptor_mixes_up_loops_without_braces():
    words = build("F() { while (1) while (2) sleep 3; }", dialect="scriptor").cob.words
    assert words[11:15] == (0x10064000, 4, 0, 0x10064000)


def test_rounding():
    assert body("a = <30.00549>;") == "5460 =a"
    assert body("a = <30.00549>;", dialect="descriptor") == "5461 =a"
    assert body("a = [1] * 0.5;", dialect="bar") == "32768 =a"
    assert body("a = <90>; a = <40>;", angular_scale=65536 / 360) == "16384 =a 7281 =a"


KBOT_SCRIPT = """
.version 4
{units}
piece base;
static-var global_0;

Aim(heading)
{{
	turn base to y-axis <heading> speed <{speed}>;
	move piece_3 to x-axis {distance} now;
	explode base type FALL | SMOKE;
	explode base type (4 | 8);
	global_0 = (heading {xor} 1);
	return;
}}
"""


@pytest.mark.parametrize(
    ("first_line", "fields", "rules"),
    [
        ("; units", {"units": ".angle_units degrees", "speed": 35, "distance": "[2.4]", "xor": "^"}, set()),
        ("", {"units": "", "speed": 6371, "distance": "<393216>", "xor": "%"}, {"legacy-text"}),
    ],
)
def test_text_from_kbot(first_line, fields, rules):
    source = "// Decompiled from COB bytecode" + first_line + KBOT_SCRIPT.format(**fields)
    assert code(source, linear_scale=65536) == (
        "STACK_ALLOC 6371 PUSH_LOCAL:0 TURN:0:1 393216 MOVE_NOW:3:0 12 EXPLODE:0 4 8 BITWISE_OR EXPLODE:0 "
        "PUSH_LOCAL:0 1 XOR POP_STATIC:0 RETURN"
    )
    assert {warning.rule for warning in build(source).warnings} == {"bad-operand", *rules}


def test_kbot_writes_sounds_its_own_way():
    source = '// Decompiled from COB bytecode;\n.version 6\n.sound_name "a\\"b"\nF()\n{\nplay-sound(7, 0);\n}'
    assert code(source) == "7 PLAY_SOUND:0 POP_STACK STACK_ALLOC RETURN"
    assert (build(source).cob.sound_names, build(source).cob.layout.field10) == (('a"b',), "sound_names")
