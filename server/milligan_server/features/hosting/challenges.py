"""What a challenge takes from a finished race: little, however long that race was."""

from typing import Final, NamedTuple

from milligan_protocol.racefile import RaceFile
from milligan_server.room.deals import deal_of
from milligan_server.room.ghosts import Ghost
from milligan_server.room.model import Deal

_GHOSTS: Final = 7


class Challenge(NamedTuple):
    deal: Deal
    undo: bool
    time_limit: int
    ghosts: list[Ghost]


def challenge_of(file: RaceFile) -> Challenge:
    deal = deal_of(file)
    ghosts = [Ghost.of(run, deal.first_head) for run in file.players[:_GHOSTS]]
    return Challenge(deal, file.undo, file.time_limit, ghosts)
