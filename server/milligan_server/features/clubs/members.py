"""Players in clubs: joining and leaving, and what follows when one is banned or forgotten."""

import asyncio
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.clubs import contests, roster
from milligan_server.features.clubs.model import Club, Membership, Scene
from milligan_server.features.clubs.referee import Referee, Transition, with_relisting
from milligan_server.room.refusal import Refusal


class Members:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._stored = referee.stored

    async def clubs_of(self, player: str) -> list[Club]:
        listed = (await self._stored.membership(player)).clubs
        clubs = await asyncio.gather(*map(self._stored.club, listed))
        return [club for club in clubs if player in club.members]

    async def scenes_of(self, player: str) -> list[Scene]:
        """The running contests of a player's clubs."""
        running = [contest for club in await self.clubs_of(player) for contest in club.running()]
        return await asyncio.gather(*map(self._referee.look, running))

    async def note_joining(self, player: str, club: str) -> None:
        """Call it before the club takes them in, so that `forget` cannot miss it."""
        listed = (await self._stored.membership(player)).clubs
        left = {*listed} - {club} - {each.id for each in await self.clubs_of(player)}

        def edit(old: Membership) -> Membership:
            clubs = tuple(each for each in old.clubs if each not in left and each != club)
            if len(clubs) >= limits.CLUBS_FOR_A_PLAYER:
                problem = (
                    f"A player is in {limits.CLUBS_FOR_A_PLAYER} clubs at most; leave one first."
                )
                raise Refusal(ErrorCode.ROOM_FULL, problem)
            return replace(
                old, clubs=(*clubs, club), past=tuple(sorted({*old.past, *left} - {club}))
            )

        await self._stored.change_membership(player, edit)

    async def change(self, club: str, edit: Callable[[Club, frozenset[str]], Club]) -> Club:
        """`edit` is also given the banned. A round may then have nobody left to wait for."""
        banned = frozenset(await self._referee.profiles.banned())
        after = await self._stored.change_club(club, lambda old: edit(old, banned))
        if after.members:
            await self._change_each(after.running(), lambda scene: scene.contest)
        else:
            await self._change_each(after.running(), contests.end)
            await self._stored.delete(after)
        return after

    async def follow_ban(self, player: str, _: bool) -> None:
        for club in await self._ever_in(player):
            await self._relist(
                await self.change(club, roster.with_an_organiser), lambda s: s.contest
            )

    async def forget(self, player: str) -> None:
        without_them = partial(
            contests.without_player,
            player=player,
            stand_in=f"forgotten-{secrets.token_hex(4)}",
            banned=(await self._referee.profiles.get(player)).banned,
        )
        for club in await self._ever_in(player):
            after = await self.change(club, lambda old, banned: roster.leave(old, player, banned))
            await self._relist(after, without_them)
        await self._stored.change_membership(player, lambda _: Membership())

    async def _ever_in(self, player: str) -> tuple[str, ...]:
        membership = await self._stored.membership(player)
        return membership.clubs + membership.past

    async def _change_each(self, ids: Iterable[str], transition: Transition) -> None:
        for contest in ids:
            with suppress(Refusal):  # It has gone with its club.
                await self._referee.change(contest, transition)

    async def _relist(self, club: Club, transition: Transition) -> None:
        await self._change_each(club.contests, lambda scene: with_relisting(transition(scene)))
