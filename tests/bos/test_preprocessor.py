import pytest
from helpers import body, build, code, errors

import cobkit


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define N 1 + 2\na = N * 3;", "1 2 3 MUL ADD =a"),
        ("#define TWICE(x) ((x) * 2)\na = TWICE(TWICE(rand(1, 2)));", "1 2 RAND 2 MUL 2 MUL =a"),
        ("#define SET(v, x) v = \\\n x;\nSET(a,\n 5)", "5 =a"),
        ("#define CAT(x, y) x ## y\nhide CAT(g, un); a = CAT(1, 2) + CAT(, 3);", "HIDE:1 12 3 ADD =a"),
        ("#define a a + 1\n#define ID(x) x\nb = ID(a);", "a 1 ADD =b"),
        ("#define G(x) x\n#define H G\na = H(4);", "4 =a"),
        ("#define b(x) 9\na = b;", "b =a"),
        ("#define CALL(...) call-script F(__VA_ARGS__);\nCALL(1, 2) CALL()", "1 2 CALL_SCRIPT:0:2 CALL_SCRIPT:0:0"),
        ("#define SIG-AIM 2\nsignal SIG-AIM;", "2 SIGNAL"),
        ("#define M 5\n#define LESS(n) n-1\na = M-LESS(b);", "5 b SUB 1 SUB =a"),
        ("#define AXIS(x) x-axis\n#define UP y\nturn gun to UP-axis 0 now;", "0 TURN_NOW:1:1"),
        ("#define FAR 2\nmove gun to x-axis [FAR] now;", "327680 MOVE_NOW:1:0"),
        ("#define N 1\n#undef N\n#ifdef N\na = 1;\n#else\na = 2;\n#endif", "2 =a"),
        ("#if 0\n#if 1\n#bogus\n#else\nnonsense\n#endif\n#elif 1\na = 1;\n#elif 1\na = 2;\n#endif", "1 =a"),
        ("a = 1; #define N 2\nb = N; /* #define N 3\n*/ c = N; // */ d = 1;", "1 =a 2 =b 2 =c"),
        ("#define HEALTH 9\n#define TRUE 2\na = get HEALTH; b = TRUE;", "9 GET_UNIT_VALUE =a 2 =b"),
        # Definitions in a row, which are applied together.
        ("#define A 1\n\n#define B A\n#define C 3\na = A + B + C;", "1 1 ADD 3 ADD =a"),
        ("#define N 1\na = N;\n#define N b\na = N;\n#define N 2\na = N;", "1 =a b =a 2 =a"),
        ("#define N 1\n#define N 2\n#define M 3\na = N + M;", "2 3 ADD =a"),
        ("#define b 1\n#define M 2\n#undef b\na = b + M;", "b 2 ADD =a"),
        ("#if 0\n#define b 1\n#define c 2\n#endif\na = b + c;", "b c ADD =a"),
        ("#define A 1\n#define B \\\n 2\n#define C 3\na = A + B + C;", "1 2 ADD 3 ADD =a"),
        ("#define b 1\n#define b-c 2\na = b-c; d = b;", "2 =a 1 =d"),
        ('#define FALL 9\n#include "exptype.h"\nexplode gun type FALL | SHATTER;', "9 1 BITWISE_OR EXPLODE:1"),
    ],
)
def test_expansion(source, expected):
    assert body("\n" + source) == expected


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("defined(N) && !defined M", True),
        ("N * 2 + 1 == 7", True),
        ("(N << 2) > 12", False),
        ("UNDEFINED", False),
        ("N > 2 ? 0 : 1", False),
        ("0 && 1 / 0", False),
        ("-N < 0 AND TRUE", True),
        ("defined TA && !defined TAK", True),
    ],
)
def test_conditions(condition, holds):
    assert body(f"\n#define N 3\n#if {condition}\na = 1;\n#endif") == ("1 =a" if holds else "")


def test_stringizing_names_a_sound():
    source = "#define TAK\n#define PLAY(x) play-sound(#x, 1);\nF() { PLAY(guns/boom1) }"
    assert build(source).cob.sound_names == ("guns/boom1",)


