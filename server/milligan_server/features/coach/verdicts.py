"""Telling a player in practice that the game can no longer be won."""

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.features.coach.endings import Case
from milligan_server.features.coach.ways_back import WaysBack
from milligan_server.live.directory import Directory
from milligan_server.live.session import Session
from milligan_server.room import permits
from milligan_server.room.kinds import KINDS, is_coached
from milligan_server.room.model import Actor, Room, State
from milligan_server.room.refusal import Refusal


class Verdicts:
    def __init__(self, directory: Directory[Session], ways_back: WaysBack) -> None:
        self._directory = directory
        self._ways_back = ways_back
        self._untold: dict[str, Case] = {}  # One place for each player, however fast they move.

    def note_loss(self, case: Case) -> None:
        self._untold[case.run.player] = case

    async def tell_losses(self) -> None:
        for player in list(self._untold):
            await self._tell(self._untold.pop(player))

    async def _tell(self, case: Case) -> None:
        run = case.run
        if not (room := _room_to_tell(case)):
            return
        way = await self._ways_back.find(room.race.deal, run, case.seq)
        for session in self._directory.sessions(run.player):
            if session.member and session.member.run is run and _room_to_tell(case):
                session.peer.send(messages.Verdict(run.race, case.seq, True, *way))


def _room_to_tell(case: Case) -> Room | None:
    """None if the verdict is no longer wanted, or of the player's position."""
    room = case.channel.room
    current = room and room.race.id == case.run.race and case.run.seq == case.seq
    return room if room and current and is_coached(room) else None


async def switch(session: Session, request: requests.Coach) -> None:
    def transition(state: State, me: Actor) -> Room:
        if not KINDS[state.room.kind].hints:
            raise Refusal(ErrorCode.FORBIDDEN, "The coach is for practice only.")
        permits.require_seat(state.room, me)
        return replace(state.room, settings=replace(state.room.settings, coach=request.on))

    room = await session.change_room(transition)
    session.confirm(request)
    member = session.require_member()
    if request.on and room.race.phase is Phase.RACING and member.has_run(room):
        await member.stored_run(await member.fresh_state())  # Loading a run has it judged.
