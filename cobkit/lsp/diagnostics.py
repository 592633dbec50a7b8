"""This module collects what the compiler and lint have to say about an open file."""

from __future__ import annotations

from collections.abc import Iterable

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic, Note, Span, raise_errors
from cobkit.compiler.unit import link_decided
from cobkit.lint.checker import Selection, lint_unit
from cobkit.loader import from_compiled, from_listing
from cobkit.lsp.buffers import Buffer, file_key
from cobkit.lsp.session import EditorSession


def diagnostics_of(session: EditorSession, buffer: Buffer, with_fixes: bool = False) -> list[Diagnostic]:
    """Returns the findings for an open file, each with a span in that file."""
    path, workspace = buffer.path, session.workspace
    selection = Selection(with_fixes=with_fixes)
    is_main = True
    found: Iterable[Diagnostic]
    try:
        if buffer.is_listing:
            listing = from_listing(buffer.text, path, workspace.settings_for(path, session.settings))
            found = lint_unit(listing, workspace, selection)
        elif (is_main := (view := session.view(path)).path == path) and path.lower().endswith(".h"):
            # With no includer, the names that a header uses are unknown, so only its syntax can be checked.
            found = view.program.diagnostics
        elif view.code and not view.code.errors and view.scales:
            found = lint_unit(from_compiled(link_decided(view.code, view.scales)), workspace, selection)
        else:
            found = view.refusal if view.code is None else raise_errors(view.code.diagnostics)
    except CobkitError as error:
        found = error.diagnostics
    return list(dict.fromkeys(filter(None, [_moved_into(path, diagnostic, is_main) for diagnostic in found])))


def _moved_into(path: str, diagnostic: Diagnostic, is_main: bool) -> Diagnostic | None:
    """A finding in another file shows at the line that leads there, or else at the top of the main file."""

    def is_here(span: Span) -> bool:
        return bool(span.path) and file_key(span.path) == file_key(path)

    if is_here(diagnostic.span):
        return diagnostic
    span = next((note.span for note in diagnostic.notes if is_here(note.span)), Span(path) if is_main else None)
    if span is None or diagnostic.severity == INFO:
        return None
    notes = (Note(diagnostic.span, diagnostic.message), *[note for note in diagnostic.notes if note.span != span])
    where = str(diagnostic.span._replace(column=0)).replace("\\", "/").rpartition("/")[2]
    message = f"{where}: {diagnostic.message}" if where else diagnostic.message
    return diagnostic._replace(message=message, span=span, notes=notes)
