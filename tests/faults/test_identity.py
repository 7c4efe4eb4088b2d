"""Devices, invitations and bans on two server processes, with one Redis and with a cluster."""

import asyncio

import pytest

from tests.app.running import succeeds
from tests.faults.cluster import Cluster
from tests.support.processes import RedisProcess
from tests.support.waiting import until

pytestmark = pytest.mark.slow

CONTESTS = 20


@pytest.fixture(params=["one Redis", "a cluster"])
async def store(request, keep, tmp_path):
    return await keep((Cluster if request.param == "a cluster" else RedisProcess)(tmp_path))


async def invitation(store, uses):
    return (await succeeds("invite", "--uses", uses, "--redis", store.url)).strip().split("/")[-1]


async def greet(connect, server, **hello):
    return await (await connect(server)).ask("hello", v=1, name="Owl", **hello)


async def contest(connect, servers, **hello):
    """Say the same `hello` to each server at once. Returns the one welcome, and the refusal."""
    wires = [await connect(server) for server in servers]
    answers = await asyncio.gather(*(wire.ask("hello", v=1, name="Owl", **hello) for wire in wires))
    refusal, welcome = sorted(answers, key=lambda answer: answer["t"])
    assert (refusal["t"], welcome["t"]) == ("error", "welcome")
    return welcome, refusal


async def assert_put_out(wire, reason):
    await wire.expect("error", code="forbidden", reason=reason)
    assert await wire.closed() == 1008


async def test_one_of_two_gets_a_link_code_and_an_invitations_last_use(store, serve, connect):
    flags = ("--redis", store.url, "--members-only")
    servers = await asyncio.gather(serve(*flags), serve(*flags))
    for code in await asyncio.gather(*(invitation(store, 2) for _ in range(2))):
        fox = await connect(servers[0], "Fox", invite=code)
        welcome, refusal = await contest(connect, servers, invite=code)
        assert refusal["reason"] == "bad_invite"
        for server in servers:
            member = await greet(connect, server, token=welcome["token"])
            assert member["player"] == welcome["player"]

    for _ in range(CONTESTS):
        welcome, refusal = await contest(connect, servers, link=(await fox.do("link"))["code"])
        assert (welcome["player"], refusal["reason"]) == (fox.id, "bad_link")


async def test_a_sign_out_and_a_ban_cross_processes_and_outlive_everything(store, fleet, connect):
    (near, far), _ = await fleet(store.url, 2)
    laptop, rude = await connect(far, "Fox"), await connect(far, "Rude")
    phone = await connect(near, "Fox", link=(await laptop.do("link"))["code"])
    room = await phone.do("create", seed="1")
    await rude.do("join", code=room["code"])
    rude_too = await connect(near, "Rude", token=rude.token)

    await phone.do("sign_out")
    await assert_put_out(laptop, "signed_out")
    await phone.sees(rude, "room")
    phone.forget_unread()
    await succeeds("ban", rude.id, "--redis", store.url)
    await assert_put_out(rude, "banned")
    await assert_put_out(rude_too, "banned")
    await phone.expect("room", lambda now: [each["id"] for each in now["players"]] == [phone.id])

    nodes = getattr(store, "nodes", [store])
    await asyncio.gather(*(process.kill() for process in (near, far, *nodes)))
    await asyncio.gather(*(node.start() for node in nodes))
    if isinstance(store, Cluster):
        await store.settled()
    await asyncio.gather(near.start(), far.start())
    for server in (near, far):
        await until(server.is_ready)
        assert (await greet(connect, server, token=laptop.token))["reason"] == "signed_out"
        assert (await greet(connect, server, token=rude.token))["reason"] == "banned"
        assert (await greet(connect, server, token=phone.token))["player"] == laptop.id
