"""Each shortcut of the compiler gives what the plain way gives."""

import itertools

import pytest
from cobkit.generated.forms import INFIX
from cobkit.generated.profiles import DIALECTS
from helpers import body, build, code
from hypothesis import given
from hypothesis import strategies as st

from cobkit import Settings
from cobkit.bos.grouping import Operation, is_left_to_right
from cobkit.bos.sources import Source
from cobkit.compiler.constants import Scales
from cobkit.compiler.folding import postfix
from cobkit.compiler.translation import translate, translate_again
from cobkit.compiler.values import Scaler, describe
from cobkit.workspace import Workspace


def test_a_chain_that_is_read_in_order_groups_so_in_every_dialect():
    pairs = [list(pair) for pair in itertools.product(INFIX, repeat=2) if is_left_to_right(["a", "b", "c"], list(pair))]
    assert ["*", "/"] in pairs
    assert ["+", "*"] not in pairs
    for operators, dialect in itertools.product(pairs, DIALECTS.values()):
        items = postfix(["a", "b", "c"], operators, dialect)
        order = [item.form.keyword if isinstance(item, Operation) else item for item in items]
        assert order == ["a", "b", operators[0], "c", operators[1]]


@given(
    st.lists(st.sampled_from(["a", "b", "3", "7", "[2]", "<5>"]), min_size=2, max_size=5),
    st.lists(st.sampled_from(["*", "/", "+", "-", "<", "==", "&", "&&", "||"]), min_size=4, max_size=4),
)
def test_a_chain_without_a_doubt_has_the_same_code_in_every_dialect(operands, operators):
    chain = " ".join(f"{operand} {operator}" for operand, operator in zip(operands[:-1], operators))
    source = Source("a.bos", f"static-var a, b;\nF() {{ a = {chain} {operands[-1]}; return 0; }}")
    own = translate(source, Settings(engine="spring"), Workspace())
    for name in DIALECTS if not own.doubts else ():
        assert translate(source, Settings(engine="spring", dialect=name), Workspace()).words == own.words


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    "start", ["", ".dialect bar\n", "#ifdef A || B\n#endif\n", "// Decompiled from COB bytecode;\n"]
)
def test_translating_again_gives_what_a_new_translation_does(start, dialect):
    source = Source("a.bos", start + "static-var a;\nF() { a = a - 2 * 3 + 010 * [1.5]; if (a) return 1; }")
    settings = Settings(engine="spring", dialect=dialect)
    again = translate_again(translate(source, Settings(engine="spring"), Workspace(), 6), settings, Workspace())
    anew = translate(source, settings, Workspace(), 6)
    assert (again.words, again.draft, again.dialect, again.diagnostics) == (anew.words, anew.draft, anew.dialect, anew.diagnostics)  # fmt: skip


@given(st.decimals(-400, 400, places=6), st.sampled_from(["[{}]", "<{}>"]), st.sampled_from(["truncate", "nearest", "even", "exact"]))  # fmt: skip
def test_a_scaler_gives_the_values_of_its_scales(number, bracket, rounding):
    literal, scales = bracket.format(number), Scales(163840.0, 65536 / 360, rounding)
    assert Scaler(scales).value_of(describe(literal)) == scales.value_of(literal)


def test_lines_of_one_shape_keep_their_own_tokens():
    assert body("a = b + 1; c = d + 2;\nb = c + 3; d = a + 4;") == "b 1 ADD =a d 2 ADD =c c 3 ADD =b a 4 ADD =d"


@pytest.mark.parametrize("name", ["x", "Z9", "_", "__n", "speed", "a-b"])
def test_a_macro_is_found_whatever_its_first_letter(name):
    plain = build("F() {\nsleep 7 ;\n}").data
    assert build(f"#define {name} 7\nF() {{\nsleep {name} ;\n}}").data == plain
    assert build(f"#define {name} (1)\n#undef {name}\n#define {name} 7\nF() {{\nsleep {name} ;\n}}").data == plain


def test_a_name_is_looked_up_again_when_another_hides_it_or_its_script_ends():
    text = """piece a; static-var b;
        F() { sleep a; sleep b; var A, B, c; sleep a; sleep b; sleep c; }
        static-var c;
        G() { sleep a; sleep b; sleep c; }"""
    loads = [[word for word in code(text, script).split() if word.startswith("PUSH")] for script in "FG"]
    assert loads == [
        ["PUSH_STATIC:0", "PUSH_LOCAL:0", "PUSH_LOCAL:1", "PUSH_LOCAL:2"],
        ["PUSH_STATIC:0", "PUSH_STATIC:1"],
    ]
