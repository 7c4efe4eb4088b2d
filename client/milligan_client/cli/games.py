"""The commands that lead to a board."""

import datetime
import itertools
import random
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from milligan_client import Address, Invitation, MilliganError, RoomSettings
from milligan_client.app import words
from milligan_client.app.profile import LOCAL
from milligan_client.cli.options import Common, with_common
from milligan_protocol import limits
from milligan_protocol.text import normalise_seed, printable
from milligan_protocol.vocabulary import Grade, Strength, Variant
from milligan_seeds import practice_deals

if TYPE_CHECKING:
    from milligan_client.ui.app import MilliganApp

commands = typer.Typer()

VariantOption = Annotated[Variant | None, typer.Option(help="Which game.")]
DateOption = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Another day than today."),
]
_Seed = Annotated[
    str | None, typer.Option(metavar="TEXT", help="A known deal: any text, or pysol:N.")
]
_Grade = Annotated[Grade | None, typer.Option(help="How hard a deal to ask the server for.")]
_Bots = Annotated[
    int, typer.Option(metavar="N", min=0, max=limits.BOTS, help="How many bots to race.")
]
_Strength = Annotated[Strength | None, typer.Option(help="The bots' strength; by default, mixed.")]
_Undo = Annotated[bool, typer.Option(help="Whether moves can be taken back.")]
_Minutes = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=limits.MAX_TIME_LIMIT // 60, help="The time limit."),
]
# A code may be typed with a space in it.
_Link = Annotated[list[str], typer.Argument(metavar="CODE_OR_LINK", show_default=False)]


@commands.command()
@with_common
def play(
    common: Common,
    variant: VariantOption = None,
    seed: _Seed = None,
    deal: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A practice deal, by name (easy-3) or by grade (easy)."),
    ] = None,
    grade: _Grade = None,
    bots: _Bots = 0,
    strength: _Strength = None,
    minutes: _Minutes = None,
    undo: _Undo = True,
) -> None:
    """Play alone or against bots, at once."""
    if sum(choice is not None for choice in (seed, deal, grade)) > 1:
        raise MilliganError("Give only one of --seed, --deal and --grade.")
    if deal is not None:
        seed = _practice_seed(variant or Variant.MISS_MILLIGAN, deal)
    settings = _settings(variant, seed, grade, minutes and minutes * 60, undo)
    guest = common.guest()
    if (guest.named_server or LOCAL) == LOCAL:
        guest.local.head_start()
    from milligan_client.ui import activities

    async def activity(app: "MilliganApp") -> None:
        if seed is not None or await activities.offer_to_resume(app):
            await activities.play(app, settings, _strengths(bots, strength))

    common.draw(activity)


@commands.command()
@with_common
def host(
    common: Common,
    variant: VariantOption = None,
    seed: _Seed = None,
    grade: _Grade = None,
    bots: _Bots = 0,
    strength: _Strength = None,
    minutes: _Minutes = None,
    undo: _Undo = True,
    lan: Annotated[
        bool, typer.Option("--lan", help="Open this machine's server to your network.")
    ] = False,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The address at which others reach this machine."),
    ] = None,
) -> None:
    """Open a room, and get a line to send to friends."""
    if lan and common.server not in (None, LOCAL):
        raise MilliganError("--lan opens this machine's own server, so it cannot go with --server.")
    settings = _settings(variant, seed, grade, minutes and minutes * 60, undo)
    public = None if public_url is None else Address.parse(public_url)
    from milligan_client.ui import activities

    async def activity(app: "MilliganApp") -> None:
        if lan or public or await activities.offer_to_resume(app):
            seated = _strengths(bots, strength)
            await activities.host(app, settings, seated, lan=lan, public_url=public)

    common.draw(activity)


@commands.command()
@with_common
def join(common: Common, link: _Link) -> None:
    """Take a seat in a room, or take up a challenge."""
    invitation = Invitation.parse(" ".join(link))
    from milligan_client.ui import activities

    common.draw(partial(activities.join, invitation=invitation))


@commands.command()
@with_common
def watch(common: Common, link: _Link) -> None:
    """Follow a room's races without a seat."""
    invitation = Invitation.parse(" ".join(link))
    from milligan_client.ui import activities

    common.draw(partial(activities.watch, invitation=invitation))


@commands.command()
@with_common
def daily(common: Common, variant: VariantOption = None, date: DateOption = None) -> None:
    """Play today's challenge, or practise a past one."""
    from milligan_client.ui import activities

    common.draw(partial(activities.daily, variant=variant, date=date.date() if date else None))


@commands.command()
def deals(variant: VariantOption = None) -> None:
    """List the practice deals for `play --deal`."""
    for each in [variant] if variant else Variant:
        print(words.game(each).title)
        for grade in Grade:
            print(" ", *(deal.name for deal in practice_deals(each, grade)))


def _settings(
    variant: str | None, seed: str | None, grade: str | None, seconds: int | None, undo: bool
) -> RoomSettings:
    try:
        seed = None if seed is None else normalise_seed(seed)
    except ValueError as error:
        raise MilliganError(str(error)) from None
    return {"variant": variant, "seed": seed, "grade": grade, "time_limit": seconds, "undo": undo}


def _practice_seed(variant: Variant, wanted: str) -> str:
    wanted = wanted.strip().lower()
    seeds = [deal.seed for deal in practice_deals(variant) if wanted in (deal.name, deal.grade)]
    if not seeds:
        raise MilliganError(
            f"No practice deal is called '{printable(wanted)}'; see `milligan deals`."
        )
    return random.choice(seeds)


def _strengths(bots: int, strength: Strength | None) -> list[Strength]:
    mixed = (Strength.REGULAR, Strength.BEGINNER, Strength.EXPERT)
    return list(itertools.islice(itertools.cycle([strength] if strength else mixed), bots))
