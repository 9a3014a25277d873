"""Clockchain's read routes. What comes from here has not yet been filtered for any viewer."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from timepoint_graph.clockchain import records
from timepoint_graph.clockchain.backend import Backend, address, is_sendable
from timepoint_graph.clockchain.cache import Cache, understood
from timepoint_graph.clockchain.errors import NoSuchRoute, Rejected
from timepoint_graph.clockchain.records import Detail, Hit, Listed, Ties
from timepoint_graph.moments import Moment
from timepoint_graph.paths import with_outer_slash

T = TypeVar("T")
Each = TypeVar("Each")

PAGE = 100
SEARCH_CAP = 20
AT_ONCE = 16
_SECONDS_BETWEEN_TRIES_OF_A_MISSING_ROUTE = 600


class HostedWalk(NamedTuple):
    paths: list[str]
    ties: dict[str, Ties]
    truncated: bool


class Day(NamedTuple):
    month: int
    day: int
    moments: list[Moment]


@dataclass
class Remote:
    backend: Backend
    cache: Cache
    _missing_until: dict[str, float] = field(default_factory=dict)

    async def detail(self, path: str) -> Detail | None:
        if not is_sendable(path):
            return None
        return await self.cache.get(address("moments", path), records.read_detail, lambda found: found.moment.public)

    async def moment(self, path: str) -> Moment | None:
        """Asks for the TDF form, which alone comes without the moment's thousands of links."""
        if not is_sendable(path):
            return None
        target = address("moments", path, format="tdf")
        return await self.cache.get(target, records.read_moment, lambda moment: moment.public)

    async def ties(self, path: str) -> Ties:
        return await self.cache.get(address("graph/neighbors", path), records.read_ties) or {}

    async def search(self, pattern: str) -> list[Hit]:
        return await self.cache.get(address("search", q=pattern), records.read_hits) or []

    async def listed(self, pattern: str | None, first: int | None, last: int | None, offset: int = 0) -> Listed:
        target = address("moments", q=pattern, year_from=first, year_to=last, limit=PAGE, offset=offset or None)
        return await self._required(target, records.read_listed)

    async def branches(self, prefix: str) -> dict[str, int]:
        if prefix.strip("/") and (not is_sendable(prefix) or "%" in prefix):  # It would take % for a wildcard.
            return {}
        target = address("browse", prefix if prefix.strip("/") else None)
        return await self.cache.get(target, _read_branches) or {}

    async def today(self) -> Day:
        return await self._required("today", _read_day)

    async def stats(self) -> dict[str, Any]:
        return await self._required("stats", dict)

    async def random(self) -> Moment | None:
        body, _ = await self.backend.get("random")
        return next(iter(understood(records.read_summaries, [body] if body else [])), None)

    async def hosted_walk(self, route: str, path: str | None, query: Mapping[str, object]) -> HostedWalk | None:
        """None where this Clockchain cannot give it: the open one has none of these routes."""
        if time.monotonic() < self._missing_until.get(route, 0):
            return None
        try:
            return await self.cache.get(address(f"graph/{route}", path, **query), _read_walk)
        except NoSuchRoute:
            self._missing_until[route] = time.monotonic() + _SECONDS_BETWEEN_TRIES_OF_A_MISSING_ROUTE
            return None
        except Rejected:
            return None

    async def _required(self, target: str, read: Callable[[Any], T]) -> T:
        if (answer := await self.cache.get(target, read)) is None:
            raise NoSuchRoute
        return answer


async def at_once(ask: Callable[[Each], Awaitable[T]], each: Iterable[Each]) -> list[T]:
    """Ask about each, a few at a time. The first failure ends the rest."""
    pending = list(each)
    if len(pending) < 2:
        return [await ask(one) for one in pending]
    turns = asyncio.Semaphore(AT_ONCE)

    async def in_turn(one: Each) -> T:
        async with turns:
            return await ask(one)

    tasks = [asyncio.create_task(in_turn(one)) for one in pending]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def _read_branches(body: Mapping[str, Any]) -> dict[str, int]:
    return {str(item["segment"]): int(item["count"]) for item in body["items"]}


def _read_day(body: Mapping[str, Any]) -> Day:
    return Day(body["month"], body["day"], records.read_summaries(body["events"]))


def _read_walk(body: Mapping[str, Any]) -> HostedWalk:
    ties: dict[str, Ties] = {}
    for edge in body["edges"]:
        source, target = with_outer_slash(edge["source"]), with_outer_slash(edge["target"])
        records.add_tie(ties.setdefault(source, {}), target, edge)
        records.add_tie(ties.setdefault(target, {}), source, edge)
    paths = [with_outer_slash(node.get("id") or node["path"]) for node in body["nodes"]]
    return HostedWalk(paths, ties, bool((body.get("meta") or body).get("truncated")))
