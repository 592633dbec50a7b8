from random import Random

import pytest
from cobkit.generated.profiles import DIALECTS, ENGINES, USUAL_SCALES
from helpers import build
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import EXPRESSIONS, PROGRAMS, balanced_code, streams

import cobkit
from cobkit.asm.disassembler import write_listing
from cobkit.asm.driver import outline_of
from cobkit.bos.ast import Verbatim
from cobkit.bos.printer import print_head
from cobkit.decompiler.constants import ConstantWriter
from cobkit.decompiler.driver import choose_notation
from cobkit.decompiler.literals import literals_for
from cobkit.decompiler.statements import StatementWriter
from cobkit.ir.lift import lift

EXAMPLES = settings().max_examples


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("engine", ENGINES)
@settings(max_examples=EXAMPLES // 6)
@given(source=PROGRAMS, version=st.sampled_from([4, 6]))
def test_programs_survive_decompiling(engine, dialect, source, version):
    cob = build(source.replace("\nS", "\n.unchecked\nS"), engine=engine, dialect=dialect, cob_version=version).cob
    text = cobkit.decompile(cob, engine, verify=False)
    assert build(text).cob.to_bytes() == cob.to_bytes()
    assert "goto" not in text
    assert "__asm" not in text


@settings(max_examples=EXAMPLES * 4)
@given(cob=streams(), engine=st.sampled_from([None, *ENGINES]))
def test_instruction_streams_survive_both_trips(cob, engine):
    assert cobkit.load(cob.to_bytes()) == cob
    assert cobkit.roundtrip(cob, engine)[:2] == ("", "")
    assert cobkit.assemble(cobkit.disassemble(cob, engine, arrows=True)).cob == cob
    assert build(cobkit.decompile(cob, engine, verify=False)).cob.to_bytes() == cob.to_bytes()


@pytest.mark.parametrize("engine", ENGINES)
def test_ordinary_code_needs_no_proof(engine):
    for seed in range(EXAMPLES * 2):
        cob = balanced_code(Random(seed), engine)
        text = cobkit.decompile(cob, engine, verify=False)
        assert build(text).cob.to_bytes() == cob.to_bytes(), text


@settings(max_examples=EXAMPLES * 2)
@given(EXPRESSIONS)
def test_scriptor_reads_decompiled_expressions_rightly(expression):
    cob = build(f"piece base, gun; static-var a, b; F(p, q) {{ return {expression}; }}").cob
    assert [w.message for w in build(cobkit.decompile(cob)).warnings if "Scriptor" in w.message.split()] == []


@given(st.integers(-(2**31), 2**31 - 1), st.sampled_from([("[", "distance", "linear"), ("<", "angle", "angular")]))
def test_every_value_has_a_literal(value, unit):
    bracket, kind, setting = unit
    for scale in USUAL_SCALES[bracket]:
        literal = literals_for(kind, scale).text(value)
        assert literal[0] == bracket
        assert build(f"F() {{ return {literal}; }}", **{f"{setting}_scale": scale}).cob.words[1] == value


_PIECES_OF_TEXT = [
    "piece",
    "var",
    "a",
    "b",
    "F",
    "(",
    ")",
    "{",
    "}",
    ";",
    ",",
    "if",
    "else",
    "while",
    "for",
    "return",
    "get",
    "turn",
    "to",
    "x-axis",
    "now",
    "speed",
    "1",
    "<2>",
    "[3]",
    "-",
    "+",
    "=",
    "!",
    '"s"',
    "<",
    ">",
    "#",
    "define",
    "include",
    "ifdef",
    "endif",
    "__asm",
    ".version",
    ".data",
    ".unchecked",
    "goto",
    ":",
    "##",
    "\\",
    "/*",
    "*/",
    "//",
    "a-b",
    "HIDE",
    "break",
]


@settings(max_examples=EXAMPLES * 5)
@given(
    st.lists(st.sampled_from([*_PIECES_OF_TEXT, "\n", "\n", "\n#define ", "F() {"]), max_size=25),
    st.sampled_from(["", " "]),
)
def test_any_text_compiles_or_gets_a_placed_error(parts, space):
    for convert in (cobkit.compile_text, cobkit.assemble):
        try:
            built = convert(space.join(parts))
        except cobkit.CobkitError as error:
            assert "<text>" in str(error)
        else:
            assert cobkit.load(built.data).code == built.cob.code


def test_an_empty_else_before_a_loop_needs_no_goto():
    cob = build("static-var a; F() { if (a) { sleep 1; if (a) {} else {} } while (a) { sleep 2; continue; } }").cob
    text = cobkit.decompile(cob)
    assert ("goto" in text, text.count("else")) == (False, 1)


def check_shortcuts(cob, engine):
    """The quick outline, the flat calls and the remembered texts must give what the IR and the trees do."""
    module = lift(cob, ENGINES[engine])
    assert cobkit.disassemble(cob, engine) == write_listing(cob, outline_of(module))
    notation = choose_notation(module)
    constants = ConstantWriter(engine, notation.names, notation.linear, notation.angular, True)
    writer = StatementWriter(module, notation.names, notation.kinds, constants)
    for function in module.functions * 2:
        writer.enter(function, function.allocations if function.scripts else 0)
        writer.trees.declared = function.allocations if function.scripts else 0
        for statement in function.statements:
            if isinstance(line := writer.write(statement), Verbatim):
                assert line.text == print_head(writer.trees.tree(statement))


@pytest.mark.parametrize("engine", ENGINES)
def test_shortcuts_agree_with_the_plain_path_on_ordinary_code(engine):
    for seed in range(EXAMPLES):
        check_shortcuts(balanced_code(Random(seed), engine), engine)


@given(cob=streams() | PROGRAMS.map(lambda text: build(text.replace("\nS", "\n.unchecked\nS"), engine="spring").cob))
def test_shortcuts_agree_with_the_plain_path_on_any_code(cob):
    check_shortcuts(cob, "spring")


@pytest.mark.parametrize(
    "files",
    [
        [
            ("piece p; static-var a; F() { a = 182; }", "global_0 = 182;"),
            ("piece p; static-var a; F() { a = 182; turn p to x-axis a now; }", "global_0 = <1>;"),
            ("piece p, global_0; static-var a; F() { a = 182; }", "global_0_ = 182;"),
        ],
        [
            ("piece p; static-var a; F() { move p to x-axis 327680 speed a; }", "x-axis [2] speed"),
            (
                "piece q; static-var a; F() { move q to y-axis 327680 speed a; move q to x-axis 65536 now; }",
                "[5] speed",
            ),
        ],
        [("F() { while (1) sleep 1; }", "while (TRUE)"), ("piece true; F() { while (1) sleep 1; }", "while (1)")],
        [("F() { sleep get 4; }", "get HEALTH"), ("piece HEALTH; F() { sleep get 4; }", "get 4")],
        [("piece a; F() { sleep get 7 (0); }", "PIECE_XZ(a)"), ("piece b; F() { sleep get 7 (0); }", "PIECE_XZ(b)")],
    ],
)
def test_the_same_words_are_written_as_each_file_needs(files):
    for source, wanted in files * 2:
        assert wanted in cobkit.decompile(build(source, engine="spring").cob, "spring", verify=False)
