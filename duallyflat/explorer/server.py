"""Serves the page and answers its queries, on the loopback address only."""

import json
import os
import sys
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from duallyflat.diagrams.core.catalog import subjects
from duallyflat.diagrams.core.table_paths import table_path
from duallyflat.diagrams.core.themes import THEMES
from duallyflat.errors import BadInput, Failure
from duallyflat.explorer.queries import OPTIONS, read_query
from duallyflat.explorer.workers import Superseded, Workers
from duallyflat.pipeline.spec.outputs import Source

USUAL_PORT = 8316
MOST_BYTES = 64_000
_JSON = "application/json"
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ROUTES = {"/picture": _JSON, "/handles": _JSON, "/file": "application/octet-stream"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _files(own: Source | None, watches: bool) -> dict[str, tuple[str, bytes]]:
    """All that can be fetched. No request's path ever reaches the file system."""
    page = [path for path in Path(__file__).with_name("page").iterdir() if path.suffix in _MEDIA]
    files = {f"/{path.name}": (_MEDIA[path.suffix], path.read_bytes()) for path in page}
    colours = "; ".join(
        f"--{role}: light-dark({light}, {THEMES['dark'][role]})" for role, light in THEMES["light"].items()
    )
    groups = {"Your topic": [own.name]} if own else {key: [*names] for key, names in subjects().items()}
    topics = [name for names in groups.values() for name in names]
    catalog = {"topics": topics, "subjects": groups, "options": OPTIONS, "watches": watches}
    return files | {
        "/": files["/index.html"],
        "/colours.css": ("text/css", f":root {{ {colours} }}".encode()),
        "/catalog": (_JSON, json.dumps(catalog).encode()),
    }


class Server(ThreadingHTTPServer):
    request_queue_size = 32
    allow_reuse_address = os.name == "posix"  # on Windows it would let two servers share a port

    def __init__(self, port: int, own: Source | None = None, given: tuple[str, ...] = ()) -> None:
        """`given` are the values of the parameters on the command line."""
        tables = (path.absolute() for text in given if (path := table_path(text)))
        watched = own.file if own else next(tables, None)
        self.own, self.given = own, given
        self.files, self.workers = _files(own, bool(watched)), Workers(file=watched)
        super().__init__(("127.0.0.1", port), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/"
        ports = [f":{self.server_port}", *[""] * (self.server_port == 80)]
        self.hosts = {name + port for name in ("127.0.0.1", "localhost") for port in ports}

    def server_close(self) -> None:
        self.workers.close()
        super().server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a closed tab is no fault
            super().handle_error(request, client_address)


def listening(port: int | None, own: Source | None = None, given: tuple[str, ...] = ()) -> Server:
    """With no port, the usual one so that bookmarks work, or else any that is free."""
    if port is None:
        with suppress(OSError):
            return Server(USUAL_PORT, own, given)
    try:
        return Server(port or 0, own, given)
    except OSError as error:
        raise BadInput(f"cannot listen on port {port}: {error.strerror}; give another --port") from None


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def do_GET(self) -> None:
        if not self._from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN, f"open {self.server.address} from the address bar")
        elif self.path == "/version":
            self._send(HTTPStatus.OK, _JSON, str(self.server.workers.version()).encode())
        elif file := self.server.files.get(self.path.partition("?")[0]):
            self._send(HTTPStatus.OK, *file)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self._from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN, "only the explorer's own page may ask")
        elif self.path not in _ROUTES:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")
        elif self.headers.get_content_type() != _JSON:  # which no form on another site can send
            self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"send {_JSON}")
        elif not length.isdecimal() or len(length) > 9 or int(length) > MOST_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {MOST_BYTES:,} bytes")
        else:
            self._answer(self.rfile.read(int(length)))

    def _from_our_page(self) -> bool:
        """Checking the host defeats DNS rebinding, in which another site points its name at this machine."""
        host = self.headers.get("Host", "").lower()
        return (
            host in self.server.hosts
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        )

    def _answer(self, body: bytes) -> None:
        try:
            reply = self.server.workers.ask(
                self.path[1:], read_query(body, self.server.own, self.server.given)
            )
        except (BadInput, Failure, Superseded) as error:
            # A mistyped formula is an ordinary answer, for the page to show.
            self._send(HTTPStatus.OK, _JSON, _error(str(error) or "a newer request took its place"))
        else:
            self._send(HTTPStatus.OK, _ROUTES[self.path], reply)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, _JSON, _error(reason), Connection="close")  # any body is left unread

    def _send(self, status: HTTPStatus, media: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        described = {"Content-Type": media, "Content-Length": str(len(body))}
        for name, value in (described | _HEADERS | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A drag makes dozens of requests a second."""


def _error(reason: str) -> bytes:
    return json.dumps({"error": reason}).encode()
