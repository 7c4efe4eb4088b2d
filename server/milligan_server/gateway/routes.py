"""Plain HTTP on the WebSocket's port: probes, metrics and the browser client.

A proxy may put any prefix before a path, so routes match its end. Only `/metrics` is matched
whole, since it is never served through a proxy.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from http import HTTPStatus
from urllib.parse import quote, unquote

from websockets.http11 import Request, Response

from milligan_server.gateway import keep, metrics
from milligan_server.gateway.files import read_files
from milligan_server.gateway.limits import Address, Network
from milligan_server.gateway.location import locate
from milligan_server.gateway.pages import LINK, Pages
from milligan_server.gateway.responses import response, text_response
from milligan_server.live.feature import File
from milligan_server.store.database import Unavailable


def _redirect(location: str) -> Response:
    return text_response(HTTPStatus.FOUND, "See Location.", Location=location)


async def _made_file(making: Awaitable[File | None]) -> Response:
    try:
        file = await making
    except Unavailable:
        return text_response(HTTPStatus.SERVICE_UNAVAILABLE, "Try again shortly.")
    if file is None:
        return text_response(HTTPStatus.NOT_FOUND, "There is no such file.")
    return response(HTTPStatus.OK, *file)


class Routes:
    def __init__(
        self,
        *,
        obstacle: Callable[[], Awaitable[str | None]],
        measure: Callable[[], Awaitable[bytes]],
        metrics_readers: Sequence[Network],
        server_id: Callable[[], str],
        public_url: str | None,
        folders: Mapping[str, Callable[[str], Awaitable[File | None]]],
    ) -> None:
        self._folders = folders
        self._server_id = server_id
        self._public_url = public_url
        self._obstacle = obstacle
        self._measure = measure
        self._metrics_readers = metrics_readers
        self._probe: asyncio.Future[str | None] | None = None
        self._files = read_files()
        self._pages = Pages(self._files, public_url)

    async def answer(self, request: Request, peer: Address) -> Response:
        if request.method not in ("GET", "HEAD"):
            return text_response(HTTPStatus.METHOD_NOT_ALLOWED, "Use GET.", Allow="GET, HEAD")
        answer = await self._route(request, peer)
        if request.method == "HEAD":
            answer.body = b""
        return answer

    async def _route(self, request: Request, peer: Address) -> Response:
        path = request.path.partition("?")[0]
        last = path.rpartition("/")[2]
        if path == "/metrics":
            if not metrics.may_read(peer, request.headers, self._metrics_readers):
                reason = "Ask directly, from this machine or an address in --metrics-from."
                return text_response(HTTPStatus.FORBIDDEN, reason)
            return response(HTTPStatus.OK, await self._measure(), metrics.CONTENT_TYPE)
        if last == "healthz":
            return text_response(HTTPStatus.OK, "milligan ok")
        if last == "readyz":
            return await self._readiness()
        folder = path.rpartition("/")[0].rpartition("/")[2]
        if folder in self._folders and "." in last:
            return await _made_file(self._folders[folder](last))
        location = locate(path, request.headers, self._public_url)
        if last == "keep":
            return keep.answer(request.headers, location, self._server_id())
        if "/static/" in path:
            if file := self._files.get(path.rpartition("/static/")[2]):
                return file.answer(request.headers)
            return text_response(HTTPStatus.NOT_FOUND, "There is no such file.")
        if path.endswith("/") or LINK.search(path):
            return self._pages.at(location).answer(request.headers)
        if not any(map(str.isalnum, unquote(last))):  # Punctuation that followed a link in a chat.
            return _redirect("./")
        if "." in last or last == "metrics":
            return text_response(HTTPStatus.NOT_FOUND, "There is nothing here.")
        # The page's links are relative, so under a sub-path it needs the closing slash.
        return _redirect(f"./{quote(last, '%')}/")

    async def _readiness(self) -> Response:
        if self._probe is None or self._probe.done():  # Callers at one time share one write.
            self._probe = asyncio.ensure_future(self._obstacle())
        if obstacle := await asyncio.shield(self._probe):
            return text_response(HTTPStatus.SERVICE_UNAVAILABLE, f"milligan {obstacle}")
        return text_response(HTTPStatus.OK, "milligan ready")
