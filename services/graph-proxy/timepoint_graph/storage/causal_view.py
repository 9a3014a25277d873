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
from timepoint_runtime.database.sql import Sql

_IS_CAUSAL = "type IN ('causes', 'influences')"  # The stronger sorts first.
_MOST_KEPT = 50_000  # Ids, which take about 5 MB.


@dataclass
class KnownEnds:
    """The ends of causal links that have been read since the graph was last written."""

    last_write: str | None = None
    causes: dict[str, Sequence[str]] = field(default_factory=dict)
    effects: dict[str, Sequence[str]] = field(default_factory=dict)
    size: int = 0


@dataclass(frozen=True)
class StoredCausalView(StoredView):
    known: KnownEnds = field(default_factory=KnownEnds)  # If it is shared, it holds only public links.

    async def causal_ends(self, ids: Sequence[str], direction: Direction, most: int) -> Ends:
        known = self.known.causes if direction is Direction.PAST else self.known.effects
        read: Ends = {}
        if unknown := [*filterfalse(known.__contains__, ids)]:
            # As anyone, lest a private link that is written meanwhile be kept for all.
            reader = StoredCausalView(self.store, Viewer()) if self.known.last_write else self
            read = await reader._read_ends(unknown, direction, most)
            if (count := sum(map(len, read.values()))) < most:
                known.update(read)
                self.known.size += len(read) + count
        ends = {each: read[each] if each in read else known[each] for each in ids}
        return ends if sum(map(len, ends.values())) < most else _first_links(ends, most)

    async def _read_ends(self, ids: Sequence[str], direction: Direction, most: int) -> Ends:
        """It reads only an index."""
        near, far = SIDES[direction is Direction.PAST]
        wanted = f"AS link WHERE {near} = ANY(?) AND {_IS_CAUSAL} AND ?"
        found = " UNION ALL ".join(f"SELECT source, target, type, weight FROM {each} {wanted}" for each in self._tables)
        in_order = f"SELECT {near}, {far} FROM ({found}) found ORDER BY {near}, type, weight DESC, {far} LIMIT ?"
        parts = (part for table in self._tables for part in ([*ids], self._shown(table)))
        ends: dict[str, list[str]] = {each: [] for each in ids}
        for one, other in await self.store.fetch(in_order, *parts, most):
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


def _first_links(ends: Ends, most: int) -> Ends:
    """Those that the database gives first, so that a cut answer does not depend on what was known."""
    first = {}
    for near in sorted(ends):
        if kept := ends[near][:most]:
            first[near], most = kept, most - len(kept)
    return first


class CausalViews:
    """Searches cross the same links again and again, so those who see only public ones share what was read."""

    def __init__(self) -> None:
        self._public = KnownEnds()

    async def open(self, store: GraphRepository, viewer: Viewer) -> StoredCausalView:
        """For one call. It sees every write that was committed before, by any process."""
        [(last_write, has_own_links)] = await store.fetch(
            "SELECT (SELECT value FROM graph_state WHERE name = ?), EXISTS (SELECT 1 FROM graph_counts"
            " WHERE kind = 'edge_type' AND key IN ('causes', 'influences') AND audience = ANY(?))",
            LAST_WRITE,
            [each for each in audiences_of(viewer) if each != EVERYONE],
        )
        if last_write is None or has_own_links or viewer.only:
            return StoredCausalView(store, viewer)
        if last_write != self._public.last_write or self._public.size > _MOST_KEPT:
            self._public = KnownEnds(last_write)
        return StoredCausalView(store, viewer, known=self._public)
