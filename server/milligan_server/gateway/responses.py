"""HTTP responses, and the headers that every one of them carries."""

from collections.abc import Mapping
from email.utils import formatdate
from http import HTTPStatus
from typing import Final

from websockets.datastructures import Headers
from websockets.http11 import Response

_ALWAYS: Final = {
    "Connection": "close",
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
}
TEXT: Final = "text/plain; charset=utf-8"


def empty_response(status: HTTPStatus, headers: Mapping[str, str]) -> Response:
    dated = {"Date": formatdate(usegmt=True), **_ALWAYS, **headers}
    return Response(status.value, status.phrase, Headers(dated))


def response(
    status: HTTPStatus, body: bytes, content_type: str, headers: Mapping[str, str] | None = None
) -> Response:
    described = {"Content-Type": content_type, "Content-Length": str(len(body))}
    answer = empty_response(status, {**described, **(headers or {})})
    answer.body = body
    return answer


def text_response(status: HTTPStatus, text: str, **headers: str) -> Response:
    return response(status, f"{text}\n".encode(), TEXT, headers)
