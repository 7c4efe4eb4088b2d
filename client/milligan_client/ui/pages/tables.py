"""What the table screen shows: leaderboards, ratings, a player's record and the open rooms."""

# `format` is the protocol's own word.
# ruff: noqa: A002

import datetime
from collections.abc import Iterator
from functools import partial
from typing import Any

from milligan_client.app import reports, words
from milligan_client.app.table import Table
from milligan_client.app.visit import Visit
from milligan_client.ui import chart
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Shell
from milligan_client.ui.pages.contests import show_challenge, show_event, show_night
from milligan_client.ui.pages.record import race_keys
from milligan_client.ui.table import Contents, Drawing, TablePage, show_table
from milligan_protocol.messages import Club
from milligan_protocol.vocabulary import Period, RaceFormat, RoomKind, Status


async def show_leaderboard(
    shell: Shell, visit: Visit, club: Club | None = None, **query: Any
) -> None:
    """With no `date` it follows today, past midnight too."""
    client, day, club_id = visit.client, datetime.timedelta(days=1), club.id if club else None

    async def read(page: TablePage, **query: Any) -> Contents:
        board = await client.leaderboard(club=club_id, **query)
        period = words.following(list(map(str, Period)), board.period)
        variant = words.following(client.welcome.variants, board.variant)
        keys = [
            page.switch("left", "date", "↔", date=words.day(board.first_date) - day),
            page.switch("right", date=words.day(board.last_date) + day),
            page.switch("p", period, period=period),
            page.switch("g v", "game", variant=variant),
            _format_switch(page, board.format),
        ]
        summed = "" if board.period == Period.DAY else "Cards and times are sums over the days."
        sheet = partial(client.sheet, "leaderboard", board.variant, words.day(board.date))
        return Contents(
            ("Leaderboard", club.name if club else visit.server_name),
            reports.leaderboard(board),
            above=[reports.leaderboard_title(board)],
            note=summed if board.total else f"Nobody has finished this one. {visit.elsewhere}",
            keys=keys,
            total=board.total,
            csv=partial(sheet, period=board.period, format=board.format, club=club_id),
        )

    await show_table(shell, read, paged=True, refresh=15, **query)


async def show_ratings(shell: Shell, visit: Visit, format: str, club: Club | None = None) -> None:
    club_id = club.id if club else None

    async def read(page: TablePage, **query: Any) -> Contents:
        table = await visit.client.ratings(club=club_id, **query)
        mine = Key("r", partial(show_rivals, shell, visit, table.format), "my chart and rivals")
        return Contents(
            (reports.ratings_title(table.format), club.name if club else visit.server_name),
            reports.ratings(table),
            above=[reports.own_rating(table.me)],
            note="" if table.total else f"Nobody has a place yet. {visit.elsewhere}",
            keys=[_format_switch(page, table.format), mine],
            total=table.total,
            csv=partial(visit.client.sheet, "ratings", format=table.format, club=club_id),
        )

    await show_table(shell, read, paged=True, format=format)


async def show_rivals(shell: Shell, visit: Visit, format: str) -> None:
    async def read(page: TablePage, format: str) -> Contents:
        history = await visit.client.rating_history(format=format)
        above: list[str | Drawing] = [reports.own_rating(history.me)]
        if history.races:
            above.append(partial(chart.draw_ratings, races=history.races))
        heading = (reports.ratings_title(format), visit.name, visit.server_name)
        return Contents(
            heading, reports.rivals(history), above, keys=[_format_switch(page, format)]
        )

    await show_table(shell, read, format=format)


async def show_stats(shell: Shell, visit: Visit) -> None:
    async def read(page: TablePage) -> Contents:
        stats = await visit.client.stats()
        races = {race.race: race for race in stats.recent}

        def row_keys(chosen: str) -> Iterator[Key]:
            if (race := races.get(chosen)) is None:
                night = chosen.removeprefix(reports.NIGHT)
                yield Key("enter", partial(show_night, shell, visit, night), "table")
                return
            if race.kind == RoomKind.EVENT and race.event:
                yield Key("enter", partial(show_event, shell, visit, race.event), "table")
            elif race.challenge:
                yield Key("enter", partial(show_challenge, shell, visit, race.challenge), "table")
            for key in race_keys(page, visit, chosen, lost=race.status != Status.WON):
                if not (key.label == "challenge" and race.kind in (RoomKind.DAILY, RoomKind.EVENT)):
                    yield key  # An event's deal may still be secret.

        latest = stats.recent[0].format if races else RaceFormat.SPRINT
        streak = reports.daily_streak(stats.daily_streak, stats.best_daily_streak)
        streak += ". Press r for your rating and rivals."
        played = reports.has_games(stats)
        above: list[str | Table] = [*reports.totals(stats), streak if played else reports.NO_GAMES]
        return Contents(
            ("Stats", visit.name, visit.server_name),
            reports.recent(stats),
            above,
            note=reports.TOTALS_KEY if played else visit.elsewhere,
            keys=[Key("r", partial(show_rivals, shell, visit, latest), "rating")],
            row_keys=row_keys,
        )

    await show_table(shell, read)


async def show_rooms(shell: Shell, visit: Visit) -> None:
    """It closes once the client has entered one."""
    client = visit.client

    async def read(page: TablePage) -> Contents:
        listing = await client.rooms()

        async def enter(code: str, *, seated: bool) -> None:
            await (client.join if seated else client.watch)(code)
            page.close()

        def row_keys(code: str) -> Iterator[Key]:
            if any(room.code == code and room.joinable for room in listing.rooms):
                yield Key("enter j", partial(enter, code, seated=True), "join")
            yield Key("w enter", partial(enter, code, seated=False), "watch")

        advice = "No room is open now. Try a quick match, or host one and list it."
        return Contents(
            ("Open rooms", visit.server_name, f"{listing.online:,} online"),
            reports.rooms(listing),
            above=[] if listing.rooms else [advice],
            note="" if listing.rooms else visit.elsewhere,
            row_keys=row_keys,
        )

    await show_table(shell, read, refresh=3)


def _format_switch(page: TablePage, format: str) -> Key:
    other = words.following(list(map(str, RaceFormat)), format)
    return page.switch("f", other, format=other)
