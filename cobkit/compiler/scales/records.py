"""This module remembers which source and scales gave each binary.

The records lie in the game's `.cobkit` folder. A folder that has none, and no cobkit.toml, is left as it is, and its
records go to the user's cache.
"""

from __future__ import annotations

import json
import marshal
import os
from contextlib import suppress
from zlib import crc32

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.cob.container import DEFAULT_VERSION, Cob, has_short_opcodes
from cobkit.cob.reader import read_cob
from cobkit.compiler.constants import ANGULAR, LINEAR, Scales
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.scales.evidence import telling_positions
from cobkit.fs.cache import load_entry, save_entry
from cobkit.fs.files import Files
from cobkit.fs.outputs import OWN_FOLDER, prepare_own_folder
from cobkit.fs.paths import dirname, is_within, path_key, with_suffix
from cobkit.fs.tracing import EACH_RUN
from cobkit.fs.writing import write_atomically
from cobkit.workspace import RECORDS_NAME, Workspace

UNREADABLE = "00000000"
"""This stands for the fingerprint of a source that cannot be read."""

_FILE = os.path.join(OWN_FOLDER, RECORDS_NAME)
_Row = tuple[str, tuple[Any, ...]]
"""This is the name and the fields of a record, as plain values."""


class ExistingBinary(NamedTuple):
    """This is the file in the place of a unit's binary. It may be missing, empty or damaged."""

    path: str | None = None
    data: bytes | None = None
    cob: Cob | None = None
    errors: tuple[Diagnostic, ...] = ()
    """These say why a file that exists cannot be read."""

    @property
    def version(self) -> int:
        """Returns the version that a rebuild should keep."""
        return self.cob.version if self.cob and not has_short_opcodes(self.cob) else DEFAULT_VERSION

    @property
    def checksum(self) -> str:
        """Returns the CRC-32 of the file, or nothing if it is missing or empty."""
        return f"{crc32(self.data):08x}" if self.data else ""


def read_existing(path: str | None, workspace: Workspace, keeps_layout: bool = False) -> ExistingBinary:
    """Reads a unit's binary, and never raises. A link that leads out of the game is not followed."""
    if path is None or not workspace.files.is_file(path):
        return ExistingBinary(path)
    if workspace.files.is_link(path) and not is_within(path, workspace.surroundings(dirname(path)).root):
        return ExistingBinary(path)
    data = None
    try:
        data = workspace.files.read(path)
        return ExistingBinary(path, data, read_cob(data, path, keeps_layout))
    except CobkitError as error:
        return ExistingBinary(path, data, None, error.diagnostics)


def fingerprint(code: ObjectCode) -> str:
    """Returns a checksum that changes with the meaning of a source, and not with its comments or layout."""
    draft = code.draft
    if code.errors:
        text = "".join(code.program.text.inclusions[0].source.lines)
        return f"{crc32(ascii(''.join(text.split())).encode()):08x}"
    constants = [constant.written for constant in code.constants]
    tables = draft.script_names, draft.piece_names, draft.sound_names, draft.static_count, constants
    return f"{crc32(draft.code, crc32(ascii(tables).encode())):08x}"


class BuildRecord(NamedTuple):
    """A record says that a source gave a binary, because cobkit built it or saw the two match."""

    source: str
    checksum: str
    fingerprint: str
    dialect: str
    linear: float | None
    """A scale is None if the source never had a constant that depends on it."""
    angular: float | None
    is_own: bool = False
    """cobkit wrote these bytes, so they hold nothing that their source lacked."""
    is_explained: bool = False
    """A build has seen the source give this binary, so a later difference is an edit to the source."""
    usual: float | None = None
    """The top of cobkit.toml had this linear scale at that time."""
    patch: str = ""
    """A binary with this checksum took the place of the recorded one while the source stayed the same."""

    def scale(self, bracket: str) -> float | None:
        """Returns the scale of LINEAR or ANGULAR."""
        return self.linear if bracket == LINEAR else self.angular


class Records:
    """These are the records of one game, by the name of the binary."""

    def __init__(self, home: str, workspace: Workspace) -> None:
        self._home = home
        self._workspace = workspace
        self._prefix = os.path.join(path_key(home), "")

    @property
    def is_empty(self) -> bool:
        """Tells whether there are none."""
        return self._workspace.traced(has_no_records, self._home)

    def having(self, field: str, value: str) -> dict[str, BuildRecord]:
        """Returns the records that have this `name`, `checksum`, `source` or `fingerprint`."""
        rows = self._workspace.traced(record_rows, (self._home, field, value))
        return {name: BuildRecord(*fields) for name, fields in rows}

    def name_of(self, path: str) -> str:
        """Returns the name that records use for a file. It stays the same when the game is moved."""
        return path_key(path).removeprefix(self._prefix).replace(os.sep, "/")

    def at(self, binary: str) -> BuildRecord | None:
        """Returns the last record for this path, whatever file is there now."""
        return None if self.is_empty else next(iter(self.having("name", self.name_of(binary)).values()), None)

    def find(self, code: ObjectCode, binary: ExistingBinary) -> BuildRecord | None:
        """Returns the record of a unit's binary, even if the pair was moved or the binary was emptied or deleted."""
        if self.is_empty:
            return None
        own = self.at(binary.path) if binary.path else None
        if binary.data:
            checksum = binary.checksum
            if own and own.checksum == checksum:
                return own
            same = self.having("checksum", checksum).values()
            return next((record for record in same if record.fingerprint == fingerprint(code)), None)
        source = self.name_of(code.path)
        if binary.path:
            return own if own and own.source == source else None
        wanted = "/" + with_suffix(source.rpartition("/")[2], ".cob")
        return next((one for name, one in self.having("source", source).items() if f"/{name}".endswith(wanted)), None)


