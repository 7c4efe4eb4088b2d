"""The commands that lead to a board."""

import datetime
import random
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from milligan_client import Address, Invitation, MilliganError, RoomSettings
from milligan_client.app import words
from milligan_client.app.profile import LOCAL
from milligan_client.cli.options import Common, with_common
from milligan_client.invitation import invite_in
from milligan_protocol import limits
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Grade, Length, RaceFormat, Strength, Variant
from milligan_seeds import practice_deals, practice_sprints

if TYPE_CHECKING:
    from milligan_client.ui.app import MilliganApp

commands = typer.Typer()

VariantOption = Annotated[Variant | None, typer.Option(help="Which game.")]
DateOption = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Another day than today."),
]
DailySprintOption = Annotated[bool, typer.Option("--sprint", help="The daily sprint.")]
# A code may be typed with a space in it.
LinkArgument = Annotated[list[str], typer.Argument(metavar="CODE_OR_LINK", show_default=False)]


@dataclass
class Game:
    """The options that `play` and `host` share."""

    sprint: Annotated[
        bool,
        typer.Option(
            "--sprint", help="Start late in the game, every card showing: about 3 minutes."
        ),
    ] = False
    short: Annotated[bool, typer.Option("--short", help="A sprint of about a minute.")] = False
    variant: VariantOption = None
    seed: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A known deal: any text, or pysol:N.")
    ] = None
    grade: Annotated[Grade | None, typer.Option(help="How hard a deal to ask for.")] = None
    bots: Annotated[
        int, typer.Option(metavar="N", min=0, max=limits.BOTS, help="How many bots to race.")
    ] = 0
    strength: Annotated[
        Strength | None, typer.Option(help="How good the bots are; by default, mixed.")
    ] = None
    minutes: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=limits.MAX_TIME_LIMIT // 60, help="The time limit."),
    ] = None
    undo: Annotated[bool, typer.Option(help="Whether moves can be taken back.")] = True

    def settings(self) -> RoomSettings:
        settings = RoomSettings(variant=self.variant, seed=self.seed, grade=self.grade)
        settings |= {"time_limit": self.minutes and self.minutes * 60, "undo": self.undo}
        if self.sprint or self.short:
            length = Length.SHORT if self.short else Length.STANDARD
            settings |= {"format": RaceFormat.SPRINT, "length": length}
        return settings

    def strengths(self) -> list[Strength]:
        mixed = (Strength.REGULAR, Strength.BEGINNER, Strength.EXPERT)
        return [self.strength or mixed[number % len(mixed)] for number in range(self.bots)]


@commands.command()
@with_common
def quick(
    common: Common,
    sprint: Annotated[bool, typer.Option("--sprint/--classic", help="The format.")] = True,
    variant: VariantOption = None,
) -> None:
    """Race whoever is online, or bots, within seconds."""
    from milligan_client.ui import activities

    async def activity(app: "MilliganApp") -> None:
        if await activities.offer_to_resume(app):
            await activities.quick(app, variant, format_for(sprint))

    common.draw(activity)


@commands.command()
@with_common
def play(
    common: Common,
    game: Game,
    deal: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A practice deal, by name (easy-3) or by grade (easy)."),
    ] = None,
) -> None:
    """Play alone or against bots, at once."""
    if sum(choice is not None for choice in (game.seed, deal, game.grade)) > 1:
        raise MilliganError("Give only one of --seed, --deal and --grade.")
    settings = game.settings()
    if deal is not None:
        settings |= _practice_deal(
            game.variant or Variant.MISS_MILLIGAN, settings.get("length"), deal
        )
    user = common.user()
    if (user.named_server or LOCAL) == LOCAL:
        user.local.head_start()
    from milligan_client.ui import activities

    async def activity(app: "MilliganApp") -> None:
        if settings["seed"] is not None or await activities.offer_to_resume(app):
            await activities.play(app, settings, game.strengths())

    common.draw(activity)


