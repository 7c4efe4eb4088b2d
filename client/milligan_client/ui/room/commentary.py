"""Notices what is worth announcing, by comparing a room with how it was."""

from collections.abc import Iterator
from typing import Final

from milligan_client.app import words
from milligan_protocol.messages import Player, Room
from milligan_protocol.vocabulary import Phase, PlayerKind, Status

# The first aces change the lead all the time, and mean little.
_LEAD_WORTH_TELLING: Final = 3
_WARNINGS: Final = ((120_000, "Two minutes left."), (30_000, "Thirty seconds left."))


class Commentary:
    def __init__(self, room: Room, me: str, now: int) -> None:
        self._room, self._me, self._now = room, me, now
        self._leader = self._leader_of(room)

    def update(self, room: Room, now: int) -> list[str]:
        """What has happened since the last call, the most telling last."""
        before, self._room = self._room, room
        then, self._now = self._now, now
        news = list(self._comings_and_goings(before, room))
        if room.race != before.race or room.phase != Phase.RACING:
            self._leader = None
            return news
        old = {player.id: player for player in before.players}
        for player in room.players:
            if player.id in old and player.id != self._me:
                news += _progress(old[player.id], player)
        leader = self._leader_of(room)
        if leader and leader.id != (self._leader and self._leader.id):
            self._leader = leader
            who = "You take" if leader.id == self._me else f"{leader.label} takes"
            news.append(f"{who} the lead.")
        if room.ends_at and before.phase == Phase.RACING:
            news += [text for ms, text in _WARNINGS if then < room.ends_at - ms <= now]
        return news

    def _comings_and_goings(self, before: Room, room: Room) -> Iterator[str]:
        old = {each.id: each for each in before.players if each.kind == PlayerKind.HUMAN}
        for player in room.players:
            was = old.pop(player.id, None)
            if player.kind != PlayerKind.HUMAN or player.id == self._me:
                continue
            if was is None:
                yield f"{player.label} joined."
            elif was.online != player.online:
                yield f"{player.label} {'is back' if player.online else 'went offline'}."
        yield from (f"{player.label} left." for player in old.values())
        for player in room.players:
            if player.id == room.host != before.host:
                who = "You are" if player.id == self._me else f"{player.label} is"
                yield f"{who} the host now."

    @staticmethod
    def _leader_of(room: Room) -> Player | None:
        if len(room.players) < 2:
            return None
        best = min(room.players, key=lambda player: (-player.score, player.ms))
        return best if best.score >= _LEAD_WORTH_TELLING else None


def _progress(was: Player, player: Player) -> Iterator[str]:
    if was.rows_left and not player.rows_left:
        yield f"{player.label} dealt the last row."
    if player.status != was.status:
        ending: dict[str, str] = {
            Status.WON: f"won, in {words.clock(player.ms)}!",
            Status.STUCK: f"is stuck at {player.foundation}.",
            Status.RESIGNED: f"stopped at {player.score}.",
            Status.TIMED_OUT: f"timed out at {player.score}.",
        }
        if player.status in ending:
            yield f"{player.label} {ending[player.status]}"
