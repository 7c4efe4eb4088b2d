"""Every setting of a server, checked once and then frozen."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import platformdirs

from milligan_protocol.vocabulary import Variant
from milligan_server.app.flags import Flag, check_ranges, flags_of, wrong
from milligan_server.app.logs import LogFormat, LogLevel

if TYPE_CHECKING:
    from milligan_server.features.announce import Destination

LONGEST_ROOM_IDLE: Final = 30 * 86400

_Networks = list[ipaddress.IPv4Network | ipaddress.IPv6Network]

_DAYS: Final = range(36501)
_REDIS_SCHEMES: Final = ("redis", "rediss", "unix", "redis+cluster", "rediss+cluster")
_DATABASE: Final = re.compile(r"(/[0-9]*)?")
_WEB_SCHEMES: Final = {"http": "http", "ws": "http", "https": "https", "wss": "https"}


def default_data_dir() -> Path:
    return platformdirs.user_data_path("milligan-server", appauthor=False)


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

    redis: Annotated[
        str | None, Flag("Use this Redis instead of running a private one.", "URL")
    ] = field(default=None, repr=False)
    data_dir: Annotated[
        Path, Flag("Where the private Redis's files go; the user's data folder by default.", "DIR")
    ] = field(default_factory=default_data_dir)
    backup_dir: Annotated[
        Path | None, Flag("Where the daily backups go; in the data directory by default.", "DIR")
    ] = None
    replicas: Annotated[
        int | None, Flag("Wait for this many replicas, not for all that there are.", "N", range(17))
    ] = None
    accept_data_loss: Annotated[
        bool, Flag("Start on a Redis that can lose data, or on what is left of a damaged store.")
    ] = False

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.redis is not None:
            _check_redis_address(self.redis)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    store: StoreSettings = field(default_factory=StoreSettings)
    host: Annotated[str, Flag("The address to listen on.", "HOST")] = "127.0.0.1"
    port: Annotated[int, Flag("The port; 0 picks a free one.", "PORT", range(65536))] = 8765
    password: Annotated[str | None, Flag("Admit only those who know this.", "TEXT")] = field(
        default=None, repr=False
    )
    members_only: Annotated[bool, Flag("Admit only those who have used an invitation.")] = False
    contact: Annotated[str | None, Flag("Whom a stranger asks for an invitation.", "TEXT")] = None
    public_play: Annotated[bool, Flag("Offer no quick matches, and list no rooms.")] = True
    talk: Annotated[bool, Flag("Allow no talk or reactions.")] = True
    announce: Annotated[
        tuple[str, ...], Flag("Post podiums and final tables to this chat; repeatable.", "URL")
    ] = field(default=(), repr=False)
    public_url: Annotated[str | None, Flag("The address to put in invitations.", "URL")] = None
    allow_origin: Annotated[
        tuple[str, ...], Flag("Let this site's pages connect too, or * for any; repeatable.", "URL")
    ] = ()
    trusted_proxies: Annotated[
        str, Flag("Addresses whose X-Forwarded-For is believed.", "LIST")
    ] = ""
    metrics_from: Annotated[str, Flag("Other addresses that may read /metrics.", "LIST")] = ""
    rate_limit: Annotated[bool, Flag("Lift the rate and per-address limits.")] = True
    time_zone: Annotated[str, Flag("Where the daily's midnight is.", "ZONE")] = "UTC"
    daily_variant: Annotated[Variant, Flag("The daily for players who name no variant.")] = (
        Variant.MISS_MILLIGAN
    )
    deal_pool: Annotated[
        int, Flag("Proven deals kept for each variant and grade.", "N", range(10_001))
    ] = 4
    room_idle: Annotated[
        int, Flag("How long an empty room is kept.", "SECONDS", range(5, LONGEST_ROOM_IDLE + 1))
    ] = 3600
    keep_races_days: Annotated[
        int | None, Flag("Delete race files that are older than this.", "N", _DAYS[2:])
    ] = None
    keep_races_mib: Annotated[
        int, Flag("The most that race files take, compressed.", "N", range(1, 2**24 + 1))
    ] = 256
    forget_after_days: Annotated[
        int, Flag("Forget players who have not been seen for this long.", "N", _DAYS)
    ] = 0
    exit_when_idle: Annotated[
        int, Flag("Stop after this long with nobody connected.", "SECONDS", range(365 * 86400 + 1))
    ] = 0
    log_format: Annotated[LogFormat, Flag("For people or for machines.")] = LogFormat.TEXT
    log_level: Annotated[LogLevel, Flag("The least to log.")] = LogLevel.INFO

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From the fields of both this class and `StoreSettings`."""
        store = StoreSettings(**{f: values[f] for f in values.keys() & flags_of(StoreSettings)})
        return cls(store=store, **{f: values[f] for f in values.keys() - flags_of(StoreSettings)})

    def __post_init__(self) -> None:
        check_ranges(self)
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
        self.metrics_networks()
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

    def proxy_networks(self) -> _Networks:
        return _networks("trusted-proxies", self.trusted_proxies)

    def metrics_networks(self) -> _Networks:
        return _networks("metrics-from", self.metrics_from)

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

    def allowed_origins(self) -> list[str] | None:
        """The sites whose pages may connect, besides the server's own. `None` is every site."""
        names = " ".join(self.allow_origin).replace(",", " ").split()
        if "*" in names:
            return None
        if any("*" in name for name in names):
            raise wrong("allow-origin", "must name each site in full, or be * alone")
        allowed = [_web_address("allow-origin", name) for name in names]
        return [*allowed, public] if (public := self.invitation_base()) else allowed


FLAGS: Final = {**flags_of(StoreSettings), **flags_of(Settings)}


def _networks(flag: str, text: str) -> _Networks:
    try:
        return [ipaddress.ip_network(name, strict=False) for name in text.replace(",", " ").split()]
    except ValueError as error:
        raise wrong(flag, f"must list addresses or networks: {error}") from None


def _web_address(flag: str, text: str) -> str:
    try:
        parts = urlsplit(address := text.strip())
        plain = not (parts.query or parts.fragment or "@" in parts.netloc) and parts.port != 0
        if parts.hostname and plain and address.isprintable() and " " not in address:
            return f"{_WEB_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/')}"
    except (ValueError, KeyError):
        pass
    raise wrong(flag, "must be an address such as https://example.org")
