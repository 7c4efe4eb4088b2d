"""Before a race: the invitation, the players and the settings, and then the countdown."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.room import people
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.settings import Settings
from milligan_client.ui.room.talk import LEGEND
from milligan_client.ui.room.view import View
from milligan_client.ui.table import draw_rows
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Status, Strength

_DIGITS: Final = (
    "### .#. ### ### #.# ### ### ### ### ###",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.#",
    "#.# .#. ### ### ### ### ### ..# ### ###",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#",
    "### ### ### ### ..# ### ### ..# ### ###",
)


class LobbyView(View):
    def __init__(self, page: RoomFrame) -> None:
        super().__init__(page)
        if page.is_host and self.client.me:
            page.scroll.cursor = self.room.players.index(self.client.me)
        self._settings = Settings(page)

    def status(self) -> Note:
        return self.news_or(self._advice())

    def _advice(self) -> str:
        players = self.room.players
        guests = [e for e in players if e.kind == PlayerKind.HUMAN and e.id != self.room.host]
        if not self.page.is_host:
            return f"Waiting for {self.host_name} to start."
        if absent := self._absent():
            return f"{absent} Press s to start."
        if not guests and any(each.kind == PlayerKind.GHOST for each in players):
            return "Press s to race the ghosts: recorded runs of this same deal."
        if not guests:
            return "Press s to start, whenever you like."
        ready = sum(guest.ready for guest in guests)
        tally = "Everyone is" if ready == len(guests) else f"{ready} of {len(guests)}"
        return f"{tally} ready. Press s to start."

    def _absent(self) -> str:
        """Who would be left out of a race that began now, as a sentence."""
        names = [e.label for e in self.room.players if e.kind == PlayerKind.HUMAN and not e.online]
        return f"{words.some(names)} {'are' if names[1:] else 'is'} offline." if names else ""

    def draw(self, canvas: Canvas, body: Box) -> None:
        y = body.y + 1 + max(body.height - max(len(self.room.players), 14) - 7, 0) // 3
        box = body.centred(90)
        box = Box(box.x + 1, y, box.width - 2, body.bottom - y)
        if self.room.kind == RoomKind.RACE:
            y = self._draw_invitation(canvas, box) + 1
        settings = min(box.width // 2 - 1, 40)
        self._draw_players(canvas, Box(box.x, y, box.width - settings - 3, body.bottom - y))
        self._draw_settings(canvas, Box(box.right - settings, y, settings, body.bottom - y))

    def _draw_invitation(self, canvas: Canvas, box: Box) -> int:
        palette = canvas.palette
        end = canvas.put(box.x, box.y, "Invite a friend", palette.strong)
        canvas.put(
            end, box.y, "  with this line (c copies it), or the link in a browser", palette.quiet
        )
        y = canvas.paragraph(box.x, box.y + 1, box.width, self._invitation, palette.accent)
        return canvas.paragraph(box.x, y, box.width, self.page.reach, palette.quiet)

    def _draw_players(self, canvas: Canvas, box: Box) -> None:
        page, removed = self.page, people.removed_note(self.page)
        rows = box._replace(height=box.height - bool(removed))
        y = draw_rows(canvas, rows, people.people_table(page), page.scroll, cursor=page.is_host)
        canvas.put(box.x, y, removed, canvas.palette.quiet)
        page.talk.draw(canvas, box.below(y + 1 + bool(removed)))

    def _draw_settings(self, canvas: Canvas, box: Box) -> None:
        palette, room = canvas.palette, self.room
        end = canvas.put(box.x, box.y, "Settings", palette.strong)
        shown, hidden = self._settings.fitting(box.height - 5)
        if hidden:
            hint = f"  tab: {hidden}"
            canvas.put(end, box.y, hint, palette.quiet, width=box.right - end)
            canvas.clickable(Box(box.x, box.y, box.width, 1), self._settings.turn_over)
        y = box.y + 1
        for setting in shown:
            if self.page.is_host:
                canvas.put(box.x, y, setting.key, palette.accent)
                canvas.clickable(Box(box.x, y, box.width, 1), setting.change)
            canvas.put(box.x + 2, y, setting.title, palette.quiet)
            canvas.put(box.x + 16, y, setting.value, width=box.width - 16)
            y += 1
        y = canvas.paragraph(box.x, y + 1, box.width, words.deal(room))
        y = canvas.paragraph(box.x, y, box.width, room.stakes.text)
        canvas.put(box.x, y, f"Commitment {room.commitment}", palette.quiet, width=box.width)

    def keys(self) -> Iterator[Key]:
        page, me = self.page, self.client.me
        if page.is_host:
            rows = people.people_table(page).rows
            yield Key("s", self._ask_to_start, "start", busy="Starting…")
            yield Key("b", self._ask_bot, "add a bot")
            for key in people.person_keys(page, page, rows[page.scroll.index(len(rows))].id):
                yield key if len(rows) > 1 else replace(key, label="")
            yield from self._settings.keys()
        yield Key("tab", self._settings.turn_over)
        if me:
            label = "" if page.is_host else "not ready" if me.ready else "ready"
            yield Key("r", partial(self.client.ready, not me.ready), label)
        if self.room.kind == RoomKind.RACE:
            yield Key(
                "c", partial(page.copy, self._invitation), "" if page.is_host else "copy link"
            )
        yield from page.scroll.keys()
        yield from self.common_keys()

    @property
    def _invitation(self) -> str:
        return f"milligan join {self.page.link}"

    async def _ask_to_start(self) -> None:
        await self._settings.settle()
        warnings = [await self.client.cost("start")]
        if absent := self._absent():
            warnings.append(f"{absent} Anyone not back when the countdown ends is left out.")
        if any(warnings):
            question = " ".join([*filter(None, warnings), "Start?"])
            self.page.ask(question, Key("y", self.client.start, "start"), refusal="wait")
        else:
            await self.client.start()

    def _ask_bot(self) -> None:
        strengths = enumerate(Strength, 1)
        answers = (Key(str(n), partial(self.client.add_bot, each), each) for n, each in strengths)
        self.page.ask("How strong a bot?", *answers, refusal="none")


class QueueView(View):
    """A quick match's lobby, in which there is nothing to set and nobody to wait for."""

    def status(self) -> Note:
        return self.news_or(self.page.visit.elsewhere or "Leaving now costs nothing.")

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, room, box = canvas.palette, self.room, body.centred(50)
        y = body.y + max((body.height - 15) // 2, 0)
        wait = f" {self.seconds_until(room.next_at)}" if room.next_at else ""
        canvas.put(box.x, y, f"Finding rivals…{wait}", palette.strong)
        advice = f"It starts by itself, and bots make up three. {room.stakes.text}"
        y = canvas.paragraph(box.x, y + 1, box.width, advice, palette.quiet) + 1
        draw_rows(canvas, box.below(y), people.people_table(self.page), self.page.scroll)


class CountdownView(View):
    def keys(self) -> Iterator[Key]:
        if self.page.is_host and self.room.kind == RoomKind.RACE:
            yield Key("e", self.ask_to_end, "call off")
        yield from self.common_keys()

    def status(self) -> Note | None:
        return self.news_or(LEGEND if self.page.talk.is_on and self.client.me else "")

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, room = canvas.palette, self.room
        seconds = str(self.seconds_until(room.starts_at or 0))
        if (me := self.client.me) and me.status == Status.WAITING:
            canvas.notice(body, f"This race starts in {seconds}, without you. You are in the next.")
            return
        y = body.y + max((body.height - 14) // 2, 0)
        canvas.put(0, y, f"The race starts in {seconds}", palette.strong, align="^")
        left = (body.width - 8 * len(seconds) + 2) // 2
        for row, pattern in enumerate(_DIGITS, y + 2):
            dots = ".".join(pattern.split()[int(digit)] for digit in seconds)
            for x in (left + 2 * place for place, dot in enumerate(dots) if dot == "#"):
                canvas.put(x, row, "██", palette.accent)
        racers = (each for each in room.players if each.status != Status.WAITING)
        names = ", ".join(words.named(each.label, each.kind) for each in racers)
        terms = f"{words.span(room.time_limit)} · {words.deal(room)}"
        rule = f"An empty column takes {words.game(room.variant).empty_column}."
        goal = "First to 104, from late in the game, with every card showing." * self.is_sprint
        canvas.put(2, y + 8, names, width=body.width - 4, align="^")
        for row, text in enumerate((room.stakes.text, terms, rule, goal), y + 10):
            canvas.put(2, row, text, palette.quiet, width=body.width - 4, align="^")
