"""The commands for clubs, leagues and cups. Each opens its table, or prints it for a pipe."""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from milligan_client import Client, MilliganError
from milligan_client.app import club_reports, typed, words
from milligan_client.app.visit import Visit
from milligan_client.cli.games import VariantOption, format_for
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
from milligan_protocol.messages import Club, Clubs, Contest, ContestSummary
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import ContestKind, Length

if TYPE_CHECKING:
    from milligan_client.ui.app import MilliganApp

commands = typer.Typer()

_Found = Club | Clubs | Contest
_Name = Annotated[
    list[str] | None,
    typer.Argument(metavar="[NAME]", help="Or a part of it, or its id.", show_default=False),
]
_Window = Annotated[
    int | None,
    typer.Option(metavar="TIME", parser=typed.duration, help="How long each deal is open: 3d."),
]


@dataclass
class _Form:
    as_json: Json = False
    as_csv: Csv = False


@dataclass
class _New:
    """The options that `league` and `cup` share."""

    club: Annotated[
        str, typer.Option(metavar="NAME", help="Which of your clubs.", show_default=False)
    ] = ""
    new: Annotated[bool, typer.Option("--new", help="Start one called NAME.")] = False
    classic: Annotated[bool, typer.Option("--classic", help="Whole games, not sprints.")] = False
    short: Annotated[bool, typer.Option("--short", help="Sprints of about a minute.")] = False
    variant: VariantOption = None
    minutes: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=limits.MAX_TIME_LIMIT // 60, help="The time limit."),
    ] = None
    time_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="As in Europe/Lisbon; by default, yours.")
    ] = None

    def given(self) -> dict[str, Any]:
        return {
            "format": self.classic and format_for(sprint=False),
            "length": self.short and Length.SHORT,
            "variant": self.variant,
            "time_limit": self.minutes and self.minutes * 60,
            "time_zone": self.time_zone,
        }


@commands.command()
@with_common
def club(
    common: Common,
    form: _Form,
    called: _Name = None,
    new: Annotated[bool, typer.Option("--new", help="Found a club called NAME.")] = False,
    calendar: Annotated[
        bool, typer.Option("--calendar", help="Print your secret link to every deadline.")
    ] = False,
) -> None:
    """See your clubs, run one, or found one."""
    text = " ".join(called or ())

    async def find(client: Client) -> _Found:
        if new:
            return await client.new_club(text)
        listing = await client.clubs()
        if text or form.as_csv:
            return await client.club(typed.one_of(listing.clubs, text, "club").id)
        return listing

    if calendar:
        user = common.user()
        print(printable(on_server(user, user.server, Visit.calendar)))
    else:
        _present(common, form, find)


@commands.command()
@with_common
def league(
    common: Common,
    form: _Form,
    options: _New,
    called: _Name = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", parser=typed.rounds, help="By default, 8.")
    ] = None,
    every: Annotated[
        int | None,
        typer.Option(metavar="TIME", parser=typed.duration, help="As in 90m; by default, 7d."),
    ] = None,
    window: _Window = None,
    best: Annotated[
        int | None,
        typer.Option(metavar="N", parser=typed.rounds, help="Count only the best so many rounds."),
    ] = None,
    opens: Annotated[
        int | None,
        typer.Option(metavar="WHEN", parser=typed.instant, help="As in '2027-01-31 19:00'."),
    ] = None,
) -> None:
    """See a league's table and play its round, or start one."""
    schedule = {"rounds": rounds, "every": every, "window": window, "best": best, "opens_at": opens}
    _contest(common, form, ContestKind.LEAGUE, " ".join(called or ()), options, schedule)


@commands.command()
@with_common
def cup(
    common: Common, form: _Form, options: _New, called: _Name = None, window: _Window = None
) -> None:
    """See a cup's bracket and play your tie, or start one."""
    _contest(common, form, ContestKind.CUP, " ".join(called or ()), options, {"window": window})


def _contest(
    common: Common,
    form: _Form,
    kind: ContestKind,
    name: str,
    options: _New,
    schedule: dict[str, Any],
) -> None:
    given = {key: value for key, value in (options.given() | schedule).items() if value}
    if given and not options.new:
        raise MilliganError(f"Those options are for starting a {kind}; add --new.")

    async def find(client: Client) -> Contest:
        clubs = (await client.clubs()).clubs
        if options.club or options.new:
            clubs = [typed.one_of(clubs, options.club, "club")]
        if options.new:
            settings = {"name": name or kind.capitalize(), "time_zone": typed.time_zone(), **given}
            if kind == ContestKind.LEAGUE:
                return await client.new_league(clubs[0].id, **words.USUAL_LEAGUE | settings)
            return await client.new_cup(clubs[0].id, **words.USUAL_CUP | settings)
        found = [await client.club(each.id) for each in clubs]
        return await client.contest(_meant(found, kind, name).id)

    _present(common, form, find)


def _meant(clubs: list[Club], kind: ContestKind, name: str) -> ContestSummary:
    """A name means its latest season, and no name the one that is running."""
    every = [(club.id, each) for club in clubs for each in club.contests if each.kind == kind]
    latest = {(club, each.name): each for club, each in reversed(every)}
    fitting = [each for _, each in every if name.strip().endswith(each.id)]
    if not name:
        fitting = [each for _, each in every if not each.over]
    return typed.one_of(fitting or list(latest.values()), name, kind)


def _present(common: Common, form: _Form, find: Callable[[Client], Awaitable[_Found]]) -> None:
    require_one_form(form.as_json, form.as_csv)

    async def show(app: "MilliganApp") -> None:
        from milligan_client.ui import activities

        await activities.clubs(app, find)

    async def write(visit: Visit) -> None:
        found = await find(visit.client)
        if form.as_json:
            print_json(found)
        elif form.as_csv and not isinstance(found, Clubs):
            print_sheet(
                await visit.client.sheet(
                    "club" if isinstance(found, Club) else "contest", id=found.id
                )
            )
        else:
            _print(visit, found)

    if sys.stdin.isatty() and sys.stdout.isatty() and not (form.as_json or form.as_csv):
        common.draw(show)
    else:
        user = common.user()
        on_server(user, user.server, write)


def _print(visit: Visit, found: _Found) -> None:
    me = visit.client.welcome.player
    if isinstance(found, Clubs):
        title = f"Your clubs on {visit.server_name}" if found.clubs else club_reports.NO_CLUBS
        tables = [club_reports.clubs(found)]
    elif isinstance(found, Club):
        title = found.name + (f": {visit.club_link(found.invite)}" if found.invite else "")
        tables = [club_reports.contests(found), club_reports.members(found, me)]
    else:
        title = f"{club_reports.title(found)}: {club_reports.terms(found)}"
        ties = club_reports.bracket(found, me, visit.client.now)
        tables = [
            club_reports.standings(found, me),
            ties if ties.rows else club_reports.rounds(found),
        ]
    print(words.isolated(printable(title)), end="\n\n")
    for table in tables:
        print_table(table)
