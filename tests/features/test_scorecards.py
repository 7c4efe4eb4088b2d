"""Tables that outlast their rooms: a challenge's, and a night's."""

from tests.support.clubs import club_of
from tests.support.nights import LINE, MOVES_FOR_SCORE, play_round
from tests.support.servers import STOCKED
from tests.support.wire import gather_in_room, start_race


async def run(player, score, **settings):
    room = await start_race(player, **settings)
    await player.play(*LINE[: MOVES_FOR_SCORE[score]])
    await player.do("resign")
    return await player.expect("result", race=room["race"])


async def test_a_challenge_has_one_table_of_first_attempts(server, connect):
    fox, owl, dev = [await connect(server, name) for name in ("Fox", "Owl", "Dev")]
    race = (await run(fox, 2, seed="1"))["race"]
    assert (await owl.do("challenge_table", race=race))["entries"][0]["score"] == 2
    await run(dev, 3, challenge=race)
    result = await run(owl, 1, challenge=race)
    recent = (await owl.do("stats"))["recent"][0]
    await run(owl, 4, challenge=race)
    await run(fox, 4, challenge=race)

    table = await owl.do("challenge_table", race=race)
    assert [(each["name"], each["score"]) for each in table["entries"]] == [
        ("Dev", 3),
        ("Fox", 2),
        ("Owl", 1),
    ]
    assert result["standings"][0]["place"] == recent["place"] == table["me"]["place"] == 3
    answers = [item for item in (await fox.do("agenda"))["items"] if item["kind"] == "answer"]
    assert [item["text"].format(who=item["who"]) for item in answers] == [
        "Owl did not beat your 2, with 1.",
        "Dev beat your 2, with 3.",
    ]
    await dev.do("forget")
    assert (await fox.do("challenge_table", race=race))["entries"][0]["name"] == "(removed)"


async def test_a_nights_table_outlives_its_room_and_is_listed_in_its_club(server, connect):
    await server.stock("1", "1")
    fox, owl, member, outsider = [
        await connect(server, name) for name in ("Fox", "Owl", "Elk", "Yak")
    ]
    club = await club_of(fox, member)
    code = (await gather_in_room(fox, owl, rounds=3, club=club["id"], **STOCKED))["code"]
    await fox.do("start")
    await play_round(1, {fox: 1, owl: 2})
    assert not (await owl.do("stats"))["nights"][0]["over"]
    await fox.do("end_night")
    final = await fox.expect("final")
    for player in (fox, owl):
        await player.do("leave")
    await server.advance(3601)
    assert await fox.refusal("join", code=code) == "no_such_room"

    [night] = (await fox.do("stats"))["nights"]
    assert (night["over"], night["winners"], night["place"]) == (True, ["Owl"], 2)
    assert [each["id"] for each in (await member.do("club", id=club["id"]))["nights"]] == [
        night["id"]
    ]
    for reader in (owl, member):
        assert (await reader.do("night", id=night["id"]))["standings"] == final["standings"]
    assert await outsider.refusal("night", id=night["id"]) == "forbidden"


async def test_the_agenda_has_a_race_that_runs_on_another_device(server, connect):
    fox = await connect(server, "Fox")
    code = (await start_race(fox, seed="1"))["code"]
    phone = await connect(server, "Fox", token=fox.token)
    assert (await phone.do("agenda"))["items"][0]["code"] == code
    await fox.do("resign")
    assert {item["kind"] for item in (await phone.do("agenda"))["items"]} == {"daily"}


async def test_a_challenge_keeps_its_terms_and_its_host_cannot_spend_a_friends_attempt(
    server, connect
):
    fox, owl = [await connect(server, name) for name in ("Fox", "Owl")]
    race = (await run(fox, 2, seed="1", undo=False, time_limit=60))["race"]
    await owl.do("create", challenge=race)
    assert await owl.refusal("configure", undo=True) == "forbidden"
    assert await owl.refusal("configure", time_limit=600) == "forbidden"
    for player in (fox, owl):
        player.forget_unread()
    await start_race(fox, owl, challenge=race)
    await fox.do("end")
    await owl.expect("result")
    owl.forget_unread()
    await run(owl, 3, challenge=race)
    assert (await owl.do("challenge_table", race=race))["me"]["score"] == 3


async def test_a_night_that_is_ended_between_rounds_is_final_at_once(server, connect):
    fox = await connect(server, "Fox")
    await server.stock("1", "1", "1")
    await gather_in_room(fox, rounds=3, pause=600, **STOCKED)
    fox.forget_unread()
    await fox.do("start")
    await play_round(1, {fox: 1})
    await fox.do("end_night")
    assert [night["over"] for night in (await fox.do("stats"))["nights"]] == [True]
