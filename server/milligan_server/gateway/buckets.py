"""Token buckets: so much at once, and then so much a second."""

import math
from dataclasses import dataclass
from time import monotonic

from milligan_protocol.vocabulary import ErrorCode
from milligan_server.room.refusal import Refusal


@dataclass(frozen=True, slots=True)
class Rate:
    burst: float
    each_second: float
    complaint: str = ""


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

    def refusal(self, amount: float = 1) -> Refusal | None:
        if self.refill() >= amount:
            return None
        seconds = (amount - self.tokens) / self._rate.each_second
        message = f"{self._rate.complaint}; try again in {math.ceil(seconds)} s."
        return Refusal(ErrorCode.RATE_LIMITED, message, retry_ms=math.ceil(1000 * seconds))