@commands.command()
@with_common
def host(
    common: Common,
    game: Game,
    listed: Annotated[
        bool, typer.Option("--listed", help="Show it among the open rooms, for anyone to join.")
    ] = False,
    rated: Annotated[
        bool | None, typer.Option("--rated/--no-rated", help="Whether its races count for ratings.")
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=limits.MAX_ROUNDS,
            help="A night: rounds that follow by themselves.",
        ),
    ] = None,
    pause: Annotated[
        int | None,
        typer.Option(
            metavar="SECONDS", min=limits.MIN_PAUSE, max=limits.MAX_PAUSE, help="Between rounds."
        ),
    ] = None,
    announce: Annotated[
        bool, typer.Option("--announce", help="Have the server post the night's final table.")
    ] = False,
    lan: Annotated[
        bool, typer.Option("--lan", help="Open this machine's server to your network.")
    ] = False,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The address at which others reach this machine."),
    ] = None,
    invite: Annotated[
        str | None,
        typer.Option(metavar="LINK", help="An invitation to the server, to go in the room's link."),
    ] = None,
    club: Annotated[
        str | None, typer.Option(metavar="NAME", help="A club of yours, to list the night in.")
    ] = None,
) -> None:
    """Open a room, and get a line to send to friends."""
    if lan and common.server not in (None, LOCAL):
        raise MilliganError("--lan opens this machine's own server, so it cannot go with --server.")
    settings = game.settings()
    settings |= {"listed": listed or None, "rated": rated}
    if rounds is None and (pause or announce or club):
        raise MilliganError("--pause, --announce and --club are for a night; add --rounds.")
    settings |= {"rounds": rounds, "pause": pause, "announce": announce or None}
    public = None if public_url is None else Address.parse(public_url)
    code = None if invite is None else invite_in(invite)
    from milligan_client.ui import activities

    async def activity(app: "MilliganApp") -> None:
        if lan or public or await activities.offer_to_resume(app):
            seated = game.strengths()
            await activities.host(
                app, settings, seated, lan=lan, public_url=public, invite=code, club=club
            )

    common.draw(activity)


@commands.command()
@with_common
def join(common: Common, link: LinkArgument) -> None:
    """Take a seat in a room, take up a challenge, or join a club or a server."""
    invitation = Invitation.parse(" ".join(link))
    from milligan_client.ui import activities
    from milligan_client.ui.menu import menu

    async def activity(app: "MilliganApp") -> None:
        if outcome := await activities.join(app, invitation):
            await menu(app, outcome)

    common.draw(activity)


@commands.command()
@with_common
def watch(common: Common, link: LinkArgument) -> None:
    """Follow a room's races without a seat."""
    invitation = Invitation.parse(" ".join(link))
    from milligan_client.ui import activities

    common.draw(partial(activities.watch, invitation=invitation))


@commands.command()
@with_common
def rooms(common: Common) -> None:
    """List the open rooms, to join or to watch."""
    from milligan_client.ui import activities

    common.draw(activities.open_rooms)


@commands.command()
@with_common
def daily(
    common: Common,
    sprint: DailySprintOption = False,
    variant: VariantOption = None,
    date: DateOption = None,
) -> None:
    """Play today's challenge, or practise a past one."""
    from milligan_client.ui import activities

    day = date.date() if date else None
    common.draw(
        partial(activities.daily, variant=variant, date=day, race_format=format_for(sprint))
    )


@commands.command()
def deals(variant: VariantOption = None) -> None:
    """List the practice deals for `play --deal`."""
    for each in [variant] if variant else Variant:
        print(words.game(each).title)
        for grade in Grade:
            print(" ", *(deal.name for deal in practice_deals(each, grade)))


def format_for(sprint: bool) -> RaceFormat:
    return RaceFormat.SPRINT if sprint else RaceFormat.CLASSIC


def _practice_deal(variant: Variant, sprint_length: str | None, wanted: str) -> RoomSettings:
    wanted = wanted.strip().lower()
    if sprint_length and (sprints := practice_sprints(variant, sprint_length, wanted)):
        sprint = random.choice(sprints)
        return {"seed": sprint.seed, "opening": " ".join(sprint.opening)}
    fitting = [deal.seed for deal in practice_deals(variant) if wanted in (deal.name, deal.grade)]
    if not fitting:
        raise MilliganError(
            f"No practice deal is called '{printable(wanted)}'; see `milligan deals`."
        )
    return {"seed": random.choice(fitting)}
