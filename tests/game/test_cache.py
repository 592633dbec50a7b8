"""The cache of definitions can only save time."""

import os
import random
import shutil
from pathlib import Path

import pytest

from cobkit.fs import cache
from cobkit.fs.archives.zips import write_zip
from cobkit.fs.files import Files
from cobkit.game.catalog import game_around
from cobkit.game.defs import inputs, loading, sandbox
from cobkit.workspace import Workspace

# Each file has several versions, most of one length, so that an edit changes no size.
VERSIONS = {
    "g/modinfo.lua": ["return {}", "return {name = 'x'}"],
    "g/modoptions.lua": ["return {{key = 'k', def = 1}}", "return {{key = 'k', def = 2}}"],
    "g/units/a.lua": [
        "return {a = {v = VFS.Include('lib/x.lua'), weapons = {'gun'}}}",
        "return {a = {v = #VFS.DirList('lib'), k = Spring.GetModOptions().k}}",
        "return {a = {v = VFS.FileExists('lib/y.lua'), script = 'b.cob'}}",
        "return {a = ",
    ],
    "g/units/deep/B.fbi": ["[UNITINFO]{v=1;}", "[UNITINFO]{v=2;}", "[UNITINFO]{v=3;;"],
    "g/lib/x.lua": ["return 1", "return 2"],
    "g/lib/y.lua": ["return 1"],
    "g/weapons/w.tdf": ["[GUN]{burst=1;}", "[GUN]{burst=2;}", "[NUG]{burst=2;}"],
    "g/gamedata/unitdefs_post.lua": ["UnitDefs.c = {v = 1}", "UnitDefs.d = {v = 1}"],
    "g/scripts/a.cob": [""],
    "g/scripts/b.cob": [""],
    "base/units/e.lua": ["return {e = {script = 'a.cob', v = 1}}", "return {e = {script = 'a.cob', v = 2}}"],
    "base/lib/x.lua": ["return 3", "return 4"],
}


@pytest.fixture(autouse=True)
def folder(write, tmp_path, monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path / "cache"))
    for name, versions in VERSIONS.items():
        write(name, versions[0])
    return tmp_path / "cache"


@pytest.fixture
def loads(monkeypatch):
    """Has an entry for each time that definitions were really loaded."""
    calls, load = [], loading.load_definitions
    monkeypatch.setattr(loading, "load_definitions", lambda *arguments: calls.append(1) or load(*arguments))
    return calls


def seen(root="g", may_cache=True, base=()):
    workspace = Workspace(Files(may_cache))
    workspace.base = base
    game = game_around(root, workspace)
    return game.units, game.unknown, game.is_partial, game.units_of(os.path.join(root, "scripts", "b.cob"))


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_changes_gives_what_a_clean_load_gives(write, monkeypatch, seed):
    chance = random.Random(seed)
    if seed and os.name != "nt":
        # No file counts as too fresh, so the stamps alone must tell.
        monkeypatch.setattr(inputs, "stamp_of", lambda path, now: cache.stamp_of(path, 2 * now))
    for _ in range(16):
        name = chance.choice(list(VERSIONS))
        before = os.stat(name) if os.path.exists(name) else None
        action = chance.choice(["edit", "edit", "edit and keep the date", "delete", "rename"])
        if before and action == "delete" and "modinfo" not in name:
            os.remove(name)
        elif before and action == "rename" and "modinfo" not in name:
            os.replace(name, os.path.join(os.path.dirname(name), "z" + os.path.basename(name)))
        else:
            write(name, chance.choice(VERSIONS[name]))
            if before and action == "edit and keep the date":
                os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))
        root, base = chance.choice(["g", os.path.abspath("g")]), chance.choice([(), ("base",)])
        assert seen(root, True, base) == seen(root, False, base)


def test_a_second_run_loads_nothing_and_the_game_is_not_written_to(cli, write, loads):
    write("g/scripts/a.bos", "Create() { sleep 1; }")
    files = sorted(Path("g").rglob("*"))
    assert cli("model", "a", "--game", "g") == cli("model", "a", "--game", "g")
    os.utime("g/units/a.lua")
    write("g/scripts/a.bos", "Create() { sleep 2; }")
    cli("lint", "g/scripts/a.bos")
    assert (len(loads), sorted(Path("g").rglob("*"))) == (1, files)


def test_a_copy_of_a_game_has_its_own_entry(write):
    seen()
    shutil.copytree("g", "h")
    write("h/lib/x.lua", "return 2")
    assert [seen(root)[0][0].fields["v"] for root in "hg"] == [2, 1]


def test_an_archive_is_loaded_again_when_it_changes(write):
    for value in (1, 2):
        content = {"modinfo.lua": b"return {}", "units/a.lua": b"return {a = {v = %d}}" % value}
        write("g.sdz", write_zip(list(content), content.get))
        assert seen("g.sdz")[0][0].fields == {"v": value}


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data.replace(b"gun", b"nug")]
)
def test_a_damaged_entry_is_not_used(folder, damage):
    clean = seen()
    for path in folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert seen() == clean


def test_a_failure_of_lua_is_not_remembered(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "_START", "pass")
        assert [note.rule for note in seen()[1]] == ["check-not-run"]
    assert seen()[1] == []


@pytest.mark.parametrize("place", ["", "g/modinfo.lua/cache"])
def test_the_cache_may_be_off_or_impossible_to_write(monkeypatch, loads, place):
    monkeypatch.setenv(cache.CACHE_VARIABLE, place)
    assert (seen() == seen(), len(loads)) == (True, 2)


def test_old_entries_make_room(folder, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_FILES", 2)
    for name in "abcd":
        cache.save_entry(name, name)
    assert len(list(folder.iterdir())) == 2
