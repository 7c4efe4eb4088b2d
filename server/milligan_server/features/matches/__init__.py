"""Public play: quick matches, and the list of open rooms."""

from milligan_protocol import requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.matches.open_rooms import OpenRooms
from milligan_server.features.matches.quick import QuickMatch
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.routing import repeatable
from milligan_server.live.session import Session
from milligan_server.room.refusal import Refusal
from milligan_server.store.keys import PREFIX

__all__ = ["OpenRooms", "QuickMatch", "feature"]


def feature(match: QuickMatch, open_rooms: OpenRooms, *, allowed: bool) -> Feature:
    return Feature(
        offers=["quick"] if allowed else [],
        routes=[
            repeatable(requests.Quick, match.quick if allowed else _refuse, cost=10),
            repeatable(requests.GetRooms, open_rooms.rooms if allowed else _refuse, cost=3),
        ],
        duties=[Duty(open_rooms.report_count, every=2)] if allowed else [],
        dispensable=[PREFIX + "{matches}:*"],
    )


async def _refuse(session: Session, request: requests.Request) -> None:
    raise Refusal(ErrorCode.FORBIDDEN, "This server has no public play; ask a friend for a link.")
