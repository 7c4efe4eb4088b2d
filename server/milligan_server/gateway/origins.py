"""Which web pages may open a WebSocket. A browser names the page's site in `Origin`."""

import logging
import math
import time
from collections.abc import Iterable
from typing import Final
from urllib.parse import urlsplit

from websockets.datastructures import Headers

log = logging.getLogger(__name__)

_USUAL_PORTS: Final = {"http": 80, "https": 443}
_COMPLAINT_SECONDS: Final = 60


class Origins:
    def __init__(self, urls: Iterable[str]) -> None:
        self._allowed = set(map(_site, urls))
        self._complained_at = -math.inf

    def admit(self, request: Headers) -> bool:
        """Whether the request is from no page, a page that is allowed, or the server's own."""
        # A page can set neither header. Behind a proxy, the scheme that it used is not known.
        hosts = ",".join(request.get_all("Host") + request.get_all("X-Forwarded-Host")).split(",")
        own = {_site(f"{scheme}://{host.strip()}") for scheme in _USUAL_PORTS for host in hosts}
        for origin in request.get_all("Origin"):
            if not (site := _site(origin)) or not (site in self._allowed or site in own):
                self._complain(origin, hosts[0])
                return False
        return True

    def _complain(self, origin: str, host: str) -> None:
        if time.monotonic() - self._complained_at >= _COMPLAINT_SECONDS:
            self._complained_at = time.monotonic()
            log.warning(
                "Refused a page of %.100a, which asked for the host %.100a. If that is this "
                "server's own page behind a proxy, set --public-url to its address, or have the "
                "proxy pass the Host header on. To let another site in, use --allow-origin.",
                origin,
                host,
            )


def _site(url: str) -> tuple[str, bytes, int] | None:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme, host, parts.port or _USUAL_PORTS[parts.scheme]
    except (ValueError, KeyError):
        return None
