"""What a feature tells the kernel about itself: a plain value, in which every part is optional."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from milligan_server.live.finishing import Subscriber
from milligan_server.live.greeting import Doorkeeper
from milligan_server.live.hub import Companion, RunListener
from milligan_server.live.routing import Route
from milligan_server.room.model import Room
from milligan_server.store.lasting import Lasting
from milligan_server.workers.pool import Worker


@dataclass(frozen=True, slots=True)
class Duty:
    """Work that every process does again and again, with a pause of `every` seconds."""

    work: Callable[[], Awaitable[object]]
    every: float


@dataclass(frozen=True, slots=True)
class Gauge:
    """A metric. `read` gives a value for each combination of labels."""

    name: str
    description: str
    labels: Sequence[str]
    read: Callable[[], Awaitable[Mapping[Any, float]]]


class File(NamedTuple):
    body: bytes
    content_type: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Feature:
    offers: Sequence[str] = ()
    """Its words in `welcome.features`."""
    routes: Sequence[Route[Any]] = ()
    duties: Sequence[Duty] = ()
    gauges: Sequence[Gauge] = ()
    files: Mapping[str, Callable[[str], Awaitable[File | None]]] = field(default_factory=dict)
    """By folder: what `GET …/FOLDER/NAME` gives."""
    workers: Sequence[Worker] = ()
    """Stopped with the server."""

    on_hello: Doorkeeper | None = None
    """Says who a `hello` is from, or refuses it."""
    on_commit: Callable[[Room], None] | None = None
    """This process has stored a room."""
    on_run: RunListener | None = None
    """This process has stored a move of a run, or has loaded one. Keep it very quick."""
    on_race_finished: Subscriber | None = None
    beside_room: Companion | None = None
    """A message for everyone in a room, asked for again when its race, phase or seats change."""
    on_players_changed: Callable[[Collection[str]], Awaitable[None]] | None = None
    on_ban: Callable[[str, bool], Awaitable[None]] | None = None
    """A player has been banned, or let back. Like `on_forget`, it must be safe to repeat."""
    on_forget: Callable[[str], Awaitable[None]] | None = None

    # Every key that a feature writes is in a backup or matches `dispensable`, and none that lasts
    # names a player after `forget`. The tests check both.
    lasting: Sequence[Lasting[Any]] = ()
    dispensable: Sequence[str] = ()
