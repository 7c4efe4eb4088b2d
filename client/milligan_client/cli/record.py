"""The commands that read a server's record."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Final, TypeVar

import typer

from milligan_client import BadAddress, Client, Invitation, MilliganError
from milligan_client.app import replays, reports, words
from milligan_client.app.profile import server_name
from milligan_client.app.user import User
from milligan_client.app.visit import Visit
from milligan_client.cli.games import (
    DailySprintOption,
    DateOption,
    LinkArgument,
    VariantOption,
    format_for,
)
from milligan_client.cli.options import Common, on_server, with_common
from milligan_client.cli.printing import (
    Csv,
    Json,
    print_json,
    print_sheet,
    print_table,
    require_one_form,
)
from milligan_protocol import limits
from milligan_protocol.messages import Final as FinalTable
from milligan_protocol.messages import (
    Leaderboard,
    NightTable,
    RatingHistory,
    Ratings,
    Sheet,
    Stats,
)
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Period, Phase, RaceFormat

commands = typer.Typer()

_Answer = TypeVar("_Answer")
_LAST_PAGE: Final = 1_000_000
_RIVALS_SHOWN: Final = 10
_TABLE_SECONDS: Final = 10
_Page = Annotated[int, typer.Option(metavar="N", min=1, max=_LAST_PAGE, help="Which page.")]
_Limit = Annotated[
    int, typer.Option(metavar="N", min=1, max=limits.LEADERBOARD_PAGE, help="Rows a page.")
]


@commands.command()
@with_common
def leaderboard(
    common: Common,
    sprint: DailySprintOption = False,
    variant: VariantOption = None,
    date: DateOption = None,
    period: Annotated[Period, typer.Option(help="The day, or its week or month.")] = Period.DAY,
    page: _Page = 1,
    limit: _Limit = 20,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Print the daily challenge's standings."""
    user, day, offset = common.user(), date.date() if date else None, (page - 1) * limit
    kind = format_for(sprint)
    require_one_form(as_json, as_csv)

    async def read(client: Client) -> Leaderboard:
        return await client.leaderboard(
            variant, day, period=period, offset=offset, limit=limit, format=kind
        )

    if as_csv:
        _print_csv(user, lambda c: c.sheet("leaderboard", variant, day, period=period, format=kind))
        return
    board = _look_up(user, read, found=lambda board: board.total)
    if as_json:
        print_json(board)
        return
    print(f"{reports.leaderboard_title(board)}, on {server_name(user.server)}\n")
    if not board.total:
        print("Nobody has finished it.")
        return
    print_table(reports.leaderboard(board))
    _print_paging(board.total, page, limit)


