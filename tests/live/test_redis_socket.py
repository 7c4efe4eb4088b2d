"""What a `Wire` makes of whatever its Redis sends, or fails to."""

import asyncio
import socket
from time import monotonic

import pytest
from redis.exceptions import BusyLoadingError, InvalidResponse, NoScriptError

from milligan_server.store.wire import Wire, pack


@pytest.fixture
async def ends():
    ours, redis = socket.socketpair()
    transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, sock=ours)
    with redis:
        yield Wire(transport), redis
    transport.abort()


def ask(wire, count=1, seconds=30):
    replies = asyncio.get_running_loop().create_future()
    wire.ask([pack(("PING",))] * count, replies.set_result, monotonic() + seconds)
    return replies


async def test_replies_are_passed_on_together_however_they_are_cut(ends):
    wire, _ = ends
    replies = ask(wire, 3)
    for byte in b"$-1\r\n-NOSCRIPT No such script\r\n*2\r\n:0\r\n$2\r\nhi\r\n":
        assert not replies.done()
        wire.data_received(bytes([byte]))
    nothing, refusal, pair = await replies
    assert (nothing, type(refusal), pair) == (None, NoScriptError, [0, b"hi"])
    assert wire.is_open


@pytest.mark.parametrize(
    ("sent", "failure"),
    [
        (b"-LOADING Redis is loading\r\n", BusyLoadingError),
        (b"HTTP/1.1 400 Bad Request\r\n", InvalidResponse),
        (b":1\r\n:2\r\n", InvalidResponse),
        (b"$5\r\nha", ConnectionResetError),
    ],
)
async def test_what_is_no_answer_ends_the_connection(ends, sent, failure):
    wire, redis = ends
    replies = ask(wire)
    redis.sendall(sent)
    redis.shutdown(socket.SHUT_WR)
    assert isinstance(await replies, failure)
    assert not wire.is_open
    assert isinstance(await ask(wire), ConnectionResetError)


async def test_a_question_times_out_at_its_own_deadline_and_not_at_an_earlier_one(ends):
    wire, _ = ends
    answered = ask(wire, seconds=0.01)
    wire.data_received(b":1\r\n")
    asked_at, unanswered = monotonic(), ask(wire, seconds=0.1)
    assert await answered == [1]
    assert isinstance(await unanswered, TimeoutError)
    assert monotonic() - asked_at >= 0.1
    assert not wire.is_open
