"""The page's HTML, with the tags for link previews and for installing it on a home screen.

A preview depends on the kind of link alone. It names no player and repeats no code, so a chat's
robot learns nothing from it, not even whether the link works.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Final
from urllib.parse import urlsplit

from milligan_server.gateway.files import File
from milligan_server.gateway.location import Location


@dataclass(frozen=True, slots=True)
class _Page:
    title: str
    description: str
    file: str = "index.html"


_HOME: Final = _Page(
    "Milligan: a solitaire race", "Everyone gets the same deal. Type a name, and play."
)
_LINKED: Final = {
    "r": _Page(
        "You are invited to a solitaire race",
        "Everyone gets the same deal. Type a name and play: there is nothing to install.",
    ),
    "c": _Page(
        "Can you beat this game of solitaire?",
        "Play the same deal, against the ghosts of the best.",
    ),
    "i": _Page(
        "You are invited to a solitaire club", "Races with friends, and a new challenge every day."
    ),
    "tv": _Page("Watch a solitaire race", "Live, on the big screen.", "tv/index.html"),
}
# A chat may have put a slash after the code.
LINK: Final = re.compile(rf"/({'|'.join(_LINKED)})/[^/]+/?\Z", re.IGNORECASE | re.ASCII)


class Pages:
    def __init__(self, files: Mapping[str, File], public_url: str | None) -> None:
        self._files = files
        self._public_url = public_url
        self._public_path = f"{urlsplit(public_url or '').path}/"

    def at(self, location: Location) -> File:
        link = None if location.path == self._public_path else LINK.search(location.path)
        page = _LINKED[link[1].lower()] if link else _HOME
        folders = location.path[: link.start() if link else None].split("/")
        base = "".join(f"/{folder}" for folder in folders if folder)
        site = self._public_url or f"{location.scheme}://{location.host}{base}"
        return _with_head(self._files[page.file], page, base, site)


@lru_cache(maxsize=64)
def _with_head(file: File, page: _Page, base: str, site: str) -> File:
    preview = {
        "type": "website",
        "site_name": "Milligan",
        "title": page.title,
        "description": page.description,
        "image": f"{site}/static/pictures/preview.jpg",
        "image:width": "1200",
        "image:height": "630",
        "image:alt": "A fan of playing cards on green baize",
    }
    # Absolute paths, since a browser fetches these after the page may have changed its address.
    links = {"manifest": "manifest.webmanifest", "apple-touch-icon": "pictures/icon-192.png"}
    head = [
        *(f'<meta property="og:{key}" content="{escape(text)}">' for key, text in preview.items()),
        '<meta name="twitter:card" content="summary_large_image">',
        *(f'<link rel="{rel}" href="{escape(base)}/static/{to}">' for rel, to in links.items()),
        "</head>",
    ]
    return File(file.body.replace(b"</head>", "\n".join(head).encode(), 1), file.content_type)
