"""Reading finished races, for this feature and for others."""

import asyncio
from collections.abc import Callable, Mapping, Set
from contextlib import nullcontext
from functools import partial
from typing import Final, TypeVar

from milligan_protocol.names import labels
from milligan_protocol.racefile import RaceFile, write_race_file
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.features.records import unpacking
from milligan_server.features.records.archive import Archive, KeptRace
from milligan_server.live.finishing import FinishedRace, Finishing
from milligan_server.live.peer import Budget, Peer
from milligan_server.room import files
from milligan_server.room.deals import deal_of
from milligan_server.room.ghosts import Ghost
from milligan_server.room.model import Deal, Head
from milligan_server.room.refusal import Refusal
from milligan_server.room.secrecy import revealed_seed
from milligan_server.store.keys import is_race_id
from milligan_server.store.outages import Outages
from milligan_server.store.profiles import Profiles
from milligan_server.store.rooms import RoomStore
from milligan_server.workers.pool import Worker

_Result = TypeVar("_Result")

_BYTES_FOR_A_UNIT_OF_WORK: Final = 16 * 1024


class RaceFiles:
    def __init__(
        self,
        archive: Archive,
        rooms: RoomStore,
        profiles: Profiles,
        outages: Outages,
        finishing: Finishing,
    ) -> None:
        self.worker = Worker()
        self._large_files = asyncio.Lock()
        self._archive = archive
        self._rooms = rooms
        self._finishing = finishing
        self._profiles = profiles
        self._outages = outages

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

    async def own_run(self, payer: Peer, race: str, player: str) -> tuple[Deal, list[str]]:
        """A revealed race's deal, and the turns that a player took in it."""
        if found := await self.study(payer, race, partial(_run_of, player)):
            return found
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "You had no run in that race.")

    async def handed_out(self, payer: Peer, race: str) -> tuple[bytes, dict[str, str]]:
        """A revealed file, with its players' names as they are now; and a label for each run."""
        kept = await self._revealed(race)
        # Large ones take turns, so that each is paid for before the next.
        async with nullcontext() if unpacking.small_json(kept.packed) else self._large_files:
            payer.check(Budget.WORK)
            filed, size = await unpacking.study(self.worker, kept.packed, _filed_names)
            payer.charge(Budget.WORK, size / _BYTES_FOR_A_UNIT_OF_WORK)
        named = await self._profiles.named(filter(files.is_player_id, filed))
        names = {player: name for player, (name, _) in named.items()}
        json, _ = await unpacking.study(self.worker, kept.packed, partial(_with_names, names))
        others = labels({run: name for run, name in filed.items() if run not in named})
        return json, others | {player: label for player, (_, label) in named.items()}

    async def peek(self, race: str, job: Callable[[RaceFile], _Result]) -> _Result | None:
        """Like `study`, but for the server's own use: the seed may still be secret."""
        kept = await self.kept(race)
        return (await unpacking.study(self.worker, kept.packed, job))[0] if kept else None

    async def ghosts(self, deal: Deal, runs: Mapping[str, str]) -> list[Ghost]:
        """`runs` gives each player's race. One whose file has gone is left out."""
        found: dict[str, Ghost] = {}
        for race in set(runs.values()):
            players = {player for player in runs if runs[player] == race}
            found |= await self.peek(race, partial(_ghosts_of, players, deal.first_head)) or {}
        return [found[player] for player in runs if player in found]

    async def keep(self, finished: FinishedRace) -> None:
        race = finished.room.race
        kept = KeptRace(finished.file, race.reveals_at)
        await self._archive.keep(race.id, kept, finished_at=finished.finished_at)

    async def unseal(self, race: str) -> None:
        await self._archive.unseal(race)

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
            if revealed_seed(state) is None:
                raise secret
            raise Refusal(ErrorCode.WRONG_PHASE, "That race has no file until it is over.")
        if (kept := await self.kept(race)) is None:
            raise unknown
        if not self._outages.embargo_has_passed(kept.reveals_at):
            raise secret
        return kept


def _run_of(player: str, file: RaceFile) -> tuple[Deal, list[str]] | None:
    run = next((run for run in file.players if run.id == player), None)
    return (deal_of(file), [played for _, played in run.moves]) if run else None


def _filed_names(file: RaceFile) -> dict[str, str]:
    return {run.id: run.name for run in file.players}


def _with_names(names: Mapping[str, str], file: RaceFile) -> bytes:
    return write_race_file(files.with_names(file, names))


def _ghosts_of(players: Set[str], start: Head, file: RaceFile) -> dict[str, Ghost]:
    return {run.id: Ghost.of(run, start) for run in file.players if run.id in players}
