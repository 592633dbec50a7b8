"""What must hold for any bytes given to each parser. Refusing them with CobkitError is always right."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from cobkit.asm.assembler import assemble
from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text
from cobkit.bos.sources import Source
from cobkit.cob.container import Layout
from cobkit.cob.reader import read_cob
from cobkit.compiler.unit import compile_alone
from cobkit.decompiler.roundtrip import round_trip
from cobkit.formatter.formatting import format_bytes
from cobkit.fs.archives import chunks, hpi
from cobkit.fs.archives.archive import ArchiveError, unfit_reason
from cobkit.fs.files import Files
from cobkit.game.defs.tdf import parse_tdf, tdf_text
from cobkit.game.models.pieces import ModelError, ModelPiece
from cobkit.game.models.s3o import read_s3o
from cobkit.game.models.threedo import read_3do
from cobkit.ir.detect_engine import lift_detected
from cobkit.lint.checker import lint_unit
from cobkit.loader import from_cob
from cobkit.workspace import Workspace


class _NoFiles(Files):
    def names(self, folder: str) -> list[str]:
        return []

    def is_file(self, path: str) -> bool:
        return False


_WORKSPACE = Workspace(_NoFiles())


def cob(data: bytes) -> None:
    try:
        loaded = read_cob(data)
    except CobkitError:
        return
    assert loaded.to_bytes() == data
    # Thousands of unused statics find nothing, and would take most of the time.
    loaded = loaded._replace(static_count=loaded.static_count % 16)
    module = lift_detected(loaded, None)
    trip = round_trip(module)
    assert trip.is_exact, trip
    for finding in lint_unit(from_cob("a.cob", loaded, module.engine), _WORKSPACE):
        str(finding)


def bos(data: bytes) -> None:
    with suppress(CobkitError):
        format_bytes(data)
    try:
        built = compile_alone(Source("a.bos", decode_text(data, "a.bos")), Settings(), _WORKSPACE)
        written = built.cob.to_bytes()
    except CobkitError as error:
        str(error)
        return
    assert built.cob.layout != Layout() or read_cob(written).code == built.cob.code


def listing(data: bytes) -> None:
    try:
        assemble(decode_text(data, "a.coba"), "a.coba", Settings()).cob.to_bytes()
    except CobkitError as error:
        str(error)


def hpi_archive(data: bytes) -> None:
    if data.startswith(chunks.MAGIC):
        _chunk(data)
    elif reader := hpi.READERS.get(data[:8]):
        path = f"{os.getpid()}.hpi"
        # Truncating a file to nothing makes some file systems wait for the disk.
        with open(path, "r+b" if os.path.exists(path) else "wb") as file:
            file.write(data)
            file.truncate()
        try:
            archive = reader(path)
        except ArchiveError:
            return
        for member in archive.members:
            assert not unfit_reason(member.name)
            with suppress(CobkitError):
                assert len(archive.read(member)) == member.size


def _chunk(data: bytes) -> None:
    """With its length and checksum set right, as no mutation would leave them."""
    if len(data) >= chunks.HEADER.size:
        *start, _, size, _ = chunks.HEADER.unpack_from(data)
        body, size = data[chunks.HEADER.size :], size % hpi.CHUNK_BYTES
        with suppress(ArchiveError):
            assert (
                len(chunks.unpack_chunks(chunks.HEADER.pack(*start, len(body), size, sum(body)) + body, size)) == size
            )


def _model(reader: Callable[[bytes, bool], list[ModelPiece]]) -> Callable[[bytes], None]:
    def check(data: bytes) -> None:
        with suppress(ModelError):
            for number, piece in enumerate(reader(data, True)):
                assert -1 <= piece.parent < number
                assert max(map(max, piece.triangles), default=-1) < len(piece.vertices)

    return check


def fbi(data: bytes) -> None:
    try:
        parse_tdf(tdf_text(data, "a.fbi"), "a.fbi")
    except CobkitError as error:
        str(error)


TARGETS: dict[str, Callable[[bytes], None]] = {
    "cob": cob,
    "bos": bos,
    "listing": listing,
    "hpi": hpi_archive,
    "3do": _model(read_3do),
    "s3o": _model(read_s3o),
    "fbi": fbi,
}
