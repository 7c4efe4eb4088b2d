"""What a room's page asks of each phase."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from milligan_client import Event
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note
from milligan_protocol.messages import Player, Room

if TYPE_CHECKING:
    from milligan_client.ui.room.page import RoomPage


class View:
    """It lasts for one phase of one race."""

    def __init__(self, page: "RoomPage") -> None:
        self.page = page
        self.client = page.visit.client

    @property
    def room(self) -> Room:
        return self.page.room

    @property
    def is_host(self) -> bool:
        return self.client.me is not None and self.room.host == self.client.welcome.player

    @property
    def host_name(self) -> str:
        hosts = (player.label for player in self.room.players if player.id == self.room.host)
        return next(hosts, "the host")

    def ask_to_remove(self, player: Player) -> None:
        remove = partial(self.page.attempt, partial(self.client.remove, player.id))
        self.page.ask(f"Remove {player.label} from the room?", Key("y", remove, "remove"))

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
