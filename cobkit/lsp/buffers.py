"""This module shows the disk as the editor sees it: with unsaved text, and with files that may change."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import NamedTuple

from cobkit.base import limits
from cobkit.base.diagnostics import refusal
from cobkit.fs.files import Files
from cobkit.workspace import Workspace

_READ_AFRESH = (".bos", ".h", ".cob", ".coba")


class Buffer(NamedTuple):
    """This is the text of a file that is open in the editor."""

    uri: str
    path: str
    text: str
    version: int | None = None
    is_listing: bool = False


@lru_cache(limits.CACHE_ENTRIES)
def file_key(path: str) -> str:
    """Returns a text that is the same for every spelling of a file's path."""
    return os.path.normcase(os.path.realpath(path))


def stamp(path: str) -> tuple[int, int] | None:
    """Returns a value that changes when a file or a folder does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class EditorFiles(Files):
    """This puts open files in the place of those on disk, and notes what it has read."""

    def __init__(self, buffers: dict[str, Buffer]) -> None:
        super().__init__()
        self.buffers = buffers
        """This is indexed by `file_key`."""
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._entries: dict[str, set[str]] = {}

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        """Returns the bytes of a file, from the editor if it is open there."""
        if buffer := self.buffers.get(file_key(path)):
            if len(buffer.text) > limit:
                raise refusal(path, f"the text is larger than the limit of {limit >> 20} MB")
            # Decoding drops one byte order mark. The editor counts its own as a column, so that one must stay.
            return buffer.text.encode("utf-8-sig", "replace")
        if not path.lower().endswith(_READ_AFRESH):
            self._stamps.setdefault(path, stamp(path))
        return super().read(path, limit)

    def names(self, folder: str) -> list[str]:
        """Returns the names in a folder, with those of files that are not yet saved."""
        self._stamps.setdefault(folder, stamp(folder))
        names = {os.path.normcase(name): name for name in super().names(folder)}
        inside = os.path.join(file_key(folder), "")
        for key in self.buffers:
            if key.startswith(inside):
                name = key[len(inside) :].partition(os.sep)[0]
                names.setdefault(name, name)
        self._entries.setdefault(folder, _lasting(list(names.values())))
        return list(names.values())

    def kinds(self, folder: str) -> dict[str, str]:
        """Returns what each name in a folder is."""
        on_disk = super().kinds(folder)
        unsaved = [name for name in self.names(folder) if name not in on_disk]
        return on_disk | {name: "file" for name in unsaved if self.is_file(os.path.join(folder, name))}

    def is_file(self, path: str) -> bool:
        """Tells whether a file is on disk or open."""
        return super().is_file(path) or file_key(path) in self.buffers

    def are_outdated(self) -> bool:
        """Tells whether something has changed that a workspace remembers. Saving a script does not count."""
        for path, old in self._stamps.items():
            if (new := stamp(path)) != old:
                if path not in self._entries or self._entries[path] != _lasting(self.names(path)):
                    return True
                self._stamps[path] = new
        return False


def _lasting(names: list[str]) -> set[str]:
    """Leaves out the swap files and backups of editors."""
    return {name for name in names if not name.startswith(".") and not name.endswith("~")}


class EditorWorkspace(Workspace):
    """This workspace outlives edits, because loading a game takes far longer than compiling a script."""

    files: EditorFiles

    def __init__(self, buffers: dict[str, Buffer]) -> None:
        super().__init__(EditorFiles(buffers))
