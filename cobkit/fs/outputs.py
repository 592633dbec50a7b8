"""This module writes the results of commands. A file that may hold the user's work is refused or backed up."""

from __future__ import annotations

import os

from cobkit.base.diagnostics import refusal
from cobkit.fs.files import Files
from cobkit.fs.paths import ARCHIVE_SUFFIXES, is_within
from cobkit.fs.writing import write_atomically

OWN_FOLDER = ".cobkit"
"""In this folder of a game, cobkit keeps its backups and its build cache."""

_WORK_SUFFIXES = (".bos", ".h", ".cob", ".coba", ".toml", ".yaml", ".yml", ".lua", ".fbi", ".tdf", ".3do", ".s3o")


def is_other_work(path: str, suffix: str = "") -> bool:
    """Tells by its name whether this is a file that people write or games load, of another kind than `suffix`."""
    own = os.path.splitext(path)[1].lower()
    return own != suffix and own in (*_WORK_SUFFIXES, *ARCHIVE_SUFFIXES)


def store(path: str, data: bytes, may_replace: bool) -> None:
    """Writes a file, unless it has these bytes already. One that differs is refused, unless it may be replaced."""
    is_taken = os.path.lexists(path)
    if is_taken and os.path.isfile(path):
        if os.path.getsize(path) == len(data) and _contents(path) == data:
            return
        if not may_replace:
            raise refusal(path, "it exists and differs; give --force to replace it")
    write_atomically(path, data, is_new=not is_taken)


def check_report(path: str, mark: bytes) -> None:
    """Refuses to let a report take the place of anything but an earlier report, which is a file that holds `mark`."""
    # An option whose FILE was forgotten takes the next word of the command line.
    if is_other_work(path):
        raise refusal(path, "this is the name of an input, not of a file to write the results to")
    old = _contents(path)
    if old.strip() and mark not in old:
        raise refusal(path, "it exists, and this command did not write it; choose another name, or delete it first")


def write_report(path: str, data: bytes, mark: bytes) -> None:
    """Writes a page, an export or a report, if `check_report` allows it."""
    check_report(path, mark)
    store(path, data, may_replace=True)


def write_with_backup(path: str, data: bytes, home: str | None = None) -> str | None:
    """Writes a file, and returns where its old bytes are kept, if any were replaced. The caller tells the user.

    Backups go below `home`, which is the file's own folder by default.
    """
    old = _contents(path)
    backup = None
    if old and old != data:
        backup = back_up(path, old, os.path.dirname(path) if home is None else home)
    store(path, data, may_replace=True)
    return backup


def back_up(path: str, data: bytes, home: str) -> str:
    """Keeps the bytes of a file that is about to be replaced, and returns where. No backup is ever removed."""
    from zlib import crc32

    stem, suffix = os.path.splitext(os.path.relpath(path, home or "."))
    if suffix.lower() in ARCHIVE_SUFFIXES:
        # Spring searches every folder below `games` for archives, and could load the old one.
        suffix += ".bak"
    backup = os.path.join(home, OWN_FOLDER, "backups", f"{stem}.{crc32(data):08x}{suffix}")
    prepare_own_folder(home, backup)
    write_atomically(backup, data)
    return backup


def prepare_own_folder(home: str, path: str) -> None:
    """Makes the `.cobkit` folder of `home` ready for the file at `path`, and hides the folder from git."""
    marker = os.path.join(home, OWN_FOLDER, ".gitignore")
    if not is_within(path, home):
        raise refusal(path, "a link leads from here out of the game")
    if not os.path.lexists(marker):
        write_atomically(marker, b"*\n")


def _contents(path: str) -> bytes:
    """Returns the bytes of a file of any size. A device or a missing file has none."""
    return Files().read(path, os.path.getsize(path)) if os.path.isfile(path) else b""
