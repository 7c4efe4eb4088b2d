"""`say` and `react`."""

import math
from typing import Final

from milligan_protocol import requests
from milligan_protocol.names import is_visible
from milligan_protocol.text import normalise_said
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.live.session import Session
from milligan_server.room import permits
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Actor, Room, State
from milligan_server.room.people import with_arrival
from milligan_server.room.posts import add_post
from milligan_server.room.refusal import Refusal

_RATION: Final = 10
_RATION_MS: Final = 10_000


class Talk:
    def __init__(self, *, allowed: bool, rationed: bool) -> None:
        self._allowed = allowed
        self._rationed = rationed

    async def say(self, session: Session, request: requests.Say) -> None:
        member = session.require_member()
        if not (kind := KINDS[member.state().room.kind]).talk:
            raise Refusal(ErrorCode.FORBIDDEN, f"A {kind.noun} has reactions only.")
        await self._post(session, _readable(request.text), kept=True, aside=member.watching)
        session.confirm(request)

    async def react(self, session: Session, request: requests.React) -> None:
        await self._post(session, request.reaction, kept=False, aside=False)
        session.confirm(request)

    async def _post(self, session: Session, text: str, *, kept: bool, aside: bool) -> None:
        if not self._allowed:
            raise Refusal(ErrorCode.FORBIDDEN, "Talk is switched off on this server.")

        def transition(state: State, me: Actor) -> Room:
            if me.visit.id not in state.room.watchers:
                permits.require_seat(state.room, me)
            if self._rationed:
                _require_ration(state, me.player, kept=kept)
            state = state.holding(with_arrival(state.room, me.player, state.now))
            return add_post(state, me.player, text, kept=kept, aside=aside)

        await session.introduce()  # Somebody who talks after `forget` has a name again.
        await session.change_room(transition)


def _readable(typed: str) -> str:
    try:
        text = normalise_said(typed)
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None
    if not is_visible(text):
        raise Refusal(ErrorCode.BAD_MESSAGE, "A message must have something in it to see.")
    return text


def _require_ration(state: State, player: str, *, kept: bool) -> None:
    """Counted from the room's own posts, so that it holds across connections and processes."""
    own = [post.at for post in state.room.posts if (post.author, post.kept) == (player, kept)]
    if len(own) >= _RATION and (wait_ms := own[-_RATION] + _RATION_MS - state.now) > 0:
        message = f"You are talking too fast; try again in {math.ceil(wait_ms / 1000)} s."
        raise Refusal(ErrorCode.RATE_LIMITED, message, retry_ms=wait_ms)
