"""Opening a WebSocket to one address and no other, or saying in a sentence why not."""

import logging
import os
import socket
import ssl
import urllib.request
from typing import Any, Final

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import (
    InvalidProxy,
    InvalidProxyStatus,
    InvalidStatus,
    WebSocketException,
)

from milligan_client.address import Address
from milligan_client.errors import Unreachable
from milligan_protocol import limits
from milligan_protocol.codec import SERVER_HEADER
from milligan_protocol.text import printable

OPEN_SECONDS: Final = 10
_KEEPALIVE_SECONDS: Final = 5

# At debug level websockets logs whole frames, and a greeting holds the token and password.
_frame_log: Final = logging.getLogger("milligan_client.frames")
_frame_log.setLevel(logging.CRITICAL)


async def dial(address: Address, tls: ssl.SSLContext | None) -> ClientConnection:
    """A token goes only to the address that it belongs to, so a redirect is a failure."""
    opened: list[ClientConnection] = []

    def create_connection(*arguments: Any, **options: Any) -> ClientConnection:
        opened.append(ClientConnection(*arguments, **options))
        return opened[-1]

    proxy = _proxy_for(address)
    options: dict[str, Any] = {"create_connection": create_connection}
    if proxy is None:  # Given these, websockets does not even connect to another host.
        options |= {"host": address.host, "port": address.port}
    failure: Exception | None = None
    try:
        websocket = await connect(
            address.websocket_url,
            ssl=(tls or ssl.create_default_context()) if address.tls else None,
            proxy=proxy,
            compression=None,
            max_size=limits.RACE_FILE_BYTES + 1024,
            open_timeout=OPEN_SECONDS,
            ping_interval=_KEEPALIVE_SECONDS,
            ping_timeout=2 * _KEEPALIVE_SECONDS,
            close_timeout=1,
            logger=_frame_log,
            **options,
        )
    except (OSError, EOFError, ImportError, ValueError, WebSocketException) as error:
        failure = error
    else:
        if len(opened) == 1:
            return websocket
        websocket.transport.abort()

    response = opened[0].response if opened else None
    if response and (places := response.headers.get_all("Location")):
        cause = f"it redirects to {places[0]}; use that address if you trust it"
    elif proxy and not opened:
        cause = _proxy_cause(failure, proxy)
    else:
        cause = _cause(failure, tls=address.tls)
    raise Unreachable(f"Cannot reach {address}: {printable(cause)}.") from failure


def server_id(websocket: ClientConnection) -> str | None:
    """Who the server says it is. Anybody can say so."""
    ids = websocket.response.headers.get_all(SERVER_HEADER) if websocket.response else []
    return ids[0] if ids else None


async def server_id_at(address: Address) -> str | None:
    """Ask without a greeting, so that nothing of the player's is sent."""
    async with await dial(address, None) as websocket:
        return server_id(websocket)


def _proxy_for(address: Address) -> str | None:
    """The proxy that websockets would choose, read as curl reads it: no scheme means HTTP."""
    if address.is_loopback or address.is_on_home_network:
        return None
    if urllib.request.proxy_bypass(f"{address.host}:{address.port}"):
        return None
    proxies = urllib.request.getproxies()
    for kind in ("wss", "socks", "https") if address.tls else ("ws", "socks", "https", "http"):
        if proxy := proxies.get(kind, "").strip():
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            return proxy.replace("http://", "socks5h://", 1) if kind == "socks" else proxy
    return None


def _proxy_cause(error: Exception | None, proxy: str) -> str:
    match error:
        case InvalidProxy(msg=problem):
            cause = f"its address is not valid ({problem})"
        case ValueError():
            cause = "its address is not valid"
        case InvalidProxyStatus(response=response):
            cause = f"it answered HTTP {response.status_code} {response.reason_phrase}"
        case OSError() | ImportError():
            cause = _cause(error, tls=proxy.startswith("https://"))
        case _:
            cause = "what answers there is not a proxy"
    without_password = proxy.partition("://")[2].rpartition("@")[2]
    return f"the proxy {without_password} in your settings failed, as {cause}"


def _cause(error: Exception | None, *, tls: bool) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"its TLS certificate is not trusted ({error.verify_message.rstrip('.')})"
        case ssl.SSLError() | ConnectionResetError() if tls:
            return (
                "the TLS handshake failed; if it is a plain server, write its address with http://"
            )
        case socket.gaierror():
            return "no host of that name was found"
        case TimeoutError():
            return "it did not answer in time"
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
        case InvalidStatus(response=response):
            return f"it answered HTTP {response.status_code} {response.reason_phrase}"
        case OSError() if str(error).startswith("Multiple exceptions"):
            return "none of its addresses took the connection"
        case ImportError():
            return str(error)
    return "what answers there is not a Milligan server"
