import asyncio
import json
import logging

import msgpack
import pytest
import redis
from websockets.asyncio.client import connect as open_websocket
from websockets.exceptions import ConnectionClosedError

from milligan_server.gateway import gateway, limits
from tests.support.waiting import until
from tests.support.wire import start_race


async def test_the_greeting_comes_first_and_once(server, connect):
    wire = await connect(server)
    assert await wire.refusal("create") == "hello_first"
    unsupported = await wire.ask("hello", v=2, nom="Fox")
    assert (unsupported["code"], unsupported["versions"]) == ("unsupported_version", [1])
    assert await wire.refusal("hello", v=1, name="\x1b[2J") == "bad_name"
    assert await wire.refusal("hello", v=1, name="Fox", token="guess") == "bad_message"
    welcome = await wire.hello(" Fox ")
    assert (welcome["name"], len(bytes.fromhex(welcome["token"]))) == ("Fox", 32)
    assert await wire.refusal("hello", v=1, name="Fox") == "bad_message"


@pytest.mark.parametrize("frame", [b"", b"\xc1", b"\x01", b"\x80\x80", b"\x91" * 4000, "text"])
async def test_a_malformed_frame_gets_one_sentence_and_loses_nothing(server, connect, frame):
    fox = await connect(server, "Fox")
    await start_race(fox)
    await fox.socket.send(frame)
    error = await fox.expect("error", code="bad_message")
    assert error["message"].count(".") == 1
    await fox.play("d")


async def test_only_malformed_frames_that_keep_coming_close_the_connection(server, connect):
    fox = await connect(server, "Fox")
    await start_race(fox)
    for move in ("nonsense", 35, "11") * limits.MALFORMED_FRAMES:
        assert (await fox.ask("move", seq=1, move=move))["seq"] == 1
    for _ in range(2 * limits.MALFORMED_FRAMES):
        assert await fox.refusal("create", time_limit=1) == "bad_message"
        await fox.do("ping")
    for _ in range(limits.MALFORMED_FRAMES):
        await fox.socket.send(b"\xc1")
    assert await fox.closed() == 1008


async def test_a_frame_may_be_4_kib_in_any_number_of_fragments(server, connect):
    fox = await connect(server, "Fox")

    def ping_of(size):
        overhead = len(msgpack.packb({"t": "ping", "pad": "x" * 1000})) - 1000
        return msgpack.packb({"t": "ping", "pad": "x" * (size - overhead)})

    await fox.socket.send([ping_of(4096)[:7], ping_of(4096)[7:2000], ping_of(4096)[2000:]])
    await fox.expect("pong")
    await fox.socket.send(ping_of(4097))
    assert await fox.closed() == 1009


@pytest.mark.parametrize("subprotocols", [None, ["milligan.json"]])
@pytest.mark.parametrize(
    "message",
    [b"\xff", b'"\xed\xa0\x80"', b"x" * 300 + b"\xc0\xaf", [b'"\xc3', b'("'], [b"{}", b"\xe6\xa2"]],
    ids=["short", "surrogate", "long", "across fragments", "cut off"],
)
async def test_text_that_is_not_utf8_closes_with_1007(server, message, subprotocols):
    async with open_websocket(server.url, subprotocols=subprotocols, proxy=None) as socket:
        await socket.send(message, text=True)
        with pytest.raises(ConnectionClosedError):
            await socket.recv()
    assert socket.close_code == 1007


async def test_a_character_may_be_split_between_fragments(server):
    hello = '{"t": "hello", "v": 1, "name": "梟"}'.encode()
    async with open_websocket(server.url, subprotocols=["milligan.json"], proxy=None) as socket:
        await socket.send([hello[:-3], hello[-3:]], text=True)
        assert json.loads(await socket.recv())["name"] == "梟"


async def test_json_clients_share_a_room_with_msgpack_ones(server, connect):
    fox = await connect(server, "Fox")
    room = await start_race(fox)
    url = f"{server.url}/any/path"
    async with open_websocket(url, subprotocols=["other", "milligan.json"], proxy=None) as socket:
        assert socket.subprotocol == "milligan.json"
        await socket.send(json.dumps({"t": "hello", "v": 1, "name": "Owl"}))
        await socket.send(json.dumps({"t": "watch", "code": room["code"]}))
        assert [json.loads(await socket.recv())["t"] for _ in range(2)] == ["welcome", "room"]
        await fox.do("resign")
        while (message := json.loads(await socket.recv(decode=None)))["t"] != "result":
            pass
    assert message == await fox.expect("result")


async def test_a_client_that_does_not_say_hello_is_dropped(server, connect, monkeypatch):
    greeted = await connect(server, "Fox")
    monkeypatch.setattr(limits, "HELLO_SECONDS", 1)
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    silent = await connect(server)
    assert await silent.closed() == 1008
    assert await reader.read() == b""
    writer.close()
    await greeted.do("ping")


async def test_a_silent_client_is_pinged_and_a_dead_one_dropped(start_server, connect, monkeypatch):
    monkeypatch.setattr(gateway, "_CHECK_SECONDS", 0.2)
    server = await start_server()
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl)
    owl.socket.transport.pause_reading()
    await fox.sees(owl, "room", online=False)
    await fox.play("d")


async def test_what_was_sent_before_a_disconnect_still_takes_effect(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl)
    await owl.send("move", seq=1, move="d")
    await owl.send("leave")
    await owl.socket.close()
    await fox.sees(owl, status="resigned", rows_left=11)
    await until(lambda: server.gateway.players == 1)


async def test_secrets_reach_neither_the_log_nor_redis(start_server, connect, caplog, redis_url):
    caplog.set_level(logging.DEBUG)
    server = await start_server(password="open sesame")
    fox = await connect(server, "Fox", password="open sesame")
    await start_race(fox)
    await fox.play("d")
    await fox.ask("hello", v=1, name="Fox", token=fox.token, password=5)
    with redis.Redis.from_url(redis_url) as client:
        client.config_set("rdbcompression", "no")
        stored = b"".join(key + (client.dump(key) or b"") for key in client.scan_iter())
    await fox.do("resign")
    seed = (await fox.expect("result"))["seed"]

    assert seed.encode() in stored
    assert fox.token.encode() not in stored
    # The test's own client logs its frames; everything else is the server's.
    logged = " ".join(r.getMessage() for r in caplog.records if r.name != "websockets.client")
    assert not [secret for secret in (fox.token, "sesame", seed) if secret in logged]
