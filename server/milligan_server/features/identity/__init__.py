"""Identity: one player on several devices, members and their invitations, and bans."""

from milligan_protocol import requests
from milligan_server.features.identity.accounts import AccountLine
from milligan_server.features.identity.admin import PlayerAdmin
from milligan_server.features.identity.codes import EVERY_LINK, InviteLine
from milligan_server.features.identity.devices import Devices
from milligan_server.features.identity.door import Door, Policy
from milligan_server.features.identity.notices import NOTICES
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.players import Keeper
from milligan_server.live.routing import command, repeatable
from milligan_server.store.clock import Clock
from milligan_server.store.lasting import Lasting

__all__ = ["PlayerAdmin", "Policy", "feature"]


def feature(admin: PlayerAdmin, clock: Clock, policy: Policy) -> Feature:
    accounts, invitations, notices = admin.accounts, admin.invitations, admin.notices
    devices = Devices(accounts, admin.links, notices)
    return Feature(
        offers=["link", *(["members_only"] if policy.members_only else [])],
        routes=[
            repeatable(requests.Link, devices.link, cost=20),
            command(requests.SignOut, devices.sign_out, cost=5),
        ],
        duties=[Duty(notices.read, every=1)],
        on_hello=Door(accounts, admin.links, invitations, notices, clock, policy).admit,
        lasting=[
            Lasting(AccountLine, accounts.export, accounts.restore),
            Lasting(InviteLine, invitations.export, invitations.restore),
        ],
        dispensable=[EVERY_LINK, NOTICES],
        keeper=Keeper(forget=devices.forget),
    )
