"""Each command gives the same result when its workers start as they do on Windows and macOS."""

import os
import re
import shutil
import threading
import time
from pathlib import Path

import pytest
from helpers import EXAMPLE

from cobkit.cli import spawn_pool, workers

COMMANDS = [
    "compile scripts -o out",
    "decompile scripts -o out",
    "disassemble scripts -o out",
    "roundtrip scripts",
    "build --force",
    "verify",
    "init --force",
    "lint .",
    "check",
    "simulate . --profile",
    "test tests",
    "lua . -o out",
    "fmt scripts --diff",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_spawned_workers_change_nothing(cli, program, monkeypatch, command):
    def outcome(jobs):
        monkeypatch.chdir(shutil.copytree(EXAMPLE, home / jobs))
        monkeypatch.setenv("COBKIT_CACHE_DIR", str(home / f"cache{jobs}"))
        shutil.copy("tests/tank.yaml", "tests/tank2.yaml")
        result = cli(*command.split(), "-j", jobs)
        made = {path: path.read_bytes() for path in Path().glob("[os]*/*.*")}
        return result.status, re.sub(r"[\d,.]+ ?(x|times) ", "", result.out + result.err), made

    def run_spawned(job, items, *more):
        results = really_run(job, items, *more)
        undone.append(len(items) - len(results))
        return results

    home, undone, really_run = Path.cwd(), [], spawn_pool.run_spawned
    monkeypatch.setenv(workers.SPAWN_VARIABLE, "1")
    monkeypatch.setattr(spawn_pool, "run_spawned", run_spawned)
    assert outcome("2") == outcome("1")
    # The first process quietly does what a worker could not, such as a job that cannot be pickled.
    assert set(undone) == {0}


def test_a_worker_that_never_gets_ready_is_not_waited_for(monkeypatch):
    never, ended = threading.Event(), []
    monkeypatch.setattr(spawn_pool._Child, "_feed", lambda *_: ended.append(never.wait(60)))
    assert spawn_pool.run_spawned(abs, [-1, -2], 2, tuple, lambda _: None) == {0: 1, 1: 2}
    assert not ended
    never.set()


def process_once_a_worker_has_run(parent):
    if os.getpid() != parent:
        Path("worker").touch()
    deadline = time.monotonic() + 60
    while not Path("worker").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return os.getpid()


def test_a_spawned_worker_does_its_share(write):
    """The other tests would pass without it, since the first process does what is left."""
    results = spawn_pool.run_spawned(process_once_a_worker_has_run, [os.getpid()] * 2, 2, tuple, lambda _: None)
    assert results[0] == os.getpid() != results[1]
