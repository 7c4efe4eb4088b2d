"""Race files and players' records."""

import asyncio
from datetime import date
from typing import Final

import msgspec

from milligan_protocol import messages, requests
from milligan_protocol.racefile import RaceFile, write_race_file
from milligan_protocol.vocabulary import ErrorCode, Phase, Variant
from milligan_server.race.days import streaks
from milligan_server.race.files import without_player
from milligan_server.race.refusal import Refusal
from milligan_server.race.secrecy import embargo_has_passed, revealed_seed
from milligan_server.service.peer import Budget
from milligan_server.service.session import Session
from milligan_server.store.keys import is_race_id

_BYTES_FOR_A_UNIT_OF_WORK: Final = 16 * 1024

parse_kept_file: Final = msgspec.json.Decoder(RaceFile).decode


async def record(session: Session, request: requests.GetRecord) -> None:
    json = await _revealed_json(session, request.race)
    session.answer(request, messages.Record(request.race, json.decode()))


async def revealed_file(session: Session, race: str) -> RaceFile:
    return parse_kept_file(await _revealed_json(session, race))


async def stats(session: Session, request: requests.GetStats) -> None:
    session.peer.spend(Budget.WORK, 2)
    players, me = session.services.store.players, session.me.player
    totals, recent, (streak, best_streak) = await asyncio.gather(
        players.totals(me), players.recent(me), daily_streaks(session)
    )
    session.answer(request, messages.Stats(totals, recent, streak, best_streak))


async def daily_streaks(session: Session) -> tuple[int, int]:
    services = session.services
    played: set[date] = set()
    for variant in Variant:
        played |= await services.store.leaderboards.days_played(variant, session.me.player)
    return streaks(played, services.policy.calendar.day_of(services.store.clock.now()))


async def forget(session: Session, request: requests.Forget) -> None:
    session.peer.spend(Budget.WORK, 20)
    store, me = session.services.store, session.me.player

    def anonymise(json: bytes) -> bytes:
        return write_race_file(without_player(parse_kept_file(json), me))

    for variant in Variant:
        for day in await store.leaderboards.days_played(variant, me):
            await store.leaderboards.remove(variant, day, me)
    for race in await store.players.races(me):
        await store.archive.rewrite(race, anonymise)
    await store.players.forget(me)  # Last, so that an interrupted request can be sent again.
    session.confirm(request)


async def _revealed_json(session: Session, race: str) -> bytes:
    """The only way from the archive to a client."""
    session.peer.spend(Budget.WORK)
    store = session.services.store
    unknown = Refusal(ErrorCode.NO_SUCH_RACE, "There is no such race; its file may have expired.")
    secret = Refusal(ErrorCode.NOT_REVEALED, "That deal is secret while anyone may be playing it.")
    if not is_race_id(race):
        raise unknown
    # The room first: a race is filed before it is finished, so it cannot slip between the two.
    code = await store.rooms.code_of(race)
    state = (await store.rooms.load(code)).state if code else None
    if state and state.room.race.id == race and state.room.race.phase is not Phase.FINISHED:
        if revealed_seed(state.room.race, state.now) is None:
            raise secret
        raise Refusal(ErrorCode.WRONG_PHASE, "That race has no file until it is over.")
    if (kept := await store.archive.get(race)) is None:
        raise unknown
    if not embargo_has_passed(kept.reveals_at, store.clock.now()):
        raise secret
    session.peer.check(Budget.WORK)  # Other connections may have used it up meanwhile.
    json = kept.unpack()
    session.peer.charge(Budget.WORK, len(json) / _BYTES_FOR_A_UNIT_OF_WORK)
    return json
