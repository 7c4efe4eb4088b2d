"""From what an operator types to a player."""

import unicodedata

from milligan_protocol.names import shown
from milligan_server.app.errors import OperatorError
from milligan_server.app.features import Assembly
from milligan_server.features.players import Known
from milligan_server.room.files import is_player_id


async def find_player(server: Assembly, typed: str) -> str:
    """Any id will do, since somebody who has entered no room has left no trace."""
    if is_player_id(wanted := plain(typed)):
        return wanted
    found = [each.player for each in await server.admin.everyone() if plain_name(each) == wanted]
    if not found:
        raise OperatorError("No player has that name; `players --find` looks for part of one.")
    if len(found) > 1:
        raise OperatorError(
            f"{len(found)} players have that name; give an id, which `players --find` shows."
        )
    return found[0]


def plain_name(known: Known) -> str | None:
    return plain(shown(known.profile.name)) if known.profile.name else None


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
