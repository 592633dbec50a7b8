import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from editing import CARET, apply_edits, running
from helpers import EXAMPLE, build
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities

pytestmark = pytest.mark.asyncio(loop_scope="module")

HEAD = """\
.engine spring
#define SIG 2
#define BODY base
#define STEP(p, n) turn p to x-axis n * SIG now;
piece base, gun, tail-fin;
static-var busy;
Walk(pace, side) { var steps; }
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared():
    async with running() as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="module")
async def editor(shared):
    yield shared
    for uri in list(shared.texts):
        shared.close(uri)
    assert shared.client.messages == []


@pytest.fixture
def scripts(tmp_path):
    folder = tmp_path / "mön jeu" / "scripts"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def outpost(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "outpost") / "scripts"


def in_script(text):
    return f"{HEAD}Create()\n{{\n\tvar count;\n\t{text}\n\tsleep 1;\n}}\nLater() {{ var other; }}\n"


def places(locations):
    return sorted((found.uri.rpartition("/")[2], found.range.start.line) for found in locations)


def files(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_diagnostics_follow_edits_in_utf16_columns(editor, scripts, end):
    path, text = (
        scripts / "a.bos",
        "\ufeffpiece base; // \u2028\f\nCreate() { /* é😀 */ hide bsae; }\n".replace("\n", end),
    )
    editor.put(path, text)
    (error,) = await editor.diagnostics(path, 1)
    assert error.message == "unknown piece 'bsae'; did you mean 'base'?"
    assert editor.covered(path.as_uri(), error.range) == "bsae"
    at = editor.put(path, text.replace("bsae", f"{CARET}base"))
    await editor.diagnostics(path, 0)
    (found,) = await editor.client.text_document_definition_async(types.DefinitionParams(**at))
    assert editor.covered(found.uri, found.range) == "base"


async def test_a_client_that_counts_bytes(scripts):
    capabilities = client_capabilities("neovim")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=["utf-8"])
    async with running(capabilities=capabilities) as editor:
        editor.put(scripts / "a.bos", "/*😀*/ F() { hide a; }")
        assert [found.range.start.character for found in await editor.diagnostics(scripts / "a.bos", 1)] == [20]


async def test_windows_uris_come_back_as_they_were_sent(editor):
    header, unit = "file:///c%3A/My%20G%C3%A4mes/scripts/Inc/Parts.H", "file:///C:/My%20G%C3%A4mes/scripts/a.bos"
    editor.put(header, "piece base;\r\n")
    at = editor.put(unit, f'#include "inc\\parts.h"\r\nCreate() {{ hide {CARET}base; }}\r\n')
    await editor.diagnostics(unit, 0)
    (found,) = await editor.client.text_document_definition_async(types.DefinitionParams(**at))
    assert (found.uri, editor.covered(header, found.range)) == (header, "base")


async def test_an_unsaved_header_counts_until_it_is_closed(editor, scripts):
    files(scripts, p_h="piece base;")
    unit, header = scripts / "a.bos", scripts / "p.h"
    editor.put(unit, '// a\n#include "p.h"\nCreate() { hide base; }')
    editor.put(header, "piece base;")
    await editor.diagnostics(unit, 0)
    editor.put(header, "piece base;\nF() { hide gun; }")
    (error,) = await editor.diagnostics(unit, 1)
    assert (error.range.start.line, error.message) == (1, "p.h:2: unknown piece 'gun'")
    assert error.related_information[0].location.uri == header.as_uri()
    editor.close(header.as_uri())
    await editor.diagnostics(unit, 0)


@pytest.mark.parametrize("name", ["part.h", "part.bos"])
async def test_a_header_is_judged_through_a_unit(editor, scripts, name):
    files(scripts, unit_bos='piece base;\n#include "middle.bos"', middle_bos=f'#include "{name.upper()}"')
    editor.put(scripts / name, "F() { hide base; hide gun; }")
    assert [found.message for found in await editor.diagnostics(scripts / name, 1)] == ["unknown piece 'gun'"]
    assert list(await editor.offers(scripts / name, f"F() {{ hide {CARET}")) == ["base"]


async def test_a_header_that_nothing_includes_is_checked_for_syntax(editor, scripts):
    editor.put(scripts / "lone.h", "F() { hide gun;\n hide; }")
    assert [found.range.start.line for found in await editor.diagnostics(scripts / "lone.h", 1)] == [1]


async def test_changes_on_disk_are_seen(editor, scripts):
    unit = scripts / "a.bos"
    editor.put(unit, '#include "p.h"\nCreate() { hide base; }')
    assert "cannot find 'p.h'" in (await editor.diagnostics(unit, 1))[0].message
    files(scripts, p_h="piece base;")
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([]))
    await editor.diagnostics(unit, 0)


async def test_a_broken_project_file_is_reported(editor, scripts):
    files(scripts.parent, cobkit_toml="engine = [")
    at = editor.put(scripts / "a.bos", "piece base;")
    assert (await editor.diagnostics(scripts / "a.bos", 1))[0].message.startswith("cobkit.toml")
    assert await editor.client.text_document_hover_async(types.HoverParams(**at)) is None


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("turn ‸", "base gun tail-fin BODY", "busy SIG turn HEALTH"),
        ("turn gun ‸", "to", "base speed"),
        ("turn gun to ‸", "x-axis z-axis", "base"),
        ("turn BODY to y-a‸", "y-axis", "base"),
        ("turn tail-fin to y-axis\n<5> ‸", "speed now", "to accelerate"),
        ("if (busy) hide ‸", "gun", "busy"),
        ("count = 1 + get ‸", "HEALTH PIECE_XZ SHIELD_POWER", "WEAPON_READY busy"),
        ("set ‸", "ARMORED", "BUILD_PERCENT_LEFT"),
        ("count = get PIECE_Y(‸", "gun count", "to"),
        ("sleep ‸", "count busy SIG rand get", "steps other hide HEALTH SHATTER"),
        ("sleep count-b‸", "busy", "hide"),
        ("for (count = 0; count < ‸", "busy", "hide"),
        ("explode gun type FALL | ‸", "SHATTER", "SFXTYPE_VTOL"),
        ("call-script ‸", "Walk Later", "busy"),
        ("STEP(gun, 1) ‸", "turn if var count STEP", "Killed piece gun __pop mission-command"),
        ("STEP(‸", "gun", "turn"),
        ("hide gun\n\twait-for-‸", "wait-for-turn", "gun"),
        ("__asm { ‸ }", "PUSH_CONST", "turn"),
        ("}‸", "Killed AimWeapon1 static-var", "Create turn"),
        ("#‸", "include", "turn"),
        ('#include "‸', "exptype.h", "turn"),
        ("#ifdef ‸", "SIG", "turn"),
        ("#define M hide ‸", "gun", "busy"),
        ("// turn ‸", "", "base turn"),
        ("var ‸", "", "busy"),
    ],
)
async def test_completion_knows_the_place(editor, scripts, typed, offered, withheld):
    for text in (in_script(typed), in_script(typed).partition(CARET)[0] + CARET):
        labels = set(await editor.offers(scripts / "a.bos", text))
        assert labels >= set(offered.split()) - {"Later"}
        assert labels.isdisjoint(withheld.split())


async def test_completion_survives_missing_headers_and_many_errors(editor, scripts):
    unknown = "".join(f"hide p{number};" for number in range(60))
    for text in ('#include "gone.h"\npiece base; F() {', f"piece base; F() {{ {unknown}"):
        assert list(await editor.offers(scripts / "a.bos", f"{text} show {CARET}")) == ["base"]


async def test_what_completion_inserts(editor, scripts):
    path = scripts / "a.bos"
    edit = (await editor.offers(path, f"F() {{ /*😀*/ wait-for-t{CARET}"))["wait-for-turn"].text_edit
    assert apply_edits(editor.texts[path.as_uri()], [edit]) == "F() { /*😀*/ wait-for-turn"
    assert (await editor.offers(path, "Ki"))["Killed"].insert_text == "Killed(severity, corpsetype)\n{\n\t$0\n}"


async def test_the_model_offers_its_pieces(editor, outpost):
    assert set(await editor.offers(outpost / "tank.bos", "piece base, gun, ")) >= {"turret", "barrel", "flare"}


@pytest.mark.parametrize(
    ("typed", "label", "parameter"),
    [
        ("turn ‸", "turn PIECE to AXIS TARGET now", "PIECE"),
        ("turn gun to x-axis <1> speed (1 + ‸", "turn PIECE to AXIS TARGET speed SPEED", "SPEED"),
        ("wait-for-turn gun around ‸", "wait-for-turn PIECE around AXIS", "AXIS"),
        ("sleep rand(1, ‸", "rand(LOW, HIGH)", "HIGH"),
        ("call-script Walk(rand(1, 2), ‸", "Walk(pace, side)", "side"),
        ("STEP(gun, ‸", "STEP(p, n)", "n"),
        ("count = get PIECE_Y(‸", "PIECE_Y(piece)", "piece"),
        ("} Killed(a, ‸", "Killed(severity, corpsetype)", "corpsetype"),
    ],
)
async def test_signature_help(editor, scripts, typed, label, parameter):
    at = editor.put(scripts / "a.bos", in_script(typed))
    found = await editor.client.text_document_signature_help_async(types.SignatureHelpParams(**at))
    signature = found.signatures[found.active_signature]
    start, end = signature.parameters[found.active_parameter].label
    assert (signature.label, signature.label[start:end]) == (label, parameter)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("‸turn gun to x-axis 1 speed 2;", "TARGET speed SPEED\n```\n\nStarts to rotate a piece"),
        ("turn gun to x-axis 1 ‸now;", "```bos\nturn PIECE to AXIS TARGET now\n```"),
        ("‸cache gun;", "Spring ignores it."),
        ("count = get ‸HEALTH;", "Health in percent.\n\nPort 4; on Spring it can be read."),
        ("explode gun type ‸FALL;", "FALL = 4"),
        ("hide tail-‸fin;", "piece tail-fin;\n```\n\nPiece 2."),
        ("call-script ‸Create();", "Runs once, when the unit appears."),
        ("sleep <‸-2.5>;", "Compiles to `-455` (`0xFFFFFE39`), with `<1>` = 182."),
        ("sleep 01‸0;", "Compiles to `8`"),
        ("‸STEP(gun, 3)", "Expands to\n\n```bos\nturn gun to x-axis 3 * 2 now;\n```"),
        ("#define BOTH (SIG | FALL) * [1]\nsleep ‸BOTH;", "Compiles to `983040`"),
        ("#undef SIG\n#define SIG 8\nsignal ‸SIG;", "#define SIG 8"),
        ('#define Q "```[a](b)"\nsleep ‸Q;', '````bos\n#define Q "```[a](b)"\n````'),
        ("__asm { ‸POP_STACK }", "POP_STACK  ( "),
    ],
)
async def test_hover(editor, scripts, typed, shown):
    assert shown in await editor.hover(scripts / "a.bos", in_script(typed))


async def test_a_constant_has_the_scale_of_the_binary_also_in_a_broken_file(editor, scripts):
    text = f"piece a; F() {{ move a to x-axis [2] speed [{CARET}30]; }}"
    (scripts / "tank.cob").write_bytes(build(text.replace(CARET, ""), linear_scale=65536).cob.to_bytes())
    for ending in ("", "oops"):
        assert "`1966080` (`0x1E0000`), with `[1]` = 65536." in await editor.hover(scripts / "tank.bos", text + ending)


async def test_listings(editor, scripts):
    path = scripts / "a.coba"
    editor.put(path, ".script F\n  HIDDE 0\n")
    assert "unknown instruction 'HIDDE'" in (await editor.diagnostics(path, 1))[0].message
    assert "Makes a piece invisible." in await editor.hover(path, f".script F\ntop: {CARET}HIDE 0\n")
    assert "SCALE" in await editor.offers(path, f".engine spring\n.script F\n  {CARET}")
    assert "SCALE" not in await editor.offers(path, f".script F\n  {CARET}")


SHARED = """\
static-var heat;
#define COOL(by) \\
    heat = heat - by;
