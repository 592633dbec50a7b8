"""Each text file below cases/ holds input files, commands, and what the commands print.

    Text before the first section says what the case is about.
    -- file a.bos --        the lines that follow are written to this file
    -- example mygame --    the example game is copied to this folder
    -- run compile a.bos -- the lines that follow are what `cobkit compile a.bos` must print
    -- show a.bos --        the lines that follow are what this file must hold

Sections are done in order. A line of standard error starts with `2> `. `pytest tests/test_cases.py --update-cases`
rewrites what is expected; read the difference before you commit it.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT, with_slashes

CASES = ROOT / "tests" / "cases"
HEADING = re.compile(r"^-- (file|example|run|show) (.*) --\n", re.MULTILINE)
# These differ from run to run, or from release to release.
UNSTABLE = re.compile(r"[\d,.]+(?= times as fast| ?x real time| times real time)|(?<=cobkit )\d+\.\d+\.\d+")


def printed(result):
    """Returns a command's streams and status as the text of a section."""
    lines = result.out.splitlines() + [f"2> {line}".rstrip() for line in result.err.splitlines()]
    if result.status:
        lines.append(f"[status {result.status}]")
    return with_slashes(UNSTABLE.sub("N", "".join(f"{line}\n" for line in lines)))


def played(text, cli, write):
    """Returns the case with what really happened in place of what is expected."""
    result, *parts = HEADING.split(text)
    for kind, argument, body in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        if kind == "file":
            write(argument, body)
        elif kind == "example":
            shutil.copytree(EXAMPLE, argument, dirs_exist_ok=True)
        elif kind == "run":
            body = printed(cli(*shlex.split(argument)))
        else:
            body = Path(argument).read_text(encoding="utf-8")
        result += f"-- {kind} {argument} --\n{body}"
    return result


@pytest.mark.parametrize("name", sorted(path.relative_to(CASES).as_posix() for path in CASES.rglob("*.txt")))
def test_case(cli, write, request, name):
    expected = (CASES / name).read_text(encoding="utf-8")
    assert "\n-- run " in expected
    actual = played(expected, cli, write)
    if request.config.getoption("--update-cases"):
        (CASES / name).write_text(actual, encoding="utf-8", newline="\n")
    else:
        assert actual == expected
