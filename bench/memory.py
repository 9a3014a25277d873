"""Whether memory is small, and stays flat, over many calls from many callers."""

import asyncio
import itertools
from collections.abc import Iterator, Sequence

from bench.rig.load import ERAS, Call, Request, send
from bench.rig.meters import megabytes
from bench.rig.ours import SERVICES, Ours, embedded, split
from bench.rig.outside import Outside
from bench.stdio import Conversion
from bench.tables import Table, at_most, targets

CALLERS = 10_000
MARKS = (0, 50_000, 100_000, 150_000, 200_000)
CONNECTIONS = 64

_SEARCHES = ("battle of hastings", "fall of constantinople", "moon landing", "french revolution", "printing press")
_ACCOUNT = Call("get_account", {}, lambda account: account["tier"] == "free")
_CONVERSIONS = [Conversion.numbered(number).for_us() for number in range(1440)]
_BUILT_IN = [
    *(Call("search_moments", {"query": query}, lambda found: bool(found["items"])) for query in _SEARCHES),
    *(Call("get_moment", {"path": name}, lambda moment: bool(moment["edges"])) for name in _SEARCHES[:2]),
]


def _mix(*shares: tuple[int, Sequence[Call]]) -> Iterator[Call]:
    """So many of each kind in turn, without end."""
    turns = [calls for share, kind in shares for calls in [itertools.cycle(kind)] * share]
    return map(next, itertools.cycle(turns))


async def _readings(ours: Ours, calls: Iterator[Call]) -> dict[str, list[float]]:
    keys = await ours.new_keys(CALLERS)
    requests = (
        Request.of(call, keys[number % CALLERS], ERAS[number % len(ERAS)], "/mcp?toolsets=all")
        for number, call in enumerate(calls)
    )
    readings = {name: [megabytes(pid)] for name, pid in ours.processes.items() if name in (*SERVICES, "embedded")}
    for before, mark in itertools.pairwise(MARKS):
        await send(ours.port, itertools.islice(requests, mark - before), CONNECTIONS)
        for name, so_far in readings.items():
            so_far.append(megabytes(ours.processes[name]))
    return readings


async def measure() -> list[Table]:
    async with Outside.serving() as outside, split(outside, {}) as apart, embedded(outside) as together:
        services, whole = await asyncio.gather(
            _readings(apart, _mix((150, outside.moments), (48, _CONVERSIONS), (1, [_ACCOUNT]))),
            _readings(together, _mix((197, _CONVERSIONS), (1, _BUILT_IN), (1, [_ACCOUNT]))),
        )
    readings = services | whole
    growth = max(100 * (each[-1] / each[len(MARKS) // 2] - 1) for each in readings.values())
    return [
        Table(
            f"Resident MB, after so many calls from {CALLERS:,} callers",
            ["Process", *(f"{mark:,}" for mark in MARKS)],
            [[name, *map(round, each)] for name, each in readings.items()],
        ),
        targets(
            "Memory",
            at_most("The largest service, MB", round(max(map(max, services.values()))), 180),
            at_most("Embedded, MB", round(max(whole["embedded"])), 300),
            at_most("The most that a process grew in the second half, %", growth, 5),
        ),
    ]
