"""This server and the released one, as real processes on one Redis: a rolling upgrade."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from milligan_protocol.racefile import read_race_file
from milligan_server.room.files import verify
from tests.support.data import sprint_of, winning_line
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start

RELEASED = "5695584"
_PACKAGES = ("protocol", "server", "client", "seeds")
LINE = winning_line()


@pytest.fixture(scope="module")
def released_path(tmp_path_factory):
    folder, command = tmp_path_factory.mktemp("released"), ["git", "archive", RELEASED, *_PACKAGES]
    try:
        done = subprocess.run(
            command, cwd=Path(__file__).parents[2], capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"git has no history here, so there is no commit {RELEASED} to run")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return os.pathsep.join(str(folder / package) for package in _PACKAGES)


@pytest.fixture
async def new(serve, redis):
    return await serve("--redis", redis.url)


@pytest.fixture
async def old(serve, redis, new, released_path, connect):
    """It starts second, on a Redis that this version has already used."""
    old = await serve("--redis", redis.url, env={"PYTHONPATH": released_path})
    assert "once" not in (await (await connect(old)).hello("Elk"))["features"]
    return old


async def test_a_series_goes_on_across_both_whichever_hosts_and_whichever_finishes(
    old, new, connect
):
    fox, owl = await connect(old, "Fox"), await connect(new, "Owl")
    for games, (host, guest) in enumerate([(fox, owl), (owl, fox)]):
        await gather_in_room(host, guest, seed="1")
        for winner, loser in ((host, guest), (guest, host)):
            await start(host, guest)
            await winner.play(*LINE)
            await loser.sees(winner, status="won")
            await loser.do("resign")
            result = await loser.expect("result")
            places = [(row["id"], row["place"]) for row in result["standings"]]
            assert places == [(winner.id, 1), (loser.id, 2)]
            await winner.expect("result", race=result["race"])
            verify(read_race_file((await loser.do("record", race=result["race"]))["json"].encode()))
            await host.do("rematch")
            await host.do("configure", seed="1")
            for racer in (host, guest):
                await racer.expect("room", phase="lobby", number=2 + (winner is guest), seed="1")
                racer.forget_unread()
        for racer in (fox, owl):
            totals = (await racer.do("stats"))["variants"][0]
            assert (totals["games"], totals["wins"]) == (2 + 2 * games, 1 + games)


async def test_a_run_moves_from_one_to_the_other_and_back(old, new, connect):
    fox = await connect(new, "Fox")
    room = await gather_in_room(fox, seed="1")
    await start(fox)
    for played, server in ((0, old), (60, new), (120, old)):
        fox = await connect(server, "Fox", token=fox.token)
        await fox.do("join", code=room["code"])
        fox.seq = (await fox.expect("board", seq=played))["seq"]
        await fox.play(*LINE[played : played + 60 if played < 120 else None])
    assert (await fox.expect("result"))["standings"][0]["score"] == 104


async def test_the_old_one_can_neither_see_nor_spoil_a_sprint(old, new, connect):
    opening, rest = sprint_of()
    fox, owl = [await connect(new, name, formats=["sprint"]) for name in ("Fox", "Owl")]
    sprint = {"format": "sprint", "seed": "1", "opening": opening, "grace": 2}
    room = await gather_in_room(fox, owl, **sprint)
    await start(fox, owl)
    fox_there = await connect(old, "Fox", token=fox.token)
    assert await fox_there.refusal("join", code=room["code"]) == "no_such_room"
    await fox.play(*rest)
    assert (await owl.expect("result"))["standings"][0]["score"] == 104

    before = await owl.do("record", race=room["race"])
    assert await fox_there.refusal("record", race=room["race"]) == "no_such_race"
    assert await fox_there.refusal("create", challenge=room["race"]) == "no_such_race"
    assert [row["games"] for row in (await fox_there.do("stats"))["variants"]] == [0, 0, 0]
    await fox_there.do("forget")
    assert (await owl.do("record", race=room["race"]))["json"] == before["json"]


async def test_a_room_is_not_taken_out_of_sight_of_a_player_on_the_old_one(old, new, connect):
    fox, owl = await connect(new, "Fox", formats=["sprint"]), await connect(old, "Owl")
    await gather_in_room(fox, owl, seed="1")
    assert await fox.refusal("configure", grace=30) == "wrong_phase"
    await owl.do("leave")

    async def becomes_a_sprint():  # Once Fox has mended the seat that the old release rewrote.
        answer = await fox.ask("configure", format="sprint", seed="1", opening=sprint_of()[0])
        return answer["t"] == "ok"

    await until(becomes_a_sprint)
