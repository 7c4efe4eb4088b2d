"""Sharing one process among addresses. Nobody is refused here: they only wait.

Cost is counted in frames. A connection within `OWN_PACE`, a person's speed, is served at once.
Faster frames come out of its address's `SHARE`; when that is spent, the address's fast connections
take turns. Nothing is counted while no other client is active.
"""

import asyncio
import math
from collections.abc import Callable
from time import monotonic
from typing import Final

from milligan_server.gateway.buckets import Bucket, Rate

OWN_PACE: Final = Rate(5, 2)
SHARE: Final = Rate(2000, 600)
FRAMES_FOR_A_UNIT_OF_WORK: Final = 4

_CONTESTED_SECONDS: Final = 5.0
# Waiting frames are released in rounds, so that they share a call to Redis.
_ROUND_SECONDS: Final = 0.1
_FRAMES_IN_A_ROUND: Final = 60
# A request counts as several frames of a round, since its true cost is known only afterwards.
_REQUEST_FRAMES: Final = 4


class Contest:
    """Whether shares apply: lately, a second address or a slow connection was active."""

    __slots__ = ("_last", "_until")

    def __init__(self) -> None:
        self._last: Share | None = None
        self._until = -math.inf

    def note(self, share: "Share", *, unhurried: bool) -> bool:
        now = monotonic()
        if unhurried or share is not self._last:
            self._last, self._until = share, now + _CONTESTED_SECONDS
        return now < self._until


class Share:
    """One address's part of the process."""

    __slots__ = ("_contest", "_frames", "_round_due", "_waiting")

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._frames = Bucket(SHARE)
        self._round_due = False
        self._waiting: list[tuple[Callable[[], object], int]] = []  # A deque weighs 600 bytes.

    @property
    def is_spent(self) -> bool:
        return bool(self._waiting) or self._frames.refill() <= 0

    def charge(self, frames: float) -> None:
        if self._contest.note(self, unhurried=False):
            # Debt is bounded, so that one costly request does not shut out its neighbours for long.
            self._frames.tokens = max(self._frames.refill() - frames, -SHARE.burst)

    def take_frame(self, own_pace: Bucket) -> bool:
        """Pay for one frame. False if the connection must `wait` before its next."""
        if own_pace.refill() < 1:
            self.charge(1)
            return not self.is_spent
        self._contest.note(self, unhurried=own_pace.tokens >= OWN_PACE.burst)
        own_pace.tokens -= 1
        return True

    def wait(self, resume: Callable[[], object], frames: int = 1) -> None:
        self._waiting.append((resume, frames))
        self._plan_round()

    async def turn(self) -> None:
        """Wait until the address may make a request."""
        if self.is_spent:
            called = asyncio.Event()
            self.wait(called.set, _REQUEST_FRAMES)
            await called.wait()

    def _plan_round(self) -> None:
        if self._waiting and not self._round_due:
            self._round_due = True
            asyncio.get_running_loop().call_later(_ROUND_SECONDS, self._serve_round)

    def _serve_round(self) -> None:
        left = _FRAMES_IN_A_ROUND
        try:
            while self._waiting and left > 0 and self._frames.refill() > 0:
                resume, frames = self._waiting.pop(0)
                left -= frames
                resume()
        finally:
            self._round_due = False
            self._plan_round()
