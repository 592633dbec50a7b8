"""This module answers the client's requests about an open file."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lsprotocol import types

from cobkit.base.diagnostics import Span
from cobkit.base.settings import default_engine
from cobkit.base.spec_types import Engine
from cobkit.bos.sources import Source, read_source
from cobkit.formatter.formatting import format_text
from cobkit.generated.profiles import ENGINES
from cobkit.lsp import navigation, protocol
from cobkit.lsp.additions import callin_offers
from cobkit.lsp.buffers import Buffer, file_key
from cobkit.lsp.completion import awaits_mnemonic, completions_at, mnemonics
from cobkit.lsp.cursor import Cursor
from cobkit.lsp.diagnostics import diagnostics_of
from cobkit.lsp.hover import hover, of_mnemonic
from cobkit.lsp.occurrences import token_at
from cobkit.lsp.outline import outline
from cobkit.lsp.session import EditorSession
from cobkit.lsp.signatures import signature_help
from cobkit.lsp.unit_view import UnitView


class EditorRequest:
    """This is one request about an open file. Each public method answers one kind."""

    def __init__(self, session: EditorSession, buffer: Buffer, out: protocol.ProtocolAdapter, params: Any) -> None:
        self._session = session
        self._buffer = buffer
        self._out = out
        self._params = params

    def definition(self) -> list[types.Location]:
        """Returns where the name at the cursor is declared."""
        return list(map(self._out.location, navigation.definitions(self._view, self._token) if self._token else ()))

    def references(self) -> list[types.Location]:
        """Returns the uses of the name at the cursor, in all units."""
        found = navigation.references(self._session, self._view, self._token) if self._token else ()
        return [self._out.location(m.span) for m in found if self._params.context.include_declaration or not m.declares]

    def highlights(self) -> list[types.DocumentHighlight]:
        """Returns the uses of the name at the cursor, in this file."""
        found = navigation.own_references(self._view, [self._token]) if self._token else ()
        spans = dict.fromkeys(m.span for m in found if file_key(m.span.path) == file_key(self._buffer.path))
        return [types.DocumentHighlight(self._out.range(span)) for span in spans]

    def prepare_rename(self) -> types.Range:
        """Returns the name that a rename would change."""
        return self._out.range(navigation.check_renamable(self._view, self._token))

    def rename(self) -> types.WorkspaceEdit:
        """Returns the edits of a rename."""
        span, name = navigation.check_renamable(self._view, self._token), self._params.new_name
        return self._out.edit(navigation.rename(self._session, self._view, span, name))

    def outline(self) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
        """Returns what the file declares."""
        return self._out.outline(outline(self._view, self._buffer.path))

    def hover(self) -> types.Hover | None:
        """Describes the token at the cursor."""
        span = self._token
        if span is None:
            return None
        return self._out.hover(hover(self._view, self._source, span, self._session.scales_of(self._view)), span)

    def completion(self) -> types.CompletionList:
        """Returns the words that fit at the cursor."""
        cursor = Cursor(self._view, self._source, *self._position)
        return self._out.completions(completions_at(cursor), cursor.word, self._params.position)

    def signature_help(self) -> types.SignatureHelp | None:
        """Returns the spellings of the call at the cursor."""
        found = signature_help(Cursor(self._view, self._source, *self._position))
        return self._out.signatures(found) if found else None

    def formatting(self) -> list[types.TextEdit]:
        """Returns the edits that `cobkit fmt` would make."""
        return self._out.line_edits(self._buffer.text, format_text(self._buffer.text, self._buffer.path))

    def code_actions(self) -> list[types.CodeAction]:
        """Returns lint's fixes for some lines, and offers to write missing call-ins."""
        asked, kinds = self._params.range, self._params.context.only
        if not self._out.can("text_document.code_action.code_action_literal_support"):
            return []
        if kinds and not {types.CodeActionKind.Empty, types.CodeActionKind.QuickFix} & set(kinds):
            return []
        found = diagnostics_of(self._session, self._buffer, with_fixes=True)
        here = [one for one in found if asked.start.line <= max(one.span.line - 1, 0) <= asked.end.line]
        offers = [] if self._buffer.is_listing else callin_offers(self._view, self._buffer, asked.start.line + 1)
        fixes = [self._out.quick_fix(one.fix, [one]) for one in here if one.fix]
        return [*fixes, *[self._out.quick_fix(offer, []) for offer in offers]]

    def listing_hover(self) -> types.Hover | None:
        """Describes the instruction at the cursor."""
        line, column = self._position
        words = re.finditer(r"\w+", self._source.lines[line].partition(";")[0])
        word = next(words, None)
        if word and self._source.lines[line][word.end() :].startswith(":"):
            word = next(words, None)
        is_touched = word and word.start() <= column <= word.end()
        return self._out.hover(of_mnemonic(word[0], self._listing_engine)) if word and is_touched else None

    def listing_completion(self) -> types.CompletionList:
        """Returns the instructions that fit at the cursor."""
        line, column = self._position
        is_first = awaits_mnemonic(self._source.span(line).text[:column])
        return self._out.completions(mnemonics(self._listing_engine) if is_first else [], "", self._params.position)

    @cached_property
    def _view(self) -> UnitView:
        return self._session.view(self._buffer.path)

    @cached_property
    def _source(self) -> Source:
        if self._buffer.is_listing:
            return read_source(self._buffer.path, self._session.workspace)
        return self._view.sources[file_key(self._buffer.path)]

    @cached_property
    def _position(self) -> tuple[int, int]:
        line = min(self._params.position.line, len(self._source.lines) - 1)
        return line, self._out.column(self._source.span(line).text, self._params.position)

    @cached_property
    def _token(self) -> Span | None:
        return token_at(self._view, self._source, *self._position)

    @property
    def _listing_engine(self) -> Engine:
        stated = dict(re.findall(r"(?m)^\s*\.(engine|version)\s+(\w{1,9})", self._source.text))
        chosen = (
            stated.get("engine")
            or self._session.workspace.settings_for(self._buffer.path, self._session.settings).engine
        )
        version = stated.get("version", "")
        return ENGINES.get(chosen or "") or default_engine(int(version) if version.isdecimal() else 0)


Answer = Callable[[EditorRequest], object]

# Each method has an answer for a source, an answer for a listing, and the options to announce.
ANSWERS: dict[str, tuple[Answer, Answer | None, object]] = {
    types.TEXT_DOCUMENT_DEFINITION: (EditorRequest.definition, None, None),
    types.TEXT_DOCUMENT_REFERENCES: (EditorRequest.references, None, None),
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: (EditorRequest.highlights, None, None),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (EditorRequest.prepare_rename, None, None),
    types.TEXT_DOCUMENT_RENAME: (EditorRequest.rename, None, None),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (EditorRequest.outline, None, None),
    types.TEXT_DOCUMENT_HOVER: (EditorRequest.hover, EditorRequest.listing_hover, None),
    types.TEXT_DOCUMENT_FORMATTING: (EditorRequest.formatting, None, None),
    types.TEXT_DOCUMENT_COMPLETION: (
        EditorRequest.completion,
        EditorRequest.listing_completion,
        types.CompletionOptions(trigger_characters=["#", '"']),
    ),
    types.TEXT_DOCUMENT_SIGNATURE_HELP: (
        EditorRequest.signature_help,
        None,
        types.SignatureHelpOptions(trigger_characters=["(", ",", " "]),
    ),
    types.TEXT_DOCUMENT_CODE_ACTION: (EditorRequest.code_actions, EditorRequest.code_actions, None),
}
