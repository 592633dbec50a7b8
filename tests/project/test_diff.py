"""`diff` and `where`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT
from project_games import PATCHED, TANK, compiled, pair, with_banner

import cobkit

_HEAD, _CREATE, _FIRE, _KILLED = TANK.split("\n\n")
REORDERED = "\n".join(["piece GUN, base;\nstatic-var spare, shots, aimed;", _KILLED, _FIRE, _CREATE])


def edits(result):
    return [line for line in result.out.splitlines() if line[0] in "+-@" and line[:3] not in ("---", "+++")]


def test_only_the_changed_script_is_shown(cli, write):
    result = cli("diff", write("a.cob", compiled(TANK)), write("b.cob", compiled(PATCHED)))
    assert result.status == 1
    assert edits(result) == ["@@ Killed @@", "-\tcorpsetype = 1;", "+\tcorpsetype = 3;"]


@pytest.mark.parametrize(
    "other", [compiled(REORDERED), with_banner(TANK), compiled(TANK) + b"tail"], ids=["order", "banner", "tail"]
)
def test_layout_and_numbering_are_ignored(cli, write, other):
    result = cli("diff", write("a.cob", compiled(TANK)), write("b.cob", other))
    assert (result.status, result.out) == (0, "")


def test_a_swapped_static_is_no_renumbering(cli, write):
    write("b.bos", REORDERED.replace("while (!aimed)", "while (!shots)"))
    result = cli("diff", write("a.cob", compiled(TANK)), "b.bos")
    assert edits(result) == ["@@ FirePrimary @@", "-\twhile (!global_0)", "+\twhile (!shots)"]


def test_order_counts_where_a_script_runs_on(cli, write):
    first, b, c = "A() { sleep 1; __fallthrough; }", "B() { sleep 2; }", "C() { sleep 3; }"
    result = cli("diff", write("a.bos", first + b + c), write("b.bos", first + c + b))
    assert edits(result) == ["@@ A @@", "-\t__fallthrough; // into B", "+\t__fallthrough; // into C"]


def test_labels_do_not_move_with_the_code(cli, write):
    rough = "B(x) { if (x) goto in; while (x) { sleep 1; in: sleep 2; } }"
    result = cli("diff", write("a.bos", "A() { }" + rough), write("b.bos", "A() { sleep 5; }" + rough))
    assert edits(result) == ["@@ A @@", "+\tsleep 5;"]


def test_both_sides_have_one_scale(cli, write):
    text = "piece a; F() { move a to x-axis [1] now; }"
    result = cli("diff", write("a.cob", compiled(text, linear_scale=65536)), write("b.cob", compiled(text)))
    assert edits(result)[1:] == ["-\tmove a to x-axis [1] now;", "+\tmove a to x-axis [2.5] now;"]


@pytest.mark.parametrize("old", ["scripts/tank.cob", "scripts/tank.bos"])
def test_a_source_with_no_binary_is_built_as_the_other_side(cli, write, old):
    pair(write, "tank", dialect="descriptor", linear_scale=65536)
    result = cli("diff", old, write("../other/draft.bos", TANK.replace("[1.5]", "[4]")))
    assert edits(result)[1:] == ["-\tmove gun to z-axis [1.5] now;", "+\tmove gun to z-axis [4] now;"]


def test_added_scripts_and_pieces(cli, write):
    result = cli("diff", write("a.bos", "piece a;"), write("b.bos", "piece b, a; F() { hide b; }"))
    assert edits(result)[:4] == ["@@ (declarations) @@", "+piece b;", "@@ F (added) @@", "+F()"]


def test_folders(cli, write):
    for name in ("same", "both", "edited", "gone", "damaged"):
        pair(write, name)
    shutil.copytree("scripts", "old/scripts")
    pair(write, "both", PATCHED)
    write("scripts/edited.bos", PATCHED)
    write("scripts/damaged.cob", b"?")
    write("scripts/NEW.cob", compiled(TANK))
    for suffix in ("bos", "cob"):
        os.remove(f"scripts/gone.{suffix}")
    found = json.loads(cli("diff", "old", "scripts", "--format", "json").out)
    assert [(Path(d["new"] or d["old"]).name, d["status"]) for d in found] == [
        ("both.cob", "changed"),
        ("damaged.cob", "error"),
        ("edited.bos", "unbuilt"),
        ("gone.cob", "removed"),
        ("NEW.cob", "added"),
    ]
    assert edits(cli("diff", "old", "scripts/both.cob"))[0] == "@@ Killed @@"


def test_sources_against_binaries(cli, write):
    write("src/Tank.bos", TANK)
    write("out/tank.cob", compiled(TANK, linear_scale=65536))
    assert cli("diff", "src", "out").status == 0


def test_wrong_calls(cli, write):
    assert cli("diff", write("a.bos", TANK)).status == 2
    assert "no such file" in cli("diff", "a.bos", "b.bos").err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_as_a_git_diff_driver(write, monkeypatch):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.run(["git", *identity, *words], check=True, capture_output=True, text=True).stdout

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    write(".gitattributes", "*.cob diff=cob -text")
    write("scripts/tank.cob", compiled(TANK))
    git("init")
    git("config", "diff.cob.command", f'"{Path(sys.executable).as_posix()}" -m cobkit diff')
    git("add", ".")
    assert "+\tcorpsetype = 1;" in git("diff", "--cached")
    write("scripts/tank.cob", compiled(PATCHED))
    assert "+++ b/scripts/tank.cob\n@@ Killed @@" in git("diff")
    write("scripts/tank.cob", b"damaged")
    assert "cannot compare" in git("diff")


def log_line(path="scripts/tank.cob", script="FirePrimary"):
    """As Recoil reports the `sleep`."""
    word = next(i.position for i in cobkit.load(path).instructions() if i.mnemonic == "SLEEP")
    return f"[t=00:01:02.3][f=0000045] Error: [COBThread::ShowError] it broke (in {path}:{script} at {word:x})"


def test_where_gives_the_source_line_past_a_banner(cli, write):
    pair(write, "tank", binary=with_banner(TANK, dialect="descriptor", linear_scale=65536))
    result = cli("where", log_line())
    assert result.status == 0
    assert result.out.replace("\\", "/").startswith("scripts/tank.bos:17:3: note: it broke in FirePrimary")
    assert (
        "tank.bos:17"
        in cli(
            "where", *log_line().partition("scripts/")[2][:-1].upper().replace("FIREPRIMARY", "FirePrimary").split()
        ).out
    )


def test_where_reads_a_whole_log(cli, write):
    write("game/modinfo.lua", "")
    write("game/scripts/wait.h", "\nsleep 100;")
    write("game/scripts/bos/my tank.bos", TANK.replace("sleep 100;", '#include "wait.h"'))
    line = log_line(write("game/scripts/my tank.cob", compiled(TANK)).as_posix()).replace("game/", "")
    log = "\r\n".join(["Loading", line, line.replace("45", "46"), line.replace("my tank", "absent")])
    result = cli("where", "--game", "game", "--format", "json", stdin=log.encode("utf-16"))
    found, missing = json.loads(result.out)
    assert (Path(found["path"]).name, found["line"], found["times"]) == ("wait.h", 2, 2)
    assert (result.status, missing["path"]) == (1, None)
    assert "wait.h:2" in cli("where", "game", write("infolog.txt", log)).out


def test_where_does_not_point_into_a_stale_source(cli, write):
    pair(write, "tank", TANK.replace("shots = 0;", ""), compiled(TANK))
    result = cli("where", log_line())
    assert "tank.cob:" in result.out
    assert "sleep 100;" in result.out
    assert "does not give this binary" in result.out


def test_where_doubts_a_log_of_another_build(cli, write):
    pair(write, "tank")
    assert "another build" in cli("where", "tank.cob:Create at fffff").out
    assert cli("where", "tank.cob:Gone at 1").status == 1
    assert "this word is in FirePrimary" in cli("where", log_line(script="Create")).out
    assert cli("where", "nonsense").status == 2


def test_a_copy_outside_the_game_is_read_for_the_games_engine(cli, write):
    text = '.version 6\nBoom(n) { while (n) { play-sound("boom", 1); n = n % 3; } sleep 1; }'
    write("game/modinfo.lua", "")
    write("game/scripts/a.cob", compiled(text, engine="spring"))
    write("b.cob", compiled(text.replace("sleep 1", "sleep 2"), engine="spring"))
    assert edits(cli("diff", "game/scripts/a.cob", "b.cob")) == ["@@ Boom @@", "-\tsleep 1;", "+\tsleep 2;"]
