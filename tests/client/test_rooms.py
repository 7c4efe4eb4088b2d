"""An evening in a room, as its players see it."""

import asyncio

import pytest
from rich.cells import cell_len
from textual import events

from milligan_client import Invitation
from milligan_client.ui import activities
from milligan_client.ui.menu import menu
from tests.support.data import winning_line
from tests.support.waiting import until

LINE = winning_line("miss-milligan", "1")
AT_ONCE = {"seed": "1", "countdown": 0}


async def hosted(terminal, server, settings=AT_ONCE, name="Fox"):
    host = await terminal(server, name, activities.host, settings, auto=False)
    await host.sees("Invite a friend")
    (line,) = (line for line in host.lines if "milligan join" in line)
    return host, Invitation.parse(line)


async def test_three_players_race_and_then_race_again(server, terminal):
    fox, link = await hosted(terminal, server, {"seed": "1"})
    owl = await terminal(None, "Owl", activities.join, link, auto=False)
    await owl.sees("r ready")
    elk = await terminal(None, "Elk", activities.join, link, auto=False)
    await elk.sees("r ready")
    owl.type("r")
    await fox.sees("3 players", "Owl ready ✓", "Elk not ready")

    fox.type("s")
    await elk.sees("The race starts in")
    await server.advance(5)
    for racer in (fox, owl, elk):
        await racer.sees("New to the game?")
    await owl.play_by_keys(LINE[:40])
    await fox.sees("1 Owl")
    await fox.play_by_keys(LINE[:10])
    for racer in (elk, fox):
        racer.type("q", "y")
        await racer.sees("Your run is over")
    elk.type("tab")
    await elk.sees("Watching Owl")
    await owl.play_by_keys(LINE[40:45])
    await until(lambda: elk.client.rival and elk.client.rival.columns == owl.client.board.columns)
    owl.type("q", "y")

    await owl.sees("You take the race")
    await elk.sees("Owl takes the race", "1st Owl", "2nd Fox", "3rd Elk", "Waiting for Fox")
    await fox.sees("n rematch")
    fox.type("n")
    await owl.sees("race 2", "Owl not ready 3", "Elk not ready 1")
    await fox.sees("s start")
    fox.type("s")
    await owl.sees("The race starts in")
    await server.advance(5)
    await owl.sees("New to the game?")
    owl.type("d")
    await owl.reaches(1)


async def test_the_host_changes_settings_seats_a_bot_and_removes_a_player(server, terminal):
    fox, link = await hosted(terminal, server)
    owl = await terminal(None, "Owl", activities.join, link)
    await fox.sees("2 players")
    fox.type("t", "t", "u", "b", "1")
    await owl.sees("Time limit 10 minutes", "Undo off", "Beginner bot")

    fox.type("down", "x")
    await fox.sees("Remove Owl from the room?")
    fox.type("y")
    await owl.sees("The host removed you. Only they can let you back in.")
    assert not owl.app.user.seats()


async def test_a_late_arrival_watches_and_the_host_can_end_the_race(server, terminal):
    fox, link = await hosted(terminal, server)
    fox.type("s")
    await fox.sees("New to the game?")
    owl = await terminal(None, "Owl", activities.join, link)
    bat = await terminal(None, "Bat", activities.watch, link)
    await owl.sees("Watching Fox. You are in the next race.", "9♠")
    await bat.sees("without a seat", "Fox")
    assert "9♠" not in bat.text

    fox.type("e", "y")
    await bat.sees("1st Fox")


async def test_an_idle_racer_is_warned(server, terminal, player):
    fox, link = await hosted(terminal, server)
    owl = await player(server, "Owl")
    await owl.join(link.code)
    fox.type("s")
    await owl.wait_for_board()
    await owl.resign()
    await server.advance(180)
    await fox.sees("Others are waiting: move within")


async def test_names_are_only_text_and_keep_the_layout(server, terminal, player):
    fox, link = await hosted(terminal, server, name="[/x]")
    names = ["[@click=quit]", "猫" * 24, "👩\u200d👩\u200d👧 e\u0301\u200d", "[/x]"]
    for name in names:
        await (await player(server, name)).join(link.code)
    await fox.sees("5 players", "[@click=quit]", "[/x]")
    for keys, phrase in (([], "Invite"), (["s"], "Cards up"), (["e", "y"], "Checked")):
        fox.type(*keys)
        await fox.sees(phrase, "猫猫")
        assert {cell_len(line) for line in fox.lines} == {80}
    await fox.click("[@click=quit]")
    await fox.settle()
    assert fox.app.return_code is None


