"""Each member's deadlines, as a calendar that their own calendar program subscribes to."""

import asyncio
import hmac
import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.clubs import windows, wording
from milligan_server.features.clubs.members import Members
from milligan_server.features.clubs.model import Membership, Scene
from milligan_server.features.clubs.referee import Referee
from milligan_server.live.feature import File
from milligan_server.live.session import Session
from milligan_server.room.refusal import Refusal

FOLDER: Final = "calendar"

_NAME: Final = re.compile(r"([0-9a-f]{24})-([0-9a-f]{32})\.ics")
_REFRESH: Final = timedelta(hours=1)
_MOST_ENTRIES: Final = 500


class Calendars:
    def __init__(self, referee: Referee, members: Members, address: str) -> None:
        self._referee = referee
        self._members = members
        self._address = address

    async def link(self, session: Session, request: requests.GetCalendar) -> None:
        def edit(old: Membership) -> Membership:
            if old == Membership():
                raise Refusal(ErrorCode.FORBIDDEN, "A calendar is for the members of a club.")
            return (
                old
                if old.calendar and not request.renew
                else replace(old, calendar=secrets.token_hex(16))
            )

        me = session.me.player
        secret = (await self._referee.stored.change_membership(me, edit)).calendar
        session.answer(request, messages.Calendar(f"{FOLDER}/{me}-{secret}.ics"))

    async def file(self, name: str) -> File | None:
        if (found := _NAME.fullmatch(name)) is None:
            return None
        player, secret = found.groups()
        stored = (await self._referee.stored.membership(player)).calendar
        if (
            not hmac.compare_digest(stored, secret)
            or (await self._referee.profiles.get(player)).banned
        ):
            return None
        scenes = await self._members.scenes_of(player)
        named = await self._referee.profiles.named(p for each in scenes for p in each.contest.seeds)
        body = await asyncio.to_thread(self._write, player, scenes, named)
        return File(body, "text/calendar; charset=utf-8")

    def _write(self, player: str, scenes: list[Scene], named: wording.Named) -> bytes:
        import icalendar  # It takes a fifth of a second, which most servers need never spend.

        calendar = icalendar.Calendar()
        for field, value in (
            ("prodid", "-//Milligan//Clubs//EN"),
            ("version", "2.0"),
            ("name", "Milligan"),
            ("x-wr-calname", "Milligan"),
        ):
            calendar.add(field, value)
        calendar.add("refresh-interval", _REFRESH, parameters={"value": "DURATION"})
        deadlines = [
            (scene, event)
            for scene in scenes
            for event in scene.contest.events
            if not event.over and player in scene.missing(event)
        ]
        for scene, event in sorted(deadlines, key=lambda each: each[1].closes_at)[:_MOST_ENTRIES]:
            contest, rival = scene.contest, wording.rival_in(event, player)
            summary = f"{contest.name}: {wording.title(contest, event)} closes"
            against = f" You play {named[rival][1]}." if rival else ""
            link = f"{self._address}/#contest/{contest.id}"
            entry, alarm = icalendar.Event(), icalendar.Alarm()
            entry.add("uid", f"{contest.id}-{event.number}@milligan")
            entry.add("dtstamp", _moment(scene.now))
            entry.add("dtstart", _moment(event.closes_at))
            entry.add(
                "dtend", _moment(event.closes_at) + timedelta(seconds=contest.rules.time_limit)
            )
            entry.add("summary", summary)
            entry.add("description", f"{scene.club.name}.{against}\n{link}")
            entry.add("url", link)
            entry.add("transp", "TRANSPARENT")
            alarm.add("action", "DISPLAY")
            alarm.add("description", summary)
            alarm.add("trigger", _moment(windows.last_call_at(event)) - _moment(event.closes_at))
            entry.add_component(alarm)
            calendar.add_component(entry)
        return bytes(calendar.to_ical())


def _moment(instant: int) -> datetime:
    return datetime.fromtimestamp(instant // 1000, UTC)
