import asyncio
import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings
from milligan_server.features.announce import Destination
from milligan_server.features.announce.wording import inert
from tests.app.running import succeeds
from tests.support.clubs import DAY, club_of, play, start_contest
from tests.support.nights import play_round
from tests.support.servers import STOCKED
from tests.support.waiting import until
from tests.support.wire import gather_in_room

SECRET = "hunter2hunter2"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "/join/" not in self.path:
            self.server.posts.append(json.loads(body)["message"])
        self.answer({"room_id": "!room:localhost"})

    def do_PUT(self):
        """As a Matrix homeserver, which takes a transaction id that it has seen for a repeat."""
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.transactions.setdefault(self.path, body["body"])
        self.answer({"event_id": "$1"})

    def do_GET(self):
        self.answer({"user_id": "@bot:localhost", "joined_rooms": ["!room:localhost"]})

    def answer(self, content):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as chat:
        chat.posts, chat.transactions, chat.status = [], {}, 200
        chat.url = f"json://127.0.0.1:{chat.server_port}/{SECRET}"
        threading.Thread(target=chat.serve_forever, args=(0.02,), daemon=True).start()
        yield chat
        chat.shutdown()


async def do_duties(*servers):
    await servers[0].kernel.sweep_jobs()
    for name in ("post_podiums", "send_next"):
        await asyncio.gather(*(server.duty(name)() for server in servers))


async def short_night(server, connect, **settings):
    await server.stock("1", "1")
    fox, owl = await connect(server, "@everyone"), await connect(server, "<!channel>")
    await gather_in_room(fox, owl, rounds=2, **STOCKED, **settings)
    await fox.do("start")
    await play_round(1, {fox: 2, owl: 1})
    await fox.do("end_night")


async def test_a_nights_table_goes_out_once_if_asked_for_and_pings_nobody(
    start_server, connect, chat
):
    servers = [await start_server(announce=(chat.url,)) for _ in range(2)]
    await short_night(servers[0], connect)
    await short_night(servers[0], connect, announce=True)
    await do_duties(*servers)
    await until(lambda: chat.posts)
    await servers[0].advance(10)
    await do_duties(*servers)
    [post] = chat.posts
    assert post.splitlines()[1:] == ["(1) \uff20everyone: 2", "(2) \uff1c!channel\uff1e: 1"]


async def test_a_days_podium_goes_out_once_when_its_last_attempt_is_over(
    start_server, connect, chat
):
    settings = {"announce": (chat.url,), "public_url": "https://example.org"}
    servers = [await start_server(**settings) for _ in range(2)]
    await servers[0].travel_to(datetime(2031, 3, 3, 23, 59, tzinfo=UTC))
    await servers[0].stock("1")
    await (await connect(servers[0], "Fox")).do("daily")
    await servers[0].advance(600)
    await do_duties(*servers)
    assert chat.posts == []
    await servers[0].advance(1300)
    await do_duties(*servers)
    await until(lambda: chat.posts)
    await do_duties(await start_server(**settings))
    [post] = chat.posts
    assert "(1) Fox: 0 cards" in post
    assert post.endswith("https://example.org/#daily/miss-milligan")


async def test_a_dead_endpoint_is_given_up_on_and_never_named(start_server, connect, chat, caplog):
    chat.status = 500
    server = await start_server(announce=(chat.url,))
    await short_night(server, connect, announce=True)
    await do_duties(server)
    for tries in range(1, 8):
        await until(lambda tries=tries: caplog.text.count("Could not post") == tries)
        await server.advance(100 if tries < 4 else 2400)
        await do_duties(server)
    assert (len(chat.posts), caplog.text.count("giving up")) == (7, 1)
    assert SECRET not in caplog.text


async def test_a_matrix_homeserver_takes_no_post_for_a_repeat(chat):
    place = f"127.0.0.1:{chat.server_port}/!room:localhost?discovery=no"
    destination = Destination(f"matrix://{SECRET}@{place}")
    for body in ("one", "two", "three"):
        assert await destination.send("Title", body)
    assert [post.split()[-1] for post in chat.transactions.values()] == ["one", "two", "three"]


def test_a_wrong_url_stops_the_start_without_being_repeated(caplog):
    with pytest.raises(OperatorError, match="--announce") as refusal:
        Settings(announce=(f"nonsense://{SECRET}",))
    assert SECRET not in f"{refusal.value} {caplog.text}"


@pytest.mark.parametrize(
    "name", ["@here", "<@&1>", "[a](http://b.c)", "evil.example", "#general", "*a* _b_ `c` ||d||"]
)
def test_no_name_is_a_mention_a_link_or_markup(name):
    assert not set(inert(name)) & set("@<>&[]*_`|:/.#")
    assert inert("Zo\u00eb J. #2") == "Zo\u00eb J. #2"


async def test_a_club_that_the_operator_ties_to_a_chat_posts_each_notice_once(
    start_server, connect, chat, redis_url
):
    servers = [await start_server() for _ in range(2)]
    await servers[0].stock("1")
    ann, bob = await connect(servers[0], "Ann"), await connect(servers[1], "@bob")
    club = await club_of(ann, bob)
    assert chat.url not in await succeeds("club-chat", "tuesdays", chat.url, "--redis", redis_url)
    assert (await succeeds("clubs", "--redis", redis_url)).split()[-2:] == ["yes", "Tuesdays"]
    league = await start_contest(ann, club, rounds=1, every=DAY)
    await play(ann, league["events"][0]["id"], 1)
    for count, seconds in enumerate((0, DAY - 3600, 3600), start=1):
        await servers[0].advance(seconds)
        await asyncio.gather(*(server.duty("sweep_contests")() for server in servers))
        await until(lambda count=count: len(chat.posts) >= count)
    await asyncio.gather(*(server.duty("send_to_chats")() for server in servers))
    opening, last_call, result = (post.splitlines() for post in chat.posts)
    assert opening[0].startswith("Round 1 is open until")
    assert (last_call[1], result[-2]) == ("\uff20bob", "Champion: Ann")
    assert result[-1].endswith(f"/#contest/{league['id']}")
