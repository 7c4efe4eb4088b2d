"""What a room's page asks of each phase."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

from milligan_client import Event
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note
from milligan_client.ui.pages.choice import pick
from milligan_client.ui.room.frame import RoomFrame
from milligan_protocol.messages import Player, Room
from milligan_protocol.names import labels
from milligan_protocol.vocabulary import NightState, RaceFormat, RoomKind


class View:
    """It lasts for one phase of one race."""

    def __init__(self, page: RoomFrame) -> None:
        self.page = page
        self.client = page.visit.client

    @property
    def room(self) -> Room:
        return self.page.room

    @property
    def is_sprint(self) -> bool:
        return self.room.format == RaceFormat.SPRINT

    @property
    def is_host(self) -> bool:
        return self.client.me is not None and self.room.host == self.client.welcome.player

    @property
    def host_name(self) -> str:
        hosts = (player.label for player in self.room.players if player.id == self.room.host)
        return next(hosts, "the host")

    def seconds_until(self, instant: int) -> int:
        return max(math.ceil((instant - self.client.now) / 1000), 1)

    def hold_key(self) -> Key:
        held = self.room.night == NightState.HELD
        hold = partial(self.page.attempt, partial(self.client.hold, not held))
        return Key("h", hold, "go on" if held else "hold")

    def queue_keys(self) -> Iterator[Key]:
        if self.room.kind == RoomKind.QUICK:
            yield Key("n", self.page.queue_again, "again")

    def ask_to_remove(self, player: Player) -> None:
        remove = partial(self.page.attempt, partial(self.client.remove, player.id))
        self.page.ask(f"Remove {player.label} from the room?", Key("y", remove, "remove"))

    def readmit_keys(self) -> Iterator[Key]:
        if self.is_host and self.room.removed:
            yield Key("j", partial(self.page.attempt, self._readmit))

    async def _readmit(self) -> None:
        names = labels({each.id: each.name for each in self.room.removed})
        intro = "Who may join again? They keep their points."
        if player := await pick(self.page.shell, "Removed players", intro, names):
            await self.client.readmit(player)
            self.page.say(f"{names[player]} can follow the room's link again.")

    def draw(self, canvas: Canvas, body: Box) -> None:
        raise NotImplementedError

    def keys(self) -> Iterable[Key]:
        return self.page.common_keys()

    def status(self) -> Note | None:
        return None

    def corner(self) -> Note | None:
        return None

    def hear(self, event: Event) -> None:
        pass

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        pass

    def scrolled(self, lines: int) -> None:
        pass
