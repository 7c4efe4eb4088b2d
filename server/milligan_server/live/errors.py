"""Refusals as messages."""

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.room.refusal import Refusal


def outage() -> Refusal:
    return Refusal(ErrorCode.UNAVAILABLE, "The server cannot reach its store; try again shortly.")


def fault() -> Refusal:
    return Refusal(ErrorCode.UNAVAILABLE, "The server hit a fault; its log has more.")


def error_for(request: requests.Request, refusal: Refusal) -> messages.Error:
    seq = request.seq if isinstance(request, requests.Move) else None
    return messages.Error(
        refusal.code, str(refusal), seq, refusal.retry_ms, reason=refusal.reason, ref=request.ref
    )
