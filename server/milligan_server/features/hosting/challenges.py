"""What a challenge takes from a finished race: little, however long that race was."""

from typing import Final, NamedTuple

from milligan_protocol.racefile import RaceFile
from milligan_server.room import lifecycle
from milligan_server.room.deals import deal_of
from milligan_server.room.ghosts import ghost_of
from milligan_server.room.model import Deal, Playback, Room

_GHOSTS: Final = 7


class Challenge(NamedTuple):
    deal: Deal
    undo: bool
    time_limit: int
    ghosts: list[tuple[str, Playback]]

    def seated_in(self, room: Room) -> Room:
        for number, (name, recording) in enumerate(self.ghosts, start=1):
            room = lifecycle.add_ghost(room, f"ghost-{number}", name, recording)
        return room


def challenge_of(file: RaceFile) -> Challenge:
    deal = deal_of(file)
    ghosts = [(run.name, ghost_of(run.moves, deal.first_head)) for run in file.players[:_GHOSTS]]
    return Challenge(deal, file.undo, file.time_limit, ghosts)
