"""This module reads rapid packages, in which players have their Spring games.

`packages/NAME.sdp` lists the files of one version, and each file lies in the folder `pool`, named by its MD5.
"""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Iterator
from struct import Struct

from cobkit.fs.archives.archive import DIRECTORY_BYTES, Archive, ArchiveError, Member, check_directory

_RECORD = Struct(">16s2I")
"""This follows each name: the MD5, the CRC-32 and the size."""


class RapidArchive(Archive):
    """This is a rapid package. A member's place is its MD5."""

    holds_its_data = False

    def _list(self) -> Iterator[Member]:
        listing = _gunzip(self.path, DIRECTORY_BYTES)
        check_directory(len(listing))
        at = 0
        while at < len(listing):
            end = at + 1 + listing[at]
            if end + _RECORD.size > len(listing):
                raise ArchiveError("its list of files is cut short, or it is not a rapid package")
            digest, _, size = _RECORD.unpack_from(listing, end)
            yield Member(listing[at + 1 : end].decode("utf-8", "surrogateescape"), size, digest.hex())
            at = end + _RECORD.size

    def _unpack(self, member: Member) -> bytes:
        data_folder = os.path.dirname(os.path.dirname(os.path.abspath(self.path)))
        path = os.path.join(data_folder, "pool", member.place[:2], member.place[2:] + ".gz")
        if not os.path.isfile(path):
            raise ArchiveError(f"its data is missing from the pool, as {path}")
        return _gunzip(path, member.size)


def _gunzip(path: str, most: int) -> bytes:
    """Returns up to one byte more than `most`, so that the caller sees when there is too much."""
    try:
        with gzip.open(path) as file:
            return file.read(most + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise ArchiveError(f"{os.path.basename(path)} is a damaged gzip file") from None
