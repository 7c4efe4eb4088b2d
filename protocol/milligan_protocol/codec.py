"""Frames to typed messages and back. Decoding yields a valid message or `DecodeError`."""

import json
from collections.abc import Callable
from typing import Any, Final, get_args

import msgpack
import msgspec

from milligan_protocol.messages import AnyMessage, Message
from milligan_protocol.requests import PROTOCOL_VERSION, AnyRequest, Request
from milligan_protocol.vocabulary import ErrorCode

JSON_SUBPROTOCOL: Final = "milligan.json"
SERVER_HEADER: Final = "Milligan-Server"

_REQUESTS: Final[dict[str, type[AnyRequest]]] = {
    kind.__struct_config__.tag: kind for kind in get_args(AnyRequest)
}
_MESSAGES: Final[dict[str, type[AnyMessage]]] = {
    kind.__struct_config__.tag: kind for kind in get_args(AnyMessage)
}
# msgpack allocates a container at its declared size, so a nested frame could claim megabytes.
_LONGEST_CONTAINER: Final = 256

encode: Final[Callable[[Message | Request], bytes]] = msgspec.msgpack.Encoder().encode
encode_json: Final[Callable[[Message | Request], bytes]] = msgspec.json.Encoder().encode


class DecodeError(ValueError):
    """A frame is not a valid message. `ref` and `seq` are whatever could still be read."""

    def __init__(
        self, reason: str, fields: dict[Any, Any] | None = None, code: str = ErrorCode.BAD_MESSAGE
    ) -> None:
        super().__init__(reason)
        fields = fields or {}
        self.code = code
        self.ref = _integer(fields.get("ref"))
        self.seq = _integer(fields.get("seq")) if fields.get("t") == "move" else None


def decode_request(frame: bytes | bytearray) -> AnyRequest:
    try:
        fields = msgpack.unpackb(
            frame,
            max_array_len=_LONGEST_CONTAINER,
            max_map_len=_LONGEST_CONTAINER,
            strict_map_key=False,
        )
    except (ValueError, TypeError, OverflowError):
        raise DecodeError("The frame is not one well-formed msgpack value.") from None
    return _request_from(fields)


def decode_json_request(frame: bytes | bytearray) -> AnyRequest:
    try:
        fields = msgspec.json.decode(frame)
    except (ValueError, RecursionError):
        raise DecodeError("The frame is not well-formed JSON.", _salvage(frame)) from None
    return _request_from(fields)


def decode_message(frame: bytes) -> AnyMessage | None:
    """A server's message, or `None` for one that this version does not know."""
    try:
        fields = msgpack.unpackb(frame)
        kind = _MESSAGES.get(fields["t"])
        return None if kind is None else msgspec.convert(fields, kind)
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise DecodeError(f"The server sent a malformed message ({error}).") from None


def _request_from(fields: object) -> AnyRequest:
    if not isinstance(fields, dict):
        raise DecodeError("A request must be a map.")
    tag = fields.get("t")
    kind = _REQUESTS.get(tag) if isinstance(tag, str) else None
    if kind is None:
        raise DecodeError("The field 't' does not name a request that this server knows.", fields)
    # Another version's greeting may have other fields, so the version is judged first.
    if tag == "hello" and _integer(fields.get("v")) not in (None, PROTOCOL_VERSION):
        reason = f"This server speaks version {PROTOCOL_VERSION} of the protocol only."
        raise DecodeError(reason, fields, ErrorCode.UNSUPPORTED_VERSION)
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        if None in fields.values():  # Many languages write an absent field as nil.
            return _request_from({key: value for key, value in fields.items() if value is not None})
        raise DecodeError(f"The {tag} request is not valid: {error}.", fields) from None


def _salvage(frame: bytes | bytearray) -> dict[Any, Any] | None:
    """What a laxer parser makes of bad JSON, such as half an emoji, so that `ref` is answered."""
    try:
        fields = json.loads(frame)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _integer(value: object) -> int | None:
    return value if type(value) is int else None
