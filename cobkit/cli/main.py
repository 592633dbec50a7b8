"""This module finds the command and runs it. Only that command's module is imported."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from cobkit.base.diagnostics import CobkitError, did_you_mean
from cobkit.base.light_typing import NamedTuple, NoReturn
from cobkit.cli import console, launching, workers


class Command(NamedTuple):
    """This says where a command is, and how its help describes it."""

    module: str
    """It has `configure_NAME(parser)` and `run_NAME(arguments)`."""
    summary: str
    example: str


COMMANDS = {
    "compile": Command("convert", "compile BOS source to COB", "compile scripts/tank.bos -o scripts/tank.cob"),
    "decompile": Command("convert", "recover BOS source from a COB file", "decompile scripts -o recovered"),
    "disassemble": Command(
        "convert", "list the instructions of a COB file", "disassemble scripts/tank.cob -a -s Create"
    ),
    "assemble": Command("convert", "assemble a listing to COB", "assemble tank.coba -o tank.cob"),
    "roundtrip": Command("roundtrip", "prove that COB files survive both round trips", "roundtrip scripts --detailed"),
    "check": Command(
        "check", "find stale binaries and faults, and run the scenarios of a game", "check mygame --changed HEAD"
    ),
    "lint": Command("lint", "find faults in scripts, or in a whole game", "lint scripts"),
    "verify": Command("verify", "say which binaries match their sources", "verify mygame"),
    "init": Command("init", "record how a game is built in cobkit.toml", "init mygame"),
    "build": Command("build", "compile what has changed, to where the engine loads it", "build mygame --watch"),
    "diff": Command("diff", "compare scripts or games as readable source", "diff old/tank.cob scripts/tank.bos"),
    "where": Command("where", "turn a line of Recoil's log into a source line", 'where "tank.cob:Create at 1f"'),
    "unpack": Command("archives", "extract an archive", "unpack tank.ufo -o tank"),
    "pack": Command("archives", "make a .ufo, .hpi or .sdz from a folder", "pack tank -o tank.ufo"),
    "ctx": Command("ctx", "name game folders, and choose the one in use", "ctx add kingdoms games/kingdoms"),
    "model": Command("model", "show the pieces of a model, and which a script uses", "model tank --game mygame"),
    "new": Command("new", "write a first script for a unit, from its model", "new tank --game mygame"),
    "simulate": Command("simulate", "play a unit's life without the game", "simulate scripts/tank.bos --html run.html"),
    "view": Command("view", "see a unit move in a browser while you edit it", "view scripts/tank.bos"),
    "test": Command("test", "run scenario files", "test tests --junit results.xml"),
    "lua": Command("lua", "convert scripts to Lua unit scripts, and prove the result", "lua mygame -o converted"),
    "fmt": Command("fmt", "format BOS source", "fmt scripts --check"),
    "lsp": Command("lsp", "serve an editor over standard input and output", "lsp"),
}

_NEED_ORDERLY_EXIT = ("atexit", "threading", "_lsprof")
"""The last is cProfile, which writes its file once the command has ended."""

# With a width, argparse does not import shutil to ask for one.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=100)


def _overview() -> str:
    commands = "".join(f"  {name:13}{command.summary}\n" for name, command in COMMANDS.items())
    return (
        "usage: cobkit COMMAND [options]\n\n"
        "Tools for the unit scripts of Total Annihilation, TA: Kingdoms and Spring/Recoil.\n\n"
        f"commands:\n{commands}\n"
        "'cobkit COMMAND --help' gives its options and an example. 'cobkit FILE.bos' builds that file.\n"
        "The exit status is 0 for success, 1 for a fault in the input and 2 for a wrong call."
    )


def _unknown_command(word: str) -> str:
    guess = did_you_mean(word, COMMANDS)
    if guess or not os.path.exists(word):
        return f"unknown command {word!r}{guess}"
    command = "decompile" if word.lower().endswith(".cob") else "build"
    return f"only .bos files can be given without a command; for {word}, try 'cobkit {command}' or 'cobkit --help'"


def main(arguments: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    words = list(arguments)
    if words[:1] == ["cob"]:
        del words[0]
    if launching.are_dropped_sources(words):
        words.insert(0, "build")
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    name = words[0] if words else ""
    if name in ("-h", "--help", "--version"):
        console.out((launching.version_line() if name == "--version" else _overview()) + "\n")
        return 0
    if name not in COMMANDS:
        console.say(f"cobkit: error: {_unknown_command(name)}" if name else _overview())
        return 2

    command = COMMANDS[name]
    module = import_module(f"cobkit.cli.commands.{command.module}")
    parser = argparse.ArgumentParser(
        f"cobkit {name}",
        usage="%(prog)s [options] [PATH ...]",
        description=command.summary[0].upper() + command.summary[1:] + ".",
        epilog=f"example:\n  cobkit {command.example}",
        formatter_class=_FORMATTER,
        allow_abbrev=False,
    )
    getattr(module, f"configure_{name}")(parser)
    workers.workspace.cache_clear()
    try:
        status: int = getattr(module, f"run_{name}")(parser.parse_intermixed_args(words[1:]))
    except SystemExit as stop:
        return int(stop.code or 0)
    except console.WrongCall as error:
        console.say(f"cobkit {name}: error: {error}")
        return 2
    except CobkitError as error:
        console.report(error.diagnostics)
        return 1
    return status


def run() -> NoReturn:
    """Runs the command line as a whole process, and ends it."""
    workers.prepare_process()
    # cobkit has no translations, and argparse's search for its own takes a fiftieth of a small job.
    vars(argparse)["_"] = str
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 1
    except ModuleNotFoundError as error:
        console.say(f"cobkit: error: this needs the package {error.name}; install cobkit with pip, as its README says")
        status = 1
    except (OSError, MemoryError) as error:
        with suppress(OSError):
            console.say(f"cobkit: error: {str(error) or 'out of memory'}")
        status = 1
    launching.keep_window_open(sys.argv[1:])
    if status in (1, 130):
        # What is left in the buffer of a broken stream would fail again at exit.
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    # Freeing the caches and the modules, object by object, would take as long as a small job.
    gc.freeze()
    # After Ctrl-C, an orderly exit could wait for ever on a pool that was being shut.
    if status == 130 or sys.modules.keys().isdisjoint(_NEED_ORDERLY_EXIT):
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
