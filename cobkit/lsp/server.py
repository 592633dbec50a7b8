"""Keeps the session in step with the client, and publishes diagnostics."""

from __future__ import annotations

import asyncio
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from cobkit import __version__
from cobkit.base.diagnostics import CobkitError, printable
from cobkit.base.settings import Settings
from cobkit.lsp.buffers import Buffer, identity
from cobkit.lsp.findings import findings
from cobkit.lsp.navigation import RenameError
from cobkit.lsp.protocol import Translator, path_of
from cobkit.lsp.requests import ANSWERS, Answer, Request
from cobkit.lsp.session import Session

_PAUSE = 0.004
"""Seconds before diagnosing. It lets a request that comes with a keystroke go first."""
_WATCHED = "**/*.{bos,BOS,h,H,cob,COB,toml,lua,fbi,FBI,tdf,TDF,3do,3DO,s3o,S3O,dae,gltf,glb}"


class Server(LanguageServer):
    def __init__(self, settings: Settings) -> None:
        # pygls applies partial changes by `str.splitlines`, which also breaks at characters that editors do not.
        super().__init__("cobkit", __version__, types.TextDocumentSyncKind.Full)
        self.session = Session(settings)
        self._waiting: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        for method, handler in _NOTIFICATIONS.items():
            self.feature(method)(handler)
        for method, (for_source, for_listing, options) in ANSWERS.items():
            self._serve(method, for_source, for_listing, options)

    def can(self, capability: str) -> bool:
        part: object = self.client_capabilities
        for name in capability.split("."):
            part = getattr(part, name, None)
        return bool(part)

    def buffer(self, uri: str) -> Buffer | None:
        return self.session.buffers.get(identity(path_of(uri)))

    def diagnose_soon(self, first: list[Buffer], also_others: bool = False) -> None:
        keys = [identity(buffer.path) for buffer in first]
        self._waiting = list(dict.fromkeys([*keys, *self._waiting, *(self.session.buffers if also_others else ())]))
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._diagnose_next)

    def stop_diagnosing(self) -> None:
        self._waiting = []

    def _diagnose_next(self) -> None:
        """One file at a time, so that many open files hold up no request."""
        buffer = self.session.buffers.get(self._waiting.pop(0)) if self._waiting else None
        if self._waiting:
            self.diagnose_soon([])
        if buffer:
            found = list(map(self._translator().diagnostic, findings(self.session, buffer)))
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, found, buffer.version))

    def _translator(self) -> Translator:
        return Translator(self.workspace.position_codec, self.session.workspace)

    def _serve(self, method: str, for_source: Answer, for_listing: Answer | None, options: object) -> None:
        def respond(params: Any) -> object:
            buffer = self.buffer(params.text_document.uri)
            answer = for_listing if buffer and buffer.is_listing else for_source
            if buffer is None or answer is None:
                return None
            snippets = self.can("text_document.completion.completion_item.snippet_support")
            try:
                return answer(Request(self.session, buffer, self._translator(), params, snippets))
            except RenameError as error:
                raise JsonRpcException(printable(str(error)), types.LSPErrorCodes.RequestFailed) from None
            except CobkitError as error:
                if method in (types.TEXT_DOCUMENT_FORMATTING, types.TEXT_DOCUMENT_RENAME):
                    raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
                # The diagnostics already tell why the file cannot be read.
                return None

        self.feature(method, options)(respond)


def _initialized(ls: Server, _: types.InitializedParams) -> None:
    if ls.can("workspace.did_change_watched_files.dynamic_registration"):
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
        watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(types.RegistrationParams([watch]))


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    is_listing = document.language_id == "coba" or document.uri.lower().endswith(".coba")
    buffer = Buffer(document.uri, path_of(document.uri), document.text, document.version, is_listing)
    ls.session.open(buffer)
    ls.diagnose_soon([buffer], also_others=True)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if (buffer := ls.buffer(params.text_document.uri)) and params.content_changes:
        edited = buffer._replace(text=params.content_changes[-1].text, version=params.text_document.version)
        ls.diagnose_soon(ls.session.edit(edited))


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.session.close(path_of(params.text_document.uri))
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))
    ls.diagnose_soon([], also_others=True)


def _disk_changed(ls: Server, _: object) -> None:
    ls.session.look_at_disk()
    ls.diagnose_soon([], also_others=True)


def _ending(ls: Server, _: object) -> None:
    """Diagnostics that are still due would be written to a closed stream."""
    ls.stop_diagnosing()


_NOTIFICATIONS: dict[str, Any] = {
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.TEXT_DOCUMENT_DID_SAVE: _disk_changed,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _disk_changed,
    types.SHUTDOWN: _ending,
    types.EXIT: _ending,
}
