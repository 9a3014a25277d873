"""Steady traffic to every service, and a record of how each call went."""

import asyncio
import json
import statistics
import time
import uuid
from collections import Counter
from dataclasses import dataclass
from functools import partial

import aiohttp

from tests.support.edge import request_for
from tests.support.gateway import person
from tests.support.waiting import eventually
from timepoint_api.catalog import CATALOG
from timepoint_api.errors import Refusal

READS = {"search_moments": {"query": "war", "limit": 3}, "get_current_time": {"city": "Tokyo"}, "get_account": {}}
QUICK_MS = 2000
WRITE = "generate_moment"
ON_THE_BUS = "list_teams"  # It takes a signed-in person, whose token a test can make but whose sign-in it cannot.


@dataclass(frozen=True)
class Outcome:
    tool: str
    status: int
    answer: dict
    seconds: float

    @property
    def code(self):
        return self.answer.get("code", "ok")

    @property
    def is_retryable(self):
        return self.answer.get("retryable", False)


async def call(http, url, tool, arguments, key=None, headers=None):
    message, usual = request_for("tools/call", {"name": tool, "arguments": arguments})
    usual |= {"Accept": "application/json"} | ({"X-API-Key": key} if key else {}) | (headers or {})
    began, status = time.perf_counter(), 0
    try:
        async with http.post(f"{url}/mcp?toolsets=all", json=message, headers=usual) as response:
            status = response.status
            reply = await response.json()
        if "result" in reply:
            answer = json.loads(reply["result"]["content"][0]["text"])
        else:
            answer = {"code": f"http_{status}"} | reply["error"].get("data", {})
    except aiohttp.ClientError as error:
        answer = {"code": f"http_{status}" if status else type(error).__name__}
    return Outcome(tool, status, answer, time.perf_counter() - began)


def median_ms(outcomes):
    return 1000 * statistics.median(each.seconds for each in outcomes)


def tally(outcomes):
    return ", ".join(f"{count} {code}" for code, count in Counter(each.code for each in outcomes).most_common())


class Load:
    """Up to 70 reads and 3 paid writes a second, as one user."""

    def __init__(self, world, user, key):
        self.world, self.user, self.key = world, user, key
        self.outcomes = []
        self._began = {}
        self._last_job = {}
        self._running = True

    async def __aenter__(self):
        senders = [(partial(self.call, tool, arguments), 0.1) for tool, arguments in READS.items()] * 2
        senders += [(self._write, 0.3), (self._on_the_bus, 0.1)]
        self._senders = asyncio.gather(*(self._repeat(*sender) for sender in senders))
        return self

    async def __aexit__(self, *_):
        self._running = False
        await self._senders

    def call(self, tool, arguments):
        return call(self.world.http, self.world.split.url, tool, arguments, self.key)

    @property
    def failures(self):
        return [each for each in self.outcomes if each.code != "ok"]

    def has_a_call_stuck(self):
        return any(time.perf_counter() - began > 1 for began in self._began.values())

    async def flows(self, tools=(*READS, WRITE, ON_THE_BUS), calls=2):
        """Until each tool's last few calls, all made from now on, have succeeded. The result is those made."""
        mark = len(self.outcomes)

        def is_well(tool):
            return [each.code for each in self.outcomes[mark:] if each.tool == tool][-calls:] == ["ok"] * calls

        await eventually(lambda: all(map(is_well, tools)))
        return self.outcomes[mark:]

    async def fails(self, *tools):
        await eventually(lambda: {each.tool for each in self.failures} >= set(tools))

    async def _repeat(self, send, pause):
        while self._running:
            self._began[asyncio.current_task()] = time.perf_counter()
            self.outcomes.append(await send())
            del self._began[asyncio.current_task()]
            await asyncio.sleep(pause)

    async def _write(self):
        """As an agent does, it waits for one job before it asks for the next."""
        if self._last_job.get("status") in ("queued", "running"):
            outcome = await self.call("get_generation", {"job_id": self._last_job["job_id"]})
        else:
            outcome = await self.call(WRITE, {"query": f"A lamp is lit {uuid.uuid4().hex}"})
        self._last_job = outcome.answer
        return outcome

    async def _on_the_bus(self):
        began, answer = time.perf_counter(), {}
        try:
            await self.world.runtime.services.send(CATALOG[ON_THE_BUS], b"{}", person(self.user))
        except Refusal as refusal:
            answer = refusal.to_wire()
        return Outcome(ON_THE_BUS, 200, answer, time.perf_counter() - began)
