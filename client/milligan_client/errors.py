"""What can go wrong. Every message is one sentence, fit to show to a person."""

from milligan_protocol.text import printable


class MilliganError(Exception):
    """The base of every error that this package raises."""


class BadAddress(MilliganError, ValueError):
    """The text is not a server's address, an invitation or a room code."""


class Unreachable(MilliganError):
    """The server cannot be reached, or the client has been closed."""


class Refused(MilliganError):
    """The server said no. `code` is one of the protocol's error codes.

    `reason` says why a greeting was `forbidden`.
    """

    def __init__(
        self, code: str, message: str, retry_ms: int | None = None, reason: str | None = None
    ) -> None:
        super().__init__(printable(message))
        self.code = code
        self.retry_ms = retry_ms
        self.reason = reason
