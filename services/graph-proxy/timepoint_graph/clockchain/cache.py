"""All our users share Clockchain's rate limits, so an answer is asked for once and used by many."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from cachetools import TTLCache

from timepoint_api.errors import Refusal
from timepoint_api.model import Model
from timepoint_graph.clockchain.call_state import CallState, current_call
from timepoint_graph.clockchain.errors import PASSING, Down
from timepoint_graph.clockchain.metrics import CACHE
from timepoint_runtime.dispatch import seconds_left
from timepoint_runtime.single_flight import SingleFlight
from timepoint_runtime.timeouts import CoarseTimeout

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

STALE_SECONDS = 600  # How long past its life an answer may stand in during an outage.
_SECONDS_TO_REPLY = 0.25
_SMALLEST_ENTRY = 500

_HIT, _MISS, _MERGED, _STALE = (CACHE.labels(result) for result in ("hit", "miss", "merged", "stale"))


class Fetch(Protocol[T_co]):
    def __call__(self, *, retry: bool) -> Awaitable[T_co | None]: ...


class _Entry(NamedTuple):
    value: Any
    size: int
    fetched_at: float


class _Result(NamedTuple):
    result: Model
    parts: dict[str, float]  # When each answer that it was made from was fetched, by key.


class Cache:
    """Holds what Clockchain said, not what a caller may see of it, and results that are the same for every caller."""

    def __init__(self, seconds: float, most_bytes: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds = seconds
        self._clock = clock
        self._entries: TTLCache[str, _Entry] = TTLCache(
            most_bytes, seconds + STALE_SECONDS, clock, getsizeof=lambda entry: entry.size
        )
        self._in_flight: SingleFlight[Any] = SingleFlight()

    def forget(self) -> None:
        """After a write. A request already under way may have missed it, so is neither joined nor kept."""
        self._entries.clear()
        self._in_flight = SingleFlight()
        current_call().seen.clear()

    async def get(self, key: str, fetch: Fetch[T], keep: Callable[[T], bool] = lambda _: True) -> T | None:
        """None means that there is no such moment, and is never kept."""
        seen = current_call().seen
        if key not in seen:
            seen[key] = await self._freshest(key, fetch, keep)
        return cast("T | None", seen[key])

    def result(self, key: str) -> Model | None:
        """It stands only while every answer that it was made from does."""
        entry = self._entries.get(key)
        if not (entry and self._is_fresh(entry)):
            return None
        kept: _Result = entry.value
        if not all((part := self._entries.get(name)) and part.fetched_at == at for name, at in kept.parts.items()):
            return None
        _HIT.inc()
        return kept.result

    def keep_result(self, key: str, result: Model, call: CallState) -> None:
        """Only if all that it was made from is kept too, so that none of it is private."""
        if not call.is_reusable or call.is_spent:
            return
        parts = {
            name: part.fetched_at
            for name, seen in call.seen.items()
            if (part := self._entries.get(name)) and part.value is seen
        }
        if parts and len(parts) == len(call.seen):
            self._keep(key, _Result(result, parts), len(result.model_dump_json()), min(parts.values()))

    def _is_fresh(self, entry: _Entry) -> bool:
        return self._clock() - entry.fetched_at < self._seconds

    def _keep(self, key: str, value: object, size: int, fetched_at: float) -> None:
        if size <= self._entries.maxsize:
            self._entries[key] = _Entry(value, max(size, _SMALLEST_ENTRY), fetched_at)

    async def _freshest(self, key: str, fetch: Fetch[T], keep: Callable[[T], bool]) -> Any:
        call, old = current_call(), self._entries.get(key) if self._seconds else None
        if old and self._is_fresh(old):
            _HIT.inc()
            return old.value
        call.budget -= 1
        try:
            with CoarseTimeout(seconds_left() - _SECONDS_TO_REPLY):
                return await self._merged(key, fetch, keep, retry=old is None)
        except (TimeoutError, *PASSING) as failure:
            call.is_reusable = False
            if old is None:
                raise (failure if isinstance(failure, Refusal) else Down()) from None
        _STALE.inc()
        call.stale_seconds = max(call.stale_seconds or 0, self._clock() - old.fetched_at)
        return old.value

    async def _merged(self, key: str, fetch: Fetch[T], keep: Callable[[T], bool], *, retry: bool) -> Any:
        in_flight = self._in_flight

        async def fetch_and_keep() -> T | None:
            _MISS.inc()
            value = await fetch(retry=retry)
            if self._seconds and in_flight is self._in_flight:
                self._entries.pop(key, None)
                # Weighed as we hold it: a moment comes with megabytes of links and image, which we drop.
                if value is not None and keep(value):
                    self._keep(key, value, len(repr(value)), self._clock())
            return value

        if key in in_flight:
            _MERGED.inc()
        return await in_flight.run(key, fetch_and_keep)
