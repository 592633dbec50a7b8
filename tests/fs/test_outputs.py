"""No result takes the place of a user's file without a refusal or a backup."""

import os
import sys
from pathlib import Path

import pytest

from cobkit import CobkitError
from cobkit.fs import writing
from cobkit.fs.files import Files
from cobkit.fs.outputs import write_report, write_with_backup
from cobkit.fs.paths import is_link, lies_in, same_path
from cobkit.fs.wildcards import expand_wildcards, path_matches


@pytest.mark.parametrize("old", [b"", b" \n", b"an earlier report by MARK"])
def test_a_report_replaces_a_report(write, old):
    path = write("out.html", old)
    write_report("out.html", b"MARK", b"MARK")
    assert path.read_bytes() == b"MARK"


@pytest.mark.parametrize(("name", "old"), [("tank.gltf", b"the artist's"), ("tank.bos", b"MARK"), ("a.ufo", b"")])
def test_a_report_replaces_nothing_else(write, name, old):
    path = write(name, old)
    with pytest.raises(CobkitError):
        write_report(name, b"MARK", b"MARK")
    assert path.read_bytes() == old


def test_each_old_version_is_kept(write):
    write("game/a.cob", b"1")
    backups = [write_with_backup("game/a.cob", data) for data in (b"2", b"2", b"3")]
    assert [backup and Path(backup).read_bytes() for backup in backups] == [b"1", None, b"2"]
    assert Path("game/.cobkit/.gitignore").read_text() == "*\n"


def test_nothing_is_replaced_if_the_backup_fails(write):
    path = write("a.cob", b"1")
    write(".cobkit", b"a file is in the way")
    with pytest.raises(CobkitError):
        write_with_backup("a.cob", b"2")
    assert path.read_bytes() == b"1"


@pytest.mark.parametrize(("busy", "wanted"), [(2, b"new"), (3, b"old")])
def test_a_file_that_is_open_elsewhere_is_tried_again(write, monkeypatch, busy, wanted):
    path = write("a.cob", b"old")
    replace, refusals = os.replace, [PermissionError(13, "in use")] * busy

    def busy_replace(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(writing, "_RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(os, "replace", busy_replace)
    try:
        writing.write_atomically("a.cob", b"new")
    except CobkitError as error:
        assert "in use" in str(error)
    assert (path.read_bytes(), os.listdir()) == (wanted, ["a.cob"])


def test_paths_are_compared_in_any_case(write):
    assert same_path("Work/../scripts/Tank.bos", os.path.abspath("SCRIPTS/tank.BOS"))
    assert [lies_in("A/b/c", folder) for folder in ("", "a", "a/B/c", "a/b/cd", "b")] == [True] * 3 + [False] * 2


@pytest.mark.skipif(os.name != "nt", reason="only Windows has junctions")
def test_a_junction_is_a_link_and_is_not_walked(write):
    import _winapi

    write("outside/a.bos", "")
    write("game/b.bos", "")
    try:
        _winapi.CreateJunction(os.path.abspath("outside"), os.path.abspath("game/in"))
    except OSError as error:
        if error.winerror != 50:  # ERROR_NOT_SUPPORTED
            raise
        pytest.skip("this disk has no junctions, as under Wine")
    assert is_link("game/in")
    assert list(Files().walk("game", ".bos")) == [os.path.join("game", "b.bos")]


def test_wildcards_take_brackets_as_they_are_and_enter_archives(cli, write):
    for name in ("TA [GOG]/scripts/A.COB", "TA [GOG]/scripts/.b.cob", "TA G/scripts/c.cob"):
        write(name, b"x")
    cli("pack", "TA [GOG]", "-o", "TA [GOG]/x.ufo")

    def found(pattern):
        return [path.replace(os.sep, "/") for path in expand_wildcards(pattern, Files())]

    assert found("TA [GOG]/scripts/*.cob") == ["TA [GOG]/scripts/A.COB"]
    assert found("ta [*/*.ufo/SCRIPTS/?.cob") == ["TA [GOG]/x.ufo/scripts/A.COB"]
    assert found(os.path.abspath("TA G/*/c.*")) == [Path("TA G/scripts/c.cob").absolute().as_posix()]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("*.BOS", True), ("old", True), ("scripts/*.bos", True), ("scripts\\old\\", True), ("/old", False), ("a", False)],
)
def test_patterns_for_files_to_leave_out(pattern, matches):
    assert path_matches("Scripts/old/a.bos", pattern) == matches


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_new_file_replaces_nothing_and_leaves_no_draft(write):
    write("taken.cob", b"old")
    assert not writing.write_new("taken.cob", b"new")
    assert not writing.write_new("no folder/a.cob", b"new")
    if not writing.write_new("a.cob", b"new"):
        pytest.skip("this disk has no files without a name")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"taken.cob": b"old", "a.cob": b"new"}
    assert os.stat("a.cob").st_mode == os.stat("taken.cob").st_mode
