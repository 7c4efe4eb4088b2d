"""A chat or other service that takes posts. Its URL is a secret, and appears in no message."""

import asyncio
import logging
from functools import partial
from hashlib import sha256


class Destination:
    """Raises `ImportError` without the `announce` extra, and `ValueError` for a wrong URL."""

    def __init__(self, url: str, purpose: str = "--announce") -> None:
        import apprise

        for library in ("apprise", "urllib3"):  # Even their warnings can quote the URL.
            logging.getLogger(library).propagate = False
            logging.getLogger(library).handlers = [logging.NullHandler()]
        # A sender serves for one post: it would give every post to Matrix the same transaction id,
        # and the homeserver would drop all but the first.
        self._new_sender = partial(apprise.Apprise, url)
        if not self._new_sender():
            raise ValueError
        self.id = sha256(url.encode()).hexdigest()[:16]
        self.name = f"the {url.partition('://')[0]}:// address of {purpose}"

    async def send(self, title: str, body: str) -> bool:
        sent = await asyncio.to_thread(self._new_sender().notify, body, title, body_format="text")
        return bool(sent)
