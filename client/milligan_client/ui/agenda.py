"""What awaits the player, for the top of the menu."""

from contextlib import suppress
from typing import NamedTuple

from milligan_client import MilliganError
from milligan_client.app import club_reports
from milligan_client.app.user import User
from milligan_client.ui import activities
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.pages.contests import ONE_ATTEMPT, show_challenge, show_contest
from milligan_protocol.messages import AgendaItem


class Outlook(NamedTuple):
    newcomer: bool
    items: tuple[tuple[AgendaItem, str], ...] = ()
    """Each with its sentence."""


async def look_ahead(user: User) -> Outlook:
    """A server that cannot be asked has nothing to say; choosing a game will tell why."""
    with suppress(MilliganError):
        if client := await user.quiet_client():
            async with client:
                items = (await client.agenda()).items
                told = tuple((item, club_reports.awaited(item, client.now)) for item in items)
                return Outlook((await client.stats()).newcomer, told)
    return Outlook(newcomer=not user.known.token)


async def take_up(app: MilliganApp, item: AgendaItem) -> str | None:
    if item.share:
        app.copy_to_clipboard(item.share)
        app.print_on_exit(item.share)
        return f"Copied, if your terminal allows it: {' '.join(item.share.split())}"
    starts = item.event and item.kind != "running"
    if starts and not await app.user.prompter.confirm(f"{item.title}. {ONE_ATTEMPT}"):
        return None
    room = item.code or item.event
    async with app.user.visit(app.user.server) as visit:
        if room:
            await (visit.client.join if item.code else visit.client.attempt)(room)
            await activities.show_room(app, visit)
        elif item.race:
            await show_challenge(app, visit, item.race)
        if item.contest and not app.user.unfinished_seat():
            await show_contest(app, visit, item.contest)
    return None
