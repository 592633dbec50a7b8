"""The standard dialect gives each line its plain meaning, or says that it cannot."""

import random

import pytest
from helpers import body, build, code, errors

import cobkit
from cobkit.cob.instructions import compute


def rules(text, **settings):
    return [warning.rule for warning in build(text, **settings).warnings]


def test_groupings_are_not_compared_at_a_nominal_scale():
    statement = "b = a - a * 1 + [1] / 100000;"
    assert body(statement) == "a a 1 MUL SUB 163840 100000 DIV ADD =b"
    source = f"static-var a, b; F() {{ {statement} }}"
    assert rules(source, linear_scale=163840) == ["dialect-difference"]
    assert rules(source, linear_scale=65536) == []


def value_of(text, variables, **settings):
    stack = []
    for instruction in build(f"static-var a, b; F() {{ return {text}; }}", **settings).cob.instructions():
        if instruction.mnemonic == "RETURN":
            return stack.pop()
        if instruction.operands:
            [operand] = instruction.operands
            stack.append(operand if instruction.mnemonic == "PUSH_CONST" else variables[operand])
        else:
            right, left = stack.pop(), stack.pop()
            stack.append(compute(instruction.opcode, "ta", left, right) or 0)


@pytest.mark.parametrize("scale", [65536, 163840])
def test_standard_has_the_value_of_c_and_warns_wherever_another_compiler_has_not(scale):
    rng = random.Random(scale)
    operands = ["a", "b", "0", "1", "2", "100000", "[1]", "[0]", "<1>"]
    operators = ["+", "-", "-", "*", "/", "<", "==", "&&", "||", "|", "&"]
    for _ in range(200):
        text = rng.choice(operands) + "".join(f" {rng.choice(operators)} {rng.choice(operands)}" for _ in range(4))
        variables = [rng.choice([0, 1, 7, -300]) for _ in "ab"]
        # bos2cob has the precedence of C, and folds nothing.
        plain = value_of(text, variables, dialect="bos2cob", linear_scale=scale)
        assert value_of(text, variables, linear_scale=scale) == plain, text
        for dialect in ("scriptor", "bar15"):
            if abs(value_of(text, variables, dialect=dialect, linear_scale=scale) - plain) > 1:
                source = f"static-var a, b; F() {{ return {text}; }}"
                assert "dialect-difference" in rules(source, linear_scale=scale, built_with=[dialect]), text


def test_only_the_games_own_compilers_are_warned_about():
    source = "static-var a; F() { a = get HEALTH < 5; sleep 7 / 2; } G() { }"

    def lines(**settings):
        return [
            warning.message.split(" compiles")[0].split(" gives")[0] for warning in build(source, **settings).warnings
        ]

    assert lines() == lines(built_with=["descriptor", "scriptor", "standard"]) == ["Scriptor", "Scriptor"]
    assert lines(built_with=["bar"]) == ["BARScriptCompiler before 1.3"]
    assert lines(built_with=["bar15"]) == lines(built_with=[]) == []
    assert build(source, built_with=[]).cob == build(source).cob


@pytest.mark.parametrize("value", ["a * 0.5", "1.5 * [4]", "a / (2.5)", "a * 1.01", "-0.25", "a + 2.5"])
def test_a_dropped_fraction_is_a_warning(value):
    assert rules(f"static-var a; F() {{ a = {value}; }}") == ["fraction-dropped"]


@pytest.mark.parametrize("value", ["a * 2.0", "a * [0.5]", "a * <0.5>", "[ 0.5 ]", "33.3", "a * 2."])
def test_other_fractions_are_quiet(value):
    assert rules(f"static-var a; F() {{ a = {value}; }}") == []


def test_the_warning_of_a_fraction_gives_the_cure():
    [warning] = build("F(a) { sleep a * 0.75; }").warnings
    assert warning.message.endswith("0.75 becomes 0; to multiply by it, write `* 3 / 4`")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("while (p) { var x; x = 1; sleep x; }", "var x; while (p) { x = 1; sleep x; }"),
        ("hide base; for (p = 0; p; ++p) { var x, y; }", "hide base; var x, y; for (p = 0; p; ++p) { }"),
        ("if (p) { var x; while (x) { var y; } }", "var x, y; if (p) { while (x) { } }"),
        ("if (p) { var x; } var y; y = 1;", "var x; if (p) { } var y; y = 1;"),
        ("if (p) { var x; } else { var y; y = 1; }", "var x, y; if (p) { } else { y = 1; }"),
        ("if (p) { var x; x = 1; } sleep x;", "var x; if (p) { x = 1; } sleep x;"),
        ("if (p) { sleep 1; } else if (p) { var x; } x = 1;", "var x; if (p) { sleep 1; } else if (p) { } x = 1;"),
    ],
)
def test_each_variable_gets_its_slot_exactly_once(written, meant):
    written, meant = (f"piece base; F(p) {{ {statements} return 0; }}" for statements in (written, meant))
    assert code(written) == code(meant) != code(written, dialect="scriptor")
    assert set(rules(written)) == set(rules(written, dialect="bar15")) == {"dialect-difference"}
    old = build(written, dialect="scriptor").cob
    assert build(cobkit.decompile(old, verify=False)).cob == old


def test_a_variable_of_one_branch_stays_where_scriptor_has_it():
    source = "F(p) { var x; if (p) { var y; y = x; } return x; }"
    assert build(source) == build(source, dialect="scriptor")
    assert rules(source) == []


def test_a_new_variable_in_decompiled_text_gets_its_slot_once():
    text = cobkit.decompile(build("F() { while (1) { sleep 1; } }").cob)
    assert code(text.replace("sleep 1;", "var n; sleep 1;")).startswith("STACK_ALLOC 1 JUMP_IF_FALSE")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no code"), (" \r\n\n", "no code"), ("/* F() {} */", "no code"), ("\0" * 500, "zero bytes")],
)
def test_an_empty_source_is_an_error(text, cause):
    [error] = errors(text)
    assert error.rule == "empty-source"
    assert cause in error.message
