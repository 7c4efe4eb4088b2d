"""What `milligan` alone opens."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from milligan_client import Invitation, MilliganError, RoomSettings
from milligan_client.app import words
from milligan_client.app.profile import LOCAL, server_name
from milligan_client.app.user import User
from milligan_client.ui import activities, agenda
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.look import THEMES, Look
from milligan_client.ui.page import Note
from milligan_client.ui.pages.choice import Choice, choose
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.pages.prompt import prompt
from milligan_protocol.vocabulary import RaceFormat, Strength, Variant

_Entry = tuple[str, str, str, Callable[[], Awaitable[object]]]
"""A key, a title, a detail, and what it does. If that returns a sentence, the menu shows it."""

_Offer = dict[Choice, Callable[[], Awaitable[object]]]

_UNDER_MORE: Final = "waltv"
_MORE: Final = "These keys work on the first screen too."
_LEARN: Final = "n"
_LEADS_SHOWN: Final = 3


async def menu(app: MilliganApp, news: str = "") -> None:
    if await activities.introduce(app):
        await _Menu(app).run(news)


class _Menu:
    def __init__(self, app: MilliganApp) -> None:
        self._app, self._user = app, app.user
        self._format = next(iter(words.FORMATS))
        self._outlook = agenda.Outlook(newcomer=not self._user.known.token)
        self._variant: Variant | None = None
        """Until one is chosen, the daily's is the server's choice."""

    async def run(self, news: str) -> None:
        intro = "Race your friends at solitaire, all on the same deal."
        await self._loop(intro, partial(self._offer, front=True), Note(news), is_front=True)

    async def _loop(
        self, intro: str, offer: Callable[[], _Offer], note: Note, *, is_front: bool = False
    ) -> None:
        key: str | None = None
        actions: _Offer = {}

        async def refresh() -> list[Choice]:
            nonlocal actions
            self._outlook = await agenda.look_ahead(self._user)
            return list(actions := offer())

        while True:
            actions = offer()
            heading = ["Milligan", self._user.name, server_name(self._user.server)]
            key = await choose(
                self._app,
                heading,
                intro,
                list(actions),
                key,
                note,
                banner=is_front,
                refresh=refresh if is_front else None,
            )
            if key is None:
                return
            try:
                # The choice may be one that a refresh has just taken away.
                action = next((actions[each] for each in actions if each.key == key), None)
                outcome = await action() if action else None
                note = Note(outcome if isinstance(outcome, str) else "")
            except MilliganError as error:
                note = Note(str(error), alarming=True)

    def _offer(self, *, front: bool) -> _Offer:
        """The front lists the next step and the usual ones, and More the rest. All keys work."""
        offer: _Offer = {}
        leads = list(self._leads())
        for number, (key, title, detail, action) in enumerate(leads):
            is_past_lesson = any(each[0] == _LEARN for each in leads[:number])
            pressing = number < _LEADS_SHOWN and not is_past_lesson
            offer[Choice(key, title, detail, leads=True, listed=pressing == front)] = action
        unseen = sum(not each.listed for each in offer)
        for key, title, detail, action in self._main():
            offer[Choice(key, title, detail, listed=(key in _UNDER_MORE) != front)] = action
        if front:
            detail = f"{unseen} more for you, " * bool(unseen) + "tables, rooms, other games"
            rest = partial(self._offer, front=False)
            offer[Choice("+", "More", detail)] = partial(self._loop, _MORE, rest, Note(""))
        return offer

    def _leads(self) -> Iterator[_Entry]:
        """For a newcomer, the lesson comes before all that can wait."""
        app, (newcomer, items) = self._app, self._outlook
        for key, seat in zip("re", self._user.seats(), strict=False):
            yield key, "Resume", seat.title, partial(activities.resume, app, seat)
        detail = "Two minutes of guided moves, then an easy game with a coach."
        learn = [
            (_LEARN, "New here? Learn to play", detail, partial(activities.learn, app))
        ] * newcomer
        resumed = "running" if self._user.unfinished_seat() else None
        awaiting = (each for each in items if each[0].kind != resumed)
        for key, (item, text) in zip("123456789", awaiting, strict=False):
            if learn and item.kind in ("daily", "upcoming"):
                yield learn.pop()
            yield key, item.title, text, partial(agenda.take_up, app, item)
        yield from learn

    def _main(self) -> Iterator[_Entry]:
        app, variant, (race_format, length) = self._app, self._variant, self._format
        settings: RoomSettings = {"variant": variant, "format": race_format, "length": length}
        game, sprint = variant or Variant.MISS_MILLIGAN, race_format == RaceFormat.SPRINT
        name = words.format_name(race_format, length)
        others = ", ".join(
            words.format_name(*each) for each in words.FORMATS if each != self._format
        )
        features = self._user.known.features  # As on the last visit: the menu has no connection.
        is_public = features is None or "quick" in features

        if is_public:
            quick = partial(activities.quick, app, game, race_format, length)
            yield "m", "Quick match", "in seconds, with whoever is online", quick
        bots = partial(activities.play, app, settings, list(Strength))
        yield (
            "b",
            "Sprint against bots" if sprint else "Race bots",
            words.FORMATS[self._format],
            bots,
        )
        host = partial(self._host, settings)
        yield "h", f"Host a {'sprint' if sprint else 'race'}", "and get a link to send", host
        play = partial(activities.play, app, settings)
        yield "p", "Play", f"a {name if sprint else 'classic game'}, alone and with hints", play
        yield "j", "Join a race", "with any link or code", partial(self._enter, seated=True)
        watch = partial(self._enter, seated=False)
        yield "w", "Watch a race", "the standings, without a seat", watch
        if is_public:
            rooms = partial(activities.open_rooms, app)
            yield "a", "Open rooms", "that anyone can join or watch", rooms
        daily = partial(activities.daily, app, variant, None, race_format)
        yield "d", f"Daily {'sprint' if sprint else 'challenge'}", "one attempt a day", daily
        yield "c", "Clubs", "leagues and cups, in your own time", partial(activities.clubs, app)
        leaderboard = partial(activities.leaderboard, app, race_format, variant)
        yield "l", "Leaderboard", "of the day, the week and the month", leaderboard
        ratings = partial(activities.ratings, app, race_format)
        yield "t", "Ratings", "the table, your chart and your rivals", ratings
        yield "s", "Stats", "with replays of your recent races", partial(activities.stats, app)
        yield "f", "Change the format", f"now {name}; also {others}", self._change_format
        yield "v", "Change the game", f"now {words.game(game).title}", self._change_variant
        options = partial(self._loop, "These are remembered.", self._options, Note(""))
        yield "o", "Options", "name, server and colours", options
        rules = partial(HelpPage, game, race_format)
        yield "?", "How to play", "the rules and the keys", lambda: app.show(rules())

    def _options(self) -> _Offer:
        return {
            Choice("n", "Name", self._user.name): partial(activities.ask_name, self._app),
            Choice("s", "Server", server_name(self._user.server)): self._choose_server,
            Choice("c", "Colours", self._user.profile.saved.theme): self._change_theme,
        }

    async def _change_format(self) -> None:
        self._format = words.following(list(words.FORMATS), self._format)

    async def _change_variant(self) -> str:
        self._variant = words.following(list(Variant), self._variant or Variant.MISS_MILLIGAN)
        return f"The game is now {words.game(self._variant).title}."

    async def _change_theme(self) -> None:
        with self._user.profile.editing() as saved:
            saved.theme = words.following(THEMES, saved.theme)
        if self._app.look.has_colour:
            self._app.look = replace(self._app.look, theme=Look.detect(saved.theme).theme)

    async def _host(self, settings: RoomSettings) -> None:
        reach: str | None = "m"
        if self._user.server == LOCAL:
            choices = [
                Choice("m", "On this machine", "in another terminal or a browser"),
                Choice("n", "On my network", "opens this machine's server to it"),
            ]
            reach = await choose(self._app, ["Host"], "Where are the other players?", choices)
        if reach:
            await activities.host(self._app, settings, lan=reach == "n")

    async def _enter(self, *, seated: bool) -> str | None:
        found = await prompt(self._app, "Paste the link, or type the code.", Invitation.parse)
        if found is None:
            return None
        if seated or not (found.code or found.race):
            return await activities.join(self._app, found)
        await activities.watch(self._app, found)
        return None

    async def _choose_server(self) -> None:
        servers = dict.fromkeys([LOCAL, *self._user.profile.saved.servers])
        known = dict(zip("123456789", servers, strict=False))
        choices = [Choice(key, server_name(server)) for key, server in known.items()]
        intro = "Where do you host, play the daily and keep your record?"
        chosen = await choose(self._app, ["Server"], intro, [*choices, Choice("a", "Another…")])
        server = known.get(chosen or "")
        if chosen == "a":
            advice = "Such as example.org, host:8765 or https://example.org/milligan"
            server = await prompt(self._app, "Which server?", User.read_server, advice=advice)
        if server:
            self._user.named_server = None
            self._user.make_default(server)
            self._outlook = agenda.Outlook(newcomer=not self._user.known.token)
