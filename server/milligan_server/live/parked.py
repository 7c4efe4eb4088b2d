"""The runs of connections that have just dropped. Most come back, and need no replay then."""

from time import monotonic
from typing import Final

from milligan_server.live.replay import LiveRun

_KEPT_SECONDS: Final = 30.0


class ParkedRuns:
    def __init__(self) -> None:
        self._runs: dict[tuple[str, str], tuple[LiveRun, float]] = {}

    def park(self, run: LiveRun) -> None:
        self._runs[run.race, run.player] = run, monotonic()

    def take(self, race: str, player: str) -> LiveRun | None:
        """It is only a cache: the run may have gone on elsewhere since."""
        return self._runs.pop((race, player), (None,))[0]

    async def drop_old(self) -> None:
        oldest = monotonic() - _KEPT_SECONDS
        self._runs = {key: parked for key, parked in self._runs.items() if parked[1] > oldest}
