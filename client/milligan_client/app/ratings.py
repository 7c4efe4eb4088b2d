"""Ratings as plain lines, for a screen or for standard output."""

from milligan_client.app import words
from milligan_client.app.reports import table
from milligan_protocol.messages import RatingEntry, RatingHistory, Ratings
from milligan_protocol.names import labels


def title(race_format: str) -> str:
    return f"{words.format_name(race_format).capitalize()} ratings"


def ratings_table(ratings: Ratings) -> list[str]:
    label = labels({entry.id: entry.label or entry.name for entry in ratings.entries})
    rows = [
        (each.place, label[each.id], each.rating, each.races, "you" * (each.id == ratings.me.id))
        for each in ratings.entries
    ]
    return table("><>><", [("Place", "Player", "Rating", "Races", ""), *rows])


def own_standing(me: RatingEntry) -> str:
    if not me.races:
        return "You have no rated races yet. It takes two people, and a deal of the server's."
    standing = f"You are rated {me.rating} after {words.count(me.races, 'race')}"
    if me.place is None:
        return f"{standing}. A place takes five, and a recent one."
    return f"{standing}, and are {words.ordinal(me.place)}."


def rivals_table(history: RatingHistory, width: int | None = None) -> list[str]:
    label = labels({each.id: each.label or each.name for each in history.rivals})
    rows = [(label[each.id], each.wins, each.losses, each.draws) for each in history.rivals]
    return table("<>>>", [("Against", "Won", "Lost", "Tied"), *rows], width)


def course(history: RatingHistory) -> list[int]:
    """The rating before the first race that is told, and after each."""
    before = [race.rating - race.change for race in history.races[:1]]
    return [*before, *(race.rating for race in history.races)]
