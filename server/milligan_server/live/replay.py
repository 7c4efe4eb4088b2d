"""Runs as a process holds them: caches, rebuilt from the stored turns."""

from collections.abc import Iterable
from zlib import crc32

from milligan_server.room.deals import game_of
from milligan_server.room.model import Head, Room
from milligan_server.room.runs import goal_of
from milligan_server.store.moves import RunAddress
from milligan_server.store.rooms import RoomStore


def replay_cost(turns: int) -> float:
    """In units of `Budget.WORK`."""
    return turns / 100


class Replay:
    """A game and how far into its run it is."""

    __slots__ = ("chain", "game", "player", "race", "seq", "variant")

    def __init__(self, room: Room, player: str) -> None:
        deal = room.race.deal
        self.race = room.race.id
        self.player = player
        self.variant = deal.variant
        self.game = game_of(deal, undo=room.settings.undo)
        self.seq = 0
        self.chain = 0

    def count(self, played: str) -> None:
        """Note a turn that the game has just played."""
        self.seq += 1
        self.chain = crc32(played.encode(), self.chain)

    def catch_up(self, turns: Iterable[str]) -> None:
        for played in turns:
            self.game.replay(played)
            self.count(played)

    async def load(self, rooms: RoomStore, *, up_to: int) -> None:
        """Play the stored turns that follow those already played."""
        turns = await rooms.turns(self.race, self.player, self.seq, up_to)
        self.catch_up(turn.played for turn in turns)

    def matches(self, head: Head) -> bool:
        return self.seq == head.seq and self.chain == head.chain


class LiveRun(Replay):
    """A player's own run. It is ahead of Redis by the moves that are on their way there."""

    __slots__ = ("__weakref__", "address", "first_score", "goal", "stored_seq", "trusted")

    def __init__(self, room: Room, player: str) -> None:
        super().__init__(room, player)
        self.address = RunAddress(room, player)
        self.first_score = self.game.position.foundation_count
        self.goal = goal_of(room.race)
        self.stored_seq = 0
        self.trusted = True
        """False once a move may not have been stored, until the run is checked against Redis."""
