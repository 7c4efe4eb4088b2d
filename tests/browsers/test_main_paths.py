import pytest

from tests.support.data import sprint_of, winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start

ATTEMPTS_IN_A_MINUTE = 25
HURRY = """window.realTimeout = setTimeout;
    setTimeout = (work, ms) => realTimeout.call(window, work, ms / 30)"""
WITHOUT_AUTO_PLAY = """localStorage.setItem("milligan:1:/", '{"auto": false}')"""
RESULT = "Challenge a friend"


@pytest.fixture
def race(server, owl, browser):
    """`await race()` takes Fox from an invitation to the start of a race that Owl hosts."""

    async def race(address=server.http_url, **settings):
        room = await owl.create(seed="1", countdown=0, **settings)
        await browser.open(f"{address}/r/{room.code}")
        await browser.run(WITHOUT_AUTO_PLAY)
        await browser.open(f"{address}/r/{room.code}")
        await browser.fill("Your name", "Fox")
        await browser.photograph("invitation")
        await browser.press("Join the race")
        await browser.sees("Leave the room")
        await browser.photograph("lobby")
        await owl.start()
        await browser.shows((await owl.wait_for_board()).columns)
        return room

    return race


@pytest.fixture
def agrees(owl, browser):
    """`await agrees(move)` has Owl play the move that Fox did, and compares their tables."""

    async def agrees(move):
        await owl.move(move)
        await browser.shows(owl.board.columns)

    return agrees


async def resign(browser):
    await browser.press("Menu")
    await browser.press("Resign")
    await browser.sees("Resign?")
    await browser.press("Resign")


async def test_an_invitation_leads_to_a_race_by_pointer_and_its_result(browser, owl, race, agrees):
    await browser.resize(500, 800)
    await race()
    await browser.point("6", "5")
    await agrees("65")
    await browser.press("Deal")
    await agrees("d")
    await browser.point("3")
    await agrees("3*")
    await browser.photograph("race")
    await owl.resign()
    await resign(browser)
    await browser.sees(RESULT)
    assert {run.name for run in (await owl.wait_for_result()).standings} == {"Fox", "Owl"}


async def test_a_sprint_is_won_by_keys(browser, owl, race, agrees):
    *opening, last = winning_line()
    await race(format="sprint", opening=" ".join(opening[:-12]))
    await browser.photograph("sprint")
    for move in opening[-12:]:
        await browser.type(move)
        await agrees(move)
    await owl.resign()
    await browser.type(last)
    await browser.sees(RESULT)
    winner = (await owl.wait_for_result()).standings[0]
    assert (winner.name, winner.score) == ("Fox", 104)


async def test_the_daily_is_played_and_its_table_shown(server, browser, owl):
    await server.stock_sprints("1")
    await browser.open(f"{server.http_url}/")
    await browser.fill("Your name", "Fox")
    await browser.photograph("home")
    await browser.press("Host, join")
    await browser.press("Daily")
    await browser.sees("one attempt")
    await browser.photograph("daily")
    await browser.press("Play")
    await browser.press("Start")
    await resign(browser)
    await browser.press("Leaderboard")
    await browser.sees("1st")
    assert [entry.name for entry in (await owl.leaderboard(format="sprint")).entries] == ["Fox"]


async def test_a_race_goes_on_after_a_cut_and_after_storage_is_erased(
    server, browser, owl, race, agrees
):
    async with TcpProxy(server.port) as proxy:
        room = await race(address := f"http://127.0.0.1:{proxy.port}")
        proxy.cut()
        await browser.type("65")
        await agrees("65")
        await browser.stops_seeing("Reconnecting")
        await browser.type("d")
        await agrees("d")

        await browser.run("localStorage.clear(); sessionStorage.clear()")  # As Safari does.
        await browser.run(WITHOUT_AUTO_PLAY)
        await browser.open(f"{address}/r/{room.code}")
        await browser.fill("Your name", "Fox")
        await browser.press("Join the race")
        await browser.shows(owl.board.columns)


async def test_after_a_long_outage_the_page_is_back_with_no_failed_websocket_to_atone_for(
    server, browser, race, agrees
):
    """Firefox delays a WebSocket by up to a minute when those before it have failed."""
    attempts = []

    def refuse(data, _upstream):
        attempts.append(data.lower())

    async with TcpProxy(server.port) as proxy:
        await race(f"http://127.0.0.1:{proxy.port}")
        await browser.run(HURRY)
        proxy.filter = refuse
        proxy.cut()
        await browser.sees("Reconnecting")
        await until(lambda: len(attempts) >= ATTEMPTS_IN_A_MINUTE)
        await browser.run("setTimeout = realTimeout")
        proxy.filter = None
        await browser.stops_seeing("Reconnecting")
        await browser.type("65")
        await agrees("65")
    assert sum(b"upgrade: websocket" in attempt for attempt in attempts) <= 2


async def test_the_big_screen_follows_a_night(server, browser, connect):
    await server.stock_sprints("1")
    racers = [await connect(server, name) for name in ("Fox", "Owl", "Wren")]
    room = await gather_in_room(*racers, format="sprint", rounds=1)
    await browser.resize(1920, 1080)
    await browser.open(f"{server.http_url}/tv/{room['code']}")
    await browser.sees("3 players here")
    await browser.photograph("big-screen-lobby")
    await start(*racers)
    await browser.sees("Time left")
    await racers[0].play(*sprint_of()[1][:40])
    await racers[2].play(*sprint_of()[1])
    await browser.sees("Wren finishes 1st")
    await browser.photograph("big-screen-race")
    await racers[0].do("end")
    await browser.sees("Wren wins the night!")
