"""The daily challenge: the page before the attempt, and the one after it."""

import asyncio
import datetime
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Final

from milligan_client.app import reports, words
from milligan_client.app.visit import Visit
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note, Page
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.pages.record import race_keys
from milligan_client.ui.pages.tables import show_leaderboard
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import DailyInfo
from milligan_protocol.vocabulary import Attempt, RaceFormat

_DAY_MS: Final = 24 * 3600 * 1000
_CLOCK_DOUBT_MS: Final = 2000
"""Our idea of the server's clock may run ahead, so we ask again for this long."""


class DailyPage(Page):
    TICK_SECONDS = 1

    def __init__(self, visit: Visit, info: DailyInfo) -> None:
        super().__init__()
        self.info = info
        self.wants_to_play = False
        self._visit = visit
        self._loading = asyncio.Lock()
        self._loaded_at = visit.client.now
        self._follows_today = self._is_today

    @property
    def _date(self) -> datetime.date:
        return words.day(self.info.date)

    @property
    def _is_today(self) -> bool:
        """An attempt that runs past midnight is still the one to show."""
        has_come = self.info.attempt != Attempt.UPCOMING
        running = self.info.attempt == Attempt.RUNNING
        return running or (has_come and self.info.next_at > self._visit.client.now)

    @property
    def _lost(self) -> bool:
        return self.info.me is not None and self.info.me.score < CARDS_IN_PLAY

    def heading(self) -> Sequence[str]:
        sprint = self.info.format == RaceFormat.SPRINT
        return ("Daily sprint" if sprint else "Daily challenge", self._visit.server_name)

    def status(self) -> Note | None:
        return None if self.info.total else Note(self._visit.elsewhere)

    def tick(self) -> None:
        info, now = self.info, self._visit.client.now
        # An attempt reaches the leaderboard a moment after it ends.
        unsettled = info.attempt in (Attempt.RUNNING, Attempt.PLAYED) and info.me is None
        turns = (info.next_at - _DAY_MS, info.next_at, info.reveals_at)
        turned = any(self._loaded_at - _CLOCK_DOUBT_MS < instant <= now for instant in turns)
        if (unsettled or turned) and not self._loading.locked():
            self.run(self._load)
        self.redraw()

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, info, box = canvas.palette, self.info, body.centred(64)
        y = body.y + max((body.height - 17) // 2, 1)
        day = f"{self._date:%A} {self._date.day} {self._date:%B %Y}"
        title = f"{words.title(info.variant, info.format)}, {day}"
        canvas.put(box.x, y, title, palette.strong)
        y = canvas.paragraph(box.x, y + 2, box.width, self._standing(), palette.accent) + 1
        for line in self._facts():
            y = canvas.paragraph(box.x, y, box.width, line)
        if info.me:
            where = " (the link works only on this machine)" * self._visit.public.is_loopback
            canvas.put(box.x, y + 1, f"To paste into a chat{where}:", palette.quiet)
            share = [row for line in self._share() for row in canvas.wrap(line, box.width - 2)]
            canvas.fill(Box(box.x, y + 2, box.width, len(share)), palette.panel)
            for row, line in enumerate(share, y + 2):
                canvas.put(box.x + 2, row, line, width=box.width - 2)

    def keys(self) -> Iterator[Key]:
        info, day = self.info, datetime.timedelta(days=1)
        if info.attempt == Attempt.RUNNING:
            yield Key("y enter", self._play, "resume")
        elif info.seed:
            yield Key("y p", self._play, "practise")
        elif info.attempt == Attempt.OPEN:
            yield Key("y", self._play, "start")
        if info.me:
            yield Key("c", lambda: self.copy("\n".join(self._share())), "copy")
        if info.me and info.me.race and info.seed:
            keys = race_keys(self, self._visit, info.me.race, lost=self._lost)
            yield from (Key(key.names, key.action) for key in keys)
        yield Key("l", self._show_leaderboard, "leaderboard")
        variant = words.following(self._visit.client.welcome.variants, info.variant)
        yield Key("g", partial(self._load, variant=variant), "game")
        race_format = words.following(list(map(str, RaceFormat)), info.format)
        yield Key("f", partial(self._load, format=race_format), race_format)
        yield Key("left", partial(self._load, date=self._date - day), "day", "↔")
        if info.next_at <= self._visit.client.now:
            yield Key("right", partial(self._load, date=self._date + day))
        yield Key("?", lambda: self.shell.show(HelpPage(info.variant, info.format)))
        yield Key("q escape n", self.close, "back")

    def _standing(self) -> str:
        info = self.info
        if info.me:
            outcome = words.outcome(info.me.score, info.me.ms)
            return f"You are {words.ordinal(info.me.place)} of {info.total:,}: {outcome}."
        if info.attempt == Attempt.OPEN:
            return (
                f"You get one attempt, of {words.span(info.time_limit)}, on "
                f"{self._visit.server_name}. The clock starts at once. Start it now?"
            )
        if info.attempt == Attempt.RUNNING:
            return "Your attempt is under way, and its clock is running."
        if info.attempt == Attempt.PLAYED:
            return "Your attempt is over."
        if info.attempt == Attempt.UPCOMING:
            return "This day has not come yet."
        return "You did not play this day."

    def _facts(self) -> Iterator[str]:
        info, now = self.info, self._visit.client.now
        if info.attempt == Attempt.UPCOMING:
            return
        if not info.me:
            yield self._turnout()
        if info.best_streak:
            yield reports.daily_streak(info.streak, info.best_streak)
        if info.next_at > now:
            hours, minutes = divmod((info.next_at - now) // 60_000, 60)
            opens = words.local_time(info.next_at)
            yield f"The next opens {opens} your time, in {hours} h {minutes} min."
        if info.seed and info.me:
            slip = ["see where it slipped (w)", "play on from there (o)"] if self._lost else []
            uses = words.either(["practise it (y)", "replay yours (v)", *slip, "save it (s)"])
            yield f"Its deal is open: {uses}."
        elif info.seed:
            yield "Its deal is open, and can be played as practice."
        elif info.reveals_at > now and info.attempt != Attempt.OPEN:
            yours = (
                ["Your replay", *['"where it slipped"'] * self._lost] if info.me else ["Replays"]
            )
            yield f"{', '.join(yours)} and the deal open {words.local_time(info.reveals_at)}."

    def _turnout(self) -> str:
        info, now = self.info, self._visit.client.now
        if info.total:
            so_far = " so far" if info.reveals_at > now else ""
            return f"{words.count(info.total, 'player')} finished it{so_far}."
        if info.reveals_at > now:
            return "Nobody has finished it yet."
        return "Nobody finished it." if info.seed else "Nobody played it, so it has no deal."

    def _share(self) -> list[str]:
        return [*(self.info.share or "").splitlines(), str(self._visit.public)]

    def _play(self) -> None:
        self.wants_to_play = True
        self.close()

    async def _load(self, **changes: Any) -> None:
        async with self._loading:
            self._loaded_at = self._visit.client.now
            self.info = await self._visit.client.daily_info(**self._query() | changes)
            if "date" in changes:
                self._follows_today = self._is_today

    def _query(self) -> dict[str, Any]:
        date = None if self._follows_today else self._date
        return {"variant": self.info.variant, "format": self.info.format, "date": date}

    async def _show_leaderboard(self) -> None:
        await show_leaderboard(self.shell, self._visit, **self._query())
