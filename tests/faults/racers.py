"""Racers on the real client library, who keep playing whatever is done to the servers."""

import asyncio
import contextlib
import random
from collections import defaultdict

from milligan_client import Client, Refused
from milligan_protocol import limits, messages
from milligan_protocol.vocabulary import Phase, RaceFormat, SeedSource, Variant
from milligan_server.room.model import Deal
from tests.faults.audit import audit_race
from tests.faults.ledger import Plan, Run, Verdict
from tests.support.data import winning_line
from tests.support.waiting import until

_LONGEST_BURST = 4
_CHAMPIONS_BURST = 12
_RESIGN_AGAIN_SECONDS = 2


class Racer:
    """Sends a few moves at a time, waits for their answers, rests for about `pause` seconds."""

    def __init__(self, url, name, *, seed=0, pause=0.02):
        self.name = name
        self.runs = {}
        self.refusals = []
        """The code of every error that the server has sent."""
        self.results = defaultdict(list)
        """For each race, every result that was shown."""
        self.tables = []
        """Every table of a night that was shown, with the code of its room."""
        self.rooms = {}
        """For each race, its room as first shown with a time to start."""
        self.heard_at = defaultdict(list)
        """For each race, when it was called, and when each `ack` and result came."""
        self.ended = set()
        """The races that this racer, as host, asked to end."""
        self.withdrew = set()
        """The races that this racer is known to have left before their start."""
        self.contests = defaultdict(list)
        """For each league and cup, every view of it that was shown."""
        self.club = None
        self.acks_heard = 0
        self.moving = False
        self.wants_second_connection = False
        """Heeded only while `moving`."""
        self.second_connections = 0
        self._url = url
        self._pause = pause
        self._rng = random.Random(f"{seed} {name}")

    async def __aenter__(self):
        self.client = await self._connect()
        self.id = self.client.welcome.player
        return self

    async def __aexit__(self, *_):
        await self.client.close()

    def prepare(self, race, deal, line):
        self.runs[race] = Run(Plan(deal, random.Random(self._rng.random()), line))

    async def leave(self):
        try:
            await self.client.leave()
        except Refused as refusal:
            tolerate(refusal, "wrong_phase")  # In no room.

    async def play(self, race, stop, *, ends=False):
        """Play until `stop` is set, then finish a winning line or resign. A host who `ends` the
        race does that instead.

        Returns the result, or None if the room has gone on or back without showing one.
        """
        run = self.runs[race]

        def is_here():
            room = self.client.room
            return room and room.race == race and not (run.begun and room.phase == Phase.LOBBY)

        def is_playing():
            return is_here() and self.client.playing

        def is_over():
            return not is_here() or self.client.result

        await self.client.wait_until(lambda: is_playing() or is_over())
        self.moving = True
        try:
            while is_playing() and not run.rewound and (run.plan.line or not stop.is_set()):
                if not await self._play_burst(run):
                    break
                if not stop.is_set():
                    await asyncio.sleep(self._rng.uniform(0, 2 * self._pause))
        finally:
            self.moving = self.wants_second_connection = False
        if ends:
            await stop.wait()
            self.ended.add(race)
            try:
                await self.client.end(race)
            except Refused as refusal:
                tolerate(refusal, "wrong_phase", "not_host")  # The role passes on in an outage.
        while not is_over():
            if is_playing() and stop.is_set():
                try:
                    await self.client.resign(race)
                except Refused as refusal:
                    tolerate(refusal, "wrong_phase")  # Time ran out first.
            # A failover can take a resignation back.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.client.wait_until(is_over), _RESIGN_AGAIN_SECONDS)
        return self.client.result if is_here() else None

    async def _play_burst(self, run):
        """False if there was nothing left to play."""
        answers = self._send_burst(run)
        if self.wants_second_connection:
            await self._take_over()
        for answer in await asyncio.gather(*answers, return_exceptions=True):
            if isinstance(answer, Exception) and not run.rewound:
                tolerate(answer, "wrong_phase", "replaced", "out_of_order")
        return bool(answers)

    def _send_burst(self, run):
        seq = self.client.board.seq
        count = self._rng.randint(1, _CHAMPIONS_BURST if run.plan.line else _LONGEST_BURST)
        steps = run.plan.after(seq, min(count, limits.MOVES_IN_RUN - seq))
        run.sent = max(run.sent, seq + len(steps))
        return [self.client.move(step.move, auto=step.auto) for step in steps]

    async def _take_over(self):
        """Enter the room again on a second connection, with moves in flight on the first."""
        old, code = self.client, self.client.room.code
        self.client = await self._connect(old.welcome.token)
        try:
            await self.client.join(code)
            await old.wait_until(lambda: old.room is None)
        finally:
            await old.close()
        self.wants_second_connection = False
        self.second_connections += 1

    async def _connect(self, token=None):
        client = Client(self._url, self.name, token=token, formats=list(RaceFormat))
        client.subscribe(lambda event: self._hear(client, event))
        return await client.open()

    def _hear(self, client, event):
        run = self.runs.get(client.room.race) if client.room else None
        self._note_time(client, event)
        if isinstance(event, messages.Error):
            self.refusals.append(event.code)
        elif isinstance(event, messages.Result):
            self.results[event.race].append(event)
        elif isinstance(event, messages.Contest):
            self.contests[event.id].append(event)
        elif client.room and isinstance(event, messages.NightTable):
            self.tables.append((client.room.code, event))
        elif run and isinstance(event, messages.Ack):
            self.acks_heard += 1
            run.acks.add((event.seq, " ".join(event.moves)))
            run.acknowledged = max(run.acknowledged, event.seq)
        elif run and client is self.client:
            run.note_shown(event)

    def _note_time(self, client, event):
        if isinstance(event, messages.Room) and event.starts_at and event.race not in self.rooms:
            self.rooms[event.race] = event
            self.heard_at[event.race].append(event.starts_at - 1000 * event.countdown)
        elif client.room and isinstance(event, messages.Ack | messages.Result):
            self.heard_at[client.room.race].append(client.now)


