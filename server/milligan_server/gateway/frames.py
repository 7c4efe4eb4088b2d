"""A short cut for the frames that carry nearly every move and answer: those in one piece.

websockets' own parser and writer cost more than the engine does for a move. They still handle
every other frame, and a property test holds the short cut to their results.
"""

import struct
from typing import Final

from websockets.frames import Frame, Opcode, apply_mask  # type: ignore[attr-defined]

from milligan_protocol.limits import CLIENT_FRAME_BYTES

_FINAL: Final = 0x80
_MASKED: Final = 0x80
_LONGEST_SHORT_PAYLOAD: Final = 125
_LONGEST_MEDIUM_PAYLOAD: Final = 0xFFFF
_MASK_STARTS: Final = 2
_PAYLOAD_STARTS: Final = 6
_short_header: Final = struct.Struct("!BB").pack
_medium_header: Final = struct.Struct("!BBH").pack

WHOLE_TEXT: Final = _FINAL | Opcode.TEXT
WHOLE_BINARY: Final = _FINAL | Opcode.BINARY
_WHOLE: Final = WHOLE_TEXT, WHOLE_BINARY


def frame(payload: bytes, *, text: bool) -> bytes:
    """A server's frames are not masked, so one serves any number of sockets."""
    kind, length = WHOLE_TEXT if text else WHOLE_BINARY, len(payload)
    if length <= _LONGEST_SHORT_PAYLOAD:
        return _short_header(kind, length) + payload
    if length <= _LONGEST_MEDIUM_PAYLOAD:
        return _medium_header(kind, _LONGEST_SHORT_PAYLOAD + 1, length) + payload
    return Frame(Opcode.TEXT if text else Opcode.BINARY, payload).serialize(mask=False)


def payload_of(data: bytes) -> bytes | None:
    """The payload, if `data`, as `first_size` measured it, is an unfragmented message."""
    if len(data) < _PAYLOAD_STARTS or data[0] not in _WHOLE:
        return None
    if (length := data[1] ^ _MASKED) <= _LONGEST_SHORT_PAYLOAD:
        return apply_mask(data[_PAYLOAD_STARTS:], data[_MASK_STARTS:_PAYLOAD_STARTS])
    if length == _LONGEST_SHORT_PAYLOAD + 1:  # Two more bytes hold the length.
        return apply_mask(data[_PAYLOAD_STARTS + 2 :], data[_MASK_STARTS + 2 : _PAYLOAD_STARTS + 2])
    return None


def first_size(data: bytes) -> int:
    """How much of a client's `data` it takes to have its first frame, or to refuse that."""
    if len(data) < _MASK_STARTS or not data[1] & _MASKED:
        return _MASK_STARTS
    length = data[1] ^ _MASKED
    if length <= _LONGEST_SHORT_PAYLOAD:
        return _PAYLOAD_STARTS + length
    extra = 2 if length == _LONGEST_SHORT_PAYLOAD + 1 else 8
    length = int.from_bytes(data[_MASK_STARTS : _MASK_STARTS + extra])
    return _MASK_STARTS + extra if length > CLIENT_FRAME_BYTES else _PAYLOAD_STARTS + extra + length
