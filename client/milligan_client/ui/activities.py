"""What each command does, as a sequence of requests and pages."""

import datetime
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from milligan_client import Address, Client, Invitation, MilliganError, Refused, RoomSettings
from milligan_client.app import replays, typed, words
from milligan_client.app.devices import link_device
from milligan_client.app.profile import LOCAL, Seat, server_name
from milligan_client.app.visit import Visit
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.pages import tables
from milligan_client.ui.pages.choice import Choice, choose
from milligan_client.ui.pages.clubs import show_club, show_clubs
from milligan_client.ui.pages.contests import show_challenge, show_contest, show_event
from milligan_client.ui.pages.daily import DailyPage
from milligan_client.ui.pages.lesson import LessonPage
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.pages.record import show_replay
from milligan_client.ui.pages.seed import confirm_seed
from milligan_client.ui.room.page import RoomPage
from milligan_protocol import limits
from milligan_protocol.messages import Club, Clubs, Contest
from milligan_protocol.names import choose_name
from milligan_protocol.vocabulary import (
    Attempt,
    ErrorCode,
    Grade,
    Length,
    Phase,
    RaceFormat,
    RoomKind,
    Variant,
)


async def ask_name(app: MilliganApp) -> str | None:
    """Returns a confirmation, or `None` if the name stays as it was."""
    advice = "Others see it in races and on leaderboards. You can change it at any time."
    name = await prompt(
        app, "What name will you race under?", choose_name, value=app.user.name, advice=advice
    )
    if name is None:
        return None
    app.user.rename(name)
    return f"You are now {name}."


async def introduce(app: MilliganApp) -> bool:
    """Ask for a name on first use. False if the player would rather leave."""
    return app.user.has_name or not app.has_terminal or bool(await ask_name(app))


async def play(app: MilliganApp, settings: RoomSettings, bots: Sequence[str] = ()) -> None:
    if await introduce(app):
        async with app.user.visit(app.user.named_server or LOCAL) as visit:
            if (confirmed := await _confirmed(app, visit, settings)) is not None:
                await _practise(app, visit, confirmed, bots)


async def learn(app: MilliganApp) -> None:
    """The lesson, and then a first game that is likely to be won."""
    game, sprint = Variant.MISS_MILLIGAN, RaceFormat.SPRINT
    if (await app.show(LessonPage(game))).goes_on:
        settings: RoomSettings = {"variant": game, "format": sprint, "length": Length.SHORT}
        async with app.user.visit(app.user.server) as visit:
            await _practise(app, visit, {**settings, "grade": Grade.EASY, "coach": True})


async def host(
    app: MilliganApp,
    settings: RoomSettings,
    bots: Sequence[str] = (),
    *,
    lan: bool = False,
    public_url: Address | None = None,
    invite: str | None = None,
    club: str | None = None,
) -> None:
    if not await introduce(app):
        return
    server = LOCAL if lan or (public_url and not app.user.named_server) else app.user.server
    async with app.user.visit(server, lan=lan, public_url=public_url) as visit:
        if (confirmed := await _confirmed(app, visit, settings)) is None:
            return
        app.report("Finding a deal…")
        club = club and typed.one_of((await visit.client.clubs()).clubs, club, "club").id
        await visit.client.create(club=club, **confirmed)
        for strength in bots:
            await visit.client.add_bot(strength)
        await show_room(app, visit, invite)


async def join(app: MilliganApp, invitation: Invitation) -> str | None:
    """Follow any link. For one that leads to no page, returns what it did."""
    if invitation.link or invitation.token:
        return await link_device(app.user, invitation)
    server, news = await app.user.server_for(invitation), None
    if not await introduce(app):
        return None
    async with app.user.visit(server, invite=invitation.invite) as visit:
        if invitation.code:
            await visit.client.join(invitation.code)
            await show_room(app, visit)
        elif invitation.race:
            await show_challenge(app, visit, invitation.race)
        elif invitation.club_invite:
            await show_club(app, visit, (await visit.client.join_club(invitation.club_invite)).id)
        elif invitation.club:
            await show_club(app, visit, invitation.club)
        elif invitation.contest:
            await show_contest(app, visit, invitation.contest)
        else:
            news = f"Welcome to {visit.server_name}."
    await app.user.offer_as_default(visit.server)
    return news


async def clubs(
    app: MilliganApp, find: Callable[[Client], Awaitable[Club | Clubs | Contest]] = Client.clubs
) -> None:
    if await introduce(app):
        async with app.user.visit(app.user.server) as visit:
            match found := await find(visit.client):
                case Clubs():
                    await show_clubs(app, visit)
                case Club():
                    await show_club(app, visit, found.id)
                case Contest():
                    await show_contest(app, visit, found.id)


async def watch(app: MilliganApp, invitation: Invitation) -> None:
    if invitation.race:
        await replay(app, invitation)
        return
    if invitation.code is None:
        raise MilliganError("That link leads to no room; open it with `milligan join`.")
    server = await app.user.server_for(invitation)
    async with app.user.visit(server, invite=invitation.invite) as visit:
        await visit.client.watch(invitation.code)
        await show_room(app, visit)


async def quick(
    app: MilliganApp,
    variant: str | None = None,
    race_format: str = RaceFormat.SPRINT,
    length: str = Length.STANDARD,
) -> None:
    if await introduce(app):
        async with app.user.visit(app.user.server) as visit:
            app.report("Finding a race…")
            await visit.client.quick(variant, format=race_format, length=length)
            await show_room(app, visit)


