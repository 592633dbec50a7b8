"""Between cobkit's terms and the protocol's. Our columns are code points from 1; its are the client's units from 0."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Span, TextEdit, printable
from cobkit.bos.sources import read_header
from cobkit.formatter.changes import changes
from cobkit.formatter.lines import LINE_END, lines_of
from cobkit.lsp.buffers import EditorWorkspace, identity
from cobkit.lsp.completion import Offer
from cobkit.lsp.outline import Entry
from cobkit.lsp.signatures import Help, Signature

_SEVERITIES = {ERROR: types.DiagnosticSeverity.Error, WARNING: types.DiagnosticSeverity.Warning}
_KINDS = {
    "piece": "Field",
    "static": "Variable",
    "local": "Variable",
    "sound": "Constant",
    "script": "Function",
    "label": "Property",
    "macro": "Constant",
}
"""Names that SymbolKind and CompletionItemKind share."""


def path_of(uri: str) -> str:
    """A buffer that has no file lies in a folder that does not exist, so it belongs to no game."""
    path = to_fs_path(uri)
    return os.path.abspath(path or os.path.join(os.sep, "cobkit-unsaved", "buffers", quote(uri, safe="")))


def markdown(text: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, text) if text else None


class Translator:
    def __init__(self, codec: PositionCodec, workspace: EditorWorkspace) -> None:
        self._units = codec.client_num_units
        self._workspace = workspace
        self._buffers = workspace.files.buffers

    def column(self, line: str, position: types.Position) -> int:
        """From 0."""
        if line.isascii():
            return min(position.character, len(line))
        return bisect_right(list(accumulate(map(self._units, line))), position.character)

    def uri(self, path: str) -> str:
        buffer = self._buffers.get(identity(path))
        # A name that is not UTF-8 has no URI; the nearest one at least spoils no message.
        return buffer.uri if buffer else from_fs_path(os.path.abspath(path).encode(errors="replace").decode()) or path

    def range(self, span: Span, last: Span | None = None) -> types.Range:
        last = last or span
        if not span.column:
            span = last = span._replace(column=1, width=len(span.text))
        return types.Range(self._position(span, 0), self._position(last, last.width))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def diagnostic(self, found: Diagnostic) -> types.Diagnostic:
        notes = [note for note in found.notes if note.span.path]
        return types.Diagnostic(
            range=self.range(found.span),
            message=printable(found.message),
            severity=_SEVERITIES.get(found.severity, types.DiagnosticSeverity.Information),
            code=found.rule or None,
            source="cobkit",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(span), printable(message)) for span, message in notes
            ]
            or None,
        )

    def edit(self, edits: Iterable[TextEdit]) -> types.WorkspaceEdit:
        """Returns edits as the client takes them. New lines get the line ends of their file, if it is open."""
        by_uri: dict[str, list[types.TextEdit]] = {}
        for path, line, column, end_line, end_column, text in edits:
            where = types.Range(self._position_in(path, line, column), self._position_in(path, end_line, end_column))
            buffer = self._buffers.get(identity(path))
            end = LINE_END.search(buffer.text) if buffer and "\n" in text else None
            edit = types.TextEdit(where, text.replace("\n", end[0]) if end else text)
            by_uri.setdefault(self.uri(path), []).append(edit)
        return types.WorkspaceEdit(changes={**by_uri})

    def line_edits(self, before: str, after: str) -> list[types.TextEdit]:
        """Small ones, so that the cursor and bookmarks stay."""
        old, new = lines_of(before), lines_of(after)

        def start_of(line: int) -> types.Position:
            is_past_end = line == len(old) > 0 and not before.endswith(("\n", "\r"))
            return types.Position(line - 1, self._units(old[-1])) if is_past_end else types.Position(line, 0)

        return [
            types.TextEdit(types.Range(start_of(gone.start), start_of(gone.stop)), "".join(new[come.start : come.stop]))
            for gone, come in changes(old, new)
        ]

    def symbol(self, entry: Entry) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=entry.symbol.name,
            kind=types.SymbolKind[_KINDS[entry.symbol.kind]],
            detail=entry.symbol.kind,
            range=self.range(entry.span, entry.end),
            selection_range=self.range(entry.span),
            children=[self.symbol(child) for child in entry.children],
        )

    def _position_in(self, path: str, line: int, column: int) -> types.Position:
        if column == 1:
            return types.Position(line - 1, 0)
        return self._position(read_header(path, self._workspace).span(line - 1, column - 1), 0)

    def _position(self, span: Span, offset: int) -> types.Position:
        before = span.text[: span.column - 1 + offset]
        is_plain = before.isascii()
        return types.Position(max(span.line - 1, 0), span.column - 1 + offset if is_plain else self._units(before))


def completions(offers: list[Offer], word: str, position: types.Position, with_snippets: bool) -> types.CompletionList:
    # Clients disagree on whether a word goes on after a hyphen.
    typed = types.Range(types.Position(position.line, position.character - len(word)), position)
    items = []
    for rank, offer in enumerate(offers):
        snippet = offer.snippet if with_snippets else ""
        items.append(
            types.CompletionItem(
                label=printable(offer.label),
                kind=types.CompletionItemKind[_KINDS.get(offer.kind, offer.kind.capitalize())],
                detail=printable(offer.detail) or None,
                documentation=markdown(offer.documentation),
                sort_text=f"{rank:04}",
                insert_text=snippet or None,
                insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
                text_edit=types.TextEdit(typed, snippet or offer.label) if "-" in word else None,
            )
        )
    return types.CompletionList(False, items)


def signatures(found: Help) -> types.SignatureHelp:
    return types.SignatureHelp(list(map(_signature, found.signatures)), found.active, found.parameter)


def _signature(signature: Signature) -> types.SignatureInformation:
    label, *joints = signature.template.split("{}")
    parameters = []
    for name, joint in zip(signature.parameters, joints):
        parameters.append(types.ParameterInformation((len(label), len(label) + len(name))))
        label += name + joint
    return types.SignatureInformation(label, markdown(signature.documentation), parameters)
