"""The race itself: the player's board, a rival's once theirs is done, or just the standings."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client import Event
from milligan_client.app import words
from milligan_client.app.table import clipped
from milligan_client.ui import standings, tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.room import people
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.play import Play
from milligan_client.ui.room.view import View
from milligan_client.ui.tableau import Marks
from milligan_protocol.messages import Board, Player, Room
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Status

_LOW_ON_TIME_MS: Final = 120_000
_COUNT_UP_ABOVE_MS: Final = 30 * 60_000


class RaceView(View):
    def __init__(self, page: RoomFrame) -> None:
        super().__init__(page)
        self._play = Play(page)
        self._watched: str | None = None
        self._title_count = ""
        """The count, for the title line, when there is no room for the panel."""
        if (me := self.client.me) and me.status == Status.WAITING:
            self._watch_next(1)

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
        me, board = self.client.me, self._shown_board()
        if board is None and me and me.status == Status.PLAYING:
            canvas.notice(body, "Dealing…")
            return
        if board is None:
            self._draw_standings(canvas, body.centred(70).below(body.y + 1))
            return
        table, panel = tableau.split(body, board, canvas.look)
        marks = self._play.marks() if self.client.playing else Marks()
        reserve = words.game(self.room.variant).shows_reserve
        tableau.draw_table(canvas, table, board, marks, reserve=reserve)
        if me and me.status == Status.WON and not self._watched:
            cheer = f"  {_own_ending(me)}  "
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

    def _shown_board(self) -> Board | None:
        if self._watched and (rival := self.client.rival):
            piles = (rival.columns, rival.foundations, rival.reserve)
            return Board(rival.race, rival.seq, *piles, rival.rows_left)
        return self.client.board

    def status(self) -> Note | None:
        me, grace = self.client.me, _grace(self.room, self.client.welcome.player, self._ms_left)
        if self.client.playing:
            return self._play.advice(grace)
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
        return Note(f"{_own_ending(me)} {grace or watch}")

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        if self.client.playing:
            self._play.clicked(target, dropped=dropped)

    def hear(self, event: Event) -> None:
        self._play.hear(event)
        if self.client.playing:  # A failover can give back a run that had ended.
            self._watched = None

    def keys(self) -> Iterator[Key]:
        if self.client.playing:
            yield from self._play.keys()
            return
        if self._rivals():
            label = "next rival" if self._watched else "watch a rival"
            yield Key("tab right", partial(self._watch_next, 1), label)
            yield Key("shift+tab left", partial(self._watch_next, -1))
        if self._watched and self.client.board:
            yield Key("escape", partial(self._watch, None), "my board", "esc")
        if self.page.is_host and self.room.kind == RoomKind.RACE:
            yield Key("e", self.ask_to_end, "end" if self.room.night else "end the race")
            if self.room.night:
                yield self.hold_key()
            if self._watched:
                yield next(people.person_keys(self.page, self.page, self._watched))
        if self.client.me and self.client.me.ended:
            yield from self.queue_keys()
        yield from self.common_keys()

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


def _grace(room: Room, me: str, ms_left: int) -> str:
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


def _own_ending(me: Player) -> str:
    if me.status == Status.STUCK:
        return f"{words.DEAD_END} Your run is over, at {me.score}."
    if me.status != Status.WON:
        return f"Your run is over: {words.outcome(me.score, me.ms)}."
    verdict = "win" if me.place in (1, None) else f"are {words.ordinal(me.place or 0)}"
    return f"You {verdict}, in {words.clock(me.ms)}!"
