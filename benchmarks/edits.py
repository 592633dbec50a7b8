"""Edits the scaled numbers in a copy of a game, builds it, and counts the builds that are right, refused and wrong.

Five kinds of edit are made in one unit, in three at once and in a header, with and without cobkit.toml. cobkit is
given no record of earlier builds, as in a fresh clone. The exit status is 1 if a build is wrong, if `verify` calls
an edited unit a match, or if an edit of one value is refused although another constant tells the scale.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from cobkit.generated.profiles import USUAL_SCALES

from cobkit import Settings
from cobkit.bos.sources import read_source
from cobkit.cli.main import main as cobkit
from cobkit.cob.reader import read_cob
from cobkit.compiler.constants import Scales
from cobkit.compiler.linker import link
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.scales.evidence import bracket_told_by
from cobkit.compiler.translation import translate
from cobkit.fs.cache import CACHE_VARIABLE
from cobkit.project.pairing import Pairing
from cobkit.project.verify.match import match_pair
from cobkit.workspace import CONFIG_NAME, Workspace

ONE_VALUE = "one value times 2"
FAULTS = ("WRONG", "FALSE MATCH", "NEEDLESS REFUSAL")

_NUMBER = r"(-?(?:\d+\.?\d*|\.\d+))"
_EDITS = {
    "every [x] times 2": (rf"\[{_NUMBER}\]", 2),
    "every [x] times 1.2": (rf"\[{_NUMBER}\]", 1.2),
    "every <x> times 1.5": (rf"<{_NUMBER}>", 1.5),
    "every speed times 2": (rf"speed\s*[\[<]{_NUMBER}[\]>]", 2),
    ONE_VALUE: (rf"[\[<]{_NUMBER}[\]>]", 2),
}
_COMPILED_ONE_BY_ONE = 12
_COPIED = (".bos", ".cob", ".h", "modinfo.lua", "modinfo.tdf")

Counts = Counter[tuple[str, str, str]]
"""The outcomes are counted by the place of the edit, its kind, and what happened."""


class Unit(NamedTuple):
    """A unit is a pair that matches before any edit, so its scales are known."""

    source: str
    binary: str
    code: ObjectCode
    fits: list[Scales]


def edited(text: str, kind: str, rng: random.Random) -> str:
    """Returns a source with one kind of edit made outside its comments."""
    pattern, factor = _EDITS[kind]
    matches = re.finditer(rf"//[^\n]*|/\*.*?\*/|{pattern}", text, re.DOTALL | re.IGNORECASE)
    found = [match for match in matches if match[1] and abs(float(match[1])) >= 0.1]
    if found and kind == ONE_VALUE:
        found = [rng.choice(found)]
    for match in reversed(found):
        text = f"{text[: match.start(1)]}{round(float(match[1]) * factor, 6)}{text[match.end(1) :]}"
    return text


def run(game: Path, sample: int, seed: int) -> Counts:
    """Makes each edit in `sample` units of a game, and in a few groups of three and a few headers."""
    counts: Counts = Counter()
    rng = random.Random(seed)
    with _copy_of(game):
        units = _matching_units()
        for mode in ("without", "with"):
            if mode == "with":
                _call("init")
            for kind in _EDITS:
                for place, outcome in _trials(units, kind, sample, rng):
                    counts[f"{place}, {mode} {CONFIG_NAME}", kind, outcome] += 1
    return counts


def _trials(units: list[Unit], kind: str, sample: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    own = [unit for unit in units if _can_edit(unit.source, kind)]
    for unit in rng.sample(own, min(sample, len(own))):
        yield from (("one unit", outcome) for outcome in _trial([unit.source], [unit], kind, True, rng))
    few = min(sample // 20 + 1, 3)
    for _ in range(few if len(own) >= 3 else 0):
        three = rng.sample(own, 3)
        paths = [unit.source for unit in three]
        yield from (("three units", outcome) for outcome in _trial(paths, three, kind, False, rng))
        # Few games have scaled numbers in their headers, so a header is also made for the purpose.
        with _moved_to_header(three) as header:
            yield from (("a header", outcome) for outcome in _trial([header], three, kind, False, rng))
    headers = Counter(path for unit in units for path in unit.code.dependencies[1:] if not os.path.isabs(path))
    for header in [path for path, _ in headers.most_common() if _can_edit(path, kind)][:few]:
        users = [unit for unit in units if header in unit.code.dependencies]
        yield from (("a header", outcome) for outcome in _trial([header], users, kind, False, rng))


@contextmanager
def _moved_to_header(units: list[Unit]) -> Iterator[str]:
    header = os.path.join(os.path.dirname(units[0].source), "moved_here.h")
    with _restoring(header, *[unit.source for unit in units]):
        parts = []
        for number, unit in enumerate(units):
            source = Path(unit.source)
            parts.append(f"#ifdef MOVED_{number}\n{source.read_text('latin-1').partition(chr(26))[0]}\n#endif\n")
            source.write_text(f'#define MOVED_{number}\n#include "{os.path.relpath(header, source.parent)}"\n')
        Path(header).write_text("".join(parts), "latin-1")
        yield header


def _trial(paths: list[str], users: list[Unit], kind: str, is_alone: bool, rng: random.Random) -> Iterator[str]:
    with _restoring(*paths):
        for path in paths:
            Path(path).write_text(edited(Path(path).read_text("latin-1"), kind, rng), "latin-1")
        workspace = Workspace()
        codes = {unit.source: _translated(unit, workspace) for unit in users}
        users = [unit for unit in users if _changed_constants(unit, codes[unit.source])]
        assert not any(codes[unit.source].errors for unit in users), "the edit broke a source"
        if not users:
            return
        sources, binaries = [unit.source for unit in users], [unit.binary for unit in users]
        verdicts = json.loads(_call("verify", "--format", "json", *sources)[1])
        yield from ["FALSE MATCH" for verdict in verdicts if verdict["status"] == "match"]
        for unit in users[:_COMPILED_ONE_BY_ONE]:
            with _restoring(unit.binary):
                yield from _judged([unit], codes, kind, "compile", unit.source, "-o", unit.binary)
        # A first build examines the whole game, which would take too long for each single unit.
        if os.path.exists(CONFIG_NAME) or not is_alone:
            with _restoring(*binaries, CONFIG_NAME):
                yield from _judged(users, codes, kind, "build", "-v", *sources)


def _judged(users: list[Unit], codes: dict[str, ObjectCode], kind: str, *command: str) -> Iterator[str]:
    before = {unit.binary: Path(unit.binary).read_bytes() for unit in users}
    status, output = _call(*command)
    for unit in users:
        code, data = codes[unit.source], Path(unit.binary).read_bytes()
        if data != before[unit.binary]:
            yield "right" if _is_right(data, code, unit.fits) else "WRONG"
        elif not status:
            yield "WRONG"
        elif re.search(rf"{re.escape(os.path.basename(unit.binary))}.*old compiler read", output):
            yield "held for its meaning"
        else:
            yield "NEEDLESS REFUSAL" if kind == ONE_VALUE and _still_tells(unit, code) else "refused"


def _is_right(data: bytes, code: ObjectCode, fits: list[Scales]) -> bool:
    """A rebuild may round in another way than the old compiler did."""
    words = read_cob(data).words
    for scales in fits:
        expected = link(code, scales).cob.words
        if len(expected) == len(words) and all(abs(one - other) <= 1 for one, other in zip(expected, words)):
            return True
    return False


def _changed_constants(unit: Unit, code: ObjectCode) -> list[str]:
    return [new for old, new in zip(unit.code.words, code.words) if old != new]


def _still_tells(unit: Unit, code: ObjectCode) -> bool:
    """A small angle tells nothing, as it is the same at each usual scale."""
    bracket = bracket_told_by(_changed_constants(unit, code)[0])
    kept = [new for old, new in zip(unit.code.words, code.words) if old == new and bracket_told_by(new) == bracket]
    first, second = [Scales(scale, scale, "truncate") for scale in USUAL_SCALES[bracket][:2]]
    return any(first.value_of(constant) != second.value_of(constant) for constant in kept)


def _translated(unit: Unit, workspace: Workspace) -> ObjectCode:
    settings = Settings(engine=unit.code.engine.name, cob_version=unit.code.draft.version)
    return translate(read_source(unit.source, workspace), settings, workspace)


def _matching_units() -> list[Unit]:
    workspace = Workspace()
    pairs = [(source, binary) for source, binary in Pairing("", workspace).pairs if source and binary]
    claims = Counter(binary for _, binary in pairs)
    units = []
    for source, binary in pairs:
        match = match_pair(source, binary, Settings(), workspace)
        is_plain = claims[binary] == 1 and workspace.binary_of(source) == binary
        if is_plain and match.fits and match.code and not match.code.errors:
            units.append(Unit(source, binary, match.code, match.fits))
    return units


def _can_edit(path: str, kind: str) -> bool:
    text = Path(path).read_text("latin-1")
    return edited(text, kind, random.Random(0)) != text


def _call(*arguments: str) -> tuple[int, str]:
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace", write_through=True)
    errors = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace", write_through=True)
    with redirect_stdout(output), redirect_stderr(errors):
        status = cobkit([*arguments, "-j1"])
    shown = output if "json" in arguments else errors
    shown.seek(0)
    return status, shown.read()


@contextmanager
def _restoring(*paths: str) -> Iterator[None]:
    saved = {path: Path(path).read_bytes() if os.path.exists(path) else None for path in paths}
    yield
    shutil.rmtree(".cobkit", ignore_errors=True)
    for path, data in saved.items():
        if data is None:
            Path(path).unlink(missing_ok=True)
        elif Path(path).read_bytes() != data:
            Path(path).write_bytes(data)


@contextmanager
def _copy_of(game: Path) -> Iterator[None]:
    folder, cache = os.getcwd(), os.environ.get(CACHE_VARIABLE)
    with tempfile.TemporaryDirectory() as scratch:
        for path in game.rglob("*"):
            if path.name.lower().endswith(_COPIED) and path.is_file() and ".cobkit" not in path.parts:
                target = Path(scratch, "game", path.relative_to(game))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        os.chdir(Path(scratch, "game"))
        os.environ[CACHE_VARIABLE] = ""
        try:
            yield
        finally:
            os.chdir(folder)
            del os.environ[CACHE_VARIABLE]
            os.environ.update({} if cache is None else {CACHE_VARIABLE: cache})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", type=Path)
    parser.add_argument("--sample", type=int, default=10_000, help="units to edit alone; by default, all")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    counts = run(arguments.game, arguments.sample, arguments.seed)
    for place, kind in dict.fromkeys(key[:2] for key in counts):
        outcomes = ", ".join(f"{count} {key[2]}" for key, count in counts.items() if key[:2] == (place, kind))
        print(f"{place:34}{kind:22}{outcomes}")
    totals: Counter[str] = Counter()
    for key, count in counts.items():
        totals[key[2]] += count
    print(", ".join(f"{count} {outcome}" for outcome, count in totals.most_common()))
    sys.exit(any(totals[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
