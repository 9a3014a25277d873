"""Token buckets that replicas share in Redis. While Redis fails, each replica counts for itself."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from redis import exceptions
from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection

from timepoint_edge import metrics
from timepoint_edge.limits.buckets import Allowances, LocalBuckets
from timepoint_runtime.tasks import InFlight, every
from timepoint_runtime.timeouts import CoarseTimeout

log = logging.getLogger(__name__)

# Only the calls in hand when Redis freezes wait this long. Later ones do not ask it until a probe succeeds.
TIMEOUT_SECONDS = 0.25
PROBE_SECONDS = 1.0
_KEY_PREFIX = "timepoint:bucket:"
_SCRIPT = Path(__file__).with_name("take.lua").read_bytes()


class _Request(NamedTuple):
    allowances: Allowances
    tokens: int
    wait: asyncio.Future[float | None]


class SharedBuckets:
    """One script call is in flight at a time, and it carries every request that arrived during the last.

    So one bare connection will do, at half the cost of the library's client and its pool.
    """

    def __init__(self, connection: AbstractConnection) -> None:
        self._connection = connection
        self._local = LocalBuckets()
        self._is_down = False
        self._queue: list[_Request] = []
        self._is_sending = False
        self._senders = InFlight()

    @classmethod
    @asynccontextmanager
    async def connect(cls, url: str) -> AsyncIterator["SharedBuckets"]:
        # Each call has a timeout of ours. The library's own would start a task for every command.
        connection = ConnectionPool.from_url(url, socket_timeout=None).make_connection()  # type: ignore[no-untyped-call]
        try:
            buckets = cls(connection)
            await buckets._probe()
            async with every(PROBE_SECONDS, buckets._probe_if_down):
                yield buckets
            await buckets._senders.finish()
        finally:
            await connection.disconnect(nowait=True)

    async def take(self, allowances: Allowances, tokens: int = 1) -> float:
        wait = None if self._is_down else await self._ask(allowances, tokens)
        if wait:
            return wait
        # Counted here too, so that an outage hands nobody a fresh allowance.
        local_wait = await self._local.take(allowances, tokens)
        return local_wait if wait is None else 0

    def _ask(self, allowances: Allowances, tokens: int) -> asyncio.Future[float | None]:
        request = _Request(allowances, tokens, asyncio.get_running_loop().create_future())
        self._queue.append(request)
        if not self._is_sending:
            self._is_sending = True
            self._senders.start(self._send_queue())
        return request.wait

    async def _send_queue(self) -> None:
        while self._queue:
            batch, self._queue = self._queue, []
            waits = None if self._is_down else await self._run(batch, TIMEOUT_SECONDS)
            for position, request in enumerate(batch):
                if not request.wait.done():
                    request.wait.set_result(None if waits is None else waits[position])
        self._is_sending = False

    async def _run(self, batch: list[_Request], seconds: float) -> list[float] | None:
        keys = list({_KEY_PREFIX + name for request in batch for name in request.allowances})
        requests = orjson.dumps([(request.tokens, request.allowances) for request in batch])
        try:
            with CoarseTimeout(seconds):
                waits: list[float] = orjson.loads(await self._evaluate(keys, requests))
        except (exceptions.RedisError, OSError) as error:
            if not self._is_down:
                log.warning("Redis failed (%s). This replica now counts calls for itself.", type(error).__name__)
            self._mark(is_down=True)
            return None
        return waits

    async def _evaluate(self, keys: list[str], requests: bytes) -> Any:
        command = self._connection.pack_command(b"EVAL", _SCRIPT, len(keys), *keys, requests, _KEY_PREFIX)
        with suppress(exceptions.ConnectionError):  # Redis may have closed it while it was idle.
            return await self._send(command)
        return await self._send(command)

    async def _send(self, command: list[bytes]) -> Any:
        """The connection closes itself on any failure or cancellation, and opens again for the next command."""
        await self._connection.send_packed_command(command)
        return await self._connection.read_response()

    async def _probe(self) -> None:
        # It takes a token, as a replica that has become read-only would still answer a ping.
        request = _Request({"probe": 1_000_000}, 1, asyncio.get_running_loop().create_future())
        if await self._run([request], PROBE_SECONDS) is not None:
            self._mark(is_down=False)

    async def _probe_if_down(self) -> None:
        if self._is_down:
            await self._probe()

    def _mark(self, *, is_down: bool) -> None:
        self._is_down = is_down
        metrics.REDIS_DOWN.set(is_down)
