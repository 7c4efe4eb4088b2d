"""Notices what is worth announcing, by comparing a room with how it was."""

from collections.abc import Iterator
from typing import Final

from milligan_client.app import words
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Player, Room
from milligan_protocol.vocabulary import Phase, PlayerKind, RaceFormat, Status

# The first aces change the lead all the time, and mean little.
_LEAD_WORTH_TELLING: Final = 3
_HOME_STRAIGHT: Final = CARDS_IN_PLAY - 30
_WARNINGS: Final = ((120_000, "Two minutes left."), (30_000, "Thirty seconds left."))


class Commentary:
    def __init__(self, room: Room, me: str, now: int) -> None:
        self._room, self._me, self._now = room, me, now
        self._start: int | None = None
        self._leader = self._leader_of(room)

    def update(self, room: Room, now: int) -> list[str]:
        """What has happened since the last call, the most telling last."""
        before, self._room = self._room, room
        then, self._now = self._now, now
        news = list(self._comings_and_goings(before, room))
        if room.race != before.race or room.phase != Phase.RACING:
            self._leader = self._start = None
            return news
        old = {player.id: player for player in before.players}
        for player in room.players:
            if player.id in old and player.id != self._me:
                news += _progress(old[player.id], player)
        leader = self._leader_of(room)
        if leader and leader.id != (self._leader and self._leader.id) and not leader.ended:
            self._leader = leader
            who = (
                "You take"
                if leader.id == self._me
                else f"{words.named(leader.label, leader.kind)} takes"
            )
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
        ranked = {each.id: f", and is still ranked at {each.score}" for each in room.leavers}
        still = ranked if room.phase == Phase.RACING else {}
        yield from (f"{each.label} left{still.get(each.id, '')}." for each in old.values())
        if room.host != before.host:
            yield from self._new_host(before, room)

    def _new_host(self, before: Room, room: Room) -> Iterator[str]:
        label = {each.id: each.label for each in room.players}
        if room.host not in label:
            return
        who = "You are" if room.host == self._me else f"{label[room.host]} is"
        if room.lent_by in label:
            yield f"{who} the host until {label[room.lent_by]} is back."
        else:
            yield f"{who} the host {'again' if room.host == before.lent_by else 'now'}."

    def _leader_of(self, room: Room) -> Player | None:
        racers = [each for each in (*room.players, *room.leavers) if each.status != Status.WAITING]
        if len(racers) < 2 or room.phase != Phase.RACING:
            return None
        if self._start is None:
            sprint = room.format == RaceFormat.SPRINT
            self._start = min(each.score for each in racers) if sprint else 0
        best = min(racers, key=lambda player: (-player.score, player.ms))
        return best if best.score >= self._start + _LEAD_WORTH_TELLING else None


def _progress(was: Player, player: Player) -> Iterator[str]:
    name = words.named(player.label, player.kind)
    if was.rows_left and not player.rows_left:
        yield f"{name} dealt the last row."
    if was.score < _HOME_STRAIGHT <= player.score and not player.ended:
        yield f"{name} has {CARDS_IN_PLAY - player.score} to go."
    if player.status != was.status:
        ending: dict[str, str] = {
            Status.WON: f"{words.outcome(player.score, player.ms)}!",
            Status.STUCK: f"is stuck at {player.foundation}.",
            Status.RESIGNED: f"resigned at {player.score}.",
            Status.TIMED_OUT: f"ends at {player.score}.",
        }
        if player.status in ending:
            yield f"{name} {ending[player.status]}"