def tolerate(error, *codes):
    if not (isinstance(error, Refused) and error.code in codes):
        raise error


async def gather_in_room(racers, **settings):
    host, *guests = racers
    room = await host.client.create(**settings)
    await asyncio.gather(*(guest.client.join(room.code) for guest in guests))
    return room


async def start_with_everyone(racers):
    client = racers[0].client
    await client.wait_until(lambda: all(player.online for player in client.room.players))
    await next(racer for racer in racers if racer.id == client.room.host).client.start()


class Race:
    """One race of these racers. With `champion`, the first of them plays a winning line."""

    def __init__(self, racers, *, champion=False, **settings):
        self.racers = racers
        self._champion = champion
        self._settings = {"variant": "miss-milligan", "seed": "1", "countdown": 0} | settings
        self._stop = asyncio.Event()
        self._players = []

    async def gather(self):
        self.room = room = await gather_in_room(self.racers, **self._settings)
        deal = Deal(Variant(room.variant), room.seed, SeedSource.HOST)
        for racer in self.racers:
            wins = self._champion and racer is self.racers[0]
            racer.prepare(room.race, deal, winning_line(room.variant, room.seed) if wins else None)
        return self

    async def start(self):
        await start_with_everyone(self.racers)
        self._players = [
            asyncio.create_task(racer.play(self.room.race, self._stop)) for racer in self.racers
        ]

    async def goes_on(self):
        """Wait until every racer who has moves left has had new ones acknowledged."""
        runs = [racer.runs[self.room.race] for racer in self.racers]
        marks = [(run, run.sent) for run in runs]

        def has_moved(run, mark):
            return run.acknowledged > mark or not run.plan.after(run.acknowledged, 1)

        def everyone_has_moved():
            for player in self._players:
                if player.done():
                    player.result()
            return all(has_moved(*mark) for mark in marks)

        await until(everyone_has_moved, timeout=60)

    async def finish(self):
        self._stop.set()
        self.results = await asyncio.gather(*self._players)

    async def abandon(self):
        for player in self._players:
            player.cancel()
        await asyncio.gather(*self._players, return_exceptions=True)


@contextlib.asynccontextmanager
async def racing(racers, **settings):
    """Race while the block does harm. Play must go on after it, and end with nothing amiss."""
    race = await Race(racers, **settings).gather()
    try:
        await race.start()
        await race.goes_on()
        yield race
        await race.goes_on()
        await race.finish()
    finally:
        await race.abandon()
    await assert_sound(race)


async def assert_sound(race):
    """Nothing is lost or doubled, the standings are right, and each record counts it once."""
    verdict = Verdict()
    file = await audit_race(verdict, race.racers, race.room.race)
    assert verdict.clean, verdict
    assert {run.id for run in file.players} >= {racer.id for racer in race.racers}
    assert all(race.results)
    for racer in race.racers:
        stats = await racer.client.stats()
        assert sum(variant.games for variant in stats.variants) == len(racer.runs)
        assert [recent.race for recent in stats.recent].count(race.room.race) == 1
