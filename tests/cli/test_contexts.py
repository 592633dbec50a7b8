import json
import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, build

from cobkit.fs.archives.hpi_writer import write_hpi2

COB = build("Create() { sleep 7; }").data


@pytest.fixture
def kingdoms(cli, write):
    write("../game/Scripts/a.cob", COB)
    write("../game/data.hpi", write_hpi2(["scripts/a.cob", "scripts/b.cob"], lambda name: COB))
    assert cli("ctx", "add", "kingdoms", "../game").status == cli("ctx", "use", "kingdoms").status == 0


def listed(cli):
    return [(row["name"], row["active"]) for row in json.loads(cli("ctx", "list", "--format", "json").out)]


def test_contexts_are_added_used_and_removed(cli, kingdoms):
    assert cli("ctx", "add", ".", "--alias", "here", "--game", "totala").status == 0
    assert listed(cli) == [("here", False), ("kingdoms", True)]
    assert cli("ctx").out.splitlines()[1] == f"* kingdoms  {os.path.abspath('../game')}"
    cli("ctx", "clear")
    assert listed(cli) == [("here", False), ("kingdoms", False)]
    cli("ctx", "use", "here")
    cli("ctx", "remove", "here")
    assert listed(cli) == [("kingdoms", False)]


def test_no_path_means_the_context_or_else_the_working_folder(cli, write, kingdoms):
    write("own.cob", COB)
    assert "2 files" in cli("cob", "roundtrip").err
    cli("ctx", "clear")
    assert "1 file" in cli("roundtrip").err


@pytest.mark.parametrize("path", ["scripts/a.cob", "SCRIPTS\\B.cob", "Scripts/*.cob", "data.hpi/scripts/a.cob"])
def test_a_missing_path_is_sought_in_the_context(cli, kingdoms, path):
    assert "sleep 7;" in cli("decompile", path).out


def test_a_folder_that_several_archives_share_is_not_read_in_part_silently(cli, kingdoms):
    assert "only this 'scripts' is read, of the game's 2" in cli("roundtrip", "scripts").err


def test_the_working_folder_comes_first_in_any_case(cli, write, kingdoms):
    write("scripts/A.COB", build("Create() { sleep 8; }").data)
    assert "sleep 8;" in cli("decompile", "scripts/a.cob").out
    assert cli("decompile", "scripts/none.cob").err.startswith("scripts/none.cob: error: cannot read it")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["use", "kingdom"], 1, "did you mean 'kingdoms'"),
        (["add", "x", "none"], 1, "no such folder"),
        (["add", "kingdoms", "."], 1, "--replace"),
        (["add", "x"], 2, "NAME and FOLDER"),
    ],
)
def test_mistakes_change_nothing(cli, kingdoms, words, status, message):
    outcome = cli("ctx", *words)
    assert (outcome.status, message in outcome.err, listed(cli)) == (status, True, [("kingdoms", True)])


def test_a_context_whose_folder_is_gone(cli, kingdoms):
    shutil.rmtree("../game")
    assert "'kingdoms' is gone" in cli("roundtrip").err


@pytest.mark.parametrize("text", ["", "[]", '{"folders": {"a": 1}}', '{"folders": {}, "active": "a"}'])
def test_a_damaged_list_is_reported_and_kept(cli, write, text):
    path = write(os.path.join(os.environ["COBKIT_CONFIG_DIR"], "contexts.json"), text)
    assert "damaged" in cli("ctx", "add", "a", ".").err
    assert path.read_text() == text


def test_a_plain_file_costs_no_import_of_contexts_or_archives(write):
    binary = write("a.cob", COB).absolute()
    command = [sys.executable, "-X", "importtime", "-m", "cobkit", "disassemble", binary]
    imports = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stderr
    assert [word for word in ("contexts", "platformdirs", "cobkit.fs.archives", "cobkit.game") if word in imports] == []


def test_here_adopts_the_working_folder_or_switches_back_to_it(cli, kingdoms):
    assert cli("ctx", "here").status == 0
    assert listed(cli) == [("here", True), ("kingdoms", False)]
    assert cli("ctx", "here", "kingdoms").status == 1
    os.chdir("../game")
    cli("ctx", "here")
    assert listed(cli) == [("here", False), ("kingdoms", True)]


def test_path_prints_a_folder_and_delete_only_forgets_it(cli, kingdoms):
    folder = os.path.abspath("../game")
    assert cli("ctx", "path").out == cli("ctx", "path", "--alias", "kingdoms").out == folder + "\n"
    assert (cli("ctx", "delete", "kingdoms").status, listed(cli), os.path.isdir(folder)) == (0, [], True)
    assert cli("ctx", "path")[:2] == (1, b"")
