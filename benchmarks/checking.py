"""Times `check`, `simulate` and the machine on a copy of a game.

python -m benchmarks.checking GAME --old "COMMAND" --vm NAME "COMMAND {cues}"

`--old` starts another release, whose `lint` and `simulate` are timed beside `check`. Each `--vm` plays the cues that
play_cues.py describes, and prints its seconds last. The cues are the call-ins of each binary's simulated life.
"""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.timing import COBKIT, by_stem, scripts_of, table, timed
from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.fs.cache import CACHE_VARIABLE
from cobkit.sim.discovery import find_units
from cobkit.sim.lifecycle import Life
from cobkit.sim.load import load_unit
from cobkit.workspace import Workspace

_PLAYER = [sys.executable, str(Path(__file__).with_name("play_cues.py")), "{cues}"]
_SETTLING_SECONDS = 0.1
"""A file that is younger has no stamp yet, which a user's edit would have."""


def _write_cues(game: Path, cues: Path) -> None:
    workspace, lines = Workspace(), []
    for path in by_stem(scripts_of(game), ".cob").values():
        try:
            unit = load_unit(str(path), Settings(), workspace)
        except CobkitError:
            continue
        machine = unit.machine(record=True)
        Life(machine, unit.definition).play()
        assert machine.recording
        if machine.is_halted or machine.recording.cut_at is not None:
            continue
        lines.append(f"unit\t{path}\t{machine.engine.name}\t{machine.tick}\n")
        for event in machine.recording.events:
            thread = machine.recording.threads[event.thread]
            if event.kind == "start" and thread.parent is None:
                lines.append("\t".join(map(str, [event.tick, thread.script, *event.values])) + "\n")
    cues.write_text("".join(lines), encoding="utf-8")


def _play(command: list[str], cues: Path) -> float:
    words = [word.format(cues=cues) for word in command]
    return float(subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()[-1])


def _medians(runs: int, jobs: dict[str, Callable[[], float]]) -> dict[str, float]:
    """Runs the jobs in turns."""
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(runs)]
    return {name: statistics.median(one[name] for one in rounds) for name in jobs}


def _units_by_size(game: Path) -> list[tuple[Path, Path]]:
    """Returns each source with its binary if a unit runs that, the smallest first."""
    workspace = Workspace()
    run = {ref.path for ref in find_units([str(game)], workspace).units}
    sources = sorted(by_stem(scripts_of(game), ".bos").values(), key=lambda path: (path.stat().st_size, path))
    return [(source, Path(binary)) for source in sources if (binary := workspace.binary_of(str(source)) or "") in run]


def _check_rows(game: Path, cobkit: list[str], old: list[str], runs: int, clock: str) -> list[tuple[str, float, float]]:
    cache = Path(os.environ[CACHE_VARIABLE])
    pairs = _units_by_size(game)
    source, binary = pairs[len(pairs) // 2]
    text, edits = source.read_bytes(), iter(range(1, 1000))

    def seconds(*command: object) -> float:
        return float(getattr(timed(list(map(str, command))), clock))

    def full() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return seconds(*cobkit, "check", game)

    def after_edit(builds: bool) -> float:
        source.write_bytes(text + b"\nEdited() { sleep %d; }\n" % next(edits))
        if builds:
            seconds(*cobkit, "build", source)
        time.sleep(_SETTLING_SECONDS)
        return seconds(*cobkit, "check", game)

    def before() -> float:
        return seconds(*old, "lint", game) + seconds(*old, "simulate", game)

    rows = []
    if old:
        took = _medians(runs, {"full": full, "old": before})
        rows.append(("`check`, nothing cached; the old `lint` and `simulate`", took["full"], took["old"]))
    # The first build writes cobkit.toml, which an old release may refuse.
    seconds(*cobkit, "build", source)
    jobs: dict[str, Callable[[], float]] = {
        "full": full,
        "edit": partial(after_edit, False),
        "built": partial(after_edit, True),
    }
    jobs["same"] = partial(seconds, *cobkit, "check", game)
    took = _medians(runs, jobs)
    rows.append((f"`check` after an edit to {source.name}; the full one", took["edit"], took["full"]))
    rows.append(("`check` after that edit and a build; the full one", took["built"], took["full"]))
    rows.append(("`check` after no edit; the full one", took["same"], took["full"]))
    source.write_bytes(text)
    seconds(*cobkit, "build", source)
    jobs = {
        f"{command} {path.name}": partial(seconds, *cobkit, command, path)
        for command in ("lint", "simulate")
        for path in (source, binary)
    }
    took = _medians(5 * runs, jobs | {"bare": partial(seconds, cobkit[0], "-c", "pass")})
    return rows + [(f"a bare start; `{name}`", took["bare"], took[name]) for name in jobs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", type=Path)
    parser.add_argument("--old", type=shlex.split, default=[], metavar="COMMAND")
    parser.add_argument("--vm", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"))
    parser.add_argument("--only", choices=["check", "vm"], help="leave out the other rows")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="for the commands")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as work:
        os.environ[CACHE_VARIABLE] = str(Path(work, "cache"))
        if arguments.only != "vm":
            game = Path(shutil.copytree(arguments.game, Path(work, "game")))
            rows += _check_rows(game, COBKIT, arguments.old, arguments.runs, arguments.clock)
        if arguments.only != "check":
            cues = Path(work, "cues")
            _write_cues(arguments.game, cues)
            players = {"": _PLAYER} | {name: shlex.split(command) for name, command in arguments.vm}
            took = _medians(arguments.runs, {name: partial(_play, command, cues) for name, command in players.items()})
            rows += [(f"The machine; {name}", took[""], took[name]) for name in players if name]
    cells = [[name, f"{first:.3f}", f"{second:.3f}", f"{second / first:.2f}x"] for name, first, second in rows]
    print(table(["First; second", "First, seconds", "Second", "Second over first"], cells))


if __name__ == "__main__":
    main()
