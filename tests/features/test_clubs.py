"""Clubs, leagues and cups over the wire. The clock is moved, so windows are days long."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import icalendar
import pytest

from milligan_protocol import limits
from milligan_protocol.deals import commitment_for
from milligan_server.app.admin import backups, membership
from milligan_server.app.settings import StoreSettings
from milligan_server.features.clubs.playing import ClubEvent
from milligan_server.store.clock import Clock
from milligan_server.store.database import Unavailable
from tests.gateway.fetching import fetch
from tests.support.clubs import DAY, club_of, play, start_contest
from tests.support.nights import LINE


@pytest.fixture
async def server(start_server):
    server = await start_server()
    await server.stock(*"1" * 12)
    return server


@pytest.fixture
async def people(server, connect):
    return [await connect(server, name) for name in ("Ann", "Bob", "Cat", "Dan", "Eve")]


def table(contest):
    return [(row["name"], row["place"], row.get("points")) for row in contest["standings"]]


async def now_shows(player, contest):
    return await player.do("contest", id=contest["id"])


async def test_a_club_is_for_its_members_and_is_run_by_its_organisers(people):
    ann, bob, cat, outsider, _ = people
    club = await club_of(ann, bob)
    league = await start_contest(ann, club, rounds=1, every=DAY)
    event = league["events"][0]["id"]
    for request, fields in {
        "club": {"id": club["id"]},
        "contest": {"id": league["id"]},
        "attempt": {"event": event},
        "event_table": {"event": event},
        "leaderboard": {"club": club["id"]},
        "ratings": {"club": club["id"]},
        "create": {"club": club["id"]},
        "sheet": {"table": "contest", "id": league["id"]},
        "join_club": {"invite": club["id"] + "0" * 20},
    }.items():
        assert await outsider.refusal(request, **fields) == "forbidden"
    assert "invite" not in await bob.do("club", id=club["id"])
    assert await bob.refusal("edit_club", club=club["id"], remove=ann.id) == "forbidden"
    assert await bob.refusal("end_contest", id=league["id"]) == "forbidden"
    assert await ann.refusal("edit_club", club=club["id"], dismiss=ann.id) == "forbidden"

    await cat.do("join_club", invite=f" <https://example.org/#club={club['invite'].upper()}>.")
    await ann.do("edit_club", club=club["id"], remove=cat.id)
    assert await cat.refusal("join_club", invite=club["invite"]) == "forbidden"
    invite = (await ann.do("edit_club", club=club["id"], new_invite=True))["invite"]
    assert await outsider.refusal("join_club", invite=club["invite"]) == "forbidden"
    await cat.do("join_club", invite=invite)

    assert (await ann.do("leave_club", club=club["id"]))["clubs"] == []
    members = (await bob.do("club", id=club["id"]))["members"]
    assert [(each["name"], each["organiser"]) for each in members] == [
        ("Bob", True),
        ("Cat", False),
    ]
    for last in (bob, cat):
        await last.do("leave_club", club=club["id"])
    assert await ann.refusal("join_club", invite=invite) == "forbidden"


async def test_a_league_plays_itself_out(server, people):
    ann, bob, cat, dan, _ = people
    club = await club_of(ann, bob, cat)
    league = await start_contest(ann, club, rounds=3, every=7 * DAY, window=2 * DAY, best=2)
    first, second, third = (event["id"] for event in league["events"])
    assert league["events"][0]["commitment"] == commitment_for("miss-milligan", "1")
    assert await ann.refusal("attempt", event=second) == "wrong_phase"

    race = (await play(ann, first, 3))["race"]
    assert [each["name"] for each in (await play(bob, first, 1))["players"]] == ["Bob", "Ann"]
    assert await ann.refusal("attempt", event=first) == "already_played"
    for request in ({"t": "record"}, {"t": "analyse"}):
        assert await ann.refusal(**request, race=race) == "not_revealed"
    for again in ("challenge", "retry"):
        assert await ann.refusal("create", **{again: race}) == "not_revealed"
    [item] = [each for each in (await cat.do("agenda"))["items"] if each["kind"] == "round"]
    assert item["text"] == "Round 1 closes {when}. You have not played; 2 of 3 have."
    assert (item["event"], item["closes_at"]) == (first, league["events"][0]["closes_at"])
    shown = await now_shows(ann, league)
    assert (shown["reminder"].splitlines()[-1], shown["events"][0]["seed"]) == ("Cat", None)

    await play(cat, first, 2)
    shown = await now_shows(cat, league)
    assert [(each["state"], each["seed"]) for each in shown["events"][:2]] == [
        ("over", "1"),
        ("upcoming", None),
    ]
    assert shown["events"][1]["opens_at"] == league["events"][1]["opens_at"]
    await ann.do("record", race=race)
    assert (await bob.do("stats"))["recent"][0]["place"] == 3

    await server.advance(7 * DAY)
    await dan.do("join_club", invite=club["invite"])
    for player, score in ((dan, 3), (bob, 2), (ann, 1)):
        await play(player, second, score)
    await server.advance(7 * DAY)
    assert await cat.refusal("attempt", event=second) == "wrong_phase"
    for player, score in ((bob, 2), (ann, 1)):
        await play(player, third, score)
    await server.advance(2 * DAY)

    final = await now_shows(dan, league)
    assert table(final) == [("Ann", 1, 4), ("Bob", 1, 4), ("Dan", 3, 3), ("Cat", 4, 2)]
    assert [row["totals"] for row in final["standings"][:2]] == [[3, 4, 4], [1, 3, 4]]
    assert (await ann.do("sheet", table="contest", id=league["id"]))["csv"].splitlines()[
        -1
    ] == '4,"Cat",2,2,"",""'
    again = await ann.do("new_season", id=league["id"])
    assert (final["over"], again["over"], again["season"]) == (True, False, 2)
    listed = (await dan.do("club", id=club["id"]))["contests"]
    assert [[who["name"] for who in each["winners"]] for each in listed] == [[], ["Ann", "Bob"]]


async def test_a_late_attempt_runs_its_full_time_on_any_device_and_keeps_the_deal_sealed(
    server, connect, people
):
    ann, bob, *_ = people
    league = await start_contest(ann, await club_of(ann, bob), rounds=1, every=60)
    event = league["events"][0]["id"]
    race = (await play(ann, event, 1))["race"]
    await server.advance(50)
    room = await bob.do("attempt", event=event)
    await bob.play(*LINE[:3])
    await server.advance(600)
    phone = await connect(server, "Bob", token=bob.token)
    assert (await phone.do("agenda"))["items"][0].items() >= {
        "kind": "running",
        "event": event,
    }.items()
    assert (await phone.do("attempt", event=event))["race"] == room["race"]
    await phone.expect("board", seq=3)
    assert await ann.refusal("record", race=race) == "not_revealed"
    await server.advance(1200)
    assert (await now_shows(ann, league))["over"]
    await ann.do("record", race=race)


async def test_an_attempt_whose_room_never_opened_holds_nothing_up(server, people, monkeypatch):
    ann, bob, *_ = people
    league = await start_contest(ann, await club_of(ann, bob), rounds=1, every=60)

    async def die(_):
        raise Unavailable

    monkeypatch.setattr(ClubEvent, "ghosts", die)
    assert await bob.refusal("attempt", event=league["events"][0]["id"]) == "unavailable"
    await server.advance(1801)
    await server.duty("sweep_contests")()
    assert (await now_shows(ann, league))["over"]


async def test_a_lone_founder_does_not_close_the_first_round(people):
    ann = people[0]
    league = await start_contest(ann, await club_of(ann), rounds=2, every=DAY)
    await play(ann, league["events"][0]["id"], 1)
    assert (await now_shows(ann, league))["events"][0]["state"] == "open"


async def test_organisers_extend_void_and_end(server, people):
    ann, bob, cat, *_ = people
    league = await start_contest(ann, await club_of(ann, bob, cat), rounds=3, every=DAY)
    event = league["events"][0]
    for _ in range(2):
        extended = await ann.do("extend", event=event["id"], seconds=3600, once="a")
    assert extended["events"][0]["closes_at"] == event["closes_at"] + 3_600_000
    await play(ann, event["id"], 1)
    await play(bob, event["id"], 2)
    assert table(await ann.do("void", event=event["id"], player=bob.id))[0] == ("Ann", 1, 1)
    entries = (await cat.do("event_table", event=event["id"]))["entries"]
    assert [each["note"] for each in entries] == [None, "void", "yet to play"]
    await ann.do("void", event=event["id"], player=bob.id, void=False)
    ended = await ann.do("end_contest", id=league["id"])
    assert (ended["over"], len(ended["events"]), table(ended)[0]) == (True, 1, ("Bob", 1, 2))
    assert await ann.refusal("extend", event=event["id"], seconds=60) == "wrong_phase"


async def test_a_repeated_request_founds_one_club_and_one_league(people):
    ann = people[0]
    clubs = [await ann.do("new_club", name="Tuesdays", once="a") for _ in range(2)]
    leagues = [await start_contest(ann, clubs[0], rounds=1, every=60, once="b") for _ in range(2)]
    assert (clubs[0]["id"], leagues[0]["id"]) == (clubs[1]["id"], leagues[1]["id"])
    assert len((await ann.do("club", id=clubs[0]["id"]))["contests"]) == 1


async def test_a_cup_is_seeded_kept_secret_and_decided(server, people):
    ann, bob, cat, dan, eve = people
    cup = await start_contest(ann, await club_of(*people), "new_cup", window=DAY)
    by_players = {frozenset(tie["entrants"]): tie["id"] for tie in cup["events"]}
    assert by_players.keys() == {frozenset({dan.id, eve.id}), frozenset({bob.id, cat.id})}
    assert [tie["why"] for tie in cup["bracket"][0]["ties"]] == ["bye", None, "bye", "bye"]
    first = by_players[frozenset({dan.id, eve.id})]
    assert await ann.refusal("attempt", event=first) == "forbidden"
    item = (await dan.do("agenda"))["items"][0]
    assert (item["text"], item["who"]) == ("Quarter-final: you play {who}, by {when}.", "Eve")

    await play(eve, first, 2)
    assert [each["score"] for each in (await dan.do("event_table", event=first))["entries"]] == [
        None
    ] * 2
    assert len((await play(dan, first, 1))["players"]) == 1
    semi = (await now_shows(ann, cup))["events"][-1]
    assert (semi["round"], semi["entrants"], semi["state"]) == (2, [ann.id, eve.id], "open")

    assert (await ann.do("void", event=first, player=eve.id))["events"][-1]["entrants"] == [
        ann.id,
        dan.id,
    ]
    await play(dan, semi["id"], 0)
    assert await ann.refusal("void", event=first, player=eve.id, void=False) == "wrong_phase"
    await server.advance(DAY)
    shown = await now_shows(ann, cup)
    assert [(tie["winner"], tie["why"]) for tie in shown["bracket"][1]["ties"]] == [
        (dan.id, "walkover"),
        (bob.id, "neither played, so the higher seed"),
    ]
    for finalist in (dan, bob):
        await play(finalist, shown["events"][-1]["id"], 0)
    final = await now_shows(ann, cup)
    assert (final["over"], final["bracket"][2]["ties"][0]["why"]) == (
        True,
        "a dead heat, so the higher seed",
    )
    assert [(name, place) for name, place, _ in table(final)] == [
        ("Bob", 1),
        ("Dan", 2),
        ("Ann", 3),
        ("Cat", 3),
        ("Eve", 5),
    ]


async def test_whole_days_keep_their_clock_time(server, people):
    ann, london = people[0], ZoneInfo("Europe/London")
    await server.travel_to(datetime(2031, 3, 1, tzinfo=UTC))
    opens_at = 1000 * int(datetime(2031, 3, 20, 21, tzinfo=london).timestamp())
    league = await start_contest(
        ann,
        await club_of(ann),
        rounds=3,
        every=7 * DAY,
        opens_at=opens_at,
        time_zone=" europe/london",
    )
    edges = [
        event[edge] // 1000 for event in league["events"] for edge in ("opens_at", "closes_at")
    ]
    assert {datetime.fromtimestamp(edge, london).hour for edge in edges} == {21}
    assert len({edge % DAY for edge in edges}) == 2


@pytest.mark.parametrize(("days_away", "moved_by"), [(3, 0), (4, 4), (20, 20)])
async def test_no_round_is_lost_to_a_server_that_was_off(server, people, days_away, moved_by):
    ann, bob, *_ = people
    league = await start_contest(ann, await club_of(ann, bob), rounds=3, every=7 * DAY)
    await server.advance(DAY)
    await server.outage(days_away * DAY)
    for _ in range(2):
        events = (await now_shows(bob, league))["events"]
        moves = [
            new["closes_at"] - old["closes_at"]
            for new, old in zip(events, league["events"], strict=True)
        ]
        assert moves == [1000 * moved_by * DAY] * 3
    await play(bob, events[0]["id"], 1)


async def test_the_calendar_has_an_alarm_for_each_deadline_and_only_its_link_finds_it(
    server, people
):
    ann, bob, *_ = people
    league = await start_contest(
        ann, await club_of(ann, bob), rounds=2, every=DAY, name="A; B, \\n"
    )
    await play(ann, league["events"][0]["id"], 1)
    paths = [(await player.do("calendar"))["path"] for player in (ann, bob)]
    for path, events in zip(paths, (league["events"][1:], league["events"]), strict=True):
        entries = icalendar.Calendar.from_ical((await fetch(server, f"/{path}"))[2]).events
        assert [int(each.start.timestamp()) for each in entries] == [
            e["closes_at"] // 1000 for e in events
        ]
        assert all(len(each.walk("VALARM")) == 1 for each in entries)
    assert entries[0]["summary"] == "A; B, \\n: Round 1 closes"
    await ann.do("calendar", renew=True)
    assert (await fetch(server, f"/{paths[0]}"))[0] == 404


async def test_bans_renames_and_forget_reach_a_club(server, people, redis_url):
    ann, bob, cat, *_ = people
    settings, club = StoreSettings(redis=redis_url), await club_of(ann, bob, cat)
    league = await start_contest(ann, club, rounds=1, every=DAY)
    for player, score in ((ann, 3), (bob, 2), (cat, 1)):
        await play(player, league["events"][0]["id"], score)
    await membership.set_banned(settings, "Ann", True)
    await membership.rename(settings, "Bob", "Rob")
    assert table(await now_shows(cat, league)) == [("Rob", 1, 2), ("Cat", 2, 1)]
    shown = await bob.do("club", id=club["id"])
    assert (shown["organiser"], shown["contests"][0]["winners"][0]["name"]) == (True, "Rob")
    await bob.do("forget")
    assert table(await now_shows(cat, league)) == [("(removed)", 1, 2), ("Cat", 2, 1)]
    assert (await cat.do("club", id=club["id"]))["organiser"]


async def test_a_restored_league_loses_no_round_and_gives_no_second_attempt(
    server, start_server, connect, people, redis_url, tmp_path, monkeypatch
):
    ann, bob, *_ = people
    settings = StoreSettings(redis=redis_url)
    club = await club_of(ann, bob)
    *_, league = [await start_contest(ann, club, rounds=2, every=DAY) for _ in range(3)]
    event = league["events"][0]["id"]
    race = (await play(ann, event, 1))["race"]
    await server.stop()
    await backups.save(settings, str(tmp_path / "backup"), keep_days=None)
    monkeypatch.setattr(Clock, "instant", lambda _, stamp: stamp // 1000 + 7000 * DAY)
    await backups.load(settings, tmp_path / "backup", replace=True)

    server = await start_server()
    ann, bob = [await connect(server, "?", token=each.token, rename=False) for each in (ann, bob)]
    assert await ann.refusal("attempt", event=event) == "already_played"
    assert await ann.refusal("record", race=race) == "not_revealed"
    assert [each["state"] for each in (await now_shows(bob, league))["events"]] == [
        "open",
        "upcoming",
    ]


async def test_the_daily_is_an_event_and_can_be_shown_for_a_club(people):
    ann, bob, outsider, *_ = people
    club = await club_of(ann, bob)
    event = (await ann.do("agenda"))["items"][-1]["event"]
    for player, score in ((outsider, 3), (bob, 2), (ann, 1)):
        assert (await play(player, event, score))["kind"] == "daily"
    board = await ann.do("leaderboard", club=club["id"], offset=1)
    assert (board["total"], board["entries"], board["me"]["place"]) == (2, [board["me"]], 2)
    assert "3rd of 3" in (await ann.do("agenda"))["items"][0]["share"]


async def test_limits_are_refused_clearly(people, monkeypatch):
    ann, bob, cat, *_ = people
    for limit in ("CLUB_MEMBERS", "CLUBS_FOR_A_PLAYER", "RUNNING_CONTESTS"):
        monkeypatch.setattr(limits, limit, 2)
    club = await club_of(ann, bob)
    await club_of(ann)
    league = {"club": club["id"], "name": "L", "rounds": 1, "every": 60, "format": "classic"}
    for wrong in (
        {"rounds": 101},
        {"every": 4},
        {"best": 2},
        {"time_zone": "../x"},
        {"opens_at": 1_900_000_000},
    ):
        assert await ann.refusal("new_league", **league | wrong) == "bad_message"
    for _ in range(2):
        await ann.do("new_league", **league)
    refusals = [
        await cat.ask("join_club", invite=club["invite"]),
        await ann.ask("new_club", name="Third"),
        await ann.ask("new_league", **league),
    ]
    assert all(" 2 " in refusal["message"] for refusal in refusals)


async def test_whoever_leaves_a_tie_loses_it_even_if_they_have_played(people):
    ann, bob, *_ = people
    club = await club_of(ann, bob)
    cup = await start_contest(ann, club, "new_cup", window=DAY)
    await play(bob, cup["events"][0]["id"], 0)
    await bob.do("leave_club", club=club["id"])
    assert table(await now_shows(ann, cup))[0][:2] == ("Ann", 1)


async def test_being_forgotten_gives_no_second_attempt(people):
    ann, bob, cat, *_ = people
    club = await club_of(ann, bob, cat)
    league = await start_contest(ann, club, rounds=2, every=DAY)
    await play(bob, event := league["events"][0]["id"], 1)
    await bob.do("forget")
    await bob.do("join_club", invite=club["invite"])
    assert await bob.refusal("attempt", event=event) == "already_played"
    await play(ann, event, 1)
    await play(cat, event, 1)
    assert (await now_shows(ann, league))["events"][0]["state"] == "over"


async def test_being_forgotten_brings_back_no_banned_result(server, people, redis_url):
    ann, bob, *_ = people
    club = await club_of(bob, ann)
    league = await start_contest(bob, club, rounds=1, every=DAY)
    for player, score in ((ann, 3), (bob, 2)):
        await play(player, league["events"][0]["id"], score)
    await membership.set_banned(StoreSettings(redis=redis_url), "Ann", True)
    await server.kernel.hub.players.forget(ann.id)
    assert table(await now_shows(bob, league))[0] == ("Bob", 1, 1)


async def test_a_club_whose_only_member_is_banned_falls_to_the_next_to_join(people, redis_url):
    ann, bob, *_ = people
    club = await club_of(ann)
    await membership.set_banned(StoreSettings(redis=redis_url), "Ann", True)
    assert (await bob.do("join_club", invite=club["invite"]))["organiser"]
