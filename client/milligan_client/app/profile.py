"""What the client remembers for one identity, in a file that only its owner reads."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import msgspec
import platformdirs
from filelock import FileLock
from msgspec import Struct

from milligan_client.address import Address
from milligan_client.errors import MilliganError
from milligan_protocol.text import normalise_name, printable

FORMAT: Final = 1
LOCAL: Final = "local"
"""Stands for this machine's own server, whichever port it has today."""

_PROFILE_NAME: Final = re.compile(r"\w[\w.-]{0,39}")


class Credentials(Struct, omit_defaults=True):
    """Who the player is on one server. All but the token and password can be learned again."""

    token: str | None = None
    password: str | None = None
    name: str | None = None
    """What the server calls the player, where that is not the profile's name."""
    rename: bool = False
    """The player has chosen a name since the last visit."""
    server_id: str | None = None
    features: list[str] | None = None
    """What the server offered on the last visit."""
    offered_as_default: bool = False
    muted: list[str] = []


class Seat(Struct):
    """A room that the player has not left, and may want to come back to."""

    server: str
    code: str
    title: str
    until: float
    finished: bool = False
    """Its race is over, so there is only a rematch to come back for."""


class Saved(Struct):
    format: int = FORMAT
    name: str | None = None
    theme: str = "auto"
    auto_play: bool = True
    coach: bool = True
    default_server: str = LOCAL
    last_server: str = LOCAL
    servers: dict[str, Credentials] = {}
    seats: list[Seat] = []
    link_once: str | None = None
    """A secret sent with each link code, so that one whose answer was lost can be tried again."""

    def __post_init__(self) -> None:
        if self.name:
            normalise_name(self.name)
        for server in (
            self.default_server,
            self.last_server,
            *(seat.server for seat in self.seats),
        ):
            if server != LOCAL:
                Address.parse(server)


def server_name(server: str) -> str:
    return "this machine's server" if server == LOCAL else server.partition("://")[2]


class _Header(Struct):
    format: int


def home() -> Path:
    chosen = os.environ.get("MILLIGAN_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_config_path("milligan", appauthor=False)


def decode_text(data: bytes) -> str:
    """Text as editors and shells save it: UTF-8, UTF-16 or UTF-32, with a BOM or without."""
    return data.decode(json.detect_encoding(data))


def write_privately(path: Path, data: bytes) -> None:
    """Replace a file whole, so that a crash leaves either the old one or the new."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=path.name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


class Profile:
    def __init__(self, name: str = "default") -> None:
        if not _PROFILE_NAME.fullmatch(name):
            raise MilliganError("A profile's name is up to 40 letters, digits, dots and dashes.")
        self.name = name
        self.path = home() / "profiles" / f"{name}.json"
        self.saved = self._read()

    @contextmanager
    def editing(self) -> Iterator[Saved]:
        """Change the file as it is now: another terminal may have written to it meanwhile."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=10, mode=0o600):
                saved = self._read()
                before = msgspec.json.encode(saved)
                yield saved
                if (data := msgspec.json.encode(saved)) != before:
                    write_privately(self.path, msgspec.json.format(data) + b"\n")
        except OSError as error:
            raise MilliganError(f"Cannot save {self.path}: {error.strerror or error}.") from None
        self.saved = saved

    def _read(self) -> Saved:
        try:
            data = decode_text(self.path.read_bytes())
            if msgspec.json.decode(data, type=_Header).format > FORMAT:
                raise MilliganError(f"{self.path} is from a newer Milligan; upgrade to use it.")
            return msgspec.json.decode(data, type=Saved)
        except FileNotFoundError:
            return Saved()
        except OSError as error:
            raise MilliganError(f"Cannot read {self.path}: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise MilliganError(
                f"{self.path} is damaged ({printable(str(error)).rstrip('.')}); "
                "it holds your identity, "
                "so mend it or move it aside."
            ) from None
