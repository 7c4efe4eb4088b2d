"""The library's front door: one method for each request of the protocol."""

import asyncio
import datetime
import ssl
from collections.abc import Callable
from typing import Literal, Self, TypedDict, TypeVar, Unpack, cast

from milligan_client.address import Address, Invitation
from milligan_client.errors import MilliganError, Refused
from milligan_client.events import Event
from milligan_client.session import Session
from milligan_protocol import messages, requests
from milligan_protocol.notation import NotationError, parse_move
from milligan_protocol.vocabulary import (
    ErrorCode,
    Period,
    Phase,
    PlayerKind,
    Status,
    Strength,
    Variant,
)

_Answer = TypeVar("_Answer", bound=messages.Message)


class RoomSettings(TypedDict, total=False):
    """A setting that is absent or `None` keeps its default or its present value."""

    variant: str | None
    seed: str | None
    grade: str | None
    time_limit: int | None
    countdown: int | None
    undo: bool | None
    spectate: bool | None


class Client:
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
        bot: bool = False,
        legal: bool = False,
        tls: ssl.SSLContext | None = None,
        patience: float = 90,
    ) -> None:
        self.address = Address.parse(server) if isinstance(server, str) else server
        hello = requests.Hello(requests.PROTOCOL_VERSION, name, token, password, bot, legal)
        self._session = Session(self.address, hello, tls, patience)

    async def open(self) -> Self:
        """Connect and greet the server. A first connection is tried only once."""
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
    def me(self) -> messages.Player | None:
        players = self.room.players if self.room and not self._session.watching else ()
        return next((player for player in players if player.id == self.welcome.player), None)

    @property
    def playing(self) -> bool:
        """Whether this player has a run that is still going."""
        return self.board is not None and self._has_run()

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
        **settings: Unpack[RoomSettings],
    ) -> messages.Room:
        fields = cast(dict[str, None], settings)  # The server judges the values.
        return await self._enter(requests.Create(kind=kind, challenge=challenge, **fields))

    async def join(self, code: str) -> messages.Room:
        """Take a seat, or resume a run; then `board` is there when this returns."""
        return await self._enter(requests.Join(code))

    async def watch(self, code: str) -> messages.Room:
        return await self._enter(requests.Watch(code))

    async def daily(self, variant: str | None = None) -> messages.Room:
        """Start today's only attempt, or resume it."""
        return await self._enter(requests.Daily(cast(Variant, variant)))

    async def leave(self) -> None:
        await self._after_moves(requests.Leave(), done=lambda: self.room is None)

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
        await self._session.ask(requests.Ready(ready))

    async def resign(self) -> None:
        await self._after_moves(requests.Resign(), done=lambda: not self.playing)

    async def hint(self) -> messages.Hint:
        return _expect(messages.Hint, await self._after_moves(requests.GetHint()))

    async def spectate(self, player: str | None) -> None:
        """Keep `rival` up to date with a player's board, or stop with `None`."""
        await self._session.ask(requests.Spectate(player))
        self._session.spectating = player

    # As the host

    async def configure(self, **settings: Unpack[RoomSettings]) -> None:
        await self._session.ask(requests.Configure(**cast(dict[str, None], settings)))

    async def add_bot(self, strength: str = Strength.REGULAR) -> None:
        before = self._bots()
        request = requests.AddBot(cast(Strength, strength))
        await self._session.ask(request, done=lambda: self._bots() > before)

    async def remove(self, player: str) -> None:
        def gone() -> bool:
            return all(seated.id != player for seated in self._require_room().players)

        await self._session.ask(requests.Remove(player), done=gone)

    async def start(self) -> None:
        await self._session.ask(requests.Start(), done=lambda: self._phase() != Phase.LOBBY)

    async def end(self) -> None:
        await self._after_moves(requests.End(), done=lambda: self._phase() == Phase.FINISHED)

    async def rematch(self) -> None:
        await self._session.ask(requests.Rematch(), done=lambda: self._phase() != Phase.FINISHED)

    # The record

    async def daily_info(
        self, variant: str | None = None, date: datetime.date | None = None
    ) -> messages.DailyInfo:
        request = requests.GetDailyInfo(cast(Variant, variant), date)
        return _expect(messages.DailyInfo, await self._session.ask(request))

    async def leaderboard(
        self,
        variant: str | None = None,
        date: datetime.date | None = None,
        *,
        period: str = Period.DAY,
        offset: int = 0,
        limit: int = 50,
    ) -> messages.Leaderboard:
        request = requests.GetLeaderboard(
            cast(Variant, variant), date, offset, limit, cast(Period, period)
        )
        return _expect(messages.Leaderboard, await self._session.ask(request))

    async def stats(self) -> messages.Stats:
        return _expect(messages.Stats, await self._session.ask(requests.GetStats()))

    async def record(self, race: str) -> str:
        """A finished race's file, as JSON text."""
        return _expect(messages.Record, await self._session.ask(requests.GetRecord(race))).json

    async def analyse(self, race: str) -> messages.Analysis:
        return _expect(messages.Analysis, await self._session.ask(requests.Analyse(race)))

    async def forget(self) -> None:
        """Have the server remove this player's name and record."""
        await self._session.ask(requests.Forget())

    async def _enter(self, request: requests.Request) -> messages.Room:
        room = _expect(messages.Room, await self._session.ask(request))
        self._session.watching = isinstance(request, requests.Watch)
        await self.wait_until(lambda: self.board or not self._has_run())
        return room

    async def _after_moves(
        self, request: requests.Request, *, done: Callable[[], bool] | None = None
    ) -> messages.AnyMessage:
        # A move may be waiting to be sent again, and must not be overtaken.
        await self.wait_until(lambda: not self.pending)
        return await self._session.ask(request, done=done)

    def _require_room(self) -> messages.Room:
        if self.room is None:
            raise self._session.exclusion or Refused(ErrorCode.WRONG_PHASE, "You are in no room.")
        return self.room

    def _has_run(self) -> bool:
        me = self.me
        if me is None or me.ended or me.status == Status.WAITING:
            return False
        return self._phase() == Phase.RACING

    def _phase(self) -> str:
        return self._require_room().phase

    def _bots(self) -> int:
        return sum(player.kind == PlayerKind.BOT for player in self._require_room().players)


def _expect(kind: type[_Answer], answer: messages.AnyMessage) -> _Answer:
    if not isinstance(answer, kind):
        raise MilliganError("The server's answer does not fit the request.")
    return answer
