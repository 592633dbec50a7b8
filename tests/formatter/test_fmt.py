import json
import time

import pytest
from helpers import build
from hypothesis import given, settings
from hypothesis import strategies as st

from cobkit import CobkitError
from cobkit.formatter import formatting
from cobkit.formatter.changes import changes
from cobkit.formatter.formatting import format_bytes, format_text
from cobkit.formatter.lines import lines_of

MESSY = """

#define SIG_AIM   2   // kept
piece  base,turret ,
          barrel;
static-var n ;


Create( ){hide  barrel;n=-1 ;
  if( n<0&&!get  HEALTH ){ // hurt
      turn turret to y-axis<-90> speed<45>*2;}else
  if(n) n=rand (1,3);
    else {

   // nothing yet
  }
while(n)
--n;
}
AimPrimary(heading,pitch){return(1);}"""

TIDY = """\
#define SIG_AIM   2   // kept
piece base, turret,
	barrel;
static-var n;

Create()
{
	hide barrel;
	n = -1;
	if (n < 0 && !get HEALTH) // hurt
	{
		turn turret to y-axis <-90> speed <45> * 2;
	}
	else if (n) n = rand(1, 3);
	else
	{
		// nothing yet
	}
	while (n)
		--n;
}

AimPrimary(heading, pitch)
{
	return (1);
}
"""


def test_the_style():
    assert format_text(MESSY) == TIDY
    assert format_text(TIDY) == TIDY
    assert build(MESSY).cob == build(TIDY).cob


@pytest.mark.parametrize(
    ("written", "formatted"),
    [
        ("x=n-1;", "x = n-1;"),
        ("x=n -1;", "x = n - 1;"),
        ("x=tail-fin-2+(a)-1;", "x = tail-fin-2 + (a) - 1;"),
        ("x=a< 5 >b;", "x = a < 5 > b;"),
        ("x=a<5>b;", "x = a <5> b;"),
        ("x=< 5 >*[ -2 ];", "x = < 5 > * [ -2 ];"),
        ("x=<- 5>;", "x=<- 5>;"),
        ("turn a to x-axis < SPEED >  now;", "turn a to x-axis <SPEED> now;"),
        ("x=speed -1;", "x = speed - 1;"),
        ("move a to x-axis -n speed - 1;", "move a to x-axis -n speed -1;"),
        ("x=get  PIECE_Y (a)+get(1,2,3,4,5);", "x = get PIECE_Y(a) + get(1, 2, 3, 4, 5);"),
        ("for(i=0;i<3;++i)sleep 1;", "for (i = 0; i < 3; ++i) sleep 1;"),
        ("x++;x+=1;", "x++;\nx += 1;"),
        ("x= /* why */1;  // lined up", "x = /* why */1;  // lined up"),
        ('play-sound( "a  b;{" ,1);', 'play-sound("a  b;{", 1);'),
        ("again :sleep 1;;", "again:\nsleep 1;;"),
        ("STEP(hide a;show b,2)", "STEP(hide a; show b, 2)"),
        ("hide\xa0a ;", "hide a;"),
        ("hide @a\\ ;", "hide @a\\ ;"),
    ],
)
def test_spaces(written, formatted):
    assert format_text(written) == formatted + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "F()\n{\n\tSTEP(a)\n\tREST\n\tif (a)\n\t\tSTEP(b)\n\t++n;\n}\n",
        "F()\n{\n\tif (a)\n\t\tif (b)\n\t\t\thide a;\n\t\telse\n\t\t\thide b;\n\telse\n\t\thide c;\n\thide d;\n}\n",
        "F()\n{\n\tif (a\n\t\t&& b)\n\t{\n\t\tturn a to x-axis 1\n\t\t\tspeed 2;\n\t};\n}\n",
        "F()\n{\n#ifdef A\n\tif (a)\n\t{\n#else\n\twhile (b)\n\t{\n#endif\n\t\thide a;\n\t}\n}\n",
        "F()\n{\n#ifdef A\n\tif (a)\n\t{\n#endif\n\t\thide a;\n#ifdef A\n\t}\n#endif\n}\n",
        "F()\n{\n#if 0\n  don't { mind,this\n#if A\n a=1\n#endif\n#else\n\thide a;\n#endif\n}\n",
        "#define STEP(p)  hide p ;\\\n    { show p;} \\\n\n  #  include <a.h>\n",
        "F()\n{\n  __asm {\n  PUSH_CONST   -1 ; one\n\n\n  top: JUMP top\n }\n\thide a;\n}\n",
        '.version   6\n.sound_name  "a"\n',
        "F()\n{\n  /* a\n\n\n     b{ \n  */  hide  a;\n//\t\tshow a;\n//\n}\n",
        "// fmt: off\nF( ){  x=1;\n\n\n// fmt: on\n\thide a;\n}\n",
        "STEP\n\t(a)\n",
        "if (a) { hide a; } // cobkit-ignore\n// cobkit-ignore: x\nhide a; hide a;\n",
        "hide a;\n\x1a",
        "hide a; /* never  \n ends ",
        "",
    ],
)
def test_left_as_it_is(text):
    assert format_text(text) == text


@pytest.mark.parametrize("end", ["\r\n", "\r", "\r\r\n"])
def test_line_ends_stay(end):
    assert format_text(MESSY.replace("\n", end)) == TIDY.replace("\n", end)


