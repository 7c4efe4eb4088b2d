"""One HTTP request, as a browser on the outside would make it."""

import asyncio
import http.client
import ssl
from contextlib import closing
from typing import Final, NamedTuple
from urllib.parse import quote, urlsplit

PATIENCE_SECONDS: Final = 10.0
FAILURES: Final = (OSError, http.client.HTTPException, UnicodeError)

_LONGEST_BODY: Final = 64 * 1024


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Browsers do not ask that much.
    return context


async def get(url: str) -> Answer:
    """It follows no redirect and uses no proxy of this machine's."""
    return await asyncio.to_thread(_get, url)


def _get(url: str) -> Answer:
    parts = urlsplit(url)
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=PATIENCE_SECONDS, context=tls_context())
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=PATIENCE_SECONDS)
    )
    with closing(connection):
        connection.request("GET", quote(parts.path, "/%"))
        with connection.getresponse() as response:
            text = response.read(_LONGEST_BODY).decode(errors="replace")
            return Answer(response.status, response.headers, text)
