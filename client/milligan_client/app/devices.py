"""Becoming the player of another device."""

from milligan_client import Invitation, MilliganError, Refused
from milligan_client.app import reports
from milligan_client.app.profile import server_name
from milligan_client.app.user import User
from milligan_protocol.vocabulary import Barrier


async def link_device(user: User, link: Invitation, *, ask: bool = True) -> str:
    """Use a link code or a recovery link. Returns what happened, as a sentence."""
    server = str(link.server) if link.server else user.server
    key = user.key_for(server)
    if ask and await _has_something_to_lose(user, server):
        loss = f"This replaces the identity that you have on {server_name(key)}, and its record"
        answer = await user.prompter.confirm(f"{loss}. Go ahead?")
        if answer is None:
            raise MilliganError(f"{loss}; to go ahead, use `milligan identity link` with --yes.")
        if not answer:
            return "Nothing has changed."
    async with user.visit(server, link=link) as visit:
        name = visit.name
    with user.profile.editing() as saved:
        saved.seats = [seat for seat in saved.seats if seat.server != key]
    await user.offer_as_default(key)
    return f"You are now {name} on {server_name(key)}."


async def _has_something_to_lose(user: User, server: str) -> bool:
    key = user.key_for(server)
    known = user.profile.saved.servers.get(key)
    if known is None or known.token is None:
        return False
    try:
        async with user.visit(server) as visit:
            seated = any(seat.server == key for seat in user.seats())
            is_member = visit.client.offers("members_only")
            return seated or is_member or reports.has_games(await visit.client.stats())
    except Refused as refusal:
        if refusal.reason is None:
            raise
        return refusal.reason != Barrier.SIGNED_OUT  # Otherwise there may still be a record.
