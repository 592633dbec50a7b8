"""This module writes findings as a SARIF 2.1.0 log, which code hosts show beside the lines of a change."""

from __future__ import annotations

import json
import os
from collections import Counter
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from cobkit import __version__
from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic, Span, printable
from cobkit.base.light_typing import Any
from cobkit.base.rules import SARIF_PREFIX, explanation
from cobkit.generated.rules import RULES
from cobkit.lint.baseline import identity

SARIF_MARK = b'"name": "cobkit"'
"""Every log that cobkit writes holds these bytes."""
_LEVELS = {ERROR: "error", WARNING: "warning", INFO: "note"}


def sarif_log(findings: list[Diagnostic]) -> dict[str, Any]:
    """Returns the log as plain values, ready for JSON."""
    numbers = {name: number for number, name in enumerate(RULES)}
    rules = [
        {
            "id": SARIF_PREFIX + rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.why},
            "help": {"text": explanation(rule)},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        }
        for rule in RULES.values()
    ]
    results = [
        {
            "ruleId": SARIF_PREFIX + finding.rule,
            "ruleIndex": numbers[finding.rule],
            "level": _LEVELS[finding.severity],
            "message": _message(finding.message, finding.script),
            "locations": [{"physicalLocation": _location(finding.span)}],
            "relatedLocations": [
                {"id": number, "physicalLocation": _location(note.span), "message": _message(note.message)}
                for number, note in enumerate(finding.notes)
            ],
            "partialFingerprints": {"cobkit/v1": fingerprint},
        }
        for finding, fingerprint in zip(findings, _fingerprints(findings))
    ]
    driver = {"name": "cobkit", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    }


def _fingerprints(findings: list[Diagnostic]) -> list[str]:
    """Findings with one identity are numbered in their order."""
    seen: Counter[str] = Counter()
    prints = []
    for finding in findings:
        digest = sha256(json.dumps(identity(finding, "")).encode()).hexdigest()[:32]
        seen[digest] += 1
        prints.append(f"{digest}:{seen[digest]}")
    return prints


def _message(text: str, script: str = "") -> dict[str, str]:
    """In a message, braces would be placeholders, and `[text](target)` a link."""
    text = printable(text if not script or text.startswith(script + ": ") else f"{script}: {text}")
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "]\\(")}


def _location(span: Span) -> dict[str, Any]:
    path = os.path.normpath(span.path)
    if os.path.isabs(path) and Path(path).is_relative_to(os.getcwd()):
        path = os.path.relpath(path)
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path.replace(os.sep, "/")))
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if span.line:
        columns = {"startColumn": span.column, "endColumn": span.column + max(span.width, 1)} if span.column else {}
        location["region"] = {"startLine": span.line, **columns}
    return location
