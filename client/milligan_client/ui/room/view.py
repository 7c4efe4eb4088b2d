"""What a room's page asks of each phase, and the keys that the phases share."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

from milligan_client import Event
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.room import people
from milligan_client.ui.room.frame import RoomFrame
from milligan_protocol.messages import Room
from milligan_protocol.vocabulary import NightState, Phase, RaceFormat, RoomKind


class View:
    """It lasts for one phase of one race."""

    def __init__(self, page: RoomFrame) -> None:
        self.page, self.client = page, page.client
        page.scroll.cursor = 0

    # For subclasses to fill in

    def draw(self, canvas: Canvas, body: Box) -> None:
        raise NotImplementedError

    def keys(self) -> Iterable[Key]:
        return self.common_keys()

    def status(self) -> Note | None:
        return None

    def corner(self) -> Note | None:
        return None

    def hear(self, event: Event) -> None:
        pass

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        pass

    # For subclasses to use

    @property
    def room(self) -> Room:
        return self.page.room

    @property
    def is_sprint(self) -> bool:
        return self.room.format == RaceFormat.SPRINT

    @property
    def host_name(self) -> str:
        hosts = (player.label for player in self.room.players if player.id == self.room.host)
        return next(hosts, "the host")

    def news_or(self, standing: str) -> Note:
        """The message line: what was just said, that this is only watching, or else `standing`."""
        if self.client.me is None:
            standing = f"You are watching, without a seat. {standing}"
        return Note(self.page.talk.latest() or standing)

    def seconds_until(self, instant: int) -> int:
        return max(math.ceil((instant - self.client.now) / 1000), 1)

    def common_keys(self) -> Iterator[Key]:
        page, room, seated = self.page, self.room, self.client.me is not None
        if room.kind == RoomKind.RACE:
            if not seated:
                yield Key("j", partial(self.client.join, room.code), "take a seat")
            yield Key("p", partial(people.show_people, page), "people" * bool(room.night))
            yield from people.room_keys(page, page, listed=room.phase == Phase.LOBBY)
        yield from page.talk.opening_keys()
        yield self.help_key(listed=room.phase != Phase.FINISHED)
        if room.kind == RoomKind.RACE and seated:
            leave = Key("y", page.leave, "leave")
            yield Key("q", partial(page.ask, "Leave this room?", leave, refusal="stay"), "leave")
        else:
            yield Key("q", page.leave, "quit")

    def help_key(self, *, listed: bool = True) -> Key:
        rules = partial(HelpPage, self.room.variant, self.room.format, undo=self.room.undo)
        return Key("? f1", lambda: self.page.shell.show(rules()), "help" * listed)

    def ask_to_end(self) -> None:
        answers = [Key("y", self.client.end, "end it")]
        if self.room.night:
            answers.append(Key("g", self.client.end_night, "and the night too"))
        self.page.ask_with(partial(self.client.cost, "end"), "End the race for everyone?", *answers)

    def hold_key(self) -> Key:
        held = self.room.night == NightState.HELD
        return Key("h", partial(self.client.hold, not held), "go on" if held else "hold")

    def queue_keys(self) -> Iterator[Key]:
        if self.room.kind == RoomKind.QUICK:
            yield Key("n", self.page.queue_again, "again")
