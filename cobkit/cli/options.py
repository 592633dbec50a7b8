"""This module has the options that several commands share, and finds the files that a command line names."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable

from cobkit.base.diagnostics import WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.base.light_typing import TYPE_CHECKING, TypeVar
from cobkit.base.settings import Settings, parse_scale
from cobkit.cli import console, workers
from cobkit.cli.console import WrongCall
from cobkit.fs.files import Files
from cobkit.fs.paths import ARCHIVE_SUFFIXES, split_archive
from cobkit.generated.profiles import DIALECTS, ENGINES

if TYPE_CHECKING:
    from cobkit.game.tree import GameTree

Value = TypeVar("Value")


def checked(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Keeps the parser's own words in argparse's message."""

    def read(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read


def _count(text: str) -> int:
    from cobkit.cob.directives import parse_count

    return parse_count(text)


def add_paths(parser: argparse.ArgumentParser, help: str) -> None:
    """Adds the paths to work on, and `--jobs`."""
    parser.add_argument("paths", nargs="*", metavar="PATH", help=help)
    parser.add_argument("-j", "--jobs", type=checked(_count), metavar="N", help="processes to use")


def add_engine(parser: argparse.ArgumentParser) -> None:
    """Adds `--engine`."""
    parser.add_argument("--engine", choices=list(ENGINES), help="the game engine; by default, found from the files")


def add_format(parser: argparse.ArgumentParser) -> None:
    """Adds `--format`."""
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json goes to standard output")


def add_strict(parser: argparse.ArgumentParser) -> None:
    """Adds `--strict`."""
    parser.add_argument("--strict", action="store_true", help="treat warnings as errors")


def add_base(parser: argparse.ArgumentParser) -> None:
    """Adds `--base`, which names the games that an add-on builds on."""
    parser.add_argument("--base", type=_use_base, metavar="GAME", help="the folder or archive that an add-on builds on")


def _use_base(path: str) -> str:
    """Every game of the workspace gets the base, so the command itself need not pass it on."""
    workspace = workers.workspace()
    path = locate(path)
    if not workspace.files.is_folder(path):
        raise argparse.ArgumentTypeError(f"there is no folder or archive {path}")
    workspace.base = tuple(dict.fromkeys([*workspace.base, path]))
    return path


def add_version(parser: argparse.ArgumentParser) -> None:
    """Adds `--cob-version`."""
    parser.add_argument("--cob-version", type=checked(_count), metavar="N", help="4, or 6 for a sound table")


def add_source_settings(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say how a source is compiled."""
    add_engine(parser)
    add_version(parser)
    add = parser.add_argument
    add("--dialect", choices=list(DIALECTS), metavar="NAME", help=f"whose rules to follow: {', '.join(DIALECTS)}")
    add("--linear-scale", type=checked(parse_scale), metavar="N", help="the value of [1], such as 65536")
    add("--angular-scale", type=checked(parse_scale), metavar="N", help="the value of <1>, such as 65536/360")
    add("--rounding", choices=["truncate", "nearest", "even"], help="of [x] and <x>; by default, the dialect's")
    add("-I", "--include", action="append", default=[], metavar="DIR", help="also look for headers here")
    add("-D", "--define", action="append", default=[], metavar="NAME[=TEXT]", help="define a macro")


def settings_of(arguments: argparse.Namespace) -> Settings:
    """Returns the settings that the command line chooses."""
    given = vars(arguments)
    for folder in given.get("include", ()):
        if not workers.workspace().files.is_folder(folder):
            raise WrongCall(f"-I {folder}: there is no such folder")
    return Settings(
        **{name: given[name] for name in Settings._fields if name in given},
        include_dirs=tuple(given.get("include", ())),
        defines=tuple(given.get("define", ())),
    )


def default_path() -> str:
    """Returns the path for a command that was given none: the context in use, or else the working folder."""
    from cobkit.cli.contexts import load_contexts

    folders, active = load_contexts()
    if not active:
        return "."
    if not workers.workspace().files.is_folder(folders[active]):
        raise refusal(folders[active], f"the folder of the context '{active}' is gone; see cobkit ctx list")
    console.say(f"Using {active}: {folders[active]}")
    return folders[active]


def locate(path: str) -> str:
    """Returns a path as it is spelled on the disk. One that is not there is looked for in the context in use."""
    files = workers.workspace().files
    if path in ("", "-") or os.path.lexists(split_archive(path)[0] or path):
        return path
    try:
        return _search(path, files) or path
    except CobkitError as error:
        console.report(diagnostic._replace(severity=WARNING) for diagnostic in error.diagnostics)
        return path


def _search(path: str, files: Files) -> str | None:
    if os.path.isabs(path):
        top = os.path.splitdrive(path)[0] + os.sep
        return files.find(top, path[len(top) :])
    if found := files.find("", path):
        return found
    folder = _context_folder()
    if folder is None:
        return None
    tree = _tree_of(folder)
    namesakes = tree.folders(path) if tree else []
    if len(namesakes) > 1:
        message = f"only this '{path}' is read, of the game's {len(namesakes)}; to read them all, name {folder}"
        console.report([Diagnostic(WARNING, "", message, Span(namesakes[0]))])
    return files.find(folder, path) or next(iter(namesakes), tree.find(path) if tree else None)


def _context_folder() -> str | None:
    from cobkit.cli.contexts import load_contexts

    folders, active = load_contexts()
    return folders[active] if active else None


def _tree_of(folder: str) -> GameTree | None:
    """Returns the engine's view of a folder that has archives, as an installed game does."""
    files = workers.workspace().files
    if not any(name.lower().endswith(ARCHIVE_SUFFIXES) for name in files.names(folder)):
        return None
    from cobkit.game.tree import packed_tree

    return packed_tree(folder, files)


def expand(paths: list[str]) -> list[str]:
    """Locates each path, and expands its wildcards, which Windows shells leave to the program."""
    found = []
    for path in paths:
        if ("*" in path or "?" in path) and not os.path.exists(path):
            from cobkit.fs.wildcards import expand_wildcards

            files = workers.workspace().files
            matches = expand_wildcards(path, files)
            if not matches and (folder := _context_folder()):
                matches = expand_wildcards(path, files, folder)
            found += matches or [path]
        else:
            found.append(locate(path))
    return found


def find_files(paths: list[str], *suffixes: str) -> tuple[list[str], list[Diagnostic]]:
    """Does what `files_in` does, for paths as the user typed them."""
    return files_in(expand(paths) or [default_path()], *suffixes)


def files_in(paths: list[str], *suffixes: str) -> tuple[list[str], list[Diagnostic]]:
    """Returns the files that paths name or hold, and an error for each folder with none and each damaged archive."""
    files = workers.workspace().files
    found: list[str] = []
    mistakes: list[Diagnostic] = []
    for path in paths:
        try:
            inside = _below(path, suffixes, mistakes) if files.is_folder(path) else [path]
            if not inside:
                raise refusal(path, f"there is no {' or '.join(suffixes)} file here")
            found += inside
        except CobkitError as error:
            mistakes += error.diagnostics
    return list(dict.fromkeys(found)), mistakes


def _below(folder: str, suffixes: tuple[str, ...], mistakes: list[Diagnostic]) -> list[str]:
    """Returns the loose files, and the binaries that the engine would load from the folder's archives."""
    loose = list(workers.workspace().files.walk(folder, *suffixes))
    tree = _tree_of(folder) if ".cob" in suffixes else None
    if tree is None:
        return loose
    mistakes += tree.damage
    return list(dict.fromkeys([*loose, *tree.below("", ".cob").values()]))
