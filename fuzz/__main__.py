"""Fuzzes one parser after another. A fault does not end the run: the first input of each kind is kept."""

from __future__ import annotations

import argparse
import difflib
import gc
import os
import pkgutil
import subprocess
import sys
import traceback
from importlib import import_module
from pathlib import Path

_MODELS = ("game.pieces", "game.s3o", "game.threedo")
# The longest input, and the modules whose coverage guides the search. Both are small, so that runs are fast.
_PLANS = {
    "cob": (200, ("cob.reader", "cob.flow", "decompiler")),
    "bos": (
        96,
        (
            "bos.conditions",
            "bos.macros",
            "bos.preprocessor",
            "bos.program",
            "bos.mistakes",
            "compiler.control",
            "compiler.lowering",
        ),
    ),
    "listing": (256, ("asm", "cob")),
    "hpi": (400, ("archives.archive", "archives.chunks", "archives.hpi")),
    "3do": (512, _MODELS),
    "s3o": (512, _MODELS),
    "fbi": (256, ("game.tdf",)),
}


def main() -> int:
    parser = argparse.ArgumentParser("nox -s fuzz --", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(_PLANS)}; by default, all")
    parser.add_argument("--runs", type=int, default=1_000_000, help="for each target")
    parser.add_argument("--seconds", type=int, default=0, help="stop a target sooner")
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"), help="keeps the corpus and the findings")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - _PLANS.keys():
        parser.error(f"there is no target {min(unknown)}")
    folder = arguments.folder.resolve()
    if arguments.child:
        _fuzz(arguments.targets[0], folder, arguments.runs, arguments.seconds)
    # libFuzzer ends the process when it is done, so each target gets its own.
    child = [sys.executable, "-m", "fuzz", "--child", f"--runs={arguments.runs}", f"--seconds={arguments.seconds}"]
    targets = arguments.targets or _PLANS
    statuses = [subprocess.call([*child, f"--folder={folder}", target]) for target in targets]
    findings = [path for target in targets for path in sorted((folder / target / "findings").glob("*"))]
    print(*findings, f"{len(findings)} findings", sep="\n")
    return int(any(statuses) or bool(findings))


def _fuzz(name: str, folder: Path, runs: int, seconds: int) -> None:
    import atheris

    longest, watched = _PLANS[name]
    package = import_module("cobkit")
    modules = [module.name for module in pkgutil.walk_packages(package.__path__, "cobkit.")]
    prefixes = tuple(f"cobkit.{prefix}" for prefix in watched)
    for module in [module for module in sys.modules if module.startswith("cobkit")]:
        del sys.modules[module]
    unwatched = [module for module in modules if not module.startswith(prefixes) and module.count(".") > 1]
    # Tracing comparisons finds the magic numbers of a binary format. For text, a list of words costs far less.
    is_text = name in ("bos", "listing")
    with atheris.import_hook.HookManager({"cobkit"}, set(unwatched), True, trace_dataflow=not is_text):
        from fuzz.seeds import seeds, words
        from fuzz.targets import TARGETS

        starts = seeds(name)

    corpus, findings = folder / name / "corpus", folder / name / "findings"
    for made in (corpus, findings):
        made.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(starts):
        (corpus / f"seed-{number}").write_bytes(seed)
    os.chdir(folder / name)
    target = TARGETS[name]
    # Mutations rarely repeat a line, so full-sized caches would only fill the memory.
    vars(import_module("cobkit.base.limits"))["CACHE_ENTRIES"] = 10_000
    # Seeking a hint for each mistyped word would take most of the time.
    difflib.get_close_matches = lambda *_, **__: []

    def run(data: bytes) -> None:
        try:
            target(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kept = findings / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not kept.exists():
                kept.write_bytes(data)
                traceback.print_exc()

    options = {"runs": runs, "max_total_time": seconds, "max_len": longest, "timeout": 5, "rss_limit_mb": 1024}
    flags = [f"-{option}={value}" for option, value in options.items()]
    gc.freeze()
    gc.set_threshold(50_000, 100, 100)
    if is_text:
        Path("words").write_text("".join(f'"{word}"\n' for word in words(name)))
        flags.append("-dict=words")
    atheris.Setup([name, *flags, f"-artifact_prefix={findings}{os.sep}", str(corpus)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    sys.exit(main())
