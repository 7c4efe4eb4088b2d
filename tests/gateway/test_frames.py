"""The short cut for lone frames gives what websockets alone would, however the bytes arrive."""

from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol

from milligan_protocol.limits import CLIENT_FRAME_BYTES
from milligan_server.gateway import frames
from milligan_server.gateway.outbox import Outbox
from milligan_server.gateway.websocket import WebSocket


def sent(opcode, payload, fin=True):
    return Frame(opcode, payload, fin).serialize(mask=True)


def unmasked(payload):
    """A frame with a mask of zeros, so that its payload shows on the wire."""
    return bytes([0x82, 0x80 | len(payload)]) + bytes(4) + payload


LOOKALIKE = unmasked(b"inner")
payloads = st.binary(max_size=8) | st.sampled_from([b"x" * 125, b"x" * 126, b"x" * 300])
pieces = st.one_of(
    st.builds(sent, st.sampled_from([Opcode.TEXT, Opcode.BINARY]), payloads).map(lambda f: [f]),
    st.builds(sent, st.sampled_from([Opcode.BINARY, Opcode.CONT]), payloads, st.booleans()).map(
        lambda f: [f]
    ),
    st.builds(sent, st.just(Opcode.PING), st.binary(max_size=4)).map(lambda f: [f]),
    st.builds(
        lambda f, at: [f[:at], f[at:]], st.binary(max_size=9).map(unmasked), st.integers(1, 5)
    ),
    st.just([unmasked(LOOKALIKE)[:6], LOOKALIKE]),
    st.just([b"\x82\xfe\x00\x01" + bytes(4) + b"x"]),  # A length written the long way.
    st.binary(min_size=1, max_size=12).map(lambda noise: [noise]),
)


class Recorder(WebSocket):
    def __init__(self):
        super().__init__(Outbox())
        self.is_open, self._request_start = True, None
        self._parser = ServerProtocol(state=State.OPEN, max_size=CLIENT_FRAME_BYTES)
        self.messages = []

    def _count_unwanted(self, data):
        pass

    def hold_input(self):
        self._holds += 1

    def release_input(self):
        pass

    def on_frame(self):
        pass

    def on_message(self, data, *, text):
        self.messages.append((bytes(data), text))

    def _send_control_frames(self):
        self._ws.data_to_send()
        self.is_open = self._ws.state is State.OPEN


@settings(max_examples=500)
@given(st.lists(pieces, max_size=6))
async def test_any_reads_give_the_messages_that_the_parser_alone_finds(stream):
    quick, plain = Recorder(), Recorder()
    # The parser refuses some frames sooner than they are whole, so the last one is made whole.
    for data in [*(data for piece in stream for data in piece), LOOKALIKE * 400]:
        quick._unparsed += data
        quick.read(len(quick._unparsed))
        plain._parse(data)
    assert (quick.messages, quick.is_open) == (plain.messages, plain.is_open)


@given(payloads)
def test_a_whole_frame_takes_the_short_cut(payload):
    assert frames.payload_of(sent(Opcode.BINARY, payload)) == payload


@given(payloads | st.sampled_from([65_535, 65_536]).map(bytes), st.booleans())
def test_frames_are_written_as_websockets_writes_them(payload, text):
    expected = Frame(Opcode.TEXT if text else Opcode.BINARY, payload).serialize(mask=False)
    assert frames.frame(payload, text=text) == expected
