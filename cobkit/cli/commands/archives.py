"""This module is the `unpack` and `pack` commands."""

from __future__ import annotations

import argparse
import os

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.base.engines import without_forks
from cobkit.cli import console, options, workers
from cobkit.cli.console import WrongCall
from cobkit.fs.archives.archive import Archive, Member
from cobkit.fs.outputs import OWN_FOLDER, write_with_backup
from cobkit.fs.packing import ArchiveWriter, list_folder, losses, pack, some_of
from cobkit.fs.paths import path_key, same_file, same_path, split_archive
from cobkit.fs.unpacking import Destination, members_below
from cobkit.fs.wildcards import path_matches
from cobkit.fs.writing import write_atomically
from cobkit.generated.layouts import LAYOUTS
from cobkit.generated.profiles import ENGINES


def configure_unpack(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `unpack`."""
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="archives, or folders or files in them, such as game.ufo/scripts")
    add("-o", "--output", "--target", metavar="DIR", help="by default, the archive's name without its suffix")
    add("--force", action="store_true", help="replace differing files, and keep backups")
    add("-l", "--list", action="store_true", help="only list the files, with their sizes")
    options.add_format(parser)


def run_unpack(arguments: argparse.Namespace) -> int:
    """Runs `unpack`, and returns its exit status."""
    if not arguments.paths:
        raise WrongCall("name an archive")
    if arguments.output and os.path.isfile(arguments.output):
        raise WrongCall(f"-o {arguments.output}: that is a file, not a folder")
    problems: list[Diagnostic] = []
    records: list[dict[str, object]] = []
    for path in options.expand(arguments.paths):
        try:
            archive, members = _chosen(path)
        except CobkitError as error:
            problems += error.diagnostics
            continue
        if len(members) == len(archive.members):
            problems += archive.left_out
        if not arguments.list:
            folder = arguments.output or os.path.splitext(os.path.basename(archive.path))[0]
            destination = Destination(folder, arguments.force)
            members = _extract(archive, members, destination, problems)
            console.say(f"Unpacked {console.count(len(members), 'file')} into {folder}")
            if backups := destination.backups:
                place = backups[0] if len(backups) == 1 else os.path.join(folder, OWN_FOLDER, "backups")
                console.say(f"Replaced {console.count(len(backups), 'file')}; the old bytes are kept in {place}")
        records += [{"archive": archive.path, "path": m.name, "size": m.size} for m in sorted(members, key=_order)]
    if arguments.format == "json":
        console.out_json(records)
    elif arguments.list:
        console.out_lines(f"{record['size']:>10}  {record['path']}" for record in records)
    console.report(problems)
    return int(any(problem.severity == ERROR for problem in problems))


def _chosen(path: str) -> tuple[Archive, list[Member]]:
    files = workers.workspace().files
    if os.path.isdir(path):
        raise refusal(path, "this is a folder, not an archive")
    # An archive is known by its first bytes here, so its suffix does not matter.
    outer, inner = split_archive(path)
    archive = files.archive(outer or path)
    return archive, members_below(archive, inner)


def _extract(archive: Archive, members: list[Member], folder: Destination, problems: list[Diagnostic]) -> list[Member]:
    written = []
    show = console.progress_bar(len(members))
    for done, member in enumerate(members, 1):
        try:
            folder.write(member.name, archive.read(member))
            written.append(member)
        except CobkitError as error:
            problems += error.diagnostics
        show(done)
    return written


def _order(member: Member) -> str:
    return member.name.lower()


def configure_pack(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `pack`."""
    parser.usage = "%(prog)s FOLDER -o ARCHIVE [options]"
    kinds = "; ".join(f"{', '.join(LAYOUTS[one.name].packs)} for {one.title}" for one in without_forks(LAYOUTS))
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="it becomes the root of the archive; an archive will do too")
    add("-o", "--output", "--target", required=True, metavar="ARCHIVE", help=kinds)
    add("--engine", choices=list(ENGINES), help="pack for this engine, whatever the suffix")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="leave out such files, as in '*.bos'")
    add("--unit", action="append", default=[], metavar="NAME", help="take only this unit, with what it needs")
    add("--force", action="store_true", help="pack binaries that were not built from their sources")
    options.add_base(parser)