Vent() { var by; by = HEAT; hide base; }
"""
FIRST = """\
piece base;
#include "shared.h"
heat() { COOL(1) }
Create() { var by; call-script heat(); /* heat */ }
Own(heat) { COOL(heat) }
#ifdef DEBUG
Show() { sleep heat; }
#endif
"""
SECOND = 'piece base;\n#include "shared.h"\nCreate() { heat = 1; }\n'


@pytest.fixture
def game(scripts):
    files(scripts, shared_h=SHARED, a_bos=FIRST.replace("Own(heat) { COOL(heat) }", ""), b_bos=SECOND)
    return scripts


def pointing(editor, path, at):
    text = path.read_text()
    assert at.replace(CARET, "") in text
    return editor.put(path, text.replace(at.replace(CARET, ""), at, 1))


@pytest.mark.parametrize(
    ("name", "at", "found"),
    [
        ("a.bos", '#include "sha‸red.h"', ("shared.h", 0)),
        ("a.bos", "COOL‸(1)", ("shared.h", 1)),
        ("a.bos", "call-script ‸heat", ("a.bos", 2)),
        ("a.bos", "sleep ‸heat", ("shared.h", 0)),
        ("shared.h", "= ‸heat -", ("shared.h", 0)),
        ("shared.h", "hide ‸base", ("a.bos", 0)),
        ("shared.h", "‸by = ", ("shared.h", 3)),
    ],
)
async def test_definition(editor, game, name, at, found):
    params = types.DefinitionParams(**pointing(editor, game / name, at))
    assert places(await editor.client.text_document_definition_async(params)) == [found]


async def test_references_reach_macro_bodies_skipped_branches_and_other_units(editor, game):
    at = pointing(editor, game / "b.bos", "‸heat")
    found = await editor.client.text_document_references_async(
        types.ReferenceParams(types.ReferenceContext(False), **at)
    )
    assert places(found) == [("a.bos", 6), ("b.bos", 2), ("shared.h", 2), ("shared.h", 2), ("shared.h", 3)]
    marked = await editor.client.text_document_document_highlight_async(types.DocumentHighlightParams(**at))
    assert [found.range.start for found in marked] == [at["position"]]


async def renamed(editor, path, at, name):
    params = types.RenameParams(new_name=name, **pointing(editor, path, at))
    changes = (await editor.client.text_document_rename_async(params)).changes
    # A URI may have the drive letter in either case.
    edited = {Path(to_fs_path(uri)): edits for uri, edits in changes.items()}
    return {file.name: apply_edits(file.read_text(), edits) for file, edits in edited.items()}


async def test_rename(editor, game):
    first = (game / "a.bos").read_text()
    assert await renamed(editor, game / "b.bos", "‸heat", "warmth") == {
        "a.bos": first.replace("sleep heat", "sleep warmth"),
        "b.bos": SECOND.replace("heat", "warmth"),
        "shared.h": SHARED.replace("heat", "warmth").replace("HEAT", "warmth"),
    }
    assert await renamed(editor, game / "a.bos", "var ‸by", "n") == {"a.bos": first.replace("by", "n")}
    assert await renamed(editor, game / "a.bos", "‸COOL", "CHILL") == {
        "a.bos": first.replace("COOL", "CHILL"),
        "shared.h": SHARED.replace("COOL", "CHILL"),
    }
    assert set(await renamed(editor, game / "shared.h", "‸base", "hull")) == {"a.bos", "b.bos", "shared.h"}


async def test_rename_tells_names_from_keywords_and_ports(editor, scripts):
    text = "piece tail-fin; static-var speed, health; F() { spin tail-fin around x-axis speed speed-1 + get HEALTH; }"
    files(scripts, a_bos=text)
    for at, name, result in [
        ("‸speed,", "pace", text.replace("speed,", "pace,").replace("speed-1", "pace-1")),
        ("‸health", "life", text.replace("health", "life")),
        ("spin tail-‸fin", "fin", text.replace("tail-fin", "fin")),
    ]:
        assert await renamed(editor, scripts / "a.bos", at, name) == {"a.bos": result}


@pytest.mark.parametrize(
    ("at", "name", "reason"),
    [
        ("sleep ‸heat", "by", "already a local 'by'"),
        ("sleep ‸heat", "turn", "one that BOS has a use for"),
        ("sleep ‸heat", "a b", "not a name"),
        ("piece ‸base", "hull", "b.bos compiles to; if it shares a header"),
        ("‸sleep", "nap", "only a name that the unit declares"),
    ],
)
async def test_an_unsafe_rename_is_refused(editor, game, at, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await renamed(editor, game / "a.bos", at, name)


async def test_a_name_that_a_macro_pastes_is_not_renamed(editor, scripts):
    files(scripts, a_bos="#define LEG(n) leg##n\npiece leg1; F() { hide LEG(1); }")
    with pytest.raises(JsonRpcException, match="builds 'leg1' from parts"):
        await renamed(editor, scripts / "a.bos", "‸leg1", "foot")


async def test_outline(editor, game):
    document = editor.put(
        game / "a.bos", '#define N 1\npiece base;\n#include "shared.h"\nF(a)\n{\nvar b;\n}\nG() { hide'
    )
    found = await editor.client.text_document_document_symbol_async(
        types.DocumentSymbolParams(document["text_document"])
    )
    assert [(s.name, s.range.start.line, s.range.end.line, [c.name for c in s.children]) for s in found] == [
        ("N", 0, 0, []),
        ("base", 1, 1, []),
        ("F", 3, 6, ["a", "b"]),
        ("G", 7, 7, []),
    ]


async def test_formatting(editor, scripts):
    text = "piece a;\r\n\r\n\r\nF(){hide a;} // 😀"
    document = editor.put(scripts / "a.bos", text)["text_document"]
    edits = await editor.client.text_document_formatting_async(
        types.DocumentFormattingParams(document, types.FormattingOptions(4, True))
    )
    assert apply_edits(text, edits) == "piece a;\r\n\r\nF()\r\n{\r\n\thide a;\r\n} // 😀\r\n"
    assert edits[0].range.start.line > 0


async def test_lint_checks_the_model_and_sees_it_change(editor, outpost):
    path = outpost / "tank.bos"
    text = path.read_text().replace("barrel", "muzzle")
    editor.put(path, text)
    (found,) = await editor.diagnostics(path, 1)
    assert editor.covered(path.as_uri(), found.range) == "muzzle"
    assert "tank.s3o" in found.message
    model = outpost.parent / "objects3d" / "tank.s3o"
    model.write_bytes(model.read_bytes().replace(b"barrel", b"muzzle") + b"\0")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(path.as_uri())))
    await editor.diagnostics(path, 0)


@pytest.mark.parametrize(
    ("faulty", "fixed"),
    [
        ("/* 😀 */ static-var ‸idle, other;\n", "/* 😀 */ static-var other;\n"),
        ("static-var ‸idle;\n// é\n", "// é\n"),
        ("Create()\n{\n\tif (get BUSY) return 1;\n‸}\n", "Create()\n{\n\tif (get BUSY) return 1;\n\treturn 0;\n}\n"),
    ],
)
async def test_a_safe_fix_is_a_code_action(editor, scripts, faulty, fixed):
    faulty, fixed = (text.replace("\n", "\r\n") for text in (faulty, fixed))
    at = editor.put(scripts / "a.bos", faulty)
    where = types.Range(at["position"], at["position"])
    actions = await editor.client.text_document_code_action_async(
        types.CodeActionParams(at["text_document"], where, types.CodeActionContext([]))
    )
    (edits,) = actions[0].edit.changes.values()
    assert apply_edits(faulty.replace(CARET, ""), edits) == fixed


@pytest.mark.parametrize(
    "text", ["", "‸", "{ F(‸) }", "} else ‸a-", "#define (\nA(‸", "__asm {‸", "F() { x = " + "(" * 500]
)
async def test_nonsense_is_answered(editor, scripts, text):
    at = editor.put(scripts / "a.bos", text)
    assert not await editor.client.text_document_definition_async(types.DefinitionParams(**at))
    assert not await editor.client.text_document_signature_help_async(types.SignatureHelpParams(**at))
    assert not await editor.hover(scripts / "a.bos", text)
    assert "x" not in await editor.offers(scripts / "a.bos", text)
