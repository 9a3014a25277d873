"""One viewer's moments and links. A hub costs no more than any other moment: each read stops at its limit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from timepoint_api.history.common import EdgeType
from timepoint_graph.graph import Links, Walk
from timepoint_graph.moments import (
    FORWARD_TYPES,
    TYPE_ORDER,
    Link,
    Moment,
    Viewer,
    forward_type,
    in_listed_order,
    reverse_type,
)
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.rows import TYPES, in_audience, link_from, moments_from
from timepoint_graph.tables import collection_links, links
from timepoint_runtime.database.sql import Sql

_MOST_AMONG = 1000
_USUAL_LINKS = 25  # Of one moment.
_HUB_LINKS = 200
_MUTUAL = frozenset(kind for kind in EdgeType if reverse_type(kind) is kind)
SIDES = (("source", "target"), ("target", "source"))

LINK_COLUMNS = ", ".join(f"link.{column.name}" for column in links.columns)
_BETWEEN = f"SELECT {LINK_COLUMNS} FROM {{}} AS link WHERE source = ANY(?) AND target = ANY(?) AND ? LIMIT ?"
_OUTLINES = "SELECT source, target, type, weight FROM {table} WHERE {near} = ANY(?) AND {of_type} AND ?"
_HEAVIEST = "FROM {table} WHERE {near} = ends.value AND type = types.value AND ? ORDER BY weight DESC, {far} LIMIT ?"
_ON_POSTGRES = f"""
    SELECT {LINK_COLUMNS}, ends.value
    FROM unnest(CAST(? AS text[])) AS ends(value), unnest(CAST(? AS text[])) AS types(value),
    LATERAL (SELECT * {_HEAVIEST}) AS link
"""
_ON_SQLITE = f"""
    SELECT {LINK_COLUMNS}, ends.value
    FROM json_each(?) AS ends CROSS JOIN json_each(?) AS types CROSS JOIN {{table}} AS link
    WHERE link.rowid IN (SELECT rowid {_HEAVIEST})
"""


@lru_cache(maxsize=256)
def _stored_as(types: frozenset[EdgeType]) -> dict[tuple[str, str], list[str]]:
    """The stored types that are wanted, for each side from which links are read."""
    as_source = [kind.value for kind in types if kind in FORWARD_TYPES]
    as_target = [forward_type(kind).value for kind in types if reverse_type(kind) in FORWARD_TYPES]
    return {side: kinds for side, kinds in zip(SIDES, (as_source, as_target), strict=True) if kinds}


@lru_cache(maxsize=256)
def _outlines(table: str, types: frozenset[EdgeType]) -> str:
    def of_type(kinds: list[str]) -> str:
        return "true" if len(kinds) == len(FORWARD_TYPES) else f"type IN ({', '.join(map(repr, kinds))})"

    sides = _stored_as(types).items()
    each = (_OUTLINES.format(table=table, near=near, of_type=of_type(kinds)) for (near, _), kinds in sides)
    return " UNION ALL ".join(each) + " LIMIT ?"


@lru_cache(maxsize=256)
def _heaviest(table: str, types: frozenset[EdgeType], *, is_postgres: bool) -> str:
    each = _ON_POSTGRES if is_postgres else _ON_SQLITE
    return " UNION ALL ".join(each.format(table=table, near=near, far=far) for near, far in _stored_as(types))


def _any_has_more(rows: Sequence[Any], most: int) -> bool:
    """Each row ends with the moment from which it was read."""
    return len(rows) > most and max(Counter(row[-1] for row in rows).values()) > most


def _runs(rows: Iterable[Any]) -> list[list[Any]]:
    """Each moment's rows of each type, the heaviest first."""
    runs: dict[object, dict[str, Any]] = defaultdict(dict)
    for row in rows:
        source, target, kind, *_, near = row
        runs[near, kind, near == source or kind in _MUTUAL][target if near == source else source] = row
    return [[run[far] for _, far in sorted((-row[4], far) for far, row in run.items())] for run in runs.values()]


