"""`/keep`: a copy of a browser's token in a cookie, for when its own storage has been erased.

Safari erases what scripts stored after seven days of use without a visit. It spares a cookie that
the site's own server set: https://webkit.org/tracking-prevention/.

Another site's page cannot ask: the request needs a header of ours, and no preflight is granted.
Cookies know no ports, though. Another program on the same host name that gets the browser to ask it
for this path is sent the cookie, and it or a sibling domain can plant one where there is none.
"""

import re
from hashlib import sha256
from http import HTTPStatus
from typing import Final

from websockets.datastructures import Headers
from websockets.http11 import Response

from milligan_server.gateway.location import Location
from milligan_server.gateway.responses import TEXT, empty_response, response, text_response

_TOKEN: Final = "[0-9a-f]{64}"
_LONGEST_COOKIE_SECONDS: Final = 400 * 24 * 60 * 60
_PRIVATE: Final = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}


def answer(headers: Headers, location: Location, server_id: str) -> Response:
    if "Origin" in headers or set(headers.get_all("Sec-Fetch-Site")) - {"same-origin"}:
        return text_response(HTTPStatus.FORBIDDEN, "Only this server's page may ask.", **_PRIVATE)
    name = _cookie_name(location, server_id)
    match headers.get_all("Milligan-Keep"):
        case ["recall"]:
            return _recall(name, headers)
        case ["drop"]:
            return _set(name, "", 0, location)
        case [token] if re.fullmatch(_TOKEN, token):
            return _set(name, token, _LONGEST_COOKIE_SECONDS, location)
    usage = "Send the header Milligan-Keep with a token, recall or drop."
    return text_response(HTTPStatus.BAD_REQUEST, usage, **_PRIVATE)


def _cookie_name(location: Location, server_id: str) -> str:
    """Servers on one host share its cookies. The id parts them where a proxy hides the port."""
    server = sha256(ascii((location.host, server_id)).encode()).hexdigest()[:12]
    return f"{'__Secure-' if location.scheme == 'https' else ''}milligan-{server}"


def _recall(name: str, headers: Headers) -> Response:
    cookies = ";".join(headers.get_all("Cookie"))
    tokens = re.findall(rf"(?:^|;)\s*{name}=({_TOKEN})(?=;|$)", cookies)
    if len(tokens) != 1:  # A second was planted by a neighbour, and nothing tells which is ours.
        return empty_response(HTTPStatus.NO_CONTENT, _PRIVATE)
    return response(HTTPStatus.OK, tokens[0].encode(), TEXT, _PRIVATE)


def _set(name: str, value: str, seconds: int, location: Location) -> Response:
    cookie = f"{name}={value}; Path={location.path}; Max-Age={seconds}; HttpOnly; SameSite=Strict"
    if location.scheme == "https":
        cookie += "; Secure"
    return empty_response(HTTPStatus.NO_CONTENT, _PRIVATE | {"Set-Cookie": cookie})
