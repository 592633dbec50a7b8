"""This module is the `view` command."""

from __future__ import annotations

import argparse
import gc
import threading
import webbrowser
from contextlib import suppress

from cobkit.base.diagnostics import ERROR, CobkitError, did_you_mean
from cobkit.cli import console, options, workers
from cobkit.cob.directives import parse_count
from cobkit.fs.files import Files
from cobkit.sim.discovery import UnitRef, find_units
from cobkit.sim.unused_options import unused_options
from cobkit.viewer.server import ViewServer
from cobkit.viewer.studio import Studio
from cobkit.workspace import Workspace

_LAST_PORT = 65535


def configure_view(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `view`."""
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a script, a folder or a game; by default, the game in use")
    options.add_source_settings(parser)
    options.add_base(parser)
    add("--unit", metavar="NAME", help="open this unit of a game, or of those that share a script")
    add("--port", type=options.checked(parse_count), default=0, metavar="N", help="by default, any free port")
    add("--no-browser", action="store_true", help="only print the address")


def run_view(arguments: argparse.Namespace) -> int:
    """Runs `view` until Ctrl-C, and returns its exit status."""
    if arguments.port > _LAST_PORT:
        raise console.WrongCall(f"--port takes a number up to {_LAST_PORT}")
    paths = options.expand(arguments.paths) or [options.default_path()]
    refs = _units(paths, arguments.unit)
    settings = options.settings_of(arguments)
    # Only a binary that the user names is run in the place of its source.
    console.report(unused_options(settings, [ref.path for ref in refs if ref.path in paths]))
    studio = Studio(refs, _first(refs, arguments.unit), settings, _new_workspace, paths)
    try:
        server = ViewServer(studio, arguments.port)
    except OSError as error:
        raise console.WrongCall(f"cannot listen on port {arguments.port}: {error.strerror}") from None
    # Other commands end too soon to need the collector, and each replay leaves cycles behind.
    gc.set_threshold(100_000)
    with server, suppress(KeyboardInterrupt):
        console.out_lines([server.address])
        console.say("Open this address in a browser. It follows your files as you save them. Ctrl-C ends it.")
        if not arguments.no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()
    return 0


def _units(paths: list[str], name: str | None) -> list[UnitRef]:
    workspace = workers.workspace()
    files = [path for path in paths if not workspace.files.is_folder(path)]
    for path in files:
        workspace.files.read(path)
    found = find_units([path for path in paths if path not in files], workspace)
    refs = [*[UnitRef(path, name) for path in files], *found.units]
    if not refs and found.problems:
        raise CobkitError(*[problem._replace(severity=ERROR) for problem in found.problems])
    if not refs:
        raise console.WrongCall("there is no unit here that cobkit can run")
    return refs


def _first(refs: list[UnitRef], name: str | None) -> int | None:
    if name is None:
        return 0 if len(refs) == 1 else None
    names = [(ref.unit or "").lower() for ref in refs]
    if name.lower() not in names:
        raise console.WrongCall(f"there is no unit '{name}' here{did_you_mean(name, names)}")
    return names.index(name.lower())


def _new_workspace() -> Workspace:
    """A workspace remembers what it has read, so each look at the disk needs a new one."""
    workspace = Workspace(Files(may_cache=True))
    workspace.base = workers.workspace().base
    return workspace
