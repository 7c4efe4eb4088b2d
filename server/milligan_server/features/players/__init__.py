"""Players: their names and devices, members and invitations, bans, and being forgotten."""

from milligan_protocol import requests
from milligan_server.features.players.accounts import AccountLine
from milligan_server.features.players.admin import Known, PlayerAdmin
from milligan_server.features.players.codes import digest_of
from milligan_server.features.players.connections import Connections
from milligan_server.features.players.door import Door, Policy
from milligan_server.features.players.handlers import Handlers
from milligan_server.features.players.invitations import InviteLine
from milligan_server.features.players.links import EVERY_LINK
from milligan_server.features.players.profiles import ProfileLine, StoredProfiles
from milligan_server.live.directory import Directory
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.routing import command, repeatable
from milligan_server.live.session import Session
from milligan_server.store.clock import Clock
from milligan_server.store.lasting import Lasting

__all__ = ["Known", "PlayerAdmin", "Policy", "digest_of", "feature"]


def feature(
    admin: PlayerAdmin, directory: Directory[Session], clock: Clock, policy: Policy
) -> Feature:
    players, accounts, invitations = admin.players, admin.accounts, admin.invitations
    handlers, profiles = Handlers(players, accounts, admin.links), StoredProfiles(players, clock)
    connections = Connections(players, accounts, directory, policy)

    async def forget_absent() -> None:
        await connections.note_seen()
        if policy.forget_after_ms:
            await profiles.forget_unseen(policy.forget_after_ms)

    return Feature(
        offers=["link", *(["members_only"] if policy.members_only else [])],
        routes=[
            repeatable(requests.Link, handlers.link, cost=20),
            command(requests.SignOut, handlers.sign_out, cost=5),
            command(requests.Forget, handlers.forget, cost=5),
        ],
        duties=[Duty(forget_absent, every=3600)],
        on_hello=Door(players, accounts, admin.links, invitations, clock, policy).admit,
        on_players_changed=connections.review,
        on_ban=admin.end_invitation,
        on_forget=admin.forget,
        lasting=[
            Lasting(ProfileLine, profiles.export, profiles.restore, uphold=profiles.uphold),
            Lasting(AccountLine, accounts.export, accounts.restore, uphold=accounts.uphold),
            Lasting(InviteLine, invitations.export, invitations.restore, uphold=invitations.uphold),
        ],
        dispensable=[EVERY_LINK],
    )
