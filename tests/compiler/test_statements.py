"""What each construct lowers to."""

import pytest
from helpers import body, build, code, errors


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("move gun to z-axis [-2.4] speed [1];", "163840 -393216 MOVE:1:2"),
        ("turn gun to x-axis <90> speed <-1.999>;", "-363 16380 TURN:1:0"),
        ("move base to y-axis [.5] now; turn gun to Y-AXIS <5.> NOW;", "81920 MOVE_NOW:0:1 910 TURN_NOW:1:1"),
        ("spin gun around y-axis speed 5;", "0 5 SPIN:1:1"),
        ("spin gun around y-axis speed 5 accelerate 2;", "2 5 SPIN:1:1"),
        ("stop-spin gun around y-axis; stop-spin gun around x-axis decelerate 3;", "0 STOP_SPIN:1:1 3 STOP_SPIN:1:0"),
        ("wait-for-turn gun around y-axis; wait-for-move GUN along z-axis;", "WAIT_FOR_TURN:1:1 WAIT_FOR_MOVE:1:2"),
        ("show gun; hide gun; cache gun; dont-cache gun;", "SHOW:1 HIDE:1 CACHE:1 DONT_CACHE:1"),
        ("dont-shade gun; dont-shadow gun; dont-shadow(base);", "DONT_SHADE:1 DONT_SHADOW:1 DONT_SHADOW:0"),
        ("emit-sfx 256 | 2 from gun;", "256 2 BITWISE_OR EMIT_SFX:1"),
        ("explode gun type FALL | SMOKE;", "4 8 BITWISE_OR EXPLODE:1"),
        ("sleep 1; signal 2; set-signal-mask 4;", "1 SLEEP 2 SIGNAL 4 SET_SIGNAL_MASK"),
        ("set ARMORED to TRUE; set UNIT_VALUE(20) to 0;", "20 1 SET_VALUE 20 0 SET_VALUE"),
        ("attach-unit a to 0 - 1; attach-unit a to -1;", "a 0 1 SUB 0 ATTACH_UNIT a -1 0 ATTACH_UNIT"),
        ("attach-unit a to gun 2; drop-unit a;", "a 1 2 ATTACH_UNIT a DROP_UNIT"),
        ("start-script F(1, 2); call-script f();", "1 2 START_SCRIPT:0:2 CALL_SCRIPT:0:0"),
        ("a = gun; ++b; --c;", "1 =a b 1 ADD =b c 1 SUB =c"),
        ("a = get HEALTH; a = get PIECE_XZ(gun);", "4 GET_UNIT_VALUE =a 7 1 0 0 0 GET =a"),
        ("a = get (7)(1, 2); a = get(7, 1, 2, 3, 4);", "7 1 2 0 0 GET =a 7 1 2 3 4 GET =a"),
        ("get ATAN(1) rand(1, 2);", "14 1 0 0 0 GET POP_STACK 1 2 RAND POP_STACK"),
        ("return (a); return;", "a RETURN STACK_ALLOC RETURN"),
        ("var u, v; v = u;", "STACK_ALLOC STACK_ALLOC PUSH_LOCAL:0 POP_LOCAL:1"),
        ("a = 0x1F + 010 + 2.9 + -2.9;", "31 8 ADD 2 ADD -2 ADD =a"),
        ("a = 0xFFFFFFFF; a = -b; a=-1;", "-1 =a 0 b SUB =a -1 =a"),
        (
            "a = b <3; a = b<-3; a = <5>-b; a = <1>==b;",
            "b 3 LESS_THAN =a b -3 LESS_THAN =a 910 b SUB =a 182 b EQUAL =a",
        ),
        ("a = b-1; a = b-c*d;", "b 1 SUB =a b c d MUL SUB =a"),
        ("a = b - c * d + 1;", "b c d MUL SUB 1 ADD =a"),
        ("a = b || c && !d;", "b c d LOGICAL_NOT LOGICAL_AND LOGICAL_OR =a"),
        ("a = b OR NOT c and d;", "b c LOGICAL_NOT d LOGICAL_AND LOGICAL_OR =a"),
        ("a = ~b & c ^ d;", "b NOT c BITWISE_AND d XOR =a"),
        ("a = get HEALTH < 50;", "4 GET_UNIT_VALUE 50 LESS_THAN =a"),
        ("a = [ -2 ] + < 1 >;", "-327680 182 ADD =a"),
        ("if (a) sleep 1;", "a JUMP_IF_FALSE:7 1 SLEEP"),
        ("if (a) hide gun; else show gun;", "a JUMP_IF_FALSE:8 HIDE:1 JUMP:10 SHOW:1"),
        ("if (a) if (b) hide gun; else show gun;", "a JUMP_IF_FALSE:14 b JUMP_IF_FALSE:12 HIDE:1 JUMP:14 SHOW:1"),
        ("while (a) { break; continue; }", "a JUMP_IF_FALSE:10 JUMP:10 JUMP:0 JUMP:0"),
        ("for (a = 0; a; a = 2) continue;", "0 =a a JUMP_IF_FALSE:16 JUMP:10 2 =a JUMP:4"),
        ("for (;;) sleep 1;", "1 JUMP_IF_FALSE:9 1 SLEEP JUMP:0"),
        ("for (; a; a = 2;) {}", "a JUMP_IF_FALSE:10 2 =a JUMP:0"),
        ("top: __unless a goto top; goto top;", "a JUMP_IF_FALSE:0 JUMP:0"),
        ("__asm { PUSH_STATIC b\n POP_STATIC 0 ; remark\n HIDE gun }", "b =a HIDE:1"),
        ("turn gun\nto x-axis\n<1>\nnow\n;", "182 TURN_NOW:1:0"),
    ],
)
def test_lowering(source, expected):
    assert body(source) == expected