def test_directives_outrank_settings():
    assert build("#define TAK\nF() { }", cob_version=4).cob.version == 6
    assert build("#define TA\nF() { }", cob_version=6).cob.version == 4
    assert code(".linear_scale 65536\nF() { return [1]; }", linear_scale=5) == "65536 RETURN"


def test_defines_from_outside():
    assert body("a = N + M;", defines=("N=4", "M")) == "4 1 ADD =a"


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("#if 1\n", "unbalanced-if"),
        ("#endif\n", "unbalanced-if"),
        ("#define N 1\n#define N 2\n", "macro-redefined"),
        ("/* no end\n", "unclosed-comment"),
    ],
)
def test_sloppiness_is_accepted_with_a_warning(source, rule):
    assert [warning.rule for warning in build("F() { }\n" + source).warnings] == [rule]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#defin X", "did you mean 'define'"),
        ("#error stop here", "stop here"),
        ("#define F(a, b) a\nF(1)", "takes 2 arguments, not 1"),
        ("#define F(a) a\nF(1", "have no ')'"),
        ("#if 1 +\n#endif", "ends where a value"),
        ("#if 1 / 0\n#endif", "divides by zero"),
        ("#include nothing", "straight double quotes"),
        ("#define GLTF x;q;y", "three axes"),
        (".verison 4", "did you mean '.version'"),
    ],
)
def test_mistakes(source, message):
    assert message in errors(source)[0].message


def returned(path, **settings):
    return cobkit.compile_file(path, cobkit.Settings(**settings)).cob.words[1]


def test_includes_ignore_case_and_slashes_and_are_sought_up_to_scripts(write):
    write("game/Scripts/Common/Deep.H", '#include "beside.h"')
    write("game/Scripts/Common/BESIDE.h", "#define N 7")
    assert returned(write("game/Scripts/a/b/unit.bos", '#include "common\\deep.h"\nF() { return N; }')) == 7


def test_includes_are_not_sought_above_scripts(write):
    write("game/above.h", "")
    with pytest.raises(cobkit.CobkitError, match="cannot find 'above"):
        returned(write("game/scripts/unit.bos", '#include "above.h"'))


def test_own_headers_come_last_and_give_way(write):
    unit = write(
        "unit.bos",
        '#define FALL 77\n#include "EXPtype.h"\n#include "sfxtype.h"\nF() { return FALL + SFXTYPE_WHITESMOKE; }',
    )
    built = cobkit.compile_file(unit)
    assert (built.cob.words[1:6:2], built.warnings) == ((77, 256, 1), ())
    write("more/sfxtype.h", "#define SFXTYPE_WHITESMOKE 5")
    assert cobkit.compile_file(unit, cobkit.Settings(include_dirs=("more",))).cob.words[3] == 5


def test_an_include_from_outside_the_game_needs_its_folder_named(write):
    secret = write("private/key.h", "#define N 3")
    write("game/modinfo.lua", "")
    for name in ("../../private/key.h", secret.absolute()):
        unit = write("game/scripts/unit.bos", f'#include "{name}"\nF() {{ return N; }}')
        with pytest.raises(cobkit.CobkitError, match="outside the game"):
            returned(unit)
        assert returned(unit, include_dirs=("private",)) == 3


def test_each_redefinition_in_a_row_is_told_at_its_line():
    source = "#define A 1\n#define B 2\n#define C 3\nF() {return 0;}\n#define C 4\n\n#define B 2\n#define A 5\n"
    assert [(w.span.line, w.rule) for w in build(source).warnings] == [(5, "macro-redefined"), (8, "macro-redefined")]


def test_a_header_is_read_again_by_each_call(write):
    source = write("a.bos", '#include "n.h"\nF() { sleep N; }')
    for value in (1, 2):
        write("n.h", f"#define N {value}")
        assert cobkit.compile_file(source).data == build(f"F() {{ sleep {value}; }}").data


def test_a_missing_header_is_told_for_each_unit(cli, write):
    write("s/smoke.h", "")
    for name in "ab":
        write(f"s/{name}.bos", '#include "smok.h"\nF() { return 0; }')
    told = [line for line in cli("compile", "s", "-o", "out").err.splitlines() if "did you mean 'smoke.h'" in line]
    assert [line.partition(":")[0] for line in told] == ["s/a.bos", "s/b.bos"]
