"""Fingerprints that outlive moved lines, and the file of findings that a game has accepted."""

from __future__ import annotations

import json
import os
from collections import Counter
from hashlib import sha256
from pathlib import PurePath

from cobkit.base.diagnostics import Diagnostic, refusal
from cobkit.base.text import decode_text, encode_text
from cobkit.fs.files import Files

FILE_NAME = "cobkit-baseline.json"
_VERSION = 1


def identity(finding: Diagnostic, folder: str) -> tuple[str, str, str, str]:
    """(path, rule, script, text). It holds nothing that another release may word differently."""
    span = finding.span
    try:
        path = PurePath(os.path.relpath(span.path or ".", folder or ".")).as_posix()
    except ValueError:
        path = span.path
    covered = "".join(span.text[span.column - 1 : span.column - 1 + span.width].split())
    return path, finding.rule, finding.script, "" if path.lower().endswith(".cob") else covered


def fingerprints(findings: list[Diagnostic], folder: str) -> list[str]:
    """Findings that are alike are numbered in their order."""
    seen: Counter[str] = Counter()
    prints = []
    for finding in findings:
        digest = sha256(json.dumps(identity(finding, folder)).encode()).hexdigest()[:32]
        seen[digest] += 1
        prints.append(f"{digest}:{seen[digest]}")
    return prints


def baseline_text(findings: list[Diagnostic], path: str) -> bytes:
    """One finding a line, so that changes to it can be reviewed."""
    counts = Counter(identity(finding, os.path.dirname(path)) for finding in findings)
    entries = [dict(zip(("path", "rule", "script", "text"), key), count=count) for key, count in sorted(counts.items())]
    lines = ",\n".join("  " + json.dumps(entry) for entry in entries)
    return encode_text(f'{{"version": {_VERSION}, "findings": [\n{lines}\n]}}\n')


def new_findings(findings: list[Diagnostic], path: str, files: Files) -> list[Diagnostic]:
    accepted: Counter[tuple[str, ...]] = Counter()
    try:
        stored = json.loads(decode_text(files.read(path, 256 << 20), path))
        if stored["version"] > _VERSION:
            raise refusal(path, "a later release of cobkit wrote this baseline")
        for entry in stored["findings"]:
            accepted[entry["path"].lower(), entry["rule"], entry["script"], entry["text"]] += entry["count"]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise refusal(path, f"this is not a baseline ({cause}); write it again with --write-baseline") from None
    new = []
    for finding in findings:
        name, *rest = identity(finding, os.path.dirname(path))
        accepted[(name.lower(), *rest)] -= 1
        if accepted[(name.lower(), *rest)] < 0:
            new.append(finding)
    return new
