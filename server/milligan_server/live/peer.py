"""What the server may ask of the connection that it serves."""

from enum import Enum, auto
from typing import Protocol

from milligan_protocol.messages import Message


class Budget(Enum):
    """What is rationed for each client address."""

    NEW_DEALS = auto()
    WRONG_CODES = auto()
    WRONG_PASSWORDS = auto()
    WRONG_SECRETS = auto()
    """Link codes and invitations."""
    ANALYSES = auto()
    BOT_RUNS = auto()
    RUNS = auto()
    """Each leaves a lasting record. A new deal counts as its race's first run."""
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

    def dismiss(self, notice: Message) -> None:
        """Send a last message, take no more, and close."""

    async def drained(self) -> None:
        """Wait until the client has read most of what it was sent."""

    async def take_turn(self) -> None:
        """Wait until the client's address has some of its share of the server left."""

    def check(self, budget: Budget, amount: float = 1) -> None:
        """Raise a `rate_limited` refusal unless that much is left."""

    def charge(self, budget: Budget, amount: float = 1) -> None:
        """Spend from a budget, into debt if need be."""

    def spend(self, budget: Budget, amount: float = 1) -> None:
        self.check(budget, amount)
        self.charge(budget, amount)
