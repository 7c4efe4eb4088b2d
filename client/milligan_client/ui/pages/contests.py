"""The tables of what is played in one's own time: leagues, cups, their events, and challenges."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client import Invitation
from milligan_client.app import club_reports, reports, typed, words
from milligan_client.app.visit import Visit
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Shell
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.pages.record import race_keys
from milligan_client.ui.table import Contents, TablePage, show_table
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Contest, ContestEvent, Entry, EventEntry
from milligan_protocol.vocabulary import Attempt, EventState

ONE_ATTEMPT: Final = "You get one attempt, and its clock starts at once. Start it now?"
_CHALLENGE_COUNTDOWN: Final = 3


async def show_contest(shell: Shell, visit: Visit, contest_id: str) -> None:
    """It turns between the standings and the events. A cup opens on its bracket."""
    client, me = visit.client, visit.client.welcome.player

    async def read(page: TablePage, turned: bool) -> Contents:
        contest = await client.contest(contest_id)
        is_cup, event = contest.bracket is not None, _my_next(contest)
        on_events = turned != is_cup

        def row_keys(event: str) -> Iterator[Key]:
            if event:
                yield page.doing("enter", partial(show_event, shell, visit, event), "open")

        if not on_events:
            table = club_reports.standings(contest, me, shell.size.width)
        elif is_cup:
            table = club_reports.bracket(contest, me, client.now)
        else:
            table = club_reports.rounds(contest)
        news = club_reports.window(event, client.now) if event else ""
        if contest.over:
            winners = [each.label for each in contest.standings if each.place == 1]
            news = f"It is over. First place: {words.some(winners or ['nobody'])}."
        other = "table" if on_events else "bracket" if is_cup else "rounds"
        return Contents(
            (club_reports.title(contest), contest.kind, visit.server_name),
            table,
            above=[news] if news else [],
            note=club_reports.terms(contest),
            keys=[
                *(_play_keys(page, visit, event, then_its_table=True) if event else ()),
                page.switch("t tab", other, turned=not turned),
                *(_organiser_keys(page, visit, contest) if contest.organiser else ()),
            ],
            row_keys=row_keys if on_events else None,
            csv=None if on_events else partial(client.sheet, "contest", id=contest.id),
        )

    await show_table(shell, read, refresh=5, turned=False)


def _my_next(contest: Contest) -> ContestEvent | None:
    """The first event that the player can play, or else the first of theirs that is not over."""
    mine = [each for each in contest.events if each.attempt and each.state != EventState.OVER]
    return min(mine, key=lambda e: e.attempt not in (Attempt.OPEN, Attempt.RUNNING), default=None)


def _organiser_keys(page: TablePage, visit: Visit, contest: Contest) -> Iterator[Key]:
    async def another_season() -> None:
        season = await visit.client.new_season(contest.id)
        await show_contest(page.shell, visit, season.id)
        page.close()

    if contest.reminder:
        text = f"{contest.reminder}\n{Invitation(visit.public, contest=contest.id)}"
        yield Key("c", partial(page.copy, text), "reminder")
    if contest.over:
        yield page.asking("n", "another season", "Start another season now?", another_season)
    else:
        question = f"End this {contest.kind} for good? Its windows close, and no more open."
        yield page.asking("e", "end", question, partial(visit.client.end_contest, contest.id))


def _play_keys(
    page: TablePage, visit: Visit, event: ContestEvent, *, then_its_table: bool = False
) -> Iterator[Key]:
    async def attempt() -> None:
        await visit.client.attempt(event.id)
        await page.shell.show_room(visit)
        if then_its_table:
            await show_event(page.shell, visit, event.id)

    if event.attempt == Attempt.RUNNING:
        yield page.doing("p", attempt, "resume")
    elif event.attempt == Attempt.OPEN:
        yield page.asking("p", "play", f"{event.title}: {ONE_ATTEMPT}", attempt)


async def show_event(shell: Shell, visit: Visit, event_id: str) -> None:
    client, me = visit.client, visit.client.welcome.player
    contest = await client.contest((await client.event_table(event_id)).contest)

    async def extend() -> None:
        question, advice = "How much longer will it stay open?", "Such as 2d, 12h or 90m."
        if seconds := await prompt(shell, question, typed.duration, advice=advice):
            await client.extend(event_id, seconds)

    async def read(page: TablePage) -> Contents:
        table = await client.event_table(event_id)
        event, entries = table.event, {each.id: each for each in table.entries}

        def row_keys(player: str) -> Iterator[Key]:
            entry = entries[player]
            if contest.organiser and (entry.score is not None or entry.note == "played"):
                void = partial(client.void, event_id, player, not entry.void)
                how = "again" if entry.void else "as a no-show"
                question = f"Count {entry.label}'s attempt {how}?"
                yield page.asking("x", "count" if entry.void else "void", question, void)
            yield from _run_keys(page, visit, entry)

        keys = list(_play_keys(page, visit, event))
        if contest.organiser and event.state in (EventState.UPCOMING, EventState.OPEN):
            keys.append(page.doing("e", extend, "extend"))
        above = [club_reports.window(event, client.now)]
        if (mine := entries.get(me)) and mine.score is not None:
            above.insert(0, _own_run(mine, sum(bool(each.place) for each in table.entries)))
        if event.winner in entries:
            above.append(f"{entries[event.winner].label} wins the tie.")
        sealed = "The deal and its replays open when nobody can still play it."
        return Contents(
            (club_reports.title(contest), event.title),
            club_reports.runs(table.entries, me),
            above,
            note=f"Seed: {event.seed}" if event.seed else sealed,
            keys=keys,
            row_keys=row_keys,
            csv=partial(client.sheet, "event", id=event_id),
        )

    await show_table(shell, read, refresh=2)


async def show_challenge(shell: Shell, visit: Visit, race: str) -> None:
    client, me = visit.client, visit.client.welcome.player

    async def play() -> None:
        await client.create(challenge=race, countdown=_CHALLENGE_COUNTDOWN)
        await client.start()
        await shell.show_room(visit)

    async def host() -> None:
        await client.create(challenge=race)
        await shell.show_room(visit)

    async def read(page: TablePage) -> Contents:
        table = await client.challenge_table(race)
        entries = {each.id: each for each in table.entries}
        above = [f"To beat: {e.label}, {words.outcome(e.score, e.ms)}." for e in table.entries[:1]]
        return Contents(
            ("Challenge", words.title(table.variant, table.format), visit.server_name),
            club_reports.runs(table.entries, me),
            [_own_run(table.me, len(entries))] if table.me else above,
            note="Only a first attempt goes on this table. Press h to race it with friends.",
            keys=[
                page.doing("p" if table.me else "enter p", play, "again" if table.me else "play"),
                page.doing("h", host, "" if table.me else "host it"),
            ],
            # A replay would show the cards to somebody who has yet to play.
            row_keys=(lambda who: _run_keys(page, visit, entries[who])) if table.me else None,
            csv=partial(client.sheet, "challenge", id=race) if table.me else None,
        )

    await show_table(shell, read, refresh=2)


async def show_night(shell: Shell, visit: Visit, night_id: str) -> None:
    async def read(page: TablePage) -> Contents:
        night = await visit.client.night(night_id)
        return Contents(
            ("A night", words.title(night.variant, night.format), words.local_time(night.at)),
            reports.night(night, visit.client.welcome.player, shell.size.width),
            above=[reports.night_title(night.rounds, over=night.over)],
            csv=partial(visit.client.sheet, "night", id=night_id),
        )

    await show_table(shell, read)


def _own_run(mine: Entry | EventEntry, placed: int) -> str:
    outcome = words.outcome(mine.score or 0, mine.ms or 0)
    if mine.place is None:
        return f"Your attempt: {outcome}."
    return f"You are {words.ordinal(mine.place)} of {placed:,}: {outcome}."


def _run_keys(page: TablePage, visit: Visit, entry: Entry | EventEntry) -> Iterator[Key]:
    if entry.race:
        lost = entry.id == visit.client.welcome.player and entry.score != CARDS_IN_PLAY
        yield from race_keys(page, visit, entry.race, lost=lost, first=entry.id, to_share=False)
