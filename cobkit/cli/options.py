"""Options that several commands share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from typing import TypeVar

from cobkit.cli import workers
from cobkit.cli.console import WrongCall
from cobkit.cob.directives import parse_count
from cobkit.diagnostics import ERROR, Diagnostic, Span
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.settings import Settings, parse_scale

Value = TypeVar("Value")


def checked(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Keeps the parser's own words in argparse's message."""

    def read(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read


def add_paths(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help=help)
    parser.add_argument("-j", "--jobs", type=checked(parse_count), metavar="N", help="processes to use")


def add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", choices=list(ENGINES), help="the game engine; by default, told by the files")


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json goes to standard output")


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="treat warnings as errors")


def add_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cob-version", type=checked(parse_count), metavar="N", help="4, or 6 for a sound table")


def add_source_settings(parser: argparse.ArgumentParser) -> None:
    add_engine(parser)
    add_version(parser)
    add = parser.add_argument
    add("--dialect", choices=list(DIALECTS), metavar="NAME", help=f"whose rules to follow: {', '.join(DIALECTS)}")
    add("--linear-scale", type=checked(parse_scale), metavar="N", help="the value of [1], such as 65536")
    add("--angular-scale", type=checked(parse_scale), metavar="N", help="the value of <1>, such as 65536/360")
    add("-I", "--include", action="append", default=[], metavar="DIR", help="also seek headers here")
    add("-D", "--define", action="append", default=[], metavar="NAME[=TEXT]", help="define a macro")


def settings_of(arguments: argparse.Namespace) -> Settings:
    given = vars(arguments)
    for folder in given.get("include", ()):
        if not workers.workspace().files.is_folder(folder):
            raise WrongCall(f"-I {folder}: there is no such folder")
    return Settings(
        **{name: given[name] for name in Settings._fields if name in given},
        include_dirs=tuple(given.get("include", ())),
        defines=tuple(given.get("define", ())),
    )


def expand(paths: list[str]) -> list[str]:
    """Windows shells leave wildcards to the program."""
    found = []
    for path in paths:
        if ("*" in path or "?" in path) and not os.path.exists(path):
            from glob import glob

            found += sorted(glob(path)) or [path]
        else:
            found.append(path)
    return found


def find_files(paths: list[str], *suffixes: str) -> tuple[list[str], list[Diagnostic]]:
    """The files that paths name or hold, and an error for each folder that holds none."""
    files = workers.workspace().files
    found: list[str] = []
    mistakes = []
    for path in expand(paths):
        inside = list(files.walk(path, *suffixes)) if files.is_folder(path) else [path]
        if not inside:
            mistakes.append(Diagnostic(ERROR, "", f"there is no {' or '.join(suffixes)} file here", Span(path)))
        found += inside
    return list(dict.fromkeys(found)), mistakes
