"""Which web pages may open a WebSocket. A browser names the page's site in `Origin`."""

from collections.abc import Iterable
from typing import Final
from urllib.parse import urlsplit

from websockets.datastructures import Headers

_USUAL_PORTS: Final = {"http": 80, "https": 443}


class Origins:
    def __init__(self, urls: Iterable[str]) -> None:
        self._allowed = set(map(_site, urls))

    def admit(self, request: Headers) -> bool:
        """Whether the request is from no page, a page that is allowed, or the server's own."""
        hosts = request.get_all("Host")
        # Behind a proxy, the scheme that the browser used is not known.
        own = {_site(f"{scheme}://{host}") for scheme in _USUAL_PORTS for host in hosts}
        sites = map(_site, request.get_all("Origin"))
        return all(site and (site in self._allowed or site in own) for site in sites)


def _site(url: str) -> tuple[str, bytes, int] | None:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme, host, parts.port or _USUAL_PORTS[parts.scheme]
    except (ValueError, KeyError):
        return None
