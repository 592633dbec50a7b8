"""This module tells whether files have changed since an earlier run: by their stamps, or else by their contents."""

from __future__ import annotations

import os
import time
from zlib import crc32

from cobkit.base.light_typing import Any
from cobkit.fs.cache import stamp_of
from cobkit.fs.paths import is_link, is_within, split_archive

UNKNOWN = "?"
"""This stands for the checksum of a file that cannot be read, or that may have changed while it was read."""

_LARGEST_FILE = 64 << 20
"""A larger file is never read, so its start says enough about it."""
_LITTER_ENDINGS = ("~", "#", ".bak", ".tmp", ".orig")


def is_litter(name: str) -> bool:
    """Tells whether a file's name is one of those that editors and other tools leave beside the real files."""
    return name.startswith(".") or name.lower().endswith(_LITTER_ENDINGS)


def without_litter(checksum: str) -> str:
    """Returns the part of a folder's checksum that stays the same when litter comes and goes."""
    return checksum.partition("+")[0]


class Checksums:
    """These are the checksums of files, and of the names in folders, as one run first saw them."""

    def __init__(self, home: str, stamps: dict[str, Any]) -> None:
        self.stamps = stamps
        """By path, this has the numbers of a stamp and then the checksum that goes with it. It is kept between runs."""
        self.has_new_stamps = False
        self.seen: dict[str, str] = {}
        self.touched: set[str] = set()
        """The stamps of these are new or missing, though their contents may be the same."""
        self._home = home
        self._started = time.time_ns()

    def of(self, path: str) -> str:
        """Returns a checksum. If it is asked for before the file is read, an edit meanwhile shows in the next run."""
        found = self.seen.get(path)
        if found is None:
            found = self.seen[path] = self._examine(path)
        return found

    def since_start(self, path: str) -> str:
        """Returns the checksum of a file that this run may have read already."""
        if path not in self.seen and stamp_of(path, self._started) is None:
            self.seen[path] = UNKNOWN
        return self.of(path)

    def _examine(self, path: str) -> str:
        stamp = stamp_of(path or ".", self._started)
        known = self.stamps.get(path)
        if known and stamp == tuple(known[:-1]):
            return str(known[-1])
        self.touched.add(path)
        try:
            if split_archive(path)[0]:
                # An archive may be far too large to read.
                return ascii(stamp) if stamp else UNKNOWN
            if os.path.isdir(path or "."):
                checksum, has_links = _of_folder(path or ".")
                # Where a link leads can change while its folder does not.
                stamp = None if has_links else stamp
            elif is_link(path) and not is_within(path, self._home):
                return UNKNOWN
            else:
                checksum = _of_file(path) if os.path.isfile(path) else ""
        except (OSError, ValueError):
            return UNKNOWN
        if stamp:
            self.stamps[path] = (*stamp, checksum)
            self.has_new_stamps = True
        return checksum


def _of_file(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        data = file.read(min(os.fstat(file.fileno()).st_size, _LARGEST_FILE) + 1)
    return f"{crc32(data):08x}" if data else ""


def _of_folder(folder: str) -> tuple[str, bool]:
    """Returns the checksum of the names in a folder and of what they are, and whether one of them is a link."""
    names: list[str] = []
    litter: list[str] = []
    has_links = False
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if not entry.is_file(follow_symlinks=False):
                name += f"/{entry.is_file()} {entry.is_dir()}"
                if is_link(entry.path):
                    has_links = True
                    name += os.path.realpath(entry.path)
            # A folder such as `old.bak` is searched like any other.
            is_left_over = is_litter(entry.name) if name == entry.name else name.startswith(".")
            (litter if is_left_over else names).append(name)
    return "+".join([f"{crc32(ascii(sorted(part)).encode()):08x}" for part in (names, litter)]), has_links
