"""The address by which a browser asked for something, which a proxy may have changed."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from websockets.datastructures import Headers


@dataclass(frozen=True, slots=True)
class Location:
    scheme: str
    host: str
    """With its port, if the browser named one."""
    path: str
    """Percent-encoded, so it is safe in a header."""


def locate(path: str, headers: Headers, public_url: str | None) -> Location:
    """The sender can forge all of this, so it may shape only the answer to that sender."""
    host = "".join(headers.get_all("Host")[:1]).lower()
    forwarded = "".join(headers.get_all("X-Forwarded-Proto")[:1])
    scheme = "https" if forwarded.lower().startswith("https") else "http"
    public = urlsplit(public_url or "")
    if public_url and host == public.netloc.lower():
        scheme = public.scheme
        if not path.startswith(f"{_encoded(public.path)}/"):  # The proxy has cut the prefix off.
            path = public.path + path
    return Location(scheme, host, _encoded(path))


def _encoded(path: str) -> str:
    return quote(path, safe="/%!$&'()*+,=:@")
