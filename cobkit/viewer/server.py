"""This module serves the live page to this computer alone.

Any program and any web page on the computer can reach a port on it. So a request must hold the secret, must name this
server as its host, and must not come from another site. No request can name a file.
"""

from __future__ import annotations

import json
import secrets
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Final

from cobkit.base.diagnostics import CobkitError
from cobkit.viewer.page import compact_json, live_page
from cobkit.viewer.studio import Studio

_LOOPBACK: Final = "127.0.0.1"
_MOST_BYTES: Final = 1 << 20
_HEADERS: Final = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class ViewServer(ThreadingHTTPServer):
    """The server listens from the moment that it is made. With port 0, it takes a free one."""

    # On Windows, this option would let two programs listen on one port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, studio: Studio, port: int = 0) -> None:
        super().__init__((_LOOPBACK, port), _RequestHandler)
        self.secret = secrets.token_urlsafe(24)
        self.page = live_page()
        self.routes = {
            job.__name__: job for job in (studio.units, studio.run, studio.profile, studio.save, studio.watch)
        }
        port = self.server_address[1]
        self.hosts = [f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")]
        self.address = f"http://{_LOOPBACK}:{port}/{self.secret}/"

    def server_bind(self) -> None:
        """Binds without asking a name server what this computer is called."""
        TCPServer.server_bind(self)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Keeps quiet about a page that was closed while it waited for an answer."""
        if not isinstance(sys.exc_info()[1], ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


class _RequestHandler(BaseHTTPRequestHandler):
    server: ViewServer
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        route = self._route()
        if route == "":
            self._send(HTTPStatus.OK, self.server.page, "text/html")
        elif route is not None:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")

    def do_POST(self) -> None:
        route = self._route()
        if route is None:
            return
        if route not in self.server.routes:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such request")
            return
        try:
            answer = self.server.routes[route](self._body())
        except (ValueError, RecursionError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except CobkitError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))
        else:
            self._send(HTTPStatus.OK, compact_json(answer).encode(), "application/json")

    def log_message(self, format: str, *arguments: Any) -> None:
        """A log would only repeat the secret."""

    def _route(self) -> str | None:
        """Returns what follows the secret. A request that fails a guard is refused, and gives None."""
        host, origin = self.headers.get("Host"), self.headers.get("Origin")
        secret, slash, route = self.path.partition("?")[0].removeprefix("/").partition("/")
        if host not in self.server.hosts or origin not in (None, f"http://{host}"):
            self._refuse(HTTPStatus.FORBIDDEN, "this server answers only its own page")
        elif not slash or not secrets.compare_digest(secret.encode("latin-1"), self.server.secret.encode()):
            self._refuse(HTTPStatus.FORBIDDEN, "open the whole address that `cobkit view` printed")
        else:
            return route
        return None

    def _body(self) -> dict[str, Any]:
        length = int(self.headers.get("Content-Length", "0"))
        if not 0 <= length <= _MOST_BYTES:
            raise ValueError(f"a request may have at most {_MOST_BYTES} bytes")
        body = json.loads(self.rfile.read(length))
        if not isinstance(body, dict):
            raise ValueError("a request must be a JSON object")
        return body

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, reason.encode("utf-8", "replace"), "text/plain")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
