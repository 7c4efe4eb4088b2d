"""Every setting of a server, checked once and then frozen."""

import ipaddress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs

from milligan_protocol.vocabulary import Variant
from milligan_server.app.errors import OperatorError

_REDIS_SCHEMES: Final = ("redis", "rediss", "unix", "redis+cluster", "rediss+cluster")
_WEB_SCHEMES: Final = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


def default_data_dir() -> Path:
    return platformdirs.user_data_path("milligan-server", appauthor=False)


def _wrong(name: str, problem: str) -> OperatorError:
    variable = "MILLIGAN_" + name.upper().replace("-", "_")
    return OperatorError(f"--{name} ({variable}) {problem}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class StoreSettings:
    """Where the data is: in the Redis named, or else in a private one in the data directory."""

    redis: str | None = field(default=None, repr=False)
    data_dir: Path = field(default_factory=default_data_dir)

    def __post_init__(self) -> None:
        if self.redis is not None and self.redis.partition("://")[0] not in _REDIS_SCHEMES:
            schemes = ", ".join(f"{scheme}://" for scheme in _REDIS_SCHEMES)
            raise _wrong("redis", f"must begin with one of {schemes}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    store: StoreSettings = field(default_factory=StoreSettings)
    host: str = "127.0.0.1"
    port: int = 8765
    password: str | None = field(default=None, repr=False)
    public_url: str | None = None
    trusted_proxies: str = ""
    rate_limit: bool = True
    time_zone: str = "UTC"
    daily_variant: Variant = Variant.MISS_MILLIGAN
    deal_pool: int = 4
    room_idle: int = 3600
    keep_races_days: int = 90
    keep_races_mib: int = 256
    exit_when_idle: int = 0

    def __post_init__(self) -> None:
        ranges = {
            "port": (self.port, 0, 65535),
            "deal-pool": (self.deal_pool, 0, 10_000),
            "room-idle": (self.room_idle, 5, 30 * 86400),
            "keep-races-days": (self.keep_races_days, 2, 36500),
            "keep-races-mib": (self.keep_races_mib, 1, 2**24),
            "exit-when-idle": (self.exit_when_idle, 0, 365 * 86400),
        }
        for name, (value, least, most) in ranges.items():
            if not least <= value <= most:
                raise _wrong(name, f"must be from {least} to {most}, not {value}")
        if self.password is not None and not 1 <= len(self.password) <= 256:
            raise _wrong("password", "must be 1 to 256 characters long")
        self.zone()
        self.proxy_networks()
        self.invitation_base()

    def zone(self) -> tzinfo:
        try:
            return UTC if self.time_zone == "UTC" else ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError):
            problem = f"must name a zone such as Europe/Lisbon, not {self.time_zone!r}"
            raise _wrong("time-zone", problem) from None

    def proxy_networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        names = self.trusted_proxies.replace(",", " ").split()
        try:
            return [ipaddress.ip_network(name, strict=False) for name in names]
        except ValueError as error:
            raise _wrong("trusted-proxies", f"must list addresses or networks: {error}") from None

    def invitation_base(self) -> str | None:
        """The public address as a browser would open it, with no closing slash."""
        if self.public_url is None:
            return None
        try:
            parts = urlsplit(self.public_url.strip())
            plain = not (parts.query or parts.fragment or parts.username) and parts.port != 0
            if parts.hostname and plain:
                return f"{_WEB_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/')}"
        except (ValueError, KeyError):
            pass
        raise _wrong("public-url", "must be an address such as https://example.org/solitaire")
