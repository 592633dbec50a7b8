"""Finds the source line behind a place in Recoil's log, such as `scripts/tank.cob:Create at 1f`."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from cobkit.base.diagnostics import CobkitError, Span, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.base.text import unify_line_ends
from cobkit.fs.paths import is_within
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.loader import LoadedScript, from_compiled, load_script
from cobkit.project.pairing import Pairing
from cobkit.project.statuses import MATCH
from cobkit.project.verify.match import match_in_game
from cobkit.workspace import Workspace

LOG_BYTES = 256 << 20
_LONGEST_PATH = 300
_PLACE = re.compile(r"\.cob:([^\s:]{1,200}) at (?:0x)?([0-9a-f]{1,8})\b", re.IGNORECASE)


class LogEntry(NamedTuple):
    binary: str
    """As the log names it."""
    script: str
    position: int
    """In words from the start of the code."""
    message: str


class LogPlace(NamedTuple):
    mention: LogEntry
    times: int
    span: Span | None
    """In the source if that matches the binary; else in the binary's decompiled text."""
    remark: str = ""


def locate(log: str, home: str, settings: Settings, workspace: Workspace) -> list[LogPlace]:
    """Each distinct place that a log mentions, in order."""
    game = _Binaries(home, settings, workspace)
    return [game.place(mention, times) for mention, times in Counter(mentions(log)).items()]


def mentions(log: str) -> Iterator[LogEntry]:
    log = unify_line_ends(log)
    for match in _PLACE.finditer(log):
        before = log[max(match.start() - 2 * _LONGEST_PATH, 0) : match.start()].rpartition("\n")[2]
        message, opener, name = before.rpartition("(in ")
        if not opener:
            message, _, name = before.rpartition(" ")
        # The stamps of time and frame would make each line a message of its own.
        message = re.sub(r"^(\[[^\]]*\] ?|Error: |Warning: )*", "", message).strip()
        yield LogEntry(name.lstrip("(\"'") + match[0][:4], match[1], int(match[2], 16), message if opener else "")


class _Binaries:
    def __init__(self, home: str, settings: Settings, workspace: Workspace) -> None:
        self._layout = Pairing(home, workspace)
        self._settings = settings
        self._workspace = workspace
        self._open = cache(self._unit)

    def place(self, mention: LogEntry, times: int) -> LogPlace:
        try:
            unit, remark = self._open(mention.binary)
        except CobkitError as error:
            return LogPlace(mention, times, None, error.diagnostics[0].message)
        cob = unit.cob
        entry = max((script.entry for script in cob.scripts if script.name == mention.script), default=None)
        if entry is None or mention.position >= len(cob.code) // 4:
            lack = f"script {mention.script}" if entry is None else f"word {mention.position:x}"
            return LogPlace(mention, times, None, f"it has no {lack}, so the log is of another build")
        earlier = [script for script in cob.scripts if script.entry <= mention.position]
        owner = max(reversed(earlier), key=lambda script: script.entry, default=None)
        if owner is None or owner.name != mention.script:
            where = f"this word is in {owner.name}" if owner else "this word is in no script"
            doubt = f"{where}: either {mention.script} ran past its end, or the log is of another build"
            remark = f"{doubt}; {remark}" if remark else doubt
        return LogPlace(mention, times, unit.source_map.span_at(mention.position), remark)

    def _unit(self, name: str) -> tuple[LoadedScript, str]:
        binary = self._find(name)
        source = self._layout.source_of(binary)
        match = match_in_game(source, binary, self._settings, self._layout.home, self._workspace) if source else None
        if match and match.status == MATCH and match.unit:
            return from_compiled(match.unit), ""
        cause = f"{source} does not give this binary" if source else "it has no source"
        return load_script(binary, self._settings, self._workspace), f"{cause}, so this line is from 'cobkit decompile'"

    def _find(self, name: str) -> str:
        files, home = self._workspace.files, self._layout.home
        for relative in (name, f"{SCRIPTS_FOLDER}/{name}"):
            path = files.find(home, relative)
            if path and files.is_file(path) and is_within(path, home):
                return path
        if path := self._by_name.get(name.replace("\\", "/").rpartition("/")[2].lower()):
            return path
        raise refusal("", f"there is no such file in {home or 'the working folder'}; name the game's folder")

    @cached_property
    def _by_name(self) -> dict[str, str]:
        paths = sorted(self._workspace.files.walk(self._layout.home, ".cob"), key=len, reverse=True)
        return {os.path.basename(path).lower(): path for path in paths}
