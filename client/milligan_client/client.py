"""The client: what it knows, and one method for each request of the protocol."""

# `format` and `id` are the protocol's own words.
# ruff: noqa: A002

import asyncio
import datetime
import secrets
import ssl
from collections.abc import Callable, Iterable
from typing import Literal, Self, TypedDict, Unpack, cast

from milligan_client.address import Address
from milligan_client.club_calls import Answer, ClubCalls, once
from milligan_client.errors import MilliganError, Refused
from milligan_client.events import Event
from milligan_client.invitation import Invitation, server_in
from milligan_client.session import Session
from milligan_protocol import messages, requests
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.notation import NotationError, parse_move
from milligan_protocol.vocabulary import (
    ErrorCode,
    Length,
    Period,
    Phase,
    RaceFormat,
    Reaction,
    Status,
    Strength,
    Variant,
)

Costly = Literal["start", "end", "end_night", "remove", "resign"]


class RoomSettings(TypedDict, total=False):
    """A setting that is absent or `None` keeps its default or its present value."""

    variant: str | None
    seed: str | None
    grade: str | None
    time_limit: int | None
    countdown: int | None
    undo: bool | None
    spectate: bool | None
    format: str | None
    length: str | None
    grace: int | Literal["none"] | None
    opening: str | None
    listed: bool | None
    rated: bool | None
    rounds: int | Literal["none"] | None
    pause: int | None
    announce: bool | None
    coach: bool | None


