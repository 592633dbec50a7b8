"""This module keeps the open files, and the unit through which each is read."""

from __future__ import annotations

import os
import time
from collections.abc import Container, Iterator
from contextlib import suppress

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.compiler.scales.decision import ScaleDecision
from cobkit.lsp.buffers import Buffer, EditorWorkspace, file_key
from cobkit.lsp.includers import possible_includers
from cobkit.lsp.unit_view import UnitView

_SECONDS_BETWEEN_LOOKS = 2.0


class EditorSession:
    """This holds what the server knows between requests."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.buffers: dict[str, Buffer] = {}
        """This and the next two are indexed by `file_key`."""
        self._views: dict[str, UnitView] = {}
        self._hosts: dict[str, str] = {}
        self.workspace = EditorWorkspace(self.buffers)
        self._last_sound: dict[str, UnitView] = {}
        self._looked_at = 0.0

    def open(self, buffer: Buffer) -> None:
        """Starts to use an editor's text for a file."""
        self.buffers[file_key(buffer.path)] = buffer
        self.look_at_disk(not os.path.exists(buffer.path))

    def close(self, path: str) -> None:
        """Goes back to the file on disk."""
        self.buffers.pop(file_key(path), None)
        self._last_sound.pop(path, None)
        self.look_at_disk(not os.path.exists(path))

    def edit(self, buffer: Buffer) -> list[Buffer]:
        """Takes a file's new text, and returns the open files that this may affect, itself first."""
        key = file_key(buffer.path)
        self.buffers[key] = buffer
        # Not every editor reports changes on disk.
        if time.monotonic() - self._looked_at > _SECONDS_BETWEEN_LOOKS and self._is_outdated():
            self.look_at_disk(True)
        self._views = {other: view for other, view in self._views.items() if key not in view.sources}
        return [buffer, *[b for other, b in self.buffers.items() if other != key and other not in self._views]]

    def look_at_disk(self, is_outdated: bool = False) -> None:
        """Forgets the units, and the game too if one of its files has changed."""
        self._views.clear()
        self._hosts.clear()
        if is_outdated or self._is_outdated():
            file_key.cache_clear()
            self.workspace = EditorWorkspace(self.buffers)

    def view(self, path: str) -> UnitView:
        """Returns an open file's own unit or, for a header, a unit that includes it."""
        key = file_key(path)
        if key not in self._views:
            view = self._views[key] = self._through_host(path) or self.read(path)
            self._hosts[key] = view.path
            if view.code and not view.code.errors:
                self._last_sound[view.path] = view
        return self._views[key]

    def read(self, path: str) -> UnitView:
        """Reads a unit again."""
        return UnitView(path, self.settings, self.workspace)

    def scales_of(self, view: UnitView) -> ScaleDecision | None:
        """Returns a unit's scales. While it has errors, they are those from when it last had none."""
        return self._last_sound.get(view.path, view).scales

    def includers(self, paths: list[str], known: Container[str] = ()) -> Iterator[UnitView]:
        """Yields the units that include one of the files, but for the `known` ones. Those with a binary come first."""
        wanted = set(map(file_key, paths))
        candidates = [path for path in possible_includers(paths, self.workspace) if file_key(path) not in known]
        for candidate in sorted(candidates, key=lambda c: file_key(c) not in self.buffers and not self.is_built(c)):
            with suppress(CobkitError):
                view = self.read(candidate)
                if not wanted.isdisjoint(view.sources.keys() - {file_key(candidate)}):
                    yield view

    def is_built(self, path: str) -> bool:
        """Tells whether a file is a source that has a binary."""
        return path.lower().endswith(".bos") and self.workspace.binary_of(path) is not None

    def _through_host(self, path: str) -> UnitView | None:
        host = self._hosts.get(file_key(path))
        if host == path or self.is_built(path):
            return None
        with suppress(CobkitError):
            if host and file_key(path) in (view := self.read(host)).sources:
                return view
        return next((found for found in self.includers([path]) if not self._is_part(found.path, path)), None)

    def _is_part(self, source: str, header: str) -> bool:
        """Tells whether another source includes this one, and so the header too."""
        return not self.is_built(source) and any(file_key(o.path) != file_key(header) for o in self.includers([source]))

    def _is_outdated(self) -> bool:
        self._looked_at = time.monotonic()
        return self.workspace.files.are_outdated()
