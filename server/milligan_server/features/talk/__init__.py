"""Talk: words and reactions, as posts in the room. Nothing of it outlasts the room."""

from milligan_protocol import requests
from milligan_server.features.talk.handlers import Talk
from milligan_server.live.feature import Feature
from milligan_server.live.routing import command

__all__ = ["feature"]


def feature(*, allowed: bool, rationed: bool) -> Feature:
    talk = Talk(allowed=allowed, rationed=rationed)
    return Feature(
        offers=["talk"] if allowed else [],
        routes=[
            command(requests.Say, talk.say, cost=3),
            command(requests.React, talk.react, cost=3),
        ],
    )
