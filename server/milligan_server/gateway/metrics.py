"""This process's figures, in Prometheus's format."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Final

from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from websockets.datastructures import Headers

from milligan_protocol.vocabulary import ErrorCode
from milligan_server.gateway.limits import Address, Network, is_trusted
from milligan_server.live.feature import Gauge
from milligan_server.live.kernel import Kernel
from milligan_server.live.meters import LATENCY_BOUNDS
from milligan_server.store.database import Unavailable

CONTENT_TYPE: Final = CONTENT_TYPE_LATEST

_PROXY_HEADERS: Final = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def may_read(peer: Address, headers: Headers, readers: Sequence[Network]) -> bool:
    """A proxy's own address is often a reader's, so nothing that it passes on is answered."""
    forwarded = any(name.lower().startswith(_PROXY_HEADERS) for name in headers)
    return not forwarded and (peer.is_loopback or is_trusted(peer, readers))


class _Reading(Collector):
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


async def measure(kernel: Kernel, *, connections: int) -> bytes:
    features = [await _read(gauge) for feature in kernel.features for gauge in feature.gauges]
    process = ProcessCollector(registry=None).collect()
    return generate_latest(_Reading([*_local(kernel, connections), *features, *process]))


async def _read(gauge: Gauge) -> Metric:
    family = GaugeMetricFamily(gauge.name, gauge.description, labels=gauge.labels)
    with contextlib.suppress(Unavailable):
        for labels, value in (await gauge.read()).items():
            family.add_metric(labels, value)
    return family


def _local(kernel: Kernel, connections: int) -> Iterator[Metric]:
    meters = kernel.meters
    yield GaugeMetricFamily("milligan_connections", "Open WebSockets.", connections)
    yield GaugeMetricFamily(
        "milligan_rooms", "Rooms with somebody on this process.", len(kernel.hub.channels)
    )
    yield CounterMetricFamily(
        "milligan_moves", "Moves stored and acknowledged.", sum(meters.latency_counts)
    )
    refusals = CounterMetricFamily("milligan_refusals", "Refused requests.", labels=["code"])
    for code in ErrorCode:
        refusals.add_metric([code], meters.refusals[code])
    yield refusals
    bounds = [*map(str, LATENCY_BOUNDS), "+Inf"]
    yield HistogramMetricFamily(
        "milligan_move_latency_seconds",
        "From accepting a move to acknowledging it.",
        buckets=list(zip(bounds, accumulate(meters.latency_counts), strict=True)),
        sum_value=meters.latency_sum,
    )
    yield CounterMetricFamily(
        "milligan_redis_errors", "Calls to Redis that failed.", kernel.store.database.errors
    )
