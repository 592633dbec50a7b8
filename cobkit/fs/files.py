"""Reading and writing files, with names matched as Windows matches them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedWriter, FileIO

from cobkit.base import limits
from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cobkit.fs.archives.archive import Archive

ARCHIVE_SUFFIXES = (".hpi", ".ufo", ".ccx", ".gp3", ".kmp", ".sdz", ".sd7", ".zip", ".7z")

_WORK_SUFFIXES = (".bos", ".h", ".cob", ".coba", ".toml", ".yaml", ".yml", ".lua", ".fbi", ".tdf", ".3do", ".s3o")

_BINARY = getattr(os, "O_BINARY", 0)
_CHUNK_BYTES = 1 << 16

_drafts: set[str] = set()
"""The temporary files that are being written."""


class Files:
    """A view of the disk, in which an archive is a folder: `game.ufo/scripts/tank.cob`.

    It remembers listings, so it serves one run.
    """

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, list[str]]] = {}
        self._archives: dict[str, Archive | CobkitError] = {}

    def archive(self, path: str) -> Archive:
        if path not in self._archives:
            from cobkit.fs.archives.formats import open_archive

            try:
                self._archives[path] = open_archive(path)
            except CobkitError as error:
                self._archives[path] = error
        opened = self._archives[path]
        if isinstance(opened, CobkitError):
            raise CobkitError(*opened.diagnostics)
        return opened

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        outer, inner = split_archive(path)
        if inner:
            return self.archive(outer).read_file(inner, limit)
        try:
            data = _read_up_to(path, limit + 1)
        except OSError as error:
            raise refusal(path, f"cannot read it: {error.strerror}") from None
        if len(data) > limit:
            raise refusal(path, f"the file is larger than the limit of {limit >> 20} MB")
        return data

    def names(self, folder: str) -> list[str]:
        """Only a damaged archive is an error."""
        outer, inner = split_archive(folder)
        if outer:
            return self.archive(outer).names(inner)
        try:
            return os.listdir(folder or ".")
        except (OSError, ValueError):
            return []

    def names_ending(self, folder: str, suffixes: str | tuple[str, ...]) -> list[str]:
        """In any letter case, and as the folder was when it was first searched."""
        return [name for lower, names in self._listing(folder).items() if lower.endswith(suffixes) for name in names]

    def is_folder(self, path: str) -> bool:
        outer, inner = split_archive(path)
        if outer:
            return not inner or self._packed_kind(outer, inner) == "folder"
        return os.path.isdir(path)

    def is_file(self, path: str) -> bool:
        outer, inner = split_archive(path)
        if outer:
            return bool(inner) and self._packed_kind(outer, inner) == "file"
        return os.path.isfile(path)

    def find(self, folder: str, relative: str) -> str | None:
        """The path of an entry below a folder, in any letter case and with either slash."""
        path = folder
        for part in relative.replace("\\", "/").split("/"):
            if part == "..":
                path = parent_of(path)
            elif part not in ("", "."):
                spellings = self._listing(path).get(part.lower())
                if not spellings:
                    return None
                path = os.path.join(path, part if part in spellings else spellings[0])
        return path

    def walk(self, folder: str, *suffixes: str) -> Iterator[str]:
        """The files below a folder that end in one of the suffixes, in order.

        Links, dot folders and the archives in it are passed over.
        """
        pending = [folder]
        while pending:
            current = pending.pop()
            prefix = os.path.join(current, "")
            inner = []
            for lower, name, kind in sorted([(name.lower(), name, kind) for name, kind in self.kinds(current).items()]):
                path = prefix + name
                if kind == "folder":
                    inner += [path] * (name[0] != ".")
                # macOS leaves a `._NAME` beside each file on foreign disks.
                elif lower.endswith(suffixes) and not name.startswith("._"):
                    if kind == "file" or (kind == "link" and self.is_file(path) and is_within(path, folder)):
                        yield path
            pending += reversed(inner)

    def kinds(self, folder: str) -> dict[str, str]:
        """By name: file, folder or link. An archive on the disk is none of these."""
        outer, inner = split_archive(folder)
        if outer:
            return {name: self._packed_kind(outer, os.path.join(inner, name)) for name in self.names(folder)}
        try:
            with os.scandir(folder or ".") as entries:
                return {entry.name: _kind_of(entry) for entry in entries}
        except (OSError, ValueError):
            return {}

    def _packed_kind(self, outer: str, inner: str) -> str:
        try:
            return self.archive(outer).kind(inner)
        except CobkitError:
            return ""

    def _listing(self, folder: str) -> dict[str, list[str]]:
        listing = self._folders.get(folder)
        if listing is None:
            listing = self._folders[folder] = {}
            for name in sorted(self.names(folder)):
                listing.setdefault(name.lower(), []).append(name)
        return listing


def _read_up_to(path: str, most: int) -> bytes:
    """Without a file object, whose questions to the system cost more than reading a script does."""
    descriptor = os.open(path, os.O_RDONLY | _BINARY)
    try:
        chunks = []
        while most and (chunk := os.read(descriptor, min(most, _CHUNK_BYTES))):
            chunks.append(chunk)
            most -= len(chunk)
        return b"".join(chunks)
    finally:
        os.close(descriptor)


def _kind_of(entry: os.DirEntry[str]) -> str:
    if entry.is_file(follow_symlinks=False):
        return "" if entry.name.lower().endswith(ARCHIVE_SUFFIXES) else "file"
    return "link" if entry.is_symlink() else "folder" if entry.is_dir() else ""


def split_archive(path: str) -> tuple[str, str]:
    """The archive that a path is or leads into, and the rest of the path. Both are empty for a plain path."""
    end = -1
    for part in path.replace("\\", "/").split("/"):
        end += len(part) + 1
        if "." in part and part.lower().endswith(ARCHIVE_SUFFIXES) and os.path.isfile(path[:end]):
            return path[:end], path[end:].strip("/\\")
    return "", ""


def parent_of(folder: str) -> str:
    """Relative if the folder is, so that messages stay short. An archive is its own parent: nothing leads out."""
    outer, inner = split_archive(folder)
    if outer and not inner:
        return outer
    parent = os.path.normpath(os.path.join(folder, ".."))
    return "" if parent == "." else parent


def ancestors(folder: str) -> Iterator[str]:
    """A folder and all above it, or in an archive up to that."""
    for _ in os.path.abspath(folder).rstrip(os.sep).split(os.sep):
        yield folder
        below, folder = folder, parent_of(folder)
        if folder == below:
            return


def is_within(path: str, folder: str) -> bool:
    """Once links are followed."""
    inside = os.path.join(os.path.normcase(os.path.realpath(folder)), "")
    return os.path.join(os.path.normcase(os.path.realpath(path)), "").startswith(inside)


def path_parts(name: str) -> list[str]:
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


def with_suffix(path: str, suffix: str) -> str:
    return os.path.splitext(path)[0] + suffix


def is_other_work(path: str, suffix: str = "") -> bool:
    """By its name it is a file that people write or games load, of another kind than `suffix`."""
    own = os.path.splitext(path)[1].lower()
    return own != suffix and own in (*_WORK_SUFFIXES, *ARCHIVE_SUFFIXES)


def store(path: str, data: bytes, may_replace: bool) -> None:
    """Writes a file, unless it is already so. One that differs is kept, unless it may be replaced."""
    if os.path.isfile(path):
        if os.path.getsize(path) == len(data) and Files().read(path, len(data)) == data:
            return
        if not may_replace:
            raise refusal(path, "it exists and differs; give --force to replace it")
    write_atomically(path, data)


def check_within(path: str, folder: str) -> None:
    """For a path that cobkit chose itself, and that a link could turn anywhere."""
    if not is_within(path, folder):
        raise refusal(path, f"a link leads from here out of {folder or '.'}")


def discard_drafts() -> None:
    """For a process that is about to end in the middle of its work."""
    for draft in list(_drafts):
        _remove(draft)


def _open_without_waiting(path: str, flags: int) -> int:
    """A pipe that nothing reads is an error, and not a wait without end."""
    if sys.platform == "win32":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def _remove(path: str) -> None:
    if os.path.lexists(path):
        with suppress(OSError):
            os.remove(path)


def write_atomically(path: str, data: bytes) -> None:
    """The file ends up old or new, never partial. Missing folders are made."""
    if split_archive(path)[1]:
        raise refusal(path, "cannot write into an archive; unpack it first")
    is_taken = os.path.lexists(path)
    target = os.path.realpath(path) if is_taken and os.path.islink(path) else path
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name[:100]}.{os.getpid()}.tmp")
    try:
        exists = is_taken and os.path.exists(target)
        if exists and not os.path.isfile(target):
            with open(target, "wb", opener=_open_without_waiting) as device:
                device.write(data)
            return
        if exists and not os.access(target, os.W_OK):
            raise refusal(path, "cannot write it: the file is read-only")
        try:
            _drafts.add(draft)
            with _create(draft) as file:
                file.write(data)
            if exists:
                os.chmod(draft, os.stat(target).st_mode)
            os.replace(draft, target)
        except BaseException:
            _remove(draft)
            raise
        finally:
            _drafts.discard(draft)
    except OSError as error:
        raise refusal(path, f"cannot write it: {error.strerror}") from None


def _create(draft: str) -> BufferedWriter:
    try:
        return BufferedWriter(FileIO(draft, "x"))
    except OSError:
        os.makedirs(os.path.dirname(draft) or ".", exist_ok=True)
        # Whatever has this name already is stale, or a link that would lead the write elsewhere.
        _remove(draft)
        return BufferedWriter(FileIO(draft, "x"))