async def open_rooms(app: MilliganApp) -> None:
    if not await introduce(app):
        return
    async with app.user.visit(app.user.server) as visit:
        await tables.show_rooms(app, visit)
        if visit.client.room:
            await show_room(app, visit)


async def resume(app: MilliganApp, seat: Seat) -> None:
    async with app.user.visit(seat.server) as visit:
        try:
            await visit.client.join(seat.code)
        except Refused as refusal:
            if refusal.code in (ErrorCode.NO_SUCH_ROOM, ErrorCode.FORBIDDEN):
                app.user.keep_seat(seat.code, None)
            raise
        await show_room(app, visit)


async def offer_to_resume(app: MilliganApp) -> bool:
    """True if the player still wants the new game that they asked for."""
    seat = app.user.unfinished_seat()
    if seat is None or not app.has_terminal:
        return True
    choices = [Choice("r", "Resume it"), Choice("n", "Start a new one")]
    intro = f"You are still in a game on {server_name(seat.server)}: {seat.title}."
    chosen = await choose(app, ["Milligan"], intro, choices)
    if chosen == "r":
        await resume(app, seat)
    elif chosen == "n":
        app.user.keep_seat(seat.code, None)
    return chosen == "n"


async def daily(
    app: MilliganApp,
    variant: str | None = None,
    date: datetime.date | None = None,
    race_format: str = RaceFormat.CLASSIC,
) -> None:
    if await introduce(app):
        async with app.user.visit(app.user.server) as visit:
            await _show_daily(app, visit, variant, date, race_format)


async def leaderboard(
    app: MilliganApp, race_format: str = RaceFormat.CLASSIC, variant: str | None = None
) -> None:
    async with app.user.visit(app.user.server) as visit:
        await tables.show_leaderboard(app, visit, format=race_format, variant=variant)


async def ratings(app: MilliganApp, race_format: str = RaceFormat.SPRINT) -> None:
    async with app.user.visit(app.user.server) as visit:
        await tables.show_ratings(app, visit, race_format)


async def stats(app: MilliganApp) -> None:
    async with app.user.visit(app.user.server) as visit:
        await tables.show_stats(app, visit)


async def replay(app: MilliganApp, source: Path | Invitation) -> None:
    if isinstance(source, Path):
        await show_replay(app, replays.load_race(source))
        return
    assert source.race
    async with app.user.visit(await app.user.server_for(source), invite=source.invite) as visit:
        race = replays.parse_race((await visit.client.record(source.race)).encode())
        await show_replay(app, race, visit)


async def _confirmed(app: MilliganApp, visit: Visit, settings: RoomSettings) -> RoomSettings | None:
    """The settings with the seed that the player means, or `None` if they gave up."""
    typed = settings.get("seed")
    if typed is None:
        return settings
    seed = await confirm_seed(app, visit.client, typed)
    return None if seed is None else {**settings, "seed": seed}


async def _practise(
    app: MilliganApp, visit: Visit, settings: RoomSettings, bots: Sequence[str] = ()
) -> None:
    app.report("Dealing…")
    at_once: RoomSettings = {"coach": app.user.profile.saved.coach, **settings, "countdown": 0}
    hurried = bots or settings.get("format") == RaceFormat.SPRINT
    if not (hurried or settings.get("time_limit")):
        at_once["time_limit"] = limits.MAX_TIME_LIMIT
    await visit.client.create(kind="practice", **at_once)
    for strength in bots:
        await visit.client.add_bot(strength)
    await visit.client.start()
    await visit.client.wait_for_board()
    await app.show(RoomPage(visit))


async def show_room(app: MilliganApp, visit: Visit, invite: str | None = None) -> None:
    while (page := await app.show(RoomPage(visit, invite))).wants_another:
        app.report("Finding a race…")
        await visit.client.quick(
            page.room.variant, format=page.room.format, length=page.room.length
        )
    room = page.room
    if room.kind == RoomKind.DAILY and room.date and _is_over(visit):
        await _show_daily(app, visit, room.variant, words.day(room.date), room.format)
    elif page.ends_on_a_table and room.challenge:
        await show_challenge(app, visit, room.challenge)
    elif page.ends_on_a_table and room.event:
        await show_event(app, visit, room.event)


async def _show_daily(
    app: MilliganApp,
    visit: Visit,
    variant: str | None,
    date: datetime.date | None,
    race_format: str,
) -> None:
    client = visit.client
    while True:
        info = await client.daily_info(variant, date, format=race_format)
        page = await app.show(DailyPage(visit, info))
        if not page.wants_to_play:
            return
        info = page.info
        variant, date, race_format = info.variant, words.day(info.date), info.format
        if info.seed:
            deal: RoomSettings = {"seed": info.seed, "opening": info.opening}
            await _practise(app, visit, {"variant": variant, "format": race_format, **deal})
            continue
        # If the attempt ended or the day turned meanwhile, `daily` would start another day's.
        current = await client.daily_info(variant, format=race_format)
        if current.date != info.date or current.attempt not in (Attempt.OPEN, Attempt.RUNNING):
            date = None
            continue
        app.report("Dealing…")
        await client.daily(variant, format=race_format)
        await app.show(RoomPage(visit))
        if not _is_over(visit):
            return


def _is_over(visit: Visit) -> bool:
    room = visit.client.room
    return bool(visit.client.result or (room and room.phase == Phase.FINISHED))
