"""This module converts between cobkit's types and the protocol's."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Fix, Span, TextEdit, printable
from cobkit.bos.sources import read_header
from cobkit.formatter.changes import changes
from cobkit.formatter.lines import LINE_END, lines_of
from cobkit.lsp.buffers import EditorWorkspace, file_key
from cobkit.lsp.completion import Completion
from cobkit.lsp.outline import OutlineEntry
from cobkit.lsp.signatures import Signature, SignatureHelp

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
"""SymbolKind and CompletionItemKind share these names."""
_LAST_OLD_KIND = types.CompletionItemKind.Reference
_FENCE = re.compile(r"^```+(?:bos)?$\n?", re.MULTILINE)


def path_of(uri: str) -> str:
    """Returns a URI's path. A buffer with no file gets a folder that does not exist, so it belongs to no game."""
    path = to_fs_path(uri)
    return os.path.abspath(path or os.path.join(os.sep, "cobkit-unsaved", "buffers", quote(uri, safe="")))


class ProtocolAdapter:
    """This speaks to one client. Our columns count characters from 1, and the client's count its units from 0."""

    def __init__(
        self, codec: PositionCodec, capabilities: types.ClientCapabilities, workspace: EditorWorkspace
    ) -> None:
        self._capabilities = capabilities
        self._units = codec.client_num_units
        self._workspace = workspace
        self._buffers = workspace.files.buffers

    def can(self, capability: str) -> Any:
        """Returns what the client said about a capability, given by its dotted name, or None."""
        part: object = self._capabilities
        for name in capability.split("."):
            part = getattr(part, name, None)
        return part

    def column(self, line: str, position: types.Position) -> int:
        """Returns the index in a line of a client's position."""
        if line.isascii():
            return min(position.character, len(line))
        return bisect_right(list(accumulate(map(self._units, line))), position.character)

    def uri(self, path: str) -> str:
        """Returns a file's URI. For an open file, it is spelled as the client sent it."""
        buffer = self._buffers.get(file_key(path))
        # A name that is not UTF-8 has no URI; the nearest one at least spoils no message.
        return buffer.uri if buffer else from_fs_path(os.path.abspath(path).encode(errors="replace").decode()) or path

    def range(self, span: Span, last: Span | None = None) -> types.Range:
        """Returns the range of a span, or from its start to the end of another one."""
        last = last or span
        if not span.column:
            span = last = span._replace(column=1, width=len(span.text))
        return types.Range(self._position(span, 0), self._position(last, last.width))

    def location(self, span: Span) -> types.Location:
        """Returns the location of a span."""
        return types.Location(self.uri(span.path), self.range(span))

    def diagnostic(self, found: Diagnostic) -> types.Diagnostic:
        """Returns a finding as the client takes it."""
        takes_notes = self.can("text_document.publish_diagnostics.related_information")
        notes = [note for note in found.notes if note.span.path and takes_notes]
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
            buffer = self._buffers.get(file_key(path))
            end = LINE_END.search(buffer.text) if buffer and "\n" in text else None
            edit = types.TextEdit(where, text.replace("\n", end[0]) if end else text)
            by_uri.setdefault(self.uri(path), []).append(edit)
        return types.WorkspaceEdit(changes={**by_uri})

    def line_edits(self, before: str, after: str) -> list[types.TextEdit]:
        """Returns the edits from one text to another. They are small, so that the cursor and bookmarks stay."""
        old, new = lines_of(before), lines_of(after)

        def start_of(line: int) -> types.Position:
            is_past_end = line == len(old) > 0 and not before.endswith(("\n", "\r"))
            return types.Position(line - 1, self._units(old[-1])) if is_past_end else types.Position(line, 0)

        return [
            types.TextEdit(types.Range(start_of(gone.start), start_of(gone.stop)), "".join(new[come.start : come.stop]))
            for gone, come in changes(old, new)
        ]

    def quick_fix(self, fix: Fix, mended: list[Diagnostic]) -> types.CodeAction:
        """Returns a fix as a code action, with the findings that it removes."""
        action = types.CodeAction(fix.title, types.CodeActionKind.QuickFix, list(map(self.diagnostic, mended)))
        action.edit = self.edit(fix.edits)
        if self.can("text_document.code_action.is_preferred_support"):
            action.is_preferred = fix.is_safe
        return action

    def outline(self, entries: list[OutlineEntry]) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
        """Returns an outline as a tree, or as a flat list for a client that takes no tree."""
        if self.can("text_document.document_symbol.hierarchical_document_symbol_support"):
            return list(map(self._symbol, entries))
        return [
            types.SymbolInformation(
                types.Location(self.uri(entry.span.path), self.range(entry.span, entry.end)),
                entry.symbol.name,
                types.SymbolKind[_KINDS[entry.symbol.kind]],
                container_name=None if entry is outer else outer.symbol.name,
            )
            for outer in entries
            for entry in (outer, *outer.children)
        ]

    def hover(self, markdown: str, span: Span | None = None) -> types.Hover | None:
        """Returns a hover, or None if its text is empty."""
        contents = self._markup(markdown, "text_document.hover.content_format")
        return types.Hover(contents, span and self.range(span)) if contents else None

    def completions(self, found: list[Completion], word: str, position: types.Position) -> types.CompletionList:
        """Returns completions for a word that ends at a position."""
        # Clients disagree on whether a word goes on after a hyphen.
        typed = types.Range(types.Position(position.line, position.character - len(word)), position)
        takes_snippets = self.can("text_document.completion.completion_item.snippet_support")
        takes_new_kinds = self.can("text_document.completion.completion_item_kind.value_set")
        items = []
        for rank, (label, kind_name, detail, about, snippet) in enumerate(found):
            snippet = snippet if takes_snippets else ""
            kind = types.CompletionItemKind[_KINDS.get(kind_name, kind_name.capitalize())]
            item = types.CompletionItem(
                label=printable(label),
                kind=kind if takes_new_kinds or kind <= _LAST_OLD_KIND else types.CompletionItemKind.Value,
                detail=printable(detail) or None,
                documentation=self._markup(about, "text_document.completion.completion_item.documentation_format"),
                sort_text=f"{rank:04}",
                insert_text=snippet or None,
                insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
                text_edit=types.TextEdit(typed, snippet or label) if "-" in word else None,
            )
            items.append(item)
        return types.CompletionList(False, items)

    def signatures(self, found: SignatureHelp) -> types.SignatureHelp:
        """Returns signature help as the client takes it."""
        signatures = [self._signature(signature, found.parameter) for signature in found.signatures]
        return types.SignatureHelp(signatures, found.active, found.parameter)

    def _signature(self, signature: Signature, active: int) -> types.SignatureInformation:
        capability = "text_document.signature_help.signature_information."
        takes_offsets = self.can(capability + "parameter_information.label_offset_support")
        label, *texts = signature.template.split("{}")
        parameters = []
        for name, text in zip(signature.parameters, texts):
            parameters.append(types.ParameterInformation((len(label), len(label + name)) if takes_offsets else name))
            label += name + text
        about = self._markup(signature.documentation, capability + "documentation_format")
        # With no active parameter, lsprotocol would write a null, which LSP 3.17 does not allow.
        return types.SignatureInformation(label, about, parameters, active)

    def _symbol(self, entry: OutlineEntry) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=entry.symbol.name,
            kind=types.SymbolKind[_KINDS[entry.symbol.kind]],
            detail=entry.symbol.kind,
            range=self.range(entry.span, entry.end),
            selection_range=self.range(entry.span),
            children=[self._symbol(child) for child in entry.children],
        )

    def _markup(self, markdown: str, formats: str) -> types.MarkupContent | str | None:
        if not markdown:
            return None
        if types.MarkupKind.Markdown in (self.can(formats) or ()):
            return types.MarkupContent(types.MarkupKind.Markdown, markdown)
        return _FENCE.sub("", markdown).strip()

    def _position_in(self, path: str, line: int, column: int) -> types.Position:
        if column == 1:
            return types.Position(line - 1, 0)
        return self._position(read_header(path, self._workspace).span(line - 1, column - 1), 0)

    def _position(self, span: Span, offset: int) -> types.Position:
        before = span.text[: span.column - 1 + offset]
        is_plain = before.isascii()
        return types.Position(max(span.line - 1, 0), span.column - 1 + offset if is_plain else self._units(before))
