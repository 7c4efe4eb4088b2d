"""A chat or other service that takes posts. Its URL is a secret, and appears in no message."""

import asyncio
import logging
from hashlib import sha256


class Destination:
    """Raises `ImportError` without the `announce` extra, and `ValueError` for a wrong URL."""

    def __init__(self, url: str) -> None:
        import apprise

        for library in ("apprise", "urllib3"):  # Even their warnings can quote the URL.
            logging.getLogger(library).propagate = False
            logging.getLogger(library).handlers = [logging.NullHandler()]
        self._sender = apprise.Apprise()
        if not self._sender.add(url):
            raise ValueError
        self.id = sha256(url.encode()).hexdigest()[:16]
        self.name = f"the {url.partition('://')[0]}:// address of --announce"

    async def send(self, title: str, body: str) -> bool:
        sent = await asyncio.to_thread(self._sender.notify, body, title, body_format="text")
        return bool(sent)
