"""How much one connection, and one address, may ask of this process."""

import ipaddress
import math
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Final

from milligan_protocol.vocabulary import ErrorCode
from milligan_server.race.refusal import Refusal
from milligan_server.service.peer import Budget

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


@dataclass(frozen=True, slots=True)
class Rate:
    burst: float
    each_second: float
    complaint: str


HELLO_SECONDS: Final = 10.0
THROTTLE_SECONDS: Final = 0.5
MALFORMED_FRAMES: Final = 20
CONNECTIONS_FOR_AN_ADDRESS: Final = 512
MESSAGES: Final = Rate(400, 100, "You are sending messages too fast")
RATES: Final = {
    Budget.NEW_DEALS: Rate(200, 1, "Too many new deals have been asked for from your address"),
    Budget.WRONG_CODES: Rate(200, 0.5, "Too many wrong room codes have come from your address"),
    Budget.WRONG_PASSWORDS: Rate(100, 0.1, "Too many wrong passwords have come from your address"),
    Budget.ANALYSES: Rate(64, 0.05, "Too many analyses have been asked for from your address"),
    Budget.WORK: Rate(4000, 100, "Too many heavy requests have come from your address"),
}


class Bucket:
    """A token bucket that can go into debt, since some costs are only known afterwards."""

    __slots__ = ("_filled_at", "_rate", "tokens")

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._filled_at = monotonic()
        self.tokens = rate.burst

    def refill(self) -> float:
        now, rate = monotonic(), self._rate
        self.tokens = min(rate.burst, self.tokens + (now - self._filled_at) * rate.each_second)
        self._filled_at = now
        return self.tokens

    def is_full(self) -> bool:
        return self.refill() >= self._rate.burst

    def refusal(self) -> Refusal | None:
        if self.refill() >= 1:
            return None
        seconds = (1 - self.tokens) / self._rate.each_second
        message = f"{self._rate.complaint}; try again in {math.ceil(seconds)} s."
        return Refusal(ErrorCode.RATE_LIMITED, message, retry_ms=math.ceil(1000 * seconds))


class Allowance:
    """What one address has left."""

    __slots__ = ("_buckets", "connections")

    def __init__(self) -> None:
        self.connections = 0
        self._buckets: dict[Budget, Bucket] = {}

    def bucket(self, budget: Budget) -> Bucket:
        if budget not in self._buckets:
            self._buckets[budget] = Bucket(RATES[budget])
        return self._buckets[budget]

    def is_unused(self) -> bool:
        return not self.connections and all(bucket.is_full() for bucket in self._buckets.values())


class Allowances:
    def __init__(self) -> None:
        self._by_origin: dict[Address | Network, Allowance] = {}

    def of(self, address: Address) -> Allowance:
        # One IPv6 subscriber has a whole /64 to pick addresses from.
        origin = (
            address
            if address.version == 4
            else ipaddress.IPv6Network((int(address), 64), strict=False)
        )
        return self._by_origin.setdefault(origin, Allowance())

    def forget_unused(self) -> None:
        self._by_origin = {
            origin: left for origin, left in self._by_origin.items() if not left.is_unused()
        }


def parse_address(text: str) -> Address | None:
    """An address as sockets and proxies write it, with or without a port."""
    host = text.strip()
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_trusted(address: Address, proxies: Sequence[Network]) -> bool:
    return any(address in network for network in proxies)


def client_address(
    peer: Address, forwarded_for: Sequence[str], proxies: Sequence[Network]
) -> Address:
    """The nearest hop that is not a trusted proxy. Anything further left is the client's claim."""
    hops = [hop for header in forwarded_for for hop in header.split(",")]
    address = peer
    while hops and is_trusted(address, proxies) and (hop := parse_address(hops.pop())):
        address = hop
    return address
