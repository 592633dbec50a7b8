"""What builds remember, and the binaries that they replaced. All of it lies in the game's `.cobkit` folder."""

from __future__ import annotations

import json
import os
import stat
import time
from contextlib import suppress
from zlib import crc32

from cobkit import __version__
from cobkit.base import limits
from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.light_typing import Any
from cobkit.base.text import encode_text
from cobkit.fs.files import Files
from cobkit.fs.paths import is_within
from cobkit.fs.writing import write_atomically

FOLDER = ".cobkit"
UNKNOWN = "?"
"""Stands for the checksum of a file that may have changed while it was read."""

_SECOND = 10**9
_CACHE_BYTES = 256 << 20


def checksum(data: bytes) -> str:
    return f"{crc32(data):08x}"


class State:
    """A cache: whatever in it cannot be trusted is worked out again. Its names are paths from the game's folder."""

    def __init__(self, home: str, is_blank: bool = False) -> None:
        self.home = home
        self._prefix = os.path.join(home, "")
        self._path = os.path.join(home, FOLDER, "cache")
        self._started = time.time_ns()
        self._checksums: dict[str, str] = {}
        stored = {} if is_blank else self._load()
        self._stamps: dict[str, list[Any]] = stored.get("stamps", {})
        self.plan: dict[str, Any] = stored.get("plan", {})
        self.units: dict[str, Any] = stored.get("units", {})
        self.is_changed = False

    def name_of(self, path: str) -> str:
        """Outside the game, the absolute path."""
        if not (path.startswith(self._prefix) and ".." not in path and os.path.isabs(path) == os.path.isabs(self.home)):
            return os.path.abspath(path).removeprefix(os.path.join(os.path.abspath(self.home), ""))
        return path[len(self._prefix) :]

    def path_of(self, name: str) -> str:
        # A rebuild asks four times for each unit, and only a name that may be absolute needs the slow call.
        return os.path.join(self.home, name) if ":" in name or name.startswith(("/", "\\")) else self._prefix + name

    def checksum_of(self, name: str) -> str:
        """Of a file, or of the names in a folder, as this run first saw it. Empty if it is missing."""
        found = self._checksums.get(name)
        if found is None:
            found = self._checksums[name] = self._examine(name)
        return found

    def checksum_since_start(self, name: str) -> str:
        """For a file that was used before it was looked at here."""
        if name in self._checksums:
            return self._checksums[name]
        found = self.checksum_of(name)
        if name not in self._stamps:
            self._checksums[name] = found = UNKNOWN
        return found

    def _examine(self, name: str) -> str:
        path = self.path_of(name) or "."
        try:
            status = os.stat(path)
            stamp = [status.st_mtime_ns, status.st_ctime_ns, status.st_size]
            known = self._stamps.pop(name, None)
            if known and known[:3] == stamp:
                self._stamps[name] = known
                return str(known[3])
            if stat.S_ISDIR(status.st_mode):
                data = encode_text("\0".join(sorted(entry for entry in os.listdir(path) if entry[0] != ".")))
            else:
                data = Files().read(path, limits.FILE_BYTES) if stat.S_ISREG(status.st_mode) else b""
        except (OSError, ValueError, CobkitError):
            return UNKNOWN if os.path.lexists(path) else ""
        # A second write within one tick of the disk's clock would leave the same stamp.
        tick = _SECOND // 50 if status.st_mtime_ns % (_SECOND // 100) else 2 * _SECOND
        if not self._started - tick <= status.st_mtime_ns <= time.time_ns() + tick:
            self._stamps[name] = [*stamp, checksum(data)]
            self.is_changed = True
        return checksum(data)

    def save(self) -> None:
        """A game that cannot be written to merely has no cache."""
        if self.is_changed:
            with suppress(CobkitError, OSError):
                _prepare(self.home, self._path)
                stored = {"stamps": self._stamps, "plan": self.plan, "units": self.units}
                body = json.dumps(stored, separators=(",", ":"), check_circular=False).encode()
                write_atomically(self._path, self._seal(body) + b"\n" + body)

    def _load(self) -> dict[str, Any]:
        with suppress(CobkitError, OSError, ValueError):
            if os.path.isfile(self._path) and is_within(self._path, self.home):
                seal, _, body = Files().read(self._path, _CACHE_BYTES).partition(b"\n")
                if seal == self._seal(body):
                    return dict(json.loads(body))
        return {}

    def _seal(self, body: bytes) -> bytes:
        """It fits no damaged cache, none of another release, and none that came along with a copy of the game."""
        folder = os.path.dirname(self._path)
        return ascii([__version__, os.path.abspath(folder), os.stat(folder).st_ino, checksum(body)]).encode()


def back_up(path: str, data: bytes, home: str) -> str:
    """Keeps the bytes of a file that is about to be replaced, and says where. No backup is ever removed."""
    stem, suffix = os.path.splitext(os.path.relpath(path, home or "."))
    backup = os.path.join(home, FOLDER, "backups", f"{stem}.{checksum(data)}{suffix}")
    _prepare(home, backup)
    write_atomically(backup, data)
    return backup


def _prepare(home: str, path: str) -> None:
    marker = os.path.join(home, FOLDER, ".gitignore")
    if not is_within(path, home):
        raise refusal(path, "a link leads from here out of the game")
    if not os.path.lexists(marker):
        write_atomically(marker, b"*\n")
