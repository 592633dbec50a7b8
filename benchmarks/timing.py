"""Times a command as a whole process. It needs a system with wait4, such as Linux or macOS."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import cobkit
from cobkit.fs.cache import CACHE_VARIABLE

COBKIT = [sys.executable, "-m", "cobkit"]


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    result: str


# A child's peak memory starts from its parent's, so a small process does the timing.
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)[2]
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def timed(command: list[str]) -> Run:
    """Its result is the last line of its messages. It has no cache, unless this process names a folder for one."""
    stopwatch = [sys.executable, "-S", "-c", _STOPWATCH, *command]
    environment = {CACHE_VARIABLE: "", **os.environ}
    done = subprocess.run(
        stopwatch, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=True, env=environment
    )
    wall, cpu, peak = map(float, done.stdout.split())
    last = done.stderr.strip().rpartition("\n")[2]
    return Run(wall, cpu, peak / (1 << (20 if sys.platform == "darwin" else 10)), last[:90])


def scripts_of(game: Path) -> Path:
    return next(path for path in game.iterdir() if path.name.lower() == "scripts")


def by_stem(folder: Path, suffix: str) -> dict[str, Path]:
    return {path.stem.lower(): path for path in sorted(folder.rglob("*")) if path.suffix.lower() == suffix}


def compiles(source: Path) -> bool:
    try:
        return bool(cobkit.compile_file(source).data)
    except cobkit.CobkitError:
        return False


def table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *rows))
