"""The dialects bar15 and bar16 give the instructions of today's BARScriptCompiler."""

import pytest
from helpers import body, build, code, errors

import cobkit


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("9 / 2", "4"),
        ("-9 / 2", "-4"),
        ("-9 % 4", "-1"),
        ("1 + 2 * 3", "7"),
        ("6 & 3 | 8", "10"),
        ("0x20 + 1", "33"),
        ("10 * (2 * 2 + 3 * 3)", "130"),
        ("[0.6] * 60", "2359260"),
        ("[ 0.5 ] + (<1>)", "32950"),
        ("3.9 * 2", "6"),
        ("010 + 1", "11"),
        ("base + 1", "1"),
        ("(gun) * 3 + b", "3 b ADD"),
        ("1 + 2 * b", "1 2 b MUL ADD"),
        ("b + 1 + 2", "b 3 ADD"),
        ("b - 1 - 2", "b 1 SUB 2 SUB"),
        ("b * 2 + 3", "b 2 MUL 3 ADD"),
        ("b < 2 + 3 && 4 * 5", "b 5 LESS_THAN 20 LOGICAL_AND"),
        ("1 | 2 < 3", "1 2 3 LESS_THAN BITWISE_OR"),
        ("1 + 2 + 3 * b", "1 2 ADD 3 b MUL ADD"),
        ("b * 2 * 3 + 4", "b 10 MUL"),
        ("!1 + 2", "1 LOGICAL_NOT 2 ADD"),
        ("rand(1 + 1, 2 * 2)", "2 4 RAND"),
        ("1 / 0", "1 0 DIV"),
        ("[900] * 90", "58982400 90 MUL"),
        ("[900] * 90 / 90", "58982400 90 MUL 90 DIV"),
        ("0xFFFFFFFF + 1", "-1 1 ADD"),
    ],
)
def test_folding(value, expected):
    assert body(f"a = {value};", dialect="bar15", engine="spring") == f"{expected} =a"


def test_a_folded_distance_follows_the_scale():
    assert body("a = [1] * 2 + 1;", dialect="bar15", linear_scale=163840) == "327681 =a"


def test_equal_lines_fold_each_units_own_pieces():
    for pieces, expected in (("gun, base", "1 RETURN"), ("base, gun", "2 RETURN")):
        assert code(f"piece {pieces};\nF() {{\nreturn gun + 1;\n}}", dialect="bar15") == expected
    assert code("static-var gun;\nF() {\nreturn gun + 1;\n}", dialect="bar15") == "PUSH_STATIC:0 1 ADD RETURN"


@pytest.mark.parametrize(
    ("statements", "older", "newer"),
    [
        ("if (1) { return 1; }", 0, 1),
        ("if (1) return 1; else return 2;", 0, 1),
        ("return 1;;", 0, 1),
        ("if (1) { sleep 1; } return 1;", 0, 0),
        ("sleep 1;", 1, 1),
    ],
)
def test_only_version_16_looks_at_the_last_statement(statements, older, newer):
    for dialect, added in (("bar15", older), ("bar16", newer)):
        assert code(f"F() {{ {statements} }}", dialect=dialect).count("RETURN") == statements.count("return") + added


@pytest.mark.parametrize("dialect", ["standard", "bar", "bar15"])
def test_an_effect_may_come_from_a_sum(dialect):
    assert body("emit-sfx 1024 from base + 1;", dialect=dialect) == "1024 EMIT_SFX:1"
    assert body("emit-sfx 1024 from (gun - 1) * 2;", dialect=dialect) == "1024 EMIT_SFX:0"


@pytest.mark.parametrize(
    ("piece", "message"),
    [("base + a", "must be known"), ("nose + 1", "must be known"), ("base + [1]", "must be known"), ("base + 9", "9")],
)
def test_a_sum_must_be_a_piece(piece, message):
    assert message in errors(f"piece base; static-var a; F() {{ emit-sfx 1 from {piece}; }}")[0].message


@pytest.mark.parametrize(("call", "stub"), [("Glow", ""), ("lua_Glow", ""), ("Glow", "lua_Glow() { return 0; }")])
def test_a_batched_call_names_a_lua_stub(call, stub):
    source = f"F() {{ batch-lua {call}(1, 2); batch-lua {call}(); }} {stub}"
    cob = build(source, engine="spring").cob
    assert cob.script_names == ("F", "lua_Glow")
    assert code(source, engine="spring") == "1 2 BATCH_LUA:1:2 BATCH_LUA:1:0 0 RETURN 0 RETURN"
    assert build(cobkit.decompile(cob, "spring", verify=False)).cob == cob


def test_a_batched_call_needs_spring():
    assert "BATCH_LUA" in errors("F() { batch-lua Glow(); }", engine="ta")[0].message


def test_short_opcodes_are_named_as_the_cause(cli, write):
    code = b"".join(word.to_bytes(4, "little") for word in (0x21, 0, 0x65))
    write("a.cob", build("Create() { }").cob._replace(version=8, code=code).to_bytes())
    for command in ("lint", "simulate"):
        outcome = cli(command, "a.cob")
        assert outcome.status == 1
        assert "--shortopcodes" in outcome.out + outcome.err
