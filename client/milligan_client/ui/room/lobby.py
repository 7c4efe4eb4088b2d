"""Before a race: the invitation, the players and the settings, and then the countdown."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Scroll
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.settings import Settings
from milligan_client.ui.room.share import SharePage
from milligan_client.ui.room.talk import LEGEND
from milligan_client.ui.room.view import View
from milligan_protocol.messages import Player
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Strength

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
        self._scroll = Scroll()
        if me := self.client.me:  # In a full room, the list opens where the player is.
            self._scroll.cursor = self.room.players.index(me)
        self._settings = Settings(page)

    def status(self) -> Note | None:
        people = [each for each in self.room.players if each.kind == PlayerKind.HUMAN]
        guests = [each for each in people if each.id != self.room.host and each.online]
        if news := self.page.fresh_news:
            return news
        if not self.is_host:
            return Note(f"Waiting for {self.host_name} to start the race.")
        if absent := self._absent():
            return Note(f"{absent} Press s to start.")
        if not guests and any(each.kind == PlayerKind.GHOST for each in self.room.players):
            return Note("Press s to race the ghosts: recorded runs of this same deal.")
        if not guests:
            return Note("Press s to start, whenever you like.")
        ready = sum(guest.ready for guest in guests)
        tally = "Everyone is" if ready == len(guests) else f"{ready} of {len(guests)}"
        return Note(f"{tally} ready. Press s to start.")

    def _absent(self) -> str:
        """Who would be left out of a race that began now, as a sentence."""
        people = (each for each in self.room.players if each.kind == PlayerKind.HUMAN)
        names = [each.label for each in people if not each.online]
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
        palette, players = canvas.palette, self.room.players
        canvas.put(box.x, box.y, words.count(len(players), "player"), palette.strong)
        scored = self.room.number > 1
        rated = self.client.offers("ratings") and self.room.kind == RoomKind.RACE
        columns = " ".join(["points"] * scored + ["rating"] * rated)
        canvas.put(box.x, box.y, columns, palette.quiet, width=box.width, align=">")
        shown = self._scroll.around_cursor(len(players), box.height - 2)
        for y, index in enumerate(shown, box.y + 1):
            player, end = players[index], box.right - 4 * scored - 7 * rated
            if index == self._scroll.cursor and (self.is_host or len(shown) < len(players)):
                canvas.put(box.x, y, "▸", palette.accent)
            state = self._state(player)
            style = palette.accent if player.id == self.client.welcome.player else None
            space = end - box.x - 3 - canvas.measure(state)
            canvas.put(box.x + 2, y, player.label, style, width=space)
            canvas.put(box.right - 5, y, self.page.ratings.of(player.id), palette.quiet, width=5)
            style = palette.good if "✓" in state else palette.quiet
            canvas.put(box.x, y, state, style, width=end - box.x, align=">")
            if scored:
                canvas.put(end, y, str(player.points), palette.strong, width=4, align=">")
            move = partial(self._scroll.move, index - self._scroll.cursor)
            canvas.clickable(Box(box.x, y, box.width, 1), move)
        if unseen := len(players) - len(shown):
            canvas.put(box.x + 2, box.bottom - 1, f"and {unseen} more; ↕ scrolls", palette.quiet)
        elif self.is_host and self.room.removed:
            removed = f"{len(self.room.removed)} removed; j lets one back in"
            canvas.put(box.x + 2, box.y + 1 + len(shown), removed, palette.quiet)
        below = box.y + len(shown) + 3
        self.page.talk.draw(canvas, Box(box.x, below, box.width, max(box.bottom - below, 0)))

    def _state(self, player: Player) -> str:
        if player.kind != PlayerKind.HUMAN:
            return player.kind
        state = "offline" if not player.online else "ready ✓" if player.ready else ""
        if player.id in (self.room.host, self.room.lent_by):
            role = "acting host" if self.room.lent_by not in (None, player.id) else "host"
            return f"{role}, {state}" if state else role
        return state or "not ready"

    def _draw_settings(self, canvas: Canvas, box: Box) -> None:
        palette, room = canvas.palette, self.room
        end = canvas.put(box.x, box.y, "Settings", palette.strong)
        shown, hidden = self._settings.fitting(box.height - 4)
        if hidden:
            hint = f"  tab: {hidden}"
            canvas.put(end, box.y, hint, palette.quiet, width=box.right - end)
            canvas.clickable(Box(box.x, box.y, box.width, 1), self._settings.turn_over)
        y = box.y + 1
        for setting in shown:
            if self.is_host:
                canvas.put(box.x, y, setting.key, palette.accent)
                canvas.clickable(Box(box.x, y, box.width, 1), setting.change)
            canvas.put(box.x + 2, y, setting.title, palette.quiet)
            canvas.put(box.x + 16, y, setting.value, width=box.width - 16)
            y += 1
        y = canvas.paragraph(box.x, y + 1, box.width, words.deal(room))
        canvas.put(box.x, y, f"Commitment {room.commitment}", palette.quiet, width=box.width)

    def keys(self) -> Iterator[Key]:
        page, me = self.page, self.client.me
        if self.is_host:
            yield Key("s", self._ask_to_start, "start")
            yield Key("b", self._ask_bot, "add a bot")
            yield Key("x", self._ask_removal, "remove" if len(self.room.players) > 1 else "")
            people = sum(each.kind == PlayerKind.HUMAN for each in self.room.players)
            yield Key("h", self._ask_to_hand_over, "make host" if people > 1 else "")
            yield from self._settings.keys()
        yield Key("tab", self._settings.turn_over)
        if me:
            label = "" if self.is_host else "not ready" if me.ready else "ready"
            yield Key("r", partial(page.attempt, partial(self.client.ready, not me.ready)), label)
        if self.room.kind == RoomKind.RACE:
            yield Key(
                "c", partial(page.copy, self._invitation), "" if self.is_host else "copy link"
            )
            yield Key(
                "i", partial(page.attempt, lambda: page.shell.show(SharePage(page))), "invite"
            )
        yield from self.readmit_keys()
        yield from page.talk.opening_keys()
        yield from self._scroll.keys()
        yield from page.common_keys()

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    @property
    def _invitation(self) -> str:
        return f"milligan join {self.page.link}"

    @property
    def _chosen(self) -> Player:
        return self.room.players[self._scroll.index(len(self.room.players))]

    def _ask_to_start(self) -> None:
        start = partial(self.page.attempt, self._settings.start, "Starting…")
        if absent := self._absent():
            question = f"{absent} Anyone not back when the countdown ends is left out. Start?"
            self.page.ask(question, Key("y", start, "start"), refusal="wait")
        else:
            start()

    def _ask_to_hand_over(self) -> None:
        player = self._chosen
        if player.id == self.room.host or player.kind != PlayerKind.HUMAN:
            self.page.say("Choose another person with the up and down keys, then press h.")
            return
        hand_over = partial(self.page.attempt, partial(self.client.hand_over, player.id))
        self.page.ask(f"Make {player.label} the host?", Key("y", hand_over, "hand over"))

    def _ask_bot(self) -> None:
        answers = (
            Key(str(number), partial(self.page.attempt, partial(self.client.add_bot, each)), each)
            for number, each in enumerate(Strength, 1)
        )
        self.page.ask("How strong a bot?", *answers, refusal="none")

    def _ask_removal(self) -> None:
        player = self._chosen
        if player.id == self.room.host:
            self.page.say("Choose whom to remove with the up and down keys, then press x.")
        else:
            self.ask_to_remove(player)


class QueueView(View):
    """A quick match's lobby, in which there is nothing to set and nobody to wait for."""

    def keys(self) -> Iterator[Key]:
        yield from self.page.talk.opening_keys()
        yield from self.page.common_keys()

    def status(self) -> Note:
        return self.page.fresh_news or Note(
            self.page.visit.elsewhere or "Leaving now costs nothing."
        )

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, room, box = canvas.palette, self.room, body.centred(50)
        y = body.y + max((body.height - 15) // 2, 0)
        wait = f" {self.seconds_until(room.next_at)}" if room.next_at else ""
        canvas.put(box.x, y, f"Finding rivals…{wait}", palette.strong)
        advice = "It starts by itself. Bots make up three, and only people count for ratings."
        y = canvas.paragraph(box.x, y + 1, box.width, advice, palette.quiet) + 1
        for row, player in zip(range(y, body.bottom), room.players, strict=False):
            style = palette.accent if player.id == self.client.welcome.player else None
            canvas.put(box.x, row, words.named(player.label, player.kind), style)
            rating = self.page.ratings.of(player.id)
            canvas.put(box.x, row, rating, palette.quiet, width=box.width, align=">")


class CountdownView(View):
    def status(self) -> Note | None:
        return self.page.fresh_news or (Note(LEGEND) if self.page.talk.is_on else None)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, room = canvas.palette, self.room
        seconds = str(self.seconds_until(room.starts_at or 0))
        y = body.y + max((body.height - 13) // 2, 0)
        canvas.put(0, y, f"The race starts in {seconds}", palette.strong, align="^")
        left = (body.width - 8 * len(seconds) + 2) // 2
        for row, pattern in enumerate(_DIGITS, y + 2):
            dots = ".".join(pattern.split()[int(digit)] for digit in seconds)
            for x in (left + 2 * place for place, dot in enumerate(dots) if dot == "#"):
                canvas.put(x, row, "██", palette.accent)
        names = ", ".join(
            words.named(each.label, each.kind) for each in room.players if each.online
        )
        terms = f"{words.span(room.time_limit)} · {words.deal(room)}"
        rule = f"An empty column takes {words.game(room.variant).empty_column}."
        goal = "First to 104, from late in the game, with every card showing." * self.is_sprint
        for row, text in ((y + 8, names), (y + 10, terms), (y + 11, rule), (y + 12, goal)):
            style = None if text is names else palette.quiet
            canvas.put(2, row, text, style, width=body.width - 4, align="^")
