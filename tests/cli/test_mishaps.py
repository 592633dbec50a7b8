"""Full disks, closed pipes, signals and rival runs: no traceback, nothing lost and nothing left behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import ROOT, build

import cobkit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs signals, /dev/full and /proc")

SOURCE = "piece base; Create() { hide base; }"


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    # A limit on the size of files would cut Python's own caches short.
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen([sys.executable, "-m", "cobkit", *arguments], env=environment, **options)


def finish(process):
    """Its pipes close only once every worker has gone too."""
    err = (process.communicate(timeout=60)[1] or b"").decode()
    assert "Traceback" not in err and "Exception ignored" not in err
    assert list(Path().rglob("*.tmp")) == []
    return process.returncode, err


def many_sources(write, count=120):
    write("modinfo.lua", "return {}")
    texts = {
        f"u{n}": "Create() {\n" + "".join(f"sleep {n}{line};\n" for line in range(600)) + "}" for n in range(1, count)
    }
    for name, text in texts.items():
        write(f"scripts/{name}.bos", text)
    return texts


@pytest.fixture(params=["fork", "spawn"])
def pool(request, monkeypatch):
    monkeypatch.setenv("COBKIT_SPAWN", "1" if request.param == "spawn" else "")
    return request.param


def workers_of(process):
    """Waits for two workers."""
    threads = Path(f"/proc/{process.pid}/task")
    if not (threads / f"{process.pid}/children").exists():
        process.kill()
        pytest.skip("this kernel does not list children")
    found = []
    while len(found) < 2:
        assert process.poll() is None
        time.sleep(0.001)
        with suppress(OSError):
            found = [int(child) for thread in threads.glob("*/children") for child in thread.read_text().split()]
    return found


@pytest.mark.parametrize(
    "arguments", [("compile", "a.bos", "-o", "a.cob"), ("build", "--force", "a.bos"), ("fmt", "a.bos")]
)
def test_a_write_that_runs_out_of_room_keeps_the_old_file(write, arguments):
    import resource

    old = {write("a.bos", SOURCE): SOURCE.encode(), Path("a.cob"): build("Create() { sleep 1; }").data}
    write("a.cob", old[Path("a.cob")])
    status, err = finish(start(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))))
    assert status == 1 and "cannot write it" in err
    assert {path: path.read_bytes() for path in old} == old


@pytest.mark.parametrize(
    "arguments", [("disassemble", "a.cob"), ("lint", "a.cob", "--ci"), ("lint", "--help"), ("lint", "a.cob"), ("x",)]
)
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_broken_stream_ends_the_run_quietly(write, arguments, stream):
    write("a.cob", build(SOURCE).data)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe, open("/dev/full", "wb") as full:
        closed = {"preexec_fn": lambda: os.close(1 if stream == "stdout" else 2)}
        for process in [start(*arguments, **options) for options in ({stream: pipe}, {stream: full}, closed)]:
            assert finish(process)[0] in (0, 1, 2)


@pytest.mark.parametrize(("number", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_workers_end_with_their_parent(write, pool, number, status):
    many_sources(write)
    process = start(
        "lint",
        "scripts",
        "-j3",
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    workers_of(process)
    (os.killpg if number == "SIGINT" else os.kill)(process.pid, getattr(signal, number))
    assert finish(process)[0] == status


@pytest.mark.parametrize("gap", [0, 0.002, 0.03])
def test_a_second_interrupt_ends_the_run_too(write, gap):
    many_sources(write, 300)
    listening = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = start("compile", "scripts", "-o", "out", "-j3", **listening)
    workers_of(process)
    for pause in (0.05, gap):
        time.sleep(pause)
        os.killpg(process.pid, signal.SIGINT)
    assert finish(process)[0] == 130


def test_an_interrupt_ends_a_waiting_language_server():
    process = start("lsp", stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    request = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
    process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
    process.stdin.flush()
    assert process.stdout.readline().startswith(b"Content-Length")
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == finish(process)[0] == 130


def test_the_work_of_a_killed_worker_is_still_done(write, pool):
    texts = many_sources(write)
    process = start("compile", "scripts", "-o", "out", "-j3")
    os.kill(workers_of(process)[0], signal.SIGKILL)
    assert finish(process)[0] == 0
    assert sorted(path.stem for path in Path("out").iterdir()) == sorted(texts)


def test_two_builds_at_once_both_succeed(write):
    texts = many_sources(write, 30)
    rivals = [start("build") for _ in range(2)]
    for rival in rivals:
        rival.wait()
    assert [finish(rival)[0] for rival in rivals] == [0, 0]
    assert all(Path(f"scripts/{name}.cob").read_bytes() == build(text).data for name, text in texts.items())


@pytest.mark.parametrize("name", [".cobkit/cache", "cobkit.toml", "cobkit-baseline.json", "scripts/u1.cob"])
def test_a_pipe_in_the_place_of_a_file_is_not_waited_for(write, name):
    many_sources(write, 2)
    Path(name).parent.mkdir(exist_ok=True)
    os.mkfifo(name)
    command = ("lint", "--write-baseline") if "baseline" in name else ("build",)
    assert finish(start(*command))[0] == (0 if "cache" in name else 1)


def test_threads_may_share_the_library():
    def source(thread):
        turns = "".join(f"turn p to x-axis a + {thread} * {n} speed {n} - a;\n" for n in range(400))
        return f"piece p; static-var a; F() {{\n{turns}}}"

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(cobkit.compile_text, map(source, range(4))))
    finally:
        sys.setswitchinterval(interval)
    # On one line, its statements are not those that the threads left in the caches.
    assert together == [cobkit.compile_text(source(thread).replace("\n", " ")) for thread in range(4)]
