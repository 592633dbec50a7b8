"""This module obeys the comments `cobkit-ignore: RULE, RULE` for a line, and `cobkit-ignore-file: RULE` for a file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from cobkit.base.diagnostics import SILENCER, CobkitError, Diagnostic
from cobkit.base.rules import CHECK_NOT_RUN, RULE_SETS, ids_meant
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.workspace import Workspace

_COMMENT = re.compile(rf"(?://|/\*|;|--)\s*{SILENCER}(-file)?(?::\s*([\w.-]+(?:\s*,\s*[\w.-]+)*))?")
_WHOLE_FILE = 0


def unsuppressed(
    found: Iterable[Diagnostic], workspace: Workspace, unit: str = "", texts: Mapping[str, str] | None = None
) -> list[Diagnostic]:
    """Returns the diagnostics that no comment silences.

    A comment counts on the line itself, alone on the line above, or where a macro or an include leads to it.
    `unit` is the main file, whose comments for the whole file also hold for its headers. `texts` has files that are
    read already.
    """
    found = list(found)
    paths = {span.path for d in found for span in (d.span, *[note.span for note in d.notes])}
    texts = texts or {}
    comments = {path: _comments(texts[path] if path in texts else _read(path, workspace)) for path in {unit, *paths}}

    def is_silenced(diagnostic: Diagnostic) -> bool:
        spans = [diagnostic.span, *[note.span for note in diagnostic.notes]]
        lines = [(unit, _WHOLE_FILE), (diagnostic.span.path, _WHOLE_FILE), *[(span.path, span.line) for span in spans]]
        return any(diagnostic.rule in comments[path].get(line, ()) for path, line in lines)

    return [d for d in found if not is_silenced(d)] if any(comments.values()) else found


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
        if match := _COMMENT.search(line):
            stands_alone = not line[: match.start()].strip()
            place = _WHOLE_FILE if match[1] else number + 1 if stands_alone else number
            named = [ids_meant(name.strip()) for name in match[2].split(",")] if match[2] else [RULE_SETS["all"]]
            silenced[place] = silenced.get(place, frozenset()).union(*named) - {CHECK_NOT_RUN}
    return silenced
