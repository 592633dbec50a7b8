"""This module has the types in which cobkit tells users about their input."""

from __future__ import annotations

from collections.abc import Iterable

from cobkit.base import limits
from cobkit.base.light_typing import Final, NamedTuple

ERROR: Final = "error"
WARNING: Final = "warning"
INFO: Final = "info"
NOTE = "note"

SILENCER = "cobkit-ignore"
"""In a comment, it silences rules."""

_EXCERPT_WIDTH = 160
_MOST_COMPARED = 10_000
"""A similar name is looked for among this many characters, since comparing is slow."""


class Span(NamedTuple):
    """A span is a stretch of one line. Lines and columns count from 1; 0 means unknown."""

    path: str = ""
    line: int = 0
    column: int = 0
    width: int = 0
    text: str = ""
    """This is the whole line."""

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)


class Note(NamedTuple):
    """A note points to another place that helps to explain a diagnostic."""

    span: Span
    message: str


class TextEdit(NamedTuple):
    """A text edit replaces a stretch of a file. Lines and columns count from 1, and the end is not included."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    """Its lines end in LF, whatever those of the file end in."""


class Fix(NamedTuple):
    """A fix is a set of edits that removes a finding. They are made together or not at all."""

    title: str
    edits: tuple[TextEdit, ...]
    is_safe: bool = True
    """A safe fix keeps what the script does."""


class Diagnostic(NamedTuple):
    """A diagnostic is an error, a warning or a hint, with its place."""

    severity: str
    rule: str
    message: str
    span: Span = Span()
    notes: tuple[Note, ...] = ()
    fix: Fix | None = None
    script: str = ""
    """This names the script that the diagnostic is in or about."""
    subject: str = ""
    """This is the name that the diagnostic is about."""

    def __str__(self) -> str:
        """Returns the place, the message, the line with a caret, and the notes, as compilers print them."""
        rule = f" [{self.rule}]" if self.rule else ""
        lines = [_headline(self.span, self.severity, self.message + rule), *_excerpt(self.span)]
        lines += [_headline(note.span, NOTE, note.message) for note in self.notes]
        return "\n".join(map(printable, lines))

    def record(self) -> dict[str, object]:
        """Returns the fields that JSON output gives."""
        place = {"path": self.span.path, "line": self.span.line or 1, "column": self.span.column or 1}
        return {**place, "rule": self.rule, "severity": self.severity, "message": self.message}


class Problem(NamedTuple):
    """A problem is a diagnostic that has no place yet."""

    severity: str
    rule: str
    message: str
    token: str = ""
    """The diagnostic will point at this token."""


class CobkitError(Exception):
    """The input is at fault. `diagnostics` holds the errors, and any warnings beside them."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Quota:
    """A quota limits the diagnostics of each kind. A damaged file can have one for each token, and placing is slow."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], int] = {}

    def admit(self, severity: str, rule: str, message: str) -> str:
        """Returns the message to report, or nothing if there have been enough of its kind."""
        count = self._counts[severity, rule] = self._counts.get((severity, rule), 0) + 1
        if count == limits.WARNINGS:
            return f"{message}; after these {limits.WARNINGS}, others of the kind are left out"
        return message if count < limits.WARNINGS else ""


def refusal(path: str, message: str, rule: str = "") -> CobkitError:
    """Returns an error about a file as a whole."""
    return CobkitError(Diagnostic(ERROR, rule, message, Span(path)))


def raise_errors(diagnostics: Iterable[Diagnostic], strict: bool = False) -> tuple[Diagnostic, ...]:
    """Returns the distinct diagnostics, or raises them if one is an error. `strict` turns warnings into errors."""
    if not diagnostics:
        return ()
    distinct = tuple(dict.fromkeys(d._replace(severity=ERROR) if strict else d for d in diagnostics))
    errors = [index for index, diagnostic in enumerate(distinct) if diagnostic.severity == ERROR]
    if len(errors) > limits.ERRORS:
        cut = errors[limits.ERRORS]
        enough = Diagnostic(ERROR, "", f"stopped after {limits.ERRORS} errors", Span(distinct[cut].span.path))
        raise CobkitError(*distinct[:cut], enough)
    if errors:
        raise CobkitError(*distinct)
    return distinct


def printable(text: str) -> str:
    """Escapes every character that a terminal would obey or could not show."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\t" else _escape(c) for c in text)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a hint to add to a message, or nothing if no known name is similar."""
    spelled = {}
    size = 0
    for candidate in known:
        spelled[candidate.lower()] = candidate
        size += len(candidate)
        if size > _MOST_COMPARED:
            break
    close = closest(name.lower(), spelled, 0.7)
    return "" if close is None else f"; did you mean '{spelled[close]}'?"


def closest(name: str, known: Iterable[str], least_likeness: float) -> str | None:
    """Returns the most similar of some names, if one is similar enough. Likeness goes from 0 to 1."""
    name = name[:80]
    own_letters = dict.fromkeys(map(ord, name))

    def may_be_close(other: str) -> bool:
        shared = min(len(other) - len(other.translate(own_letters)), len(name))
        return 2.0 * shared / (len(name) + len(other) or 1) >= least_likeness or name == other

    # difflib is slow, and most names have too few letters in common.
    if candidates := list(filter(may_be_close, known)):
        from difflib import get_close_matches

        return next(iter(get_close_matches(name, candidates, 1, least_likeness)), None)
    return None


def _escape(character: str) -> str:
    undecoded = 0xDC80 <= ord(character) <= 0xDCFF
    return f"\\x{ord(character) & 0xFF:02x}" if undecoded else ascii(character)[1:-1]


def _headline(span: Span, severity: str, message: str) -> str:
    return f"{span}: {severity}: {message}" if span.path else f"{severity}: {message}"


def _excerpt(span: Span) -> list[str]:
    if not span.text or span.text.isspace() or not span.column:
        return []
    start = max(0, span.column - _EXCERPT_WIDTH * 3 // 4)
    before = printable(span.text[start : span.column - 1]).expandtabs(4)
    shown = printable(span.text[start : start + _EXCERPT_WIDTH]).expandtabs(4).rstrip()
    underline = "^".ljust(min(span.width, len(shown) - len(before)), "~")
    number = f"{span.line:5}"
    return [f"{number} | {shown}", f"{'':{len(number)}} | {'':{len(before)}}{underline}"]
