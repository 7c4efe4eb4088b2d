"""A player's clubs, one club, and its members."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client.app import club_reports, words
from milligan_client.app.visit import Visit
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Shell
from milligan_client.ui.pages.contests import show_contest, show_night
from milligan_client.ui.pages.new_contest import start_contest
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.pages.tables import show_leaderboard, show_ratings
from milligan_client.ui.table import Contents, TablePage, show_table
from milligan_protocol.messages import Club
from milligan_protocol.vocabulary import ContestKind, RaceFormat

_NIGHT_ROUNDS: Final = 5


async def show_clubs(shell: Shell, visit: Visit) -> None:
    client = visit.client

    async def found() -> None:
        if name := await prompt(shell, "What is the club called?", str):
            await show_club(shell, visit, (await client.new_club(name)).id)

    async def read(page: TablePage) -> Contents:
        listing = await client.clubs()
        return Contents(
            ("Clubs", visit.name, visit.server_name),
            club_reports.clubs(listing),
            above=[]
            if listing.clubs
            else [club_reports.NO_CLUBS, "Found one, or give a friend's link to `milligan join`."],
            note="" if listing.clubs else visit.elsewhere,
            keys=[
                page.doing("n", found, "found a club"),
                *[_calendar_key(page, visit)] * bool(listing.clubs),
            ],
            row_keys=lambda c: [page.doing("enter", partial(show_club, shell, visit, c), "open")],
        )

    await show_table(shell, read)


def _calendar_key(page: TablePage, visit: Visit) -> Key:
    async def copy(*, renew: bool) -> None:
        link = await visit.calendar(renew=renew)
        page.copy(link)
        page.say(f"Copied. Subscribe to it in your calendar: {link}", seconds=60)

    answers = (
        Key("c", partial(copy, renew=False), "copy it"),
        Key("r", partial(copy, renew=True), "replace it, and end the old one"),
    )
    question = "Your secret calendar link has an entry and an alarm for each deadline."
    return Key("k", partial(page.ask, question, *answers, refusal="neither"), "calendar")


async def show_club(shell: Shell, visit: Visit, club_id: str) -> None:
    client, sprint = visit.client, RaceFormat.SPRINT

    async def host_night() -> None:
        await client.create(club=club_id, format=sprint, rounds=_NIGHT_ROUNDS)
        await shell.show_room(visit)

    async def start(kind: ContestKind) -> None:
        if contest := await start_contest(shell, visit, club_id, kind):
            await show_contest(shell, visit, contest.id)

    async def read(page: TablePage) -> Contents:
        club = await client.club(club_id)

        def row_keys(chosen: str) -> Iterator[Key]:
            show = show_night if any(each.id == chosen for each in club.nights) else show_contest
            yield page.doing("enter", partial(show, shell, visit, chosen), "open")

        news = [page.doing(kind[0], partial(start, kind), kind) for kind in ContestKind]
        news = [*news * club.organiser, page.doing("h", host_night, "host a night")]
        keys = [
            Key(
                "n", partial(page.ask, "What will the club play?", *news, refusal="nothing"), "new"
            ),
            page.doing("m", partial(_show_members, page, visit, club_id), "members"),
            Key("d", partial(show_leaderboard, shell, visit, format=sprint, club=club), "daily"),
            Key("r", partial(show_ratings, shell, visit, sprint, club), "ratings"),
            _calendar_key(page, visit),
        ]
        above, note = [], words.count(len(club.members), "member") + "."
        if club.invite:
            link = visit.club_link(club.invite)
            keys.append(Key("c", partial(page.copy, link)))
            above.append(f"To invite people (c copies it): {link}")
            note += f" {visit.reach}"
        if not club.contests:
            above.append(
                "Press n to start a league or a cup."
                if club.organiser
                else "No contest has begun yet."
            )
        heading = (club.name, "club", visit.server_name)
        return Contents(heading, club_reports.contests(club), above, note, keys, row_keys)

    await show_table(shell, read, refresh=5)


async def _show_members(club_page: TablePage, visit: Visit, club_id: str) -> None:
    client, shell = visit.client, club_page.shell
    edit = partial(client.edit_club, club_id)

    async def rename(club: Club) -> None:
        if name := await prompt(shell, "What is the club called?", str, value=club.name):
            await edit(name=name)

    async def leave() -> None:
        await client.leave_club(club_id)
        club_page.close()

    async def read(page: TablePage) -> Contents:
        club = await client.club(club_id)

        def row_keys(player: str) -> Iterator[Key]:
            member = next(each for each in club.members if each.id == player)
            if player != client.welcome.player:
                question = f"Remove {member.label} from the club?"
                yield page.asking("x", "remove", question, partial(edit, remove=player))
            if member.organiser:
                question = f"Make {member.label} an ordinary member?"
                yield page.asking("a", "dismiss", question, partial(edit, dismiss=player))
            else:
                question = f"Make {member.label} an organiser?"
                yield page.asking("a", "appoint", question, partial(edit, appoint=player))

        replace = "Replace the club's link? The old one stops working."
        organising = [
            page.asking("i", "new link", replace, partial(edit, new_invite=True)),
            page.doing("r", partial(rename, club), "rename"),
        ]
        leaving = partial(page.ask, f"Leave {club.name}?", Key("y", leave, "leave"), refusal="stay")
        return Contents(
            (club.name, words.count(len(club.members), "member")),
            club_reports.members(club, client.welcome.player),
            note=visit.club_link(club.invite) if club.invite else "",
            keys=[Key("l", leaving, "leave"), *organising * club.organiser],
            row_keys=row_keys if club.organiser else None,
            csv=partial(client.sheet, "club", id=club_id),
        )

    await show_table(shell, read, refresh=5)
