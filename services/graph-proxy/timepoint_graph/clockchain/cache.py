"""All our users share Clockchain's rate limits, so an answer is asked for once and used by many."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

from cachetools import TTLCache

from timepoint_api.errors import Refusal
from timepoint_graph.clockchain.backend import Backend
from timepoint_graph.clockchain.errors import PASSING, Down, Faulted
from timepoint_graph.clockchain.metrics import CACHE
from timepoint_graph.clockchain.visit import current_visit
from timepoint_runtime.dispatch import seconds_left

T = TypeVar("T")

STALE_SECONDS = 600  # How long past its life an answer may stand in during an outage.
_SECONDS_TO_REPLY = 0.25
_SMALLEST_ENTRY = 500

_HIT, _MISS, _MERGED, _STALE = (CACHE.labels(result) for result in ("hit", "miss", "merged", "stale"))


class _Entry(NamedTuple):
    value: Any
    size: int
    fetched_at: float


class Cache:
    """Holds what Clockchain said, not what a caller may see of it: that is decided afterwards, on every call."""

    def __init__(
        self, backend: Backend, seconds: float, most_bytes: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._backend = backend
        self._seconds = seconds
        self._clock = clock
        self._entries: TTLCache[str, _Entry] = TTLCache(
            most_bytes, seconds + STALE_SECONDS, clock, getsizeof=lambda entry: entry.size
        )
        self._in_flight: dict[str, asyncio.Future[Any]] = {}

    def forget(self) -> None:
        """After a write. A request already under way may have missed it, so is neither joined nor kept."""
        self._entries.clear()
        self._in_flight = {}
        current_visit().seen.clear()

    async def get(self, target: str, read: Callable[[Any], T], keep: Callable[[T], bool] = lambda _: True) -> T | None:
        """The answer as `read` understands it, or None if there is no such moment."""
        seen = current_visit().seen
        if target not in seen:
            seen[target] = await self._freshest(target, read, keep)
        return cast(T | None, seen[target])

    async def _freshest(self, target: str, read: Callable[[Any], T], keep: Callable[[T], bool]) -> Any:
        visit, old = current_visit(), self._entries.get(target) if self._seconds else None
        if old and self._clock() - old.fetched_at < self._seconds:
            _HIT.inc()
            return old.value
        visit.budget -= 1
        try:
            try:
                async with asyncio.timeout(seconds_left() - _SECONDS_TO_REPLY):
                    return await self._merged(target, read, keep, retry=old is None)
            except TimeoutError:
                raise Down from None
        except PASSING:
            if old is None:
                raise
        _STALE.inc()
        visit.stale_seconds = max(visit.stale_seconds or 0, self._clock() - old.fetched_at)
        return old.value

    async def _merged(self, target: str, read: Callable[[Any], T], keep: Callable[[T], bool], *, retry: bool) -> Any:
        while leader := self._in_flight.get(target):
            await asyncio.wait([leader])
            if not leader.cancelled():  # If its caller gave up, one of those who waited takes over.
                _MERGED.inc()
                if isinstance(outcome := leader.result(), Refusal):
                    raise outcome
                return outcome
        _MISS.inc()
        in_flight = self._in_flight
        in_flight[target] = future = asyncio.get_running_loop().create_future()
        try:
            body, size = await self._backend.get(target, retry=retry)
            value = None if body is None else understood(read, body)
        except Refusal as refusal:
            future.set_result(refusal)
            raise
        else:
            future.set_result(value)
        finally:
            future.cancel()
            del in_flight[target]
        if self._seconds and in_flight is self._in_flight:
            self._entries.pop(target, None)
            if value is not None and keep(value) and size <= self._entries.maxsize:
                self._entries[target] = _Entry(value, max(size, _SMALLEST_ENTRY), self._clock())
        return value


def understood(read: Callable[[Any], T], body: Any) -> T:
    try:
        return read(body)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Faulted from error
