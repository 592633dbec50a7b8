"""`lint --fix` and `lint --diff`."""

from __future__ import annotations

from functools import partial

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.base.text import encode_text
from cobkit.cli import console, workers
from cobkit.formatter.changes import diff_text
from cobkit.fs.rewriting import rewrite_text
from cobkit.fs.writing import write_atomically
from cobkit.lint.checker import COMPILE_ERROR, Selection
from cobkit.lint.driver import lint_file
from cobkit.lint.fixes import apply_fixes

_MOST_PASSES = 20


def fix_files(findings: list[Diagnostic], settings: Settings, selection: Selection, is_preview: bool) -> bool:
    """True if a file could not be written."""
    has_failed = False
    changed = 0
    for path in dict.fromkeys(finding.span.path for finding in findings if finding.fix):
        if not path.lower().endswith(".bos"):
            continue
        try:
            before = workers.workspace().files.read(path)
            after = rewrite_text(before, path, partial(_fixed, path, settings, selection))
            changed += after != before
            if after != before and is_preview:
                console.out(diff_text(before, after, path))
            elif after != before:
                write_atomically(path, after)
        except CobkitError as error:
            console.report(error.diagnostics)
            has_failed = True
    console.say(f"{'Would fix' if is_preview else 'Fixed'} {console.count(changed, 'file')}")
    return has_failed


def _fixed(path: str, settings: Settings, selection: Selection, text: str) -> str:
    """Each pass lints the text anew, and one that no longer compiles is dropped."""
    sound = text
    for _ in range(_MOST_PASSES):
        findings = lint_file(path, settings, workers.workspace(), selection, encode_text(text))
        if any(finding.rule == COMPILE_ERROR for finding in findings):
            break
        sound = text
        text, count = apply_fixes(text, [finding.fix for finding in findings if finding.fix])
        if not count:
            break
    return sound
