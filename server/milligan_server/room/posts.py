"""Talk and reactions are stored in a room, so that they reach everyone there and end with it."""

from typing import Final

from msgspec.structs import replace

from milligan_protocol import limits
from milligan_server.room.model import Post, Room, State

# Those that are not kept stay only until every process has had time to pass them on.
_PASSING_MS: Final = 10_000
_MOST_PASSING: Final = 64


def add_post(state: State, author: str, text: str, *, kept: bool, aside: bool) -> Room:
    """The post's instant is later than any other's."""
    posts = state.room.posts
    at = max(state.now, posts[-1].at + 1) if posts else state.now
    posts = (*posts, Post(at, author, text, kept, aside))
    lasting = [post for post in posts if post.kept][-limits.SAID_KEPT :]
    passing = [post for post in posts if not post.kept and post.at > at - _PASSING_MS]
    remaining = sorted([*lasting, *passing[-_MOST_PASSING:]], key=lambda post: post.at)
    return replace(state.room, posts=tuple(remaining))
