"""What a request would cost, in words, worked out by trying it and asking `counting`."""

from collections.abc import Iterator

from milligan_protocol.vocabulary import Phase, PlayerKind
from milligan_server.room.counting import Duel, judge, stakes
from milligan_server.room.model import Room, State
from milligan_server.room.runs import is_running, tally


def cost(state: State, after: Room, me: str) -> str:
    """`after` is the room as the request would leave it."""
    return " ".join(_sentences(state, after, me))


def _sentences(state: State, after: Room, me: str) -> Iterator[str]:
    before = state.room
    if before.series.entrants and not after.series.entrants:
        yield "A night begins from 0: the points of the series so far are dropped."
    if before.race.phase is Phase.COUNTDOWN and before.race.racers != after.race.racers:
        yield "Nobody has seen the cards yet, so it costs nothing."
    if before.race.phase is not Phase.RACING:
        return
    final = {player: tally(state.holding(after), player) for player in after.race.racers}
    counts = judge(after.with_race(phase=Phase.FINISHED, final=final))
    stopped = [who for who in final if is_running(state, who) and final[who].ended]
    others = [w for w in stopped if w != me and after.race.racers[w].kind is PlayerKind.HUMAN]
    if me in stopped and counts[me].game:
        yield "It counts as a game that you did not clear."
    if me in stopped and not others and stakes(after).rated:
        yield "You are rated on the score that you have now."
    if me in counts and any(counts[me].rated_duels.get(who) is Duel.LOST for who in others):
        yield "You are behind, so it is a rated loss for you."
    if others and all(counts[player].game for player in others):
        yield "Whoever you stop loses to those who have cleared the table, and to nobody else."
    elif others:
        yield "Whoever you stop loses nothing, and you gain nothing."
