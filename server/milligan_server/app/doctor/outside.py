"""Checks of the public address, by the way that players come."""

import asyncio
import contextlib
import json
import ssl
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.typing import Origin, Subprotocol

from milligan_protocol import codec
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.app.doctor import fetching
from milligan_server.app.doctor.inside import CLOCK_SECONDS, SET_THE_CLOCK
from milligan_server.app.doctor.report import Report
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings


async def check_public_url(url: str, settings: Settings, report: Report) -> None:
    page = None
    with report.on("Page", f"{url}/ is served, and its server is ready"):
        page = await _page(url)
        ready = await _get(f"{url}/readyz")
        if ready.status != HTTPStatus.OK:
            report.problem(
                f"{url}/readyz answers {ready.status} ({ready.text[:60].strip()}); "
                "see the server's log, and that it has the Redis that is checked here."
            )
    if page is None:
        return
    with report.on("WebSocket", "a request gets its answer"):
        await _check_websocket(url)
    # The server itself speaks no TLS, and sends neither header.
    if url.startswith("https:") or "Server" in page.headers or "Via" in page.headers:
        with report.on("Proxy", "it keeps /metrics private"):
            await _check_proxy(url, page, settings, report)


async def _get(url: str) -> fetching.Answer:
    try:
        return await fetching.get(url)
    except ssl.SSLCertVerificationError as error:
        raise OperatorError(
            f"The certificate of {url} is not trusted ({error.verify_message}); renew it, or see "
            "the proxy's log. Name a private CA in SSL_CERT_FILE."
        ) from None
    except fetching.FAILURES as error:
        raise OperatorError(
            f"There is no answer from {url} ({error}); check that the name points to this server, "
            "that the port is open, and that the proxy and the server are running."
        ) from None


async def _page(url: str) -> fetching.Answer:
    page = await _get(f"{url}/")
    if place := page.headers["Location"]:
        raise OperatorError(f"{url}/ redirects to {place}; put the final address in --public-url.")
    if page.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise OperatorError(
            f"{url}/ answers {page.status}; start the server, and give the proxy its port."
        )
    if page.status != HTTPStatus.OK or "milligan" not in page.text.lower():
        raise OperatorError(
            f"{url}/ answers {page.status}, and not with Milligan's page; "
            "have the proxy pass this path on to the server."
        )
    return page


async def _check_websocket(url: str) -> None:
    """A `ping` before any `hello` needs no password, and its refusal proves both directions."""
    parts = urlsplit(url)
    try:
        async with (
            asyncio.timeout(fetching.PATIENCE_SECONDS),
            connect(
                f"ws{url.removeprefix('http')}/",
                origin=Origin(f"{parts.scheme}://{parts.netloc.encode('idna').decode()}"),
                subprotocols=[Subprotocol(codec.JSON_SUBPROTOCOL)],
                ssl=fetching.tls_context() if parts.scheme == "https" else None,
                proxy=None,
            ) as socket,
        ):
            await socket.send(json.dumps({"t": "ping"}))
            answer = await socket.recv()
    except (OSError, WebSocketException) as error:
        if isinstance(error, InvalidStatus) and error.response.status_code == HTTPStatus.FORBIDDEN:
            cure = "give the server this --public-url, or add it with --allow-origin"
        else:
            cure = "have the proxy use HTTP/1.1 and pass the Upgrade and Connection headers on"
        raise OperatorError(f"It failed ({str(error) or 'no answer'}); {cure}.") from None
    if not isinstance(answer, str) or ErrorCode.HELLO_FIRST not in answer:
        raise OperatorError(
            "The answer is not Milligan's JSON; have the proxy pass Sec-WebSocket-Protocol on."
        )


async def _check_proxy(url: str, page: fetching.Answer, settings: Settings, report: Report) -> None:
    if "milligan_connections" in (await _get(f"{url}/metrics")).text:
        report.problem(
            f"Anyone can read {url}/metrics; have the proxy refuse that path, "
            "or set X-Forwarded-For."
        )
    if not settings.proxy_networks():
        report.note("Unless the server has it in --trusted-proxies, all players share one limit.")
    with contextlib.suppress(ValueError):
        ahead = parsedate_to_datetime(page.headers["Date"]).timestamp() - time.time()
        if abs(ahead) > CLOCK_SECONDS + 2 * fetching.PATIENCE_SECONDS:
            report.problem(f"Its clock is {ahead:+.0f} s from this machine's; {SET_THE_CLOCK}.")
