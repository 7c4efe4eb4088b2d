"""How much one connection, and one address, may ask of this process."""

import ipaddress
from collections.abc import Sequence
from typing import Final

from milligan_server.gateway.buckets import Bucket, Rate
from milligan_server.gateway.sharing import FRAMES_FOR_A_UNIT_OF_WORK, Contest, Share
from milligan_server.live.peer import Budget

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


HELLO_SECONDS: Final = 10.0
THROTTLE_SECONDS: Final = 0.5
MALFORMED_FRAMES: Final = 20
CONNECTIONS_FOR_AN_ADDRESS: Final = 512
# This counts plain HTTP too: a browser opens six connections to load the page.
SOCKETS_FOR_AN_ADDRESS: Final = 2560
MESSAGES: Final = Rate(400, 100, "You are sending messages too fast")
# Each has room for a school of 300 behind one address.
RATES: Final = {
    Budget.NEW_DEALS: Rate(900, 3, "Too many new deals have been asked for from your address"),
    Budget.WRONG_CODES: Rate(400, 0.5, "Too many wrong room codes have come from your address"),
    Budget.WRONG_PASSWORDS: Rate(400, 0.1, "Too many wrong passwords have come from your address"),
    Budget.WRONG_SECRETS: Rate(100, 0.1, "Too many wrong codes have come from your address"),
    Budget.ANALYSES: Rate(300, 0.05, "Too many analyses have been asked for from your address"),
    Budget.BOT_RUNS: Rate(2400, 5, "Too many bots have been asked for from your address"),
    Budget.RUNS: Rate(10_000, 10_000 / 86_400, "Your address has added too many results today"),
    Budget.WORK: Rate(20_000, 200, "Too many heavy requests have come from your address"),
}
_ALSO_DRAWS_ON: Final = {Budget.NEW_DEALS: Budget.RUNS}


class Allowance:
    """What one address has left."""

    __slots__ = ("_buckets", "share", "sockets", "websockets")

    def __init__(self, contest: Contest) -> None:
        self.share = Share(contest)
        self.sockets = 0
        self.websockets = 0
        self._buckets: dict[Budget, Bucket] = {}

    def check(self, budget: Budget, amount: float) -> None:
        for bucket in self._drawn_on(budget):
            if refusal := bucket.refusal(amount):
                raise refusal

    def charge(self, budget: Budget, amount: float) -> None:
        for bucket in self._drawn_on(budget):
            bucket.tokens = bucket.refill() - amount
        if budget is Budget.WORK:
            self.share.charge(amount * FRAMES_FOR_A_UNIT_OF_WORK)

    def _drawn_on(self, budget: Budget) -> list[Bucket]:
        return [self.bucket(each) for each in (budget, _ALSO_DRAWS_ON.get(budget)) if each]

    def bucket(self, budget: Budget) -> Bucket:
        if budget not in self._buckets:
            self._buckets[budget] = Bucket(RATES[budget])
        return self._buckets[budget]

    def forget_unused(self) -> bool:
        """A full bucket is as good as none. True if that goes for the whole allowance."""
        if self._buckets:
            self._buckets = {name: b for name, b in self._buckets.items() if not b.is_full()}
        return not (self.sockets or self._buckets or self.share.is_spent)


class Allowances:
    def __init__(self) -> None:
        self._by_origin: dict[Address | Network, Allowance] = {}
        self._contest = Contest()

    def of(self, address: Address) -> Allowance:
        # One IPv6 subscriber has a whole /64 to pick addresses from.
        origin = (
            address
            if address.version == 4
            else ipaddress.IPv6Network((int(address), 64), strict=False)
        )
        if origin not in self._by_origin:
            self._by_origin[origin] = Allowance(self._contest)
        return self._by_origin[origin]

    def forget_unused(self) -> None:
        for origin in [origin for origin, left in self._by_origin.items() if left.forget_unused()]:
            del self._by_origin[origin]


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