def run_pack(arguments: argparse.Namespace) -> int:
    """Runs `pack`, and returns its exit status."""
    workspace = workers.workspace()
    folder, output = options.locate(arguments.folder), arguments.output
    engine = _engine_for(output, arguments.engine)
    if not workspace.files.is_folder(folder):
        raise refusal(folder, "there is no such folder")
    if same_file(split_archive(folder)[0] or folder, output):
        raise refusal(output, "the result would replace its own input")
    paths, notes = _files_to_pack(folder, arguments)
    if not arguments.force and os.path.isdir(folder):
        notes += _unbuilt(folder, paths, is_whole=not arguments.unit)
    if not paths or any(note.severity == ERROR for note in notes):
        raise CobkitError(*notes) if notes else refusal(folder, "there is no file here")
    hpi_version = LAYOUTS[engine].hpi_version
    data = pack(paths, _writer(hpi_version), workspace.files, folder)
    notes += [] if arguments.engine else _doubts(folder, engine, output)
    if lost := losses(output, paths, hpi_version):
        backup = write_with_backup(output, data)
        notes.append(Diagnostic(WARNING, "", f"{'; '.join(lost)}; the old file is kept as {backup}", Span(output)))
    else:
        write_atomically(output, data)
    console.report(notes)
    console.say(f"Packed {console.count(len(paths), 'file')} into {output}, for {ENGINES[engine].title}")
    return 0


def _engine_for(output: str, chosen: str | None) -> str:
    by_suffix = {suffix: one.name for one in reversed(without_forks(LAYOUTS)) for suffix in LAYOUTS[one.name].packs}
    suffix = os.path.splitext(output)[1].lower()
    if suffix not in by_suffix:
        raise WrongCall(f"the archive's name must end in one of {', '.join(sorted(by_suffix))}")
    engine = chosen or by_suffix[suffix]
    if suffix not in LAYOUTS[engine].packs + LAYOUTS[engine].archives:
        raise WrongCall(f"{ENGINES[engine].title} does not load {suffix} files")
    return engine


def _files_to_pack(folder: str, arguments: argparse.Namespace) -> tuple[dict[str, str], list[Diagnostic]]:
    workspace = workers.workspace()
    config = workspace.config(folder)
    excluded = [*arguments.exclude, *(config.pack_exclude if config else ())]
    if arguments.unit:
        paths, notes = _files_of_units(folder, arguments.unit)
        return {name: path for name, path in paths.items() if not any(path_matches(name, p) for p in excluded)}, notes
    paths, notes, used = list_folder(folder, workspace.files, arguments.output, excluded)
    for pattern in dict.fromkeys(excluded):
        if pattern not in used:
            notes.append(Diagnostic(WARNING, "", f"there is no '{pattern}' here to leave out", Span(folder)))
    archive, inner = split_archive(folder)
    if archive and not inner:
        notes += [note._replace(severity=WARNING) for note in workspace.files.archive(archive).left_out]
    return paths, notes


def _files_of_units(folder: str, names: list[str]) -> tuple[dict[str, str], list[Diagnostic]]:
    from cobkit.game.catalog import game_around
    from cobkit.game.needs import files_of_unit

    game = game_around(folder, workers.workspace())
    if game is None:
        raise refusal(folder, "there are no unit definitions here, so --unit cannot be used")
    paths: dict[str, str] = {}
    notes: list[Diagnostic] = []
    for name in names:
        unit = game.named_unit(name)
        paths |= files_of_unit(game, unit)
        notes += game.unknown_for(unit.script_path) if unit.script_path else []
        for kind, named, path in ("script", unit.script, unit.script_path), ("model", unit.model, unit.model_path):
            if path is None:
                notes.append(Diagnostic(WARNING, "", f"the {kind} '{named}' is missing, and is not packed", unit.span))
    return paths, notes


def _unbuilt(folder: str, paths: dict[str, str], is_whole: bool) -> list[Diagnostic]:
    """Returns an error if stale binaries would be packed, and a warning if sources have no binary yet."""
    from cobkit.project.build.driver import stale_binaries

    failed = stale_binaries(folder, workers.workspace())
    packed = set(map(path_key, paths.values()))
    stale = [binary for binary in failed if path_key(binary) in packed]
    missing = [binary for binary in failed if is_whole and not os.path.exists(binary)]
    notes = []
    if stale:
        message = (
            f"these binaries are not what their sources build: {some_of(stale)}; "
            f"run 'cobkit build {folder}' first, or give --force to pack them as they are"
        )
        notes.append(Diagnostic(ERROR, "", message, Span(folder)))
    if missing:
        notes.append(Diagnostic(WARNING, "", f"these binaries have not been built: {some_of(missing)}", Span(folder)))
    return notes


def _writer(hpi_version: int) -> ArchiveWriter:
    from cobkit.fs.archives.hpi_writer import WRITERS
    from cobkit.fs.archives.zips import write_zip

    return WRITERS.get(hpi_version, write_zip)


def _doubts(folder: str, engine: str, output: str) -> list[Diagnostic]:
    """Returns a warning if the folder is a game whose engine needs another format."""
    from cobkit.game.catalog import game_around

    game = game_around(folder, workers.workspace())
    if not game or game.layout.hpi_version == LAYOUTS[engine].hpi_version or not same_path(game.root, folder):
        return []
    message = f"the folder seems made for {game.engine.title}, which cannot load this archive"
    return [Diagnostic(WARNING, "", f"{message}; for that, name it {game.layout.packs[0]}", Span(output))]
