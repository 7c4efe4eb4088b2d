"""Several clients on two processes send requests at random, and the protocol's promises hold."""

import asyncio
import itertools
from random import Random

import pytest

from milligan_protocol.racefile import read_race_file
from milligan_server.room.files import verify
from tests.support.data import winning_line
from tests.support.wire import start_race

STANDING = ("id", "place", "score", "ms", "status")
REQUESTS = {
    "create": 1,
    "join": 6,
    "watch": 1,
    "leave": 1,
    "daily": 1,
    "ready": 1,
    "configure": 1,
    "start": 8,
    "move": 40,
    "resign": 2,
    "end": 1,
    "rematch": 5,
    "remove": 1,
    "spectate": 2,
    "record": 1,
    "leaderboard": 1,
    "daily_info": 1,
    "stats": 1,
}


def fields_for(kind, rng, wire, wires):
    rooms = [latest for other in wires for latest in other.received("room")[-1:]]
    room = rng.choice(rooms) if rooms else {"code": "AAAAAA", "race": ""}
    told = next((m for m in reversed(wire.log) if m["t"] in ("board", "ack")), {"seq": 0})
    move = rng.choice([*told.get("legal", ()), "d", "u", f"{rng.randint(1, 8)}*"])
    return {
        "create": {"countdown": 0, "undo": rng.random() < 0.5},
        "join": {"code": room["code"]},
        "watch": {"code": room["code"]},
        "ready": {"ready": rng.random() < 0.5},
        "configure": {"variant": rng.choice(["millie", "imperial-guards"])},
        "move": {"seq": told["seq"] + rng.choice([0, 1, 1, 1, 2]), "move": move, "auto": True},
        "remove": {"player": rng.choice(wires).id},
        "spectate": {"player": rng.choice(wires).id},
        "record": {"race": room["race"]},
    }.get(kind, {})


async def send_at_random(rng, wire, wires):
    """Returns the refs used. Some requests wait for their answer, and some do not."""
    refs = range(1000, 1300)
    for ref in refs:
        (kind,) = rng.choices(list(REQUESTS), list(REQUESTS.values()))
        await wire.send(kind, ref=ref, **fields_for(kind, rng, wire, wires))
        if rng.random() < 0.7 or ref == refs[-1]:
            await wire.expect(ref=ref)
            wire.forget_unread()
    return refs


@pytest.mark.parametrize("seed", range(2))
async def test_every_ref_is_answered_once_in_order_and_every_result_matches_its_file(
    start_server, connect, seed
):
    servers = [await start_server(rate_limit=False) for _ in range(2)]
    await servers[0].stock("1")
    wires = [await connect(servers[n % 2], "Twin", legal=True) for n in range(4)]
    wires.append(await connect(servers[1], "Twin", token=wires[0].token, legal=True))
    # The storm begins in a race that has a score, so that there is always a result to check.
    first = await start_race(*wires[:4], seed="1")
    await wires[1].play(*winning_line()[:20])
    watcher = await connect(servers[1], "Elk")
    await watcher.do("watch", code=first["code"])
    sent = await asyncio.gather(
        *(send_at_random(Random(f"{seed} {n}"), wire, wires) for n, wire in enumerate(wires))
    )

    for wire, refs in zip(wires, sent, strict=True):
        assert [m["ref"] for m in wire.log if m.get("ref") in refs] == list(refs)
    await servers[0].advance(1800)
    await watcher.expect("result", race=first["race"])
    heard = list(itertools.chain.from_iterable(wire.log for wire in [*wires, watcher]))
    secret = [m for m in heard if m["t"] == "room" and m["seed_source"] == "server"]
    assert not [m for m in secret if m["seed"] and m["phase"] != "finished"]
    results = [m for m in heard if m["t"] == "result" and m["seed"]]
    assert any(standing["score"] for result in results for standing in result["standings"])
    for result in results:
        record = await wires[1].do("record", race=result["race"])
        file = read_race_file(record["json"].encode())
        verify(file)
        assert [[standing[field] for field in STANDING] for standing in result["standings"]] == [
            [getattr(run, field) for field in STANDING] for run in file.players
        ]