class Client(ClubCalls):
    """A player on a Milligan server. Use it with `async with`, or call `open` and `close`.

    It reconnects by itself. A request raises `Refused` if the server says no, and waits out
    breaks and outages for `patience` seconds; a move waits for as long as it takes.
    """

    def __init__(
        self,
        server: str | Address,
        name: str,
        *,
        token: str | None = None,
        password: str | None = None,
        link: str | None = None,
        link_once: str | None = None,
        invite: str | None = None,
        rename: bool | None = None,
        bot: bool = False,
        legal: bool = False,
        formats: Iterable[str] = (),
        tls: ssl.SSLContext | None = None,
        patience: float = 90,
    ) -> None:
        self.address = server_in(server) if isinstance(server, str) else server
        hello = requests.Hello(
            v=requests.PROTOCOL_VERSION,
            name=name,
            token=token,
            password=password,
            bot=bot,
            legal=legal,
            formats=[formats] if isinstance(formats, str) else list(formats),
            link=link,
            once=link and (link_once or secrets.token_hex(16)),
            instance=secrets.token_hex(16),
            invite=invite,
            rename=rename,
        )
        self._session = Session(self.address, hello, tls, patience)

    async def open(self) -> Self:
        """Connect and greet the server. It tries once, and may be called again if that fails."""
        await self._session.open()
        return self

    async def close(self) -> None:
        """Hang up. The seat is kept, and the same token can resume it."""
        await self._session.close()

    async def __aenter__(self) -> Self:
        return await self.open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    # What the client knows

    @property
    def welcome(self) -> messages.Welcome:
        """The server's greeting, with this player's id and `token`."""
        if self._session.welcome is None:
            raise MilliganError("The client is not open.")
        return self._session.welcome

    def offers(self, feature: str) -> bool:
        """Whether `welcome.features` has that word."""
        return feature in self.welcome.features

    @property
    def server_id(self) -> str | None:
        """It stays the same when a server moves. It proves nothing, as anybody can copy it."""
        return self._session.server_id

    @property
    def online(self) -> bool:
        return self._session.online

    @property
    def now(self) -> int:
        """The server's clock, in Unix milliseconds."""
        return self._session.now

    @property
    def room(self) -> messages.Room | None:
        """The room, with everyone's latest progress."""
        return self._session.mirror.room

    @property
    def board(self) -> messages.Board | None:
        """This player's board, with every acknowledged move played."""
        return self._session.mirror.board

    @property
    def rival(self) -> messages.Rival | None:
        """The board that `spectate` asked for."""
        rival = self._session.mirror.rival
        return rival if rival and rival.player == self._session.spectating else None

    @property
    def result(self) -> messages.Result | None:
        return self._session.mirror.result

    @property
    def verdict(self) -> messages.Verdict | None:
        """The way back, if the coach or a hint has said that `board` can no longer be won."""
        verdict, board = self._session.mirror.verdict, self.board
        return verdict if verdict and board and verdict.seq == board.seq else None

    @property
    def night_table(self) -> messages.NightTable | None:
        """A night's latest table, which is a `Final` once the night is over."""
        return self._session.mirror.night_table

    @property
    def ratings_here(self) -> dict[str, messages.PlayerRating]:
        """The ratings of the people in the room by their ids, as the server last sent them."""
        return self._session.mirror.ratings

    @property
    def said(self) -> list[messages.Said]:
        """The last 50 lines of the room's talk, oldest first."""
        return self._session.mirror.said

    @property
    def me(self) -> messages.Player | None:
        players = self.room.players if self.room and not self._session.watching else ()
        return next((player for player in players if player.id == self.welcome.player), None)

    @property
    def playing(self) -> bool:
        """Whether this player has a run that is still going."""
        # The `progress` that reports a win comes after the winning move's `ack`.
        cards_left = self.board is not None and sum(self.board.foundations) < CARDS_IN_PLAY
        return cards_left and self._has_run()

    @property
    def pending(self) -> list[str]:
        """The moves that have been made but are not yet on `board`."""
        return self._session.moves.pending

    def invitation(self) -> Invitation:
        """The link that brings someone to this room."""
        server = Address.parse(self.welcome.public_url) if self.welcome.public_url else None
        return Invitation(server or self.address, code=self._require_room().code)

    # Waiting and listening

    def subscribe(self, listener: Callable[[Event], None]) -> Callable[[], None]:
        """Call `listener` with each event, once it has been applied. Returns the way to stop."""
        self._session.listeners.append(listener)
        return lambda: self._session.listeners.remove(listener)

    async def wait_until(self, condition: Callable[[], object]) -> None:
        """Wait until `condition`, which is tried again after each event, is true."""
        await self._session.wait_until(condition)

    async def wait_for_board(self) -> messages.Board:
        await self.wait_until(lambda: self._require_room() and self.board)
        return cast(messages.Board, self.board)

    async def wait_for_result(self) -> messages.Result:
        await self.wait_until(lambda: self._require_room() and self.result)
        return cast(messages.Result, self.result)

    # Entering and leaving

    async def create(
        self,
        *,
        kind: Literal["race", "practice"] | None = None,
        challenge: str | None = None,
        retry: str | None = None,
        at: int | None = None,
        club: str | None = None,
        **settings: Unpack[RoomSettings],
    ) -> messages.Room:
        fields = cast(dict[str, None], settings)  # The server judges the values.
        request = requests.Create(
            kind=kind, challenge=challenge, retry=retry, at=at, club=club, **fields
        )
        return await self._enter(once(request))

    async def join(self, code: str) -> messages.Room:
        """Take a seat, or resume a run; then `board` is there when this returns."""
        return await self._enter(requests.Join(code))

    async def watch(self, code: str) -> messages.Room:
        return await self._enter(requests.Watch(code))

    async def daily(self, variant: str | None = None, *, format: str = "classic") -> messages.Room:
        """Start today's only attempt, or resume it."""
        return await self._enter(requests.Daily(cast(Variant, variant), cast(RaceFormat, format)))

    async def attempt(self, event: str) -> messages.Room:
        """Start the only attempt at a round, a tie or a daily, or resume it."""
        return await self._enter(requests.MakeAttempt(event))

    async def quick(
        self, variant: str | None = None, *, format: str | None = None, length: str = "standard"
    ) -> messages.Room:
        """Take a seat in a public race, which starts by itself."""
        game, kind = cast(Variant, variant), cast(RaceFormat, format)
        return await self._enter(requests.Quick(game, kind, cast(Length, length)))

    async def leave(self) -> None:
        room = self._require_room()
        try:
            # No `once`: a reconnect takes the seat again, so a repeat must take effect again.
            await self._after_moves(requests.Leave())
        except Refused:
            if self.room and self.room.code == room.code:
                raise

    # In a room

    def move(self, move: str, *, auto: bool = False) -> asyncio.Future[messages.Ack]:
        """Send a move at once. Await the result for its `ack`, or go on and send the next.

        If a move is refused, it and every move made after it fail with that refusal.
        """
        self._session.require_open()
        race = self._require_room().race
        if self.board is None:
            raise Refused(ErrorCode.WRONG_PHASE, "You have no board to move on.")
        try:
            parse_move(move)
        except NotationError as error:
            raise Refused(ErrorCode.BAD_MESSAGE, str(error)) from None
        return self._session.moves.add(move, auto=auto, race=race)

    async def ready(self, ready: bool = True) -> None:
        await self._change(requests.Ready(ready))

    async def resign(self, race: str | None = None) -> None:
        """End this run. It is refused if the room has gone on to another race meanwhile."""
        await self._after_moves(once(requests.Resign(race or self._require_room().race)))

    async def hint(self) -> messages.Hint:
        return _expect(messages.Hint, await self._after_moves(requests.GetHint()))

    async def coach(self, on: bool) -> None:
        """Switch a practice room's verdicts on or off."""
        await self._change(requests.Coach(on))

    async def cost(self, of: Costly, player: str = "") -> str:
        """What that request would mean now, in sentences for a question. It may be empty."""
        return _expect(messages.Cost, await self._after_moves(requests.GetCost(of, player))).text

    async def spectate(self, player: str | None) -> None:
        """Keep `rival` up to date with a player's board, or stop with `None`."""
        await self._session.ask(requests.Spectate(player))
        self._session.spectating = player

    async def say(self, text: str) -> None:
        await self._change(requests.Say(text))

    async def react(self, reaction: str) -> None:
        await self._change(requests.React(cast(Reaction, reaction)))

    # As the host

    async def configure(self, **settings: Unpack[RoomSettings]) -> None:
        await self._change(requests.Configure(**cast(dict[str, None], settings)))

    async def add_bot(self, strength: str = "regular") -> None:
        await self._change(requests.AddBot(cast(Strength, strength)))

    async def remove(self, player: str) -> None:
        await self._change(requests.Remove(player))

    async def readmit(self, player: str) -> None:
        """Let one of `room.removed` join again, with their points."""
        await self._change(requests.Readmit(player))

    async def hand_over(self, player: str) -> None:
        await self._change(requests.HandOver(player))

    async def start(self) -> None:
        await self._change(requests.Start())

    async def end(self, race: str | None = None) -> None:
        """End the race. It is refused if the room has gone on to another meanwhile."""
        await self._after_moves(once(requests.End(race or self._require_room().race)))

    async def rematch(self) -> None:
        await self._change(requests.Rematch())

    async def hold(self, held: bool = True) -> None:
        """Keep a night's next round back or, with `False`, begin its pause again."""
        await self._change(requests.Hold(held))

    async def end_night(self) -> None:
        await self._after_moves(once(requests.EndNight()))

    # Looking things up

    async def rooms(self) -> messages.Rooms:
        """The rooms that anyone may join or watch."""
        return await self._read(messages.Rooms, requests.GetRooms())

    async def daily_info(
        self,
        variant: str | None = None,
        date: datetime.date | None = None,
        *,
        format: str = "classic",
    ) -> messages.DailyInfo:
        request = requests.GetDailyInfo(cast(Variant, variant), date, cast(RaceFormat, format))
        return await self._read(messages.DailyInfo, request)

    async def leaderboard(
        self,
        variant: str | None = None,
        date: datetime.date | None = None,
        *,
        period: str = "day",
        offset: int = 0,
        limit: int = 50,
        format: str = "classic",
        club: str | None = None,
    ) -> messages.Leaderboard:
        game, span, kind = cast(Variant, variant), cast(Period, period), cast(RaceFormat, format)
        request = requests.GetLeaderboard(game, date, offset, limit, span, kind, club)
        return await self._read(messages.Leaderboard, request)

    async def ratings(
        self, *, format: str = "classic", offset: int = 0, limit: int = 50, club: str | None = None
    ) -> messages.Ratings:
        request = requests.GetRatings(cast(RaceFormat, format), offset, limit, club)
        return await self._read(messages.Ratings, request)

    async def room_ratings(self) -> messages.RoomRatings:
        """The ratings of the people in this room and, after a rated race, their changes."""
        return await self._read(messages.RoomRatings, requests.GetRoomRatings())

    async def rating_history(self, *, format: str = "classic") -> messages.RatingHistory:
        request = requests.GetRatingHistory(cast(RaceFormat, format))
        return await self._read(messages.RatingHistory, request)

    async def sheet(
        self,
        table: Literal["leaderboard", "ratings", "night", "club", "contest", "event", "challenge"],
        variant: str | None = None,
        date: datetime.date | None = None,
        *,
        period: str = "day",
        format: str = "classic",
        id: str | None = None,
        club: str | None = None,
    ) -> messages.Sheet:
        """The whole of a table as CSV, with a name for its file."""
        game, span, kind = cast(Variant, variant), cast(Period, period), cast(RaceFormat, format)
        request = requests.GetSheet(table, game, kind, date, span, id, club)
        return await self._read(messages.Sheet, request)

    async def read_seed(self, text: str) -> list[messages.SeedReading]:
        """The seeds that typed or pasted text may mean, the likeliest first."""
        return (await self._read(messages.SeedReadings, requests.ReadSeed(text))).readings

    async def stats(self) -> messages.Stats:
        return await self._read(messages.Stats, requests.GetStats())

    async def record(self, race: str) -> str:
        """A finished race's file, as JSON text."""
        return (await self._read(messages.Record, requests.GetRecord(race))).json

    async def analyse(self, race: str) -> messages.Analysis:
        return await self._read(messages.Analysis, requests.Analyse(race))

    # Identity

    async def link(self) -> messages.LinkCode:
        """A code with which another device's `Client(link=...)` becomes this player."""
        return await self._read(messages.LinkCode, requests.Link())

    async def sign_out(self) -> None:
        """End the token of every other device."""
        await self._change(requests.SignOut())

    async def forget(self) -> None:
        """Have the server remove this player's name, record and membership."""
        await self._change(requests.Forget())

    async def _read(self, kind: type[Answer], request: requests.Request) -> Answer:
        return _expect(kind, await self._session.ask(request))

    async def _change(self, request: requests.Request) -> None:
        await self._session.ask(once(request))

    async def _enter(self, request: requests.Request) -> messages.Room:
        room = await self._read(messages.Room, request)
        self._session.watching = isinstance(request, requests.Watch)
        await self.wait_until(lambda: self.board or not self._has_run())
        return room

    async def _after_moves(self, request: requests.Request) -> messages.AnyMessage:
        # A move may be waiting to be sent again, and must not be overtaken.
        await self.wait_until(lambda: not self.pending)
        return await self._session.ask(request)

    def _require_room(self) -> messages.Room:
        if self.room is None:
            raise self._session.exclusion or Refused(ErrorCode.WRONG_PHASE, "You are in no room.")
        return self.room

    def _has_run(self) -> bool:
        me = self.me
        if me is None or me.ended or me.status == Status.WAITING:
            return False
        return self._require_room().phase == Phase.RACING


def _expect(kind: type[Answer], answer: messages.AnyMessage) -> Answer:
    if not isinstance(answer, kind):
        raise MilliganError("The server's answer does not fit the request.")
    return answer
