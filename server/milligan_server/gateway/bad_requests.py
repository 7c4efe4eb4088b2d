"""Answers to the HTTP requests that websockets will not parse, such as any with a body."""

import re
from http import HTTPStatus
from typing import Final

from websockets.exceptions import RequestLineTooLong, SecurityError

from milligan_server.gateway.responses import text_response

START_BYTES: Final = 16
_TLS_HANDSHAKE: Final = b"\x16\x03"
_METHOD: Final = re.compile(rb"([A-Z]+) [/*h]")


def refusal(start: bytes, fault: Exception | None) -> bytes:
    """The answer to a request that begins with `start`. With no `fault`, it was only too long."""
    if start.startswith(_TLS_HANDSHAKE):  # It is not a request, and HTTP means nothing to it.
        return b""
    method = found[1] if (found := _METHOD.match(start)) else None
    if isinstance(fault, RequestLineTooLong):
        response = text_response(HTTPStatus.REQUEST_URI_TOO_LONG, "The address is too long.")
    elif fault is None or isinstance(fault, SecurityError):
        status = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE
        response = text_response(status, "The headers are too long.")
    elif method not in (None, b"GET", b"HEAD"):
        response = text_response(HTTPStatus.METHOD_NOT_ALLOWED, "Use GET.", Allow="GET, HEAD")
    else:
        response = text_response(HTTPStatus.BAD_REQUEST, "Send an HTTP/1.1 GET with no body.")
    if method == b"HEAD":
        response.body = b""
    return response.serialize()
