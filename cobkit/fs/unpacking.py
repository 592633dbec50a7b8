"""This module writes the members of an archive into a folder."""

from __future__ import annotations

import os
import re

from cobkit.base.diagnostics import refusal
from cobkit.fs.archives.archive import Archive, Folder, Member
from cobkit.fs.files import Files
from cobkit.fs.outputs import store, write_with_backup
from cobkit.fs.paths import is_within

_WINDOWS_DEVICE = re.compile(r"(^|/)(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|/|$)", re.IGNORECASE)


def members_below(archive: Archive, inner: str) -> list[Member]:
    """Returns the members that a path in the archive names or holds."""
    entry = archive.entry(inner)
    if entry is None:
        raise refusal(os.path.join(archive.path, inner), "the archive has no such entry")
    return [m for m in archive.members if m.name.startswith(entry.name)] if isinstance(entry, Folder) else [entry]


class Destination:
    """This is a folder that is being unpacked into. Names match those already there in any letter case."""

    def __init__(self, folder: str, may_replace: bool) -> None:
        self.backups: list[str] = []
        """The files that were replaced are kept under these paths."""
        self._folder = folder
        self._may_replace = may_replace
        self._before = Files()
        self._paths: dict[str, str] = {}

    def write(self, name: str, data: bytes) -> None:
        """Writes one member. A file that differs is refused, or backed up if it may be replaced."""
        target = self._folder
        parts = name.split("/")
        for depth, part in enumerate(parts, 1):
            path = self._before.find(target, part) or os.path.join(target, part)
            target = self._paths.setdefault("/".join(parts[:depth]).lower(), path)
        if os.name == "nt" and _WINDOWS_DEVICE.search(name):
            raise refusal(target, "cannot write it: Windows keeps this name for a device")
        if not is_within(target, self._folder):
            raise refusal(target, "cannot write it: a link leads out of the destination")
        if os.path.exists(target) and not os.path.isfile(target):
            raise refusal(target, "cannot write it: something other than a file is there")
        if not self._may_replace:
            store(target, data, may_replace=False)
        elif backup := write_with_backup(target, data, self._folder):
            self.backups.append(backup)
