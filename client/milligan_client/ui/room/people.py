"""Who is in a room, and what its host can do about each of them. It is the same in every phase."""

from collections.abc import Iterator
from functools import partial

from milligan_client.app import words
from milligan_client.app.table import Row, Table
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Page
from milligan_client.ui.pages.choice import pick
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.share import SharePage
from milligan_client.ui.table import Contents, TablePage, show_table
from milligan_protocol.messages import Player, Room
from milligan_protocol.vocabulary import Phase, PlayerKind, RoomKind


def people_table(frame: RoomFrame) -> Table:
    room, me, ratings = frame.room, frame.client.welcome.player, frame.client.ratings_here
    scored = any(each.points for each in room.players)
    columns = {words.count(len(room.players), "player"): "<", "": "<", "points": ">", "rating": "<"}
    rows = []
    for each in room.players:
        points, rating = each.points if scored else "", words.rating(ratings.get(each.id))
        rows.append(Row((each.label, _state(room, each), points, rating), each.id, each.id == me))
    rows += [Row((e.label, "watching", "", ""), e.id, e.id == me) for e in room.watchers]
    return Table(columns, rows)


def _state(room: Room, player: Player) -> str:
    if player.kind != PlayerKind.HUMAN:
        return player.kind
    in_lobby = room.phase == Phase.LOBBY and room.kind != RoomKind.QUICK
    state = "offline" if not player.online else "ready ✓" if player.ready and in_lobby else ""
    if player.id in (room.host, room.lent_by):
        role = "acting host" if room.lent_by not in (None, player.id) else "host"
        return f"{role}, {state}" if state else role
    return state or ("not ready" if in_lobby else "")


def person_keys(page: Page, frame: RoomFrame, player: str) -> Iterator[Key]:
    """The host's keys for the person at the cursor. Their questions are asked on `page`."""
    client = frame.client
    seat = next((each for each in frame.room.players if each.id == player), None)
    label, is_other = frame.room.labels.get(player, "them"), player != frame.room.host

    def remove() -> None:
        if is_other:
            answer = Key("y", partial(client.remove, player), "remove")
            cost = partial(client.cost, "remove", player)
            page.ask_with(cost, f"Remove {label} from the room?", answer)
        else:
            page.say("Choose whom to remove with the up and down keys, then press x.")

    def hand_over() -> None:
        if seat and is_other and seat.kind == PlayerKind.HUMAN:
            answer = Key("y", partial(client.hand_over, player), "hand over")
            page.ask(f"Make {label} the host?", answer)
        else:
            page.say("Choose another player with the up and down keys, then press h.")

    if frame.is_host:
        yield Key("x", remove, "remove")
        yield Key("h", hand_over, "make host")


def room_keys(page: Page, frame: RoomFrame, *, listed: bool) -> Iterator[Key]:
    """The ways to let people in."""

    async def readmit() -> None:
        names = {each.id: each.label for each in frame.room.removed}
        intro = "Who may join again? They keep their points."
        if player := await pick(page.shell, "Removed players", intro, names):
            await frame.client.readmit(player)
            page.say(f"{names[player]} can follow the room's link again.")

    yield Key("i", lambda: page.shell.show(SharePage(frame)), "invite" * listed)
    if frame.is_host and frame.room.removed:
        yield Key("j", readmit)


def removed_note(frame: RoomFrame) -> str:
    removed = frame.room.removed
    return f"{len(removed)} removed; j lets one back in" if frame.is_host and removed else ""


async def show_people(frame: RoomFrame) -> None:
    async def read(page: TablePage) -> Contents:
        copy = Key("c", partial(page.copy, f"milligan join {frame.link}"), "copy link")
        return Contents(
            ("People", *frame.heading()[1:]),
            people_table(frame),
            note=removed_note(frame),
            keys=[copy, *room_keys(page, frame, listed=True)],
            row_keys=partial(person_keys, page, frame),
        )

    await show_table(frame.shell, read, refresh=0)
