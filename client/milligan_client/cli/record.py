"""The commands that read a server's record."""

import asyncio
import json
import math
from functools import partial
from pathlib import Path
from typing import Annotated, Final

import msgspec
import typer

from milligan_client import BadAddress, Invitation, MilliganError
from milligan_client.app import recording, reports
from milligan_client.app.guest import server_name
from milligan_client.cli.games import DateOption, VariantOption
from milligan_client.cli.options import Common, talk, with_common
from milligan_protocol import limits
from milligan_protocol.messages import Message
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Period

commands = typer.Typer()

_LAST_PAGE: Final = 1_000_000
_Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


@commands.command()
@with_common
def leaderboard(
    common: Common,
    variant: VariantOption = None,
    date: DateOption = None,
    period: Annotated[Period, typer.Option(help="The day, or its week or month.")] = Period.DAY,
    page: Annotated[int, typer.Option(metavar="N", min=1, max=_LAST_PAGE, help="Which page.")] = 1,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, max=limits.LEADERBOARD_PAGE, help="Rows a page.")
    ] = 20,
    as_json: _Json = False,
) -> None:
    """Print the daily challenge's standings."""
    guest, day, offset = common.guest(), date.date() if date else None, (page - 1) * limit
    board = talk(
        guest,
        guest.server,
        lambda visit: visit.client.leaderboard(
            variant, day, period=period, offset=offset, limit=limit
        ),
    )
    if as_json:
        _print_json(board)
        return
    print(f"{reports.leaderboard_title(board)}, on {server_name(guest.server)}\n")
    if not board.total:
        print("Nobody has finished it.")
        return
    if board.entries or board.me:
        print(*reports.leaderboard_table(board), "", sep="\n")
    pages = math.ceil(board.total / limit)
    if page > pages:
        print(f"There is no page {page:,}; the last is --page {pages}.")
    elif pages > 1:
        more = f"; the next is --page {page + 1}" if page < pages else ""
        print(f"Page {page:,} of {pages:,}{more}.")


@commands.command()
@with_common
def stats(common: Common, as_json: _Json = False) -> None:
    """Print your record and your recent races."""
    guest = common.guest()
    record = talk(guest, guest.server, lambda visit: visit.client.stats())
    if as_json:
        _print_json(record)
        return
    print(f"{guest.name}, on {server_name(guest.server)}\n")
    if not record.recent and not any(totals.games for totals in record.variants):
        print("You have finished no games here yet.")
        return
    print(*reports.totals_table(record), sep="\n")
    print(f"\n{reports.daily_streak(record.daily_streak, record.best_daily_streak)}\n")
    print(*reports.recent_table(record, with_ids=True), sep="\n")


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
        guest, race_id = common.guest(), race.race
        server = asyncio.run(guest.server_for(race))
        text = talk(guest, server, lambda visit: visit.client.record(race_id))
        print(printable(f"Saved as {recording.save_race(text, save)}"))


def _file_or_race(source: str) -> Path | Invitation:
    try:
        if Path(source).exists():
            return Path(source)
        if (invitation := Invitation.parse(source)).race:
            return invitation
    except (BadAddress, OSError):
        pass
    raise MilliganError(f"'{printable(source)}' is neither a file nor a race's id or link.")


def _print_json(message: Message) -> None:
    fields = msgspec.to_builtins(message)
    print(json.dumps({key: fields[key] for key in fields if key not in ("t", "ref")}, indent=2))
