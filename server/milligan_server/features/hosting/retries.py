"""Playing on from one's own position in an earlier race."""

from typing import Final

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import ErrorCode, Phase, SeedSource, Status
from milligan_server.engine import IllegalMove
from milligan_server.features.records import RaceFiles
from milligan_server.live.rooms import Rooms
from milligan_server.live.session import Session
from milligan_server.room import lifecycle
from milligan_server.room.deals import starting_after
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Deal, Room, State
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running
from milligan_server.solver import path_of
from milligan_server.store.keys import is_race_id
from milligan_server.store.rooms import RoomStore

_LONGEST_OPENING: Final = 2000


class Retries:
    def __init__(self, rooms: Rooms, stored: RoomStore, files: RaceFiles) -> None:
        self._rooms = rooms
        self._stored = stored
        self._files = files

    async def deal(self, session: Session, race: str, at: int) -> Deal:
        """Of a race whose seed is known, or of the player's own practice game in progress."""
        me = session.me.player
        if state := await self._practice_in_progress(me, race):
            deal = state.room.race.deal
            turns = [turn.played for turn in await self._stored.turns(race, me)]
        else:
            deal, turns = await self._files.own_run(session.peer, race, me)
        return _retried(deal, turns, at)

    async def give_up(self, player: str, race: str) -> None:
        """A game cannot go on once its retry has shown the seed."""

        def resign(state: State) -> Room:
            same = state.room.race.id == race
            return lifecycle.close_run(state, player, Status.RESIGNED) if same else state.room

        if state := await self._practice_in_progress(player, race):
            await self._rooms.change(state.room.code, resign)

    async def _practice_in_progress(self, player: str, race: str) -> State | None:
        state = await self._stored.of_race(race) if is_race_id(race) else None
        if state is None or state.room.race.phase is not Phase.RACING:
            return None
        return state if KINDS[state.room.kind].hints and is_running(state, player) else None


def check_retry(request: requests.Create) -> None:
    if request.retry is None:
        if request.at is not None:
            raise Refusal(ErrorCode.BAD_MESSAGE, "`at` needs `retry`, the race to play on from.")
    elif request.kind == "race":
        raise Refusal(ErrorCode.BAD_MESSAGE, "A retry is practice, not a race.")
    elif (request.challenge, request.seed, request.opening) != (None, None, None):
        raise Refusal(ErrorCode.BAD_MESSAGE, "A retry takes no challenge, seed or opening.")


def _retried(deal: Deal, turns: list[str], at: int) -> Deal:
    if at > len(turns):
        raise Refusal(ErrorCode.BAD_MESSAGE, f"That run ends after move {len(turns)}.")
    kept = [turns[seq] for seq in path_of(turns[:at])[:-1]]
    opening = " ".join([deal.opening or "", *kept]).split()
    if len(opening) > _LONGEST_OPENING:
        too_long = f"That position is more than {_LONGEST_OPENING:,} moves from the deal."
        raise Refusal(ErrorCode.BAD_MESSAGE, too_long)
    deal = replace(deal, source=SeedSource.HOST, chosen=True, retry=True)
    if not kept:
        return deal
    try:
        return starting_after(replace(deal, grade=None, proof=None), " ".join(opening))
    except IllegalMove:  # Its moves were accepted, so all that can be wrong is that they win.
        raise Refusal(ErrorCode.BAD_MESSAGE, "The game was won there.") from None
