"""This module opens an archive by its first bytes, whatever its suffix."""

from __future__ import annotations

from cobkit.base.diagnostics import refusal
from cobkit.fs.archives.archive import Archive, ArchiveError


def open_archive(path: str) -> Archive:
    """Returns an archive with its directory read."""
    try:
        with open(path, "rb") as file:
            start = file.read(8)
        archive = _reader(start)(path)
        archive.read_directory()
        return archive
    except ArchiveError as error:
        raise refusal(path, f"cannot read the archive: {error}") from None
    except OSError as error:
        raise refusal(path, f"cannot read it: {error.strerror}") from None


def _reader(start: bytes) -> type[Archive]:
    if start.startswith(b"HAPI"):
        from cobkit.fs.archives.hpi import READERS

        if start not in READERS:
            raise ArchiveError("it is a saved game" if start.endswith(b"BANK") else "its HPI version is not 1 or 2")
        return READERS[start]
    if start.startswith(b"PK"):
        from cobkit.fs.archives.zips import ZipArchive

        return ZipArchive
    if start.startswith(b"7z"):
        from cobkit.fs.archives.sevenzip import SevenZipArchive

        return SevenZipArchive
    if start.startswith(b"\x1f\x8b"):
        from cobkit.fs.archives.rapid import RapidArchive

        return RapidArchive
    raise ArchiveError("it is not an HPI, zip or 7-zip file, or a rapid package")
