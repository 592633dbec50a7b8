"""This module has the commands that turn one kind of file into another."""

from __future__ import annotations

import argparse
from functools import partial

from cobkit.base.settings import Settings
from cobkit.base.text import decode_text, encode_text
from cobkit.cli import options, workers
from cobkit.cli.conversion import Converter, Input, Product, add_conversion_options, convert
from cobkit.cob.reader import read_cob


def configure_compile(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `compile`."""
    add_conversion_options(parser, ".bos")
    options.add_source_settings(parser)
    options.add_strict(parser)


def run_compile(arguments: argparse.Namespace) -> int:
    """Turns sources into binaries."""
    from cobkit.cli.compiling import compile_input

    job = partial(compile_input, options.settings_of(arguments), arguments.force)
    return convert(Converter("compiled", ".bos", ".cob", job), arguments)


def configure_assemble(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `assemble`."""
    add_conversion_options(parser, ".coba")
    options.add_engine(parser)
    options.add_version(parser)
    options.add_strict(parser)


def run_assemble(arguments: argparse.Namespace) -> int:
    """Turns listings into binaries."""
    job = partial(_assemble, options.settings_of(arguments))
    return convert(Converter("assembled", ".coba", ".cob", job), arguments)


def _assemble(settings: Settings, listing: Input) -> Product:
    from cobkit import api

    built = api.assemble(decode_text(listing.read(), listing.path), listing.settings(settings), listing.path)
    return Product(built.data, built.warnings)


def configure_disassemble(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `disassemble`."""
    add_conversion_options(parser, ".cob")
    options.add_engine(parser)
    parser.add_argument("-a", "--annotated", action="store_true", help="add flow arrows, offsets and words")
    parser.add_argument("-s", "--script", metavar="NAME", help="list only this script")


def run_disassemble(arguments: argparse.Namespace) -> int:
    """Turns binaries into listings."""
    job = partial(_disassemble, options.settings_of(arguments), arguments.annotated, arguments.script)
    return convert(Converter("disassembled", ".cob", ".coba", job), arguments)


def _disassemble(settings: Settings, arrows: bool, script: str | None, binary: Input) -> Product:
    from cobkit.asm.driver import disassemble

    cob = read_cob(binary.read(), binary.path)
    return Product(encode_text(disassemble(cob, binary.settings(settings).engine, arrows, script)))


def configure_decompile(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `decompile`."""
    add_conversion_options(parser, ".cob")
    options.add_engine(parser)
    add = parser.add_argument
    add("--numbered", action="store_true", help="call variables global_N and local_N, as kbot does")
    add(
        "--no-verify",
        action="store_true",
        help="be quick: do not compile the result back, and take no names from sources",
    )


def run_decompile(arguments: argparse.Namespace) -> int:
    """Turns binaries into sources."""
    job = partial(_decompile, options.settings_of(arguments), not arguments.no_verify, arguments.numbered)
    return convert(Converter("decompiled", ".cob", ".bos", job), arguments)


def _decompile(settings: Settings, verify: bool, numbered: bool, binary: Input) -> Product:
    from cobkit.decompiler.driver import decompile
    from cobkit.ir.detect_engine import lift_detected

    module = lift_detected(read_cob(binary.read(), binary.path), binary.settings(settings).engine)
    path = binary.path if binary.piped is None else ""
    return Product(encode_text(decompile(module, verify, numbered, path, workers.workspace()).text))
