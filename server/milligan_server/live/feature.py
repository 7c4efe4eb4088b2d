"""What a feature tells the kernel about itself: a plain value, in which every part is optional."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from milligan_protocol.requests import Hello
from milligan_server.live.finishing import NightSubscriber, Subscriber
from milligan_server.live.greeting import Doorkeeper
from milligan_server.live.hub import RunListener
from milligan_server.live.players import Keeper
from milligan_server.live.routing import Route
from milligan_server.live.session import Identity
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Feature:
    offers: Sequence[str] = ()
    """Its words in `welcome.features`."""
    routes: Sequence[Route[Any]] = ()
    duties: Sequence[Duty] = ()
    gauges: Sequence[Gauge] = ()
    workers: Sequence[Worker] = ()
    """Stopped with the server."""

    on_hello: Doorkeeper | None = None
    """Says who a `hello` is from, or refuses it."""
    on_return: Callable[[Identity, Hello], Awaitable[None]] | None = None
    """Somebody has said hello with a token."""
    on_commit: Callable[[Room], None] | None = None
    """This process has stored a room."""
    on_run: RunListener | None = None
    """This process has stored a move of a run, or has loaded one. Keep it very quick."""
    on_race_finished: Subscriber | None = None
    on_night_finished: NightSubscriber | None = None

    # Every key that a feature writes is in a backup or matches `dispensable`, and none that lasts
    # names a player after `forget`. The tests check both whenever they stop a server.
    lasting: Sequence[Lasting[Any]] = ()
    dispensable: Sequence[str] = ()
    keeper: Keeper | None = None
