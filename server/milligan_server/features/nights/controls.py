"""Holding a night's next round, and ending it early."""

from typing import Final

from milligan_protocol import requests
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.live.session import Session
from milligan_server.room import lifecycle
from milligan_server.room.model import Actor, Night, Room, State
from milligan_server.room.refusal import Refusal

_RUN_THE_NIGHT: Final = lifecycle.Permit("run the night", frozenset(Phase), host_only=True)


async def hold(session: Session, request: requests.Hold) -> None:
    def transition(state: State, me: Actor) -> Room:
        _running_night(state, me)
        return state.room.with_night(held=request.held)

    await session.change_room(transition)
    session.confirm(request)


async def end_night(session: Session, request: requests.EndNight) -> None:
    await session.change_room(_end)
    session.confirm(request)


def _end(state: State, me: Actor) -> Room:
    night, race = _running_night(state, me), state.room.race
    rounds = race.number if race.phase is Phase.RACING else night.played
    return lifecycle.close_all_runs(state).with_night(rounds=rounds, next_race=None)


def _running_night(state: State, me: Actor) -> Night:
    lifecycle.require(state, me, _RUN_THE_NIGHT)
    night = state.room.night
    if night is None or night.over:
        raise Refusal(ErrorCode.WRONG_PHASE, "No night is under way.")
    return night
