"""Makes random edits of every kind to a copy of a game, and compares each report of `check` with a fresh one.

python -m benchmarks.stale_results GAME --edits 100 --seed 1

The edits gather on a few units, so that they meet one another. The exit status is 1 if two reports differ.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from benchmarks.timing import COBKIT, scripts_of
from cobkit.fs.cache import CACHE_VARIABLE
from cobkit.game.catalog import game_around
from cobkit.workspace import Workspace

Cobkit = Callable[..., str]
"""It runs a command, and returns its exit status and all that it prints."""

_UNITS = 5
_SOURCE_EDITS = [
    (rb"\A", b"\n\n// Moved.\n"),
    (rb"\A", b"// cobkit-ignore-file\n"),
    (rb"\A", b'#include "shadow.h"\n'),
    (rb"\A", b'#include "left.bak"\n'),
    (rb"\Z", b"\nSetDirection(heading) { sleep heading / 0; }\n"),
    (rb"\Z", b"\nBroken( {\n"),
    (rb"\[\d", b"[9"),
    (rb"<\d", b"<7"),
    (rb"sleep \d", b"sleep 8"),
    (rb"wait-for-turn[^;]*;", b""),
    (rb"y-axis", b"x-axis"),
]
_HEADER_EDITS = [(rb"\A", b"\n"), (rb"\Z", b"\nstatic-var never_read;\n"), (rb"sleep ", b"sleep 1 / 0 + ")]
_DEFINITION_EDITS = [
    (rb"\A", b"\n\n"),
    (rb"(?i)(objectname\s*=\s*\W?)", rb"\1no"),
    (rb"(?i)(corpse\s*=\s*\W?)", rb"\1no"),
    (rb"(?i)(def\s*=\s*\W|weapon1=)", rb"\1no"),
    (rb"(?i)(turret\s*=\s*)(true|1)", rb"\g<1>0"),
    (rb"(?i)(reloadtime\s*=\s*)", rb"\g<1>9"),
    (rb"(?i)(maxvelocity|onoffable|builder)(\s*=)", rb"no\1\2"),
    (rb"\}", b"{"),
]
_OTHER_EDITS = {
    ".lua": [(rb"\A", b"\n"), (rb"Sleep\(", b"Nap("), (rb"y_axis", b"x_axis"), (rb"\Z", b"\nend")],
    ".yaml": [(rb"\d", b"7"), (rb"\A", b"\n"), (rb"steps", b"stops")],
    ".toml": [
        (rb"\Z", b'\n[rules]\ninfo = "error"\n'),
        (rb"linear_scale = \d+", b"linear_scale = 65536"),
        (rb"linear_scale = .*", b""),
        (rb"built_with = .*", b""),
    ],
}
_OPTIONS = [["--ignore", "div-zero"], ["-D", "sleep=sleep 1/0+"], ["--only", "build,simulate"], ["--engine", "ta"]]


class RandomEditor:
    """Each method of an editor whose name starts with `edit_` makes one kind of change."""

    def __init__(self, game: Path, cobkit: Cobkit, seed: int) -> None:
        self._game = game
        self._cobkit = cobkit
        self._random = Random(seed)
        self._before: list[tuple[Path, bytes | None]] = []
        self.options: list[str] = []
        found = game_around(str(game), Workspace())
        assert found
        units = [unit for unit in found.units if unit.script_path]
        chosen = self._random.sample(units, min(_UNITS, len(units))) + [u for u in units if u.uses_lua_script][:1]
        self._stems = {Path(unit.script_path or "").stem.lower() for unit in chosen}
        self._definitions = [Path(unit.span.path) for unit in chosen]
        self._models = [Path(unit.model_path) for unit in chosen if unit.model_path]

    def edits(self, count: int) -> Iterator[str]:
        """Makes edits, each kind in its turn, and yields a description after each."""
        kinds = [name for name in dir(self) if name.startswith("edit_")] + ["edit_source", "edit_and_build"] * 2
        while count:
            for kind in self._random.sample(kinds, min(count, len(kinds))):
                count -= 1
                yield f"{kind} {getattr(self, kind)()}"

    def edit_source(self) -> Path:
        return self._rewrite(self._script(".bos"), _SOURCE_EDITS)

    def edit_and_build(self) -> Path:
        source = self.edit_source()
        self._cobkit("build", source, *self._random.choice([[], ["--force"]]))
        return source

    def edit_header(self) -> Path:
        return self._rewrite(self._header_of(self._script(".bos")), _HEADER_EDITS)

    def edit_new_header(self) -> Path:
        """Puts a header where it is found before another, or where an include has found none."""
        source = self._script(".bos")
        name = self._random.choice([self._header_of(source).name, "shadow.h", "left.bak"])
        return self._write(source.with_name(name), b"static-var shadowed;\n")

    def edit_time(self) -> Path:
        path = self._script(self._random.choice([".bos", ".cob"]))
        if path.exists():
            os.utime(path, (0, time.time() - self._random.choice([10, 1000, 100_000])))
        return path

    def edit_binary(self) -> Path:
        return self._replace(self._script(".cob"), self._script(".cob"))

    def edit_copy(self) -> Path:
        source = self._script(".bos")
        self._stems.add(stem := f"{source.stem.lower()}2")
        return self._write(source.with_stem(stem), _read(source))

    def edit_delete(self) -> Path:
        paths = [self._script(".bos"), self._script(".cob"), *self._models[:1], *self._definitions[:1]]
        return self._write(self._random.choice(paths), None)

    def edit_definition(self) -> Path:
        return self._rewrite(self._random.choice(self._definitions), _DEFINITION_EDITS)

    def edit_weapon(self) -> Path:
        return self._rewrite(self._any("weapons/*.*"), _DEFINITION_EDITS)

    def edit_model(self) -> Path:
        return self._replace(*self._random.choices(self._models, k=2))

    def edit_lua(self) -> Path:
        path = self._random.choice([self._script(".lua"), self._any(f"{scripts_of(self._game).name}/**/*.lua")])
        return self._rewrite(path, _OTHER_EDITS[".lua"])

    def edit_scenario(self) -> Path:
        return self._rewrite(self._any("**/*.yaml"), _OTHER_EDITS[".yaml"])

    def edit_settings(self) -> Path:
        return self._rewrite(self._game / "cobkit.toml", _OTHER_EDITS[".toml"])

    def edit_records(self) -> Path:
        return self._write(self._game / ".cobkit" / "built", b"{}")

    def edit_litter(self) -> Path:
        source = self._script(".bos")
        return self._write(source.with_name(self._random.choice([f"{source.name}~", f".{source.name}"]).lower()), b"?")

    def edit_options(self) -> object:
        self.options = self._random.choice([*_OPTIONS, [str(self._script(".bos"))]])
        return self.options

    def edit_undo(self) -> object:
        undone, self._before = self._before[-8:], self._before[:-8]
        for path, data in reversed(undone):
            self._write(path, data)
            self._before.pop()
        return len(undone)

    def _any(self, pattern: str) -> Path:
        return self._random.choice(sorted(self._game.glob(pattern)) or [self._game / "none"])

    def _script(self, suffix: str) -> Path:
        paths = [path for path in scripts_of(self._game).rglob("*") if path.stem.lower() in self._stems]
        return self._random.choice(sorted(p for p in paths if p.suffix.lower() == suffix) or [self._game / "none"])

    def _header_of(self, source: Path) -> Path:
        names = {name.decode().lower() for name in re.findall(rb'#include\s*"(?:.*[/\\])?(.*?)"', _read(source))}
        found = sorted(path for path in scripts_of(self._game).rglob("*") if path.name.lower() in names)
        return self._random.choice(found or [source])

    def _rewrite(self, path: Path, edits: list[tuple[bytes, bytes]]) -> Path:
        data = _read(path)
        pattern, new = self._random.choice([edit for edit in edits if re.search(edit[0], data)])
        return self._write(path, re.sub(pattern, new, data, count=1)) if path.exists() else path

    def _replace(self, path: Path, other: Path) -> Path:
        return self._write(path, _read(path)[:100] if other == path else _read(other))

    def _write(self, path: Path, data: bytes | None) -> Path:
        """Some tools keep a file's time, so that only its contents show the change."""
        old = path.stat() if path.exists() else None
        self._before.append((path, _read(path) if old else None))
        if data is None:
            path.unlink(missing_ok=True)
            return path
        path.write_bytes(data)
        if old and self._random.random() < 0.3:
            os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
        return path


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def reports(game: Path, cobkit: Cobkit, count: int, seed: int) -> Iterator[tuple[str, str, str]]:
    """Yields each edit, with the report that uses the cache and the one that does not."""
    # Without this folder, the records of builds would lie in the cache too.
    (game / ".cobkit").mkdir(exist_ok=True)
    editor, cache = RandomEditor(game, cobkit, seed), os.environ[CACHE_VARIABLE]
    cobkit("check", "-v", game)
    for edit in editor.edits(count):
        options, editor.options = editor.options, []
        command = ["check", "-v", *options] if len(options) == 1 else ["check", "-v", game, *options]
        kept = cobkit(*command)
        os.environ[CACHE_VARIABLE] = ""
        try:
            fresh = cobkit(*command)
        finally:
            os.environ[CACHE_VARIABLE] = cache
        yield edit, kept, fresh


def _run(*arguments: object) -> str:
    done = subprocess.run([*COBKIT, *map(str, arguments)], capture_output=True, errors="replace", check=False)
    return f"{done.returncode}\n{done.stdout}{done.stderr}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", type=Path)
    parser.add_argument("--edits", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as work:
        os.environ[CACHE_VARIABLE] = str(Path(work, "cache"))
        game = Path(shutil.copytree(arguments.game, Path(work, "game")))
        for edit, kept, fresh in reports(game, _run, arguments.edits, arguments.seed):
            wrong += kept != fresh
            print("same" if kept == fresh else "DIFFERENT", edit, "|", fresh.splitlines()[-1], flush=True)
            for line in sorted(set(kept.splitlines()) ^ set(fresh.splitlines()))[:10]:
                print("   ", line)
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
