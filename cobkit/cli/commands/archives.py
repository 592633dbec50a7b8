"""The `unpack` and `pack` commands."""

from __future__ import annotations

import argparse
import os

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.cli import console, options, workers
from cobkit.cli.console import WrongCall
from cobkit.fs.archives.archive import Archive, Member
from cobkit.fs.packing import Destination, Writer, members_below, pack
from cobkit.fs.paths import split_archive
from cobkit.fs.writing import write_atomically
from cobkit.generated.layouts import LAYOUTS
from cobkit.generated.profiles import ENGINES

# The engine that a suffix is packed for, unless another is chosen.
_ENGINE_BY_SUFFIX = {suffix: layout.engine for layout in LAYOUTS.values() for suffix in layout.packs}


def configure_unpack(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="archives, or folders or files in them, such as game.ufo/scripts")
    add("-o", "--output", "--target", metavar="DIR", help="by default, the archive's name without its suffix")
    add("--force", action="store_true", help="replace differing files")
    add("-l", "--list", action="store_true", help="only list the files, with their sizes")
    options.add_format(parser)


def run_unpack(arguments: argparse.Namespace) -> int:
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
            members = _extract(archive, members, Destination(folder, arguments.force), problems)
            console.say(f"Unpacked {console.count(len(members), 'file')} into {folder}")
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
    for done, member in enumerate(members, 1):
        try:
            folder.write(member.name, archive.read(member))
            written.append(member)
        except CobkitError as error:
            problems += error.diagnostics
        console.progress(done, len(members))
    return written


def _order(member: Member) -> str:
    return member.name.lower()


def configure_pack(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER -o ARCHIVE [--engine NAME]"
    kinds = "; ".join(f"{', '.join(layout.packs)} for {ENGINES[name].title}" for name, layout in LAYOUTS.items())
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="it becomes the root of the archive; an archive will do too")
    add("-o", "--output", "--target", required=True, metavar="ARCHIVE", help=kinds)
    add("--engine", choices=list(ENGINES), help="pack for this engine, whatever the suffix")


def run_pack(arguments: argparse.Namespace) -> int:
    workspace = workers.workspace()
    folder, output = options.locate(arguments.folder), arguments.output
    suffix = os.path.splitext(output)[1].lower()
    if suffix not in _ENGINE_BY_SUFFIX:
        raise WrongCall(f"the archive's name must end in one of {', '.join(_ENGINE_BY_SUFFIX)}")
    engine = arguments.engine or _ENGINE_BY_SUFFIX[suffix]
    if suffix not in LAYOUTS[engine].packs + LAYOUTS[engine].archives:
        raise WrongCall(f"{ENGINES[engine].title} does not load {suffix} files")
    if not workspace.files.is_folder(folder):
        raise refusal(folder, "there is no such folder")
    if os.path.exists(output) and os.path.exists(folder) and os.path.samefile(folder, output):
        raise refusal(output, "the result would replace its own input")
    data, count, warnings = pack(folder, _writer(engine), workspace.files, output)
    console.report([*warnings, *([] if arguments.engine else _doubts(folder, engine, output))])
    write_atomically(output, data)
    console.say(f"Packed {console.count(count, 'file')} into {output}, for {ENGINES[engine].title}")
    return 0


def _writer(engine: str) -> Writer:
    from cobkit.fs.archives.hpi_writer import WRITERS
    from cobkit.fs.archives.zips import write_zip

    return WRITERS.get(LAYOUTS[engine].hpi_version, write_zip)


def _doubts(folder: str, engine: str, output: str) -> list[Diagnostic]:
    """A warning, if the folder is a game of another engine."""
    from cobkit.game.catalog import game_around

    game = game_around(folder, workers.workspace())
    if not game or game.engine.name == engine or os.path.abspath(game.root) != os.path.abspath(folder):
        return []
    suffix = LAYOUTS[game.engine.name].packs[0]
    message = (
        f"the folder seems made for {game.engine.title}, which cannot load this archive; for that, name it {suffix}"
    )
    return [Diagnostic(WARNING, "", message, Span(output))]
