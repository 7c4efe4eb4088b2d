"""The daily challenge and its tables.

An attempt is claimed first, and its room is then opened from the claim. Both steps are safe to
repeat, so neither a crash nor a second connection can win a player another look at the deal.
"""

from datetime import date
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import Attempt, ErrorCode, Period, Phase, RoomKind, Variant
from milligan_server.race import lifecycle
from milligan_server.race.days import ATTEMPT_SECONDS, ONE_DAY, checked, span
from milligan_server.race.ghosts import haunt
from milligan_server.race.model import Race, Room, Settings
from milligan_server.race.refusal import Refusal
from milligan_server.race.secrecy import embargo_has_passed
from milligan_server.service.handlers.entry import enter
from milligan_server.service.handlers.records import daily_streaks, parse_kept_file
from milligan_server.service.peer import Budget
from milligan_server.service.rooms import new_code
from milligan_server.service.session import Session
from milligan_server.store.dailies import Claim, DailyDeal
from milligan_server.store.keys import new_race_id

_GHOSTS: Final = 3
_ATTEMPT_MS: Final = 1000 * ATTEMPT_SECONDS
_SETTINGS: Final = Settings(time_limit=ATTEMPT_SECONDS, countdown=0, undo=True, spectate=False)


async def attempt(session: Session, request: requests.Daily) -> None:
    session.peer.spend(Budget.WORK, 5)
    variant = request.variant or session.services.policy.daily_variant
    day, claim, progress = await _current_attempt(session, variant)
    if progress is Attempt.PLAYED:
        raise Refusal(
            ErrorCode.ALREADY_PLAYED, "You have played today's daily; come back tomorrow."
        )
    if claim is None:
        day, claim = await _claim(session, variant)
    await _open_room(session, variant, day, claim)
    await enter(session, request, claim.code)


async def info(session: Session, request: requests.GetDailyInfo) -> None:
    session.peer.spend(Budget.WORK, 3)
    store, policy = session.services.store, session.services.policy
    variant = request.variant or policy.daily_variant
    if request.date is None:
        day, _, progress = await _current_attempt(session, variant)
    else:
        day = checked(request.date)
        _, progress = await _attempt_on(session, variant, day)
    page = await store.leaderboards.page(
        variant, Period.DAY, day, me=session.me.player, offset=0, limit=0
    )
    daily = await store.dailies.deal(variant, day)
    revealed = daily is not None and embargo_has_passed(daily.reveals_at, store.clock.now())
    streak, best_streak = await daily_streaks(session)
    answer = messages.DailyInfo(
        variant=variant,
        date=day.isoformat(),
        attempt=progress,
        time_limit=ATTEMPT_SECONDS,
        next_at=policy.calendar.opens_at(day + ONE_DAY),
        reveals_at=daily.reveals_at if daily else policy.calendar.reveals_at(day),
        seed=daily.deal.seed if daily and revealed else None,
        total=page.total,
        me=page.me,
        streak=streak,
        best_streak=best_streak,
    )
    session.answer(request, answer)


async def leaderboard(session: Session, request: requests.GetLeaderboard) -> None:
    session.peer.spend(Budget.WORK, 1 + request.limit / 100)
    services = session.services
    variant = request.variant or services.policy.daily_variant
    day = checked(request.date) if request.date else _today(session)
    page = await services.store.leaderboards.page(
        variant,
        request.period,
        day,
        me=session.me.player,
        offset=request.offset,
        limit=request.limit,
    )
    first, last = span(request.period, day)
    answer = messages.Leaderboard(
        variant=variant,
        date=day.isoformat(),
        period=request.period,
        first_date=first.isoformat(),
        last_date=last.isoformat(),
        total=page.total,
        entries=page.entries,
        me=page.me,
    )
    session.answer(request, answer)


def _today(session: Session) -> date:
    return session.services.policy.calendar.day_of(session.services.store.clock.now())


async def _current_attempt(
    session: Session, variant: Variant
) -> tuple[date, Claim | None, Attempt]:
    """Yesterday's attempt if it is still running, or else today's."""
    today = _today(session)
    claim, progress = await _attempt_on(session, variant, today - ONE_DAY)
    if progress is Attempt.RUNNING:
        return today - ONE_DAY, claim, progress
    return today, *await _attempt_on(session, variant, today)


async def _attempt_on(
    session: Session, variant: Variant, day: date
) -> tuple[Claim | None, Attempt]:
    services, me = session.services, session.me.player
    store = services.store
    claim = await store.dailies.claim(variant, day, me)
    if claim is None:
        if day in await store.leaderboards.days_played(variant, me):
            return None, Attempt.PLAYED
        return None, Attempt.OPEN if day == _today(session) else Attempt.MISSED
    state = await services.rooms.tick(claim.code)
    if state and state.room.race.id == claim.race:
        over = state.room.race.phase is Phase.FINISHED
    else:  # Its room has been closed, or was never opened.
        out_of_time = store.clock.now() >= claim.starts_at + _ATTEMPT_MS
        over = out_of_time or await store.archive.get(claim.race) is not None
    return claim, Attempt.PLAYED if over else Attempt.RUNNING


async def _claim(session: Session, variant: Variant) -> tuple[date, Claim]:
    session.peer.spend(Budget.NEW_DEALS)
    services = session.services
    store = services.store
    while True:
        day, code = _today(session), new_code()
        daily = await store.dailies.deal(variant, day)
        if daily is None:
            deal = await services.dealer.for_daily(variant)
            offer = DailyDeal(deal, services.policy.calendar.reveals_at(day))
            daily = await store.dailies.offer_deal(day, offer)
        vacant = (await store.rooms.load(code)).state is None
        now = store.clock.now()
        if vacant and services.policy.calendar.day_of(now) == day:  # Midnight may have come.
            break
    if now + _ATTEMPT_MS > daily.reveals_at:  # The operator has changed the time zone.
        raise Refusal(ErrorCode.WRONG_PHASE, "Today's daily has closed; come back tomorrow.")
    claim = Claim(code, new_race_id(code), now)
    return day, await store.dailies.offer_claim(variant, day, session.me.player, claim)


async def _open_room(session: Session, variant: Variant, day: date, claim: Claim) -> None:
    services = session.services
    if (await services.store.rooms.load(claim.code)).state is not None:
        return
    daily = await services.store.dailies.deal(variant, day)
    assert daily is not None, "the deal is stored before any claim, in the same slot"
    race = Race(claim.race, daily.deal, reveals_at=daily.reveals_at)
    room = lifecycle.open_room(claim.code, RoomKind.DAILY, session.new_actor(), _SETTINGS, race)
    room = await _with_ghosts(session, replace(room, date=day.isoformat()), day)
    await services.rooms.create(lifecycle.line_up(room, starts_at=claim.starts_at))


async def _with_ghosts(session: Session, room: Room, day: date) -> Room:
    store = session.services.store
    best = await store.leaderboards.page(
        room.race.deal.variant, Period.DAY, day, me=session.me.player, offset=0, limit=_GHOSTS
    )
    kept = [await store.archive.get(entry.race) for entry in best.entries if entry.race]
    files = [parse_kept_file(race.unpack()) for race in kept if race]
    return haunt(room, [file.players[0] for file in files])
