"""This module keeps values between runs in the user's cache folder, which no game can write to or ship."""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from zlib import crc32

from cobkit import __version__
from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Any
from cobkit.base.text import encode_text
from cobkit.fs.paths import split_archive
from cobkit.fs.writing import write_atomically

CACHE_VARIABLE = "COBKIT_CACHE_DIR"
"""This names another cache folder. If it is set but empty, nothing is cached."""

CACHE_BYTES = 200 << 20
CACHE_FILES = 2000
"""Past either limit, the oldest entries are removed."""

Stamp = tuple[int, int, int, int]

_SUFFIX = ".entry"
_SECOND = 10**9


def load_entry(name: str) -> Any:
    """Returns what was saved under a name, or None if that is missing or damaged."""
    path = _entry_path(name)
    with suppress(OSError, EOFError, TypeError, ValueError):
        if path:
            with open(path, "rb", buffering=0) as file:
                data = memoryview(file.read())
            checksum, body = data[:4], data[4:]
            if checksum == _checksum(body):
                stored_name, python, value = marshal.loads(body)
                return value if (stored_name, python) == (name, sys.hexversion) else None
    return None


def save_entry(name: str, value: Any) -> None:
    """Saves plain values under a name. A folder that cannot be written to only means that there is no cache."""
    path = _entry_path(name)
    with suppress(CobkitError, OSError):
        if path:
            body = marshal.dumps((name, sys.hexversion, value))
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            write_atomically(path, _checksum(body) + body)
            _remove_oldest(os.path.dirname(path))


def stamp_of(path: str, now: int) -> Stamp | None:
    """Returns numbers that change whenever a file does, or the archive that holds it. `now` is `time.time_ns()`.

    A file that changed just before `now` has none, as another write in that tick of the disk's clock would not show.
    """
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        archive, inner = split_archive(path)
        return stamp_of(archive, now) if inner else None
    tick = _SECOND // 20 if status.st_mtime_ns % (_SECOND // 100) else 2 * _SECOND
    if max(status.st_mtime_ns, status.st_ctime_ns) >= now - tick:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def folder_in_use() -> str:
    """Returns the cache folder, or nothing if there is to be no cache."""
    return os.environ.get(CACHE_VARIABLE, _usual_folder())


def code_version(*folders: str) -> int:
    """Returns a number that changes with the code below some folders. In a checkout, the version alone would not."""
    parts: list[object] = []
    pending = list(folders)
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as listing:
            for one in listing:
                if one.is_file():
                    parts.append((one.name, one.stat().st_mtime_ns))
                elif one.name != "__pycache__":
                    pending.append(one.path)
    return crc32(marshal.dumps([__version__, parts], 2))


def _entry_path(name: str) -> str | None:
    folder = folder_in_use()
    return os.path.join(folder, f"{crc32(encode_text(name)):08x}{_SUFFIX}") if folder else None


def _usual_folder() -> str:
    """Importing platformdirs for this would take a fifth of the time that a check of one unit may take."""
    if sys.platform == "win32":
        parent = os.environ.get("LOCALAPPDATA", "")
    elif sys.platform == "darwin":
        parent = os.path.expanduser("~/Library/Caches")
    else:
        parent = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    # A relative folder could lie in a game.
    return os.path.join(parent, "cobkit", "cache") if os.path.isabs(parent) else ""


def _checksum(body: bytes | memoryview) -> bytes:
    return crc32(body).to_bytes(4, "little")


def _remove_oldest(folder: str) -> None:
    with os.scandir(folder) as listing:
        entries = [
            (one.stat().st_mtime_ns, one.stat().st_size, one.path) for one in listing if one.name.endswith(_SUFFIX)
        ]
    total = 0
    for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        total += size
        if count > 1 and (total > CACHE_BYTES or count > CACHE_FILES):
            os.remove(path)
