"""Addresses share the server. The buckets' clock stands still here, unless a test moves it."""

import asyncio
from types import SimpleNamespace

import msgpack
import pytest
from websockets.frames import Frame, Opcode

from milligan_server.gateway import buckets, limits, sharing
from tests.gateway.test_limits import connection_of
from tests.support.waiting import until
from tests.support.wire import start_race

OWN = int(sharing.OWN_PACE.burst)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in (buckets, sharing):
        monkeypatch.setattr(module, "monotonic", lambda: clock.now)
    return clock


@pytest.fixture
async def racer(clock, start_server, connect, monkeypatch):
    """Makes a player in a race, at one of a few addresses."""
    monkeypatch.setattr(sharing, "SHARE", buckets.Rate(200, 10))
    server = await start_server(trusted_proxies="127.0.0.1")

    async def arrive(address):
        wire = await connect(server, "Fox", headers={"X-Forwarded-For": f"192.0.2.{address}"})
        await start_race(wire, seed="1")
        wire.connection = connection_of(server, wire)
        return wire

    yield arrive
    clock.now += 3600


def hurry(wire, moves=300):
    """In one write, or a connection could miss its turn for want of a frame."""
    requests = (
        {"t": "move", "seq": seq, "move": "65" if seq % 2 else "u"} for seq in range(1, moves + 1)
    )
    frames = (Frame(Opcode.BINARY, msgpack.packb(request)) for request in requests)
    wire.socket.transport.write(b"".join(frame.serialize(mask=True) for frame in frames))


async def acks_once_held(*wires):
    def settled():
        return all(
            wire.connection._holds
            and len(wire.received("ack")) == wire.connection.session.member.run.seq
            for wire in wires
        )

    await until(lambda: settled() and wires[0].connection._allowance.share._frames.tokens <= 0)
    return [len(wire.received("ack")) for wire in wires]


async def test_an_address_in_a_hurry_waits_while_others_and_calm_neighbours_play(racer, clock):
    pest, neighbour, stranger = await racer(1), await racer(1), await racer(2)
    hurry(pest)
    (served,) = await acks_once_held(pest)
    assert served < 200 + OWN

    await neighbour.play("65", "u")
    await stranger.play(*["65", "u"] * 50)
    assert len(pest.received("ack")) == served
    clock.now += 20
    await pest.expect("ack", seq=300)
    assert not pest.received("error")


async def test_more_connections_bring_no_larger_share_and_take_turns(racer, clock):
    pests = [await racer(1) for _ in range(4)]
    for pest in pests:
        hurry(pest)
    before = await acks_once_held(*pests)
    assert sum(before) <= 200 + 4 * OWN

    clock.now += 4
    await until(lambda: sum(len(pest.received("ack")) for pest in pests) >= sum(before) + 30)
    gains = [now - then for now, then in zip(await acks_once_held(*pests), before, strict=True)]
    assert sum(gains) <= 40
    assert max(gains) - min(gains) <= 1


async def test_a_request_waits_for_its_address_and_is_not_refused(racer, clock):
    pest, neighbour, stranger = await racer(1), await racer(1), await racer(2)
    hurry(pest)
    await acks_once_held(pest)
    asking = asyncio.create_task(neighbour.do("stats"))
    await until(lambda: len(pest.connection._allowance.share._waiting) == 2)
    await stranger.do("stats")
    assert not asking.done()
    clock.now += 20
    await asking


async def test_a_newcomer_who_has_to_wait_is_not_dropped_for_its_silence(racer, clock, monkeypatch):
    pest = await racer(1)
    hurry(pest)
    await acks_once_held(pest)
    monkeypatch.setattr(limits, "HELLO_SECONDS", 3600)
    arriving = asyncio.create_task(racer(1))
    site = pest.connection._site
    newcomer = await until(
        lambda: next((c for c in site.connections if c._awaits_first_turn), None)
    )
    newcomer._require_hello()
    clock.now += 20
    await pest.expect("ack", seq=300)
    await arriving


async def test_an_address_with_the_server_to_itself_does_not_wait(racer, clock):
    fox = await racer(1)
    await fox.play(*["65", "u"] * 5)
    fox.connection._own_pace.tokens = -1000  # It has not paused since.
    clock.now += 6
    await fox.play(*["65", "u"] * 150)


@pytest.mark.parametrize("kind", ["ping", "pong", "fragment"])
async def test_every_kind_of_frame_is_paid_for(clock, server, connect, kind):
    pest = await connect(server, "Pest")
    connection = connection_of(server, pest)
    opcode = {"ping": Opcode.PING, "pong": Opcode.PONG, "fragment": Opcode.CONT}[kind]
    data = Frame(opcode, b"", fin=opcode is not Opcode.CONT).serialize(mask=True)
    first = Frame(Opcode.BINARY, b"", fin=False).serialize(mask=True)
    connection.data_received(first + data * 5000)
    await until(lambda: connection._throttled)
    assert 5000 - len(connection._unparsed) // len(data) < limits.MESSAGES.burst + 5


async def test_each_piece_of_a_frame_is_paid_for(clock, server, connect):
    fox = await connect(server, "Fox")
    connection = connection_of(server, fox)
    data = Frame(Opcode.BINARY, msgpack.packb({"t": "ping"})).serialize(mask=True)
    before = connection._message_tokens.tokens
    for byte in data:
        connection.data_received(bytes([byte]))
    await fox.expect("pong")
    assert before - connection._message_tokens.tokens == len(data)


async def test_page_loads_do_not_use_up_an_addresss_websockets(server, connect, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS_FOR_AN_ADDRESS", 1)
    monkeypatch.setattr(limits, "SOCKETS_FOR_AN_ADDRESS", 4)
    loads = [await asyncio.open_connection("127.0.0.1", server.port) for _ in range(3)]
    await connect(server, "Fox")
    loads.append(await asyncio.open_connection("127.0.0.1", server.port))
    assert (await loads[-1][0].readline()).split()[1] == b"429"
    for _, writer in loads:
        writer.close()
