"""Heavy work stays off the event loop, goes by turns, and is capped where it lasts."""

import asyncio
from types import SimpleNamespace

import pytest

from milligan_server.features.bots.recorder import BotRecorder
from milligan_server.features.records import Archive, unpacking
from milligan_server.features.records.stats import Stats
from milligan_server.gateway import limits, sharing
from milligan_server.live.closing import close_room
from milligan_server.live.peer import Budget
from milligan_server.live.players import PROFILE_IN_RUNS
from milligan_server.room import files
from tests.features.test_forgetting import names_in
from tests.support.data import winning_line
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race


@pytest.fixture
async def at(start_server, connect):
    """Connects a player from one of a few addresses."""

    async def arrive(address, name="Fox", **hello):
        headers = {"X-Forwarded-For": f"192.0.2.{address}"}
        return await connect(arrive.server, name, headers=headers, **hello)

    arrive.server = await start_server(trusted_proxies="127.0.0.1")
    return arrive


async def test_a_large_race_file_is_never_parsed_on_the_event_loop(server, connect, monkeypatch):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    race = (await start_race(fox, owl, seed="1"))["race"]
    await fox.play(*winning_line())
    await owl.do("resign")
    await fox.expect("result")
    small = await fox.do("create", challenge=race)

    with monkeypatch.context() as patch:
        patch.setattr(unpacking, "SMALL_BYTES", 100)
        patch.setattr(files, "parse", None)  # A worker process has its own.
        large = await fox.do("create", challenge=race)
        await owl.do("forget")
        assert await names_in(race, fox) == ["Fox", "(removed)"]
    rooms = [(await server.kernel.rooms.load(room["code"])).room for room in (small, large)]
    assert rooms[0].race.playbacks["ghost-1"][-1].score == 104
    assert rooms[0].race.playbacks == rooms[1].race.playbacks


async def test_players_who_are_forgotten_together_share_a_rewrite(server, connect, monkeypatch):
    players = [await connect(server, f"Fox {number}") for number in range(8)]
    race = (await start_race(*players, seed="1"))["race"]
    await players[0].do("end")
    await players[0].expect("result")
    rewrite, rewrites, asked = Archive.rewrite, [], []
    races_of = Stats.races

    async def note_asking(stats, player):
        races = await races_of(stats, player)
        asked.append(player)
        return races

    async def rewrite_once_all_have_asked(*arguments):
        rewrites.append(arguments)
        await until(lambda: len(asked) == len(players))
        await rewrite(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Stats, "races", note_asking)
        patch.setattr(Archive, "rewrite", rewrite_once_all_have_asked)
        await asyncio.gather(*(player.do("forget") for player in players))
    assert len(rewrites) == 2
    assert await names_in(race, players[0]) == ["(removed)"] * 8


async def test_bots_of_live_rooms_come_first_by_turns_and_a_dead_rooms_never(at, monkeypatch):
    recorded, go_on = [], asyncio.Event()

    async def record(_, deal, strength):
        recorded.append(deal.seed)
        await go_on.wait()
        return ()

    async def room_with_a_bot(address, seed):
        host = await at(address)
        code = (await gather_in_room(host, seed=seed))["code"]
        await host.do("add_bot")
        return SimpleNamespace(host=host, code=code)

    monkeypatch.setattr(BotRecorder, "_record", record)
    seeds = ["first", "closed", "left", "lobby", "racing"]
    rooms = {seed: await room_with_a_bot(1, seed) for seed in seeds}
    await room_with_a_bot(2, "stranger")
    await start(rooms["racing"].host)
    await rooms["left"].host.do("leave")
    await close_room(at.server.kernel.rooms, at.server.store.rooms, rooms["closed"].code)
    go_on.set()
    await until(lambda: "lobby" in recorded)
    await room_with_a_bot(1, "last")
    await until(lambda: "last" in recorded)
    assert recorded == ["first", "stranger", "racing", "lobby", "last"]


async def test_an_address_adds_only_so_many_runs_in_a_day(at, monkeypatch):
    daily_cap = limits.RATES[Budget.RUNS]
    assert (daily_cap.burst, daily_cap.each_second * 86_400) == (10_000, pytest.approx(10_000))
    monkeypatch.setitem(
        limits.RATES, Budget.RUNS, limits.Rate(6 + 4 * PROFILE_IN_RUNS + 0.01, 1e-6, "Too many")
    )
    await at.server.stock("1")
    host, *guests = [await at(1) for _ in range(4)]
    await start_race(host, *guests, seed="1")
    assert await host.refusal("start") == "wrong_phase"
    await gather_in_room(host, *guests, seed="1")
    assert await host.refusal("start") == "rate_limited"

    await guests[0].do("daily")
    for request in ("daily", "create", "forget"):
        assert await guests[1].refusal(request) == "rate_limited"
    stranger = await at(2)
    await start_race(stranger, *guests, seed="1")


async def test_a_school_of_300_behind_one_address_is_never_refused(
    start_server, connect, monkeypatch
):
    async def no_run(*_):
        return ()

    monkeypatch.setattr(BotRecorder, "_record", no_run)
    monkeypatch.setattr(sharing, "_CONTESTED_SECONDS", 0)  # Or it would also wait for its share.
    server = await start_server(password="pw")

    async def arrive(number):
        pupil = await connect(server)
        assert await pupil.refusal("hello", v=1, name="Pupil", password="typo") == "forbidden"
        await pupil.hello(f"Pupil {number}", password="pw")
        assert await pupil.refusal("join", code="AAAAAA") == "no_such_room"
        await pupil.do("create", seed="1")
        await pupil.do("add_bot")
        return pupil

    async def lesson(pupils):
        race = (await start_race(*pupils, seed="1"))["race"]
        await asyncio.gather(*(pupil.play("d") for pupil in pupils))
        await pupils[0].do("end")
        for request, fields in {"record": {"race": race}, "stats": {}}.items():
            await asyncio.gather(*(pupil.do(request, **fields) for pupil in pupils))

    school = [pupil for _ in range(6) for pupil in await asyncio.gather(*map(arrive, range(50)))]
    await asyncio.gather(*(lesson(school[first::30]) for first in range(30)))
    assert not server.kernel.meters.refusals["rate_limited"]
