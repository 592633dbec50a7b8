"""The manual's commands and examples run, on a copy of the example game, and its links lead somewhere."""

import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT, page_of_the_viewer, with_slashes

import cobkit
from cobkit.cli.main import COMMANDS

PAGES = {path.relative_to(ROOT).as_posix(): path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run_session(cli, text):
    """Lines after a command must be in its output. With none, it must succeed."""
    for command, *expected in (part.splitlines() for part in text.split("$ ")[1:]):
        program, *words = shlex.split(command)
        if program == "cp":
            shutil.copy(*words)
            continue
        result = cli(*words)
        assert all(line in with_slashes(result.out) + result.err for line in expected), result
        assert expected or result.status == 0, result


def edit(path, text):
    old, new = (line[1:] for line in text.splitlines())
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def test_the_tutorial_runs(cli, program):
    shutil.copytree(EXAMPLE, "mygame")
    for language, text in blocks(PAGES["docs/tutorial.md"]):
        if language == "lua":
            Path(text.splitlines()[0].removeprefix("-- ")).write_text(text)
        elif language == "diff":
            edit(Path("mygame/scripts/boar.bos"), text)
        elif language == "sh":
            assert b"<canvas" in page_of_the_viewer([*program, *shlex.split(text)[1:]])
        else:
            run_session(cli, text)
    with zipfile.ZipFile("boar.sdz") as archive:
        assert {"units/boar.lua", "objects3d/boar.s3o", "scripts/boar.cob"} <= set(archive.namelist())


@pytest.mark.parametrize("name", ["converting", "language", "listings", "moving", "library", "lint"])
def test_examples_run(cli, name):
    shutil.copytree(EXAMPLE, "mygame")
    for language, text in blocks(PAGES[f"docs/{name}.md"]):
        if language == "console":
            run_session(cli, text)
        elif language == "python":
            exec(text, {})
        elif language == "coba":
            assert cobkit.assemble(text).warnings == ()
        else:
            assert cli("lint", "--stream", "--strict", stdin=text.encode()).status == 0


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_every_command_has_the_options_that_are_shown(cli, page):
    shell = "".join(text for language, text in blocks(page) if language in ("sh", "console"))
    for line in re.findall(r"(?m)^(?:\$ |python -m )?cobkit (?:cob )?([^|\n]*)", shell):
        command, *words = shlex.split(line, comments=True)
        assert command in COMMANDS
        options = re.findall(r"-[\w-]+", cli(command, "--help").out)
        assert {word for word in words if word.startswith("-")} <= set(options)


@pytest.mark.parametrize("name", ["scenarios", "game-files"])
def test_programs_on_the_example_game_run(cli, name):
    shutil.copytree(ROOT / "examples", "examples")
    (program,) = (text for language, text in blocks(PAGES[f"docs/{name}.md"]) if language == "python")
    defined = {}
    exec(program, defined)
    for test in (value for key, value in defined.items() if key.startswith("test_")):
        test()


def test_the_readmes_command(cli):
    shutil.copytree(ROOT / "examples", "examples")
    command = re.search(r"python -m cobkit ([^#]*)", PAGES["README.md"].read_text(encoding="utf-8"))[1]
    assert cli(*shlex.split(command)).status == 0
    assert Path("build/outpost/tank.cob").read_bytes() == (EXAMPLE / "scripts/tank.cob").read_bytes()


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links(page):
    for path, _, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", BLOCK.sub("", page.read_text(encoding="utf-8"))
    ):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
