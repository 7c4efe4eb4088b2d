"""A room's page: it follows the server, and shows each phase's view."""

from collections.abc import Iterable, Sequence
from typing import Final

from milligan_client import Disconnected, Event, MovesDropped, Reconnected
from milligan_client.app import words
from milligan_client.app.audit import DealAudit
from milligan_client.app.visit import Visit
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.lobby import CountdownView, LobbyView, QueueView
from milligan_client.ui.room.night import NightView
from milligan_client.ui.room.race import RaceView
from milligan_client.ui.room.result import ResultView, ShutOutView
from milligan_client.ui.room.view import View
from milligan_protocol import messages
from milligan_protocol.vocabulary import ErrorCode, LeftReason, Phase, PlayerKind, RoomKind, Status

_SEAT_REMEMBERED_SECONDS: Final = 30 * 60
_PHASES: Final = (Phase.LOBBY, Phase.COUNTDOWN, Phase.RACING, Phase.FINISHED)


class RoomPage(RoomFrame):
    TICK_SECONDS = 0.2

    def __init__(self, visit: Visit, invite: str | None = None) -> None:
        super().__init__(visit, invite)
        self.view: View = View(self)
        self._race_and_phase: tuple[str, str] | None = None
        self._outage: Disconnected | None = None
        self._shown_second = 0
        self._unplayed = 0
        """Moves that were given up as the player was put out of the room."""
        self._came_to_race = visit.client.me is not None

    @property
    def ends_on_a_table(self) -> bool:
        """Whether it is over, and its result means nothing apart from its event or challenge."""
        room, over = self.room, self._race_and_phase == (self.room.race, Phase.FINISHED)
        alone = sum(each.kind == PlayerKind.HUMAN for each in (*room.players, *room.leavers)) == 1
        answers = bool(room.challenge) and alone and not room.rounds and self._came_to_race
        return over and (room.kind == RoomKind.EVENT or answers)

    def on_mount(self) -> None:
        self._stop_listening = self.client.subscribe(self._hear)
        self._follow_room()

    def on_unmount(self) -> None:
        self._stop_listening()

    def corner(self) -> Note | None:
        return self.view.corner()

    def draw(self, canvas: Canvas, body: Box) -> None:
        self.view.draw(canvas, body)

    def keys(self) -> Iterable[Key]:
        return (*self.view.keys(), *self.talk.reaction_keys())

    def status(self) -> Note | None:
        if self._outage and self._outage.retry_in is not None:
            waiting = len(self.client.pending)
            kept = f", with {words.count(waiting, 'move')} kept" if waiting else ""
            return Note(f"Reconnecting{kept}… {self._outage.reason}", alarming=True)
        return self.view.status()

    def tick(self) -> None:
        # Clocks count from the start of the race, so that is when their seconds turn.
        second = (self.client.now - (self.room.starts_at or 0)) // 1000
        if second != self._shown_second:
            self._shown_second = second
            self._follow_room()

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        self.view.clicked(target, dropped=dropped)

    def holds_still(self) -> bool:
        return self.client.playing

    def _hear(self, event: Event) -> None:
        if self._leaving:
            return
        match event:
            case Disconnected(retry_in=None):
                self._shut_out(event.reason)
            case Disconnected():
                if self._outage is None:
                    self.clear_message()
                self._outage = event
            case Reconnected():
                self._outage = None
                self.say("Connected again.", seconds=2)
            case MovesDropped() if self.client.room is None:
                self._unplayed = len(event.moves)
                return
            case messages.Error(code=ErrorCode.REPLACED):
                self._shut_out(
                    "You are playing from another window or device.", "play here instead"
                )
            case messages.Left(reason=LeftReason.REMOVED):
                self._keep_seat(None)
                self._shut_out("The host removed you. Only they can let you back in.", "try again")
            case messages.Left() if not self._missed_quick_match():
                self._keep_seat(None)
                banned = event.reason == LeftReason.BANNED
                self._shut_out(
                    "You have been banned from this server." if banned else "This room has closed."
                )
        self._follow_room()
        self.talk.hear(event)
        if board := self.client.board:
            self.audit.see(board, event if isinstance(event, messages.Ack) else None)
        self.view.hear(event)

    def _follow_room(self) -> None:
        client = self.client
        self.redraw()
        if not self._leaving and self._missed_quick_match():
            self.queue_again()
        if client.room is None or self._leaving:
            return
        before, room = self.room, client.room
        if room.code != before.code and before.kind != RoomKind.RACE:  # It is being played on.
            self._keep_seat(None)
        self.room = room
        if room.race != self.audit.race:
            self.audit = DealAudit(room)
        if client.board:
            self.audit.see(client.board)
        phase = Phase.FINISHED if client.result else room.phase
        if client.me and not self._came_to_race:  # A watcher has taken a seat.
            self._came_to_race, self._race_and_phase, self.view = True, None, View(self)
        if self._race_and_phase != (room.race, phase):
            went_back = self._race_and_phase in [
                (room.race, later) for later in _phases_after(phase)
            ]
            self._race_and_phase = (room.race, phase)
            self._show_phase(phase)
            if went_back:
                warning = "The server lost its latest changes, so the race has gone back a step."
                self.say(warning, alarming=True, seconds=10)
        elif room.ends_at != before.ends_at:  # An outage gives time back.
            self._remember_seat(phase)

    def _missed_quick_match(self) -> bool:
        """Its one race began without this player, or its room went while they were away."""
        client, room = self.client, self.client.room
        if self.room.kind != RoomKind.QUICK or not self._came_to_race:
            return False
        if room is None:
            return self._outage is not None and self.room.phase in (Phase.LOBBY, Phase.COUNTDOWN)
        begun = room.phase in (Phase.RACING, Phase.FINISHED)
        return begun and (client.me is None or client.me.status == Status.WAITING)

    def _show_phase(self, phase: str) -> None:
        room = self.room
        if phase == Phase.LOBBY and isinstance(self.view, LobbyView):
            return  # A new deal in the same lobby.
        self.clear_message()
        if phase in (Phase.COUNTDOWN, Phase.RACING):
            self.shell.uncover(self)
            if room.kind in (RoomKind.RACE, RoomKind.QUICK) and (
                phase == Phase.COUNTDOWN or not self.is_active
            ):
                self.app.bell()
        views: dict[str, type[View]] = {
            Phase.LOBBY: QueueView if room.kind == RoomKind.QUICK else LobbyView,
            Phase.COUNTDOWN: CountdownView,
            Phase.FINISHED: NightView if room.night else ResultView,
        }
        self.view = views.get(phase, RaceView)(self)
        self._remember_seat(phase)
        if phase == Phase.FINISHED and room.kind == RoomKind.DAILY:
            self.close()  # The daily's own page tells the outcome.
        elif phase == Phase.FINISHED and self.ends_on_a_table:
            self.leave()

    def _remember_seat(self, phase: str) -> None:
        room = self.room
        if self.client.me is None or isinstance(self.view, QueueView):
            return
        if phase == Phase.FINISHED and room.kind != RoomKind.RACE:
            self._keep_seat(None)
        elif room.ends_at and phase != Phase.FINISHED:
            self._keep_seat((room.ends_at - self.client.now) / 1000)
        else:
            self._keep_seat(_SEAT_REMEMBERED_SECONDS, finished=phase == Phase.FINISHED)

    def _shut_out(self, reason: str, way_back: str = "") -> None:
        self.shell.uncover(self)
        self.clear_message()
        if self._unplayed:
            reason += f" {words.count(self._unplayed, 'move')} made here went unplayed."
        self._outage, self._unplayed = None, 0
        self.view = ShutOutView(self, reason, way_back)
        if self.client.room is None:
            self._race_and_phase = None


def _phases_after(phase: str) -> Sequence[str]:
    return _PHASES[_PHASES.index(phase) + 1 :] if phase in _PHASES else ()
