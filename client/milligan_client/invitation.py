"""Finding a room, a challenge, a club or a secret code in whatever a person pastes."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Final, Self
from urllib.parse import unquote

from milligan_client.address import Address
from milligan_client.errors import BadAddress
from milligan_protocol.text import bare_code, normalise_code

_LONGEST_PASTE: Final = 4000
_RACE_ID: Final = re.compile(r"[0-9a-f]{34}", re.IGNORECASE)
_LINK: Final = re.compile(
    r"""
    (?P<server>
        (?: (?:https?|wss?)://
          | (?<![^\W_]) (?<![/@.:-])    # With no scheme, it starts a word,
          | (?<=:) (?=[\w-]+\.[\w.-]+)  # or is a domain straight after a colon.
        )
        (?: \[[0-9a-f:.]+\] | [^\W_][\w.-]* ) (?: :[0-9]+ )?
        (?: /[^\s/?#<>\[\]|"]+ )*
    )
    (?: /+ (?P<kind>[rci]|tv) /
      | /* (?: \?[^\s#/]* )? \# (?P<fragment> (?:link|token|club)= | (?:club|contest)/ )
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A race id or a room code. Anything but a Latin letter or a digit may touch it.
_NAME: Final = re.compile(
    rf"(?<![0-9a-z])(?:{_RACE_ID.pattern}|[0-9a-z]{{3}}[^\s0-9a-z]?[0-9a-z]{{3}})(?![0-9a-z])",
    re.IGNORECASE,
)
_INVITE: Final = re.compile(r"[0-9a-z]{4}(?:-?[0-9a-z]{4}){3}(?![0-9a-z])", re.IGNORECASE)
_DEVICE_CODE: Final = re.compile(r"[0-9a-z]{4}-?[0-9a-z]{4}(?![0-9a-z])", re.IGNORECASE)
_TOKEN: Final = re.compile(r"[0-9a-f]{64}(?![0-9a-z])", re.IGNORECASE)
_CLUB_INVITE: Final = re.compile(r"[0-9a-f]{36}(?![0-9a-z])", re.IGNORECASE)
_PAGE_ID: Final = re.compile(r"[0-9a-f]{16}(?:-[0-9a-f]{16})?(?![0-9a-z])", re.IGNORECASE)
_UP_TO_AN_INVITE: Final = re.compile(r"[^\s#<>\[\]|]*#invite=", re.IGNORECASE)
_PUNCTUATION_AROUND: Final = re.compile(r"^[\W_]+|(?<=[^\W_])[\W_]+$")


@dataclass(frozen=True)
class Invitation:
    """A room's `code` or a challenge's `race`, and the `server` if the text named one.

    `invite` makes a player a member, and comes alone or with a room. `link` is a device's code,
    and `token` is what a browser's recovery link holds. `club_invite` leads into a club, and
    `club` and `contest` are the ids in links to their pages.
    """

    server: Address | None
    code: str | None = None
    race: str | None = None
    invite: str | None = field(default=None, repr=False)
    link: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    club_invite: str | None = field(default=None, repr=False)
    club: str | None = None
    contest: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Find any code or link that a server gives out, whatever text is around it."""
        if len(text) > _LONGEST_PASTE:
            raise BadAddress("That is too long to be an invitation; paste just the link.")
        text = _plain(text).rpartition("milligan join ")[2]
        # Mail filters and social sites wrap a link, escaped, in one of their own.
        links = list(_LINK.finditer(text)) or list(_LINK.finditer(unquote(text)))
        if not links and "/" in text.strip().rstrip("/"):
            raise BadAddress("An invitation link ends in /r/ and a room code, as in /r/K7MQ4X.")
        found = set(cls._in_links(links) if links else cls._in_words(text))
        # A link's label often leaves out the fragment.
        found -= {replace(each, invite=None) for each in found if each.invite}
        if len(found) > 1:
            raise BadAddress("That holds more than one invitation; give just one.")
        if found:
            return found.pop()
        if links and links[0]["kind"] in ("c", "C"):
            raise BadAddress("That challenge link is cut short or mistyped.")
        cause = "That link names no room. " if links else ""
        raise BadAddress(f"{cause}A room code is six letters and digits, as in K7M-Q4X.")

    @classmethod
    def _in_links(cls, links: list[re.Match[str]]) -> Iterator[Self]:
        for link in links:
            rest = _plain(unquote(link.string[link.end() :]))
            server, kind = Address.parse(link["server"]), (link["kind"] or "").lower()
            part = (link["fragment"] or "").lower()
            if part == "club=":
                yield cls(server, club_invite=_secret(_CLUB_INVITE, rest).lower())
            elif part == "club/":
                yield cls(server, club=_found(_PAGE_ID, rest).lower())
            elif part == "contest/":
                yield cls(server, contest=_found(_PAGE_ID, rest).lower())
            elif part == "token=":
                yield cls(server, token=_secret(_TOKEN, rest).lower())
            elif not kind:
                yield cls(server, link=_secret(_DEVICE_CODE, rest))
            elif kind == "i":
                yield cls(server, invite=_secret(_INVITE, rest))
            elif invitation := cls._named(name[0] if (name := _NAME.match(rest)) else rest, server):
                if fragment := _UP_TO_AN_INVITE.match(rest):
                    invite = _secret(_INVITE, rest[fragment.end() :])
                    invitation = replace(invitation, invite=invite)
                if invitation.race or kind != "c":
                    yield invitation

    @classmethod
    def _in_words(cls, text: str) -> Iterator[Self]:
        if whole := cls._named(text) or cls._secret_alone(text):
            yield whole
            return
        for name in _NAME.findall(text):
            # Many a word is a possible code too, so among words a code must look like one.
            if (name.isupper() or re.search("[0-9]", name)) and (invitation := cls._named(name)):
                yield invitation

    @classmethod
    def _named(cls, name: str, server: Address | None = None) -> Self | None:
        name = _PUNCTUATION_AROUND.sub("", name)
        if _RACE_ID.fullmatch(name):
            return cls(server, race=name.lower())
        with suppress(ValueError):
            return cls(server, code=normalise_code(name))
        return None

    @classmethod
    def _secret_alone(cls, text: str) -> Self | None:
        """A device's code, a club's or a server's, told apart by their lengths."""
        text = _PUNCTUATION_AROUND.sub("", text)
        if any(len(bare_code(word)) % 4 for word in text.split()):  # Words, not a code's groups.
            return None
        code = bare_code(text)
        if _DEVICE_CODE.fullmatch(code):
            return cls(None, link=code)
        if _CLUB_INVITE.fullmatch(code):
            return cls(None, club_invite=code.lower())
        return cls(None, invite=code) if _INVITE.fullmatch(code) else None

    def __str__(self) -> str:
        if self.server is None:
            return self.code or self.race or self.link or self.invite or self.club_invite or ""
        fragments = {"link=": self.link, "token=": self.token, "club=": self.club_invite}
        for name, value in (fragments | {"club/": self.club, "contest/": self.contest}).items():
            if value:
                return f"{self.server}/#{name}{value}"
        if not (self.code or self.race):
            return f"{self.server}/i/{self.invite}"
        path = f"r/{self.code}" if self.code else f"c/{self.race}"
        return (
            f"{self.server}/{path}#invite={self.invite}" if self.invite else f"{self.server}/{path}"
        )


def invite_in(text: str) -> str:
    """An invitation to be a member, given as its link or as the code alone."""
    with suppress(BadAddress):
        if invite := Invitation.parse(text).invite:
            return invite
    raise BadAddress("An invitation is a link that ends in /i/ and 16 letters and digits.")


def device_link_in(text: str) -> Invitation:
    """A device's code, given as its link or alone."""
    with suppress(BadAddress):
        if (found := Invitation.parse(text)).link:
            return found
    raise BadAddress("A link code is eight letters and digits, as in K7MQ-4XW2.")


def server_in(text: str) -> Address:
    """The server that an address means, or that an invitation leads to."""
    with suppress(BadAddress):
        if server := Invitation.parse(text).server:
            return server
    return Address.parse(text)


def _secret(shape: re.Pattern[str], text: str) -> str:
    return bare_code(_found(shape, text))


def _found(shape: re.Pattern[str], text: str) -> str:
    if code := shape.match(text):
        return code[0]
    raise BadAddress("The code at the end of that link is cut short or mistyped.")


def _plain(text: str) -> str:
    """Without full-width forms, or the invisible marks that chat programs put in and around."""
    text = unicodedata.normalize("NFKC", text)
    return "".join(character for character in text if unicodedata.category(character) != "Cf")
