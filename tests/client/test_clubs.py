"""Clubs, leagues and cups, as an organiser and a member meet them."""

import json

import pytest

from milligan_client import BadAddress, Invitation, MilliganError
from milligan_client.app import typed, words
from milligan_client.ui import activities
from milligan_client.ui.menu import menu
from tests.client.test_cli import milligan
from tests.support.waiting import until

CODE = "0123456789abcdef" * 2 + "0a1b"


async def walk(player, *steps):
    for keys, *phrases in steps:
        player.type(*keys)
        await player.sees(*phrases)


async def club_of(server, player):
    ann = await player(server, "Ann")
    club = await ann.new_club("Owls")
    return ann, club, Invitation(ann.address, club_invite=club.invite)


async def test_an_organiser_runs_a_league_from_the_screen(server, terminal, player):
    ann = await terminal(server, "Ann", activities.clubs)
    await ann.sees("You are in none")
    await walk(ann, ("n", "called?"), ([*"Owls", "enter"], "#club="), ("c", "Copied"))
    bob, link = await player(server, "Bob"), ann.app.clipboard
    club = await bob.join_club(link)
    await walk(
        ann,
        ("nl", "Start the league", "1 week"),
        ("e", "How often?"),
        ([*"2x", "enter"], "such as 7d"),
        (["ctrl+u", *"90m", "enter"], "90 minutes"),
        ("f", "short sprint"),
        ("s", "Round 1 closes", "0 of 2 have"),
        ("c", "Copied"),
    )
    league = await bob.contest((await bob.club(club.id)).contests[0].id)
    first = league.events[0]
    assert first.closes_at - first.opens_at == 5_400_000
    assert "Ann, Bob" in ann.app.clipboard
    assert Invitation.parse(ann.app.clipboard).contest == league.id

    await bob.attempt(first.id)
    await bob.resign()
    await walk(
        ann,
        ("t", "Opens"),
        (["enter"], "1st Bob"),
        (["up", "x", "y"], "void", "x count"),
        ("e", "How much longer"),
        ([*"1h", "enter"], "x count"),
    )

    async def is_extended():
        return (await bob.event_table(first.id)).event.closes_at == first.closes_at + 3_600_000

    await until(is_extended)
    await walk(ann, ("q", "Opens"), ("ey", "It is over"), ("ny", "League, season 2"))
    await walk(
        ann, ("q", "m members", "season 2"), ("m", "Role"), (["down", "a", "y"], "Bob organiser")
    )
    await walk(ann, ("xy", "1 member"), ("iy", "1 member"))
    await until(lambda: link not in ann.text)
    with pytest.raises(MilliganError):
        await bob.join_club(link)


async def test_a_member_joins_by_the_link_and_finds_the_tie_on_the_menu(server, terminal, player):
    ann, club, link = await club_of(server, player)
    joining = await terminal(None, "Bob", activities.join, link)
    await joining.sees("Owls", "2 members")
    await walk(joining, ("kc", "Subscribe to it", server.http_url))
    cup = await ann.new_cup(club.id, "Spring cup", 3600, length="short")

    bob = await terminal(server, "Bob", menu)
    await bob.sees(
        "1 Spring cup", f"you play Ann, by {words.when(cup.events[0].closes_at, ann.now)}"
    )
    await walk(
        bob,
        (["enter"], "starts at once"),
        ("y", "First to 104", "Spring cup: Final"),
        ("qy", "Your attempt:", "Ann yet to play"),
        ("q", "Final 1 Ann 2 Bob"),
        ("q", "Learn to play"),
    )
    await until(lambda: "Spring cup" not in bob.text)


async def test_a_club_s_night_is_listed_there_and_in_the_record(server, terminal, player):
    _, _, link = await club_of(server, player)
    bob = await terminal(None, "Bob", activities.join, link)
    await bob.sees("2 members")
    await walk(bob, ("nh", "a night of 5 rounds"))
    await bob.client.configure(rounds=1, countdown=0)
    await walk(bob, ("s", "First to 104"), ("qy", "wins the night"), ("qy", "night over"))
    await walk(bob, (["enter"], "The final table, after 1 round", "1st Bob"))
    record = await terminal(server, "Bob", activities.stats)
    await record.sees("1 round night 1 of 1")
    await walk(record, (["enter"], "The final table"))


async def test_the_commands_start_contests_and_print_them(server, player):
    ann, _, _ = await club_of(server, player)
    founded = await milligan("club", "Chess", "Club", "--new", "--json", "--server", server.url)
    await ann.join_club(json.loads(founded.stdout)["invite"])
    more = ("--short", "--time-zone", "Asia/Tokyo")
    league = await milligan("league", "--new", "--rounds", "2", "--every", "1d", "--json", *more)
    league = json.loads(league.stdout)
    assert (league["time_zone"], len(league["events"])) == ("Asia/Tokyo", 2)
    assert (await milligan("league", "--csv")).stdout.count("\n") == 3
    assert "2 Ann" in (await milligan("cup", "--new", "--short", "--window", "90m")).stdout
    assert "no club called 'owls'" in (await milligan("club", "owls")).stderr


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("7d", 604_800), ("90m", 5400), ("3600", 3600), (" 1H30m", 5400), ("1.5 days", 129_600)],
)
def test_durations_are_read_as_people_type_them(text, seconds):
    assert typed.duration(text) == seconds


@pytest.mark.parametrize("text", ["", "d", "-1d", "1 month", "1h30", "1,5h", "4", "367d", "9" * 99])
def test_a_duration_that_is_unclear_or_out_of_range_is_refused(text):
    with pytest.raises(MilliganError, match="length of time"):
        typed.duration(text)


def test_a_club_s_link_is_found_among_words_and_refused_if_cut():
    link = f"https://example.org/cards/#club={CODE}"
    assert str(Invitation.parse(f"Join us (<{link.replace(CODE, CODE.upper())}>).")) == link
    assert Invitation.parse(CODE).club_invite == CODE
    with pytest.raises(BadAddress, match="cut short"):
        Invitation.parse(link[:-1])
