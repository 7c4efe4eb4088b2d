"""Servers' addresses, as people type and paste them."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Final, Self
from urllib.parse import quote, urlsplit

from milligan_client.errors import BadAddress
from milligan_protocol.text import printable

DEFAULT_PORT: Final = 8765

_USES_TLS: Final = {"http": False, "ws": False, "https": True, "wss": True}
_HOST_NAME: Final = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?")
_HOME_SUFFIXES: Final = (".local", ".lan", ".home.arpa", ".localhost")


@dataclass(frozen=True)
class Address:
    """Where a server is. `str(address)` is its web address, and parses back to the same."""

    host: str
    port: int
    tls: bool = False
    path: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read an address. Without a scheme, a bare domain or port 443 means TLS."""
        try:
            return cls._parse(text.strip())
        except ValueError:
            raise BadAddress(
                f"'{printable(text.strip())}' is not a server's address, "
                "such as example.org, host:8765 or https://example.org/milligan."
            ) from None

    @classmethod
    def _parse(cls, text: str) -> Self:
        if text.count(":") > 1 and _ip_address(text):
            text = f"[{text}]"
        parts = urlsplit(text if "://" in text else f"//{text}")
        host = parts.hostname or ""
        if not _ip_address(host):
            host = host.encode("idna").decode()
            if not _HOST_NAME.fullmatch(host):
                raise ValueError(host)
        if parts.scheme not in ("", *_USES_TLS) or "@" in parts.netloc or parts.port == 0:
            raise ValueError(text)
        if parts.scheme:
            tls = _USES_TLS[parts.scheme]
            port = parts.port or (443 if tls else 80)
        else:
            port = parts.port or (DEFAULT_PORT if _has_no_certificate(host) else 443)
            tls = port == 443
        return cls(host, port, tls, quote(parts.path.rstrip("/"), safe="/%"))

    @property
    def is_loopback(self) -> bool:
        ip = _ip_address(self.host)
        return ip.is_loopback or ip.is_unspecified if ip else self.host == "localhost"

    @property
    def is_on_home_network(self) -> bool:
        ip = _ip_address(self.host)
        return not ip.is_global if ip else _has_no_certificate(self.host)

    @property
    def websocket_url(self) -> str:
        # Without the last slash, proxies redirect a sub-path.
        return f"ws{str(self).removeprefix('http')}/"

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == (443 if self.tls else 80) else f":{self.port}"
        return f"{'https' if self.tls else 'http'}://{host}{port}{self.path}"


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _has_no_certificate(host: str) -> bool:
    return bool(_ip_address(host)) or "." not in host or host.endswith(_HOME_SUFFIXES)
