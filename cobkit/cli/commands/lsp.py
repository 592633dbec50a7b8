"""This is the `lsp` command."""

from __future__ import annotations

import argparse
import gc
import io
import logging
import os
from typing import Any, BinaryIO, cast

from cobkit.cli import console, options, workers

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


class _EditorPipe(io.RawIOBase):
    """This stands for standard output, which pygls must not close. It ends the process when the editor has gone."""

    def write(self, data: Any) -> int:
        try:
            console.out(data)
        except OSError:
            # On Windows, pygls would write to the editor that it cannot write, again and again.
            os._exit(1)
        return len(data)


def configure_lsp(parser: argparse.ArgumentParser) -> None:
    """Adds the command's options."""
    parser.usage = "%(prog)s [options]"
    options.add_source_settings(parser)
    parser.add_argument("--stdio", action="store_true", help="does nothing; some editors always pass it")


def run_lsp(arguments: argparse.Namespace) -> int:
    """Serves an editor on standard input and output, and returns the exit status."""
    from pygls.exceptions import JsonRpcException

    from cobkit.lsp.server import Server

    # An editor does not show why a server has ended, so a wrong folder must not end it.
    folders = list(map(os.path.abspath, arguments.include))
    arguments.include = [folder for folder in folders if workers.workspace().files.is_folder(folder)]
    missing = [folder for folder in folders if folder not in arguments.include]
    warnings = [f"cobkit cannot look for headers in {folder}: there is no such folder" for folder in missing]
    server = Server(options.settings_of(arguments), warnings)
    # Unlike a batch job, a server makes garbage without end, and must not pause long to collect it.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 10, 100)
    # pygls logs a traceback even for a request that was refused on purpose.
    log = logging.StreamHandler()
    log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException)))
    logging.basicConfig(level=logging.ERROR, handlers=[log])
    # It would catch Ctrl-C, and then wait for more input.
    workers.end_at_interrupt()
    server.start_io(stdout=cast(BinaryIO, _EditorPipe()))
    return server.status
