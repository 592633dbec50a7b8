"""Writing a baseline drops only the entries that the run would have found again."""

import json
import sys
from pathlib import Path

import pytest

FAULTY = "F() { sleep 1 / 0; sleep get 0; if (1) { } }"
BASELINE = Path("cobkit-baseline.json")


def entries():
    return {(entry["path"], entry["rule"]) for entry in json.loads(BASELINE.read_text())["findings"]}


@pytest.fixture
def accepted(cli, write):
    write("scripts/common.h", "G() { sleep 2 / 0; }")
    write("scripts/a.bos", FAULTY)
    write("scripts/sub/b.bos", FAULTY + '\n#include "common.h"')
    write("modinfo.lua", "return {}")
    assert cli("lint", "--write-baseline").status == 0
    return entries()


def test_hints_are_not_stored(accepted):
    assert {rule for _, rule in accepted} == {"div-zero", "unknown-port"}


@pytest.mark.parametrize(
    ("arguments", "dropped"),
    [
        (["scripts/a.bos"], {("scripts/a.bos", "div-zero"), ("scripts/a.bos", "unknown-port")}),
        (["scripts/sub"], {("scripts/sub/b.bos", "div-zero"), ("scripts/sub/b.bos", "unknown-port")}),
        (["--select", "unknown-port"], {("scripts/a.bos", "unknown-port"), ("scripts/sub/b.bos", "unknown-port")}),
        (["--stream"], set()),
    ],
)
def test_a_partial_run_keeps_the_other_entries(cli, write, accepted, arguments, dropped):
    for name in ("scripts/a.bos", "scripts/sub/b.bos"):
        write(name, "F() { sleep 1; }")
    assert "did not check" in cli("lint", *arguments, "--write-baseline", stdin=b"F() { sleep 1; }").err
    assert accepted - entries() == dropped
    cli("lint", "--write-baseline")
    assert entries() == set()


def test_the_entries_of_another_command_stay(cli, accepted):
    stored = json.loads(BASELINE.read_text())
    stored["findings"].append({**stored["findings"][0], "path": "scripts/c.bos", "by": "simulate"})
    BASELINE.write_text(json.dumps(stored))
    cli("lint", "--write-baseline")
    assert entries() - accepted == {("scripts/c.bos", "div-zero")}


@pytest.mark.parametrize("path", ["scripts/typo.bos", "empty"])
def test_a_path_with_nothing_to_check_writes_nothing(cli, accepted, path):
    Path("empty").mkdir()
    assert cli("lint", path, "--write-baseline", "--baseline", BASELINE).status == 1
    assert entries() == accepted


def test_a_damaged_baseline_is_kept_and_another_file_is_refused(cli, write, accepted):
    damaged = "<<<<<<< ours\n" + BASELINE.read_text()
    BASELINE.write_text(damaged)
    backup = cli("lint", "--write-baseline").err.splitlines()[0].rpartition(" ")[2]
    assert (Path(backup).read_text(), entries()) == (damaged, accepted)
    notes = write("notes.json", '{"mine": 1}')
    assert cli("lint", "--write-baseline", "--baseline", notes).status == 1
    assert notes.read_text() == '{"mine": 1}'


def test_each_game_of_a_run_has_its_own_baseline(cli, write):
    for game in ("one", "two"):
        write(f"{game}/modinfo.lua", "return {}")
        write(f"{game}/scripts/a.bos", FAULTY)
    assert cli("lint", "one", "two/scripts/a.bos", "--write-baseline").status == 0
    assert Path("one", BASELINE).read_text() == Path("two", BASELINE).read_text()
    assert [cli("lint", *paths).status for paths in (["one"], ["two"], ["two", "one"])] == [0, 0, 0]
    Path("one", BASELINE).unlink()
    found = json.loads(cli("lint", "one", "two", "--format", "json").out)
    assert {Path(finding["path"]).parts[0] for finding in found} == {"one"}


def test_files_outside_any_game_share_one_baseline(cli, write):
    write("a.bos", FAULTY)
    write("sub/b.bos", FAULTY)
    assert cli("lint", "a.bos", "sub/b.bos", "--write-baseline").status == 0
    assert {path for path, _ in entries()} == {"a.bos", "sub/b.bos"}


def test_its_name_may_have_any_letter_case(cli, accepted):
    BASELINE.rename("Cobkit-Baseline.JSON")
    assert cli("lint").status == 0
    if sys.platform == "win32" and BASELINE.resolve().name == BASELINE.name:
        pytest.skip("Wine does not tell the letter case of a file's name, as Windows does")
    assert cli("lint", "--write-baseline").status == 0
    assert [path.name for path in Path().glob("[cC]*")] == ["Cobkit-Baseline.JSON"]
