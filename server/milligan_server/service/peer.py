"""What a use case may ask of the connection that it serves."""

from enum import Enum, auto
from typing import Protocol

from milligan_protocol.messages import Message


class Budget(Enum):
    """What is rationed for each client address."""

    NEW_DEALS = auto()
    WRONG_CODES = auto()
    WRONG_PASSWORDS = auto()
    ANALYSES = auto()
    WORK = auto()
    """Requests that cost far more than a move, in units of roughly a millisecond."""


class Broadcast:
    """One message for many peers, which encode it once between them."""

    __slots__ = ("frames", "message")

    def __init__(self, message: Message) -> None:
        self.message = message
        self.frames: dict[object, bytes] = {}


class Peer(Protocol):
    __slots__ = ()

    def send(self, message: Message) -> None: ...

    def relay(self, broadcast: Broadcast) -> None: ...

    async def drained(self) -> None:
        """Wait until the client has read most of what it was sent."""

    def check(self, budget: Budget) -> None:
        """Raise a `rate_limited` refusal if the budget is used up."""

    def charge(self, budget: Budget, amount: float = 1) -> None:
        """Spend from a budget, into debt if need be."""

    def spend(self, budget: Budget, amount: float = 1) -> None:
        self.check(budget)
        self.charge(budget, amount)
