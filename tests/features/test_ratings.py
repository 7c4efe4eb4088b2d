import asyncio
import random
from itertools import pairwise
from statistics import correlation

import pytest
from hypothesis import given
from hypothesis import strategies as st

from milligan_server.features.ratings.ladder import Ladder
from milligan_server.features.ratings.skill import Skill, rated
from milligan_server.room.counting import Counts, Duel
from milligan_server.store.database import Unavailable
from milligan_server.store.jobs import JobStore
from tests.support.data import sprint_of, winning_line
from tests.support.servers import STOCKED
from tests.support.wire import all_resign, gather_in_room, start, start_race

LINE = winning_line()


async def race(server, winner, *others, **settings):
    await server.stock("1")
    room = await start_race(winner, *others, **STOCKED, **settings)
    await winner.play(*LINE[:40])
    await all_resign(winner, *others)
    await winner.expect("result", race=room["race"])


async def own(player, **fields):
    me = (await player.do("ratings", **fields))["me"]
    return me["races"], me["rating"], me["place"]


def counts_of(places):
    """Of a race in which every run took its course."""
    counts = dict.fromkeys(Counts.__struct_fields__, True)
    return {
        player: Counts(
            **counts
            | {
                "rated_duels": {
                    who: Duel((at > own) - (at < own))
                    for who, at in places.items()
                    if who != player
                }
            }
        )
        for player, own in places.items()
    }


@given(st.lists(st.integers(1, 6), min_size=2, max_size=9).map(sorted))
def test_among_equals_a_better_place_never_gains_less_and_a_shared_one_the_same(places):
    counts = counts_of(dict(zip("abcdefghi", places, strict=False)))
    after = rated(dict.fromkeys(counts, Skill()), counts, race="", at=0)
    gains = [skill.mu - Skill().mu for skill in after.values()]
    for (place, gain), (next_place, next_gain) in pairwise(zip(places, gains, strict=True)):
        assert gain == pytest.approx(next_gain) if place == next_place else gain > next_gain
    assert sum(gains) == pytest.approx(0, abs=1e-9)


def simulated_correlation(seed, *, luck):
    """200 players whose strengths have a spread of 1; each race adds noise of spread `luck`."""
    rng = random.Random(seed)
    strength = {str(number): rng.gauss(0, 1) for number in range(200)}
    skills = dict.fromkeys(strength, Skill())
    for number in range(20):
        waiting = rng.sample(list(strength), len(strength))
        while waiting:
            size = rng.choice([n for n in range(2, 9) if len(waiting) - n != 1])
            room, waiting = waiting[:size], waiting[size:]
            room.sort(key=lambda player: -rng.gauss(strength[player], luck))
            skills |= rated(
                skills,
                counts_of({player: room.index(player) for player in room}),
                race=str(number),
                at=number,
            )
    assert {skill.races for skill in skills.values()} == {20}

    def ranks(value):
        order = sorted(strength, key=value)
        return [order.index(player) for player in strength]

    return correlation(ranks(strength.get), ranks(lambda player: skills[player].rating))


@pytest.mark.parametrize("seed", range(3))
def test_twenty_races_put_players_in_order_even_if_luck_counts_as_much_as_skill(seed):
    assert simulated_correlation(seed, luck=1) >= 0.9


async def test_five_races_put_a_player_on_the_table_and_long_absence_takes_them_off(
    server, connect
):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    assert await own(fox) == (0, 1500, None)
    await race(server, fox, owl)
    pushed = await owl.expect("room_ratings", lambda told: told["players"][0]["change"])
    assert pushed["players"] == (await owl.do("room_ratings"))["players"]
    changes = {row["id"]: row["change"] for row in pushed["players"]}
    assert changes[fox.id] == -changes[owl.id] > 0
    assert await own(fox) == (1, 1500 + changes[fox.id], None)
    for _ in range(3):
        await race(server, fox, owl)
    assert (await fox.do("ratings"))["total"] == 0
    await race(server, owl, fox)

    table = await owl.do("ratings", offset=1, limit=1)
    assert (table["total"], table["entries"], table["me"]["place"]) == (2, [table["me"]], 2)
    history = await fox.do("rating_history")
    assert [step["change"] > 0 for step in history["races"]] == [True] * 4 + [False]
    assert history["races"][-1]["rating"] == history["me"]["rating"]
    assert history["rivals"] == [
        {"id": owl.id, "name": "Owl", "label": "Owl", "wins": 4, "losses": 1, "draws": 0}
    ]
    assert await own(fox, format="sprint") == (0, 1500, None)

    await server.advance(91 * 86_400)
    await server.duty("retire_absent")()
    assert await own(fox) == (5, history["me"]["rating"], None)
    await race(server, fox, owl)
    assert (await own(fox))[2] == 1
    await owl.do("forget")
    assert (await own(owl), (await fox.do("rating_history"))["rivals"]) == ((0, 1500, None), [])


async def test_only_people_on_a_secret_deal_in_a_rated_room_count(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    program = await connect(server, "Tin", bot=True)
    await race(server, fox, owl, rated=False)
    await race(server, fox, program)
    await server.stock("1")
    await gather_in_room(fox, owl, countdown=30, **STOCKED)
    await fox.do("start")
    await owl.do("leave")
    await server.advance(30)
    await fox.do("resign")
    await race(server, fox, owl, seed="1")
    assert await own(fox) == await own(owl) == (0, 1500, None)

    await race(server, program, fox, owl)
    assert (await own(fox), await own(program)) == ((1, 1500, None), (0, 1500, None))


async def test_a_leaver_finishes_at_their_score_in_the_races_own_format(server, connect):
    fox, owl = [await connect(server, name, formats=["sprint"]) for name in ("Fox", "Owl")]
    await server.stock_sprints("1")
    await start_race(fox, owl, format="sprint")
    await owl.play(*sprint_of()[1][:-1])
    await owl.do("leave")
    await fox.do("resign")
    assert (await own(owl, format="sprint"))[1] > 1500 > (await own(fox, format="sprint"))[1]
    assert (await own(owl))[0] == 0


async def test_a_race_whose_job_runs_again_counts_once(server, connect, monkeypatch):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    remove, crashes = JobStore.remove, []

    async def crash_once(self, job_id):
        if not crashes:
            crashes.append(job_id)
            await self.postpone(job_id, 0)
            raise Unavailable
        await remove(self, job_id)

    monkeypatch.setattr(JobStore, "remove", crash_once)
    await race(server, fox, owl)
    assert await server.store.jobs.payload(crashes[0]) is None
    assert (await own(fox))[0] == 1


async def test_two_races_of_one_player_that_end_together_both_count(
    start_server, connect, monkeypatch
):
    servers = [await start_server(), await start_server()]
    await servers[0].stock("1", "1")
    foxes = [await connect(server, "Fox", token="f" * 64) for server in servers]
    for server, fox in zip(servers, foxes, strict=True):
        await gather_in_room(fox, rival := await connect(server, "Owl"), **STOCKED)
        await start(fox, rival)
        await fox.play(*LINE[:40])
        await rival.do("resign")
    read, both_have_read, readers = Ladder._stored, asyncio.Event(), []

    async def read_together(self, players):
        readers.append(stored := await read(self, players))
        if len(readers) == 2:
            both_have_read.set()
        await both_have_read.wait()
        return stored

    monkeypatch.setattr(Ladder, "_stored", read_together)
    await asyncio.gather(*(fox.do("resign") for fox in foxes))
    first, second = (await foxes[0].do("rating_history"))["races"]
    assert 1500 < first["rating"] == second["rating"] - second["change"]
