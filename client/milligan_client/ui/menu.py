"""What `milligan` alone opens."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from milligan_client import Invitation, MilliganError, RoomSettings
from milligan_client.app import words
from milligan_client.app.profile import LOCAL, server_name
from milligan_client.app.user import User
from milligan_client.ui import activities
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.look import THEMES, Look
from milligan_client.ui.page import Note
from milligan_client.ui.pages.choice import Choice, ChoicePage
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.pages.record import following
from milligan_protocol.vocabulary import Length, RaceFormat, Strength, Variant

_Entries = dict[Choice, Callable[[], Awaitable[object]]]


class _Offer(NamedTuple):
    race_format: RaceFormat
    length: Length
    summary: str


_OFFERS: Final = (
    _Offer(RaceFormat.SPRINT, Length.STANDARD, "first to 104, in about three minutes"),
    _Offer(RaceFormat.SPRINT, Length.SHORT, "first to 104, in about a minute"),
    _Offer(RaceFormat.CLASSIC, Length.STANDARD, "the whole game, in about ten minutes"),
)


async def menu(app: MilliganApp, news: str = "") -> None:
    if await activities.introduce(app):
        await _Menu(app).run(news)


class _Menu:
    def __init__(self, app: MilliganApp) -> None:
        self._app, self._user = app, app.user
        self._variant = Variant.MISS_MILLIGAN
        self._offer = _OFFERS[0]

    async def run(self, news: str) -> None:
        intro = "Race your friends at solitaire, all on the same deal."
        await self._loop(intro, self._main, True, news)

    async def _loop(
        self, intro: str, offer: Callable[[], _Entries], banner: bool, news: str = ""
    ) -> None:
        note = Note(news) if news else None
        last: str | None = None
        while True:
            entries = offer()
            heading = ["Milligan", self._user.name, server_name(self._user.server)]
            keys = [choice.key for choice in entries]
            cursor = keys.index(last) if last in keys else 0
            page = ChoicePage(
                heading, intro, list(entries), note=note, banner=banner, cursor=cursor
            )
            note, last = None, (await self._app.show(page)).chosen
            if last is None:
                return
            try:
                outcome = await list(entries.values())[keys.index(last)]()
                note = Note(outcome) if isinstance(outcome, str) else None
            except MilliganError as error:
                note = Note(str(error), alarming=True)

    @property
    def _settings(self) -> RoomSettings:
        race_format, length, _ = self._offer
        return {"variant": self._variant, "format": race_format, "length": length}

    def _main(self) -> _Entries:
        app, game = self._app, words.game(self._variant).title
        race_format, length, summary = self._offer
        sprint, name = race_format == RaceFormat.SPRINT, words.format_name(race_format, length)
        entries: _Entries = {}
        for key, seat in zip("re", self._user.seats(), strict=False):
            entries[Choice(key, "Resume", seat.title)] = partial(activities.resume, app, seat)
        offered = self._user.known.features  # The menu opens with no connection.
        public, rated = (offered is None or word in offered for word in ("quick", "ratings"))
        quick = Choice("m", "Quick match", "in seconds, with whoever is online")
        rooms = Choice("a", "Open rooms", "that anyone can join or watch")
        ratings = Choice("t", "Ratings", "the table, your chart and your rivals")
        entries |= {
            quick: partial(activities.quick, app, self._variant, race_format),
            Choice("b", "Sprint against bots" if sprint else "Race bots", summary): partial(
                activities.play, app, self._settings, list(Strength)
            ),
            Choice(
                "h",
                "Host a sprint" if sprint else "Host a race",
                "and get a link to send to friends",
            ): self._host,
            Choice(
                "p", "Play", f"a {name if sprint else 'classic game'}, alone and with hints"
            ): partial(activities.play, app, self._settings),
            Choice("j", "Join a race", "with a link or a code"): partial(
                self._enter, activities.join
            ),
            Choice("w", "Watch a race", "the standings, without a seat"): partial(
                self._enter, activities.watch
            ),
            rooms: partial(activities.open_rooms, app),
            Choice(
                "d",
                "Daily sprint" if sprint else "Daily challenge",
                "one deal and one attempt a day",
            ): partial(activities.daily, app, race_format=race_format),
            Choice("l", "Leaderboard", "of the day, the week and the month"): partial(
                activities.leaderboard, app, race_format
            ),
            ratings: partial(activities.ratings, app, race_format),
            Choice("s", "Stats", "with replays of your recent races"): partial(
                activities.stats, app
            ),
            Choice(
                "f", "Change the format", f"now {name}; also {self._other_offers()}"
            ): self._change_format,
            Choice("v", "Change the game", f"now {game}"): self._change_variant,
            Choice("o", "Options", "name, server and colours"): partial(
                self._loop, "These are remembered.", self._options, False
            ),
            Choice("?", "How to play", "the rules and the keys"): lambda: app.show(
                HelpPage(self._variant, race_format)
            ),
        }
        wanted = {quick: public, rooms: public, ratings: rated}
        return {choice: entry for choice, entry in entries.items() if wanted.get(choice, True)}

    def _options(self) -> _Entries:
        user = self._user
        return {
            Choice("n", "Name", user.name): partial(activities.ask_name, self._app),
            Choice("s", "Server", server_name(user.server)): self._choose_server,
            Choice("c", "Colours", user.profile.saved.theme): self._change_theme,
        }

    def _other_offers(self) -> str:
        others = (each for each in _OFFERS if each != self._offer)
        return ", ".join(words.format_name(each.race_format, each.length) for each in others)

    async def _change_format(self) -> None:
        self._offer = following(_OFFERS, self._offer)

    async def _change_variant(self) -> None:
        self._variant = following(list(Variant), self._variant)

    async def _change_theme(self) -> None:
        with self._user.profile.editing() as saved:
            saved.theme = following(THEMES, saved.theme)
        if self._app.look.has_colour:
            self._app.look = replace(self._app.look, theme=Look.detect(saved.theme).theme)

    async def _host(self) -> None:
        reach: str | None = "m"
        if self._user.server == LOCAL:
            choices = [
                Choice("m", "On this machine", "in another terminal or a browser"),
                Choice("n", "On my network", "opens this machine's server to it"),
            ]
            page = ChoicePage(["Host a race"], "Where are the other players?", choices)
            reach = (await self._app.show(page)).chosen
        if reach:
            await activities.host(self._app, self._settings, lan=reach == "n")

    async def _enter(
        self, activity: Callable[[MilliganApp, Invitation], Awaitable[str | None]]
    ) -> str | None:
        text = await prompt(self._app, "Paste the link, or type the room's code.", Invitation.parse)
        return await activity(self._app, Invitation.parse(text)) if text else None

    async def _choose_server(self) -> None:
        user = self._user
        known = dict(
            zip("123456789", dict.fromkeys([LOCAL, *user.profile.saved.servers]), strict=False)
        )
        choices = [Choice(key, server_name(server)) for key, server in known.items()]
        intro = "Where do you host, play the daily and keep your record?"
        page = ChoicePage(["Server"], intro, [*choices, Choice("a", "Another…")])
        chosen = (await self._app.show(page)).chosen
        server = known.get(chosen or "")
        if chosen == "a":
            advice = "Such as example.org, host:8765 or https://example.org/milligan"
            typed = await prompt(self._app, "Which server?", User.read_server, advice=advice)
            server = typed and User.read_server(typed)
        if server:
            user.named_server = None
            user.make_default(server)
