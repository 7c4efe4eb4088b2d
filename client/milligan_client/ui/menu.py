"""What `milligan` alone opens."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from milligan_client import Invitation, MilliganError, RoomSettings
from milligan_client.app import words
from milligan_client.app.guest import Guest, server_name
from milligan_client.app.profile import LOCAL
from milligan_client.ui import activities
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.look import THEMES, Look
from milligan_client.ui.page import Note
from milligan_client.ui.pages.choice import Choice, ChoicePage
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.pages.record import following
from milligan_protocol.vocabulary import Strength, Variant

_Entries = dict[Choice, Callable[[], Awaitable[object]]]


async def menu(app: MilliganApp) -> None:
    if await activities.introduce(app):
        await _Menu(app).run()


class _Menu:
    def __init__(self, app: MilliganApp) -> None:
        self._app, self._guest = app, app.guest
        self._variant = Variant.MISS_MILLIGAN

    async def run(self) -> None:
        await self._loop("Race your friends at solitaire, all on the same deal.", self._main, True)

    async def _loop(self, intro: str, offer: Callable[[], _Entries], banner: bool) -> None:
        note: Note | None = None
        last: str | None = None
        while True:
            entries = offer()
            heading = ["Milligan", self._guest.name, server_name(self._guest.server)]
            keys = [choice.key for choice in entries]
            cursor = keys.index(last) if last in keys else 0
            page = ChoicePage(
                heading, intro, list(entries), note=note, banner=banner, cursor=cursor
            )
            note, last = None, (await self._app.show(page)).chosen
            if last is None:
                return
            try:
                await list(entries.values())[keys.index(last)]()
            except MilliganError as error:
                note = Note(str(error), alarming=True)

    def _main(self) -> _Entries:
        app, game = self._app, words.game(self._variant).title
        settings: RoomSettings = {"variant": self._variant}
        entries: _Entries = {}
        for key, seat in zip("re", self._guest.seats(), strict=False):
            entries[Choice(key, "Resume", seat.title)] = partial(activities.resume, app, seat)
        return entries | {
            Choice("p", "Play", f"{game}, alone and with hints"): partial(
                activities.play, app, settings
            ),
            Choice("b", "Race bots", "a beginner, a regular and an expert"): partial(
                activities.play, app, settings, list(Strength)
            ),
            Choice("h", "Host a race", "and get a link to send to friends"): self._host,
            Choice("j", "Join a race", "with a link or a code"): partial(
                self._enter, activities.join
            ),
            Choice("w", "Watch a race", "the standings, without a seat"): partial(
                self._enter, activities.watch
            ),
            Choice("d", "Daily challenge", "one deal and one attempt a day"): partial(
                activities.daily, app
            ),
            Choice("l", "Leaderboard", "of the day, the week and the month"): partial(
                activities.leaderboard, app
            ),
            Choice("s", "Stats", "with replays of your recent races"): partial(
                activities.stats, app
            ),
            Choice("v", "Change the game", f"now {game}"): self._change_variant,
            Choice("o", "Options", "name, server and colours"): partial(
                self._loop, "These are remembered.", self._options, False
            ),
            Choice("?", "How to play", "the rules and the keys"): lambda: app.show(
                HelpPage(self._variant)
            ),
        }

    def _options(self) -> _Entries:
        guest = self._guest
        return {
            Choice("n", "Name", guest.name): partial(activities.ask_name, self._app),
            Choice("s", "Server", server_name(guest.server)): self._choose_server,
            Choice("c", "Colours", guest.profile.saved.theme): self._change_theme,
        }

    async def _change_variant(self) -> None:
        self._variant = following(list(Variant), self._variant)

    async def _change_theme(self) -> None:
        with self._guest.profile.editing() as saved:
            saved.theme = following(THEMES, saved.theme)
        if self._app.look.has_colour:
            self._app.look = replace(self._app.look, theme=Look.detect(saved.theme).theme)

    async def _host(self) -> None:
        reach: str | None = "m"
        if self._guest.server == LOCAL:
            choices = [
                Choice("m", "On this machine", "in another terminal or a browser"),
                Choice("n", "On my network", "opens this machine's server to it"),
            ]
            page = ChoicePage(["Host a race"], "Where are the other players?", choices)
            reach = (await self._app.show(page)).chosen
        if reach:
            await activities.host(self._app, {"variant": self._variant}, lan=reach == "n")

    async def _enter(self, activity: Callable[[MilliganApp, Invitation], Awaitable[None]]) -> None:
        text = await self._app.prompt("Paste the link, or type the room's code.", Invitation.parse)
        if text:
            await activity(self._app, Invitation.parse(text))

    async def _choose_server(self) -> None:
        guest = self._guest
        known = dict(
            zip("123456789", dict.fromkeys([LOCAL, *guest.profile.saved.servers]), strict=False)
        )
        choices = [Choice(key, server_name(server)) for key, server in known.items()]
        intro = "Where do you host, play the daily and keep your record?"
        page = ChoicePage(["Server"], intro, [*choices, Choice("a", "Another…")])
        chosen = (await self._app.show(page)).chosen
        server = known.get(chosen or "")
        if chosen == "a":
            advice = "Such as example.org, host:8765 or https://example.org/milligan"
            server = await self._app.prompt("Which server?", Guest.read_server, advice=advice)
        if server:
            guest.named_server = None
            with guest.profile.editing() as saved:
                saved.default_server = guest.key_for(Guest.read_server(server))
