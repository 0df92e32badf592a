"""Serving the results folder to this machine's browser, with a stream of news about the build."""

import json
import mimetypes
import secrets
import shutil
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, Self
from urllib.parse import unquote

from bayesfig.build.disk import Checksums
from bayesfig.build.paths import ResultsFolder
from bayesfig.core.errors import UserError

LOOPBACK = "127.0.0.1"
# A page elsewhere can point its own name at this machine, but its requests then carry that name.
OWN_NAMES = (LOOPBACK, "localhost")
NEWS_PATH = ".news"  # No result's name starts with a dot.
HEARTBEAT_SECONDS = 15  # The news is repeated so often, which finds out whether a page has been closed.
LIVE_PARTS = Path(__file__).with_name("live.html")
NO_GALLERY = b'<!doctype html><meta charset="utf-8"><title>bayesfig</title><link rel="icon" href="data:,"><body></body>'


class Server(ThreadingTCPServer):
    """Listens on loopback. Its address holds a secret, since a machine's other users can reach loopback too."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64  # A page asks for many pictures at once.

    def __init__(self, port: int) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise UserError(f"port {port} cannot be used ({error.strerror}). Choose another, or leave it out") from None
        self.secret = secrets.token_urlsafe(16)
        self.results: ResultsFolder | None = None  # It is not known until the config has been read.
        self._checksums = Checksums()
        self._news: dict[str, Any] = {"gallery": None, "activity": "", "refusal": "", "failures": []}
        self._has_news = threading.Condition()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def address(self) -> str:
        """The gallery's address."""
        return f"http://{LOOPBACK}:{self.server_address[1]}/{self.secret}/"

    @property
    def has_gallery(self) -> bool:
        """Whether open pages have been told of a gallery."""
        return self._news["gallery"] is not None

    def announce(self, **news: Any) -> None:
        """Tell open pages of the build's `activity`, of a `refusal` of the config, or of a list of `failures`."""
        with self._has_news:
            self._news = self._news | news
            self._has_news.notify_all()

    def announce_gallery(self) -> None:
        """Have open pages fetch the gallery, if it has changed."""
        if self.results:
            self.announce(gallery=self._checksums.of(self.results.gallery))

    def news_after(self, known: dict[str, Any] | None) -> dict[str, Any]:
        """Return the news once it differs from what a page knows, or when a heartbeat is due."""
        with self._has_news:
            self._has_news.wait_for(lambda: self._news != known, HEARTBEAT_SECONDS)
            return self._news

    def file_at(self, path: str) -> Path | None:
        """Return the file at a path in the results folder, or None if there is none or it really lies outside."""
        if self.results is None:
            return None
        with suppress(OSError, ValueError, RuntimeError):  # The name is too long, holds a NUL, or links to itself.
            root = self.results.root.resolve()
            file = (root / path).resolve()
            if file.is_relative_to(root) and file.is_file():
                return file
        return None


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # A page may be closed at any time.
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Keep the terminal for the build."""

    def do_GET(self) -> None:
        name = self.headers.get("Host", "").partition(":")[0]
        secret, _, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        if name not in OWN_NAMES or not secrets.compare_digest(secret.encode(), self.server.secret.encode()):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Use the whole address that bayesfig watch printed")
        elif not self.path.startswith(f"/{secret}/"):
            self._start(HTTPStatus.FOUND, {"Location": f"/{secret}/"})
        elif path == NEWS_PATH:
            self._send_news()
        elif path in ("", "index.html"):
            self._send_gallery()
        else:
            self._send_file(unquote(path))

    def _start(self, status: HTTPStatus, headers: dict[str, str]) -> None:
        self.send_response(status)
        always = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}
        for key, value in (always | headers).items():
            self.send_header(key, value)
        self.end_headers()

    def _send_news(self) -> None:
        self._start(HTTPStatus.OK, {"Content-Type": "text/event-stream"})
        news = None
        while True:
            news = self.server.news_after(news)
            self.wfile.write(f"data: {json.dumps(news)}\n\n".encode())

    def _send_gallery(self) -> None:
        """The file on disk knows nothing of watching, so what keeps the page up to date is added here."""
        page = NO_GALLERY
        file = self.server.file_at("index.html")
        if file:
            page = file.read_bytes()
        start, end_tag, rest = page.rpartition(b"</body>")
        self._start(HTTPStatus.OK, {"Content-Type": "text/html; charset=utf-8"})
        self.wfile.write(start + LIVE_PARTS.read_bytes() + end_tag + rest)

    def _send_file(self, path: str) -> None:
        file = self.server.file_at(path)
        if file is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        if kind.startswith("text/"):
            kind += "; charset=utf-8"
        with file.open("rb") as content:
            self._start(HTTPStatus.OK, {"Content-Type": kind})
            shutil.copyfileobj(content, self.wfile)
