import asyncio
import contextlib
import ipaddress

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from milligan_server.gateway import limits
from milligan_server.live.peer import Budget
from milligan_server.room.refusal import Refusal
from tests.support.data import winning_line
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race


@pytest.fixture
def ration(monkeypatch):
    def set_rate(budget, burst):
        monkeypatch.setitem(limits.RATES, budget, limits.Rate(burst, 0.001, "Too many"))

    return set_rate


def connection_of(server, wire):
    return next(c for c in server.gateway.connections if c.session.me.player == wire.id)


async def flood(wire, count, **fields):
    frame = msgpack.packb(fields)
    with contextlib.suppress(ConnectionClosed):
        for _ in range(count):
            await wire.socket.send(frame)


async def test_defaults_never_trouble_64_fast_friends_behind_one_address(start_server, connect):
    server = await start_server(password="pw")

    async def arrive(number):
        friend = await connect(server)
        await friend.refusal("hello", v=1, name="Friend", password="typo")
        await friend.hello(f"Friend {number}", password="pw")
        await friend.do("create", kind="practice")
        return friend

    host, *guests = friends = await asyncio.gather(*map(arrive, range(64)))
    await asyncio.gather(*(guest.refusal("join", code="AAAAAA") for guest in guests * 2))
    await gather_in_room(host, *guests, seed="1")
    await asyncio.gather(*(guest.do("ready", ready=True) for guest in guests))
    await start(host, *guests)
    await asyncio.gather(*(friend.play(*winning_line()) for friend in friends))
    race = (await host.expect("result"))["race"]
    await asyncio.gather(*(friend.do("record", race=race) for friend in friends))
    assert not server.kernel.meters.refusals["rate_limited"]


async def test_too_many_messages_are_refused_with_a_time_to_retry(server, connect):
    fox = await connect(server, "Fox")
    await start_race(fox, seed="1")
    for seq in range(1, 1001):
        await fox.send("move", seq=seq, move="65" if seq % 2 else "u")
    refused = await fox.expect("error", code="rate_limited")
    assert refused["seq"] > 390
    assert 0 < refused["retry_ms"] <= 1000
    assert len(fox.received("ack")) == refused["seq"] - 1


async def test_new_deals_are_rationed_for_an_address_not_a_connection(server, connect, ration):
    ration(Budget.NEW_DEALS, 3)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await gather_in_room(fox)
    await fox.do("configure", variant="millie")
    await fox.do("configure", time_limit=60)
    for request in ("start", "resign", "rematch"):
        await fox.do(request)
    assert await owl.refusal("create") == "rate_limited"
    assert await fox.refusal("configure", variant="miss-milligan") == "rate_limited"


async def test_guessing_room_codes_is_cut_off(server, connect, ration):
    ration(Budget.WRONG_CODES, 2)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    code = (await fox.do("create"))["code"]
    for _ in range(5):
        await owl.do("join", code=code)
    answers = [await owl.refusal("watch", code=guess) for guess in ("AAAAAA", "BBBBBB", code)]
    assert answers == ["no_such_room", "no_such_room", "rate_limited"]


async def test_guessing_passwords_is_cut_off(start_server, connect, ration):
    ration(Budget.WRONG_PASSWORDS, 2)
    server = await start_server(password="right")
    answers = [
        await (await connect(server)).refusal("hello", v=1, name="Fox", password=guess)
        for guess in (None, "a", "b", "right")
    ]
    assert answers == ["forbidden"] * 3 + ["rate_limited"]


