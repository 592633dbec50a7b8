"""This module finds the games that a Spring game depends on, in the places where the engine looks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cobkit.base import limits
from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.files import Files
from cobkit.fs.paths import path_key
from cobkit.game.defs.fields import Table, table, text
from cobkit.game.tree import GameTree

_GAME_SUFFIXES = (".sdd", ".sdz", ".sd7", ".sdp")
_ARCHIVE_FOLDERS = ("games", "mods", "base", "packages")
_DATA_VARIABLES = ("SPRING_WRITEDIR", "SPRING_DATADIR")
_DATA_FOLDERS = ("~/.config/spring", "~/.spring", "~/Documents/My Games/Spring", "/usr/share/games/spring")
_RAPID_TAG = "rapid://"


class BaseGames(NamedTuple):
    """These are the roots of the games that a game builds on, nearest first, and the names of those not found."""

    roots: list[str]
    missing: list[str]


def find_base_games(root: str, named: Sequence[str], layout: GameLayout, files: Files) -> BaseGames:
    """Follows a game's dependencies. Base games that the user has `named` stand in for those that it lists."""
    found = BaseGames([], [])
    seen = {path_key(root)}
    wanted = list(named) or _dependencies(root, layout, files)
    for index, name in enumerate(wanted):
        is_path = index < len(named) and files.is_folder(name)
        base = name if is_path else _search(name, root, files) if layout.runs_lua else None
        if base is None:
            found.missing.append(name)
        elif path_key(base) not in seen:
            seen.add(path_key(base))
            found.roots.append(base)
            wanted += [more for more in _dependencies(base, layout, files) if more not in wanted]
    return found


def _dependencies(root: str, layout: GameLayout, files: Files) -> list[str]:
    if not layout.runs_lua:
        return []
    info = _modinfo(root, files, b"depend")
    names = [text(table(info, "depend"), key) for key in table(info, "depend")]
    names += [text(info, key) for key in info if re.fullmatch(r"depend\d+", str(key))]
    return [name for name in names if name and not name.lower().startswith(layout.own_content)]


def _modinfo(root: str, files: Files, word: bytes = b"") -> Table:
    """Lua is not started for a file that lacks the word. Loading the definitions reports a file that is damaged."""
    tree = GameTree(root, files)
    info: Table = {}
    with suppress(CobkitError):
        if path := tree.find("modinfo.tdf"):
            from cobkit.game.defs.tdf import read_tdf

            info = table(read_tdf(files.read(path), path), "mod")
        path = tree.find("modinfo.lua")
        if path and (not word or re.search(word + b"|include|\0", files.read(path), re.IGNORECASE)):
            from cobkit.game.defs.tables import evaluate_table

            info |= evaluate_table(tree, "modinfo.lua")
    return info


def _search(name: str, root: str, files: Files) -> str | None:
    """A dependency is the name of an archive's file, a rapid tag, or a game's name with its version."""
    parent = os.path.dirname(os.path.abspath(root))
    data_folders = list(_data_folders(parent))
    folders = [parent, *[files.find(data, inner) for data in data_folders for inner in _ARCHIVE_FOLDERS]]
    candidates = [
        os.path.join(folder, entry)
        for folder in dict.fromkeys(filter(None, folders))
        for entry in files.names_ending(folder, _GAME_SUFFIXES)
    ]
    wanted = name.lower()
    file_names = {
        wanted,
        *[f"{package}.sdp" for data in data_folders for package in _rapid_packages(data, wanted, files)],
    }
    for path in candidates:
        if os.path.basename(path).lower() in file_names:
            return path
    return next((path for path in candidates if _title(_modinfo(path, files)).lower() == wanted), None)


def _data_folders(parent: str) -> Iterator[str]:
    if os.path.basename(parent).lower() in _ARCHIVE_FOLDERS:
        yield os.path.dirname(parent)
    for variable in _DATA_VARIABLES:
        yield from filter(None, os.environ.get(variable, "").split(os.pathsep))
    yield from map(os.path.expanduser, _DATA_FOLDERS)


def _rapid_packages(data_folder: str, wanted: str, files: Files) -> Iterator[str]:
    """The downloader lists what it knows in lines of tag, checksum, dependency and name."""
    import gzip
    import zlib

    rapid = files.find(data_folder, "rapid")
    for path in files.walk(rapid, "versions.gz") if rapid else ():
        with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
            for line in file.read(8 * limits.FILE_BYTES).decode("utf-8", "replace").lower().splitlines():
                parts = line.split(",", 3)
                if len(parts) == 4 and wanted in (_RAPID_TAG + parts[0], parts[3]):
                    yield parts[1]


def _title(info: Table) -> str:
    name, version = text(info, "name"), text(info, "version")
    return name if version in name else f"{name} {version}"
