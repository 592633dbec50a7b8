"""How the standard streams behave, and when a pool is started."""

import errno
import io
import itertools
import os
import subprocess
import sys

import pytest
from helpers import ROOT

from cobkit.cli import console, workers


def test_both_streams_are_utf8_when_redirected(write):
    write("caf\xe9/a.txt", "x")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}

    def run(*words):
        return subprocess.run([sys.executable, "-m", "cobkit", *words], env=environment, capture_output=True)

    assert "caf\xe9.sdz, for Spring\n".encode() in run("pack", ".", "-o", "caf\xe9.sdz").stderr
    assert "caf\xe9/a.txt\n".encode() in run("unpack", "-l", "caf\xe9.sdz").stdout


def test_a_closed_pipe_on_windows_is_a_closed_pipe(monkeypatch):
    class Closed(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(console, "_IS_WINDOWS", True)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    with pytest.raises(BrokenPipeError):
        console.out("x")


def test_the_null_device_of_windows_is_no_terminal(monkeypatch):
    class Device(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(console, "_IS_WINDOWS", True)
    assert not console.is_terminal(io.TextIOWrapper(Device()))


@pytest.mark.parametrize(
    ("can_fork", "first", "work_left", "size"),
    [
        (True, 0.1, 0.01, 1),
        (True, 0.1, 0.4, 4),
        (False, 0.03, 0.06, 2),
        (False, 0.3, 0.4, 1),
        (False, 0.3, 0.6, 2),
        (False, 2.0, 1.2, 1),
        (False, 0.1, 20, 4),
    ],
)
def test_a_pool_is_as_large_as_pays(monkeypatch, can_fork, first, work_left, size):
    monkeypatch.setattr(workers, "_can_fork", lambda: can_fork)
    monkeypatch.setattr(workers, "_cores", lambda: 4)
    assert workers.pool_size(first, work_left, 100, 100) == size


forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")


@forks
@pytest.mark.parametrize("count", [0, 1, 3, 1000])
def test_forked_workers_keep_the_order(monkeypatch, count):
    monkeypatch.delenv(workers.SPAWN_VARIABLE, raising=False)
    assert workers.run_all(lambda n: str(n) * 200, range(count), 3) == [str(n) * 200 for n in range(count)]


@forks
@pytest.mark.parametrize("mishap", [lambda: os._exit(1), lambda: 1 / 0])
def test_what_a_forked_worker_leaves_undone_is_done_here(write, monkeypatch, mishap):
    monkeypatch.delenv(workers.SPAWN_VARIABLE, raising=False)
    parent = os.getpid()
    taken, signal = os.pipe()

    def job(number):
        if os.getpid() != parent:
            os.write(signal, bytes(50))
            mishap()
        elif number:
            os.read(taken, 1)  # This waits until the child has an item.
        return number

    assert workers.run_all(job, range(50), 2) == list(range(50))


@forks
@pytest.mark.parametrize(("job", "wanted"), [(os.getppid, os.getpid), (lambda: 1 / 0, lambda: None)])
def test_chores_stop_when_the_job_beside_them_ends(monkeypatch, job, wanted):
    monkeypatch.delenv(workers.SPAWN_VARIABLE, raising=False)
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    assert workers.run_beside(job, itertools.count()) == wanted()
    assert workers.run_beside(job, itertools.count(), processes=1) is None


def test_spawned_workers_share_the_items_with_this_process(monkeypatch):
    monkeypatch.setenv(workers.SPAWN_VARIABLE, "1")
    assert workers.run_all(abs, range(-300, 0), 3) == list(range(300, 0, -1))
    with pytest.raises(ValueError, match="'x'"):
        workers.run_all(int, ["1", "x", *"2345678"], 2)
