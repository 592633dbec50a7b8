"""The open files, and the unit through which each is read."""

from __future__ import annotations

import os
import time
from collections.abc import Container, Iterator
from contextlib import suppress

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.lsp.buffers import Buffer, EditorWorkspace, identity
from cobkit.lsp.includers import possible_includers
from cobkit.lsp.reading import Reading

_SECONDS_BETWEEN_LOOKS = 2.0


class Session:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.buffers: dict[str, Buffer] = {}
        """By identity, as are the next two."""
        self._readings: dict[str, Reading] = {}
        self._hosts: dict[str, str] = {}
        self.workspace = EditorWorkspace(self.buffers)
        self.scales: dict[str, dict[str, float]] = {}
        """By the path of a unit: those that held when it last compiled."""
        self._looked_at = 0.0

    def open(self, buffer: Buffer) -> None:
        self.buffers[identity(buffer.path)] = buffer
        self.look_at_disk(not os.path.exists(buffer.path))

    def close(self, path: str) -> None:
        self.buffers.pop(identity(path), None)
        self.look_at_disk(not os.path.exists(path))

    def edit(self, buffer: Buffer) -> list[Buffer]:
        """The open files that it may affect, itself first."""
        key = identity(buffer.path)
        self.buffers[key] = buffer
        # Not every editor reports changes on disk.
        if time.monotonic() - self._looked_at > _SECONDS_BETWEEN_LOOKS and self._is_outdated():
            self.look_at_disk(True)
        self._readings = {other: reading for other, reading in self._readings.items() if key not in reading.sources}
        return [buffer, *[b for other, b in self.buffers.items() if other != key and other not in self._readings]]

    def look_at_disk(self, is_outdated: bool = False) -> None:
        self._readings.clear()
        self._hosts.clear()
        if is_outdated or self._is_outdated():
            identity.cache_clear()
            self.workspace = EditorWorkspace(self.buffers)

    def reading(self, path: str) -> Reading:
        """Of an open file's own unit, or for a header, of a unit that includes it."""
        key = identity(path)
        if key not in self._readings:
            self._readings[key] = self._through_host(path) or self.read(path)
            self._hosts[key] = self._readings[key].path
        return self._readings[key]

    def read(self, path: str) -> Reading:
        return Reading(path, self.settings, self.workspace)

    def includers(self, paths: list[str], known: Container[str] = ()) -> Iterator[Reading]:
        """Of any of the files, but for those `known` by identity. Units come before .bos files that are only parts."""
        wanted = set(map(identity, paths))
        candidates = [path for path in possible_includers(paths, self.workspace) if identity(path) not in known]
        for candidate in sorted(candidates, key=lambda c: identity(c) not in self.buffers and not self.is_built(c)):
            with suppress(CobkitError):
                reading = self.read(candidate)
                if not wanted.isdisjoint(reading.sources.keys() - {identity(candidate)}):
                    yield reading

    def is_built(self, path: str) -> bool:
        return path.lower().endswith(".bos") and self.workspace.binary_of(path) is not None

    def _through_host(self, path: str) -> Reading | None:
        host = self._hosts.get(identity(path))
        if host == path or self.is_built(path):
            return None
        with suppress(CobkitError):
            if host and identity(path) in (reading := self.read(host)).sources:
                return reading
        return next((found for found in self.includers([path]) if not self._is_part(found.path, path)), None)

    def _is_part(self, source: str, header: str) -> bool:
        """Some other source includes this one, and so the header."""
        return not self.is_built(source) and any(identity(o.path) != identity(header) for o in self.includers([source]))

    def _is_outdated(self) -> bool:
        self._looked_at = time.monotonic()
        return self.workspace.files.are_outdated()
