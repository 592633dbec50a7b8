"""This module keeps the session in step with the client, and publishes diagnostics."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from cobkit import __version__
from cobkit.base.diagnostics import CobkitError, printable
from cobkit.base.settings import Settings
from cobkit.lsp.buffers import Buffer, file_key
from cobkit.lsp.diagnostics import diagnostics_of
from cobkit.lsp.navigation import RenameError
from cobkit.lsp.protocol import ProtocolAdapter, path_of
from cobkit.lsp.requests import ANSWERS, Answer, EditorRequest
from cobkit.lsp.session import EditorSession

_PAUSE = 0.004
"""The server waits so many seconds before it checks a file, so that a request that comes with a key goes first."""
_WATCHED = "**/*.{bos,BOS,h,H,cob,COB,toml,lua,fbi,FBI,tdf,TDF,3do,3DO,s3o,S3O,dae,gltf,glb}"


@contextmanager
def _answering() -> Iterator[None]:
    """Puts off the collection of garbage until the answer is out. By then, most new objects are gone as well."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class _Protocol(LanguageServerProtocol):
    """This refuses messages that come before `initialize` or after `shutdown`, as the protocol demands."""

    is_initialized = False

    @property
    def has_shut_down(self) -> bool:
        return self._shutdown

    @_answering()
    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        error = None
        if self._shutdown:
            error = types.ResponseError(types.ErrorCodes.InvalidRequest, "the server has shut down")
        elif method == types.INITIALIZE and self.is_initialized:
            error = types.ResponseError(types.ErrorCodes.InvalidRequest, "the server is initialized already")
        elif method != types.INITIALIZE and not self.is_initialized:
            error = types.ResponseError(types.ErrorCodes.ServerNotInitialized, "send 'initialize' first")
        if error is None or method in (None, types.EXIT):
            self.is_initialized |= method == types.INITIALIZE
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, None, error)


class Server(LanguageServer):
    """This is the language server. It shows its `warnings` to the user once the client is ready."""

    protocol: _Protocol

    def __init__(self, settings: Settings, warnings: list[str]) -> None:
        # pygls applies partial changes by `str.splitlines`, which also breaks at characters that editors do not.
        super().__init__("cobkit", __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.warnings = warnings
        self.status = 0
        """This is the exit status. It is 1 after an `exit` that no `shutdown` came before."""
        self.session = EditorSession(settings)
        self._waiting: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        for method, handler in _NOTIFICATIONS.items():
            self.feature(method)(handler)
        for method, (for_source, for_listing, options) in ANSWERS.items():
            self._serve(method, for_source, for_listing, options)

    def buffer(self, uri: str) -> Buffer | None:
        """Returns the open file that has a URI, or None."""
        return self.session.buffers.get(file_key(path_of(uri)))

    def diagnose_soon(self, first: list[Buffer], also_others: bool = False) -> None:
        """Plans to check some files first, and perhaps all other open files after them."""
        keys = [file_key(buffer.path) for buffer in first]
        self._waiting = list(dict.fromkeys([*keys, *self._waiting, *(self.session.buffers if also_others else ())]))
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._diagnose_next)

    def stop_diagnosing(self) -> None:
        """Drops the checks that are still planned."""
        self._waiting = []

    @_answering()
    def _diagnose_next(self) -> None:
        """Checks one file at a time, so that many open files hold up no request."""
        buffer = self.session.buffers.get(self._waiting.pop(0)) if self._waiting else None
        if self._waiting:
            self.diagnose_soon([])
        if buffer:
            found = list(map(self.adapter().diagnostic, diagnostics_of(self.session, buffer)))
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, found, buffer.version))

    def adapter(self) -> ProtocolAdapter:
        """Returns the adapter for this client."""
        return ProtocolAdapter(self.workspace.position_codec, self.client_capabilities, self.session.workspace)

    def _serve(self, method: str, for_source: Answer, for_listing: Answer | None, options: object) -> None:
        def respond(params: Any) -> object:
            buffer = self.buffer(params.text_document.uri)
            answer = for_listing if buffer and buffer.is_listing else for_source
            if buffer is None or answer is None:
                return None
            try:
                return answer(EditorRequest(self.session, buffer, self.adapter(), params))
            except RenameError as error:
                raise JsonRpcException(printable(str(error)), types.LSPErrorCodes.RequestFailed) from None
            except CobkitError as error:
                if method in (types.TEXT_DOCUMENT_FORMATTING, types.TEXT_DOCUMENT_RENAME):
                    raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
                # The diagnostics already tell why the file cannot be read.
                return None

        self.feature(method, options)(respond)


def _initialized(ls: Server, _: types.InitializedParams) -> None:
    for warning in ls.warnings:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Warning, printable(warning)))
    if ls.adapter().can("workspace.did_change_watched_files.dynamic_registration"):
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


def _exiting(ls: Server, _: object) -> None:
    ls.stop_diagnosing()
    ls.status = 0 if ls.protocol.has_shut_down else 1


_NOTIFICATIONS: dict[str, Any] = {
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.TEXT_DOCUMENT_DID_SAVE: _disk_changed,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _disk_changed,
    types.SHUTDOWN: _ending,
    types.EXIT: _exiting,
}
