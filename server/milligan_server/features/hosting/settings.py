"""From the fields of `create` and `configure` to a room's settings."""

from typing import Final

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import Grade
from milligan_server.room.formats import Course
from milligan_server.room.model import Settings

_Request = requests.Create | requests.Configure

_WORDS_FOR_NONE: Final = ("any", "none")  # A nil field is an absent one, so it cannot clear.


def course_asked(request: _Request, otherwise: Course) -> Course:
    return Course.nearest(
        request.variant or otherwise.variant,
        request.format or otherwise.format,
        request.length or otherwise.length,
    )


def amended(settings: Settings, request: _Request) -> Settings:
    given = {
        name: None if value in _WORDS_FOR_NONE else value
        for name in Settings.__struct_fields__
        if (value := getattr(request, name)) is not None
    }
    if grade := given.get("grade"):
        given["grade"] = Grade(grade)
    return replace(settings, **given)


def carried_over(settings: Settings, old: Course, new: Course) -> Settings:
    """What the host chose stays. What was only the old course's default becomes the new one's."""
    was, now = Settings.standard(old), Settings.standard(new)
    defaults = {
        name: getattr(now, name)
        for name in ("time_limit", "grace")
        if getattr(settings, name) == getattr(was, name)
    }
    return replace(settings, **defaults)
