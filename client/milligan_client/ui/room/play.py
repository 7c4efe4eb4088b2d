"""The player's own run: its keys and clicks, and what the message line says about it."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client import Event, MovesDropped, Refused, boards
from milligan_client.app import words
from milligan_client.ui import cards, tableau
from milligan_client.ui.hand import Hand
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.pages.record import play_on
from milligan_client.ui.pages.replay import describe, marks_for
from milligan_client.ui.room import people
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.view import View
from milligan_client.ui.tableau import STOCK, Marks, Spot
from milligan_protocol.messages import Board, Hint, Room, Verdict
from milligan_protocol.notation import FOUNDATION, PILE_LETTERS, RESERVE, Action
from milligan_protocol.vocabulary import ErrorCode, PlayerKind, RaceFormat, RoomKind, Status

_SLOW_SECONDS: Final = 1.5


class Play(View):
    """`RaceView` hands over to this while the run lasts."""

    def __init__(self, page: RoomFrame) -> None:
        super().__init__(page)
        self.hand = Hand(self.client, self._refused, auto=page.shell.user.profile.saved.auto_play)
        self._has_reserve = words.game(self.room.variant).shows_reserve
        self._cursor: int | None = None
        self._hint: Hint | None = None
        self._refusal = ""
        self._seq = self.client.board.seq if self.client.board else 0
        self._answered_at = time.monotonic()
        self.hand.release()

    def marks(self) -> Marks:
        if (hint := self._open_hint()) and not self.hand.pick:
            return marks_for(hint)
        return Marks(self.hand.picked, self.hand.targets(), self._cursor)

    def _open_hint(self) -> str | None:
        board = self.client.board
        return self._hint.move if self._hint and board and self._hint.seq == board.seq else None

    def advice(self, grace: str) -> Note:
        me, board = self.client.me, self.client.board
        assert me
        assert board
        if me.retire_at:
            left = words.clock(me.retire_at - self.client.now)
            return Note(f"Others are waiting: move within {left} or your run ends.", alarming=True)
        if self.hand.pick:
            return Note(_describe_pick(self.hand, board))
        if not self.hand.unanswered:
            self._answered_at = time.monotonic()
        elif time.monotonic() - self._answered_at > _SLOW_SECONDS:
            kept = words.count(self.hand.unanswered, "move")
            return Note(f"Waiting for the server to store {kept}; nothing is lost.", alarming=True)
        if verdict := self._verdict():
            return Note(_way_back(verdict, self.room), alarming=True)
        if self._is_stuck():
            return Note(_ways_out(self.room), alarming=True)
        if hint := self._open_hint():
            return Note(f"Hint: {describe(board, hint)}. Press h again to play it.")
        if grace:
            return Note(grace, alarming=True)
        if self.hand.at_start:
            return Note("Press a column's number, then its target. New to the game? Press ?")
        must_deal = board.legal == ["d"] and not self.hand.unanswered
        return self.news_or("No card can move. Press d to deal a row." if must_deal else "")

    def _verdict(self) -> Verdict | None:
        return None if self.hand.unanswered else self.client.verdict

    def _is_stuck(self) -> bool:
        me, board = self.client.me, self.client.board
        if me is None or board is None:
            return False
        return me.status == Status.STUCK or (board.legal == [] and not self.hand.unanswered)

    def keys(self) -> Iterator[Key]:
        hand = self.hand
        for pile, letter in enumerate(PILE_LETTERS):
            yield Key(letter, partial(self._press, pile))
        # The line of keys has room for restart only once it no longer spells out `f`.
        can_restart = self.is_sprint and self.room.undo and not hand.at_start
        yield Key("", lambda: None, "move", "1-8 f" if can_restart else "1-8")
        yield Key("f", partial(self._press, FOUNDATION), "" if can_restart else "foundation")
        yield self._most_useful_key()
        yield Key("d", partial(self._press, STOCK))
        yield Key("u", partial(self._go_back, Action.UNDO), "undo" if self.room.undo else "")
        yield Key("z", self._ask_to_restart, "restart" if can_restart else "")
        if self.room.kind == RoomKind.PRACTICE:
            yield Key("h", self._take_hint, "hint")
            yield Key("b", self._back_to_a_win)
            yield Key("k", self._switch_coach)
        yield Key("a", self._switch_auto, "auto on" if hand.auto else "auto off")
        yield Key("q", self._ask_to_resign, "resign")
        yield self.help_key()
        if hand.pick:
            yield Key("- < ,", partial(hand.adjust, -1))
            yield Key("+ = > .", partial(hand.adjust, 1))
        yield Key("down", partial(self._vertical, -1))
        yield Key("up", partial(self._vertical, 1))
        yield Key("left", partial(self._sideways, -1))
        yield Key("right", partial(self._sideways, 1))
        yield Key("enter space", self._press_cursor)
        yield Key("escape backspace", self._put_down)
        if self.room.kind == RoomKind.RACE:
            # With `m` here, a sentence begun just as the race starts still lands in the talk box.
            yield from (Key(key.names, key.action) for key in self.page.talk.opening_keys())
            yield Key("p", partial(people.show_people, self.page))
            if self.page.is_host:
                yield Key("e", self.ask_to_end)

    def _most_useful_key(self) -> Key:
        """The line of keys has room for one of these three."""
        if self.hand.has_choice_of_count():
            return Key("-", partial(self.hand.adjust, -1), "count", "-+")
        if self.client.board and self.client.board.rows_left:
            return Key("d", partial(self._press, STOCK), "deal")
        return Key("r", partial(self._press, RESERVE), "reserve" if self._has_reserve else "")

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        if not isinstance(target, Spot):
            if not dropped:
                self._put_down()
        elif not dropped or (self.hand.pick and target.pile not in (self.hand.pick.source, STOCK)):
            self._cursor = None
            self._press(target.pile, target.depth)

    def hear(self, event: Event) -> None:
        if isinstance(event, MovesDropped):
            self._dropped(event)
        if (board := self.client.board) and board.seq != self._seq:
            if board.seq < self._seq:
                self._put_down()
                lost = words.count(self._seq - board.seq, "move")
                self.page.say(f"The server lost {lost}; this is the board it holds.", alarming=True)
            self._seq, self._answered_at = board.seq, time.monotonic()
        self.hand.release()

    def _dropped(self, event: MovesDropped) -> None:
        code = event.error.code if isinstance(event.error, Refused) else None
        if code == ErrorCode.OUT_OF_ORDER:  # It was the board that changed, not a bad move.
            lost = words.count(self.hand.refused(len(event.moves), time.monotonic()), "move")
            self._refusal = f"{event.error} {lost} made here went unplayed."
            self.page.say(self._refusal, alarming=True, seconds=10)
        elif code == ErrorCode.WRONG_PHASE:
            self.hand.refused(0, time.monotonic())
        else:
            self._refused(str(event.error), len(event.moves) - 1)

    def _refused(self, reason: str, moves_behind: int = 0) -> None:
        dropped = self.hand.refused(moves_behind, time.monotonic())
        rest = f" Dropped the {words.count(dropped, 'move')} typed after it." if dropped else ""
        self._refusal = reason + rest
        self.page.say(self._refusal, alarming=True, seconds=10)

    def _press(self, pile: int, clicked_depth: int | None = None) -> None:
        now = self.page.input_time
        if not self.hand.unanswered:
            self._answered_at = time.monotonic()
        if pile == STOCK:
            remark = self.hand.deal(now)
        else:
            remark = self.hand.press(pile, now, clicked_depth=clicked_depth)
        if remark:
            self.page.say(remark)
        elif self.hand.is_ignoring(now):
            self.page.say(self._refusal, alarming=True, seconds=10)

    def _go_back(self, how: Action) -> None:
        self.hand.go_back(how, self.page.input_time)

    def _back_to_a_win(self) -> None:
        verdict, page = self._verdict(), self.page
        if verdict is None or verdict.back_to is None:
            return
        if verdict.undos is None:  # Undo is off, or does not reach past a deal.
            page.run(partial(play_on, page.visit, verdict.race, page, verdict.back_to), "Dealing…")
        for _ in range(verdict.undos or 0):
            self._go_back(Action.UNDO)

    async def _switch_coach(self) -> None:
        await self.client.coach(on := not self.room.coach)
        with self.page.shell.user.profile.editing() as saved:
            saved.coach = on
        effect = "on: it says when a game is lost" if on else "off; k brings it back"
        self.page.say(f"The coach is {effect}.")

    def _ask_to_restart(self) -> None:
        """A restart cannot be undone, so one stray key makes it only from a dead end."""
        restart = partial(self._go_back, Action.RESTART)
        self._put_down()
        if not self.room.undo:
            self.page.say("Undo is off in this room, so there is no going back.")
        elif not self.is_sprint:
            self.page.say("Only a sprint can be restarted.")
        elif self._is_stuck():
            restart()
        elif not self.hand.at_start:
            question = "Back to the start? Your best count stands, and the clock runs on."
            self.page.ask(question, Key("z y", restart, "restart"), refusal="play on")

    def _put_down(self) -> None:
        self.hand.pick = None

    def _press_cursor(self) -> None:
        if self._cursor is None:
            self._cursor = 0
        else:
            self._press(self._cursor)

    def _sideways(self, step: int) -> None:
        assert self.client.board
        piles = tableau.piles_in_order(self.client.board, reserve=self._has_reserve)
        here = self._cursor if self._cursor in piles else self.hand.pick and self.hand.pick.source
        self._cursor = piles[(piles.index(here) + step) % len(piles)] if here in piles else 0

    def _vertical(self, step: int) -> None:
        if self.hand.pick:
            self.hand.adjust(step)
        elif self._cursor in (None, FOUNDATION):
            self._cursor = 0

    def _switch_auto(self) -> None:
        async def remember() -> None:
            with self.page.shell.user.profile.editing() as saved:
                saved.auto_play = self.hand.auto

        self.hand.switch_auto()
        effect = "on: safe cards go up by themselves" if self.hand.auto else "off"
        self.page.say(f"Auto-play is {effect}.")
        self.page.run(remember)

    def _take_hint(self) -> None:
        async def fetch() -> None:
            self._hint = await self.client.hint()
            if self._hint.move is None and not self._hint.lost:
                self.page.say("The search sees no way forward from here.")

        self._put_down()
        if (hint := self._open_hint()) is None or self.hand.unanswered:
            self.page.run(fetch, "Thinking…")
        elif hint == "d":
            self._press(STOCK)
        else:
            self.hand.play_hint(hint)

    def _ask_to_resign(self) -> None:
        self._put_down()
        bots = any(each.kind == PlayerKind.BOT and not each.ended for each in self.room.players)
        self.page.ask_with(
            partial(self.client.cost, "resign"),
            "Resign? Your run ends, and keeps its score." + " The bots will play on." * bots,
            Key("y", self.client.resign, "resign"),
            Key("l", self.page.close, "come back later (the clock runs on)"),
            refusal="play on",
        )


def _describe_pick(hand: Hand, board: Board) -> str:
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


def _way_back(verdict: Verdict, room: Room) -> str:
    if verdict.back_to is None:
        return "This game can no longer be won. Play on for the score, or resign (q)."
    how = f"back {words.count(verdict.undos, 'move')}" if verdict.undos else "back to a win"
    return f"This can no longer be won. Press b to go {how}." + " (k: coach off)" * room.coach


def _ways_out(room: Room) -> str:
    restart = ["restart (z)"] if room.format == RaceFormat.SPRINT else []
    ways_out = ["undo (u)", *restart] if room.undo else []
    advice = words.either([*ways_out, "resign (q)"]).capitalize()
    return f"{words.DEAD_END} {advice}."
