"""What the message line says during a race."""

from typing import Final

from milligan_client import boards
from milligan_client.app import words
from milligan_client.app.table import clipped
from milligan_client.ui import cards
from milligan_client.ui.hand import Hand
from milligan_protocol.messages import Board, Player, Room
from milligan_protocol.notation import PILE_LETTERS, RESERVE
from milligan_protocol.vocabulary import PlayerKind, RaceFormat, Status

DEAD_END: Final = "A dead end: no more cards can go up."


def pick(hand: Hand, board: Board) -> str:
    picked = hand.picked
    assert picked
    where = "The reserve" if picked.pile == RESERVE else f"Column {picked.pile + 1}"
    if not picked.depth:
        return f"{where} is empty. Press esc to pick another."
    pile = boards.pile(board, picked.pile)
    what = cards.name(pile[-1])
    if picked.depth > 1:
        what = f"{cards.name(pile[-picked.depth])} to {what} ({picked.depth} cards)"
    if hand.unanswered:
        return f"{where}: {what}. Press a target."
    targets = sorted(hand.targets())
    if not targets:
        return f"{where}: {what} has nowhere to go. Press esc."
    letters = words.either([PILE_LETTERS[target] for target in targets])
    return f"{where}: {what}. It can go to {letters}."


def dead_end(room: Room) -> str:
    restart = ["restart (z)"] if room.format == RaceFormat.SPRINT else []
    ways_out = ["undo (u)", *restart] if room.undo else []
    advice = words.either([*ways_out, "resign (q)"]).capitalize()
    return f"{DEAD_END} {advice}."


def grace(room: Room, me: str, ms_left: int) -> str:
    """The countdown that a person's win has started, if one has."""
    people = (each for each in (*room.players, *room.leavers) if each.kind == PlayerKind.HUMAN)
    done = [each for each in people if each.status == Status.WON]
    if room.grace is None or not done:
        return ""
    ends = f"race ends in {words.clock(ms_left + 999)}."
    if any(each.id == me for each in done):
        return f"The {ends}"
    first = min(done, key=lambda each: each.ms)
    return f"{clipped(first.label)} cleared the table, so the {ends}"


def own_ending(me: Player) -> str:
    if me.status == Status.STUCK:
        return f"{DEAD_END} Your run is over, at {me.score}."
    if me.status != Status.WON:
        return f"Your run is over: {words.outcome(me.score, me.ms)}."
    verdict = "win" if me.place in (1, None) else f"are {words.ordinal(me.place or 0)}"
    return f"You {verdict}, in {words.clock(me.ms)}!"
