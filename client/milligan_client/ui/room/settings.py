"""The settings that a host can change in the lobby."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final, NamedTuple

from milligan_client import MilliganError
from milligan_client.app import words
from milligan_client.ui.keys import Key
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.pages.seed import confirm_seed
from milligan_client.ui.room.frame import RoomFrame
from milligan_protocol.vocabulary import Grade, Length, PlayerKind, RaceFormat

_TIME_LIMITS: Final = (600, 1200, 1800, 2400)
_SPRINT_TIME_LIMITS: Final = (180, 300, 600, 900)
_GRACES: Final = (30, 60, 90, 180, "none")
_MEANINGS: Final[dict[str, str]] = {
    RaceFormat.SPRINT: "sprint: first to 104",
    RaceFormat.CLASSIC: "classic: a whole game",
    Length.STANDARD: "about 3 minutes",
    Length.SHORT: "short: about 1 minute",
}
_COUNTDOWNS: Final = (3, 5, 10, 30)
_ROUNDS: Final = (3, 5, 7, 10, 15, 20, 1, "none")
_PAUSES: Final = (10, 20, 30, 60, 120, 300)
_DEAL_SETTINGS: Final = ("variant", "grade", "seed", "format", "length")


class Setting(NamedTuple):
    key: str
    title: str
    value: str
    change: Callable[[], object]


class Settings:
    """Changes are sent one at a time and in order, and the start waits behind them."""

    def __init__(self, page: RoomFrame) -> None:
        self._page = page
        self._client = page.visit.client
        self._turn = asyncio.Lock()
        self._turned_over = False
        self._refusal: MilliganError | None = None
        # What the host has asked for and the room may not show yet, so that quick keys add up.
        self._asked: dict[str, object] = {}

    def fitting(self, rows: int) -> tuple[list[Setting], str]:
        """What to show in so many rows, and a name for what is on the other side."""
        race, room = self._of_race(), self._of_room()
        if len(race) + len(room) <= rows:
            return [*race, *room], ""
        if self._turned_over:
            return room, "the race's"
        return race, ", ".join(each.title.lower() for each in (room[0], *room[1:][-2:]))

    def turn_over(self) -> None:
        self._turned_over = not self._turned_over

    def keys(self) -> Iterator[Key]:
        """Every key works from either side, and brings its own side up."""

        def press(setting: Setting, turned_over: bool) -> None:
            self._turned_over = turned_over
            setting.change()

        for turned_over, side in ((False, self._of_race()), (True, self._of_room())):
            yield from (Key(each.key, partial(press, each, turned_over)) for each in side)

    def _cycle(self, name: str, options: tuple[object, ...], now: object) -> Callable[[], None]:
        return lambda: self._change(name, words.following(options, self._asked.get(name, now)))

    def _switch(self, key: str, title: str, name: str, now: bool) -> Setting:
        return Setting(key, title, "on" if now else "off", self._cycle(name, (True, False), now))

    def _of_room(self) -> list[Setting]:
        room, offers, switch = self._page.room, self._client.offers, self._switch
        is_night = isinstance(self._asked.get("rounds", room.rounds), int)
        rounds = str(room.rounds or "no set number")
        night = [
            Setting("e", "Rounds", rounds, self._cycle("rounds", _ROUNDS, room.rounds or "none")),
            Setting(
                "z", "Pause", words.span(room.pause), self._cycle("pause", _PAUSES, room.pause)
            ),
            *[switch("y", "Announce", "announce", room.announce)] * offers("announce"),
        ]
        return [
            *(night if is_night else night[:1]),
            *[switch("p", "Listed", "listed", room.listed)] * offers("quick"),
            switch("d", "Rated", "rated", room.rated),
        ]

    def _of_race(self) -> list[Setting]:
        room, cycle, switch = self._page.room, self._cycle, self._switch
        variants, grade = tuple(self._client.welcome.variants), room.wanted_grade or "any"
        game, limit, wait = words.game(room.variant).title, room.time_limit, room.countdown
        sprint = room.format == RaceFormat.SPRINT
        limits = _SPRINT_TIME_LIMITS if sprint else _TIME_LIMITS
        grace = "none" if room.grace is None else f"{room.grace} s after a win"
        length = _MEANINGS.get(room.length, room.length)
        return [
            Setting(
                "f",
                "Format",
                _MEANINGS.get(room.format, room.format),
                cycle("format", tuple(RaceFormat), room.format),
            ),
            *[Setting("l", "Length", length, cycle("length", tuple(Length), room.length))] * sprint,
            Setting("v", "Game", game, cycle("variant", variants, room.variant)),
            Setting("t", "Time limit", words.span(limit), cycle("time_limit", limits, limit)),
            Setting("a", "Grace", grace, cycle("grace", _GRACES, room.grace)),
            Setting("g", "Grade", grade, cycle("grade", ("any", *Grade), grade)),
            Setting("k", "Seed", room.seed or "secret", partial(self._page.run, self._ask_seed)),
            switch("u", "Undo", "undo", room.undo),
            switch("w", "Watch rivals", "spectate", room.spectate),
            Setting("o", "Countdown", words.span(wait), cycle("countdown", _COUNTDOWNS, wait)),
        ]

    async def settle(self) -> None:
        """Wait for the changes that are on their way. If one is refused, so is the start."""
        self._refusal = None
        async with self._turn:
            if self._refusal:
                raise MilliganError(f"{self._refusal} The race has not started.")

    @property
    def _seed(self) -> object:
        return self._asked.get("seed", self._page.room.seed)

    async def _ask_seed(self) -> None:
        shell, seed = self._page.shell, self._page.room.seed
        advice = "Any text, or pysol:N. Everyone will see it. Leave it empty for a secret deal."
        typed = await prompt(shell, "Which seed?", str, advice=advice)
        if typed and typed.strip():
            if (chosen := await confirm_seed(shell, self._client, typed)) not in (None, seed):
                self._change("seed", chosen)
        elif typed is not None and self._seed:
            self._change("seed", "")

    def _change(self, name: str, value: object) -> None:
        """Ask first, if the change would cost the room its ghosts or its seed."""
        send, room = partial(self._send, name, value), self._page.room
        if name in _DEAL_SETTINGS and any(each.kind == PlayerKind.GHOST for each in room.players):
            question = "That ends the challenge, and its ghosts leave. Go on?"
        elif name == "grade" and self._seed:
            question = "A grade needs a secret deal. Give up the seed?"
        else:
            send()
            return
        self._page.ask(question, Key("y", send, "yes"))

    def _send(self, name: str, value: object) -> None:
        change: dict[str, Any] = {name: value}
        if name in _DEAL_SETTINGS and name not in ("seed", "grade") and self._seed:
            change["seed"] = self._seed
        self._asked[name] = value
        if name == "grade":
            self._asked["seed"] = ""
        if name in ("format", "length"):  # The server may change these with it.
            self._asked.pop("time_limit", None)
            self._asked.pop("grace", None)

        async def send() -> None:
            async with self._turn:
                try:
                    await self._client.configure(**change)
                except MilliganError as error:
                    self._asked.clear()
                    self._refusal = error
                    raise

        self._page.run(send, "Finding a deal…" if name in _DEAL_SETTINGS else "")