def records_around(path: str, workspace: Workspace) -> Records:
    """Returns the records of the game that a file lies in."""
    return workspace.shared(Records, workspace.home(dirname(path)))


def records_checksum(home: str, workspace: Workspace) -> int:
    """Returns a checksum of a game's records. They may lie in the user's cache, so each run has to ask for it."""
    workspace.files.depend_on(EACH_RUN)
    return crc32(marshal.dumps(workspace.shared(_index, home)["all", ""], 2))


def has_no_records(home: str, workspace: Workspace) -> bool:
    """Tells whether a game has no record."""
    return not record_rows((home, "all", ""), workspace)


def record_rows(key: tuple[str, str, str], workspace: Workspace) -> list[_Row]:
    """Returns the records of a game in which a field has a value."""
    home, field, value = key
    if workspace.files.tracer:
        workspace.traced(records_checksum, home)
    return workspace.shared(_index, home).get((field, value), [])


def new_record(code: ObjectCode, scales: Scales, binary: str, checksum: str, workspace: Workspace) -> BuildRecord:
    """Returns the record which says that this code, in its dialect, gives the binary with this checksum."""
    records = records_around(binary, workspace)
    last = records.at(binary)
    source = records.name_of(code.path)
    kept = {b: last.scale(b) if last and last.source == source else None for b in (LINEAR, ANGULAR)}
    linear, angular = [float(scales.of(b)) if telling_positions(code, b) else kept[b] for b in (LINEAR, ANGULAR)]
    is_own = bool(last and last.is_own and last.checksum == checksum)
    config = workspace.config(dirname(code.path))
    usual = config.scale("linear_scale") if config else None
    return BuildRecord(source, checksum, fingerprint(code), code.dialect.name, linear, angular, is_own, True, usual)


def save_records(changed: dict[str, BuildRecord], workspace: Workspace) -> None:
    """Adds records, given by the paths of their binaries. A folder that cannot be written to gets none."""
    by_home: dict[str, dict[str, BuildRecord]] = {}
    for binary, record in changed.items():
        known = records_around(binary, workspace)
        if known.at(binary) != record:
            by_home.setdefault(workspace.home(dirname(binary)), {})[known.name_of(binary)] = record
    for home, added in by_home.items():
        # The records are read again, since another build may have written some meanwhile.
        data = json.dumps(_read_records(home, Workspace()) | added).encode()
        path = os.path.join(home, _FILE)
        with suppress(CobkitError, OSError):
            if workspace.config_path(home) or os.path.isdir(dirname(path)):
                prepare_own_folder(home, path)
                write_atomically(path, data)
            else:
                save_entry(_cache_name(home), data)


def _index(home: str, workspace: Workspace) -> dict[tuple[str, str], list[_Row]]:
    index: dict[tuple[str, str], list[_Row]] = {("all", ""): []}
    for name, one in _read_records(home, workspace).items():
        row = name, tuple(one)
        keys = ("name", name), ("checksum", one.checksum), ("source", one.source), ("fingerprint", one.fingerprint)
        for key in (("all", ""), *keys):
            index.setdefault(key, []).append(row)
    return index


def _read_records(home: str, workspace: Workspace) -> dict[str, BuildRecord]:
    path = os.path.join(home, _FILE)
    with suppress(CobkitError, OSError, ValueError, TypeError, AttributeError, RecursionError):
        is_own_file = os.path.isfile(path) and is_within(path, home)
        data = Files().read(path) if is_own_file else load_entry(_cache_name(home))
        table = {name: _checked(*fields) for name, fields in json.loads(data or "{}").items()}
        if not is_own_file:
            # The user's cache outlives a folder, so there a record counts only while its binary is in place.
            table = {name: record for name, record in table.items() if workspace.files.find(home, name)}
        return table
    return {}


def _cache_name(home: str) -> str:
    return f"built {os.path.abspath(home)}"


def _checked(*fields: Any) -> BuildRecord:
    record = BuildRecord(*fields)
    are_texts = all(isinstance(text, str) for text in (*record[:4], record.patch))
    scales = [scale for scale in (record.linear, record.angular) if scale is not None]
    if not are_texts or not all(isinstance(scale, float) and 0 < scale < 1 << 32 for scale in scales):
        raise ValueError("this is not a record")
    return record
