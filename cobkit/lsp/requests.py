"""Answers the client's requests about an open file."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lsprotocol import types

from cobkit.base.diagnostics import Span, TextEdit
from cobkit.base.settings import default_engine
from cobkit.base.spec_types import Engine
from cobkit.bos.sources import Source, read_source
from cobkit.formatter.formatting import format_text
from cobkit.generated.profiles import ENGINES
from cobkit.lsp import navigation, protocol
from cobkit.lsp.buffers import Buffer, identity
from cobkit.lsp.completion import awaits_mnemonic, mnemonics, offers
from cobkit.lsp.cursor import Cursor
from cobkit.lsp.findings import findings
from cobkit.lsp.hover import hover, of_mnemonic
from cobkit.lsp.mentions import token_at
from cobkit.lsp.outline import outline
from cobkit.lsp.reading import Reading
from cobkit.lsp.session import Session
from cobkit.lsp.signatures import signature_help


class Request:
    """Each public method answers one kind; `params` is that kind's."""

    def __init__(self, session: Session, buffer: Buffer, out: protocol.Translator, params: Any, snippets: bool) -> None:
        self._session = session
        self._buffer = buffer
        self._out = out
        self._params = params
        self._takes_snippets = snippets

    def definition(self) -> list[types.Location]:
        return list(map(self._out.location, navigation.definitions(self._reading, self._token) if self._token else ()))

    def references(self) -> list[types.Location]:
        found = navigation.references(self._session, self._reading, self._token) if self._token else ()
        return [self._out.location(m.span) for m in found if self._params.context.include_declaration or not m.declares]

    def highlights(self) -> list[types.DocumentHighlight]:
        found = navigation.own_references(self._reading, [self._token]) if self._token else ()
        spans = dict.fromkeys(m.span for m in found if identity(m.span.path) == identity(self._buffer.path))
        return [types.DocumentHighlight(self._out.range(span)) for span in spans]

    def prepare_rename(self) -> types.Range:
        return self._out.range(navigation.check_renamable(self._reading, self._token))

    def rename(self) -> types.WorkspaceEdit:
        span, name = navigation.check_renamable(self._reading, self._token), self._params.new_name
        found = navigation.rename(self._session, self._reading, span, name)
        return self._out.edit([TextEdit(*old[:3], old.line, old.column + old.width, name) for old in found])

    def outline(self) -> list[types.DocumentSymbol]:
        return list(map(self._out.symbol, outline(self._reading, self._buffer.path)))

    def hover(self) -> types.Hover | None:
        span = self._token
        contents = protocol.markdown(hover(self._session, self._reading, self._source, span)) if span else None
        return types.Hover(contents, self._out.range(span)) if contents and span else None

    def completion(self) -> types.CompletionList:
        cursor = Cursor(self._reading, self._source, *self._position)
        return protocol.completions(offers(cursor), cursor.word, self._params.position, self._takes_snippets)

    def signature_help(self) -> types.SignatureHelp | None:
        found = signature_help(Cursor(self._reading, self._source, *self._position))
        return protocol.signatures(found) if found else None

    def formatting(self) -> list[types.TextEdit]:
        return self._out.line_edits(self._buffer.text, format_text(self._buffer.text, self._buffer.path))

    def code_actions(self) -> list[types.CodeAction]:
        asked = self._params.range
        actions = []
        for found in findings(self._session, self._buffer):
            if found.fix and asked.start.line <= max(found.span.line - 1, 0) <= asked.end.line:
                fixed, edit = [self._out.diagnostic(found)], self._out.edit(found.fix.edits)
                kind = types.CodeActionKind.QuickFix
                actions.append(types.CodeAction(found.fix.title, kind, fixed, found.fix.is_safe, edit=edit))
        return actions

    def listing_hover(self) -> types.Hover | None:
        line, column = self._position
        words = re.finditer(r"\w+", self._source.lines[line].partition(";")[0])
        word = next(words, None)
        if word and self._source.lines[line][word.end() :].startswith(":"):
            word = next(words, None)
        is_touched = word and word.start() <= column <= word.end()
        contents = protocol.markdown(of_mnemonic(word[0], self._listing_engine)) if word and is_touched else None
        return types.Hover(contents) if contents else None

    def listing_completion(self) -> types.CompletionList:
        line, column = self._position
        is_first = awaits_mnemonic(self._source.span(line).text[:column])
        return protocol.completions(
            mnemonics(self._listing_engine) if is_first else [], "", self._params.position, False
        )

    @cached_property
    def _reading(self) -> Reading:
        return self._session.reading(self._buffer.path)

    @cached_property
    def _source(self) -> Source:
        if self._buffer.is_listing:
            return read_source(self._buffer.path, self._session.workspace)
        return self._reading.sources[identity(self._buffer.path)]

    @cached_property
    def _position(self) -> tuple[int, int]:
        line = min(self._params.position.line, len(self._source.lines) - 1)
        return line, self._out.column(self._source.span(line).text, self._params.position)

    @cached_property
    def _token(self) -> Span | None:
        return token_at(self._reading, self._source, *self._position)

    @property
    def _listing_engine(self) -> Engine:
        stated = dict(re.findall(r"(?m)^\s*\.(engine|version)\s+(\w{1,9})", self._source.text))
        chosen = (
            stated.get("engine")
            or self._session.workspace.settings_for(self._buffer.path, self._session.settings).engine
        )
        version = stated.get("version", "")
        return ENGINES.get(chosen or "") or default_engine(int(version) if version.isdecimal() else 0)


Answer = Callable[[Request], object]

# By method: the answer for source, the answer for a listing, and the options to announce.
ANSWERS: dict[str, tuple[Answer, Answer | None, object]] = {
    types.TEXT_DOCUMENT_DEFINITION: (Request.definition, None, None),
    types.TEXT_DOCUMENT_REFERENCES: (Request.references, None, None),
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: (Request.highlights, None, None),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (Request.prepare_rename, None, None),
    types.TEXT_DOCUMENT_RENAME: (Request.rename, None, None),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (Request.outline, None, None),
    types.TEXT_DOCUMENT_HOVER: (Request.hover, Request.listing_hover, None),
    types.TEXT_DOCUMENT_FORMATTING: (Request.formatting, None, None),
    types.TEXT_DOCUMENT_COMPLETION: (
        Request.completion,
        Request.listing_completion,
        types.CompletionOptions(trigger_characters=["#", '"']),
    ),
    types.TEXT_DOCUMENT_SIGNATURE_HELP: (
        Request.signature_help,
        None,
        types.SignatureHelpOptions(trigger_characters=["(", ",", " "]),
    ),
    types.TEXT_DOCUMENT_CODE_ACTION: (
        Request.code_actions,
        Request.code_actions,
        types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix]),
    ),
}
