"""The browser client's files: read and compressed once, and sent again only when changed."""

import gzip
import re
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from http import HTTPStatus
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from typing import Final

from websockets.datastructures import Headers
from websockets.http11 import Response

from milligan_server.gateway.responses import empty_response, response

_ENTITY_TAG: Final = re.compile(r'"[^"]*"|\*')
_TAKES_GZIP: Final = re.compile(r"(^|,)\s*gzip\s*(,|$|;\s*q=0*\.?0*[1-9])", re.IGNORECASE)
_CONTENT_TYPES: Final = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".jpg": "image/jpeg",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
_COMPRESSED_ALREADY: Final = {"image/jpeg", "image/png"}


class File:
    def __init__(self, body: bytes, content_type: str) -> None:
        self.body = body
        self.content_type = content_type
        self._digest = sha256(body).hexdigest()[:16]

    def answer(self, request: Headers) -> Response:
        accepted = ",".join(request.get_all("Accept-Encoding"))
        packed = self.content_type not in _COMPRESSED_ALREADY and _TAKES_GZIP.search(accepted)
        tag = f'"{self._digest}{"-gzip" if packed else ""}"'
        headers = {"ETag": tag, "Vary": "Accept-Encoding"}
        # A tag's `W/` is skipped: a proxy that compresses adds it, and a weak match is enough.
        cached = _ENTITY_TAG.findall(",".join(request.get_all("If-None-Match")))
        if tag in cached or "*" in cached:
            return empty_response(HTTPStatus.NOT_MODIFIED, headers)
        if packed:
            headers["Content-Encoding"] = "gzip"
        body = self._packed if packed else self.body
        return response(HTTPStatus.OK, body, self.content_type, headers)

    @cached_property
    def _packed(self) -> bytes:
        return gzip.compress(self.body, mtime=0)


def read_files() -> dict[str, File]:
    """Each by its path under `static/`."""
    return dict(_walk(resources.files("milligan_web") / "static", ""))


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, File]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif content_type := _CONTENT_TYPES.get(PurePosixPath(entry.name).suffix):
            yield prefix + entry.name, File(entry.read_bytes(), content_type)
