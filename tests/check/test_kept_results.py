"""`check` keeps its results between runs, and none of them is ever out of date."""

import os
import shutil
import time
from pathlib import Path

import pytest
from helpers import EXAMPLE

from benchmarks import stale_results
from cobkit.check import memory

BEACON = 'return { beacon = { objectName = "radar.3do", script = "beacon.lua", maxDamage = 10 } }'
BEACON_SCRIPT = 'include("sweep.lua")\nfunction script.Create() StartThread(Sweep, piece("dish")) end\n'
SWEEP = "function Sweep(dish)\n  Turn(dish, y_axis, 1, 1)\n  Sleep(100)\nend\n"


@pytest.fixture
def game(write, tmp_path, monkeypatch):
    """This is the example, with a Lua unit, and a source in a folder of its own that can shadow the header."""
    monkeypatch.setenv("COBKIT_CACHE_DIR", str(tmp_path / "cache"))
    root = Path(shutil.copytree(EXAMPLE, "game", ignore=shutil.ignore_patterns(".cobkit")))
    write("game/units/beacon.lua", BEACON)
    write("game/scripts/beacon.lua", BEACON_SCRIPT)
    write("game/scripts/sweep.lua", SWEEP)
    (root / "scripts" / "bos").mkdir()
    (root / "scripts" / "radar.bos").rename(root / "scripts" / "bos" / "radar.bos")
    return root


@pytest.fixture
def jobs(monkeypatch):
    """Gives the list of the jobs that really ran, each as its kind and its file's name."""
    ran, run = [], memory._untraced

    def noting(options, workspace, task):
        job, key = task
        ran.append((job.__name__, os.path.basename(key if isinstance(key, str) else key[0] or key[1])))
        return run(options, workspace, task)

    monkeypatch.setattr(memory, "_untraced", noting)
    return ran


def check(cli, *arguments):
    result = cli("check", "-j", "1", "-v", *arguments)
    return result.status, result.out, result.err


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


@pytest.mark.parametrize("seed", [0, 1])
def test_after_any_edit_the_report_is_that_of_a_fresh_run(cli, game, seed):
    def cobkit(*arguments):
        result = cli(*arguments, "-j", "1")
        return f"{result.status}\n{result.out}{result.err}"

    seen = set()
    for edit, kept, fresh in stale_results.reports(game, cobkit, 22, seed):
        assert kept == fresh, edit
        seen.add(fresh)
    assert len(seen) > 8


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("scripts/walker.bos", "piece", "\npiece", {"walker.bos"}),
        ("scripts/builder.bos", "piece", "\npiece", {"builder.bos", "builder.yaml"}),
        ("units/walker.lua", "maxDamage = ", "maxDamage = 1", {"walker.bos", "walker.cob"}),
        ("scripts/sweep.lua", "100", "200", {"beacon.lua"}),
        ("tests/tank.yaml", "script", "\nscript", {"tank.yaml"}),
    ],
)
def test_an_edit_runs_only_the_jobs_that_it_reaches(cli, game, jobs, path, old, new, expected):
    # A source that is newer than its binary makes the simulator look at it.
    for binary in game.rglob("*.cob"):
        os.utime(binary, (0, time.time() + 1000))
    first = check(cli, game)
    assert len(jobs) == 11
    jobs.clear()
    assert (check(cli, game), jobs) == (first, [])
    replace(game / path, old, new)
    check(cli, game)
    assert {name for _, name in jobs} == expected


def test_a_build_and_an_editors_backup_reach_no_other_unit(cli, game, jobs, write):
    cli("build", game)
    check(cli, game)
    jobs.clear()
    replace(game / "scripts/walker.bos", "sleep ", "sleep 1 + ")
    write("game/scripts/walker.bos~", "old")
    assert cli("build", game).status == 0
    assert check(cli, game)[0] == 0
    assert {name for _, name in jobs} == {"walker.bos", "walker.cob", "beacon.lua"}


def test_a_source_that_is_only_saved_again_is_seen_to_be_newer(cli, game):
    replace(game / "scripts/tank.bos", "sleep ", "sleep 1 + ")
    os.utime(game / "scripts/tank.bos", (0, 1000))
    command = game, "--only", "simulate"
    assert "has changed since" not in check(cli, *command)[1]
    os.utime(game / "scripts/tank.bos", (0, time.time() + 1000))
    assert "has changed since" in check(cli, *command)[1]


def test_a_new_header_that_is_found_first_is_seen(cli, game, write):
    assert check(cli, game)[0] == 0
    write("game/scripts/bos/damage.h", "Broken(")
    assert "damage.h" in check(cli, game)[1]


def test_a_source_in_a_folder_that_is_named_like_a_backup_is_seen(cli, game, write):
    replace(game / "scripts/tank.bos", "Create()\n{", "Create()\n{\n\tsleep 1 / (get HEALTH - 100);")
    cli("build", game)
    text = (game / "scripts/tank.bos").read_text()
    (game / "scripts/tank.bos").unlink()
    assert "tank.cob:" in check(cli, game, "--only", "simulate")[1]
    write("game/scripts/old.bak/tank.bos", text)
    assert "tank.bos:" in check(cli, game, "--only", "simulate")[1]


def test_another_release_uses_no_result_of_this_one(cli, game, jobs, monkeypatch):
    check(cli, game)
    monkeypatch.setattr("cobkit.fs.cache.__version__", "99")
    check(cli, game)
    assert len(jobs) == 22


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-20], lambda data: data.replace(b"tank", b"tonk"), lambda _: b""]
)
def test_a_damaged_cache_is_ignored(cli, game, damage):
    replace(game / "scripts/tank.bos", "piece", "static-var idle;\npiece")
    first = check(cli, game)
    for entry in Path(os.environ["COBKIT_CACHE_DIR"]).iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert check(cli, game) == first


def test_no_result_is_taken_from_a_folder_that_came_with_the_game(cli, game, jobs, monkeypatch):
    monkeypatch.setenv("COBKIT_CACHE_DIR", str(game / ".cache"))
    check(cli, game)
    check(cli, game)
    assert len(jobs) == 22


def test_workers_report_what_their_results_depend_on(cli, game):
    assert cli("check", game, "-j", "2").status == 0
    replace(game / "scripts/damage.h", "sleep ", "sleep 1 + ")
    assert "4 units are stale" in cli("check", game, "-j", "2").out