@commands.command()
@with_common
def ratings(
    common: Common,
    sprint: Annotated[
        bool | None,
        typer.Option("--sprint/--classic", help="By default both, or as data the classic ones."),
    ] = None,
    page: _Page = 1,
    limit: _Limit = 20,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Print the table of ratings, and yours."""
    require_one_form(as_json, as_csv)
    user, offset = common.user(), (page - 1) * limit
    both = sprint is None and not (as_json or as_csv)
    formats = [RaceFormat.SPRINT, RaceFormat.CLASSIC] if both else [format_for(bool(sprint))]

    async def read(client: Client) -> list[Ratings]:
        return [await client.ratings(format=each, offset=offset, limit=limit) for each in formats]

    if as_csv:
        _print_csv(user, lambda client: client.sheet("ratings", format=formats[0]))
        return
    tables = _look_up(
        user, read, found=lambda tables: any(each.total or each.me.races for each in tables)
    )
    if as_json:
        print_json(tables[0])
        return
    for table in tables:
        print(f"{reports.ratings_title(table.format)}, on {server_name(user.server)}\n")
        print_table(reports.ratings(table))
        _print_paging(table.total, page, limit)
        print(reports.own_rating(table.me), end="\n" if table is tables[-1] else "\n\n")


@commands.command("table")
@with_common
def night_table(
    common: Common, link: LinkArgument, as_json: Json = False, as_csv: Csv = False
) -> None:
    """Print a night's table, between rounds or at the end."""
    require_one_form(as_json, as_csv)
    user, invitation = common.user(), Invitation.parse(" ".join(link))
    if invitation.code is None:
        raise MilliganError("That link leads to no room.")
    server = asyncio.run(user.server_for(invitation))
    table, sheet = on_server(user, server, partial(_read_night, code=invitation.code))
    if as_json:
        print_json(table)
    elif as_csv:
        print_sheet(sheet)
    else:
        print(reports.night_title(table.rounds, over=isinstance(table, FinalTable)), end="\n\n")
        print_table(reports.night(table), end="")


async def _read_night(visit: Visit, code: str) -> tuple[NightTable, Sheet]:
    client = visit.client
    room = await client.watch(code)
    if room.night is None:
        raise MilliganError("No night has begun in that room.")
    with suppress(TimeoutError):
        async with asyncio.timeout(_TABLE_SECONDS if room.phase == Phase.FINISHED else 0):
            await client.wait_until(lambda: client.night_table)
    if client.night_table is None:
        raise MilliganError("A round is under way; the table comes with its result.")
    return client.night_table, await client.sheet("night")


@commands.command()
@with_common
def stats(common: Common, as_json: Json = False) -> None:
    """Print your record and your recent races."""
    user = common.user()

    async def read(client: Client) -> tuple[Stats, list[RatingHistory]]:
        formats = [] if as_json else list(RaceFormat)
        return await client.stats(), [await client.rating_history(format=each) for each in formats]

    record, histories = _look_up(user, read, found=lambda both: reports.has_games(both[0]))
    if as_json:
        print_json(record)
        return
    print(words.isolated(f"{user.name}, on {server_name(user.server)}\n"))
    if not reports.has_games(record):
        print(reports.NO_GAMES)
        return
    for totals in reports.totals(record):
        print_table(totals, end="")
    streak = reports.daily_streak(record.daily_streak, record.best_daily_streak)
    print(f"{reports.TOTALS_KEY}\n\n{streak}\n")
    for history in (each for each in histories if each.races):
        print(f"{reports.ratings_title(history.format)}: {reports.own_rating(history.me)}")
        rivals = reports.rivals(history)
        print_table(rivals._replace(rows=rivals.rows[:_RIVALS_SHOWN]))
    print_table(reports.recent(record, with_ids=True), end="")


@commands.command()
@with_common
def replay(
    common: Common,
    source: Annotated[str, typer.Argument(metavar="FILE_OR_RACE", show_default=False)],
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the race's file instead.")
    ] = None,
) -> None:
    """Step through a finished race, from a file, an id or a link."""
    race = _file_or_race(source)
    if save is None:
        from milligan_client.ui import activities

        common.draw(partial(activities.replay, source=race))
    elif isinstance(race, Path) or race.race is None:
        raise MilliganError("--save goes with a race id or a link; that is a file already.")
    else:
        user, race_id = common.user(), race.race
        server = asyncio.run(user.server_for(race))
        text = on_server(user, server, lambda visit: visit.client.record(race_id))
        print(printable(f"Saved as {replays.save_race(text, save)}"))


def _look_up(
    user: User, ask: Callable[[Client], Awaitable[_Answer]], *, found: Callable[[_Answer], object]
) -> _Answer:
    """Ask the player's server. If it has nothing, point to the one that they may have meant."""

    async def work(visit: Visit) -> _Answer:
        answer = await ask(visit.client)
        if visit.elsewhere and not found(answer):
            user.prompter.warn(visit.elsewhere)
        return answer

    return on_server(user, user.server, work)


def _file_or_race(source: str) -> Path | Invitation:
    try:
        if Path(source).exists():
            return Path(source)
        if (invitation := Invitation.parse(source)).race:
            return invitation
    except (BadAddress, OSError):
        pass
    raise MilliganError(f"'{printable(source)}' is neither a file nor a race's id or link.")


def _print_paging(total: int, page: int, limit: int) -> None:
    pages = max(math.ceil(total / limit), 1)
    if page > pages:
        print(f"There is no page {page:,}; the last is --page {pages}.")
    elif pages > 1:
        more = f"; the next is --page {page + 1}" if page < pages else ""
        print(f"Page {page:,} of {pages:,}{more}.")


def _print_csv(user: User, ask: Callable[[Client], Awaitable[Sheet]]) -> None:
    sheet = _look_up(user, ask, found=lambda sheet: sheet.csv.count("\n") > 1)
    print_sheet(sheet)
