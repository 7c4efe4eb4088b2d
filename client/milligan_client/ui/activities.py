"""What each command does, as a sequence of requests and pages."""

import datetime
from collections.abc import Sequence
from pathlib import Path

from milligan_client import Address, Invitation, MilliganError, Refused, RoomSettings
from milligan_client.app import recording
from milligan_client.app.guest import Visit, server_name
from milligan_client.app.profile import LOCAL, Seat
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.pages.choice import Choice, ChoicePage
from milligan_client.ui.pages.daily import DailyPage
from milligan_client.ui.pages.record import StatsPage, replay_page, show_leaderboard
from milligan_client.ui.room.page import RoomPage
from milligan_protocol import limits
from milligan_protocol.text import normalise_name
from milligan_protocol.vocabulary import Attempt, ErrorCode, Phase, RoomKind


async def ask_name(app: MilliganApp) -> bool:
    advice = "Others see it in races and on leaderboards. You can change it at any time."
    name = await app.prompt(
        "What name will you race under?", normalise_name, value=app.guest.name, advice=advice
    )
    if name is not None:
        app.guest.rename(name)
    return name is not None


async def introduce(app: MilliganApp) -> bool:
    """Ask for a name on first use. False if the player would rather leave."""
    return bool(app.guest.profile.saved.name) or not app.has_terminal or await ask_name(app)


async def play(app: MilliganApp, settings: RoomSettings, bots: Sequence[str] = ()) -> None:
    async with app.guest.visit(app.guest.named_server or LOCAL) as visit:
        await _practise(app, visit, settings, bots)


async def host(
    app: MilliganApp,
    settings: RoomSettings,
    bots: Sequence[str] = (),
    *,
    lan: bool = False,
    public_url: Address | None = None,
) -> None:
    if not await introduce(app):
        return
    server = LOCAL if lan or (public_url and not app.guest.named_server) else app.guest.server
    async with app.guest.visit(server, lan=lan, public_url=public_url) as visit:
        app.report("Finding a deal…")
        await visit.client.create(**settings)
        for strength in bots:
            await visit.client.add_bot(strength)
        await _stay(app, visit)


async def join(app: MilliganApp, invitation: Invitation) -> None:
    server = await app.guest.server_for(invitation)
    if not await introduce(app):
        return
    async with app.guest.visit(server) as visit:
        if invitation.code:
            await visit.client.join(invitation.code)
        else:
            await visit.client.create(challenge=invitation.race)
        await _stay(app, visit)


async def watch(app: MilliganApp, invitation: Invitation) -> None:
    if invitation.code is None:
        await replay(app, invitation)
        return
    async with app.guest.visit(await app.guest.server_for(invitation)) as visit:
        await visit.client.watch(invitation.code)
        await app.show(RoomPage(visit))


async def resume(app: MilliganApp, seat: Seat) -> None:
    async with app.guest.visit(seat.server) as visit:
        try:
            await visit.client.join(seat.code)
        except Refused as refusal:
            if refusal.code in (ErrorCode.NO_SUCH_ROOM, ErrorCode.FORBIDDEN):
                app.guest.keep_seat(seat.code, None)
            raise
        await _stay(app, visit)


async def offer_to_resume(app: MilliganApp) -> bool:
    """True if the player still wants the new game that they asked for."""
    seats = app.guest.seats()
    if not seats or not app.has_terminal:
        return True
    choices = [Choice("r", "Resume it"), Choice("n", "Start a new one")]
    intro = f"You are still in a game on {server_name(seats[0].server)}: {seats[0].title}."
    chosen = (await app.show(ChoicePage(["Milligan"], intro, choices))).chosen
    if chosen == "r":
        await resume(app, seats[0])
    elif chosen == "n":
        app.guest.keep_seat(seats[0].code, None)
    return chosen == "n"


async def daily(
    app: MilliganApp, variant: str | None = None, date: datetime.date | None = None
) -> None:
    if await introduce(app):
        async with app.guest.visit(app.guest.server) as visit:
            await _daily_rounds(app, visit, variant, date)


async def leaderboard(app: MilliganApp) -> None:
    async with app.guest.visit(app.guest.server) as visit:
        await show_leaderboard(app, visit)


async def stats(app: MilliganApp) -> None:
    async with app.guest.visit(app.guest.server) as visit:
        await app.show(StatsPage(visit, await visit.client.stats()))


async def replay(app: MilliganApp, source: Path | Invitation) -> None:
    if isinstance(source, Path):
        await app.show(await replay_page(recording.load_race(source)))
        return
    assert source.race
    async with app.guest.visit(await app.guest.server_for(source)) as visit:
        race = recording.parse_race((await visit.client.record(source.race)).encode())
    await app.show(await replay_page(race, visit.client.welcome.player))


async def _practise(
    app: MilliganApp, visit: Visit, settings: RoomSettings, bots: Sequence[str] = ()
) -> None:
    app.report("Dealing…")
    at_once: RoomSettings = {**settings, "countdown": 0}
    if not (bots or settings.get("time_limit")):  # Nobody is waiting, so there is no hurry.
        at_once["time_limit"] = limits.MAX_TIME_LIMIT
    await visit.client.create(kind="practice", **at_once)
    for strength in bots:
        await visit.client.add_bot(strength)
    await visit.client.start()
    await visit.client.wait_for_board()
    await app.show(RoomPage(visit))


async def _stay(app: MilliganApp, visit: Visit) -> None:
    room = (await app.show(RoomPage(visit))).room
    if room.kind == RoomKind.DAILY and room.date and _is_over(visit):
        await _daily_rounds(app, visit, room.variant, datetime.date.fromisoformat(room.date))


async def _daily_rounds(
    app: MilliganApp, visit: Visit, variant: str | None, date: datetime.date | None
) -> None:
    client = visit.client
    while True:
        page = await app.show(DailyPage(visit, await client.daily_info(variant, date)))
        if not page.wants_to_play:
            return
        variant, date = page.info.variant, datetime.date.fromisoformat(page.info.date)
        if page.info.seed:
            await _practise(app, visit, {"variant": variant, "seed": page.info.seed})
            continue
        # If the attempt ended or the day turned meanwhile, `daily` would start another day's.
        current = await client.daily_info(variant)
        if current.date != page.info.date or current.attempt not in (Attempt.OPEN, Attempt.RUNNING):
            date = None
            continue
        app.report("Dealing…")
        room = await client.daily(variant)
        if room.date is None:
            raise MilliganError("The server's answer is not a daily attempt.")
        date = datetime.date.fromisoformat(room.date)
        await app.show(RoomPage(visit))
        if not _is_over(visit):
            return


def _is_over(visit: Visit) -> bool:
    room = visit.client.room
    return bool(visit.client.result or (room and room.phase == Phase.FINISHED))