async def test_a_second_window_takes_the_seat_and_the_first_can_take_it_back(server, terminal):
    first, link = await hosted(terminal, server)
    first.type("s")
    await first.sees("New to the game?")
    second = await terminal(server, "Fox", activities.join, link)
    await first.sees("from another window")
    first.type("j")
    await second.sees("from another window")
    await first.sees("New to the game?")


async def test_a_race_left_open_is_offered_again(server, terminal):
    first, _ = await hosted(terminal, server)
    first.type("s")
    await first.sees("New to the game?")
    await first.play_by_keys(LINE[:5])
    board = first.client.board
    first.type("ctrl+c")
    await first.exits()

    again = await terminal(None, "Fox", menu)
    await again.sees("r Resume Miss Milligan, room")
    again.type("enter")
    await again.sees("Cards up")
    assert again.client.board == board


async def test_first_use_asks_for_a_name_and_renaming_keeps_the_identity(server, terminal):
    fox = await terminal(server, "Fox", menu, named=False)
    await fox.sees("What name")
    fox.type(*"x" * 25, "enter")
    await fox.sees("A name must be 1 to 24 characters long.")
    fox.type("ctrl+u", *"Vixen", "enter")
    await fox.sees("Milligan · Vixen")
    fox.type("s")
    await fox.sees("no games here yet")
    (before,) = fox.app.user.profile.saved.servers.values()

    for keys, phrase in (
        (["q"], "Options"),
        (["o"], "These are remembered"),
        (["n"], "What name"),
        ([*"Tod", "enter"], "You are now Tod."),
        (["q"], "Options"),
        (["s"], "Stats · Tod"),
    ):
        fox.type(*keys)
        await fox.sees(phrase)
    assert list(fox.app.user.profile.saved.servers.values()) == [before]


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ([], "Fox"),
        ([*"Owk", "backspace", "l"], "Owl"),
        (["left", "left", "delete", "i", "end", *" £™"], "Fix £™"),
        ([*"猫 cat", "ctrl+w", "home", "q"], "q猫"),
        ([*"gg 🇫🇷🇫🇷", "backspace"], "gg 🇫🇷"),
        ([*"a👩\u200d👧e\u0301", "left", "left", "delete", "right", "b"], "aéb"),
    ],
)
async def test_keys_that_arrive_together_edit_a_line_in_order(terminal, keys, name):
    fox = await terminal(None, "Fox", activities.ask_name)
    await fox.sees("What name", "» Fox")
    fox.type(*keys, "enter")
    await fox.exits()
    assert fox.app.user.name == name


async def test_pasted_tabs_and_line_breaks_part_words(terminal):
    fox = await terminal(None, "Fox", activities.ask_name)
    await fox.sees("What name")
    fox.app.post_message(events.Paste("a\tb\r\nc\u2028d\u200e\n"))
    fox.type("enter")
    await fox.exits()
    assert fox.app.user.name == "a b c d"


async def test_the_menu_s_box_takes_a_device_s_code_and_a_recovery_link(server, terminal, player):
    owl, elk = await player(server, "Owl"), await player(server, "Elk")
    await elk.link()  # Only then does the server keep a name.
    fox = await terminal(server, "Fox", menu)
    for key, code, player_meant in (
        ("j", (await owl.link()).code.lower(), owl),
        ("w", f"{server.http_url}/#token={elk.welcome.token}", elk),
    ):
        await fox.sees("Join a race")
        fox.type(key)
        await fox.sees("Paste the link")
        fox.type(*code, "enter")
        await fox.sees(f"You are now {player_meant.welcome.name}")
    assert fox.app.user.known.token == elk.welcome.token


async def test_a_watcher_is_told_so_and_can_take_a_seat(server, terminal):
    fox, link = await hosted(terminal, server)
    bat = await terminal(None, "Bat", activities.watch, link)
    await bat.sees("You are watching, without a seat.", "j take a seat")
    bat.type("j")
    await fox.sees("Bat not ready")
    await bat.sees("r ready")
    await until(bat.app.user.unfinished_seat)


