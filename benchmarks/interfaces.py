"""Times the library, and the commands that have no peer, on a game's smallest and largest units and on all of it.

python -m benchmarks.interfaces GAME

Each figure is from a new process. For the library, the clock starts once its modules are loaded.
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cobkit
from benchmarks.timing import COBKIT, by_stem, compiles, scripts_of, table, timed
from cobkit.bos.ast import CallExpr
from cobkit.game.catalog import game_around
from cobkit.workspace import Workspace

_EXAMPLE = Path(__file__).parent.parent / "examples" / "outpost" / "scripts" / "radar.bos"


@cache
def _binaries_in(folder: Path) -> dict[str, Path]:
    return by_stem(folder, ".cob")


def _binary(source: Path) -> cobkit.Cob:
    return cobkit.load(_binaries_in(source.parent)[source.stem.lower()])


def _text(source: Path) -> str:
    return source.read_text("latin-1")


def _edit(source: Path) -> str:
    """Returns a source in which the syntax tree has changed the time of each sleep."""
    document = cobkit.parse(source)
    for call in document.find_all(CallExpr):
        if call.keyword == "sleep":
            with suppress(cobkit.EditError):
                document.replace(call.args[0], "100")
    return document.text


_CALLS: dict[str, tuple[Callable[[Path], Any], Callable[[Any], object]]] = {
    "load": (lambda source: _binary(source).to_bytes(), cobkit.load),
    "compile_file": (Path, cobkit.compile_file),
    "disassemble": (_binary, cobkit.disassemble),
    "assemble": (lambda source: cobkit.disassemble(_binary(source)), cobkit.assemble),
    "decompile": (_binary, cobkit.decompile),
    "roundtrip": (_binary, cobkit.roundtrip),
    "format_source": (_text, cobkit.format_source),
    "parse, edit and print": (Path, _edit),
}
"""What to prepare from a source in another process, and the call."""
_SURVEYS: dict[str, Callable[[Path], object]] = {"lint_paths": cobkit.lint_paths, "verify_paths": cobkit.verify_paths}

_COMMANDS = {
    "fmt --check": "fmt --check {source}",
    "diff": "diff {binary} {changed}",
    "simulate": "simulate {simulated}",
    "lua": "lua {source} -o {out}",
    "new": "new {unit} --game {game} -o -",
    "roundtrip": "roundtrip {binary}",
    "roundtrip, in a .ufo": "roundtrip {ufo}",
    "roundtrip, in a .sdz": "roundtrip {sdz}",
    "pack to a .ufo": "pack {loose} -o {out}/a.ufo",
    "unpack a .ufo": "unpack {ufo} -o {out}",
    "unpack a .sdz": "unpack {sdz} -o {out}",
}


def _time_calls(name: str, arguments: list[Any]) -> float:
    prepare, call = _CALLS[name]
    call(prepare(_EXAMPLE))
    started = time.perf_counter()
    for argument in arguments:
        with suppress(cobkit.CobkitError):
            call(argument)
    return time.perf_counter() - started


def _time_survey(name: str, path: Path) -> float:
    _SURVEYS[name](_EXAMPLE)
    started = time.perf_counter()
    _SURVEYS[name](path)
    return time.perf_counter() - started


def _afresh(job: Callable[..., float], *arguments: object) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def _places(sources: list[Path], game: Path, work: Path) -> dict[str, Path]:
    """What the commands need for one unit or for many: a copy with other constants, and archives."""
    loose, changed = work / "loose", work / "changed"
    for source in sources:
        cob = _binary(source)
        other = cobkit.compile_text(cobkit.decompile(cob, verify=False).replace("sleep ", "sleep 1 + "))
        for folder, data in ((loose, cob.to_bytes()), (changed, other.data)):
            (folder / "scripts").mkdir(parents=True, exist_ok=True)
            (folder / "scripts" / f"{source.stem}.cob").write_bytes(data)
    places = {"game": game, "loose": loose, "out": work / "out", "ufo": work / "a.ufo", "sdz": work / "a.sdz"}
    for archive in ("ufo", "sdz"):
        subprocess.run([*COBKIT, "pack", loose, "-o", places[archive]], capture_output=True, check=True)
    if len(sources) > 1:
        return places | {"source": sources[0].parent, "binary": loose, "changed": changed, "simulated": game}
    name = Path("scripts", f"{sources[0].stem}.cob")
    catalog = game_around(str(sources[0]), Workspace())
    for unit in catalog.units_of(str(sources[0])) if catalog else ():
        places["unit"] = Path(unit.name)
    return places | {"source": sources[0], "binary": loose / name, "changed": changed / name, "simulated": sources[0]}


def _time_command(command: str, places: dict[str, Path]) -> float:
    shutil.rmtree(places["out"], ignore_errors=True)
    return timed([*COBKIT, *[word.format(**places) for word in command.split()]]).wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", type=Path, help="its `scripts` folder holds sources beside their binaries")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    game: Path = arguments.game
    scripts = scripts_of(game)
    built = {(path.parent, stem) for stem, path in by_stem(scripts, ".cob").items()}
    sources = [path for stem, path in by_stem(scripts, ".bos").items() if (path.parent, stem) in built]
    sources = sorted(filter(compiles, sources), key=lambda path: path.stat().st_size)
    samples = [sources[:1], sources[-1:], sources]

    def median(job: Callable[..., float], *given: object) -> str:
        return f"{1000 * statistics.median(job(*given) for _ in range(arguments.runs)):.1f}"

    rows = []
    for name, (prepare, _) in _CALLS.items():
        rows.append([f"Library: {name}", *[median(_afresh, _time_calls, name, list(map(prepare, s))) for s in samples]])
    for name in _SURVEYS:
        rows.append(
            [f"Library: {name}", *[median(_afresh, _time_survey, name, p) for p in (sources[0], sources[-1], game)]]
        )
    with tempfile.TemporaryDirectory() as work:
        places = [_places(sample, game, Path(work, str(number))) for number, sample in enumerate(samples)]
        for name, command in _COMMANDS.items():
            usable = [own if "{unit}" not in command or "unit" in own else None for own in places]
            rows.append([name, *[median(_time_command, command, own) if own else "" for own in usable]])
    sizes = [f"{path.name}, {path.stat().st_size:,} bytes" for path in (sources[0], sources[-1])]
    print(table(["Milliseconds", *sizes, f"{len(sources)} units"], rows))


if __name__ == "__main__":
    main()
