"""Measures how cost grows with ten times a game's binaries, and with ten times its largest script.

python -m benchmarks.scaling GAME

Both sizes are written from decompiled source. Each copy has other constants, so that few of its lines are repeats.
"""

from __future__ import annotations

import argparse
import re
import shutil
import tempfile
from pathlib import Path

import cobkit
from benchmarks.timing import COBKIT, Run, by_stem, table, timed

_TIMES = 10
_JOBS = {
    "compile": "compile {game} -o {out}",
    "decompile": "decompile {game} -o {out}",
    "disassemble": "disassemble {game} -o {out}",
    "roundtrip": "roundtrip {game}",
    "verify": "verify {game}",
    "lint": "lint {game}",
    "simulate": "simulate {game}",
    "check": "check {game}",
    "fmt": "fmt --check {game}",
}


def _varied(text: str, copy: int) -> str:
    return re.sub(r"([<\[]-?)(\d+)(?=[\d.]*[>\]])", lambda match: f"{match[1]}{int(match[2]) + 7 * copy}", text)


def _repeated(text: str, copies: int) -> str:
    """With its scripts that often, under other names."""
    start = next(re.finditer(r"(?m)^[\w-]+\(", text)).start()
    code = re.sub(r"(?m)^\..*", "", text[start:])
    names = re.compile(r"(?m)(^|-script )([\w-]+)\(")
    copied = [names.sub(rf"\1\2_{copy}(", _varied(code, copy)) for copy in range(1, copies)]
    return "".join([text[:start], code, *copied])


def _write(texts: dict[str, str], game: Path) -> None:
    (game / "scripts").mkdir(parents=True)
    for name, text in texts.items():
        (game / "scripts" / f"{name}.bos").write_text(text)
        (game / "scripts" / f"{name}.cob").write_bytes(cobkit.compile_text(text).data)


def _run(command: str, game: Path) -> Run:
    out = game.with_name("out")
    shutil.rmtree(out, ignore_errors=True)
    return timed([*COBKIT, *[word.format(game=game, out=out) for word in command.split()], "-j", "1"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", type=Path)
    paths = by_stem(parser.parse_args().game, ".cob")
    texts = {stem: cobkit.decompile(cobkit.load(path), "spring", verify=False) for stem, path in paths.items()}
    largest = max(texts.values(), key=len)
    with tempfile.TemporaryDirectory() as work:
        pairs = [[Path(work, f"{kind}{copies}") for copies in (1, _TIMES)] for kind in ("game", "script")]
        for copies, game, script in zip((1, _TIMES), *pairs):
            _write({f"{stem}_{n}": _varied(text, n) for stem, text in texts.items() for n in range(copies)}, game)
            _write({"largest": _repeated(largest, copies)}, script)
            for folder in (game, script):
                (folder / "modinfo.lua").write_text("return {}")
        rows = []
        for job, command in _JOBS.items():
            runs = [[_run(command, game) for game in pair] for pair in pairs]
            rows.append([job, *[f"{big.cpu / small.cpu:.1f}x, {big.megabytes:.0f} MB" for small, big in runs]])
    print(table(["CPU time over the small one's; peak memory", "Game", "Script"], rows))


if __name__ == "__main__":
    main()
