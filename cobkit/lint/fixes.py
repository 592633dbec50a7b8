"""The edits that are safe: each leaves what the script does as it is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from cobkit.base.diagnostics import Diagnostic, Fix, Span
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.compiler.translation import Translation

_UNUSED = ("unused-static", "unused-local")
_MOST_REMOVED = 200
_LONGEST_LINE = 1000
"""Longer ones are generated, and are not edited."""
_DECLARER = r"(?:static-var|var)"


def with_fixes(found: list[Diagnostic], unit: Translation) -> list[Diagnostic]:
    """Only the unit's own text is edited: a header or a macro serves other places too."""
    mentions: Counter[str] = Counter()
    if any(diagnostic.rule in _UNUSED for diagnostic in found):
        # Code that an #if leaves out may still use the name.
        names = sorted({d.subject.lower() for d in found if d.rule in _UNUSED})[:_MOST_REMOVED]
        for source in {inclusion.source for inclusion in unit.program.text.inclusions}:
            mentions.update(_names_in(source.text, names))
    return [
        d._replace(fix=_fix(d, unit, mentions)) if d.span.path == unit.path and d.span.column and not d.notes else d
        for d in found
    ]


def _names_in(text: str, names: list[str]) -> dict[str, int]:
    lower = text.lower()
    return {name: len(re.findall(rf"{re.escape(name)}\b", lower)) if name in lower else 0 for name in names}


def _fix(diagnostic: Diagnostic, unit: Translation, mentions: Counter[str]) -> Fix | None:
    span, rule = diagnostic.span, diagnostic.rule
    if len(span.text) > _LONGEST_LINE:
        return None
    start, end = span.column - 1, span.column - 1 + span.width
    before, covered, after = span.text[:start], span.text[start:end], span.text[end:]
    if rule == "stray-punctuation" or (rule == "duplicate-animation" and _repeats_its_text(span, unit)):
        return _removal("Remove it", span, start, end)
    if rule in _UNUSED and mentions[diagnostic.subject.lower()] == 1 and covered == diagnostic.subject:
        title = f"Remove '{covered}'"
        if comma := re.match(r"\s*,[ \t]*", after):
            return _removal(title, span, start, end + comma.end())
        if comma := re.search(r",\s*$", before):
            return _removal(title, span, comma.start(), end)
        keyword, ending = re.search(rf"(?i)(?:^|(?<=[{{;]))\s*({_DECLARER})\s+$", before), re.match(r"\s*;", after)
        if keyword and ending and not _is_a_body(span, unit):
            return _removal(title, span, keyword.start(1), end + ending.end())
    if (
        rule == "dialect-difference"
        and covered == "}"
        and unit.dialect is DEFAULT_DIALECT
        and "return" in diagnostic.message
    ):
        statement = (
            "return 0;" if DEFAULT_DIALECT.final_return.get(unit.emitter.version, "zero") == "zero" else "return;"
        )
        text = f"{statement} " if before.strip() else f"\t{statement}\n{before}"
        return Fix(f"Add '{statement}'", span._replace(width=0), text)
    return None


def _line_above(span: Span, unit: Translation) -> str:
    lines = unit.program.text.inclusions[0].source.lines
    return next((lines[n].strip() for n in range(span.line - 2, -1, -1) if lines[n].strip()), "")


def _repeats_its_text(span: Span, unit: Translation) -> bool:
    """Equal code may come of unequal text, such as two macros, or numbers that round alike."""
    covered = span.text[span.column - 1 :][: span.width]
    previous = span.text[: span.column - 1].strip() or _line_above(span, unit)
    return covered.endswith(";") and previous.endswith(covered)


def _is_a_body(span: Span, unit: Translation) -> bool:
    """Without the statement, an `if` with no braces would take the next one."""
    previous = re.sub(rf"(?i){_DECLARER}\s*$", "", span.text[: span.column - 1]).strip() or _line_above(span, unit)
    return previous.lower().endswith((")", "else")) and not previous.startswith("#")


def _removal(title: str, span: Span, start: int, end: int) -> Fix:
    if not (span.text[:start] + span.text[end:]).strip():
        # A width past the end of the line takes its line end too.
        start, end = 0, len(span.text) + 1
    return Fix(title, span._replace(column=start + 1, width=end - start), "")


def apply_fixes(text: str, fixes: Iterable[Fix]) -> tuple[str, int]:
    """The text with at most one fix applied to each line, and their number. Line ends stay as they are."""
    parts = [*re.split(r"(\r\r\n|\r\n|\r|\n)", text), ""]
    by_line = {fix.span.line: fix for fix in fixes}
    for line, fix in by_line.items():
        old, ending = parts[2 * line - 2 : 2 * line]
        start, end = fix.span.column - 1, fix.span.column - 1 + fix.span.width
        usual = ending or (parts[1] if len(parts) > 2 else "\n")
        parts[2 * line - 2] = old[:start] + fix.replacement.replace("\n", usual) + old[end:]
        parts[2 * line - 1] = "" if end > len(old) else ending
    return "".join(parts), len(by_line)
