"""Causal links, for searches that read thousands and show a few."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any

from timepoint_api.history.common import Direction
from timepoint_graph.graph import Ends, Step
from timepoint_graph.moments import TYPE_ORDER, Link, Viewer
from timepoint_graph.storage.repository import LAST_WRITE, GraphRepository
from timepoint_graph.storage.rows import EVERYONE, audiences_of, link_from
from timepoint_graph.storage.view import LINK_COLUMNS, SIDES, StoredView
from timepoint_graph.walks import LINK_BUDGET
from timepoint_runtime.database.sql import Sql

_IS_CAUSAL = "type IN ('causes', 'influences')"  # The stronger sorts first.
_COUNT = """
    SELECT coalesce(sum(count), 0) FROM graph_counts
    WHERE kind = 'edge_type' AND key IN ('causes', 'influences') AND audience = ANY(?)
"""
_MOST_KEPT = 100_000  # Moments. One without links is kept too, if it is asked about.


class StoredCausalView(StoredView):
    async def causal_ends(self, ids: Sequence[str], direction: Direction, most: int) -> Ends:
        """It reads only an index."""
        near, far = SIDES[direction is Direction.PAST]
        wanted = f"AS link WHERE {near} = ANY(?) AND {_IS_CAUSAL} AND ?"
        found = " UNION ALL ".join(f"SELECT source, target, type, weight FROM {each} {wanted}" for each in self._tables)
        in_order = f"SELECT {near}, {far} FROM ({found}) found ORDER BY {near}, type, weight DESC, {far} LIMIT ?"
        parts = (part for table in self._tables for part in ([*ids], self._shown(table)))
        rows = await self.store.fetch(in_order, *parts, most)
        ends: dict[str, list[str]] = {each: [] for each in (ids if len(rows) < most else (row[0] for row in rows))}
        for one, other in rows:
            ends[one].append(other)
        return ends

    async def strongest_links(self, steps: Collection[Step]) -> Mapping[Step, Link]:
        rows: list[Any] = []
        pairs = Sql(", ".join(["(?, ?)"] * len(steps)), *(end for step in steps for end in step))
        for table in self._tables if steps else ():
            between = f"(VALUES ?) AS step CROSS JOIN {table} AS link WHERE source = column1 AND target = column2"
            rows += await self.store.fetch(
                f"SELECT {LINK_COLUMNS} FROM {between} AND {_IS_CAUSAL} AND ?", pairs, self._shown(table)
            )
        weakest_first = sorted(map(link_from, rows), key=lambda link: -TYPE_ORDER[link.type])
        return {(link.source, link.target): link for link in weakest_first}


@dataclass(frozen=True)
class _Cache:
    """The ends of the public links that have been read since one write."""

    last_write: str | None = None
    causes: dict[str, Sequence[str]] = field(default_factory=dict)
    effects: dict[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class _CachedView(StoredCausalView):
    cache: _Cache

    async def causal_ends(self, ids: Sequence[str], direction: Direction, most: int) -> Ends:
        known = self.cache.causes if direction is Direction.PAST else self.cache.effects
        if unknown := [*filterfalse(known.__contains__, ids)]:
            # As anyone, lest a private link that is written meanwhile be kept for all.
            known.update(await StoredCausalView(self.store, Viewer()).causal_ends(unknown, direction, most))
        return {each: known[each] for each in ids if each in known}


class CausalViews:
    """Searches cross the same links again and again. While one search could read them all, their ends are cached."""

    def __init__(self) -> None:
        self._cache = _Cache()

    async def open(self, store: GraphRepository, viewer: Viewer) -> StoredCausalView:
        """For one call. It sees every write that was committed before, by any process."""
        private = [each for each in audiences_of(viewer) if each != EVERYONE]
        [(last_write, public_links, own_links)] = await store.fetch(
            f"SELECT (SELECT value FROM graph_state WHERE name = ?), ({_COUNT}), ({_COUNT})",
            LAST_WRITE,
            [EVERYONE],
            private,
        )
        if last_write is None or public_links >= LINK_BUDGET or own_links or viewer.only:
            return StoredCausalView(store, viewer)
        if last_write != self._cache.last_write or len(self._cache.causes) + len(self._cache.effects) > _MOST_KEPT:
            self._cache = _Cache(last_write)
        return _CachedView(store, viewer, cache=self._cache)
