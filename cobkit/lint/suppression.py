"""This module obeys the `[rules]` table of cobkit.toml, and the comments `cobkit-ignore` and `cobkit-ignore-file`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from cobkit.base.diagnostics import SILENCER, CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.rules import CHECK_NOT_RUN, NEVER_ACCEPTED, RULE_SETS, ids_meant, rules_named
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.config import Config

_COMMENT = rf"(?://|/\*|;|--)\s*{SILENCER}(-file)?[\w-]*([^\w/;]*)([\w.-]+(?:\s*,\s*[\w.-]+)*)?"
_WHOLE_FILE = 0
_OFF = "off"


def unsuppressed(
    found: Iterable[Diagnostic],
    unit: str,
    workspace: Workspace,
    texts: Mapping[str, str] | None = None,
    levels: dict[str, str] | None = None,
) -> list[Diagnostic]:
    """Returns the diagnostics that nothing silences, with the severities that cobkit.toml gives them.

    A comment counts on the line itself, alone on the line above, or where a macro or an include leads to it.
    `unit` is the main file, whose comments for the whole file also hold for its headers. `texts` has files that are
    read already, and `levels` the result of `levels_in` for the unit's folder.
    """
    if levels is None:
        levels = levels_in(unit if workspace.files.is_folder(unit) else os.path.dirname(unit), workspace)
    if levels:
        found = [d._replace(severity=levels[d.rule]) if d.rule in levels else d for d in found]
    found = [d for d in found if d.severity != _OFF]
    if not found:
        return found
    paths = {d.span.path for d in found} | {note.span.path for d in found for note in d.notes}
    texts = texts or {}
    comments = {path: _comments(texts[path] if path in texts else _read(path, workspace)) for path in {unit, *paths}}

    def is_silenced(diagnostic: Diagnostic) -> bool:
        spans = [diagnostic.span, *[note.span for note in diagnostic.notes]]
        lines = [(unit, _WHOLE_FILE), (diagnostic.span.path, _WHOLE_FILE), *[(span.path, span.line) for span in spans]]
        return any(diagnostic.rule in comments[path].get(line, ()) for path, line in lines)

    return [d for d in found if not is_silenced(d)] if any(comments.values()) else found


def levels_in(folder: str, workspace: Workspace) -> dict[str, str]:
    """Returns the severity, or `off`, of each rule that the cobkit.toml of a folder sets."""
    config = workspace.config(folder)
    return _levels(config) if config and config.rules else {}


@lru_cache(4)
def _levels(config: Config) -> dict[str, str]:
    try:
        named = [(rules_named([name]), level) for name, level in config.rules.items()]
    except ValueError as error:
        raise refusal(config.path, f"in [rules], {error}", CHECK_NOT_RUN) from None
    # A single rule outranks a set, and a small set a larger one.
    named.sort(key=lambda entry: -len(entry[0]))
    return {rule: level for rules, level in named for rule in rules - NEVER_ACCEPTED}


def _read(path: str, workspace: Workspace) -> str:
    try:
        return decode_text(workspace.files.read(path), path) if path and not path.lower().endswith(".cob") else ""
    except CobkitError:
        return ""


@lru_cache(64)
def _comments(text: str) -> dict[int, frozenset[str]]:
    """Returns the rules that are silenced on each line."""
    silenced: dict[int, frozenset[str]] = {}
    if SILENCER not in text:
        return silenced
    for number, line in enumerate(unify_line_ends(text).split("\n"), 1):
        if SILENCER in line and (match := re.search(_COMMENT, line)):
            stands_alone = not line[: match.start()].strip()
            place = _WHOLE_FILE if match[1] else number + 1 if stands_alone else number
            silenced[place] = silenced.get(place, frozenset()) | _rules_in(match[2], match[3] or "") - NEVER_ACCEPTED
    return silenced


def _rules_in(separator: str, words: str) -> frozenset[str]:
    """Returns the rules that a comment names. Words that name none and follow no colon are a remark, and mean all."""
    named = frozenset[str]().union(*[ids_meant(word.strip().rstrip(".").lower()) for word in words.split(",")])
    return named if named or (words and separator.startswith(":")) else RULE_SETS["all"]
