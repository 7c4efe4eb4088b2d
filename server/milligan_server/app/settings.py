"""Every setting of a server, checked once and then frozen."""

import ipaddress
import re
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Final
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs

from milligan_protocol.vocabulary import Variant
from milligan_server.app.errors import OperatorError

if TYPE_CHECKING:
    from milligan_server.features.announce import Destination

PREFIX: Final = "MILLIGAN_"
RANGES: Final = {
    "port": range(65536),
    "deal-pool": range(10_001),
    "room-idle": range(5, 30 * 86400 + 1),
    "keep-races-days": range(2, 36501),
    "keep-races-mib": range(1, 2**24 + 1),
    "forget-after-days": range(36501),
    "exit-when-idle": range(365 * 86400 + 1),
}

_MOST_REPLICAS: Final = 16
_REDIS_SCHEMES: Final = ("redis", "rediss", "unix", "redis+cluster", "rediss+cluster")
_DATABASE: Final = re.compile(r"(/[0-9]*)?")
_WEB_SCHEMES: Final = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


def default_data_dir() -> Path:
    return platformdirs.user_data_path("milligan-server", appauthor=False)


def variable_for(flag: str) -> str:
    return PREFIX + flag.upper().replace("-", "_")


def wrong(flag: str, problem: str) -> OperatorError:
    return OperatorError(f"--{flag} ({variable_for(flag)}) {problem}.")


def _check_redis_address(address: str) -> None:
    """No message repeats any of the address: a wrong one may have its password anywhere."""
    scheme, separator, _ = address.partition("://")
    if scheme not in _REDIS_SCHEMES or not separator:
        schemes = ", ".join(f"{scheme}://" for scheme in _REDIS_SCHEMES)
        raise wrong("redis", f"must begin with one of {schemes}")
    try:
        parts = urlsplit(address)
        if scheme == "unix":
            fits = bool(parts.path) and not parts.hostname
        else:
            fits = bool(parts.hostname and _DATABASE.fullmatch(parts.path)) and parts.port != 0
    except ValueError:
        fits = False
    if not fits or parts.fragment or " " in (parts.hostname or ""):
        shape = "unix:///PATH" if scheme == "unix" else f"{scheme}://[:PASSWORD@]HOST[:PORT][/DB]"
        raise wrong("redis", f"must look like {shape}, with any / ? # in a password %-encoded")


@dataclass(frozen=True, slots=True, kw_only=True)
class StoreSettings:
    """Where the data is: in the Redis named, or else in a private one in the data directory."""

    redis: str | None = field(default=None, repr=False)
    data_dir: Path = field(default_factory=default_data_dir)
    replicas: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.replicas <= _MOST_REPLICAS:
            raise wrong("replicas", f"must be from 0 to {_MOST_REPLICAS}, not {self.replicas}")
        if self.redis is not None:
            _check_redis_address(self.redis)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    store: StoreSettings = field(default_factory=StoreSettings)
    host: str = "127.0.0.1"
    port: int = 8765
    password: str | None = field(default=None, repr=False)
    members_only: bool = False
    contact: str | None = None
    public_play: bool = True
    talk: bool = True
    announce: tuple[str, ...] = field(default=(), repr=False)
    public_url: str | None = None
    allow_origin: tuple[str, ...] = ()
    trusted_proxies: str = ""
    rate_limit: bool = True
    time_zone: str = "UTC"
    daily_variant: Variant = Variant.MISS_MILLIGAN
    deal_pool: int = 4
    room_idle: int = 3600
    keep_races_days: int = 90
    keep_races_mib: int = 256
    forget_after_days: int = 0
    exit_when_idle: int = 0

    def __post_init__(self) -> None:
        for flag, allowed in RANGES.items():
            if (value := getattr(self, flag.replace("-", "_"))) not in allowed:
                raise wrong(flag, f"must be from {allowed[0]} to {allowed[-1]}, not {value}")
        if self.password is not None and not 1 <= len(self.password) <= 256:
            raise wrong("password", "must be 1 to 256 characters long")
        if self.contact is not None and not (
            self.contact.isprintable() and len(self.contact) <= 100
        ):
            raise wrong("contact", "must be up to 100 printable characters")
        if " " in self.host or not self.host.isprintable():
            raise wrong("host", f"must be one name or address, not {self.host!r}")
        self.zone()
        self.proxy_networks()
        self.invitation_base()
        self.allowed_origins()
        if self.announce:
            self.destinations()

    def zone(self) -> tzinfo:
        try:
            return UTC if self.time_zone == "UTC" else ZoneInfo(self.time_zone)
        except (KeyError, ValueError, OSError):
            problem = f"must name a zone such as Europe/Lisbon, not {self.time_zone!r}"
            raise wrong("time-zone", problem) from None

    def proxy_networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        names = self.trusted_proxies.replace(",", " ").split()
        try:
            return [ipaddress.ip_network(name, strict=False) for name in names]
        except ValueError as error:
            raise wrong("trusted-proxies", f"must list addresses or networks: {error}") from None

    def invitation_base(self) -> str | None:
        """The public address as a browser would open it, with no closing slash."""
        return None if self.public_url is None else _web_address("public-url", self.public_url)

    def address(self) -> str:
        """For links that the server writes itself. Without `public_url` it is only a guess."""
        host = "localhost" if self.host in ("", "::", "0.0.0.0") else self.host
        return (
            self.invitation_base() or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        )

    def destinations(self) -> list["Destination"]:
        from milligan_server.features.announce import Destination

        try:
            return [Destination(url) for url in dict.fromkeys(self.announce)]
        except ImportError:
            raise wrong(
                "announce", "needs an extra: pip install '.[announce]' in the clone"
            ) from None
        except ValueError:
            problem = "must be a URL that Apprise knows, such as discord://ID/TOKEN or json://HOST"
            raise wrong("announce", problem) from None

    def allowed_origins(self) -> list[str]:
        """The other sites whose pages may connect. With none, every site's may."""
        if any("*" in name for name in self.allow_origin):
            raise wrong("allow-origin", "must name each site in full, with no *")
        allowed = [_web_address("allow-origin", name) for name in self.allow_origin]
        public = self.invitation_base()
        return [*allowed, public] if allowed and public else allowed


def _web_address(flag: str, text: str) -> str:
    try:
        parts = urlsplit(address := text.strip())
        plain = not (parts.query or parts.fragment or "@" in parts.netloc) and parts.port != 0
        if parts.hostname and plain and address.isprintable() and " " not in address:
            return f"{_WEB_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/')}"
    except (ValueError, KeyError):
        pass
    raise wrong(flag, "must be an address such as https://example.org")
