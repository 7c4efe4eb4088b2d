"""Plain HTTP on the WebSocket's port: probes, metrics and the browser client.

A proxy may put any prefix before a path, so routes match its end. Only `/metrics` is matched
whole, so that a proxy can keep it private with one rule.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from hashlib import sha256
from http import HTTPStatus
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from typing import Final
from urllib.parse import quote

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from milligan_server.gateway import metrics

_PAGE: Final = re.compile(r"(/|/[rc]/[^/]+)\Z")
_TEXT: Final = "text/plain; charset=utf-8"
_CONTENT_TYPES: Final = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_ALWAYS: Final = {
    "Connection": "close",
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
}


def _response(status: HTTPStatus, body: bytes, content_type: str, **extra: str) -> Response:
    headers = Headers(_ALWAYS | {"Content-Type": content_type, "Content-Length": str(len(body))})
    headers.update(extra)
    return Response(status.value, status.phrase, headers, body)


def text_response(status: HTTPStatus, text: str, **extra: str) -> Response:
    return _response(status, f"{text}\n".encode(), _TEXT, **extra)


class Routes:
    def __init__(
        self, *, can_write: Callable[[], Awaitable[bool]], measure: Callable[[], Awaitable[bytes]]
    ) -> None:
        self._can_write = can_write
        self._measure = measure
        self._probe: asyncio.Future[bool] | None = None
        self._files = dict(_read_files(resources.files("milligan_web") / "static"))
        self._tags = {
            name: f'"{sha256(body).hexdigest()[:16]}"' for name, body in self._files.items()
        }

    async def answer(self, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            return text_response(HTTPStatus.METHOD_NOT_ALLOWED, "Use GET.", Allow="GET, HEAD")
        response = await self._route(request)
        if request.method == "HEAD":
            response.body = b""
        return response

    async def _route(self, request: Request) -> Response:
        path = request.path.partition("?")[0]
        last = path.rpartition("/")[2]
        if path == "/metrics":
            return _response(HTTPStatus.OK, await self._measure(), metrics.CONTENT_TYPE)
        if last == "healthz":
            return text_response(HTTPStatus.OK, "milligan ok")
        if last == "readyz":
            return await self._readiness()
        if "/static/" in path:
            return self._file(request, path.rpartition("/static/")[2])
        if _PAGE.search(path):
            return self._file(request, "index.html")
        if "." in last or last == "metrics":
            return text_response(HTTPStatus.NOT_FOUND, "There is nothing here.")
        # The page's links are relative, so under a sub-path it needs the closing slash.
        return text_response(HTTPStatus.FOUND, "See Location.", Location=f"./{quote(last, '%')}/")

    async def _readiness(self) -> Response:
        if self._probe is None or self._probe.done():  # Callers at one time share one write.
            self._probe = asyncio.ensure_future(self._can_write())
        if await asyncio.shield(self._probe):
            return text_response(HTTPStatus.OK, "milligan ready")
        return text_response(HTTPStatus.SERVICE_UNAVAILABLE, "milligan cannot store moves")

    def _file(self, request: Request, name: str) -> Response:
        if name not in self._files:
            return text_response(HTTPStatus.NOT_FOUND, "There is no such file.")
        body, content_type = self._files[name], _CONTENT_TYPES[PurePosixPath(name).suffix]
        tag = self._tags[name]
        if tag in request.headers.get_all("If-None-Match"):
            status = HTTPStatus.NOT_MODIFIED
            return Response(status.value, status.phrase, Headers(_ALWAYS, ETag=tag))
        return _response(HTTPStatus.OK, body, content_type, ETag=tag)


def _read_files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read_files(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _CONTENT_TYPES:
            yield prefix + entry.name, entry.read_bytes()
