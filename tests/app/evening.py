"""A store caught in the middle of an evening. `python -m tests.app.evening` adds this version's."""

import asyncio
import json
from datetime import UTC, datetime

from milligan_server.app.admin import backups
from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.version import version
from tests.app.history import play_daily, token_of
from tests.app.released import FOLDER, recording, save_redis
from tests.support.data import sprint_of, winning_line
from tests.support.nights import LINE, MOVES_FOR_SCORE, play_round
from tests.support.servers import STOCKED
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race

# Ahead of any real clock, so that a server which opens the sample finds nothing overdue.
EVENING = datetime(2100, 6, 15, 20, tzinfo=UTC)
PEOPLE = ("Ann", "Bob", "Cat", "Dan", "Eve", "Gus")
SPRINT_MOVES, DAILY_MOVES = 6, 30


async def make_evening(server, connect):
    """Returns the codes, ids and secrets of what it leaves behind."""
    await server.travel_to(EVENING)
    admin = assemble(server.store, Settings()).admin
    invite = await admin.invitations.issue(uses=2, life_ms=365 * 86_400_000)

    def person(name, **hello):
        return connect(server, name, token=token_of(name), formats=["sprint"], **hello)

    ann = await person("Ann", invite=invite)
    bob, cat, dan, eve, gus = [await person(name) for name in PEOPLE[1:]]
    phone = await connect(server, "Ann", link=(await ann.do("link"))["code"])

    for _ in range(5):
        await server.stock("1")
        rated = (await start_race(ann, bob, eve, **STOCKED))["race"]
        await play_round_now({eve: 3, ann: 2, bob: 1})
    await server.stock("2")
    for player, moves in ((eve, 150), (bob, 120)):
        await play_daily(player, winning_line(seed="2")[:moves])
    await admin.players.set_banned(eve.id, True)

    challenge = await gather_in_room(cat, challenge=rated)
    await start(cat)
    await play_round_now({cat: 2})

    await server.stock("1", "1", "1")
    night = await gather_in_room(ann, bob, rounds=3, pause=600, **STOCKED)
    ann.forget_unread(), bob.forget_unread()
    await ann.do("start")
    await play_round(1, {ann: 1, bob: 2})
    await bob.do("say", text="One up")
    await until(lambda: _next_round_is_dealt(server, night["code"]))

    await server.stock_sprints("1")
    sprint = await start_race(cat, dan, format="sprint", **STOCKED)
    await cat.play(*sprint_of()[1][:SPRINT_MOVES])

    daily = await gus.do("daily")
    gus.seq = 0
    await gus.play(*winning_line(seed="2")[:DAILY_MOVES])

    return {
        "ids": {name: (await person(name)).id for name in PEOPLE if name != "Eve"},
        "invite": invite,
        "phone": phone.token,
        "rated": rated,
        "challenge": challenge["code"],
        "night": night["code"],
        "sprint": sprint["code"],
        "daily": daily["code"],
    }


async def play_round_now(scores):
    for player, score in scores.items():
        await player.play(*LINE[: MOVES_FOR_SCORE[score]])
        await player.do("resign")
    for player in scores:
        await player.expect("result", race=player.board["race"])
        player.forget_unread()


async def leave_a_race_unfiled(server, connect):
    """As if the server had died between a result and its filing."""

    async def die(finished):
        raise asyncio.CancelledError

    hal = await connect(server, "Hal", token=token_of("Hal"))
    race = (await start_race(hal, seed="1"))["race"]
    await hal.play(*winning_line()[:60])
    server.kernel.finishing.subscribers[:] = [die]
    await hal.send("resign")
    await until(lambda: server.store.jobs.payload(f"{race}:finished"))
    return race


async def what_people_see(server, connect):
    seen = {}
    for name in ("Ann", "Bob", "Cat"):
        player = await connect(server, name, token=token_of(name))
        for kind in ("stats", "ratings", "rating_history", "leaderboard", "daily_info"):
            answer = await player.do(kind)
            seen[f"{name} {kind}"] = {field: answer[field] for field in answer.keys() - {"ref"}}
    return seen


async def _next_round_is_dealt(server, code):
    return (await server.kernel.rooms.load(code)).room.series.next_race


async def _record(folder):
    async with recording() as (redis, server, connect):
        left = await make_evening(server, connect)
        left["answers"] = await what_people_see(server, connect)
        folder.mkdir()  # A release's files are never written twice.
        destination = str(folder / "backup.jsonl.gz")
        await backups.save(StoreSettings(redis=redis.url), destination, keep_days=None)
        left["unfiled"] = await leave_a_race_unfiled(server, connect)
        # Redis expires keys by the real clock, and the sample must outlast that.
        for key in await redis.call("KEYS", "milligan:*"):
            if not any(part in key for part in (":probe", ":log:", ":notices")):
                await redis.call("PERSIST", key)
        await save_redis(redis, folder / "redis.tar.gz")
    (folder / "answers.json").write_text(json.dumps(left, sort_keys=True) + "\n")


if __name__ == "__main__":
    asyncio.run(_record(FOLDER / version() / "evening"))
