"""The race itself: the player's board, a rival's once theirs is done, or just the standings."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client import Event, MovesDropped, Refused
from milligan_client.app import words
from milligan_client.ui import standings, tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.hand import Hand
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.pages.replay import describe, marks_for
from milligan_client.ui.room import people, remarks
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.view import View
from milligan_client.ui.tableau import STOCK, Marks, Spot
from milligan_protocol.messages import Board, Hint, Player
from milligan_protocol.notation import FOUNDATION, PILE_LETTERS, RESERVE, Action
from milligan_protocol.vocabulary import ErrorCode, PlayerKind, RoomKind, Status

_LOW_ON_TIME_MS: Final = 120_000
_COUNT_UP_ABOVE_MS: Final = 30 * 60_000
_SLOW_SECONDS: Final = 1.5


class RaceView(View):
    def __init__(self, page: RoomFrame) -> None:
        super().__init__(page)
        self.hand = Hand(self.client, self._refused, auto=page.shell.user.profile.saved.auto_play)
        self._has_reserve = words.game(self.room.variant).shows_reserve
        self._cursor: int | None = None
        self._hint: Hint | None = None
        self._watched: str | None = None
        self._refusal = ""
        self._title_count = ""
        """The count, for the title line, when there is no room for the panel."""
        self._seq = self.client.board.seq if self.client.board else 0
        self._answered_at = time.monotonic()
        me = self.client.me
        if me and me.status == Status.WAITING:
            self._watch_next(1)
        self.hand.release()

    # What is shown

    @property
    def _ms_left(self) -> int:
        return min((self.room.ends_at or 0) - self.client.now, 1000 * self.room.time_limit)

    def corner(self) -> Note:
        limit, left = 1000 * self.room.time_limit, self._ms_left
        if self.room.kind == RoomKind.PRACTICE and left > _COUNT_UP_ABOVE_MS:
            return Note(self._title_count + words.clock(limit - left))
        return Note(
            f"{self._title_count}{words.clock(left + 999)} left", alarming=left <= _LOW_ON_TIME_MS
        )

    def draw(self, canvas: Canvas, body: Box) -> None:
        board = self._shown_board()
        if board is None and self._awaits_board():
            canvas.notice(body, "Dealing…")
            return
        if board is None:
            self._draw_standings(canvas, body.centred(70).below(body.y + 1))
            return
        table, panel = tableau.split(body, board, canvas.look)
        tableau.draw_table(canvas, table, board, self._marks(), reserve=self._has_reserve)
        if (me := self.client.me) and me.status == Status.WON and not self._watched:
            cheer = f"  {remarks.own_ending(me)}  "
            middle = table.y + table.height // 2
            canvas.put(table.x, middle, cheer, canvas.palette.chosen, width=table.width, align="^")
        box = tableau.draw_panel(canvas, panel)
        self._title_count = "" if panel.width else f"{sum(board.foundations)} up · "
        if panel.width:
            self._draw_standings(canvas, box)

    def _draw_standings(self, canvas: Canvas, box: Box) -> None:
        top = standings.draw_standings(
            canvas,
            box,
            [*self.room.players, *self.room.leavers],
            me=self.client.welcome.player,
            sprint=self.is_sprint,
            gone=[each.id for each in self.room.leavers],
            watched=self._watched,
            on_click=self._watch,
        )
        rest = box._replace(x=box.x + 1, width=box.width - 1).below(top + 1)
        deal = canvas.wrap(f"{words.deal(self.room)}.", rest.width)
        if not self.page.talk.draw(canvas, rest) and len(deal) <= rest.height:
            for y, line in enumerate(deal, rest.bottom - len(deal)):
                canvas.put(rest.x, y, line, canvas.palette.quiet)

    def _awaits_board(self) -> bool:
        me = self.client.me
        return me is not None and me.status == Status.PLAYING

    def _shown_board(self) -> Board | None:
        if self._watched and (rival := self.client.rival):
            piles = (rival.columns, rival.foundations, rival.reserve)
            return Board(rival.race, rival.seq, *piles, rival.rows_left)
        return self.client.board

    def _marks(self) -> Marks:
        if not self.client.playing:
            return Marks()
        if (hint := self._open_hint()) and not self.hand.pick:
            return marks_for(hint)
        return Marks(self.hand.picked, self.hand.targets(), self._cursor)

    def _open_hint(self) -> str | None:
        board = self.client.board
        return self._hint.move if self._hint and board and self._hint.seq == board.seq else None

    def status(self) -> Note | None:
        me, board = self.client.me, self.client.board
        if me is None or board is None or not self.client.playing:
            return self._onlooker_status(me)
        if me.retire_at:
            left = words.clock(me.retire_at - self.client.now)
            return Note(f"Others are waiting: move within {left} or your run ends.", alarming=True)
        if self.hand.pick:
            return Note(remarks.pick(self.hand, board))
        if not self.hand.unanswered:
            self._answered_at = time.monotonic()
        elif time.monotonic() - self._answered_at > _SLOW_SECONDS:
            kept = words.count(self.hand.unanswered, "move")
            return Note(f"Waiting for the server to store {kept}; nothing is lost.", alarming=True)
        if self._is_stuck():
            return Note(remarks.dead_end(self.room), alarming=True)
        if hint := self._open_hint():
            return Note(f"Hint: {describe(board, hint)}. Press h again to play it.")
        if grace := self._grace():
            return Note(grace, alarming=True)
        if self.hand.at_start:
            return Note("Press a column's number, then its target. New to the game? Press ?")
        must_deal = board.legal == ["d"] and not self.hand.unanswered
        return self.news_or("No card can move. Press d to deal a row." if must_deal else "")

    def _is_stuck(self) -> bool:
        me, board = self.client.me, self.client.board
        if me is None or board is None:
            return False
        return me.status == Status.STUCK or (board.legal == [] and not self.hand.unanswered)

    def _grace(self) -> str:
        return remarks.grace(self.room, self.client.welcome.player, self._ms_left)

    def _onlooker_status(self, me: Player | None) -> Note | None:
        grace = self._grace()
        for rival in self.room.players:
            if rival.id == self._watched:
                waits = me and me.status == Status.WAITING
                rest = "You are in the next race." if waits else grace
                return Note(f"Watching {words.named(rival.label, rival.kind)}. {rest}")
        if me is None:
            return self.news_or(grace)
        if me.status == Status.WAITING:
            return Note("A race is under way. You are in the next one.")
        if not me.ended:
            return None
        watch = "Press tab to watch a rival." if self._rivals() else "Others are still racing."
        return Note(f"{remarks.own_ending(me)} {grace or watch}")

    # What is done

    def keys(self) -> Iterator[Key]:
        can_end = self.page.is_host and self.room.kind == RoomKind.RACE
        if self.client.playing:
            yield from self._playing_keys()
            if can_end:
                yield Key("e", self.ask_to_end)
            if self.room.kind == RoomKind.RACE:
                # A sentence begun just as the race starts must land in the talk box.
                yield from (Key(key.names, key.action) for key in self.page.talk.opening_keys())
                yield Key("p", partial(people.show_people, self.page))
            return
        if self._rivals():
            label = "next rival" if self._watched else "watch a rival"
            yield Key("tab right", partial(self._watch_next, 1), label)
            yield Key("shift+tab left", partial(self._watch_next, -1))
        if self._watched and self.client.board:
            yield Key("escape", partial(self._watch, None), "my board", "esc")
        if can_end:
            yield Key("e", self.ask_to_end, "end" if self.room.night else "end the race")
            if self.room.night:
                yield self.hold_key()
            if self._watched:
                yield next(people.person_keys(self.page, self.page, self._watched))
        if self.client.me and self.client.me.ended:
            yield from self.queue_keys()
        yield from self.common_keys()

    def _playing_keys(self) -> Iterator[Key]:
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

    def _most_useful_key(self) -> Key:
        """The line of keys has room for one of these three."""
        if self.hand.has_choice_of_count():
            return Key("-", partial(self.hand.adjust, -1), "count", "-+")
        if self.client.board and self.client.board.rows_left:
            return Key("d", partial(self._press, STOCK), "deal")
        return Key("r", partial(self._press, RESERVE), "reserve" if self._has_reserve else "")

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        if not self.client.playing:
            return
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
        if self.client.playing:  # A failover can give back a run that had ended.
            self._watched = None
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
            if self._hint.move is None:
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

    def _rivals(self) -> list[Player]:
        """Those whose boards this player may look at."""
        if self.client.playing or self.client.me is None or not self.room.spectate:
            return []
        return [
            player
            for player in self.room.players
            if player.id != self.client.welcome.player
            and player.kind != PlayerKind.GHOST
            and player.status != Status.WAITING
        ]

    def _watch_next(self, step: int) -> None:
        rivals = self._rivals()
        ids = [rival.id for rival in rivals]
        if self._watched in ids:
            self._watch(ids[(ids.index(self._watched) + step) % len(ids)])
        elif rivals:
            self._watch(min(rivals, key=lambda rival: (rival.ended, -rival.score)).id)

    def _watch(self, player: str | None) -> None:
        if player is None or any(rival.id == player for rival in self._rivals()):
            self._watched = player
            self.page.run(partial(self.client.spectate, player))
