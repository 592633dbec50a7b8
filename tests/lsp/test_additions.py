"""The editor offers to write a call-in that a script lacks."""

import re
import shutil

import pytest
from editing import CARET, apply_edits, running
from helpers import EXAMPLE
from lsprotocol import types

from cobkit.testing import play_life

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture
def scripts(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "outpost") / "scripts"
    for binary in folder.glob("*.cob"):
        binary.unlink()
    return folder


def without(source, *names):
    return re.sub(rf"(?ms)^({'|'.join(names)})\(.*?^}}\n", "", source.read_text())


async def offers(path, text):
    """Returns the text after each offered edit, by its title."""
    async with running() as editor:
        at = editor.put(path, text)
        where = types.Range(at["position"], at["position"])
        actions = await editor.client.text_document_code_action_async(
            types.CodeActionParams(at["text_document"], where, types.CodeActionContext([]))
        )
    plain = text.replace(CARET, "")
    return {one.title: apply_edits(plain, *one.edit.changes.values()) for one in actions if one.title[:4] == "Add "}


@pytest.mark.parametrize(
    ("unit", "names"),
    [
        ("tank", ["AimWeapon1"]),
        ("tank", ["Killed"]),
        ("walker", ["QueryWeapon1"]),
        ("walker", ["QueryWeapon1", "FireWeapon1"]),
        ("builder", ["StartBuilding"]),
    ],
)
async def test_the_added_call_in_makes_the_unit_work(scripts, unit, names):
    source = scripts / f"{unit}.bos"
    found = await offers(source, CARET + without(source, *names))
    assert list(found) == [f"Add {name}, from the model" for name in names]
    source.write_text(found[f"Add {names[0]}, from the model"])
    assert all(f"\n{name}(" in source.read_text() for name in names)
    assert [finding for finding in play_life(source) if finding.severity != "info"] == []


async def test_it_fits_into_the_file(scripts):
    text = f"{CARET}piece base;\r\nstatic-var gun;\r\n#define SIG_AIM_1 2\r\nCreate()\r\n{{\r\n  signal 6;\r\n}} // end"
    added = (await offers(scripts / "tank.bos", text))["Add AimWeapon1, from the model"]
    assert '} // end\r\n\r\n.piece_name gun_ "gun"\r\n\r\npiece turret, gun_;\r\n\r\n#define SIG_AIM_1_ 8\r\n' in added
    assert "\r\n  turn turret to y-axis heading" in added
    (scripts / "tank.bos").write_text(added, newline="")
    assert not [finding for finding in play_life(scripts / "tank.bos") if "aim" in finding.rule]


@pytest.mark.parametrize("text", [f"Create()\n{{\n{CARET}}}\n", f"{CARET}Create() {{ hide; }}"])
async def test_nothing_is_offered_inside_a_script_or_in_a_broken_file(scripts, text):
    assert await offers(scripts / "tank.bos", text) == {}


async def test_the_old_name_of_a_call_in_counts(scripts):
    source = scripts / "tank.bos"
    assert await offers(source, CARET + source.read_text().replace("Weapon1", "Primary")) == {}
