"""Times cobkit and its peers on one game, as whole processes and in turns, and checks what they wrote.

In a peer's command, {input} is a folder of scripts (for `one-file`, a source) and {out} an empty folder.
"""

from __future__ import annotations

import argparse
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cobkit
from benchmarks.timing import COBKIT, Run, by_stem, compiles, scripts_of, table, timed
from cobkit.cli.workers import SPAWN_VARIABLE

JOBS = {
    "compile": "compile {input} -o {out}",
    "compile-one-core": "compile {input} -o {out} -j 1",
    "roundtrip": "roundtrip {input}",
    "assemble": "assemble {input} -o {out}",
    "decompile": "decompile --no-verify {input} -o {out}",
    "decompile-proved": "decompile {game}/{scripts} -o {out}",
    "disassemble": "disassemble {input} -o {out}",
    "lint-kbot": "lint {input} --select kbot",
    "verify": "verify {game}",
    "lint": "lint {game}",
    "simulate": "simulate {game}",
    "check": "check {game}",
    "one-file": "compile {input} -o {out}",
    "build": "build {game}",
    "rebuild": "build {game}",
}
_LIKE = {"compile-one-core": "compile", "verify": "compile", "lint": "compile"}
"""These are measured against a peer's other job."""


class Bench:
    """Works on a copy of the game, in which the sources, the binaries and their listings each have a folder."""

    def __init__(self, game: Path, work: Path, listings: Path | None) -> None:
        self.game = shutil.copytree(game, work / "game", ignore=shutil.ignore_patterns(".*"))
        self.scripts = scripts_of(self.game)
        self.out = work / "out"
        self.shipped = {stem: path.read_bytes() for stem, path in by_stem(self.scripts, ".cob").items()}
        self.binaries, self.listings = work / "binaries", listings or work / "listings"
        self.binaries.mkdir()
        for stem, data in self.shipped.items():
            (self.binaries / f"{stem}.cob").write_bytes(data)
        for marker in self.game.glob("modinfo.*"):
            shutil.copy(marker, work)
        if not listings:
            timed([*COBKIT, "disassemble", str(self.binaries), "-o", str(self.listings)])
        sources = sorted(by_stem(self.scripts, ".bos").values(), key=lambda path: path.stat().st_size)
        self.median = next(filter(compiles, sources[len(sources) // 2 :]), self.scripts)
        self.built = shutil.copytree(self.game, work / "built")

    def run(self, job: str, command: str, is_peer: bool) -> Run:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        inputs = {"assemble": self.listings, "one-file": self.median}
        is_binary = job in ("roundtrip", "decompile", "disassemble", "lint-kbot")
        places = {"input": self.binaries if is_binary else inputs.get(job, self.scripts), "out": self.out}
        places["game"] = self.built if job.endswith("build") else self.game
        places["scripts"] = self.scripts.relative_to(self.game)
        if job == "one-file" and is_peer:
            # Some compilers only write beside their input.
            places["input"] = Path(shutil.copy(self.median, self.median.with_name("benchmark-copy.bos")))
        self._prepare(job, command)
        run = timed([word.format(**places) for word in shlex.split(command)])
        for path in self.median.parent.glob("benchmark-copy.*"):
            path.unlink()
        return run._replace(result=self._judge(job) or run.result)

    def _prepare(self, job: str, command: str) -> None:
        if job == "build":
            shutil.rmtree(self.built / ".cobkit", ignore_errors=True)
            if not (self.built / "cobkit.toml").exists():
                timed([*shlex.split(command.partition(" build ")[0]), "init", str(self.built)])
        elif job == "rebuild":
            with (self.built / self.median.relative_to(self.game)).open("a") as source:
                source.write(f"\nEdit{time.time_ns()}() {{ return 0; }}\n")

    def _judge(self, job: str) -> str:
        """How many outputs are, or lead back to, the shipped bytes."""
        suffix = {"decompile": ".bos", "disassemble": ".coba"}.get(job.removesuffix("-proved"), ".cob")
        written = by_stem(self.out, suffix)
        right = 0
        for stem, path in written.items():
            try:
                convert = {".bos": cobkit.compile_text, ".coba": cobkit.assemble}.get(suffix)
                data = convert(path.read_text("latin-1")).data if convert else path.read_bytes()
            except cobkit.CobkitError:
                continue
            right += data == self.shipped.get(stem)
        return f"{right} of {len(written)} written are exact" if written else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("game", type=Path)
    add(
        "--cobkit",
        nargs=2,
        action="append",
        metavar=("NAME", "COMMAND"),
        help="a build of cobkit; by default, this one",
    )
    add("--peer", nargs=3, action="append", default=[], metavar=("JOB", "NAME", "COMMAND"))
    add("--listings", type=Path, help="for `assemble`, if a peer cannot read cobkit's")
    add("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    add("--spawn", action="store_true", help="also time each build with workers started as on Windows, and with -j 1")
    add("--runs", type=int, default=5)
    arguments = parser.parse_args()
    builds = arguments.cobkit or [("cobkit", shlex.join(COBKIT))]

    entrants = [(job, name, f"{command} {JOBS[job]}", False) for job in arguments.jobs for name, command in builds]
    if arguments.spawn:
        for job, name, command, _ in list(entrants):
            entrants.append((job, f"{name}, spawn", f"env {SPAWN_VARIABLE}=1 {command}", False))
            entrants.append((job, f"{name}, -j 1", f"{command} -j 1", False))
    ours = {name for _, name, _, _ in entrants}
    entrants += [(job, name, command, True) for job, name, command in arguments.peer]
    entrants.append(("one-file", "bare Python", f"{shlex.quote(sys.executable)} -c pass", False))
    entrants.sort(key=lambda entrant: list(JOBS).index(entrant[0]))
    runs: dict[tuple[str, str], list[Run]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.game, Path(work), arguments.listings)
        for _ in range(arguments.runs):
            for job, name, command, is_peer in entrants:
                runs[job, name].append(bench.run(job, command, is_peer))

    wall = {key: statistics.median(run.wall for run in found) for key, found in runs.items()}
    rows = []
    for job, name, _, is_peer in entrants:
        rivals = [wall[other, peer] for other, peer, _ in arguments.peer if other == _LIKE.get(job, job)]
        rivals = [wall["build", name]] if job == "rebuild" and ("build", name) in wall else rivals
        ratio = f"{min(rivals) / wall[job, name]:.2f}x" if rivals and not is_peer and name in ours else ""
        cpu, peak = statistics.median(run.cpu for run in runs[job, name]), max(run.megabytes for run in runs[job, name])
        rows += [[job, name, f"{wall[job, name]:.3f}", f"{cpu:.3f}", f"{peak:.0f}", ratio, runs[job, name][-1].result]]
    print(table(["Job", "Tool", "Wall s", "CPU s", "Peak MB", "Ratio", "Result"], rows))


if __name__ == "__main__":
    main()
