"""This module has the `where` command."""

from __future__ import annotations

import argparse
import sys

from cobkit.base.diagnostics import ERROR, NOTE, Diagnostic, Note, Span, refusal
from cobkit.base.text import decode_text
from cobkit.cli import console, games, options, workers
from cobkit.cli.console import STDIN, WrongCall
from cobkit.project.pairing import folder_of
from cobkit.project.symbolize.log import LOG_BYTES, read_log
from cobkit.project.symbolize.places import LogPlace, locate

_EXAMPLE = "tank.cob:Create at 1f"


def configure_where(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `where`."""
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="TEXT",
        help="lines of the log, or its file, or the game; by default, standard input",
    )
    add("--game", metavar="DIR", help="the game's folder or archive; by default, the working folder")
    options.add_source_settings(parser)
    options.add_format(parser)


def run_where(arguments: argparse.Namespace) -> int:
    """Prints the line of source behind each script error in a log."""
    workspace = workers.workspace()
    files = workspace.files
    folders = [word for word in arguments.paths if files.is_folder(word)]
    logs = [word for word in arguments.paths if word not in folders and files.is_file(word)]
    words = " ".join(word for word in arguments.paths if word not in folders and word not in logs)
    if words and not read_log(words):
        raise WrongCall(f"'{words}' is no file, and names no place such as '{_EXAMPLE}'")
    texts = [words, *[decode_text(files.read(log, LOG_BYTES), log) for log in logs]] if words or logs else [_piped()]
    game = options.locate(arguments.game) if arguments.game else folders[0] if folders else games.default_game()
    home = workspace.home(folder_of(game, workspace))
    places = locate(read_log("\n".join(texts)), home, options.settings_of(arguments), workspace)
    if arguments.format == "json":
        console.out_json([_record(place) for place in places])
    else:
        console.out("".join([f"{_diagnostic(place)}\n" for place in places]))
        if not places:
            console.say("The log names no place in a script")
    return int(any(place.span is None for place in places))


def _piped() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise WrongCall(f"give a line of the log, such as '{_EXAMPLE}', or pipe the log in")
    chunks: list[bytes] = []
    while chunk := sys.stdin.buffer.read(1 << 20):
        chunks.append(chunk)
        if len(chunks) > LOG_BYTES >> 20:
            raise refusal(STDIN, f"the log is larger than the limit of {LOG_BYTES >> 20} MB")
    return decode_text(b"".join(chunks), STDIN)


def _diagnostic(place: LogPlace) -> Diagnostic:
    entry = place.entry
    if place.span is None:
        return Diagnostic(ERROR, "", place.remark, Span(entry.binary))
    text = entry.message
    if entry.position is not None:
        position = f"{entry.script} at {entry.position:x}"
        text = f"{text} in {position}" if text else position
    if place.times > 1:
        text += f" ({place.times} times)"
    return Diagnostic(NOTE, "", text, place.span, (Note(Span(), place.remark),) if place.remark else ())


def _record(place: LogPlace) -> dict[str, object]:
    entry, span = place.entry, place.span or Span()
    return {
        "binary": entry.binary or None,
        "script": entry.script or None,
        "position": entry.position,
        "unit": entry.unit or None,
        "message": entry.message,
        "times": place.times,
        "path": span.path or None,
        "line": span.line or None,
        "column": span.column or None,
        "text": span.text.strip() or None,
        "remark": place.remark or None,
    }
