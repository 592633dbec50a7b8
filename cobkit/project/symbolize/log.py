"""This module picks the lines about scripts out of the engine's log."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cobkit.base.text import unify_line_ends

LOG_BYTES = 256 << 20
_LONGEST_LINE = 800

_PLACE = re.compile(r"\.cob:([^\s:]{1,200}) at (?:0x)?([0-9a-f]{1,8})\b", re.IGNORECASE)
_STAMPS = re.compile(r"^(\[[^\]]*\] ?|Error: |Warning: |Fatal: )*")
_OF_A_UNIT = re.compile(r'"?unitID=\w+ (?:defName=(\S+) )?error="(.*?)"+(?: outside script execution.*)?$')

Kind = Literal["position", "unit", "piece", "weapon", "unloaded", "empty", "lua", "bare"]

_MESSAGES: tuple[tuple[Kind, str, str], ...] = (
    ("unit", "outside script execution", ""),
    ("piece", "could not find piece named", r'"(?P<subject>.*?)" \(referenced by COB script "(?P<binary>.*?)"'),
    ("weapon", "Neither AimFromWeapon nor QueryWeapon", r"(?P<unit>\S+): weapon(?P<subject>\d{1,2}):"),
    ("unloaded", "could not load COB script", r'script "(?P<binary>.*?)" for unit "(?P<unit>.*?)"'),
    ("unloaded", "COB script for unit", r'unit "(?P<unit>.*?)"(?: from)?: (?P<binary>.*)'),
    ("unloaded", "could not find script", r'script "(?P<binary>.*?\.cob)"'),
    ("empty", '" is empty', r'script "(?P<binary>.*?\.cob)" is empty'),
    ("lua", "Cob2Lua] missing function", r"function: (?P<subject>\S+)"),
    ("bare", "Entered a lua method reference", ""),
    ("bare", "the output is sanitized", ""),
    ("bare", "] unknown state", r"for thread"),
)
"""Each kind of line without a position has words by which it is found quickly, and a pattern for its parts."""


class LogEntry(NamedTuple):
    """An entry is one line of the log, without what differs each time that the same thing happens."""

    kind: Kind
    message: str
    binary: str = ""
    """This is the file as the log names it."""
    script: str = ""
    position: int | None = None
    """This counts words from the start of the code."""
    unit: str = ""
    subject: str = ""
    """This is the piece, the weapon's number or the Lua function that the line is about."""


def read_log(log: str) -> list[LogEntry]:
    """Returns an entry for each line about a script, in the order of the log."""
    log = unify_line_ends(log)
    found = dict(_positions(log))
    for kind, words, pattern in _MESSAGES:
        for match in re.finditer(re.escape(words), log):
            before = log[max(match.start() - _LONGEST_LINE, 0) : match.start()].rpartition("\n")[2]
            line = before + log[match.start() : match.start() + _LONGEST_LINE].partition("\n")[0]
            message, unit = _without_stamps(line)
            if parts := re.search(pattern, message, re.IGNORECASE):
                named = {"unit": unit, "binary": "", "subject": ""} | parts.groupdict()
                found[match.start()] = LogEntry(
                    kind, message, named["binary"], "", None, named["unit"], named["subject"]
                )
    return [found[start] for start in sorted(found)]


def _positions(log: str) -> Iterator[tuple[int, LogEntry]]:
    for match in _PLACE.finditer(log):
        before = log[max(match.start() - _LONGEST_LINE, 0) : match.start()].rpartition("\n")[2]
        text, opener, name = before.rpartition("(in ")
        if not opener:
            text, name = "", before.rpartition(" ")[2]
        binary = name.lstrip("(\"'") + match[0][:4]
        message, unit = _without_stamps(text)
        yield match.start(), LogEntry("position", message, binary, match[1], int(match[2], 16), unit)


def _without_stamps(line: str) -> tuple[str, str]:
    """Returns a message without its time, frame and unit number, and the name of the unit if it gives one."""
    message = _STAMPS.sub("", line).strip()
    found = _OF_A_UNIT.match(message)
    return (found[2], found[1] or "") if found else (message, "")