async def test_a_pasted_line_longer_than_its_field_joins_the_room(server, terminal):
    _, link = await hosted(terminal, server)
    owl = await terminal(None, "Owl", menu)
    await owl.sees("Join a race")
    owl.type("j")
    await owl.sees("Paste the link")
    owl.app.post_message(events.Paste(f"{'Come and play! ' * 5}milligan join {link}\r\n"))
    await owl.sees(str(link))
    owl.type("enter")
    await owl.sees("2 players")


async def test_a_password_is_asked_for_once(start_server, terminal):
    server = await start_server(password="sesame")
    fox = await terminal(server, "Fox", activities.stats)
    await fox.sees("needs a password")
    fox.type(*"oops", "enter")
    await fox.sees("did not take that password")
    fox.type(*"sesame")
    await fox.sees("» ******")
    fox.type("enter")
    await fox.sees("no games here yet")

    again = await terminal(server, "Fox", activities.stats)
    await again.sees("no games here yet")


async def test_an_unknown_room_is_told_in_the_menu(server, terminal):
    fox = await terminal(server, "Fox", menu)
    await fox.sees("Join a race")
    fox.type("j")
    await fox.sees("Paste the link")
    fox.type(*"k7m-q4x", "enter")
    await fox.sees("Join a race", "no room")


async def test_in_a_full_room_every_screen_shows_me(server, terminal, player):
    host = await player(server, "Host")
    link = Invitation(host.address, (await host.create(**AT_ONCE)).code)
    rivals = [await player(server, f"Rival {number}") for number in range(62)]
    for rival in rivals:
        await rival.join(link.code)
    fox = await terminal(None, "Fox", activities.join, link)
    await fox.sees("64 players", "Fox not ready")
    await host.start()
    for rival in rivals[:20]:
        await rival.wait_for_board()
        await asyncio.gather(*map(rival.move, LINE[:10]))
    await fox.sees("1 Rival 0", "Fox you", "and 55 more")
    await host.end()
    await fox.sees("1st Rival 0", "21st Fox", "64 in all")


async def test_quitting_from_a_result_leaves_no_game_to_finish(server, terminal):
    fox, _ = await hosted(terminal, server)
    fox.type("s")
    await fox.sees("New to the game?")
    assert fox.app.user.unfinished_seat()
    fox.type("q", "y")
    await fox.sees("n rematch")
    fox.type("ctrl+c")
    await fox.exits()

    again = await terminal(server, "Fox", activities.offer_to_resume)
    await again.exits()
    await (await terminal(server, "Fox", menu)).sees("r Resume")  # for the rematch


@pytest.mark.parametrize("stored", [None, "\u3164"])
async def test_a_first_game_asks_for_a_name_that_shows(server, terminal, stored):
    async def play(app):
        with app.user.profile.editing() as saved:
            saved.name = stored
        await activities.play(app, {"seed": "1"})

    fox = await terminal(server, "Fox", play)
    await fox.sees("What name", "» Fox")
    fox.type("\u200b", "enter")
    await fox.sees("that others can see")
    fox.type("ctrl+u", *"می\u200cرو", "enter")
    await fox.sees("New to the game?")
    assert fox.client.welcome.name == fox.app.user.name == "می\u200cرو"


async def test_the_host_is_told_whom_a_start_leaves_out(server, terminal, player):
    fox, link = await hosted(terminal, server)
    owl = await player(server, "Owl")
    await owl.join(link.code)
    await owl.close()
    await fox.sees("Owl offline")
    fox.type("s")
    await fox.sees("Owl is offline.", "left out. Start?")
    assert fox.client.room.phase == "lobby"
    fox.type("y")
    await fox.sees("waits for the next")


async def test_the_host_s_role_is_lent_taken_back_and_handed_over(server, terminal, player):
    away = await player(server, "Owl")
    link = Invitation(away.address, (await away.create(**AT_ONCE)).code)
    fox = await terminal(None, "Fox", activities.join, link)
    await fox.sees("Waiting for Owl")
    await away.close()
    await fox.sees("host, offline")
    await server.advance(31)
    await fox.sees("Fox acting host", "s start")

    owl = await player(server, "Owl", token=away.welcome.token)
    await owl.join(link.code)
    await fox.sees("Waiting for Owl")
    await owl.hand_over(fox.client.welcome.player)
    await fox.sees("Fox host", "s start")
    fox.type("up", "h")
    await fox.sees("Make Owl the host?")
    fox.type("y")
    await owl.wait_until(lambda: owl.room.host == owl.welcome.player)