@dataclass(frozen=True)
class StoredView:
    store: GraphRepository
    viewer: Viewer
    cited_only: bool = False

    @cached_property
    def _tables(self) -> list[str]:
        """Where its links are. The collection's come first."""
        return [collection_links.name] * bool(self.viewer.collection) + [links.name] * (not self.viewer.only)

    @cached_property
    def _allowed(self) -> Sql:
        return Sql("? AND cited", in_audience(self.viewer)) if self.cited_only else in_audience(self.viewer)

    def _shown(self, table: str) -> Sql:
        """A link that the collection states too is shown once, as the collection has it."""
        if table == links.name and self.viewer.collection:
            same = "source = link.source AND target = link.target AND type = link.type"
            unless = f"? AND NOT EXISTS (SELECT 1 FROM graph_collection_links WHERE {same} AND ?)"
            return Sql(unless, self._allowed, self._allowed)
        return self._allowed

    async def moments(self, ids: Collection[str]) -> Mapping[str, Moment]:
        if not ids:
            return {}
        # By audience, since SQLite would prefer a collection's index to that of ids.
        wanted = "SELECT record, link_count FROM graph_moments WHERE id = ANY(?) AND ?"
        found = moments_from(await self.store.fetch(wanted, [*ids], in_audience(self.viewer)))
        return {moment.id: moment for moment in found}

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        if not (ids and types):
            return Links([])
        rows: list[Any] = []
        types = frozenset(types)
        parts = [part for kinds in _stored_as(types).values() for part in ([*ids], kinds, self._allowed, most + 1)]
        for table in reversed(self._tables):
            rows += await self.store.fetch(_heaviest(table, types, is_postgres=self.store.database.is_postgres), *parts)
        truncated = False
        if _any_has_more(rows, most):
            runs = _runs(rows)
            rows, truncated = [row for run in runs for row in run[:most]], max(map(len, runs)) > most
        return Links([*map(link_from, {row[:3]: row for row in rows}.values())], truncated)

    async def links_among(self, ids: Collection[str]) -> Links:
        rows = await self._between([*ids], [*ids])
        return Links([*map(link_from, rows[:_MOST_AMONG])], truncated=len(rows) > _MOST_AMONG)

    async def joining_links(self, ids: Sequence[str], others: Sequence[str]) -> Sequence[Link]:
        """Each pair is looked up, so only for a moment that has more links than there are others."""
        others = [*others[:_MOST_AMONG]]
        many = "SELECT id FROM graph_moments WHERE id = ANY(?) AND link_count > ?"
        hubs = [hub for (hub,) in await self.store.fetch(many, [*ids], max(len(others), _HUB_LINKS))]
        return [*map(link_from, await self._between(hubs, others) + await self._between(others, hubs))] if hubs else []

    async def _between(self, sources: list[str], targets: list[str]) -> list[Any]:
        rows: list[Any] = []
        for table in self._tables:
            rows += await self.store.fetch(
                _BETWEEN.format(table), sources, targets, self._shown(table), _MOST_AMONG + 1
            )
        return rows

    async def page(self, moment_id: str, types: Collection[EdgeType], offset: int, limit: int) -> Links:
        """Counting and skipping read only the index, so a late page costs about what the first does."""
        if not offset:  # Most moments' links all fit on one page, which takes one query.
            whole = await self.links([moment_id], types, limit)
            if not whole.truncated and len(whole.links) <= limit:
                return Links(in_listed_order(moment_id, whole.links))
        sizes = (
            Sql(
                f"SELECT {at}, {side}, type, count(*) FROM {table} AS link WHERE {near} = ? AND ? GROUP BY type",
                moment_id,
                self._shown(table),
            )
            for at, table in enumerate(self._tables)
            for side, (near, _) in enumerate(SIDES)
        )
        runs = sorted(
            (TYPE_ORDER[read_as], at, side, kind, size)
            for at, side, kind, size in await self.store.database.fetch(Sql.joined(" UNION ALL ", sizes))
            if (read_as := reverse_type(EdgeType(kind)) if side else EdgeType(kind)) in types
        )
        found: list[Link] = []
        passed = 0
        for _, at, side, kind, size in runs:
            if offset < passed + size and len(found) < limit:
                table, skipped = self._tables[at], max(0, offset - passed)
                found += await self._run(table, moment_id, side, kind, skipped, limit - len(found))
            passed += size
        return Links(found, truncated=offset + len(found) < passed)

    async def _run(self, table: str, moment_id: str, side: int, kind: str, offset: int, limit: int) -> list[Link]:
        near, far = SIDES[side]
        run = Sql(f"FROM {table} AS link WHERE {near} = ? AND type = ? AND ?", moment_id, kind, self._shown(table))
        ends = Sql(f"SELECT {far} ? ORDER BY weight DESC, {far} LIMIT ? OFFSET ?", run, limit, offset)
        rows = await self.store.fetch(f"SELECT {LINK_COLUMNS} ? AND {far} IN (?)", run, ends)
        return sorted(map(link_from, rows), key=lambda link: (-link.weight, link.other_end(moment_id)))


class OutlineView(StoredView):
    """For a search that reads many links and shows a few. A link may have only its ends, type and weight."""

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        """It reads only an index. So when it leaves links out, they need not be the lightest."""
        if not (ids and types):
            return Links([])
        rows: list[Any] = []
        types, limit = frozenset(types), most + _USUAL_LINKS * len(ids)
        parts = [[*ids], self._allowed] * len(_stored_as(types))
        for table in reversed(self._tables):
            rows += await self.store.fetch(_outlines(table, types), *parts, limit)
        weights = {row[:3]: row[3] for row in rows}
        found = [Link(one, TYPES[kind], other, "", weight) for (one, other, kind), weight in weights.items()]
        return Links(found, truncated=len(rows) >= limit)

    async def filled(self, chain: Walk) -> Walk:
        """The chain with its links in full."""
        if not chain.links:
            return chain
        whole = {link.key: link for link in (await self.links_among(chain.hops)).links}
        if any(link.key not in whole for link in chain.links):  # It was removed meanwhile.
            return Walk(truncated=True)
        return replace(chain, links=[whole[link.key] for link in chain.links])
