"""One Redis with a replica, behind an address that an operator moves from one to the other.

The server is told to wait for no replica, so a failover can take writes back.
"""

import pytest

from tests.faults.cluster import is_following, until_copied
from tests.faults.racers import racing
from tests.support.data import winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import start_race

pytestmark = pytest.mark.slow


@pytest.fixture
async def address(keep, redis):
    return await keep(TcpProxy(redis.port))


@pytest.fixture
async def server(serve, address):
    return await serve("--redis", f"redis://127.0.0.1:{address.port}", "--replicas", 0)


async def stop_copying(redis, replica):
    """Leave the replica with everything so far, and nothing from now on."""
    await until_copied(redis, replica)
    await replica.call("REPLICAOF", "NO", "ONE")


async def fail_over(redis, replica, address, server):
    await redis.kill()
    address.target = replica.port
    address.cut()
    await until(server.is_ready)


async def test_a_replica_that_is_behind_takes_moves_back_and_the_client_gets_the_true_board(
    redis, replica, address, server, connect
):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await start_race(fox, owl, seed="1")
    line = winning_line()
    kept = (await fox.play(*line[:30]))[-1]["foundation"]
    await fox.do("join", code=room["code"])
    true_board = await fox.expect("board", seq=30)
    await stop_copying(redis, replica)
    await owl.sees(fox, foundation=(await fox.play(*line[30:120]))[-1]["foundation"])
    owl.forget_unread()

    await fail_over(redis, replica, address, server)
    assert await fox.expect("board") == true_board
    await owl.sees(fox, foundation=kept)
    assert await fox.refusal("move", seq=121, move=line[120]) == "out_of_order"
    fox.seq = 30
    await fox.play(*line[30:])
    await owl.sees(fox, status="won")


async def test_the_library_plays_on_from_the_true_board(redis, replica, address, server, racers):
    (racer,) = await racers(server, 1)
    client, line = racer.client, winning_line()
    await client.create(seed="1", countdown=0)
    await client.start()
    await client.wait_for_board()
    await stop_copying(redis, replica)
    await [client.move(move) for move in line[:50]][-1]

    await fail_over(redis, replica, address, server)
    await until(lambda: client.board.seq == 0)
    await [client.move(move) for move in line][-1]
    assert (await client.wait_for_result()).standings[0].score == 104


async def test_a_result_that_the_replica_never_saw_is_taken_back_and_reached_again(
    redis, replica, address, server, racers
):
    (racer,) = await racers(server, 1)
    client, line = racer.client, winning_line()
    await client.create(seed="1", countdown=0)
    await client.start()
    await client.wait_for_board()
    await [client.move(move) for move in line[:-5]][-1]
    await stop_copying(redis, replica)
    await [client.move(move) for move in line[-5:]][-1]
    await client.wait_for_result()

    await fail_over(redis, replica, address, server)
    await until(lambda: client.playing and client.board.seq == len(line) - 5)
    assert client.result is None
    await [client.move(move) for move in line[-5:]][-1]
    await client.wait_for_result()
    assert sum(variant.wins for variant in (await client.stats()).variants) == 1


async def test_a_start_that_the_replica_never_saw_is_made_again_with_a_new_board(
    redis, replica, address, server, racers
):
    (racer,) = await racers(server, 1)
    client = racer.client
    await client.create(seed="1", countdown=0)
    await stop_copying(redis, replica)
    await client.start()
    await client.wait_for_board()

    await fail_over(redis, replica, address, server)
    await until(lambda: client.room.phase == "lobby")
    assert client.board is None
    await client.start()
    assert (await client.wait_for_board()).seq == 0


async def test_a_room_that_the_replica_never_saw_is_closed(
    redis, replica, address, server, connect
):
    await stop_copying(redis, replica)
    fox = await connect(server, "Fox")
    await start_race(fox)
    await fail_over(redis, replica, address, server)
    assert (await fox.expect("left"))["reason"] == "closed"


async def test_a_planned_switch_that_leaves_old_connections_open_loses_nothing(
    redis, replica, address, server, racers
):
    """As when a name in DNS moves: the old primary still answers, but only as a replica."""
    async with racing(await racers(server, 3)):
        address.target = replica.port
        await redis.call("FAILOVER", "TO", "127.0.0.1", replica.port)
        await until(lambda: is_following(redis))
