"""Whether every read costs about the same, in no more memory, on a graph that is ten times as large.

BENCH_MOMENTS sets the size of the larger, as a multiple of 100,000 up to 1,000,000.
"""

import os
import random
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from bench.history import graphs
from bench.history.questions import Questions
from bench.rig.load import Call, in_both_eras, send
from bench.rig.meters import Meter, Processes, megabytes
from bench.rig.ours import by_default
from bench.tables import Table, at_most, ratio, targets
from tests.support.databases import NO_STARTER

LARGE = int(os.environ.get("BENCH_MOMENTS", 1_000_000))
SMALL, _ = SIZES = (LARGE // 10, LARGE)
DATABASES = ("SQLite", "PostgreSQL")
WARM_UP_CALLS, CALLS_A_TURN, FEWEST_TURNS, MOST_TURNS = 8, 8, 6, 50
SECONDS_A_KIND = 2
MOST_GROWTH = 2
# BENCH_KINDS narrows the run to the kinds of call whose names hold it.
KINDS = [kind for kind in Questions(SMALL, random.Random()).kinds() if os.environ.get("BENCH_KINDS", "") in kind]


async def prepare() -> None:
    for size in SIZES:
        await graphs.for_postgres(size)


async def measure() -> list[Table]:
    tables, verdicts = [], []
    for database in DATABASES:
        async with AsyncExitStack() as stack:
            servers = [await stack.enter_async_context(_serving(database, size)) for size in SIZES]
            costs = {kind: await _cpu_ms(servers, kind) for kind in KINDS}
            memory = [megabytes(processes["ours"]) for _, processes in reversed(servers)]
        rows = [[kind, small, large, large / small] for kind, (small, large) in costs.items()]
        tables.append(Table(f"CPU ms a call on {database}", ["Call", *(f"{n:,}" for n in SIZES), "Growth"], rows))
        worst, small, large, _ = max(rows, key=lambda row: row[-1])
        over = sum(row[-1] > MOST_GROWTH for row in rows)
        verdicts += [
            at_most(f"{database}, {LARGE:,} moments over {SMALL:,}: of {len(rows)} reads, those that double", over, 0),
            ratio(f"{database}: the read that grows most ({worst})", large, small, "CPU ms", MOST_GROWTH),
            ratio(f"{database}: our memory", *memory, "MB", 1.1),
        ]
    return [*tables, targets("Ten times the graph", *verdicts)]


@asynccontextmanager
async def _serving(database: str, size: int) -> AsyncIterator[tuple[int, Processes]]:
    async with AsyncExitStack() as stack:
        storage, others = {"TIMEPOINT_DATA_DIR": str(await graphs.on_sqlite(size))}, {}
        if database == "PostgreSQL":
            postgres = stack.enter_context(await graphs.for_postgres(size))
            storage["DATABASE_URL"], others[database] = f"{postgres.url}/postgres", postgres.pid
        server = await stack.enter_async_context(by_default(storage | NO_STARTER))
        yield server.port, {"ours": server.process.pid, **others}


async def _cpu_ms(servers: Sequence[tuple[int, Processes]], kind: str) -> list[float]:
    """The sizes take turns, until the time for this kind of call is up."""
    asks = [Questions(size, random.Random(kind)).kinds()[kind] for size in SIZES]

    def requests(ask, count: int):
        calls: list[Call] = [ask() for _ in range(count)]
        return in_both_eras(calls)

    meters = [Meter(processes) for _, processes in servers]
    for (port, _), ask in zip(servers, asks, strict=True):
        await send(port, requests(ask, WARM_UP_CALLS), 1)
    end = time.monotonic() + SECONDS_A_KIND
    with meters[0].running(), meters[1].running():
        for turn in range(1, MOST_TURNS + 1):
            for (port, _), ask, meter in zip(servers, asks, meters, strict=True):
                meter.latencies += (await send(port, requests(ask, CALLS_A_TURN), 1)).latencies
            if turn >= FEWEST_TURNS and time.monotonic() > end:
                break
    return [meter.cpu_ms() for meter in meters]
