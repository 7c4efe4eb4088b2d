"""`say` and `react`."""

import math
from collections.abc import Callable
from typing import Final

from milligan_protocol import messages, requests
from milligan_protocol.names import is_visible, shown
from milligan_protocol.text import normalise_said
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.live.session import Session
from milligan_server.room import lifecycle
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Actor, Room, State
from milligan_server.room.posts import add_post
from milligan_server.room.refusal import Refusal

_RATION: Final = 10
_RATION_MS: Final = 10_000


class Talk:
    def __init__(self, *, allowed: bool, rationed: bool) -> None:
        self._allowed = allowed
        self._rationed = rationed

    async def say(self, session: Session, request: requests.Say) -> None:
        member, me = session.require_member(), session.me
        if not (kind := KINDS[member.state().room.kind]).talk:
            raise Refusal(ErrorCode.FORBIDDEN, f"A {kind.noun} has reactions only.")
        text = _readable(request.text)
        await self._post(
            session,
            lambda at: messages.Said(me.player, text, at, shown(me.name), member.watching),
            kept=True,
            aside=member.watching,
        )
        session.confirm(request)

    async def react(self, session: Session, request: requests.React) -> None:
        me = session.me
        await self._post(
            session,
            lambda at: messages.Reacted(me.player, request.reaction, at, shown(me.name)),
            kept=False,
            aside=False,
        )
        session.confirm(request)

    async def _post(
        self, session: Session, write: Callable[[int], messages.Message], *, kept: bool, aside: bool
    ) -> None:
        if not self._allowed:
            raise Refusal(ErrorCode.FORBIDDEN, "Talk is switched off on this server.")

        def transition(state: State, me: Actor) -> Room:
            if me.link.id not in state.room.watchers:
                lifecycle.require_seat(state.room, me)
            if self._rationed:
                _require_ration(state, me.player, kept=kept)
            return add_post(state, me.player, write, kept=kept, aside=aside)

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
