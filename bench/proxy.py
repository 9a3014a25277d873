"""get_moment through the split, beside a one-process FastMCP proxy."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from itertools import islice

from bench.baselines import FastMcpProxy, installed, named
from bench.rig.load import ERAS, MODERN, Call, Request, endless, for_seconds, send
from bench.rig.meters import SPEED_COLUMNS, Meter, Processes
from bench.rig.ours import CACHE_OFF, FLUSH_SECONDS, Ours, split
from bench.rig.outside import STATED_LINKS, Outside
from bench.tables import Table, ratio, targets
from tests.support.waiting import eventually

CONNECTIONS = 16
ROUNDS = 8
ROUND_SECONDS = 1.5
WARM_UP_CALLS = 256
CACHED_MOMENTS = 128

HTTPX, AIOHTTP = (f"{named('FastMCP')}, {library}" for library in ("httpx", "aiohttp"))
UNCACHED, CACHED = "Ours, cache off", "Ours, cache on"
_BUSY = ("edge", "graph-proxy", "NATS", "Redis", "PostgreSQL")


@dataclasses.dataclass
class Contender:
    port: int
    requests: Iterator[Request]
    meter: Meter
    backend_requests: int = 0
    rounds: list[float] = dataclasses.field(default_factory=list)  # CPU ms a call.

    async def take_turn(self, outside: Outside) -> None:
        meter = self.meter
        asked, cpu, calls = outside.requests, meter.cpu.total(), len(meter.latencies)
        linger = FLUSH_SECONDS * ("edge" in meter.processes)
        await meter.load(self.port, for_seconds(ROUND_SECONDS, self.requests), CONNECTIONS, linger)
        self.backend_requests += outside.requests - asked
        self.rounds.append(1000 * (meter.cpu.total() - cpu) / (len(meter.latencies) - calls))

    def row(self) -> list[str | float]:
        spread = f"{min(self.rounds):.2f} to {max(self.rounds):.2f}"
        return [*self.meter.speed(), spread, self.meter.megabytes(), self.backend_requests / len(self.meter.latencies)]


Field = dict[tuple[str, str], Contender]  # By name and protocol revision.


async def prepare() -> None:
    installed("python")


async def measure() -> list[Table]:
    field: Field = {}

    def enter(name: str, port: int, processes: Processes, calls: list[Call], key: str, eras: Sequence[str]) -> None:
        field.update({(name, era): Contender(port, endless(calls, key, era), Meter(processes)) for era in eras})

    async def enter_ours(name: str, ours: Ours, calls: list[Call], eras: Sequence[str] = ERAS) -> None:
        enter(name, ours.port, ours.processes, calls, await ours.new_key(), eras)

    async with Outside.serving() as outside, AsyncExitStack() as stack:
        for name, library in ((HTTPX, "httpx"), (AIOHTTP, "aiohttp")):
            proxy = await stack.enter_async_context(FastMcpProxy(library, outside.clockchain))
            enter(name, proxy.port, {name: proxy.process.pid}, outside.moments, "unread", ERAS)
        uncached = await stack.enter_async_context(split(outside, CACHE_OFF))
        cached = await stack.enter_async_context(split(outside, {}))
        await enter_ours(UNCACHED, uncached, outside.moments)
        await enter_ours(CACHED, cached, outside.moments[:CACHED_MOMENTS])
        await enter_ours(f"{UNCACHED}, {STATED_LINKS} causal links", uncached, outside.linked_moments, [MODERN])

        for contender in field.values():
            await send(contender.port, islice(contender.requests, WARM_UP_CALLS), CONNECTIONS)
        for _ in range(ROUNDS):
            for contender in field.values():
                await contender.take_turn(outside)

        await eventually(lambda: outside.trace_batches)
        for ours in (uncached, cached):
            served = (each for each in field.values() if each.port == ours.port)
            await ours.check_accounted_for(sum(len(each.meter.latencies) for each in served))
        return [_speeds(field), _shares(field), _targets(field)]


def _speeds(field: Field) -> Table:
    return Table(
        f"get_moment, {CONNECTIONS} connections",
        ["Server", "Revision", *SPEED_COLUMNS, "In one round", "Memory MB", "Backend requests/call"],
        [[name, era, *contender.row()] for (name, era), contender in field.items()],
    )


def _shares(field: Field) -> Table:
    def row(meter: Meter) -> list[int]:
        idle = [name for name in meter.processes if name not in _BUSY]
        return [round(1000 * ms) for ms in (*map(meter.cpu_ms, _BUSY), meter.cpu_ms(*idle))]

    return Table(
        "get_moment: CPU µs per call, by process",
        ["Server", "Revision", *_BUSY, "Other workers"],
        [[name, era, *row(field[name, era].meter)] for name in (UNCACHED, CACHED) for era in ERAS],
    )


def _targets(field: Field) -> Table:
    def share(name: str, era: str, limit: float) -> list[str | float]:
        ours, theirs = (field[each, era].meter.cpu_ms() for each in (name, HTTPX))
        figure = f"`get_moment` through the split, {name.partition(', ')[2]}, {era}, over FastMCP with httpx"
        return ratio(figure, ours, theirs, "CPU ms", limit)

    limits = {UNCACHED: 1 / 3.5, CACHED: 1 / 6}
    return targets("get_moment", *(share(name, era, limit) for name, limit in limits.items() for era in ERAS))
