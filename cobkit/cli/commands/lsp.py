"""The `lsp` command."""

from __future__ import annotations

import argparse
import gc
import logging
import os
import sys

from cobkit.cli import options, workers

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def configure_lsp(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    options.add_source_settings(parser)
    parser.add_argument("--stdio", action="store_true", help="does nothing; some editors always pass it")


def run_lsp(arguments: argparse.Namespace) -> int:
    from pygls.exceptions import JsonRpcException

    from cobkit.lsp.server import Server

    settings = options.settings_of(arguments)
    server = Server(settings._replace(include_dirs=tuple(map(os.path.abspath, settings.include_dirs))))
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
    return 0
