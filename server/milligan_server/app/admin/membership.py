"""The operator's work on members and other players."""

import json
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Final

from milligan_protocol.names import choose_name
from milligan_protocol.text import normalise_code
from milligan_server.app.admin.finding import find_player, plain, plain_name
from milligan_server.app.admin.moderation import idle_server
from milligan_server.app.admin.words import counted, say, say_table
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.features.players import Known, digest_of

_DAY_MS: Final = 86_400_000
_ID_LENGTH: Final = 8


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
        player = await find_player(server, typed_player)
        if (await server.kernel.store.profiles.get(player)).player is None:
            raise OperatorError(f"There is no record of player {player}.")
        code = (await server.admin.link_code(player)).code
    say(f"{settings.address()}/#link={code}")
    lasts = "It works once, for a day, and signs their other devices out."
    _explain(settings, f"Or type {code[:4]}-{code[4:]}. {lasts}")


async def show_invitations(settings: StoreSettings) -> None:
    async with idle_server(settings) as server:
        found = await server.admin.invitations.still_open()
    rows = [
        (each.digest[:_ID_LENGTH], f"{len(each.used_by)} of {each.uses}", _day(each.expires_at))
        for each in found
    ]
    if rows:
        say_table([("INVITATION", "USED", "EXPIRES"), *rows])
    else:
        say("No invitation is open; `milligan-server invite` makes one.")


async def revoke(settings: StoreSettings, typed: str) -> None:
    """By the id that the list shows, or by its code or link."""
    code = re.split(r"/i/|invite=", typed.strip().rstrip("/"))[-1].partition("?")[0]
    async with idle_server(settings) as server:
        for each in await server.admin.invitations.still_open():
            if each.digest == digest_of(code) or each.digest[:_ID_LENGTH] == code.lower():
                await server.admin.invitations.end(each.digest)
                say(f"Revoked invitation {each.digest[:_ID_LENGTH]}. Its members stay members.")
                return
    raise OperatorError("No open invitation has that id or code; `invites` lists them.")


async def show(settings: StoreSettings, *, as_json: bool) -> None:
    async with idle_server(settings) as server:
        everyone = await server.admin.everyone()
    members = [each for each in everyone if each.member_since is not None]
    if as_json:
        print(json.dumps(list(map(_as_json, members)), indent=2))
    elif listed := [each for each in everyone if each.member_since or each.profile.banned]:
        _say_players(listed)
    else:
        say("There are no members; `milligan-server invite` makes a link for one.")


async def show_players(settings: StoreSettings, part: str) -> None:
    async with idle_server(settings) as server:
        everyone = await server.admin.everyone()
    if not (found := [each for each in everyone if plain(part) in (plain_name(each) or "")]):
        raise OperatorError("No player has a name like that.")
    _say_players(sorted(found, key=lambda each: -each.profile.seen_at))


async def set_banned(settings: StoreSettings, typed_player: str, banned: bool) -> None:
    async with idle_server(settings) as server:
        player, admin = await find_player(server, typed_player), server.admin
        if not banned and not (await admin.players.profiles.get(player)).banned:
            raise OperatorError(f"Player {player} is not banned.")
        came_by = (await admin.accounts.get(player)).invitation
        was_open = any(each.digest == came_by for each in await admin.invitations.still_open())
        await admin.players.set_banned(player, banned)
    say(f"{'Banned' if banned else 'Unbanned'} player {player}.")
    if banned and was_open and came_by:
        say(
            f"Ended invitation {came_by[:_ID_LENGTH]}, which let them in. Its other members stay; "
            "anybody who has yet to use it needs a new one."
        )


async def rename(settings: StoreSettings, typed_player: str, typed_name: str) -> None:
    try:
        name = choose_name(typed_name)
    except ValueError as error:
        raise OperatorError(str(error)) from None
    async with idle_server(settings) as server:
        player = await find_player(server, typed_player)
        await server.admin.rename(player, name)
    say(f"Player {player} is now {name}")


def _as_json(member: Known) -> dict[str, object]:
    name, banned = member.profile.name, member.profile.banned
    return {"id": member.player, "name": name, "since": member.member_since, "banned": banned}


def _say_players(players: Iterable[Known]) -> None:
    rows = [
        (player, _day(since), _day(each.seen_at), "yes" if each.banned else "", each.name or "")
        for player, each, since in players
    ]
    say_table([("PLAYER", "MEMBER SINCE", "LAST SEEN", "BANNED", "NAME"), *rows])


def _explain(settings: Settings, sentence: str) -> None:
    """Apart from the link, so that a script can take that alone."""
    hint = "" if settings.public_url else " Give --public-url for a link that works elsewhere."
    say(sentence + hint, file=sys.stderr)


def _day(instant: int | None) -> str:
    return "-" if instant is None else str(datetime.fromtimestamp(instant / 1000, UTC).date())
