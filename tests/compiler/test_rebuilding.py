"""Replacing a binary never changes the value of an expression that nobody edited."""

import random

import pytest
from cobkit.generated.profiles import ENGINES
from helpers import build

from cobkit import Settings
from cobkit.bos.edits import apply_edits
from cobkit.bos.sources import Source
from cobkit.compiler.clarifying import difference_fixes
from cobkit.compiler.constants import Scales
from cobkit.compiler.linker import link
from cobkit.compiler.readings import read
from cobkit.compiler.rebuilding import changed_meanings, repaired_faults
from cobkit.compiler.translation import translate
from cobkit.workspace import Workspace

SCALES = Scales(65536.0, 182.0, "truncate")


def unit(statements):
    return f"piece base; static-var a, b, c, d;\nF()\n{{\n\t{statements}\n\treturn 0;\n}}\n"


def compiled(text, path="a.bos", **settings):
    code = translate(Source(path, text), Settings(engine="spring", **settings), Workspace())
    return link(code, SCALES._replace(rounding=code.dialect.rounding))


def changed(old, built_by, new, **settings):
    binary = compiled(unit(old), dialect=built_by).cob
    return [found.quirk for found in changed_meanings(compiled(unit(new), **settings).code, SCALES, binary)]


@pytest.mark.parametrize(
    ("dialect", "statement", "quirk"),
    [
        ("scriptor", "a = a - b * c + 7;", "value"),
        ("scriptor", "if (get HEALTH < 7) { hide base; }", "value"),
        ("scriptor", "while (a || b && c) { sleep 1; }", "value"),
        ("scriptor", "for (a = 0; a < 7; a = a - b * c + d) { sleep 1; }", "value"),
        ("scriptor", "start-script F(!(a) && !b);", "value"),
        ("scriptor", "for (a = 0; a < 7; ++a) { if (b) { continue; } sleep 1; }", "continue_skips_step"),
        ("scriptor", "if (a) if (b) sleep 1; else sleep 2;", "jumps_by_depth"),
        ("descriptor", "turn base to x-axis <30.00549> - a * 2 + 7 now;", "value"),
        ("bos2cob", "sleep 010;", "value"),
        ("bar", "sleep 7 / 2;", "value"),
        ("bar", "a = 1 + 2 * b;", "value"),
        ("bar", "move base to y-axis [0.6] * 60 now;", "value"),
        ("bar15", "a = a * 2 * 3 + 4;", "value"),
    ],
)
def test_an_edit_elsewhere_would_change_the_line(dialect, statement, quirk):
    old, new = f"sleep 100; {statement}", f"sleep 200; show base; {statement}"
    assert changed(old, dialect, new) == [quirk]
    assert changed(old, "standard", new) == []
    assert changed(old, dialect, new, dialect=dialect) == []
    assert changed("sleep 100;", dialect, new) == []


def test_a_new_number_does_not_make_the_grouping_new():
    assert changed("a = a - b * 2 + 7;", "scriptor", "a = a - b * 3 + 8;") == ["value"]


def test_a_new_number_in_folded_code_counts_where_that_compiler_is_in_use():
    assert changed("sleep 100 * 0.5;", "bar", "sleep 200 * 0.5;", built_with=("bar",)) == ["value"]
    assert changed("sleep 100;", "scriptor", "sleep 300 * 0.5;") == []


def test_parentheses_settle_it_either_way():
    for new in ("a = a - (b * c + d);", "a = (a - b * c) + d;"):
        assert changed("a = a - b * c + d;", "scriptor", new) == []


def test_a_line_with_the_other_shape_is_no_evidence():
    both = "a = a - b * c + d; b = a - (b * c + d); sleep 7 / 2; sleep 4;"
    assert changed(both, "standard", both + " sleep 1;") == []


def test_a_deleted_line_with_the_new_shape_hides_nothing():
    assert changed("a = a - b * c + d; b = (a - b * c) + d;", "scriptor", "a = a - b * c + d;") == ["value"]


def test_a_line_is_followed_into_another_script():
    old = "static-var a; F() { a = a - a * 2 + 1; } G() { sleep 1; }"
    binary = compiled(old, dialect="scriptor").cob
    for new in ("static-var a; F() { sleep 1; } G() { a = a - a * 2 + 1; }", old.replace("F()", "Renamed()")):
        assert len(changed_meanings(compiled(new).code, SCALES, binary)) == 1


def test_rounding_by_one_changes_no_meaning():
    assert changed("a = ([0.1] * 2) + b;", "bar", "a = ([0.1] * 2) + b; sleep 1;") == []