@pytest.mark.parametrize(("engine", "opcode"), [("spring", "SPRING_MOD"), ("tak", "TAK_MATH_0B")])
def test_remainder_follows_the_engine(engine, opcode):
    assert body("a = b % 3;", engine=engine) == f"b 3 {opcode} =a"


def test_kingdoms_constructs():
    source = """.version 6
        .sound_name "b"
        F() { play-sound("A", 4); play-sound("a", 1); var x; x = Mission-Command("b", 1, 2); x = __tak_math_09(x, 1); }"""
    assert build(source).cob.sound_names == ("b", "A")
    assert code(source) == (
        "4 PLAY_SOUND:1 POP_STACK 1 PLAY_SOUND:1 POP_STACK STACK_ALLOC 1 2 MISSION_COMMAND:0:2 POP_LOCAL:0 "
        "PUSH_LOCAL:0 1 TAK_MATH_09 POP_LOCAL:0 STACK_ALLOC RETURN"
    )


def test_spring_gets_nothing_that_would_break_its_threads():
    spring = {"engine": "spring", "cob_version": 6}
    assert body('play-sound("x", 4); dont-shadow gun;', **spring) == "4 PLAY_SOUND:0 DONT_SHADE:1"
    assert (
        body("scale gun to x-axis 2 speed 3; wait-for-scale gun along x-axis;", **spring) == "3 2 SCALE:1 WAIT_SCALE:1"
    )


