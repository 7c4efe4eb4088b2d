"""Reading finished races, for this feature and for others."""

import asyncio
from collections.abc import Callable
from typing import Final, TypeVar

from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.features.records import unpacking
from milligan_server.features.records.archive import Archive, KeptRace
from milligan_server.live.finishing import Finishing
from milligan_server.live.peer import Budget, Peer
from milligan_server.room.refusal import Refusal
from milligan_server.room.secrecy import embargo_has_passed, revealed_seed
from milligan_server.store.clock import Clock
from milligan_server.store.keys import is_race_id
from milligan_server.store.rooms import RoomStore
from milligan_server.workers.pool import Worker

_Result = TypeVar("_Result")

_BYTES_FOR_A_UNIT_OF_WORK: Final = 16 * 1024


class RaceFiles:
    def __init__(
        self, archive: Archive, rooms: RoomStore, finishing: Finishing, clock: Clock
    ) -> None:
        self.worker = Worker()
        self._unpacking = asyncio.Lock()
        self._archive = archive
        self._rooms = rooms
        self._finishing = finishing
        self._clock = clock

    async def kept(self, race: str) -> KeptRace | None:
        """A race's file, even if its seed is still secret. Not for a client's eyes."""
        if (kept := await self._archive.get(race)) is None:
            await self._finishing.wait_for(race)
            kept = await self._archive.get(race)
        return kept

    async def study(self, payer: Peer, race: str, job: Callable[[RaceFile], _Result]) -> _Result:
        """What `job` makes of a revealed file. It may run in a worker, so let it return little."""
        kept = await self._revealed(race)
        payer.check(Budget.WORK)
        result, size = await unpacking.study(self.worker, kept.packed, job)
        payer.charge(Budget.WORK, size / _BYTES_FOR_A_UNIT_OF_WORK)
        return result

    async def revealed_json(self, payer: Peer, race: str) -> bytes:
        kept = await self._revealed(race)
        if (json := unpacking.small_json(kept.packed)) is None:
            async with self._unpacking:  # One at a time, so that each is paid for before the next.
                payer.check(Budget.WORK)
                json = await asyncio.to_thread(kept.unpack)
        payer.charge(Budget.WORK, len(json) / _BYTES_FOR_A_UNIT_OF_WORK)
        return json

    async def _revealed(self, race: str) -> KeptRace:
        """The only way from the archive to a client."""
        unknown = Refusal(
            ErrorCode.NO_SUCH_RACE, "There is no such race; its file may have expired."
        )
        secret = Refusal(
            ErrorCode.NOT_REVEALED, "That deal is secret while anyone may be playing it."
        )
        if not is_race_id(race):
            raise unknown
        # The room first, or a race that finished between the two looks would be in neither.
        state = await self._rooms.of_race(race)
        if state and state.room.race.phase is not Phase.FINISHED:
            if revealed_seed(state.room.race, state.now) is None:
                raise secret
            raise Refusal(ErrorCode.WRONG_PHASE, "That race has no file until it is over.")
        if (kept := await self.kept(race)) is None:
            raise unknown
        if not embargo_has_passed(kept.reveals_at, self._clock.now()):
            raise secret
        return kept