def test_each_line_keeps_its_own_end():
    assert format_text("a=1;b=2;\r\nc=3;\nd=4;\r \ne=5;\n") == "a = 1;\r\nb = 2;\r\nc = 3;\nd = 4;\r\re = 5;\n"


@pytest.mark.parametrize(
    ("mark", "encoding", "remark"),
    [
        ("", "utf-8", "é😀\u2028"),
        ("\ufeff", "utf-8", "é"),
        ("\ufeff", "utf-16-le", "é😀"),
        ("\ufeff", "utf-16-be", "é😀"),
        ("", "utf-16-le", "é"),
        ("\ufeff", "utf-32-be", "é"),
        ("", "cp1252", "voil\xe0 \u2026\xa0"),
        ("", "shift_jis", "表示あ"),
    ],
)
def test_encoding_stays(mark, encoding, remark):
    written, formatted = (f"{mark}{code} // {remark}\r\n".encode(encoding) for code in (" a=1;", "a = 1;"))
    assert format_bytes(written) == formatted


def test_the_first_line_still_tells_the_dialect():
    text = "\n  // Decompiled from COB bytecode\npiece a;F(){turn a to x-axis <90> now;}"
    assert build(format_text(text)).cob == build(text).cob != build(text.replace("Decompiled", "")).cob


@pytest.mark.parametrize("wrong", ["x = n - 1; // c\n", "x = n-1;\n", "x = n-1; // c\n@"])
def test_a_layout_that_changes_more_is_refused(wrong, monkeypatch, cli, write):
    monkeypatch.setattr(formatting, "lay_out", lambda *_: wrong)
    path = write("a.bos", "x=n-1; // c")
    outcome = cli("fmt", path)
    assert (outcome.status, path.read_text()) == (1, "x=n-1; // c")
    assert "would change more than white space" in outcome.err


_BITS = [
    *'{}();,<>[]-+=!:\\"@.\n\n\n   \t',
    *["if", "else", "for", "while", "a", "n", "5", "1.5", "turn", "speed", "now", "get", "x-axis", "<5>", "&&"],
    *[
        "/*",
        "*/",
        "//",
        "\r\n",
        "\r",
        "\n#if A\n",
        "\n#if 0\n",
        "\n#else\n",
        "\n#endif\n",
        "#define",
        "// cobkit-ignore\n",
        "__asm",
        "\xa0",
    ],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(_BITS), max_size=30).map("".join))
def test_any_text_is_stable_or_refused(text):
    try:
        formatted = format_text(text)
    except CobkitError:
        return
    assert format_text(formatted) == formatted
    lines, wanted = lines_of(text), lines_of(formatted)
    for old, new in reversed(changes(lines, wanted)):
        lines[old.start : old.stop] = wanted[new.start : new.stop]
    assert lines == wanted


@pytest.mark.parametrize("unit", ["{\n", "if (a)\n", "if (a) b = 1; else ", "(", "#if A\n{\n", "/*\n*/", "a-"])
def test_depth_costs_no_more_than_length(unit):
    started = time.process_time()
    assert format_text(unit * 10_000)
    assert time.process_time() - started < 3


def test_files_are_rewritten_and_a_bad_one_stops_nothing(cli, write):
    messy, header = write("scripts/a.BOS", MESSY), write("scripts/include/b.h", "x=1;")
    write("scripts/bad.bos", b"\xff\xfe\x00\xd8x\x00")
    foreign = write("tools/c.h", "int a='b';")
    outcome = cli("fmt", ".")
    assert (outcome.status, messy.read_text(), header.read_text()) == (1, TIDY, "x = 1;\n")
    assert foreign.read_text() == "int a='b';"
    assert "tools/c.h: skipped" in outcome.err
    assert outcome.err.endswith("3 files: 2 formatted, 0 unchanged, 1 failed\n")


def test_other_files_are_refused(cli, write):
    lua = write("unit.lua", "-- a\nx=1")
    assert (cli("fmt", lua).status, lua.read_text()) == (1, "-- a\nx=1")


def test_check_and_diff_write_nothing(cli, write):
    path = write("a.bos", "piece a;\nstatic-var  b;\n\n\nsound c;")
    assert cli("fmt", write("tidy.bos", TIDY), "--check").status == 0
    checked = cli("fmt", path, "--check", "--format", "json")
    assert (checked.status, json.loads(checked.out)) == (1, [{"path": "a.bos", "changed": True, "error": None}])
    shown = cli("fmt", path, "--diff")
    assert (shown.status, path.read_text()) == (1, "piece a;\nstatic-var  b;\n\n\nsound c;")
    assert shown.out.splitlines() == [
        *["--- a.bos", "+++ a.bos", "@@ -1,5 +1,4 @@", " piece a;", "-static-var  b;", "+static-var b;", " "],
        *["-", "-sound c;", "\\ No newline at end of file", "+sound c;"],
    ]


def test_standard_input_goes_to_standard_output(cli):
    assert cli("fmt", stdin=MESSY.encode())[:2] == (0, TIDY.encode())
    assert cli("fmt", "-", "--check", stdin=MESSY.encode())[:2] == (1, b"")


@pytest.mark.parametrize("count", range(7))
def test_any_run_of_carriage_returns_counts_as_the_compiler_counts_it(cli, count):
    outcome = cli("fmt", stdin=b"piece a;" + (b"\r" * count + b"\n") * 3 + b"piece  b;\n")
    assert outcome.status == 0 and outcome.data.endswith(b"piece b;\n")
