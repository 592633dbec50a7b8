"""This is the `lsp` command."""

from __future__ import annotations

import argparse
import gc
import logging
import os
import sys

from cobkit.cli import options, workers

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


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
    # It also closes the stream that it writes to.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        server.start_io(stdout=output)
    return server.status
