"""The one way to say no to a request."""

from milligan_protocol.vocabulary import ErrorCode


class Refusal(Exception):
    """The request changed nothing. The message is a sentence for the person who sent it."""

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        *,
        retry_ms: int | None = None,
        reason: str | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.retry_ms = retry_ms
        self.reason = reason
