"""What can be done with a finished race whose seed is open."""

import asyncio
from collections.abc import Iterator
from functools import partial

from milligan_client.app import replays
from milligan_client.app.visit import Visit
from milligan_client.errors import MilliganError
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Page, Shell
from milligan_client.ui.pages.replay import OwnRun, ReplayPage, SlipPage
from milligan_protocol.messages import Analysis
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import RoomKind


async def show_replay(
    shell: Shell, race: RaceFile, visit: Visit | None = None, first: str | None = None
) -> None:
    """With a `visit`, the player's own run has its slip marked, and can be played on."""
    runs, own = await asyncio.to_thread(replays.runs_of, race), None
    if visit:
        client = visit.client
        analyse, play = partial(client.analyse, race.race), partial(play_on, visit, race.race)
        own = OwnRun(client.welcome.player, analyse, play)
    await shell.show(ReplayPage(race, runs, first or (own.player if own else None), own))


async def play_on(visit: Visit, race: str, page: Page, at: int) -> None:
    """Practise from the player's position after so many moves of a race."""
    client, shell = visit.client, page.shell

    async def retry() -> None:
        coach = shell.user.profile.saved.coach
        await client.create(kind="practice", retry=race, at=at, countdown=0, coach=coach)
        await client.start()
        await shell.show_room(visit)

    if client.room and client.room.kind == RoomKind.RACE:
        question = "That takes you out of this room; the menu's Resume leads back. Play on?"
        page.ask(question, Key("y o", retry, "play on"), refusal="stay")
    else:
        await retry()


def race_keys(
    page: Page,
    visit: Visit,
    race: str,
    *,
    lost: bool,
    first: str | None = None,
    to_share: bool = True,
) -> Iterator[Key]:
    """`first` is the player whose run a replay opens on."""
    client = visit.client

    async def replay() -> None:
        file = replays.parse_race((await client.record(race)).encode())
        await show_replay(page.shell, file, visit, first)

    async def save() -> None:
        page.say(f"Saved as {replays.save_race(await client.record(race))}", seconds=20)

    async def analyse() -> Analysis:
        analysis = await client.analyse(race)
        if analysis.line is None:
            raise MilliganError("The solver found no win in time, though there may be one.")
        return analysis

    async def show_slip() -> None:
        await page.shell.show(SlipPage(await analyse(), partial(play_on, visit, race)))

    async def play_from_slip() -> None:
        await play_on(visit, race, page, len((await analyse()).played))

    def challenge() -> None:
        page.copy(f"Can you beat this? milligan join {visit.link(race=race)}")
        where = " (it works only on this machine)" if visit.public.is_loopback else ""
        page.say(f"Copied a challenge{where}: {visit.link(race=race)}", seconds=60)

    yield Key("v", replay, "replay", busy="Fetching the race…")
    if lost:
        busy = "Looking for the last position that could still be won…"
        yield Key("w", show_slip, "where it slipped", busy=busy)
        yield Key("o", play_from_slip, "play on" * to_share, busy=busy)
    if to_share:
        yield Key("c", challenge, "challenge")
        yield Key("s", save, "save")
