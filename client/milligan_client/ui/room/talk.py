"""Talk and reactions in a room: what has been heard, who is muted, and the page for writing."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Final

from milligan_client import Event, MilliganError
from milligan_client.app.profile import Credentials
from milligan_client.app.table import clipped
from milligan_client.app.visit import Visit
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key, Scroll
from milligan_client.ui.page import Note, Page
from milligan_client.ui.pages.choice import pick
from milligan_client.ui.pages.prompt import PromptPage
from milligan_protocol import limits
from milligan_protocol.messages import Reacted, Said
from milligan_protocol.text import normalise_said
from milligan_protocol.vocabulary import Phase, PlayerKind, Reaction, RoomKind

# Function keys, because no board uses them on any layout.
_REACTIONS: Final[dict[str, tuple[str, str, str]]] = {
    Reaction.WAVE: ("f2", "wave", "waves."),
    Reaction.CLAP: ("f3", "clap", "claps."),
    Reaction.LAUGH: ("f4", "laugh", "laughs."),
    Reaction.WOW: ("f5", "wow", "says wow!"),
    Reaction.OOPS: ("f6", "oops", "says oops!"),
    Reaction.GOOD_GAME: ("f7", "good game", "says good game."),
}
LEGEND: Final = "  ".join(f"{key.upper()} {name}" for key, name, _ in _REACTIONS.values())
_ONE_LINE: Final = 76
_FRESH_MS: Final = 6000


class Talk:
    def __init__(self, page: Page, visit: Visit) -> None:
        self.draft = ""
        self.client = visit.client
        self._page, self._server = page, visit.server
        self._reactions: deque[Reacted] = deque(maxlen=limits.SAID_KEPT)
        self._reacting = False

    @property
    def is_on(self) -> bool:
        room = self.client.room
        is_shared = room is not None and room.kind in (RoomKind.RACE, RoomKind.QUICK)
        return is_shared and self.client.offers("talk")

    def hear(self, event: Event) -> None:
        if isinstance(event, Reacted):
            self._reactions.append(event)

    def latest(self) -> str:
        """What was just said, cut to one line."""
        fresh = [each for each in self._audible() if each.at > self.client.now - _FRESH_MS]
        return clipped("".join(self._told(fresh[-1])), _ONE_LINE) if fresh else ""

    def draw(self, canvas: Canvas, box: Box, scroll: Scroll | None = None) -> bool:
        """The latest lines that fit, if there are any. Only a line's first row is at the margin."""
        rows: list[tuple[str, str]] = []
        for event in self._audible():
            name, words_said = self._told(event)
            first, *rest = canvas.wrap(name + words_said, box.width - 2)
            rows += [(name, first), *(("", f"  {line}") for line in rest)]
        back = (scroll or Scroll()).from_cursor(len(rows), box.height)
        for y, index in enumerate(reversed(back), box.y):
            name, line = rows[-1 - index]
            canvas.put(box.x, y, line, width=box.width)
            canvas.put(box.x, y, name, canvas.palette.accent, width=box.width)
        return bool(rows)

    def reaction_keys(self) -> Iterator[Key]:
        """They open nothing, so they are safe in the middle of a move."""
        if self.is_on:
            for reaction, (key, _, _) in _REACTIONS.items():
                yield Key(key, partial(self._react, reaction))
            yield Key("f8", self._mute_the_latest)

    def opening_keys(self) -> Iterator[Key]:
        page, room = self._page, self.client.room
        if self.is_on and room and room.kind == RoomKind.QUICK:
            yield Key("m", self._ask_reaction, "react")
        elif self.is_on:
            yield Key("m", lambda: page.shell.show(TalkPage(self, page)), "talk")

    async def choose_whom_to_mute(self) -> None:
        muted, names = self._muted, self._labels
        speakers = (event.player for event in reversed(self._heard()))
        seated = self.client.room.players if self.client.room else []
        silent = {each.id for each in seated if each.strength or each.kind == PlayerKind.GHOST}
        options = {
            player: f"{'Unmute' if player in muted else 'Mute'} {names[player]}"
            for player in (*speakers, *names)
            if player != self.client.welcome.player and player not in silent
        }
        if not options:
            raise MilliganError("There is nobody here to mute.")
        intro = "You see nothing that a muted player says, in any room. They are not told."
        if player := await pick(self._page.shell, "Mute", intro, options):
            self._set_muted(player, player not in muted)

    @property
    def _muted(self) -> list[str]:
        return self._page.shell.user.profile.saved.servers.get(self._server, Credentials()).muted

    def _set_muted(self, player: str, muted: bool) -> None:
        with self._page.shell.user.profile.editing() as saved:
            known = saved.servers.setdefault(self._server, Credentials())
            known.muted = [each for each in known.muted if each != player] + [player] * muted

    async def _mute_the_latest(self) -> None:
        others = [
            each.player for each in self._audible() if each.player != self.client.welcome.player
        ]
        if others:
            self._set_muted(others[-1], True)
            self._page.say(f"Muted {self._labels[others[-1]]}.")

    def _heard(self) -> list[Said | Reacted]:
        events: list[Said | Reacted] = [*self.client.said, *self._reactions]
        return sorted((e for e in events if e.player in self._labels), key=lambda event: event.at)

    def _audible(self) -> list[Said | Reacted]:
        muted = self._muted
        return [event for event in self._heard() if event.player not in muted]

    @property
    def _labels(self) -> dict[str, str]:
        """Whoever is missing here was banned or forgotten, and their words are not shown."""
        return self.client.room.labels if self.client.room else {}

    def _told(self, event: Said | Reacted) -> tuple[str, str]:
        name = self._labels[event.player]
        if isinstance(event, Said):
            return name, f"{' (watching)' * event.watcher}: {event.text}"
        return name, f" {_REACTIONS.get(event.reaction, ('reacts.',))[-1]}"

    def _ask_reaction(self) -> None:
        answers = (
            Key(str(number), partial(self._react, reaction), name)
            for number, (reaction, (_, name, _)) in enumerate(_REACTIONS.items(), 1)
        )
        mute = Key("x", self.choose_whom_to_mute, "mute")
        self._page.ask("React how? F2 to F7 do the same at any time.", *answers, mute)

    def _react(self, reaction: str) -> None:
        async def send() -> None:
            try:
                await self.client.react(reaction)
            finally:
                self._reacting = False

        if not self._reacting:  # A held key must not queue up a minute of applause.
            self._reacting = True
            self._page.run(send)


