"""The one clock: Redis's, so that every process agrees on the time."""

import time
from typing import Final

_PROMPT_REPLY_SECONDS: Final = 0.05


class Clock:
    skew_ms = 0
    """Added to every reading. Only tests set it."""

    def __init__(self) -> None:
        self._offset_ms: float | None = None

    def now(self) -> int:
        """Redis's time, estimated from below. Decisions that must be exact use `instant`."""
        assert self._offset_ms is not None, "the store reads the clock when it opens"
        return int(time.monotonic() * 1000 + self._offset_ms) + self.skew_ms

    def instant(self, stamp: int) -> int:
        """The instant that a script's reading of Redis's clock, in microseconds, stands for."""
        return stamp // 1000 + self.skew_ms

    def observe(self, stamp: int, *, asked_at: float) -> None:
        answered_at = time.monotonic()
        offset = stamp / 1000 - answered_at * 1000
        # A slow reply shows an old time, so it can only prove that the estimate is behind.
        prompt = answered_at - asked_at < _PROMPT_REPLY_SECONDS
        if self._offset_ms is None or prompt or offset > self._offset_ms:
            self._offset_ms = offset
