"""What can be done with a finished race whose seed is open."""

import asyncio
from collections.abc import Iterator

from milligan_client.app import replays
from milligan_client.app.visit import Visit
from milligan_client.errors import MilliganError
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Page, Shell
from milligan_client.ui.pages.replay import ReplayPage, SlipPage
from milligan_protocol.racefile import RaceFile


async def show_replay(shell: Shell, race: RaceFile, first: str | None = None) -> None:
    await shell.show(ReplayPage(race, await asyncio.to_thread(replays.runs_of, race), first))


def race_keys(page: Page, visit: Visit, race: str, *, lost: bool) -> Iterator[Key]:
    client = visit.client

    async def replay() -> None:
        file = replays.parse_race((await client.record(race)).encode())
        await show_replay(page.shell, file, client.welcome.player)

    async def save() -> None:
        page.say(f"Saved as {replays.save_race(await client.record(race))}", seconds=20)

    async def analyse() -> None:
        analysis = await client.analyse(race)
        if analysis.line is None:
            raise MilliganError("The solver found no win in time, though there may be one.")
        await page.shell.show(SlipPage(analysis))

    def challenge() -> None:
        page.copy(f"Can you beat this? milligan join {visit.link(race=race)}")
        where = " (it works only on this machine)" if visit.public.is_loopback else ""
        page.say(f"Copied a challenge{where}: {visit.link(race=race)}", seconds=60)

    yield Key("v", replay, "replay", busy="Fetching the race…")
    if lost:
        busy = "Looking for the last position that could still be won; this takes a few seconds…"
        yield Key("w", analyse, "where it slipped", busy=busy)
    yield Key("c", challenge, "challenge")
    yield Key("s", save, "save")
