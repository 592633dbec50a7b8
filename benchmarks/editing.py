"""Times the language server over the protocol, while statements are typed into the middle of a script.

python -m benchmarks.editing scripts/tank.bos

On a busy Linux machine, `--cpu` is steadier: it gives the server's CPU time in place of the time on the clock.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from cobkit.base.text import decode_text, unify_line_ends

_ROUNDS = 40


class _Server:
    """This is a bare client, so that little but the server is timed."""

    def __init__(self) -> None:
        command = [sys.executable, "-m", "cobkit", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, method: str, params: object, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        header = b"".join(iter(self.process.stdout.readline, b"\r\n"))
        return json.loads(self.process.stdout.read(int(re.findall(rb"Length: (\d+)", header)[0])))

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--cpu", action="store_true")
    arguments = parser.parse_args()
    path = arguments.source.absolute()
    lines = unify_line_ends(decode_text(path.read_bytes(), str(path))).split("\n")
    at = next((n for n in range(len(lines) // 2, len(lines)) if lines[n].strip().startswith("turn ")), len(lines) + 1)
    if at > len(lines):
        lines += ["piece typed; Typed(time) {", "}"]
    document = {"uri": path.as_uri(), "version": 0}

    server = _Server()
    clock = server.cpu_seconds if arguments.cpu else time.perf_counter
    started = clock()
    server.send("initialize", {"capabilities": {}}, id=0)
    server.receive()
    server.send("textDocument/didOpen", {"textDocument": {**document, "languageId": "bos", "text": "\n".join(lines)}})
    server.receive()
    print(f"start to first diagnostics: {(clock() - started) * 1000:.0f} ms")

    times: dict[str, list[float]] = {"diagnostics, compiling": [], "diagnostics, broken": [], "completion": []}
    for number in range(3 * _ROUNDS):
        job = list(times)[number % 3]
        half = ("turn ", "sleep get ", "sleep ", "")[number % 4]
        typed = f"sleep {number};" if job.endswith("compiling") else f"sleep {number}; {half or 's'}"
        text = "\n".join([*lines[:at], typed, *lines[at:]])
        started = clock()
        server.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        if job == "completion":
            position = {"line": at, "character": len(typed)}
            server.send("textDocument/completion", {"textDocument": document, "position": position}, id=number)
        first = server.receive()
        is_late = job == "completion" and "result" not in first
        answer = server.receive() if is_late else first
        times[job].append((clock() - started) * 1000)
        if job == "completion":
            assert answer["result"]["items"]
            if not is_late:
                server.receive()
    server.process.terminate()
    server.process.wait()
    for job, taken in times.items():
        print(f"{job}: median {statistics.median(taken):.1f} ms, p95 {statistics.quantiles(taken, n=20)[-1]:.1f} ms")


if __name__ == "__main__":
    main()
