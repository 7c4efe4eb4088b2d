"""The operator's work on clubs."""

from milligan_server.app.admin.finding import plain
from milligan_server.app.admin.moderation import idle_server
from milligan_server.app.admin.words import say, say_table
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import StoreSettings
from milligan_server.features.announce import Destination
from milligan_server.store.bulk import each


async def show(settings: StoreSettings) -> None:
    async with idle_server(settings) as server:
        stored = server.referee.stored
        rows = [
            (
                club.id,
                str(len(club.members)),
                str(len(club.running())),
                "yes" if await server.chats.has(club.id) else "",
                club.name,
            )
            async for club in each(stored.club, await stored.every("club"))
        ]
    if rows:
        say_table([("CLUB", "MEMBERS", "RUNNING", "CHAT", "NAME"), *rows])
    else:
        say("There are no clubs; any player can found one.")


async def tie_to_chat(settings: StoreSettings, typed_club: str, url: str | None) -> None:
    try:
        if url is not None:
            Destination(url := url.strip())
    except ImportError:
        raise OperatorError(
            "This needs an extra: pip install '.[announce]' in the clone."
        ) from None
    except ValueError:
        problem = (
            "The URL must be one that Apprise knows, such as discord://ID/TOKEN or json://HOST."
        )
        raise OperatorError(problem) from None
    async with idle_server(settings) as server:
        stored, wanted = server.referee.stored, plain(typed_club)
        clubs = [club async for club in each(stored.club, await stored.every("club"))]
        found = [c for c in clubs if c.id == wanted] or [
            c for c in clubs if plain(c.name) == wanted
        ]
        if len(found) != 1:
            problem = "Several clubs have that name" if found else "No club has that id or name"
            raise OperatorError(f"{problem}; `milligan-server clubs` lists them.")
        await server.chats.tie(found[0].id, url)
    posts = "Openings, last calls and results will be posted" if url else "Nothing will be posted"
    say(f"{posts} for club {found[0].id}, {found[0].name}")
