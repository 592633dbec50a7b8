"""Comments that silence a rule: `cobkit-ignore: RULE, RULE` for a line, and `cobkit-ignore-file: RULE` for a file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from cobkit.base.diagnostics import SILENCER, CobkitError, Diagnostic
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.workspace import Workspace

_COMMENT = re.compile(rf"(?://|/\*|;|--)\s*{SILENCER}(-file)?(?::\s*([\w.-]+(?:\s*,\s*[\w.-]+)*))?")
_WHOLE_FILE = 0
_EVERY_RULE = "*"


def audible(found: Iterable[Diagnostic], unit: str, texts: Mapping[str, str], workspace: Workspace) -> list[Diagnostic]:
    """A comment counts on the line itself, alone on the line above, or where a macro or include leads to it."""
    known = dict(texts)

    def silenced(path: str) -> dict[int, set[str]]:
        if path not in known:
            try:
                known[path] = "" if path.lower().endswith(".cob") else decode_text(workspace.files.read(path), path)
            except CobkitError:
                known[path] = ""
        return _comments(known[path])

    def is_silenced(diagnostic: Diagnostic) -> bool:
        places = [diagnostic.span, *[note.span for note in diagnostic.notes]]
        lines = [(unit, _WHOLE_FILE), (diagnostic.span.path, _WHOLE_FILE), *[(span.path, span.line) for span in places]]
        return any(
            [not {diagnostic.rule, _EVERY_RULE}.isdisjoint(silenced(path).get(line, ())) for path, line in lines]
        )

    found = list(found)
    paths = {unit, *[d.span.path for d in found], *[note.span.path for d in found for note in d.notes]}
    return [d for d in found if not is_silenced(d)] if any(map(silenced, paths)) else found


@lru_cache(64)
def _comments(text: str) -> dict[int, set[str]]:
    rules: dict[int, set[str]] = {}
    for number, line in enumerate(unify_line_ends(text).split("\n"), 1) if SILENCER in text else ():
        if match := _COMMENT.search(line):
            place = _WHOLE_FILE if match[1] else number + (not line[: match.start()].strip())
            named = re.findall(r"[\w.-]+", match[2]) if match[2] else [_EVERY_RULE]
            rules.setdefault(place, set()).update(name.removeprefix("cob.") for name in named)
    return rules
