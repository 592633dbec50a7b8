"""This module keeps the findings that a game has accepted, in a form that outlives moved lines."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.rules import NEVER_ACCEPTED, ids_meant
from cobkit.base.text import decode_text, encode_text
from cobkit.fs.files import Files

FILE_NAME = "cobkit-baseline.json"
MARK = b'"findings"'
"""Every baseline holds these bytes."""
LINT = "lint"

_VERSION = 1
_LARGEST = 256 << 20


class DamagedBaseline(CobkitError):
    """The file cannot be read as a baseline."""


class Identity(NamedTuple):
    """An identity tells a finding from others. It holds nothing that another release may word differently."""

    path: str
    rule: str
    script: str
    text: str


Entries = Counter[tuple[Identity, str]]
"""This counts accepted findings by their identity and the command that found them."""


def identity(finding: Diagnostic, folder: str) -> Identity:
    """Returns the identity of a finding, with a path that starts from a folder."""
    span = finding.span
    try:
        path = os.path.relpath(span.path or ".", folder or ".").replace(os.sep, "/")
    except ValueError:
        path = span.path
    covered = "".join(span.text[span.column - 1 : span.column - 1 + span.width].split())
    return Identity(path, finding.rule, finding.script, "" if path.lower().endswith(".cob") else covered)


def can_accept(finding: Diagnostic) -> bool:
    """Tells whether a baseline records a finding. A hint fails no run, so it needs no entry."""
    return finding.severity != INFO and finding.rule not in NEVER_ACCEPTED


def read_entries(path: str, files: Files) -> Entries:
    """Reads a baseline of this or any earlier release."""
    import json

    entries: Entries = Counter()
    try:
        stored = json.loads(decode_text(files.read(path, _LARGEST), path))
        if stored["version"] > _VERSION:
            raise refusal(path, "a later release of cobkit wrote this baseline")
        for entry in stored["findings"]:
            known = Identity(*[str(entry[field]) for field in Identity._fields])
            entries[known, str(entry.get("by", LINT))] += int(entry["count"])
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        message = f"this is not a baseline ({cause}); write it again with --write-baseline"
        raise DamagedBaseline(*refusal(path, message).diagnostics) from None
    return entries


def baseline_bytes(entries: Entries) -> bytes:
    """Returns the file, with one entry on each line so that changes to it can be reviewed."""
    import json

    lines = []
    for (known, command), count in sorted(entries.items()):
        entry: dict[str, object] = {**known._asdict(), "count": count}
        if command != LINT:
            entry["by"] = command
        lines.append("  " + json.dumps(entry))
    listed = ",\n".join(lines)
    return encode_text(f'{{"version": {_VERSION}, "findings": [\n{listed}\n]}}\n')


def new_findings(findings: Iterable[Diagnostic], entries: Entries, folder: str) -> list[Diagnostic]:
    """Returns the findings that the entries of a baseline in a folder do not cover."""
    left: Counter[Identity] = Counter()
    for (known, _), count in entries.items():
        for rule in ids_meant(known.rule) - NEVER_ACCEPTED:
            left[known._replace(path=known.path.lower(), rule=rule)] += count
    rules = {known.rule for known in left}
    new = []
    for finding in findings:
        if finding.rule not in rules:
            new.append(finding)
            continue
        known = identity(finding, folder)
        known = known._replace(path=known.path.lower())
        if left[known] > 0:
            left[known] -= 1
        else:
            new.append(finding)
    return new


def updated(
    entries: Entries, found: Mapping[str, Iterable[Diagnostic]], folder: str, was_checked: Callable[[Identity], bool]
) -> Entries:
    """Returns the entries after a run. `found` has the findings of each command that ran.

    An old entry goes only if the run would have found it again.
    """
    kept = Counter({key: count for key, count in entries.items() if key[1] not in found or not was_checked(key[0])})
    fresh = Counter((identity(f, folder), command) for command in found for f in found[command] if can_accept(f))
    return kept | fresh
