"""This module remembers what the last build found, so that the next can pass over what has not changed.

The cache only saves time. No decision depends on it, and whatever in it cannot be trusted is worked out again.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from zlib import crc32

from cobkit import __version__
from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.fs.checksums import UNKNOWN, Checksums, without_litter
from cobkit.fs.files import Files
from cobkit.fs.outputs import OWN_FOLDER, prepare_own_folder
from cobkit.fs.paths import is_within
from cobkit.fs.writing import write_atomically
from cobkit.project.build.tasks import BuildResult, BuildTask, packed_result, unpacked_result
from cobkit.project.statuses import MATCH
from cobkit.workspace import IncludeError, IncludeRequest, Workspace

_FORMAT = 3
_CACHE_BYTES = 256 << 20


class CacheEntry(NamedTuple):
    """An entry has a result, and all that it depends on. It is stored as JSON, so its tuples come back as lists."""

    task: Any
    checksums: dict[str, str]
    """These are of the source, its headers and the binary, by path."""
    includes: list[int]
    """These are the numbers of the unit's include requests."""
    result: Any
    """It is None for a match."""
    game: str
    """If the result also depends on the other units, this is the checksum of them all."""


class BuildCache:
    """This is the cache of one game, as it is reached by one path from one working folder."""

    def __init__(self, home: str, workspace: Workspace, is_blank: bool = False) -> None:
        self._home = home
        self._workspace = workspace
        self._path = os.path.join(home, OWN_FOLDER, "cache")
        self._replayed: dict[int, bool] = {}
        self._numbers: dict[tuple[IncludeRequest, str | None], int] = {}
        stored = {} if is_blank else self._load()
        self._checksums = Checksums(home, stored.get("stamps", {}))
        self._entries: dict[str, Any] = stored.get("entries", {})
        self._includes: list[Any] = stored.get("includes", [])
        self._plan: dict[str, Any] = stored.get("plan", {})
        self._is_changed = False

    def plan(self, key: str) -> Any:
        """Returns the stored plan, if it was made for this key and all that it watches is unchanged."""
        watched = self._plan.get("watched", {})
        is_same = self._plan.get("key") == key and all([self.checksum_of(p) == was for p, was in watched.items()])
        return self._plan["value"] if is_same else None

    def store_plan(self, key: str, watched: Iterable[str], value: Any, sources: Iterable[str]) -> None:
        """Stores a plan. Of the old results, the failures go, as a new file may change their messages."""
        self._plan = {"key": key, "watched": {path: self.checksum_of(path) for path in watched}, "value": value}
        kept = [source for source in sources if source in self._entries]
        results = {source: CacheEntry(*self._entries[source]).result for source in kept}
        passed = [source for source, result in results.items() if not result or BuildResult(*result).is_accepted]
        self._entries = {source: self._entries[source] for source in passed}
        self._is_changed = True

    def result(self, task: BuildTask, game: Callable[[], str]) -> BuildResult | None:
        """Returns the last result of a task, if none of its files has changed and its includes give the same files."""
        stored = self._entries.get(task.source)
        entry = CacheEntry(*stored) if stored else CacheEntry((), {task.source: ""}, [], None, "")
        # All are looked at now, before the compiler reads them.
        now = {path: self.checksum_of(path) for path in entry.checksums}
        if tuple(entry.task) != task or now != entry.checksums or UNKNOWN in now.values():
            return None
        if not all(map(self._gives_same_file, entry.includes)) or (entry.game and entry.game != game()):
            return None
        if entry.result is None:
            return BuildResult(task.source, task.binary, MATCH, is_fresh=False)
        return unpacked_result(entry.result)._replace(is_fresh=False)

    def store_result(
        self,
        task: BuildTask,
        result: BuildResult | None,
        includes: Iterable[tuple[IncludeRequest, str | None]],
        binary_checksum: str,
        game: str = "",
    ) -> None:
        """Stores what came of a task. The result None stands for a match."""
        if not self._numbers:
            self._numbers = {(_request(r), path): number for number, (r, path) in enumerate(self._includes)}
        numbers, checksums = [], {task.source: self._checksums.since_start(task.source), task.binary: binary_checksum}
        for request, path in includes:
            if (request, path) not in self._numbers:
                self._numbers[request, path] = len(self._includes)
                self._includes.append((request, path))
            numbers.append(self._numbers[request, path])
            if path:
                checksums[path] = self._checksums.since_start(path)
        self._entries[task.source] = CacheEntry(task, checksums, numbers, result and packed_result(result), game)
        self._is_changed = True

    def forget(self, task: BuildTask) -> None:
        """Makes the next build try a task again."""
        self._is_changed |= self._entries.pop(task.source, None) is not None

    def checksum_of(self, path: str) -> str:
        """Returns the checksum of a file, or of the names in a folder, as this run first saw it."""
        return without_litter(self._checksums.of(path))

    def checksum_of_all(self, paths: Iterable[str]) -> str:
        """Returns one checksum for many files."""
        return f"{crc32(ascii([(path, self.checksum_of(path)) for path in paths]).encode()):08x}"

    def save(self) -> None:
        """Writes the cache. A game that cannot be written to just has none."""
        if self._is_changed or self._checksums.has_new_stamps:
            with suppress(CobkitError, OSError):
                prepare_own_folder(self._home, self._path)
                stored = {
                    "stamps": self._checksums.stamps,
                    "plan": self._plan,
                    "entries": self._entries,
                    "includes": self._includes,
                }
                body = json.dumps(stored, separators=(",", ":"), check_circular=False).encode()
                write_atomically(self._path, self._seal(body) + b"\n" + body)

    def _gives_same_file(self, number: int) -> bool:
        """Looks for a header again, because a new file or a changed link may now be found first."""
        if number not in self._replayed:
            request, path = self._includes[number]
            try:
                self._replayed[number] = self._workspace.find_include(*_request(request)) == path
            except IncludeError:
                self._replayed[number] = path is None
        return self._replayed[number]

    def _load(self) -> dict[str, Any]:
        with suppress(CobkitError, OSError, ValueError):
            if os.path.isfile(self._path) and is_within(self._path, self._home):
                seal, _, body = Files().read(self._path, _CACHE_BYTES).partition(b"\n")
                if seal == self._seal(body):
                    return dict(json.loads(body))
        return {}

    def _seal(self, body: bytes) -> bytes:
        """Returns a line that fits no damaged cache, none of another release, and none that came with a copy."""
        folder = os.path.dirname(self._path)
        return ascii([__version__, _FORMAT, os.getcwd(), folder, os.stat(folder).st_ino, crc32(body)]).encode()


def _request(stored: Any) -> IncludeRequest:
    name, includer, unit, folders = stored
    return name, includer, unit, tuple(folders)
