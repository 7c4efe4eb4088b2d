"""One player on every device, and a server for members only."""

import json

import pytest
from playwright.async_api import expect

from milligan_client import Client
from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from tests.support.data import winning_line
from tests.support.waiting import until
from tests.web.tab import PHONE, play

LINE = winning_line("miss-milligan", "1")


def admin_of(server):
    return assemble(server.store, Settings()).admin


async def stored(tab, field):
    return (await tab.page.evaluate("JSON.parse(localStorage['milligan:1:/'])")).get(field)


async def answer(tab, text):
    await tab.page.locator("#question-input").fill(text)
    await tab.page.keyboard.press("Enter")


async def test_a_race_begun_in_the_terminal_is_finished_in_the_browser(server, connect, open_tab):
    async with Client(server.url, "Fox") as terminal:
        room = await terminal.create(seed="1", countdown=0)
        await terminal.start()
        await terminal.wait_for_board()
        board = await play(terminal, LINE[:-1])
        laptop = await connect(server, "Fox", token=terminal.welcome.token)
        code = (await laptop.do("link"))["code"]

        phone = await open_tab(f"{server.http_url}/#link={code.lower()}).", device=PHONE)
        await phone.sees("You are Fox on this device.")
        assert phone.page.url == f"{server.http_url}/"
        assert await stored(phone, "token") != laptop.token
        await phone.page.goto(f"{server.http_url}/r/{room.code}")
        await phone.press("Join the race")
        await expect(phone.pile("r")).to_have_count(len(board.reserve))
        await phone.type_moves(LINE[-1:])
        await phone.sees("You cleared the table!")
    assert (await laptop.do("stats"))["variants"][0]["wins"] == 1

    await phone.press("Leave")
    await phone.give_name("Vixen")
    await phone.press("Your devices", "Sign out my other devices", "Sign them out")
    assert await laptop.closed() == 1008
    await phone.press("Get a link code")
    await expect(phone.page.get_by_role("img", name="The link as a QR code")).to_be_visible()
    await phone.sees("Good once")
    code = await phone.page.locator("#link-code").inner_text()
    welcome = await (await connect(server)).hello("Fox", link=code)
    assert (welcome["player"], welcome["name"]) == (laptop.id, "Vixen")


async def test_a_record_and_a_dead_token_are_given_up_only_by_choice(server, connect, open_tab):
    elk = await connect(server, "Elk")
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.give_name("Fox")
    await server.stock_sprints("1")
    await fox.press("Host a race")
    await fox.sees("Send this link")
    own = await stored(fox, "token")

    link = f"{server.http_url}/#link={(await elk.do('link'))['code']}"
    await fox.page.goto(link)
    await fox.sees("This browser plays as Fox")
    await fox.press("Cancel")
    assert await stored(fox, "token") == own
    await fox.press("Your devices")
    await fox.page.get_by_label("Link code").fill("2222-2222")
    await fox.press("Use it", "Switch")
    await fox.sees("wrong, used or too old")
    await answer(fox, link)
    await fox.press("Switch")
    await fox.sees("You are Elk on this device.")

    dead = await stored(fox, "token")
    await elk.do("sign_out")
    await fox.sees("This device has been signed out")
    await fox.page.reload()
    await fox.press("Get in")
    await fox.sees("can give you a code too")
    assert await stored(fox, "token") == dead
    await fox.press("Be a new player", "Start afresh")
    await expect(fox.page.locator("#barred")).to_be_hidden()
    assert await stored(fox, "token") not in (dead, None)


