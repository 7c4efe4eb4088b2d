"""The players of an old store or backup, collected from every place that kept a copy of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from typing import Any, Final

from milligan_server.store.keys import digest

Fields = dict[str, Any]

_REMOVED: Final = "(removed)"


class Source(IntEnum):
    """Of a name, the least trusted first."""

    TALK = auto()
    TABLE = auto()
    ROOM = auto()
    HELLO = auto()
    ACCOUNT = auto()


class Roll:
    def __init__(self) -> None:
        self._profiles: defaultdict[str, Fields] = defaultdict(dict)
        self._sources: dict[str, Source] = {}

    def add_name(self, player: str, name: str | None, source: Source) -> None:
        self._name(digest(player), name, source)
        self.note(player, **({} if source in (Source.TALK, Source.ROOM) else {"guest": False}))

    def add_record(
        self, player: str, starts: Iterable[int], seen_at: int, name: str | None
    ) -> None:
        starts = sorted(starts) or [seen_at]
        self.add_name(player, name, Source.HELLO)
        self.note(
            player, named_at=starts[0], seen_at=max(seen_at, starts[-1]), changed_at=starts[0]
        )

    def add_account(self, account_digest: str, old: Fields) -> None:
        self._name(account_digest, old.get("name"), Source.ACCOUNT)
        if kept := {field: old[field] for field in ("player", "banned") if old.get(field)}:
            self._profiles[account_digest] |= kept
        if old.get("name") or kept:
            self._profiles[account_digest]["guest"] = False

    def add_forgetting(self, player: str, at: int) -> None:
        self._profiles[digest(player)] |= {"forgotten_at": at, "guest": False}

    def note(self, player: str, **fields: object) -> None:
        self._profiles[digest(player)] |= {"player": player, **fields}

    def profiles(self, now: int) -> Iterator[tuple[str, Fields]]:
        for player_digest, fields in self._profiles.items():
            yield player_digest, {"seen_at": now} | fields

    def _name(self, player_digest: str, name: str | None, source: Source) -> None:
        if name and name != _REMOVED and source >= self._sources.get(player_digest, source):
            self._sources[player_digest] = source
            self._profiles[player_digest]["name"] = name


def slim_account(old: Fields) -> Fields:
    new = {field: old[field] for field in old if field not in ("name", "player", "banned")}
    if old.get("name"):
        new["one_name"] = True
        new["names_known"] = {
            device: [digest(name) for name in names]
            for device, names in old.get("names_known", {}).items()
        }
    return new
