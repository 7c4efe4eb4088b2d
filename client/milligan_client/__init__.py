"""An asyncio client for Milligan servers. The names in `__all__` are its public surface.

async with Client("localhost:8765", "Fox") as client:
    await client.create(kind="practice", countdown=0)
    await client.start()
    await client.wait_for_board()
    ack = await client.move("d")
"""

from milligan_client.address import Address
from milligan_client.client import Client, RoomSettings
from milligan_client.errors import BadAddress, MilliganError, Refused, Unreachable
from milligan_client.events import Disconnected, Event, MovesDropped, Reconnected
from milligan_client.invitation import Invitation

__all__ = [
    "Address",
    "BadAddress",
    "Client",
    "Disconnected",
    "Event",
    "Invitation",
    "MilliganError",
    "MovesDropped",
    "Reconnected",
    "Refused",
    "RoomSettings",
    "Unreachable",
]
