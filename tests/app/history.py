"""Two days in the life of a server, played over the wire, and what players can see of them."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from tests.support.clubs import DAY, club_of, play, start_contest
from tests.support.data import sprint_of, winning_line
from tests.support.nights import play_round
from tests.support.servers import STOCKED
from tests.support.wire import gather_in_room, start, start_race

# In one week but in two months.
FIRST_DAY, SECOND_DAY = "2026-03-31", "2026-04-01"
FIRST_NOON = datetime(2026, 3, 31, 12, tzinfo=UTC)
LAST_EVENING = datetime(2026, 4, 1, 20, tzinfo=UTC)
NAMES = ("Fox", "Owl \u732b\U0001f989", 'Elk "\\n" {0}')


def token_of(name):
    return sha256(name.encode()).hexdigest()


async def play_daily(player, moves, variant="miss-milligan"):
    room = await player.do("daily", variant=variant)
    player.seq = 0
    acks = await player.play(*moves)
    if acks[-1]["foundation"] < 104:
        await player.do("resign")
    await player.expect("result", race=room["race"])
    return room["race"]


async def make_history(server, connect):
    """Returns the ids of the races played; the first has three players and a winner."""
    await server.travel_to(FIRST_NOON)
    fox, owl, elk = [await connect(server, name, token=token_of(name)) for name in NAMES]
    line = winning_line()

    race = (await start_race(fox, owl, elk, seed="1"))["race"]
    await owl.play(*line[:90], "u")
    await elk.play("d")
    await owl.do("resign")
    await elk.do("leave")
    await fox.play(*line)
    await fox.expect("result", race=race)
    practice = await gather_in_room(owl, kind="practice", seed="pysol:617", variant="millie")
    await start(owl)
    await owl.do("resign")
    await owl.expect("result", race=practice["race"])
    races = [race, practice["race"]]

    await server.stock("2")
    line = winning_line(seed="2")
    races += [await play_daily(fox, line[:120]), await play_daily(owl, line)]
    await server.advance(24 * 3600)
    await server.stock("3")
    await server.stock("1", variant="millie")
    line = winning_line(seed="3")
    races += [await play_daily(fox, line[:100]), await play_daily(elk, line[:1])]
    races.append(await play_daily(owl, winning_line("millie")[:80], "millie"))
    await server.travel_to(LAST_EVENING)
    return races


async def make_club(server, connect):
    """Adds sprints, ratings, devices, members and a ban. Returns a sprint's id, and the secrets."""
    admin = assemble(server.store, Settings()).admin
    invite, ended_by_a_ban = [
        await admin.invitations.issue(uses=1000, life_ms=100 * 365 * 86_400_000) for _ in range(2)
    ]
    fox, owl, yak = [
        await connect(server, name, token=token_of(name), formats=["sprint"], invite=code)
        for name, code in (("Fox", invite), (NAMES[1], invite), ("Yak", ended_by_a_ban))
    ]
    await server.stock_sprints("1", "2")
    race = (await start_race(fox, owl, format="sprint"))["race"]
    await fox.play(*sprint_of()[1][:5], "z", *sprint_of()[1])
    await owl.do("resign")
    for player in (owl, yak):
        await player.do("daily", format="sprint")
        await player.do("resign")
    await admin.players.set_banned(yak.id, True)

    async def link():
        return (await connect(server, "Fox", link=(await fox.do("link"))["code"])).token

    signed_out = await link()
    await fox.do("sign_out")
    tokens = {"linked": await link(), "signed_out": signed_out, "banned": yak.token}
    return race, tokens | {"invite": invite}


async def make_contests(server, connect):
    """Adds a club with a chat, a league, a cup and a night. Returns the ids of the first three."""
    fox, owl = [await connect(server, name, token=token_of(name)) for name in NAMES[:2]]
    await server.travel_to(LAST_EVENING - timedelta(hours=1))
    await server.stock(*"1111")
    club = await club_of(fox, owl)
    league = await start_contest(fox, club, rounds=2, every=300 * DAY)
    cup = await start_contest(fox, club, "new_cup", window=DAY)
    for contest in (league, cup):
        await play(fox, contest["events"][0]["id"], 1)
        await play(owl, contest["events"][0]["id"], 2)
    await gather_in_room(fox, owl, rounds=1, club=club["id"], **STOCKED)
    fox.forget_unread(), owl.forget_unread()
    await fox.do("start")
    await play_round(1, {fox: 2, owl: 1})
    await assemble(server.store, Settings()).chats.tie(club["id"], "json://localhost:1/")
    return {"club": club["id"], "league": league["id"], "cup": cup["id"]}


async def what_players_see(server, connect, races, contests=None):
    """Every answer that depends on lasting data, on the evening of the second day."""
    await server.travel_to(LAST_EVENING)
    days = [
        {"variant": variant, "date": day}
        for variant in ("miss-milligan", "millie")
        for day in (FIRST_DAY, SECOND_DAY)
    ]
    questions = [("stats", {}), *(("daily_info", day) for day in days)]
    questions.append(("rating_history", {"format": "sprint"}))
    public = [("record", {"race": race}) for race in races]
    public += [
        ("leaderboard", day | {"period": p}) for day in days for p in ("day", "week", "month")
    ]
    public.append(("leaderboard", {"date": SECOND_DAY, "format": "sprint"}))
    public += [
        ("club" if kind == "club" else "contest", {"id": each})
        for kind, each in (contests or {}).items()
    ]
    seen = {}
    for name in NAMES:
        player = await connect(server, name, token=token_of(name))
        for kind, fields in questions + (public if name == "Fox" else []):
            answer = await player.ask(kind, **fields)
            key = " ".join([name[:3], kind, *fields.values()])
            seen[key] = {field: answer[field] for field in answer.keys() - {"ref", "message"}}
    return seen