async def test_connections_are_counted_for_each_address(server, connect, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS_FOR_AN_ADDRESS", 2)
    fox, _ = await connect(server, "Fox"), await connect(server, "Owl")
    with pytest.raises(InvalidStatus, match="429"):
        await connect(server, headers={"X-Forwarded-For": "192.0.2.1"})
    await fox.close()
    await until(lambda: len(server.gateway.connections) == 1)
    await connect(server, "Elk")


async def test_an_ipv6_subscriber_is_one_address(start_server, connect, ration):
    ration(Budget.NEW_DEALS, 1)
    server = await start_server(trusted_proxies="127.0.0.1")
    answers = []
    for address in ("2001:db8:0:1::1", "2001:db8:0:1::2", "2001:db8:0:2::1"):
        wire = await connect(server, "Fox", headers={"X-Forwarded-For": address})
        answers.append((await wire.ask("create"))["t"])
    assert answers == ["room", "error", "room"]


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.1", ["198.51.100.1"], "192.0.2.1"),
        ("10.0.0.1", ["203.0.113.9, 198.51.100.1"], "198.51.100.1"),
        ("10.0.0.1", ["203.0.113.9", "198.51.100.1:4711, 10.0.0.2"], "198.51.100.1"),
        ("10.0.0.1", ["[::ffff:198.51.100.1]:4711"], "198.51.100.1"),
        ("10.0.0.1", ["203.0.113.9, unknown"], "10.0.0.1"),
    ],
)
def test_the_client_is_the_nearest_hop_that_is_not_a_trusted_proxy(peer, forwarded, client):
    proxies = [ipaddress.ip_network("10.0.0.0/8")]
    assert str(limits.client_address(ipaddress.ip_address(peer), forwarded, proxies)) == client


async def test_no_rate_limit_lifts_them_all(start_server, connect, ration, monkeypatch):
    ration(Budget.NEW_DEALS, 1)
    monkeypatch.setattr(limits, "CONNECTIONS_FOR_AN_ADDRESS", 1)
    server = await start_server(rate_limit=False)
    for name in ("Fox", "Owl"):
        wire = await connect(server, name)
        await start_race(wire, seed="1")
    await wire.play(*["65", "u"] * 500)


@pytest.mark.parametrize("rate_limit", [True, False])
@pytest.mark.parametrize("kind", ["illegal", "repeat", "ready", "record"])
async def test_a_flood_is_held_back_while_its_room_races_on(
    start_server, connect, kind, rate_limit
):
    server = await start_server(rate_limit=rate_limit)
    fox, pest = await connect(server, "Fox"), await connect(server, "Pest")
    old = await start_race(pest)
    await pest.do("resign")
    await start_race(fox, pest, seed="1")
    await pest.play("d")
    fields = {
        "illegal": {"t": "move", "seq": 2, "move": "11"},
        "repeat": {"t": "move", "seq": 1, "move": "d"},
        "ready": {"t": "ready", "ready": True},
        "record": {"t": "record", "race": old["race"]},
    }[kind]
    session = connection_of(server, pest).session
    flooding = asyncio.create_task(flood(pest, 20_000, **fields))

    backlogs = []
    for move in winning_line()[:40]:
        await fox.play(move)
        backlogs.append(session.inbox.backlog)
    assert 0 < max(backlogs) < 600
    assert len(pest.log) < 20_000, "the room had to wait for the flood to be served"
    flooding.cancel()


async def test_a_client_that_stops_reading_costs_bounded_memory(start_server, connect):
    server = await start_server(rate_limit=False)
    fox, deaf = await connect(server, "Fox"), await connect(server, "Deaf")
    old = await start_race(deaf, seed="1")
    await deaf.play(*["65", "u"] * 500)
    await deaf.do("resign")
    await start_race(fox, deaf, seed="1")
    connection = connection_of(server, deaf)
    deaf.socket.transport.pause_reading()
    await flood(deaf, 2000, t="record", race=old["race"])
    await until(lambda: connection.transport.get_write_buffer_size() > 2**16)

    await fox.play(*winning_line())
    assert connection.transport.get_write_buffer_size() < 2**17
    assert connection.session.inbox.backlog < 600
    for _ in range(300):  # As if its room went on broadcasting for a long time.
        connection.write(bytes(1024))
    await fox.sees(deaf, "room", online=False)


def test_an_address_is_remembered_only_while_it_owes_something():
    allowances, address = limits.Allowances(), ipaddress.ip_address("192.0.2.1")
    first = allowances.of(address)
    first.check(Budget.WORK, 1)
    first.charge(Budget.WRONG_SECRETS, limits.RATES[Budget.WRONG_SECRETS].burst)
    allowances.forget_unused()
    with pytest.raises(Refusal):
        allowances.of(address).check(Budget.WRONG_SECRETS, 1)

    first.bucket(Budget.WRONG_SECRETS).tokens = limits.RATES[Budget.WRONG_SECRETS].burst
    allowances.forget_unused()
    assert allowances.of(address) is not first