@pytest.mark.parametrize(
    ("define", "expected"),
    [
        ("", "3 -1 a MUL TURN:0:2 2 MOVE_NOW:0:1 WAIT_FOR_TURN:0:2"),
        ("x;z;y", "3 a TURN:0:2 2 MOVE_NOW:0:1 WAIT_FOR_TURN:0:2"),
        ("z; x; y; +;+;+; +;+;-", "3 a TURN:0:0 -1 2 MUL MOVE_NOW:0:1 WAIT_FOR_TURN:0:0"),
    ],
)
def test_gltf_axis_swap(define, expected):
    source = "turn base to y-axis a speed 3; move base to z-axis 2 now; wait-for-turn base around y-axis;"
    assert body(f"\n#define GLTF {define}\n{source}", engine="spring") == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("F() { return 5 % 2; }", "TA has no '%' (SPRING_MOD) and would run it as DIV"),
        ("F() { return __tak_math_09(1, 2); }", "TA has no"),
        ('F() { play-sound("x", 1); }', "need a sound table"),
        ('F() { Mission-Command("x"); }', "need a sound table"),
        ('.sound_name "x"\nF() { }', "need a sound table"),
        ("piece p; F() { scale p to 1 now; }", "--engine spring"),
        ("F() { return get ABS(1); }", "TA has no port ABS"),
        ("F() { var " + ", ".join(f"v{n}" for n in range(32)) + "; v0 = 1; }", "needs 33 stack slots"),
    ],
)
def test_refused_for_ta(source, message):
    assert message in errors(source)[0].message


def test_a_full_stack_is_allowed_and_spring_has_no_limit():
    def script(count):
        return "F() { var " + ", ".join(f"v{n}" for n in range(count)) + "; }"

    assert build(script(31)).warnings == build(script(200), engine="spring").warnings == ()


def test_calls_go_forward_and_bind_to_the_first_duplicate():
    source = "A() { call-script B(); return 0; } B() { return 1; } B() { return 2; }"
    assert code(source, "A") == "CALL_SCRIPT:1:0 0 RETURN"
    assert [warning.rule for warning in build(source).warnings] == ["duplicate-function"]
    assert errors(source, strict=True)[0].rule == "duplicate-function"


def test_names():
    source = """piece tail-fin, speed, smoke; static-var FIRE, scale, n;
        Sleep(type, health) {
            turn speed to x-axis speed speed tail-fin; scale = n-1; type = get HEALTH;
            explode smoke type SMOKE | FIRE; call-script my-helper(n-health); return 0;
        }
        my-helper(x) { return 0; }"""
    assert code(source, "Sleep") == (
        "STACK_ALLOC STACK_ALLOC 0 1 TURN:1:0 PUSH_STATIC:2 1 SUB POP_STATIC:1 4 GET_UNIT_VALUE POP_LOCAL:0 "
        "8 PUSH_STATIC:0 BITWISE_OR EXPLODE:2 PUSH_STATIC:2 PUSH_LOCAL:1 SUB CALL_SCRIPT:1:1 0 RETURN"
    )


def test_a_declared_name_with_a_hyphen_does_not_subtract():
    assert code("static-var n, n-1; F() { return n-1; }") == "PUSH_STATIC:1 RETURN"


@pytest.mark.parametrize(
    ("statement", "rule"),
    [
        ("turn base to x-axis <0.001> now;", "rounds-to-zero"),
        ("move base to x-axis [99999] now;", "constant-overflow"),
        ("if (1)) { sleep 1; }", "stray-punctuation"),
        ("if (1); sleep 1;", "empty-body"),
        ("sleep <base>;", "unscaled-brackets"),
        ("sleep get CURRENT_SPEED;", "unknown-port"),
    ],
)
def test_warnings(statement, rule):
    warnings = build(f"piece base;\nF() {{\n{statement}\n}}").warnings
    assert [(warning.rule, warning.span.line) for warning in warnings] == [(rule, 3)]


def test_code_outside_scripts_is_kept_in_place():
    built = build("static-var a; a = 5; F() { return 0; }")
    assert built.cob.scripts[0].entry == 4
    assert [warning.rule for warning in built.warnings] == ["outside-script"]


def test_a_scaled_constant_beyond_floats_only_overflows():
    warnings = build(f"F() {{ sleep 1 + 2 * <{'9' * 400}>; }}").warnings
    assert "constant-overflow" in [warning.rule for warning in warnings]
