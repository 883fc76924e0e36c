"""Serves the page to one browser on this machine, and to no other site that the browser has open."""

import hmac
import json
import secrets
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any

from tmbot.base import limits
from tmbot.base.data import parse_json
from tmbot.base.errors import StageError, TmbotError
from tmbot.base.records import Record
from tmbot.base.text import decode
from tmbot.review.calls import Calls
from tmbot.review.sitting import OutdatedError
from tmbot.views.shapes import Json

LOOPBACK = "127.0.0.1"

_PAGE = Path(__file__).parent / "page"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # With no policy of Trusted Types allowed, the browser itself refuses to set any text as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, calls: Calls, port: int = 0) -> None:
        self.calls, self.token = calls, secrets.token_urlsafe(24)
        self.files = {file.name: file for file in _PAGE.iterdir() if file.suffix in _TYPES}
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            remedy = "Choose another with --port, or leave that out."
            raise StageError(f"cannot listen on port {port}: {error}", remedy=remedy) from error

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own asks DNS for this machine's name
        self.server_port = self.server_address[1]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a tab that is closed drops its connections
            super().handle_error(request, client_address)

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/{self.token}/"


class _Handler(BaseHTTPRequestHandler):
    """GET gives the page's own files. All that comes from the project is given to a POST alone."""

    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        if (name := self._admitted()) is None:
            return
        if file := self.server.files.get(name or "index.html"):
            self._send(HTTPStatus.OK, _TYPES[file.suffix], file.read_bytes())
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if (name := self._admitted()) is None:
            return
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= limits.MIB):
            self._refuse(HTTPStatus.BAD_REQUEST, "A request needs a length, of at most 1 MiB.")
            return
        status, reply = self._answer(name, self.rfile.read(int(length)))
        self._send(status, "application/json", json.dumps(reply).encode())
        if name == "stop":
            self.server.shutdown()

    def _answer(self, name: str, body: bytes) -> tuple[HTTPStatus, Json]:
        try:
            request = Record(parse_json(decode(body, "the request"), "the request"))
            return HTTPStatus.OK, {} if name == "stop" else self.server.calls.answer(name, request)
        except OutdatedError as error:
            return HTTPStatus.CONFLICT, {"error": str(error)}
        except TmbotError as error:
            return HTTPStatus.UNPROCESSABLE_ENTITY, {"error": str(error)}
        except Exception as error:  # the page must hear of it, or it would wait for ever
            problem = f"unexpected {type(error).__name__}: {error}. This is a bug in tmbot; please report it."
            return HTTPStatus.INTERNAL_SERVER_ERROR, {"error": problem}

    def _admitted(self) -> str | None:
        """What the path names after the token. None if the request has been refused."""
        host, origin = self.headers.get("Host"), self.headers.get("Origin")
        token, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        # Another name for this address is what a site would use that has pointed its own at loopback.
        if host not in [f"{each}:{self.server.server_port}" for each in (LOOPBACK, "localhost")]:
            refusal = "This is not the host that tmbot printed."
        elif origin != f"http://{host}" and (origin or self.command == "POST"):
            refusal = "Only tmbot's own page may ask this."
        elif not (slash and hmac.compare_digest(token.encode(), self.server.token.encode())):
            refusal = "Open the whole address that `tmbot review` printed. It is new each time."
        else:
            return name
        self._refuse(HTTPStatus.FORBIDDEN, refusal)
        return None

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self._send(status, "text/plain", f"{why}\n".encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        """Each line would hold the token."""
