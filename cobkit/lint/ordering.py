"""This module puts findings in the order of a report."""

# native: lint

from __future__ import annotations

import os
from collections.abc import Iterable
from operator import itemgetter

from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic
from cobkit.base.light_typing import Final

SEVERITY_RANKS: Final = {ERROR: 0, WARNING: 1, INFO: 2}


def in_order(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sorts findings, and keeps one of those that several units have in a header that they share."""
    distinct: dict[object, tuple[object, Diagnostic]] = {}
    path, plain, lower = "", os.curdir, ""
    for finding in found:
        span, rule, message = finding.span, finding.rule, finding.message
        if span.path != path:
            path, plain, lower = span.path, os.path.normpath(span.path), span.path.lower()
        order = SEVERITY_RANKS[finding.severity], lower, span.line, span.column, rule, message
        identity = rule, plain, span.line, span.column, message, span.line or finding.subject
        distinct.setdefault(identity, (order, finding))
    return [finding for _, finding in sorted(distinct.values(), key=itemgetter(0))]
