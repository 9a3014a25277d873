"""Whether a call costs more when many wait for a slow backend at once."""

from bench.rig.load import endless, for_seconds, send
from bench.rig.meters import SPEED_COLUMNS, Meter
from bench.rig.ours import CACHE_OFF, split
from bench.rig.outside import Outside
from bench.tables import Table, at_most, targets

FEW, MANY = 16, 512
BACKEND_MS = 50
ROUNDS = 3
ROUND_SECONDS = 2.0


async def measure() -> list[Table]:
    async with Outside.serving() as outside, split(outside, CACHE_OFF) as ours:
        requests = endless(outside.moments, await ours.new_key())
        meters = {load: Meter(ours.processes) for load in ((FEW, 0), (FEW, BACKEND_MS), (MANY, BACKEND_MS))}
        await send(ours.port, for_seconds(1, requests), FEW)
        for _ in range(ROUNDS):
            for (connections, backend_ms), meter in meters.items():
                outside.delay = backend_ms / 1000
                await meter.load(ours.port, for_seconds(ROUND_SECONDS, requests), connections)
    # Sixteen that wait for a slow backend leave the servers mostly idle, which makes a call dearer and the target easy.
    growth = meters[MANY, BACKEND_MS].cpu_ms() / min(meters[FEW, 0].cpu_ms(), meters[FEW, BACKEND_MS].cpu_ms())
    return [
        Table(
            "Many connections: get_moment, cache off",
            ["Connections", "Backend ms", "Calls", *SPEED_COLUMNS],
            [[*load, len(meter.latencies), *meter.speed()] for load, meter in meters.items()],
        ),
        targets(
            "Many connections",
            at_most(f"Errors at {MANY}", meters[MANY, BACKEND_MS].errors, 0),
            at_most(f"CPU per call at {MANY}, over the lower at {FEW}", growth, 1.3),
        ),
    ]
