"""How the formats of race differ: where a run starts, what wins, and how long it is given."""

from dataclasses import dataclass
from typing import Final, NamedTuple

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.vocabulary import Length, RaceFormat, Variant


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    time_limits: dict[Length, int]
    """For each length that it has."""
    grace: int | None = None
    has_opening: bool = False
    """Whether its deals come with an opening, which empties the stock."""
    goal: int = CARDS_IN_PLAY
    """The count of cards up that wins."""


FORMATS: Final = {
    RaceFormat.CLASSIC: Format(time_limits={Length.STANDARD: 1800}),
    RaceFormat.SPRINT: Format(
        time_limits={Length.STANDARD: 600, Length.SHORT: 300}, grace=90, has_opening=True
    ),
}


class Course(NamedTuple):
    """What is raced. Each has its own deals, figures and tables."""

    variant: Variant
    format: RaceFormat = RaceFormat.CLASSIC
    length: Length = Length.STANDARD

    @classmethod
    def nearest(cls, variant: Variant, race_format: RaceFormat, length: Length) -> "Course":
        """A format ignores a length that it does not have."""
        has_it = length in FORMATS[race_format].time_limits
        return cls(variant, race_format, length if has_it else Length.STANDARD)

    @classmethod
    def named(cls, name: str) -> "Course":
        if name not in _BY_NAME:
            raise ValueError(f"{name[:40]!r} is no game that this version knows")
        return _BY_NAME[name]

    @property
    def name(self) -> str:
        """As stored: `millie`, or `millie.sprint.short`."""
        return self.variant.value if self.format is RaceFormat.CLASSIC else ".".join(self)

    @property
    def title(self) -> str:
        """Of its variant."""
        return self.variant.replace("-", " ").title()

    @property
    def rules(self) -> Format:
        return FORMATS[self.format]

    @property
    def time_limit(self) -> int:
        return self.rules.time_limits[self.length]


COURSES: Final = tuple(
    Course(variant, race_format, length)
    for race_format, rules in FORMATS.items()
    for length in rules.time_limits
    for variant in Variant
)
_BY_NAME: Final = {course.name: course for course in COURSES}
