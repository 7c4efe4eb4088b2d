"""The operator's work on members and other players."""

import json
import sys
from datetime import UTC, datetime
from typing import Final

from milligan_protocol import limits
from milligan_protocol.names import choose_name
from milligan_protocol.text import normalise_code
from milligan_server.app.admin.moderation import PLAYER_ID, idle_server
from milligan_server.app.admin.words import counted, say, say_table
from milligan_server.app.errors import OperatorError
from milligan_server.app.features import Assembly
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.features.records import Stats

_DAY_MS: Final = 86_400_000


async def invite(settings: Settings, *, uses: int, days: int, room: str | None) -> None:
    try:
        path = f"r/{normalise_code(room.rpartition('/r/')[2])}#invite=" if room else "i/"
    except ValueError as error:
        raise OperatorError(str(error)) from None
    async with idle_server(settings.store) as server:
        code = await server.admin.invitations.issue(uses=uses, life_ms=days * _DAY_MS)
    say(f"{settings.address()}/{path}{code}")
    _explain(settings, f"It admits {counted(uses, 'person', 'people')} for {counted(days, 'day')}.")


async def link_code(settings: Settings, typed_player: str) -> None:
    async with idle_server(settings.store) as server:
        player = await _find_known(server, typed_player)
        code = (await server.admin.link_code(player)).code
    say(f"{settings.address()}/#link={code}")
    minutes = limits.LINK_SECONDS // 60
    _explain(settings, f"Or type {code[:4]}-{code[4:]}. It works once, for {minutes} minutes.")


async def show(settings: StoreSettings, *, as_json: bool) -> None:
    async with idle_server(settings) as server:
        listed = await server.admin.listed()
    if as_json:
        rows = [
            {
                "id": each.player,
                "name": each.name,
                "since": each.member_since,
                "banned": each.banned,
            }
            for each in listed
            if each.member_since is not None
        ]
        print(json.dumps(rows, indent=2))
    elif listed:
        table = [
            (
                str(each.player),
                _day(each.member_since),
                "yes" if each.banned else "",
                each.name or "",
            )
            for each in listed
        ]
        say_table([("PLAYER", "MEMBER SINCE", "BANNED", "NAME"), *table])
    else:
        say("There are no members; `milligan-server invite` makes a link for one.")


async def set_banned(settings: StoreSettings, typed_player: str, banned: bool) -> None:
    async with idle_server(settings) as server:
        player = await _find(server, typed_player)
        if not banned and not await server.admin.has_account(player):
            raise OperatorError(f"Player {player} is not banned.")
        await server.admin.set_banned(player, banned)
    say(f"{'Banned' if banned else 'Unbanned'} player {player}.")


async def rename(settings: StoreSettings, typed_player: str, typed_name: str) -> None:
    try:
        name = choose_name(typed_name)
    except ValueError as error:
        raise OperatorError(str(error)) from None
    async with idle_server(settings) as server:
        player = await _find(server, typed_player)
        await server.admin.rename(player, name)
    say(f"Player {player} is now {name}")


async def _find(server: Assembly, typed: str) -> str:
    """Any id will do, since a guest who has yet to finish a race has left no trace."""
    wanted = typed.strip().casefold()
    if PLAYER_ID.fullmatch(wanted):
        return wanted
    listed = await server.admin.listed()
    found = [str(each.player) for each in listed if (each.name or "").casefold() == wanted]
    if len(found) != 1:
        problem = "Several members have that name" if found else "No member has that name"
        raise OperatorError(
            f"{problem}; give an id from `members`, `leaderboard` or `rooms --ids`."
        )
    return found[0]


async def _find_known(server: Assembly, typed: str) -> str:
    player = await _find(server, typed)
    has_record = await Stats(server.kernel.store.database).seen_at(player) is not None
    if not has_record and not await server.admin.has_account(player):
        raise OperatorError(f"There is no record of player {player}.")
    return player


def _explain(settings: Settings, sentence: str) -> None:
    """Apart from the link, so that a script can take that alone."""
    hint = "" if settings.public_url else " Give --public-url for a link that works elsewhere."
    say(sentence + hint, file=sys.stderr)


def _day(instant: int | None) -> str:
    return "-" if instant is None else str(datetime.fromtimestamp(instant / 1000, UTC).date())
