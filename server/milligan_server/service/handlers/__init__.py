"""One handler for each request: guard clauses, then the change, then the answer."""

from collections.abc import Mapping
from typing import Final

from milligan_protocol import requests
from milligan_server.service import moves
from milligan_server.service.handlers import aids, daily, entry, greeting, hosting, records, seat
from milligan_server.service.session import Handler

HANDLERS: Final[Mapping[type[requests.Request], Handler]] = {
    requests.Hello: greeting.hello,
    requests.Ping: greeting.ping,
    requests.Create: hosting.create,
    requests.Configure: hosting.configure,
    requests.AddBot: hosting.add_bot,
    requests.Remove: hosting.remove,
    requests.Start: hosting.start,
    requests.End: hosting.end,
    requests.Rematch: hosting.rematch,
    requests.Join: entry.join,
    requests.Watch: entry.watch,
    requests.Ready: seat.ready,
    requests.Resign: seat.resign,
    requests.Leave: seat.leave,
    requests.Move: moves.handle_move,
    requests.Spectate: aids.spectate,
    requests.GetHint: aids.hint,
    requests.Analyse: aids.analyse,
    requests.Daily: daily.attempt,
    requests.GetDailyInfo: daily.info,
    requests.GetLeaderboard: daily.leaderboard,
    requests.GetRecord: records.record,
    requests.GetStats: records.stats,
    requests.Forget: records.forget,
}