class TalkPage(PromptPage):
    TICK_SECONDS = 0.2

    def __init__(self, talk: Talk, room_page: Page) -> None:
        super().__init__("", normalise_said, "", "", secret=False)
        self._talk, self._room_page = talk, room_page
        self.text = talk.draft

    def close(self) -> None:
        self._talk.draft = self.text
        super().close()

    def heading(self) -> Sequence[str]:
        return ("Talk", *self._room_page.heading()[1:])

    def corner(self) -> Note | None:
        return self._room_page.corner()

    def status(self) -> Note:
        client = self._talk.client
        if client.room is None:
            return Note("You are no longer in this room. Press esc.", alarming=True)
        if client.playing or client.room.phase == Phase.COUNTDOWN:
            return Note("The race is on! Press esc to go to it; your draft is kept.", alarming=True)
        return Note(LEGEND if client.online else "Reconnecting…")

    def draw(self, canvas: Canvas, body: Box) -> None:
        box = body.centred(100)
        self._talk.draw(canvas, Box(box.x, box.y + 1, box.width, box.height - 3), self.scroll)
        self.draw_field(canvas, Box(box.x, box.bottom - 1, box.width, 1))

    def keys(self) -> list[Key]:
        editing = super().keys()
        relabelled = {"enter": "send", "escape": "back"}
        return [
            *(replace(key, label=relabelled.get(key.names, "")) for key in editing),
            Key("tab", self._talk.choose_whom_to_mute, "mute"),
            Key("up", partial(self.scroll.move, 1), "scroll", "↕"),
            Key("down", partial(self.scroll.move, -1)),
            *self._talk.reaction_keys(),
        ]

    def scrolled(self, lines: int) -> None:
        self.scroll.move(-lines)

    def submit(self) -> None:
        async def send(text: str) -> None:
            try:
                await self._talk.client.say(normalise_said(text))
            except (ValueError, MilliganError) as error:
                self.text = self.text or text
                self.say(str(error), alarming=True)

        if self.text.strip():
            # The room's page outlives this one, so closing it does not cancel the sending.
            self._room_page.run(partial(send, self.text))
            self.text, self.scroll.cursor = "", 0
