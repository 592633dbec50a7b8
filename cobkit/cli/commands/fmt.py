"""This is the `fmt` command."""

from __future__ import annotations

import argparse
import os
from functools import partial
from typing import NamedTuple

from cobkit.base.diagnostics import CobkitError, Diagnostic, refusal
from cobkit.cli import console, options, workers
from cobkit.formatter.formatting import SUFFIXES, format_bytes
from cobkit.fs.paths import ancestors
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.fs.writing import write_atomically


class _FormatResult(NamedTuple):
    path: str
    differs: bool = False
    diff: str = ""
    errors: tuple[Diagnostic, ...] = ()


def configure_fmt(parser: argparse.ArgumentParser) -> None:
    """Adds the command's options."""
    options.add_paths(parser, ".bos and .h files, or folders to search; with none or '-', standard input and output")
    options.add_format(parser)
    parser.add_argument("--check", action="store_true", help="write nothing; exit with 1 if a file would change")
    parser.add_argument("--diff", action="store_true", help="as --check, and show the changes")


def run_fmt(arguments: argparse.Namespace) -> int:
    """Formats files or standard input, and returns the exit status."""
    writes = not (arguments.check or arguments.diff)
    mistakes: list[Diagnostic] = []
    if arguments.paths in ([], ["-"]):
        old = console.read_stdin()
        new = format_bytes(old, console.STDIN)
        if writes:
            console.out(new)
            return 0
        results = [_compare(console.STDIN, old, new, arguments.diff)]
    else:
        named = options.expand(arguments.paths)
        paths, mistakes = options.files_in(named, *SUFFIXES)
        paths = _without_foreign_headers(paths, named)
        results = workers.run_all(partial(_format, writes, arguments.diff), paths, arguments.jobs)
    errors = [*mistakes, *[error for result in results for error in result.errors]]
    console.report(errors)
    if arguments.format == "json":
        console.out_json([_record(result, arguments.diff) for result in results])
    else:
        _print(results, writes)
    return int(bool(errors) or (not writes and any(result.differs for result in results)))


def _without_foreign_headers(paths: list[str], named: list[str]) -> list[str]:
    """A header that lies neither near a source nor in `scripts` may well be C, so it has to be named."""
    homes = {os.path.dirname(os.path.abspath(path)) for path in paths if path.lower().endswith(".bos")}

    def is_ours(path: str) -> bool:
        above = ancestors(os.path.dirname(os.path.abspath(path)))
        return any(folder in homes or os.path.basename(folder).lower() == SCRIPTS_FOLDER for folder in above)

    wanted = set(named)
    for path in paths:
        if path in wanted or is_ours(path):
            wanted.add(path)
        else:
            console.say(f"{path}: skipped, as no .bos file lies beside or above it; name it to format it")
    return [path for path in paths if path in wanted]


def _format(writes: bool, with_diff: bool, path: str) -> _FormatResult:
    try:
        old = workers.workspace().files.read(path)
        if not path.lower().endswith(SUFFIXES):
            raise refusal(path, f"only {' and '.join(SUFFIXES)} files are formatted; pipe in BOS that has another name")
        new = format_bytes(old, path)
        if writes and new != old:
            write_atomically(path, new)
    except CobkitError as error:
        return _FormatResult(path, errors=error.diagnostics)
    return _compare(path, old, new, with_diff)


def _compare(path: str, old: bytes, new: bytes, with_diff: bool) -> _FormatResult:
    if old == new or not with_diff:
        return _FormatResult(path, old != new)
    from cobkit.formatter.changes import diff_text

    return _FormatResult(path, True, diff_text(old, new, path))


def _record(result: _FormatResult, with_diff: bool) -> dict[str, object]:
    error = result.errors[0].message if result.errors else None
    return {
        "path": result.path,
        "changed": result.differs,
        "error": error,
        **({"diff": result.diff} if with_diff else {}),
    }


def _print(results: list[_FormatResult], writes: bool) -> None:
    verb = "formatted" if writes else "would change"
    changed = [result for result in results if result.differs]
    for result in changed:
        if result.diff:
            console.out(result.diff)
        else:
            console.say(f"{result.path}: {verb}")
    failed = sum(bool(result.errors) for result in results)
    tally = f"{len(changed)} {verb}, {len(results) - len(changed) - failed} unchanged"
    if failed:
        tally += f", {failed} failed"
    console.say(f"{console.count(len(results), 'file')}: {tally}")