async def test_a_player_outlives_erased_storage_and_a_lost_device(server, connect, open_tab):
    old = await open_tab(f"{server.http_url}/#devices", device=PHONE)
    await old.press("Show my recovery link")
    await answer(old, "Fox")
    await old.sees("Save it as a file")
    link = await old.page.get_by_label("Recovery link").input_value()
    token = await stored(old, "token")
    await until(old.page.context.cookies)
    await old.page.evaluate("localStorage.clear()")
    await old.page.goto(f"{server.http_url}/tv/222222")
    await until(lambda: old.page.evaluate("localStorage.length"))
    await old.page.goto(server.http_url)
    await old.page.wait_for_function(
        "(token) => localStorage[localStorage.key(0)]?.includes(token)", arg=token
    )

    new = await open_tab(link[:-1])
    await new.sees("a whole recovery link")
    await answer(new, link)
    await new.sees("Who is playing?")
    await answer(new, "Fox")
    await new.sees("You are Fox on this device.")
    lost = await connect(server, "Fox", token=token)
    assert (await connect(server, "Fox", token=await stored(new, "token"))).id == lost.id
    await new.press("Your devices", "Sign out my other devices", "Sign them out")
    assert await lost.closed() == 1008
    await new.page.goto(link)
    await new.sees("That recovery link has ended")


@pytest.fixture
async def club(start_server):
    return await start_server(members_only=True, contact="the secretary")


async def test_one_link_makes_a_member_and_seats_them(club, open_tab):
    admin = admin_of(club)
    first, second = [await admin.invitations.issue(uses=1, life_ms=600_000) for _ in range(2)]
    await club.stock_sprints("1")
    host = await open_tab(f"{club.http_url}/i/{first}", device=PHONE)
    await host.sees("You are invited to be a member")
    assert host.page.url == f"{club.http_url}/"
    await host.page.reload()
    await host.give_name("Owl")
    await host.press("Become a member", "Host a race")
    await host.page.get_by_label("not a member yet").fill(f"{club.http_url}/i/{second}")
    await host.sees("now carries it")
    link = await host.page.locator("#link").input_value()
    room = link.removesuffix(f"#invite={second}")

    fox = await open_tab(room, device=PHONE)
    await fox.sees("members only. Ask the secretary")
    await fox.page.goto(f"{room}#invite={first}")
    await fox.give_name("Fox")
    await fox.press("Join the race")
    await fox.sees("wrong, used up or too old")
    await fox.page.goto(link)
    await fox.press("Join the race")
    await fox.sees("Owl starts the race.")
    assert fox.page.url == room

    await host.press("Remove Fox", "Remove")
    await fox.sees("The host removed you")
    await host.press("Let Fox back in")
    await expect(host.button("Let Fox back in")).to_be_hidden()
    await fox.page.goto(room)
    await fox.press("Join the race")
    await fox.sees("Owl starts the race.")

    known = {each.profile.name: each.profile.player for each in await admin.everyone()}
    await admin.players.set_banned(known["Fox"], True)
    await fox.sees("You have been banned")
    await host.press("Leave the room", "Your record", "Remove my record")
    await host.sees("you will need a new invitation")


async def test_a_link_code_whose_answer_is_lost_is_not_spent(server, connect, open_tab):
    elk = await connect(server, "Elk")
    tab = await open_tab("about:blank")
    lost = []

    def lose_the_first_answer(route):
        upstream = route.connect_to_server()

        async def relay(frame):
            if lost or json.loads(frame).get("player") != elk.id:
                route.send(frame)
            else:
                lost.append(frame)
                await route.close()

        upstream.on_message(relay)

    await tab.page.route_web_socket("**", lose_the_first_answer)
    await tab.page.goto(f"{server.http_url}/#link={(await elk.do('link'))['code']}")

    await tab.sees("You are Elk on this device.")
    assert lost


async def test_a_late_welcome_does_not_replace_the_player_of_another_tab(server, open_tab):
    slow = await open_tab("about:blank")
    held = []

    def hold_answers(route):
        route.connect_to_server().on_message(lambda frame: held.append((route, frame)))

    await slow.page.route_web_socket("**", hold_answers)
    await slow.page.goto(server.http_url)
    (route, welcome), *_ = await until(lambda: held)
    fox = await open_tab(server.http_url, beside=slow)
    await fox.give_name("Fox")
    await fox.press("Practise alone")
    await expect(fox.cards.first).to_be_visible()
    token = await stored(fox, "token")

    route.send(welcome)

    await until(lambda: len(held) > 1)
    assert json.loads(held[1][1])["token"] == token
    assert await stored(slow, "token") == token
