"""The disk as the editor sees it: with unsaved text, and liable to change."""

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
    uri: str
    path: str
    text: str
    version: int | None = None
    is_listing: bool = False


@lru_cache(limits.CACHE_ENTRIES)
def identity(path: str) -> str:
    """The same for every spelling of a file's path."""
    return os.path.normcase(os.path.realpath(path))


def stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class EditorFiles(Files):
    def __init__(self, buffers: dict[str, Buffer]) -> None:
        super().__init__()
        self.buffers = buffers
        """By identity."""
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._entries: dict[str, set[str]] = {}

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        if buffer := self.buffers.get(identity(path)):
            if len(buffer.text) > limit:
                raise refusal(path, f"the text is larger than the limit of {limit >> 20} MB")
            # Decoding drops one byte order mark. The editor counts its own as a column, so that one must stay.
            return buffer.text.encode("utf-8-sig", "replace")
        if not path.lower().endswith(_READ_AFRESH):
            self._stamps.setdefault(path, stamp(path))
        return super().read(path, limit)

    def names(self, folder: str) -> list[str]:
        self._stamps.setdefault(folder, stamp(folder))
        names = {os.path.normcase(name): name for name in super().names(folder)}
        inside = os.path.join(identity(folder), "")
        for key in self.buffers:
            if key.startswith(inside):
                name = key[len(inside) :].partition(os.sep)[0]
                names.setdefault(name, name)
        self._entries.setdefault(folder, _lasting(list(names.values())))
        return list(names.values())

    def kinds(self, folder: str) -> dict[str, str]:
        on_disk = super().kinds(folder)
        unsaved = [name for name in self.names(folder) if name not in on_disk]
        return on_disk | {name: "file" for name in unsaved if self.is_file(os.path.join(folder, name))}

    def is_file(self, path: str) -> bool:
        return super().is_file(path) or identity(path) in self.buffers

    def are_outdated(self) -> bool:
        """Whether something changed that a workspace remembers. Saving or building a script changes nothing such."""
        for path, old in self._stamps.items():
            if (new := stamp(path)) != old:
                if path not in self._entries or self._entries[path] != _lasting(self.names(path)):
                    return True
                self._stamps[path] = new
        return False


def _lasting(names: list[str]) -> set[str]:
    """Without the swap files and backups of editors."""
    return {name for name in names if not name.startswith(".") and not name.endswith("~")}


class EditorWorkspace(Workspace):
    """It outlives edits, because loading a game takes far longer than compiling a script."""

    files: EditorFiles

    def __init__(self, buffers: dict[str, Buffer]) -> None:
        super().__init__(EditorFiles(buffers))
