"""Who is in a club. Pure. A club that has members is never left without an organiser."""

from collections.abc import Set
from typing import Final

from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.clubs.model import Club, Listing, Member
from milligan_server.room.people import without
from milligan_server.room.refusal import Refusal
from milligan_server.store.keys import digest

_REMOVALS_KEPT: Final = 1000


def not_a_member() -> Refusal:
    return Refusal(ErrorCode.FORBIDDEN, "That is for a club's members; ask one for its link.")


def require_organiser(club: Club, player: str) -> None:
    if not club.is_organiser(player):
        raise Refusal(ErrorCode.FORBIDDEN, "Only an organiser of the club can do that.")


def join(club: Club, player: str, now: int) -> Club:
    if player in club.members:
        return club
    if digest(player) in club.removed:
        raise Refusal(
            ErrorCode.FORBIDDEN, "An organiser removed you; it takes a new link to return."
        )
    if len(club.members) >= limits.CLUB_MEMBERS:
        raise Refusal(ErrorCode.ROOM_FULL, f"A club has {limits.CLUB_MEMBERS} members at most.")
    return replace(club, members={**club.members, player: Member(now)})


def leave(club: Club, player: str, banned: Set[str]) -> Club:
    return with_an_organiser(replace(club, members=without(club.members, player)), banned)


def remove(club: Club, player: str, banned: Set[str]) -> Club:
    _require_member(club, player)
    removed = (*club.removed, digest(player))[-_REMOVALS_KEPT:]
    return leave(replace(club, removed=removed), player, banned)


def appoint(club: Club, player: str, organiser: bool, banned: Set[str]) -> Club:
    _require_member(club, player)
    club = replace(
        club, members={**club.members, player: Member(club.members[player].joined_at, organiser)}
    )
    if with_an_organiser(club, banned) != club:
        raise Refusal(ErrorCode.FORBIDDEN, "A club needs an organiser; appoint another first.")
    return club


def with_an_organiser(club: Club, banned: Set[str]) -> Club:
    """If none is left, it falls to whoever has been a member longest."""
    able = [player for player in club.members if player not in banned]
    if not able or any(map(club.is_organiser, able)):
        return club
    heir = replace(club.members[able[0]], organiser=True)
    return replace(club, members={**club.members, able[0]: heir})


def require_room_for_a_contest(club: Club) -> None:
    if len(club.running()) >= limits.RUNNING_CONTESTS:
        problem = f"A club runs {limits.RUNNING_CONTESTS} contests at once at most; end one first."
        raise Refusal(ErrorCode.ROOM_FULL, problem)
    if len(club.contests) >= limits.CONTESTS_IN_A_CLUB:
        problem = f"A club keeps {limits.CONTESTS_IN_A_CLUB:,} contests at most; found another."
        raise Refusal(ErrorCode.ROOM_FULL, problem)


def with_listing(club: Club, contest: str, listing: Listing) -> Club:
    return replace(club, contests={**club.contests, contest: listing})


def _require_member(club: Club, player: str) -> None:
    if player not in club.members:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "That player is not in the club.")
