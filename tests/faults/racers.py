"""Racers on the real client library, who keep playing whatever is done to the servers."""

import asyncio
import contextlib
import random

from milligan_client import Client, Refused
from milligan_protocol import limits, messages
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_server.race.files import verify
from tests.faults.ledger import Plan, Run, Verdict
from tests.support.data import winning_line
from tests.support.waiting import until

_LONGEST_BURST = 4
_CHAMPIONS_BURST = 12


class Racer:
    """Sends a few moves at a time, waits for their answers, rests for about `pause` seconds."""

    def __init__(self, url, name, *, seed=0, pause=0.02):
        self.name = name
        self.runs = {}
        self.refusals = []
        """The code of every error that the server has sent."""
        self.wants_second_connection = False
        self._url = url
        self._pause = pause
        self._rng = random.Random(f"{seed} {name}")

    async def __aenter__(self):
        self.client = await self._connect()
        self.id = self.client.welcome.player
        return self

    async def __aexit__(self, *_):
        await self.client.close()

    def prepare(self, room, line):
        rng = random.Random(self._rng.random())
        self.runs[room.race] = Run(Plan(room.variant, room.seed, rng, line))

    async def play(self, race, stop):
        """Play until `stop` is set, then finish a winning line or resign. Returns the result."""
        run = self.runs[race]
        await self.client.wait_until(lambda: self.client.board or self.client.result)
        while self.client.playing and not run.rewound and (run.plan.line or not stop.is_set()):
            if not (answers := self._send_burst(run)):
                break
            if self.wants_second_connection:
                await self._take_over()
            for answer in await asyncio.gather(*answers, return_exceptions=True):
                if isinstance(answer, Exception) and not run.rewound:
                    _tolerate(answer, "wrong_phase", "replaced", "out_of_order")
            if not stop.is_set():
                await asyncio.sleep(self._rng.uniform(0, 2 * self._pause))
        await stop.wait()
        if self.client.playing:
            try:
                await self.client.resign()
            except Refused as refusal:
                _tolerate(refusal, "wrong_phase")  # Time ran out first.
        return await self.client.wait_for_result()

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

    async def _connect(self, token=None):
        client = Client(self._url, self.name, token=token)
        client.subscribe(lambda event: self._hear(client, event))
        return await client.open()

    def _hear(self, client, event):
        run = self.runs.get(client.room.race) if client.room else None
        if isinstance(event, messages.Error):
            self.refusals.append(event.code)
        elif run and isinstance(event, messages.Ack):
            run.acks.add((event.seq, " ".join(event.moves)))
            run.acknowledged = max(run.acknowledged, event.seq)
        elif run and isinstance(event, messages.Board) and client is self.client:
            run.rewound |= event.seq < run.acknowledged


def _tolerate(error, *codes):
    if not (isinstance(error, Refused) and error.code in codes):
        raise error


class Race:
    """One race of these racers. With `champion`, the first of them plays a winning line."""

    def __init__(self, racers, *, champion=False, **settings):
        self.racers = racers
        self._champion = champion
        self._settings = {"variant": "miss-milligan", "seed": "1", "countdown": 0} | settings
        self._stop = asyncio.Event()
        self._players = []

    async def gather(self):
        host, *guests = self.racers
        self.room = room = await host.client.create(**self._settings)
        await asyncio.gather(*(guest.client.join(room.code) for guest in guests))
        for racer in self.racers:
            wins = self._champion and racer is host
            racer.prepare(room, winning_line(room.variant, room.seed) if wins else None)
        return self

    async def start(self):
        client = self.racers[0].client
        await client.wait_until(lambda: all(player.online for player in client.room.players))
        await next(racer for racer in self.racers if racer.id == client.room.host).client.start()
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

    async def audit(self, verdict):
        """Hold the stored race against what each racer saw. Returns the ids of those in it."""
        file = read_race_file((await self.racers[0].client.record(self.room.race)).encode())
        verdict.races += 1
        try:
            verify(file)
        except RaceFileError as error:
            verdict.problems.append(f"Race {file.race} does not verify: {error}")
        stored = {run.id: run for run in file.players}
        standings = [(run.id, run.place, run.score, run.ms) for run in file.players]
        for racer, result in zip(self.racers, self.results, strict=True):
            if [(s.id, s.place, s.score, s.ms) for s in result.standings] != standings:
                verdict.problems.append(f"{racer.name} was told other standings than were stored.")
            run = racer.runs[file.race]
            if racer.id in stored:
                verdict.judge(racer.name, run, stored[racer.id])
            else:  # Offline at the start.
                verdict.lost += len(run.acks)
        return set(stored)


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
    assert await race.audit(verdict) >= {racer.id for racer in race.racers}
    assert verdict.clean, verdict
    for racer in race.racers:
        stats = await racer.client.stats()
        assert sum(variant.games for variant in stats.variants) == len(racer.runs)
        assert [recent.race for recent in stats.recent].count(race.room.race) == 1
