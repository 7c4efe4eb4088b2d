"""Nights, talk, and keeping the score."""

import asyncio
import csv
import io
from pathlib import Path

import pytest
from msgspec.structs import replace

from milligan_client import Invitation, Refused
from milligan_client.app import audit, replays, reports
from milligan_client.app.profile import Profile
from milligan_client.ui import activities
from milligan_protocol.messages import Final, NightStanding
from milligan_protocol.racefile import write_race_file
from tests.client.test_cli import milligan, play_daily
from tests.client.test_rooms import LINE, hosted
from tests.support.servers import STOCKED
from tests.support.waiting import until


def rows_of(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


async def test_a_night_from_its_first_round_to_its_podium(server, terminal, player):
    await server.stock("1", "2", "3")
    fox, link = await hosted(terminal, server, {"countdown": 0, **STOCKED})
    zoe = await player(server, "=Zoë")
    await zoe.join(link.code)
    fox.type("e", "z")
    await fox.sees("Rounds 3", "Pause 30 seconds", "a night of 3 rounds")
    fox.type("s")
    await fox.sees("New to the game?", "round 1 of 3")
    await fox.play_by_keys(LINE[:12])
    await zoe.resign()
    fox.type("q", "y")
    await fox.sees("1st Fox 2 2", "2nd =Zoë 1 1", "Round 2 starts by itself")
    fox.type("h")
    await fox.sees("You are holding the next round")
    first_round = zoe.room.race
    fox.type("n")
    await fox.sees("New to the game?", "round 2 of 3")
    with pytest.raises(Refused, match="another race"):
        await zoe.resign(first_round)
    fox.type("e", "g")
    await fox.sees("Fox wins the night, with 3 points.", "1st Fox 3 2 1")
    fox.type("s")
    await fox.sees("Saved as")

    (path,) = await asyncio.to_thread(lambda: list(Path().glob("*.csv")))
    assert rows_of(path.read_bytes()) == [
        ["Place", "Player", "Points", "Round 1", "Round 2"],
        ["1", "Fox", "3", "2", "1"],
        ["2", "'=Zoë", "2", "1", "1"],
    ]
    assert (await milligan("table", str(link), "--csv")).stdout.encode() == path.read_bytes()
    await zoe.wait_until(lambda: isinstance(zoe.night_table, Final))


async def test_talk_stays_text_and_reactions_leave_the_board_alone(server, terminal, player):
    fox, link = await hosted(terminal, server)
    owl = await player(server, "Owl")
    await owl.join(link.code)
    await owl.say("[b]hello[/x]")
    fox.type("m")
    await fox.sees("Talk", "Owl: [b]hello[/x]")
    fox.type(*"hi q", "enter", "escape")
    await owl.wait_until(lambda: [line.text for line in owl.said] == ["[b]hello[/x]", "hi q"])
    await fox.sees("Invite a friend", "Fox: hi q")
    fox.type("s")
    await fox.sees("New to the game?")

    fox.type("6", "f3", "5")
    await fox.reaches(1)
    await fox.sees("Fox claps.")
    table = [line[:55] for line in fox.lines[1:-2]]
    await owl.say("long " * 40)
    await fox.sees("Owl: long long")
    assert [line[:55] for line in fox.lines[1:-2]] == table

    fox.type("f8")
    await fox.sees("Muted Owl.")
    await owl.say("unheard")
    await until(lambda: fox.client.said[-1].text == "unheard")
    await fox.settle()
    assert "unheard" not in fox.text
    assert Profile("Fox").saved.servers[server.http_url].muted == [owl.welcome.player]


@pytest.mark.parametrize("typed_before", [0, 1, 6])
async def test_a_sentence_never_reaches_the_table(server, terminal, player, typed_before):
    owl = await player(server, "Owl")
    link = Invitation(owl.address, (await owl.create(seed="1", countdown=0)).code)
    fox = await terminal(None, "Fox", activities.join, link)
    await fox.sees("2 players")
    keys = "mgood luck and have fun"
    fox.type(*keys[:typed_before])
    await fox.sees("Talk" if typed_before else "2 players")
    await owl.start()
    await fox.sees("The race is on!" if typed_before else "New to the game?")
    fox.type(*keys[typed_before:])
    await fox.sees("The race is on!")
    fox.type("escape")
    await fox.sees("New to the game?")
    fox.type("m")
    await fox.sees("good luck and have fun")
    assert (fox.client.board.seq, fox.client.pending) == (0, [])


async def test_the_host_keeps_order_during_a_night(server, terminal, player):
    await server.stock("1", "2")
    fox, link = await hosted(terminal, server, {"countdown": 0, "rounds": 3, **STOCKED})
    owl, elk = await player(server, "Owl"), await player(server, "Elk")
    for guest in (owl, elk):
        await guest.join(link.code)
    fox.type("s")
    await fox.sees("New to the game?")
    fox.type("e", "y")
    await fox.sees("Round 2 starts by itself", "p people")
    fox.type("p")
    await fox.sees("People", "3 players", "Owl", "Elk")
    fox.type("c", "down", "x")
    await fox.sees("Remove Owl from the room?")
    assert fox.app.clipboard == f"milligan join {link}"
    fox.type("y")
    await fox.sees("2 players", "1 removed")
    fox.type("down", "h", "y")
    await elk.wait_until(lambda: elk.room.host == elk.welcome.player)
    await owl.wait_until(lambda: owl.room is None)


async def test_a_leaderboard_is_saved_and_printed_as_the_server_writes_it(server, player, terminal):
    await play_daily(await player(server, "Zoë"))
    fox = await terminal(server, "Fox", activities.leaderboard)
    await fox.sees("Zoë")
    fox.type("s")
    await fox.sees("Saved as")
    (path,) = await asyncio.to_thread(lambda: list(Path().glob("milligan-*.csv")))
    assert rows_of(path.read_bytes())[1][:2] == ["1", "Zoë"]
    printed = await milligan("leaderboard", "--csv", "--profile", "Fox")
    assert printed.stdout.encode() == path.read_bytes()


def test_equal_points_that_are_placed_apart_show_why():
    def table(*rows):
        fields = {"name": "", "kind": "human", "points": 3, "rounds": []}
        standings = [NightStanding(id=n, label=n, place=p, firsts=f, **fields) for n, p, f in rows]
        return [" ".join(line.split()) for line in reports.night(Final(0, standings)).lines()]

    parted = table(("Fox", 1, 1), ("Owl", 2, 0))
    assert parted == ["Place Player Points Firsts", "1st Fox 3 1", "2nd Owl 3 0"]
    assert table(("Fox", 1, 1), ("Owl", 1, 1))[0] == "Place Player Points"


def test_results_less_than_a_second_apart_show_the_difference():
    results = [(104, 61_950), (104, 62_200), (104, 70_000), (90, 70_100), (90, 70_100)]
    clocks = [clock.strip() for clock in reports.times(results)]
    assert clocks == ["1:01.950", "1:02.200", "1:10", "1:10", "1:10"]


async def test_a_replay_warns_of_a_file_that_contradicts_itself(server, player, terminal, tmp_path):
    fox = await player(server, "Fox")
    await fox.create(seed="1", countdown=0)
    await fox.start()
    await fox.wait_for_board()
    await asyncio.gather(*map(fox.move, LINE[:12]))
    await fox.resign()
    race = replays.parse_race((await fox.record((await fox.wait_for_result()).race)).encode())

    def faults(file):
        return list(audit.contradictions(file, replays.runs_of(file)))

    assert not faults(race)
    assert faults(replace(race, commitment="0" * 64))
    for change in ({"ms": 99_999}, {"place": 2}, {"status": "won"}, {"score": 104}):
        forged = replace(race, players=[replace(race.players[0], **change)])
        assert faults(forged), change
    (tmp_path / "forged.json").write_bytes(write_race_file(forged))
    viewer = await terminal(None, "Owl", activities.replay, tmp_path / "forged.json")
    await viewer.sees("this file contradicts itself. Fox has a score of 104")
