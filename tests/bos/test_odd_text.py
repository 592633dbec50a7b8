"""Text that old compilers pass over, and valid text that is easy to misread."""

import pytest
from cobkit.generated.profiles import DIALECTS
from helpers import body, build, errors

OLD = [name for name in DIALECTS if name != "standard"]


def script(lines):
    return f"static-var a, b;\nF()\n{{\n{lines}\nreturn 0;\n}}\n"


MISREAD = [
    ("#if 0\n#else if 0\na = 2;\n#else\na = 3;\n#endif", "write '#elif'", "2 =a"),
    ("#if 1\n#else ifdef A\na = 2;\n#endif", "write '#elif'", ""),
    *[
        (f"#if 0\n#{name} 1\na = 2;\n#else\na = 3;\n#endif", "write '#elif'", "3 =a")
        for name in ("elseif", "elsif", "elifdef")
    ],
    ("#if 0\n#esle\na = 2;\n#endif", "did you mean 'else'", ""),
    ("#if 0\n#else\na = 2;\n#else\na = 3;\n#endif", "follows the #else", "2 =a"),
    ("#if 0\n#else\na = 2;\n#elif 1\na = 3;\n#endif", "follows the #else", "2 =a"),
    ("#if 0\n#else a = 2;\n#endif", "does not read the 'a'", ""),
    ("#if 0\n#endif a = 2;", "does not read the 'a'", ""),
    ("#ifdef A || TRUE\na = 2;\n#endif", "defined(NAME)", ""),
    ("#ifdef !A\na = 2;\n#endif", "does not read the '!'", ""),
    ("#undef A B", "does not read the 'B'", ""),
    ('#include "exptype.h" a = 2;', "does not read the 'a'", ""),
]
STRAY = [
    ("\\\\ a = 9;", "write '//'", "9 =a"),
    ("#define N 9 \\\\ + 1\na = N;", "write '//'", "9 1 ADD =a"),
    ("a = \uff0d5;", "(U+FF0D) is not a character of BOS, and old compilers skip it; write '-'", "5 =a"),
    ("a = \uff01b;", "write '!'", "b =a"),
    ("a = \xacb;", "write '!'", "b =a"),
    ("a = \udcacb;", "write '!'", "b =a"),
    ("a = \udca3\udcad5;", "write '-'", "5 =a"),
    ("a = 1\uff10;", "write '0'", "1 =a"),
    ("a = b \xd7 -2;", "write '*'", "b 2 SUB =a"),
    ("a = \u221ab;", "plain ASCII operators", "b =a"),
    ("#if \uff011\na = 2;\n#endif", "write '!'", "2 =a"),
    ("#if 0\n#elif \uff010\na = 2;\n#endif", "write '!'", ""),
]


@pytest.mark.parametrize(("lines", "message", "old_code"), MISREAD + STRAY)
def test_standard_refuses_what_old_compilers_misread(lines, message, old_code):
    (error,) = errors(script(lines))
    assert message in error.message
    assert body(f"\n{lines}", dialect="scriptor") == old_code
    for dialect in OLD:
        assert error._replace(severity="warning") in build(script(lines), dialect=dialect).warnings
    assert build(".dialect scriptor\n" + script(lines)).warnings


@pytest.mark.parametrize("mark", ["'", "@", "`", "\\", "\xe9", "\udce9", "\u201c", "\xb0"])
def test_other_stray_marks_are_warnings(mark):
    (warning,) = build(script(f"/*{mark}*/ a = 1{mark} {mark};")).warnings
    assert (warning.rule, warning.span.line, warning.span.column) == ("stray-character", 4, 12)


def test_a_warning_does_not_hide_an_error_on_its_line():
    assert "write '-'" in errors(script("a = '\uff0d5';"))[0].message


@pytest.mark.parametrize(
    "lines",
    [
        "// \uff0d \\\\ it's\n/* \xd7 */",
        "\ufeffa\xa0=\udca0\u30001;\u200b\x1a\0",
        "#define N 1 + \\ \n 2",
        "#if 0\nit's \\\\ \uff0d\n# of guns\n#if 1\n#else if\n#else\n#else\n#elseif\n#endif\n#endif",
        "#ifdef(A)\n#else;\n#endif A",
        "#pragma it's",
        "__asm\n{\nPUSH_CONST 1 ; it's \xd7\nPOP_STACK\n}",
    ],
)
def test_harmless_text_passes_in_silence(lines):
    assert build(script(lines)).warnings == ()


def test_a_string_may_hold_any_character():
    assert build('#define TAK\nF() { play-sound("it\'s\\\\\xd7", 1); }').warnings == ()


@pytest.mark.parametrize(
    ("value", "same"),
    [
        ("b-HALF(c)", "b - ((c) / 2)"),
        ("b-NEGATIVE", "b - -5"),
        ("b-HALF(c)-HALF(d)", "b - ((c) / 2) - ((d) / 2)"),
        ("b-GROUP", "b - (c)"),
        ("b-rand(1, 2)", "b - rand(1, 2)"),
        ("get V+6 (b)", "get (1024 + 6)(b)"),
        ("get b-c(d)", "get (b - c)(d)"),
        ("get V-b(c, d) + 1", "get (1024 - b)(c, d) + 1"),
        ("get (V)*2+(b) (get V+1 (c))", "get (1024 * 2 + b)(get (1024 + 1)(c))"),
    ],
)
@pytest.mark.parametrize("dialect", ["standard", "scriptor"])
def test_valid_text_that_is_easy_to_misread(value, same, dialect):
    macros = "\n#define HALF(v) ((v)/2)\n#define NEGATIVE -5\n#define GROUP (c)\n#define V 1024\n"
    assert body(f"{macros}a = {value};", dialect=dialect) == body(f"a = {same};", dialect=dialect)


def test_a_parenthesis_that_fits_no_get_is_still_an_error():
    assert "found '('" in errors(script("a = get 4(1) + 6 (b);"))[0].message
