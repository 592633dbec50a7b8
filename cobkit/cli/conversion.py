"""This module has what the converters share: which files are read, where results go, and what may be replaced."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Span, refusal
from cobkit.base.file_kinds import refuse_other_kind
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cli.console import STDIN, WrongCall
from cobkit.fs.outputs import OWN_FOLDER, is_other_work, store, write_with_backup
from cobkit.fs.paths import check_within, is_link, same_file, same_path, split_archive, with_suffix
from cobkit.fs.writing import write_atomically, write_new

if TYPE_CHECKING:
    from cobkit.compiler.scales.records import BuildRecord

_READERS = {".bos": "'cobkit compile'", ".coba": "'cobkit assemble'", ".cob": "'cobkit decompile' or 'disassemble'"}


class Input(NamedTuple):
    """An input is one file to convert, with the place for its result."""

    path: str
    target: str | None = None
    """It is None for standard output."""
    is_named: bool = False
    """The user named the target itself, so it may be replaced."""
    piped: bytes | None = None
    folder: str | None = None
    """A target that was not named must stay in this folder."""
    was_found: bool = False
    """It was found in a folder, and the user did not name it."""

    def read(self) -> bytes:
        """Returns the bytes of the file."""
        return workers.workspace().files.read(self.path) if self.piped is None else self.piped

    def settings(self, chosen: Settings) -> Settings:
        """Returns the chosen settings, completed by the game around the file."""
        return workers.workspace().settings_for(self.path, chosen)


class Product(NamedTuple):
    """A product is the result of converting one file."""

    data: bytes
    warnings: tuple[Diagnostic, ...] = ()
    included: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()
    """These faults of an old compiler are in the file that it replaces."""
    records: tuple[tuple[str, BuildRecord], ...] = ()
    """These are to be saved, by the path of the binary, once it is written."""
    needs_backup: bool = True
    """It is false if cobkit itself built the file that it replaces."""


class Converter(NamedTuple):
    """A converter turns files with one suffix into files with another."""

    verb: str
    reads: str
    writes: str
    job: Callable[[Input], Product]


class _Outcome(NamedTuple):
    has_failed: bool
    diagnostics: tuple[Diagnostic, ...]
    product: Product
    """This is without its data."""
    backup: str | None = None


_UNEVENTFUL = _Outcome(False, (), Product(b""))
"""Most files end so, and one object for all of them goes quickly from a worker to the parent."""


def add_conversion_options(parser: argparse.ArgumentParser, suffix: str) -> None:
    """Adds the options that every converter has."""
    options.add_paths(parser, f"{suffix} files, or folders or archives to search for them")
    add = parser.add_argument
    add("-o", "--output", "--target", metavar="OUT", help="a file or a folder; by default, standard output")
    add("--stream", action="store_true", help="read standard input")
    add("--force", action="store_true", help="replace differing files that were not named with -o, and held ones")


def convert(converter: Converter, arguments: argparse.Namespace) -> int:
    """Converts the files that the command line names, and returns the exit status."""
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
            kept = f"; the old one is {outcome.backup}" if outcome.backup else ""
            console.say(f"Wrote {item.target}{kept}")
        _finish([outcome])
        return int(outcome.has_failed)
    if not output or os.path.isfile(output):
        if len(paths) == 2 and paths[1].lower().endswith(converter.writes) and not output:
            raise WrongCall(f"to name the result, write: -o {paths[1]}")
        raise WrongCall("a folder, or more than one file, needs a folder for the results: -o DIR")

    mistakes: list[Diagnostic] = []
    items = list(_many(paths, output, converter, mistakes))
    outcomes = workers.run_all(job, items, arguments.jobs)
    # A .bos that only makes sense inside another is a header by another name.
    included = {path for outcome in outcomes for path in outcome.product.included}
    headers = [item.path for item, outcome in zip(items, outcomes) if outcome.has_failed and item.path in included]
    outcomes = [outcome for item, outcome in zip(items, outcomes) if item.path not in headers]
    found = {(d.span, d.message): d for outcome in outcomes for d in outcome.diagnostics}
    console.report([*mistakes, *found.values()])
    done = sum(not outcome.has_failed for outcome in outcomes)
    failed = len(outcomes) - done + len(mistakes)
    for header in headers:
        console.say(f"Left out {header}: it is a header, which another source includes")
    _finish(outcomes)
    parts = [f"{converter.verb.capitalize()} {console.count(done, 'file')} into {output}"]
    if failed:
        parts.append(f"{failed} failed")
    if backups := [outcome.backup for outcome in outcomes if outcome.backup]:
        parts.append(f"the old ones are in {backup_folders(backups)}")
    console.say("; ".join(parts))
    return int(bool(failed))


def backup_folders(backups: list[str]) -> str:
    """Returns the names of the folders that some backups lie in."""
    homes = sorted({backup.rpartition(OWN_FOLDER + os.sep)[0] for backup in backups})
    return " and ".join(os.path.join(home, OWN_FOLDER, "backups") for home in homes)


def mended_lines(kinds: list[str]) -> list[str]:
    """Returns the one line that counts the units in which each fault of an old compiler was mended, if any was."""
    counts = [f"{kind} in {console.count(kinds.count(kind), 'unit')}" for kind in sorted(set(kinds))]
    return [f"Mended what old compilers left: {', '.join(counts)}"] if counts else []


def _finish(outcomes: list[_Outcome]) -> None:
    products = [outcome.product for outcome in outcomes if not outcome.has_failed]
    for line in mended_lines([kind for product in products for kind in product.mended]):
        console.say(line)
    if records := dict(record for product in products for record in product.records):
        from cobkit.compiler.scales.records import save_records

        save_records(records, workers.workspace())


def _spelled_as_input(output: str | None, paths: list[str]) -> str | None:
    """Inputs are found in any letter case, so `scripts -o scripts` must mean one folder, whatever its case."""
    if not output or os.path.exists(output):
        return output
    folders = [folder for path in paths for folder in (path, os.path.dirname(path)) if folder]
    return next((f for f in folders if same_path(f, output)), output)


def _single(path: str, output: str | None, suffix: str) -> Input:
    piped = console.read_stdin() if path == "-" else None
    is_folder = bool(output and (os.path.isdir(output) or output.endswith(("/", os.sep))))
    goes_to_terminal = not output and suffix == ".cob" and console.is_terminal(sys.stdout)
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
        # The archives of a folder add no level to its tree.
        start, is_archive = len(os.path.join(path, "")), bool(split_archive(path)[0])
        for source in found:
            if is_folder:
                relative = ("" if is_archive else split_archive(source)[1]) or source[start:]
            else:
                relative = os.path.basename(source)
            target = _target(output, relative, converter.writes)
            # Names that differ only in case get files of their own only where the disk keeps them apart too.
            first = claimed.setdefault(target.lower(), source)
            if first == source:
                yield Input(source, target, folder=output, was_found=is_folder)
            elif first.lower() == source.lower():
                target = os.path.join(output, with_suffix(relative, converter.writes))
                yield Input(source, target, folder=output, was_found=is_folder)
            else:
                mistakes.append(Diagnostic(ERROR, "", f"{first} is also to be written to {target}", Span(source)))


def _target(folder: str, relative: str, suffix: str) -> str:
    """An existing file keeps its letter case."""
    relative = with_suffix(relative, suffix)
    return workers.workspace().files.find(folder, relative) or os.path.join(folder, relative)


def _convert(converter: Converter, force: bool, item: Input) -> _Outcome:
    product = _UNEVENTFUL.product
    backup = None
    try:
        refuse_other_kind(item.path)
        product = converter.job(item)
        if item.target is None:
            console.out(product.data)
        else:
            may_replace = force or (item.is_named and not _is_work(item.target, converter, product))
            backup = _store(item, item.target, product, may_replace, force)
    except CobkitError as error:
        hint = [] if product.data else _wrong_kind(converter, item)
        placed = [d if d.span.path else d._replace(span=Span(item.path)) for d in error.diagnostics]
        return _Outcome(True, (*product.warnings, *(hint or placed)), Product(b"", included=product.included))
    if not backup and product[1:] == _UNEVENTFUL.product[1:]:
        return _UNEVENTFUL
    return _Outcome(False, product.warnings, product._replace(data=b"", warnings=()), backup)


def _is_work(target: str, converter: Converter, product: Product) -> bool:
    """Hand-written source is worth more than anything that a tool can write again."""
    is_included = any(same_path(target, header) for header in product.included)
    return is_included or target.lower().endswith(".bos") or is_other_work(target, converter.writes)


def _wrong_kind(converter: Converter, item: Input) -> list[Diagnostic]:
    """Returns a plainer error for a file that failed, if its suffix shows that it is not for this command."""
    suffix = os.path.splitext(item.path)[1].lower()
    if suffix == converter.reads or suffix not in _READERS or not workers.workspace().files.is_file(item.path):
        return []
    message = f"this command reads {converter.reads} files; for a {suffix} file, use {_READERS[suffix]}"
    return [Diagnostic(ERROR, "", message, Span(item.path))]


def _may_be_unique(item: Input, target: str) -> bool:
    """Tells whether a file deserves a backup. A result in a folder outside any game, replaced by force, does not."""
    workspace, folder = workers.workspace(), os.path.dirname(target)
    is_in_game = workspace.config_path(folder) or workspace.surroundings(folder).game is not None
    is_in_place = same_path(folder, os.path.dirname(item.path))
    return bool(item.is_named or is_in_game or is_in_place or target.lower().endswith(".bos"))


def _store(item: Input, target: str, product: Product, may_replace: bool, force: bool) -> str | None:
    """Writes a result, and returns the backup of the file that it replaced, if one was made."""
    workspace, folder = workers.workspace(), os.path.dirname(target)
    is_unlisted = item.folder is not None and workspace.files.entry(folder, os.path.basename(target)) is None
    if is_unlisted and workspace.is_within(folder, item.folder) and write_new(target, product.data):
        return None
    is_taken = os.path.lexists(target)
    is_file = is_taken and os.path.isfile(target)
    if is_file and item.piped is None and same_file(split_archive(item.path)[0] or item.path, target):
        raise refusal(target, "the result would replace its own input")
    if item.folder is not None:
        # Following links is slow beside writing a small file, so each folder is asked about once.
        if (is_taken and is_link(target)) or not workspace.is_within(folder, item.folder):
            check_within(target, item.folder)
    if not is_taken:
        write_atomically(target, product.data, is_new=True)
        return None
    if not (is_file and may_replace and product.needs_backup and _may_be_unique(item, target)):
        store(target, product.data, may_replace)
        return None
    if not force and target.lower().endswith(".cob") and (config := workspace.config(folder)):
        from zlib import crc32

        old = workspace.files.read(target)
        if old != product.data and config.hold(target, f"{crc32(old):08x}"):
            message = f"{config.path} holds it, as it may have the only copy of a fix; --force replaces it"
            raise refusal(target, message)
    return write_with_backup(target, product.data, workspace.home(folder))
