"""QR codes for the page, which loads no library of its own."""

import segno

from milligan_protocol import messages, requests
from milligan_server.live.feature import Feature
from milligan_server.live.routing import repeatable
from milligan_server.live.session import Session

__all__ = ["feature"]


def feature() -> Feature:
    return Feature(offers=["qr"], routes=[repeatable(requests.GetQr, _qr, cost=20)])


async def _qr(session: Session, request: requests.GetQr) -> None:
    # Any mask scans, and trying all eight would hold the event loop three times as long.
    code = segno.make(request.text, micro=False, mask=2)
    session.answer(request, messages.Qr(["".join(map(str, row)) for row in code.matrix]))
