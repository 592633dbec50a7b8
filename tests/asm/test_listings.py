import pytest
from helpers import build

import cobkit
from cobkit import CobkitError, Settings

SOURCE = """piece base, dish; static-var on;
Create() { while (get HEALTH) { turn dish to y-axis 5 now; call-script Rest(); } return 0; }
Rest() { sleep 500; return 0; }"""

LISTING = """\
.version 4
.statics 1
.piece base
.piece dish

.script Create
L0000:
    PUSH_CONST      HEALTH
    GET_UNIT_VALUE
    JUMP_IF_FALSE   L000F
    PUSH_CONST      5
    TURN_NOW        dish, y-axis
    CALL_SCRIPT     Rest, 0
    JUMP            L0000
L000F:
    PUSH_CONST      0
    RETURN

.script Rest
    PUSH_CONST      500
    SLEEP
    PUSH_CONST      0
    RETURN
"""


def test_a_listing_has_names_and_labels():
    assert cobkit.disassemble(build(SOURCE).cob) == LISTING
    assert cobkit.assemble(LISTING) == build(SOURCE)


def test_an_instruction_can_be_inserted():
    edited = LISTING.replace("    CALL_SCRIPT", "    hide base ; new\n    CALL_SCRIPT")
    assert cobkit.assemble(edited) == build(SOURCE.replace("call-script", "hide base; call-script"))


def test_arrows_and_single_scripts():
    cob = build(SOURCE).cob
    lines = cobkit.disassemble(cob, arrows=True, script="Create").splitlines()
    assert [line[:7] for line in lines if "JUMP" in line or "0000: PUSH" in line] == ["║ ┌───→", "║ │ ┌──", "║ └────"]
    assert "Rest\n" not in "\n".join(lines)
    with pytest.raises(CobkitError, match="did you mean 'Create'"):
        cobkit.disassemble(cob, script="create")


KBOT_PLAIN = """.version 4
.statics 0
.piece left arm

.script Empty
0000  PUSH_CONSTANT        1
0008  JUMP_IF_FALSE        6       ; -> 0x0018
0010  JUMP                 0       ; -> 0x0000 (loop)
0018  RETURN

.script Loop
0000  PUSH_CONSTANT        1
0008  JUMP_IF_FALSE        6       ; -> 0x0018
0010  JUMP                 0       ; -> 0x0000 (loop)
0018  RETURN
"""
KBOT_ANNOTATED = """.version 4
.statics 0
.piece left arm

.script Empty
.script Loop
╔══════════
║ ┌→     0000: PUSH_CONST                1  (0x10021001)
║ │├→    0008: JUMP_IF_FALSE             6  → 0x0018  (0x10066000)
║ └┬│    0010: JUMP                      0  ↑ 0x0000  (0x10064000)
║  └→    0018: RETURN  (0x10065000)
╚══════════
"""


@pytest.mark.parametrize("listing", [KBOT_PLAIN, KBOT_ANNOTATED, KBOT_PLAIN.replace("\n", "\r\n")])
def test_listings_from_kbot(listing):
    cob = cobkit.assemble(listing).cob
    assert cob.words == (0x10021001, 1, 0x10066000, 6, 0x10064000, 0, 0x10065000)
    assert (cob.scripts, cob.piece_names) == ((("Empty", 0), ("Loop", 0)), ("left arm",))


def test_raw_words_survive():
    lines = ["JUMP@0x10064001 L0002", "UNKNOWN_0x100EE000", "PUSH_IMM@0x10021003 7", "RETURN"]
    built = cobkit.assemble(".script F\n" + "\n".join([lines[0], "L0002:", *lines[1:]]))
    assert built.cob.words == (0x10064001, 2, 0x100EE000, 0x10021003, 7, 0x10065000)
    assert [warning.rule for warning in built.warnings] == ["ta-unknown-opcode"]
    assert all(line in cobkit.disassemble(built.cob) for line in lines)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("HIDE", "takes 1 operand (piece), not 0"),
        ("SLEEP 5", "takes no operand, not 1"),
        ("TURN base", "takes 2 operands"),
        ("HIDE bsae", "did you mean 'base'"),
        ("TRUN_NOW base, x", "did you mean 'TURN_NOW'"),
        ("JUMP nowhere", "unknown label"),
        ("TURN base, w", "expected x-axis"),
        ("PUSH_CONST 99999999999", "32 bits"),
        ("JUMP@0x10065000 0", "no engine runs"),
        ("TAK_MATH_09", "TA has no"),
        ("PUSH_CONST ABS", "TA has no port ABS"),
        (".nonsense", "unknown directive"),
    ],
)
def test_mistakes(line, message):
    with pytest.raises(CobkitError) as caught:
        cobkit.assemble(f".piece base\n.script F\n{line}\nRETURN\n")
    error = caught.value.diagnostics[0]
    assert (message in error.message, error.span.line) == (True, 3)


def test_the_listing_states_an_engine_or_marks_what_its_engine_refuses():
    cob = build("F() { return 7 % 2; }", engine="spring").cob
    assert ".engine spring" in cobkit.disassemble(cob)
    assert cobkit.assemble(cobkit.disassemble(cob)) == (cob, ())
    for_ta = cobkit.disassemble(cob, "ta")
    assert [warning.rule for warning in cobkit.assemble(for_ta).warnings] == ["ta-unknown-opcode"]
    for text, settings in ((for_ta.replace(".unchecked", ""), Settings()), (for_ta, Settings(strict=True))):
        with pytest.raises(CobkitError, match="TA has no"):
            cobkit.assemble(text, settings)


def test_a_banner_is_data():
    cob = build('A() { return 0; }\n.data "Build by some compiler, in words"\nB() { return 1; }').cob
    assert '.data "Build by some compiler, in words"' in cobkit.disassemble(cob)
    assert [i.mnemonic for i in cob.instructions()] == ["PUSH_CONST", "RETURN"] * 2


def test_names_are_not_taken_for_format_fields():
    cob = build('.version 6\npiece a; F() { hide a; play-sound("100%s %(piece 0)s", 1); }', engine="tak").cob
    cob = cob._replace(piece_names=("%d{0}",))
    for arrows in (False, True):
        listing = cobkit.disassemble(cob, "tak", arrows=arrows)
        assert listing.count('"100%s %(piece 0)s"') == 2
        assert cobkit.assemble(listing).cob == cob
