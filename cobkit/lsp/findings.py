"""What the compiler and lint have to say about an open file."""

from __future__ import annotations

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic, Note, Span
from cobkit.lint.checker import lint_unit
from cobkit.loader import SourceUnit, from_listing
from cobkit.lsp.buffers import Buffer, identity
from cobkit.lsp.reading import Reading
from cobkit.lsp.session import Session

_JUDGED: WeakKeyDictionary[Reading, list[Diagnostic]] = WeakKeyDictionary()


def findings(session: Session, buffer: Buffer) -> list[Diagnostic]:
    """Each with its span in the file."""
    path = buffer.path
    reading = None
    found: Iterable[Diagnostic]
    try:
        if buffer.is_listing:
            listing = from_listing(buffer.text, path, session.workspace.settings_for(path, session.settings))
            found = lint_unit(listing, session.workspace)
        else:
            reading = session.reading(path)
            # With no includer, the names that a header uses are unknown, and only its syntax can be judged.
            is_lone_header = reading.path == path and path.lower().endswith(".h")
            found = reading.program.diagnostics if is_lone_header else judge(session, reading)
    except CobkitError as error:
        found = error.diagnostics
    is_main = reading is None or reading.path == path
    return list(dict.fromkeys(filter(None, [_brought_into(path, diagnostic, is_main) for diagnostic in found])))


def judge(session: Session, reading: Reading) -> list[Diagnostic]:
    """Finishes the compilation, which can be done once."""
    if reading not in _JUDGED:
        try:
            if reading.compilation is None:
                raise CobkitError(*reading.refusal)
            reading.compilation.finish(reading.settings)
            session.scales[reading.path] = reading.compilation.scales
            _JUDGED[reading] = lint_unit(SourceUnit(reading.compilation), reading.workspace)
        except CobkitError as error:
            _JUDGED[reading] = list(error.diagnostics)
    return _JUDGED[reading]


def _brought_into(path: str, diagnostic: Diagnostic, is_main: bool) -> Diagnostic | None:
    """A finding in another file shows at the line that leads there; failing that, at the top of the main file."""

    def is_here(span: Span) -> bool:
        return bool(span.path) and identity(span.path) == identity(path)

    if is_here(diagnostic.span):
        return diagnostic
    span = next((note.span for note in diagnostic.notes if is_here(note.span)), Span(path) if is_main else None)
    if span is None or diagnostic.severity == INFO:
        return None
    notes = (Note(diagnostic.span, diagnostic.message), *[note for note in diagnostic.notes if note.span != span])
    where = str(diagnostic.span._replace(column=0)).replace("\\", "/").rpartition("/")[2]
    return diagnostic._replace(
        message=f"{where}: {diagnostic.message}" if where else diagnostic.message, span=span, notes=notes
    )
