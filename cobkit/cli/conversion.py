"""What the converters share: which files are read, where results go, and what may be replaced."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Span, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cli.console import STDIN, WrongCall
from cobkit.fs.outputs import is_other_work, store
from cobkit.fs.paths import check_within, split_archive, with_suffix

_READERS = {".bos": "'cobkit compile'", ".coba": "'cobkit assemble'", ".cob": "'cobkit decompile' or 'disassemble'"}


class Input(NamedTuple):
    path: str
    target: str | None = None
    """None for standard output."""
    is_named: bool = False
    """The user named the target itself, so it may be replaced."""
    piped: bytes | None = None
    folder: str | None = None
    """That a target which was not named must stay in."""

    def read(self) -> bytes:
        return workers.workspace().files.read(self.path) if self.piped is None else self.piped

    def settings(self, chosen: Settings) -> Settings:
        return workers.workspace().settings_for(self.path, chosen)


class Product(NamedTuple):
    data: bytes
    warnings: tuple[Diagnostic, ...] = ()
    included: tuple[str, ...] = ()


class Converter(NamedTuple):
    verb: str
    reads: str
    writes: str
    job: Callable[[Input], Product]


class _Outcome(NamedTuple):
    has_failed: bool
    diagnostics: tuple[Diagnostic, ...]
    included: tuple[str, ...] = ()


def add_conversion_options(parser: argparse.ArgumentParser, suffix: str) -> None:
    options.add_paths(parser, f"{suffix} files, or folders or archives to search for them")
    add = parser.add_argument
    add("-o", "--output", "--target", metavar="OUT", help="a file or a folder; by default, standard output")
    add("--stream", action="store_true", help="read standard input")
    add("--force", action="store_true", help="replace differing files that were not named with -o")


def convert(converter: Converter, arguments: argparse.Namespace) -> int:
    paths = options.expand(arguments.paths)
    output = None if arguments.output == "-" else _spelled_as_input(arguments.output, paths)
    job = partial(_convert, converter, arguments.force)
    if arguments.stream and paths not in ([], ["-"]):
        raise WrongCall("--stream reads standard input, so it takes no path")
    if len(paths) <= 1 and not any(map(workers.workspace().files.is_folder, paths)):
        item = _single(paths[0] if paths else "-", output, converter.writes)
        outcome = job(item)
        console.report(outcome.diagnostics)
        if item.target and not outcome.has_failed:
            console.say(f"Wrote {item.target}")
        return int(outcome.has_failed)
    if not output or os.path.isfile(output):
        if len(paths) == 2 and paths[1].lower().endswith(converter.writes) and not output:
            raise WrongCall(f"to name the result, write: -o {paths[1]}")
        raise WrongCall("a folder, or more than one file, needs a folder for the results: -o DIR")

    mistakes: list[Diagnostic] = []
    items = list(_many(paths, output, converter, mistakes))
    outcomes = workers.run_all(job, items, arguments.jobs)
    # A .bos that only makes sense inside another is a header by another name.
    included = {path for outcome in outcomes for path in outcome.included}
    outcomes = [o for item, o in zip(items, outcomes, strict=True) if not (o.has_failed and item.path in included)]
    found = {(d.span, d.message): d for outcome in outcomes for d in outcome.diagnostics}
    console.report([*mistakes, *found.values()])
    done = sum(not outcome.has_failed for outcome in outcomes)
    failed = len(outcomes) - done + len(mistakes)
    console.say(
        f"{converter.verb.capitalize()} {console.count(done, 'file')} into {output}"
        + f"; {failed} failed" * bool(failed)
    )
    return int(bool(failed))


def _spelled_as_input(output: str | None, paths: list[str]) -> str | None:
    """Inputs are found in any letter case, so `scripts -o scripts` must mean one folder, whatever its case."""
    if not output or os.path.exists(output):
        return output
    folders = [folder for path in paths for folder in (path, os.path.dirname(path)) if folder]
    return next((f for f in folders if os.path.abspath(f).lower() == os.path.abspath(output).lower()), output)


def _single(path: str, output: str | None, suffix: str) -> Input:
    piped = console.read_stdin() if path == "-" else None
    is_folder = bool(output and (os.path.isdir(output) or output.endswith(("/", os.sep))))
    goes_to_terminal = not output and suffix == ".cob" and sys.stdout.isatty()
    if not is_folder and not goes_to_terminal:
        return Input(path if piped is None else STDIN, output, True, piped)
    if piped is not None:
        raise WrongCall("name the file to write with -o")
    folder = output or os.path.dirname(path)
    return Input(path, _target(folder, os.path.basename(path), suffix), folder=folder)


def _many(paths: list[str], output: str, converter: Converter, mistakes: list[Diagnostic]) -> Iterator[Input]:
    files = workers.workspace().files
    claimed: dict[str, str] = {}
    for path in dict.fromkeys(paths):
        is_folder = files.is_folder(path)
        found, empty = options.files_in([path], converter.reads)
        mistakes += empty
        for source in found:
            relative = _below(path, source) if is_folder else os.path.basename(source)
            target = _target(output, relative, converter.writes)
            # Names that differ only in case get files of their own only where the disk keeps them apart too.
            first = claimed.setdefault(target.lower(), source)
            if first == source:
                yield Input(source, target, folder=output)
            elif first.lower() == source.lower():
                yield Input(source, os.path.join(output, with_suffix(relative, converter.writes)), folder=output)
            else:
                mistakes.append(Diagnostic(ERROR, "", f"{first} is also to be written to {target}", Span(source)))


def _below(folder: str, path: str) -> str:
    """The archives of a folder add no level to its tree."""
    inner = "" if split_archive(folder)[0] else split_archive(path)[1]
    return inner or path[len(os.path.join(folder, "")) :]


def _target(folder: str, relative: str, suffix: str) -> str:
    """An existing file keeps its letter case."""
    relative = with_suffix(relative, suffix)
    return workers.workspace().files.find(folder, relative) or os.path.join(folder, relative)


def _convert(converter: Converter, force: bool, item: Input) -> _Outcome:
    product = Product(b"")
    try:
        product = converter.job(item)
        if item.target is None:
            console.out(product.data)
        else:
            may_replace = force or (item.is_named and not _is_work(item.target, converter, product))
            _store(item, item.target, product.data, may_replace)
    except CobkitError as error:
        hint = [] if product.data else _wrong_kind(converter, item)
        placed = [d if d.span.path else d._replace(span=Span(item.path)) for d in error.diagnostics]
        return _Outcome(True, (*product.warnings, *(hint or placed)), product.included)
    return _Outcome(False, product.warnings, product.included)


def _is_work(target: str, converter: Converter, product: Product) -> bool:
    """Hand-written source is worth more than anything that a tool can write again."""
    is_included = os.path.abspath(target) in map(os.path.abspath, product.included)
    return is_included or target.lower().endswith(".bos") or is_other_work(target, converter.writes)


def _wrong_kind(converter: Converter, item: Input) -> list[Diagnostic]:
    """Where the name of a file that could not be read suggests another command."""
    suffix = os.path.splitext(item.path)[1].lower()
    if suffix == converter.reads or suffix not in _READERS or not workers.workspace().files.is_file(item.path):
        return []
    message = f"this command reads {converter.reads} files; for a {suffix} file, use {_READERS[suffix]}"
    return [Diagnostic(ERROR, "", message, Span(item.path))]


def _store(item: Input, target: str, data: bytes, may_replace: bool) -> None:
    is_taken = os.path.lexists(target)
    if is_taken and item.piped is None and os.path.isfile(target):
        read = split_archive(item.path)[0] or item.path
        if os.path.exists(read) and os.path.samefile(read, target):
            raise refusal(target, "the result would replace its own input")
    if item.folder is not None:
        # Following links is slow beside writing a small file, so each folder is asked about once.
        is_link = is_taken and os.path.islink(target)
        if is_link or not workers.workspace().is_within(os.path.dirname(target), item.folder):
            check_within(target, item.folder)
    store(target, data, may_replace)
