"""CPU, memory and latency, summed over rounds."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from bench.rig.load import Request, send

Processes = Mapping[str, int]  # Process ids, by name.

SPEED_COLUMNS = ("Calls/s", "Errors", "p50 ms", "p99 ms", "CPU ms/call")


def cpu_seconds(pid: int) -> float:
    """User and system time, with that of its children: PostgreSQL has one for each connection."""
    return sum(sum(times[:4]) for times in _of_family(pid, psutil.Process.cpu_times))


def megabytes(pid: int) -> float:
    """Resident memory, with that of its children."""
    return sum(memory.rss for memory in _of_family(pid, psutil.Process.memory_info)) / 1e6


def _of_family(pid, read):
    parent = psutil.Process(pid)
    yield read(parent)
    for child in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            yield read(child)


@dataclass
class Meter:
    processes: Processes
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0
    cpu: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def running(self) -> Iterator[None]:
        before = {name: cpu_seconds(pid) for name, pid in self.processes.items()}
        began = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - began
        self.cpu.update({name: cpu_seconds(pid) - before[name] for name, pid in self.processes.items()})

    async def load(self, port: int, requests: Iterable[Request], connections: int, linger: float = 0) -> None:
        """CPU is counted for `linger` seconds more, in which a server writes its last traces and usage rows."""
        with self.running():
            latencies, refusals = await send(port, requests, connections)
            await asyncio.sleep(linger)
        self.seconds -= linger
        self.latencies += latencies
        self.errors += len(refusals)

    @property
    def calls_a_second(self) -> float:
        return len(self.latencies) / self.seconds

    def cpu_ms(self, *names: str) -> float:
        """Per call: of the named processes, or of all."""
        return 1000 * sum(self.cpu[name] for name in names or self.processes) / len(self.latencies)

    def latency_ms(self, percentile: int) -> float:
        return 1000 * sorted(self.latencies)[len(self.latencies) * percentile // 100]

    def speed(self) -> list[float]:
        """Goes under SPEED_COLUMNS."""
        return [round(self.calls_a_second), self.errors, self.latency_ms(50), self.latency_ms(99), self.cpu_ms()]

    def megabytes(self) -> int:
        return round(sum(map(megabytes, self.processes.values())))