def test_repairs_are_counted_and_change_no_meaning():
    text = '.version 6\nA() { if (1) { return 1; } } B() { } C() { play-sound("x", 1); return 0; }'
    old, new = compiled(text, dialect="scriptor"), compiled(text)
    assert changed_meanings(new.code, SCALES, old.cob) == []
    assert repaired_faults(old.cob, new.cob, ENGINES["spring"]) == {"missing return": 2, "stray pop": 1}
    assert not repaired_faults(new.cob, new.cob, ENGINES["spring"])


def fixed(text, built_by=None, **settings):
    binary = compiled(text, dialect=built_by).cob if built_by else None
    fixes = difference_fixes(compiled(text, **settings), binary).values()
    return apply_edits(text, dict.fromkeys(edit for fix in fixes for edit in fix.edits))


@pytest.mark.parametrize(
    ("dialect", "statement", "theirs", "standard"),
    [
        ("scriptor", "a = a - b * c + d;", "a = a - (b * c + d);", "a = (a - b * c) + d;"),
        ("scriptor", "a = a-b*c+d;", "a = a-(b*c+d);", "a = (a-b*c)+d;"),
        ("scriptor", "if (get HEALTH < 7) {}", "if (get (HEALTH < 7)) {}", "if ((get HEALTH) < 7) {}"),
        ("scriptor", "sleep a || b && c;", "sleep (a || b) && c;", "sleep a || (b && c);"),
        ("scriptor", "a = !(a) && b == 1;", "a = (!(a) && b) == 1;", "a = !(a) && (b == 1);"),
        ("scriptor", "a = !!b;", "a = !b;", "a = !(!b);"),
        ("bos2cob", "sleep 010;", "sleep 10;", "sleep 8;"),
        ("bar", "sleep 7 / 2;", "sleep 4;", "sleep 7 / 2;"),
    ],
)
def test_a_fix_keeps_what_runs(dialect, statement, theirs, standard):
    assert fixed(unit(statement), dialect) == fixed(unit(statement), dialect=dialect) == unit(theirs)
    assert fixed(unit(statement), "standard") == fixed(unit(statement)) == unit(standard)


def test_a_fix_reaches_into_a_macro():
    text = "#define REST(x) a - 2 * x + 1\n" + unit("b = REST(c);")
    assert fixed(text, "scriptor") == text.replace("2 * x + 1", "(2 * x + 1)")


def test_there_is_no_fix_for_what_is_half_in_a_macro():
    text = "#define REST a - b * 2\n" + unit("b = REST + 1;")
    assert fixed(text, "scriptor") == text


def test_a_fix_reaches_into_a_header(write):
    write("part.h", "b = a - b * c + d;\n")
    path = str(write("a.bos", unit('#include "part.h"')))
    text = unit('#include "part.h"')
    [fix] = difference_fixes(compiled(text, path=path), compiled(text, path=path, dialect="scriptor").cob).values()
    assert {edit.path for edit in fix.edits} == {"part.h"}
    assert apply_edits("b = a - b * c + d;\n", fix.edits) == "b = a - (b * c + d);\n"


def test_a_fix_writes_out_the_return():
    text = "A()\n{\n\tif (1) { return 1; }\n}\nB() { }\n"
    assert fixed(text) == "A()\n{\n\tif (1) { return 1; }\n\treturn 0;\n}\nB() { return 0; }\n"
    assert build(fixed(text)) == build(text)._replace(warnings=())


def random_expression(rng, depth=0):
    def operand():
        if depth < 2 and rng.random() < 0.15:
            return f"{rng.choice(['', '!'])}({random_expression(rng, depth + 1)})"
        return rng.choice(["a", "b", "c", "!d", "2", "3", "[1]", "get HEALTH"])

    operators = ["+", "-", "-", "*", "*", "/", "<", "==", "&&", "||", "|"]
    return " ".join([operand(), *[f"{rng.choice(operators)} {operand()}" for _ in range(rng.randint(1, 4))]])


def test_fixed_expressions_keep_scriptors_value():
    def reading(text, dialect):
        code = compiled(text, dialect=dialect).code
        clause = code.program.clauses[4]
        return read(clause, code.doubts[0].target, SCALES) if code.doubts else None

    rng = random.Random(1)
    edited = 0
    for _ in range(150):
        text = unit(f"a = {random_expression(rng)};")
        after = fixed(text, "scriptor", built_with=("scriptor",))
        edited += after != text
        if before := reading(text, "scriptor"):
            assert reading(after, "standard") is None or reading(after, "standard").has_values_of(before), text
            assert compiled(after, built_with=("scriptor",)).diagnostics == (), text
    assert edited > 50
