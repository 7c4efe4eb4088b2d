"""What a listener hears: every message from the server, and these three from the library."""

from dataclasses import dataclass

from milligan_client.errors import MilliganError
from milligan_protocol.messages import AnyMessage


@dataclass(frozen=True)
class Disconnected:
    """The connection broke, or a try at mending it failed."""

    reason: str
    retry_in: float | None
    """Seconds until the next try, or `None` if the client is closed for good."""


@dataclass(frozen=True)
class Reconnected:
    """The client is back in its room, and has sent its unacknowledged moves again."""


@dataclass(frozen=True)
class MovesDropped:
    """The first of `moves` failed with `error`, so those queued behind it were given up."""

    moves: tuple[str, ...]
    error: MilliganError


Event = AnyMessage | Disconnected | Reconnected | MovesDropped
