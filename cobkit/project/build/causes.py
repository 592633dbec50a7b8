"""This module groups the units that are out of date by their cause, so that one edit to a header is one entry."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from zlib import crc32

from cobkit.base.diagnostics import ERROR, Diagnostic, Span
from cobkit.project.build.tasks import BuildResult
from cobkit.project.statuses import FAULTY, NO_BINARY, STALE

RULE = "stale-cob"
MEANING_ADVICE = (
    "'cobkit lint --fix --select dialect-difference' adds the parentheses that keep what the game runs now; "
    "to take the new meaning instead, name the source and give --force"
)
_NAMED_UNITS = 4


def problems_by_cause(results: Iterable[BuildResult]) -> list[Diagnostic]:
    """Returns an error for each cause that keeps binaries from matching their sources in a check."""
    found: list[Diagnostic] = []
    groups: dict[tuple[Span, ...], list[BuildResult]] = {}
    for result in results:
        if result.status == FAULTY:
            found += result.diagnostics
        elif result.status == NO_BINARY:
            found.append(_stale(f"{result.source} has not been built", Span(result.binary), [result]))
        elif result.status == STALE:
            groups.setdefault(result.causes, []).append(result)
    for causes, group in groups.items():
        if causes and len(group) > 1:
            message = shared_cause([result.binary for result in group], causes)
            found.insert(0, _stale(message, causes[0], group))
        else:
            for result in group:
                message = f"it does not match {os.path.basename(result.source)}: {result.difference}"
                found.append(_stale(message, Span(result.binary), [result]))
    # Units that share a header share its mistakes.
    return list({(d.span, d.message): d for d in found}.values())


def _stale(message: str, span: Span, results: list[BuildResult]) -> Diagnostic:
    """A baseline knows a finding by its script, so with the digest there it accepts the units only as they are now."""
    digest = crc32(" ".join(result.digest for result in results).encode())
    return Diagnostic(ERROR, RULE, message, span, script=f"{digest:08x}")


def shared_cause(paths: Sequence[str], causes: Sequence[Span]) -> str:
    """Returns the sentence about several units that are stale because of the same lines of headers."""
    headers = " and ".join(dict.fromkeys(os.path.basename(span.path) for span in causes))
    lines = "one line" if len(causes) == 1 else f"{len(causes)} lines"
    return f"{len(paths)} units are stale, all from {lines} of {headers}: {some_names(paths)}"


def some_names(paths: Sequence[str], most: int = _NAMED_UNITS) -> str:
    """Returns the names of the first few files, and the number of the others."""
    names = ", ".join(os.path.basename(path) for path in paths[:most])
    return f"{names} and {len(paths) - most} more" if len(paths) > most else names
