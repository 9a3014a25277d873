"""Whether throughput grows in step with workers, when a slow backend and not the CPU is what holds each back.

A worker refuses calls beyond TIMEPOINT_WORKER_CONCURRENCY, and NATS deals them out at random. So a load that fits
only on average would be refused in part. Here the backend is the bound: it serves each worker a few calls at a time.
"""

from contextlib import AsyncExitStack

from bench.rig.load import endless, for_seconds, send
from bench.rig.meters import SPEED_COLUMNS, Meter
from bench.rig.ours import CACHE_OFF, split
from bench.rig.outside import Outside
from bench.tables import Table, at_least, targets
from tests.support.processes import deployment

COUNTS = (1, 2, 4)
CALLS_AT_ONCE = 8
BACKEND_MS = 50
CONNECTIONS = 128
SECONDS = 6.0


async def measure() -> list[Table]:
    meters = {}
    async with (
        Outside.serving() as outside,
        split(outside, CACHE_OFF, ["edge", "ledger-client"]) as ours,
        AsyncExitStack() as stack,
    ):
        outside.delay = BACKEND_MS / 1000
        requests, processes = endless(outside.moments, await ours.new_key()), dict(ours.processes)
        for count in range(1, max(COUNTS) + 1):
            environment = ours.environment | await outside.lane(CALLS_AT_ONCE)
            [worker] = await stack.enter_async_context(deployment(environment, "graph-proxy"))
            processes[f"graph-proxy {count}"] = worker.process.pid
            if count in COUNTS:
                await send(ours.port, for_seconds(0.5, requests), CALLS_AT_ONCE * count)
                meters[count] = Meter(dict(processes))
                await meters[count].load(ours.port, for_seconds(SECONDS, requests), CONNECTIONS)

    def in_step(count: int) -> float:
        return 100 * meters[count].calls_a_second / (count * meters[1].calls_a_second)

    return [
        Table(
            f"Workers, each held to {CALLS_AT_ONCE} calls at once by a {BACKEND_MS} ms backend",
            ["graph-proxy workers", *SPEED_COLUMNS],
            [[count, *meter.speed()] for count, meter in meters.items()],
        ),
        targets(
            "Workers",
            *(
                at_least(f"{count} workers: % of {count} times one's calls/s", in_step(count), 85)
                for count in COUNTS[1:]
            ),
        ),
    ]
