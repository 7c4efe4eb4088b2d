"""Before a race: the invitation, the players and the settings, and then the countdown."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Scroll
from milligan_client.ui.pages.record import following
from milligan_client.ui.room.view import View
from milligan_protocol.messages import Player
from milligan_protocol.text import normalise_seed
from milligan_protocol.vocabulary import Grade, PlayerKind, RoomKind, Strength

if TYPE_CHECKING:
    from milligan_client.ui.room.page import RoomPage

_TIME_LIMITS: Final = (600, 1200, 1800, 2400)
_COUNTDOWNS: Final = (3, 5, 10, 30)
_DIGITS: Final = (
    "### .#. ### ### #.# ### ### ### ### ###",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.#",
    "#.# .#. ### ### ### ### ### ..# ### ###",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#",
    "### ### ### ### ..# ### ### ..# ### ###",
)


class _Setting(NamedTuple):
    key: str
    title: str
    value: str
    change: Callable[[], object]


class LobbyView(View):
    def __init__(self, page: "RoomPage") -> None:
        super().__init__(page)
        self._scroll = Scroll()
        if me := self.client.me:  # In a full room, the list opens where the player is.
            self._scroll.cursor = self.room.players.index(me)
        # What the host has asked for and the room may not show yet, so that quick keys add up.
        self._asked: dict[str, object] = {}

    def status(self) -> Note | None:
        people = [each for each in self.room.players if each.kind == PlayerKind.HUMAN]
        guests = [each for each in people if each.id != self.room.host and each.online]
        if news := self.page.fresh_news:
            return news
        if not self.is_host:
            return Note(f"Waiting for {self.host_name} to start the race.")
        if not guests and any(each.kind == PlayerKind.GHOST for each in self.room.players):
            return Note("Press s to race the ghosts: recorded runs of this same deal.")
        if not guests:
            return Note("Press s to start, whenever you like.")
        ready = sum(guest.ready for guest in guests)
        tally = "Everyone is" if ready == len(guests) else f"{ready} of {len(guests)}"
        return Note(f"{tally} ready. Press s to start.")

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
        canvas.put(end, box.y, "  with this line; the link also opens in a browser", palette.quiet)
        y = canvas.paragraph(box.x, box.y + 1, box.width, self._invitation, palette.accent)
        return canvas.paragraph(box.x, y, box.width, self.page.visit.reach, palette.quiet)

    def _draw_players(self, canvas: Canvas, box: Box) -> None:
        palette, players = canvas.palette, self.room.players
        canvas.put(box.x, box.y, words.count(len(players), "player"), palette.strong)
        scored = self.room.number > 1
        if scored:
            canvas.put(box.x, box.y, "points", palette.quiet, width=box.width, align=">")
        shown = self._scroll.around_cursor(len(players), box.height - 2)
        for y, index in enumerate(shown, box.y + 1):
            player, end = players[index], box.right - (4 if scored else 0)
            if index == self._scroll.cursor and (self.is_host or len(shown) < len(players)):
                canvas.put(box.x, y, "▸", palette.accent)
            state = self._state(player)
            style = palette.accent if player.id == self.client.welcome.player else None
            space = end - box.x - 3 - canvas.measure(state)
            canvas.put(box.x + 2, y, player.label, style, width=space)
            style = palette.good if "✓" in state else palette.quiet
            canvas.put(box.x, y, state, style, width=end - box.x, align=">")
            if scored:
                canvas.put(end, y, str(player.points), palette.strong, width=4, align=">")
            move = partial(self._scroll.move, index - self._scroll.cursor)
            canvas.clickable(Box(box.x, y, box.width, 1), move)
        if unseen := len(players) - len(shown):
            canvas.put(box.x + 2, box.bottom - 1, f"and {unseen} more; ↕ scrolls", palette.quiet)

    def _state(self, player: Player) -> str:
        if player.kind != PlayerKind.HUMAN:
            return player.kind
        state = "offline" if not player.online else "ready ✓" if player.ready else ""
        if player.id == self.room.host:
            return f"host, {state}" if state else "host"
        return state or "not ready"

    def _draw_settings(self, canvas: Canvas, box: Box) -> None:
        palette, room = canvas.palette, self.room
        canvas.put(box.x, box.y, "Settings", palette.strong)
        y = box.y + 1
        for setting in self._settings():
            if self.is_host:
                canvas.put(box.x, y, setting.key, palette.accent)
                canvas.clickable(Box(box.x, y, box.width, 1), setting.change)
            canvas.put(box.x + 2, y, setting.title, palette.quiet)
            canvas.put(box.x + 16, y, setting.value, width=box.width - 16)
            y += 1
        y = canvas.paragraph(box.x, y + 1, box.width, words.deal(room))
        canvas.put(box.x, y, f"Commitment {room.commitment}", palette.quiet, width=box.width)

    def _settings(self) -> list[_Setting]:
        room = self.room

        def cycle(name: str, options: tuple[object, ...], now: object) -> Callable[[], None]:
            return lambda: self._configure(name, following(options, self._asked.get(name, now)))

        def switch(key: str, title: str, name: str, now: bool) -> _Setting:
            return _Setting(key, title, "on" if now else "off", cycle(name, (True, False), now))

        variants, grade = tuple(self.client.welcome.variants), room.wanted_grade or "any"
        game, limit = words.game(room.variant).title, room.time_limit
        return [
            _Setting("v", "Game", game, cycle("variant", variants, room.variant)),
            _Setting(
                "t", "Time limit", words.span(limit), cycle("time_limit", _TIME_LIMITS, limit)
            ),
            _Setting("g", "Grade", grade, cycle("grade", ("any", *Grade), grade)),
            _Setting(
                "k", "Seed", room.seed or "secret", partial(self.page.attempt, self._ask_seed)
            ),
            switch("u", "Undo", "undo", room.undo),
            switch("w", "Watch rivals", "spectate", room.spectate),
            _Setting(
                "o",
                "Countdown",
                words.span(room.countdown),
                cycle("countdown", _COUNTDOWNS, room.countdown),
            ),
        ]

    def keys(self) -> Iterator[Key]:
        page, me = self.page, self.client.me
        if self.is_host:
            yield Key("s", partial(page.attempt, self.client.start), "start")
            yield Key("b", self._ask_bot, "add a bot")
            yield Key("x", self._ask_removal, "remove" if len(self.room.players) > 1 else "")
            yield from (Key(setting.key, setting.change) for setting in self._settings())
        if me:
            label = "" if self.is_host else "not ready" if me.ready else "ready"
            yield Key("r", partial(page.attempt, partial(self.client.ready, not me.ready)), label)
        if self.room.kind == RoomKind.RACE:
            yield Key("c", partial(page.copy, self._invitation), "copy invitation")
        yield from self._scroll.keys()
        yield from page.common_keys()

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    @property
    def _invitation(self) -> str:
        return f"milligan join {self.page.visit.link(code=self.room.code)}"

    def _configure(self, name: str, value: object) -> None:
        async def configure() -> None:
            setting: dict[str, Any] = {name: value}
            try:
                await self.client.configure(**setting)
            except Exception:
                self._asked.pop(name, None)
                raise

        deals_again = name in ("variant", "grade", "seed")
        if deals_again:
            self._asked.pop("grade", None)
        self._asked[name] = value
        self.page.attempt(configure, "Finding a deal…" if deals_again else "")

    async def _ask_seed(self) -> None:
        seed = await self.page.shell.prompt(
            "Which seed?",
            lambda text: text.strip() and normalise_seed(text),
            advice="Any text, or pysol:N. Everyone will see it. Leave it empty for a secret deal.",
        )
        if seed and seed.strip():
            self._configure("seed", seed)
        elif seed is not None and self.room.seed:
            self._configure("grade", self.room.wanted_grade or "any")

    def _ask_bot(self) -> None:
        answers = (
            Key(str(number), partial(self.page.attempt, partial(self.client.add_bot, each)), each)
            for number, each in enumerate(Strength, 1)
        )
        self.page.ask("How strong a bot?", *answers, refusal="none")

    def _ask_removal(self) -> None:
        player = self.room.players[self._scroll.index(len(self.room.players))]
        if player.id == self.room.host:
            self.page.say("Choose whom to remove with the up and down keys, then press x.")
        else:
            self.ask_to_remove(player)


class CountdownView(View):
    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, room = canvas.palette, self.room
        seconds = str(max(math.ceil(((room.starts_at or 0) - self.client.now) / 1000), 1))
        y = body.y + max((body.height - 13) // 2, 0)
        canvas.put(0, y, f"The race starts in {seconds}", palette.strong, align="^")
        left = (body.width - 8 * len(seconds) + 2) // 2
        for row, pattern in enumerate(_DIGITS, y + 2):
            dots = ".".join(pattern.split()[int(digit)] for digit in seconds)
            for x in (left + 2 * place for place, dot in enumerate(dots) if dot == "#"):
                canvas.put(x, row, "██", palette.accent)
        names = ", ".join(player.label for player in room.players if player.online)
        terms = f"{words.span(room.time_limit)} · {words.deal(room)}"
        rule = f"An empty column takes {words.game(room.variant).empty_column}."
        for row, text in ((y + 8, names), (y + 10, terms), (y + 11, rule)):
            style = None if text is names else palette.quiet
            canvas.put(2, row, text, style, width=body.width - 4, align="^")
