"""The built-in graph's reads."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, func, select

from timepoint_api.history.common import MAX_MATCHES
from timepoint_api.history.finding import Branch, GraphStats, YearRange
from timepoint_graph import walks
from timepoint_graph.browsing import branches, date_order
from timepoint_graph.builtin import fulltext
from timepoint_graph.builtin.matching import Matching
from timepoint_graph.builtin.rows import EVERYONE, MOMENT_COLUMNS, moments_from, visible
from timepoint_graph.builtin.searching import Searcher
from timepoint_graph.builtin.store import Store
from timepoint_graph.builtin.tally import CONFIDENCE_UNITS, COUNTED_DEPTH
from timepoint_graph.builtin.view import BuiltInView
from timepoint_graph.dates import UNDATED
from timepoint_graph.graph import Listing, Matches, Plan, Selection, View, Walk
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.query import Query
from timepoint_graph.tables import counts, handles, moments

_STATS = ("layer", "edge_type", "source", "source_type", "schema_version", "text_model")
_MOST_KINDS = 25
_NAMED_IN_BROWSING = 200
_BEST_KNOWN = (moments.c.is_starter.desc(), moments.c.link_count.desc(), moments.c.begins, moments.c.number)


@dataclass(frozen=True)
class BuiltInGraph:
    store: Store

    async def moment(self, path: str, viewer: Viewer) -> Moment | None:
        named = select(*MOMENT_COLUMNS).join_from(handles, moments).where(handles.c.handle == path)
        # A viewer's own draft comes before a public moment that has since taken the same path.
        return await self._first(named.where(visible(handles, viewer)).order_by(handles.c.audience.desc()))

    async def search(self, query: Query, selection: Selection, viewer: Viewer) -> Matches:
        return await Searcher(self.store, viewer).search(query, selection)

    async def timeline(
        self, topic: Query | None, selection: Selection, viewer: Viewer, *, best_known_first: bool = False
    ) -> Listing:
        if topic or selection.place:
            matching = Matching.of(self.store, selection, viewer)
        else:
            begins_then = moments.c.begins.between(selection.period.first.earliest, selection.period.last.latest)
            matching = Matching(self.store, (visible(moments, viewer), begins_then))
        matching = matching.where(moments.c.begins != UNDATED.earliest, doubting=[fulltext.in_year(UNDATED.year)])
        if topic:
            matching = matching.with_all_of(await Searcher(self.store, viewer).spelt(topic))
        total = await matching.count() if selection.wants_total else MAX_MATCHES + 1
        if best_known_first:
            page = await matching.best_known(selection.limit, selection.offset, total)
        else:
            page = await matching.earliest(selection.limit, selection.offset, total, selection.period.first)
        return Listing(page, min(total, MAX_MATCHES), total <= MAX_MATCHES)

    async def on_day(self, month: int, day: int, selection: Selection, viewer: Viewer) -> Listing:
        matching = Matching(self.store, (moments.c.day_of_year == month * 100 + day, visible(moments, viewer)))
        total = await matching.count()
        page = await matching.best_known(selection.limit, selection.offset, total)
        return Listing(page, min(total, MAX_MATCHES), total <= MAX_MATCHES)

    async def browse(self, prefix: str, selection: Selection, viewer: Viewer) -> Sequence[Branch]:
        page = slice(selection.offset, selection.offset + selection.limit)
        # "0" is the character after "/".
        under = (moments.c.path > f"{prefix}/", moments.c.path < f"{prefix}0", visible(moments, viewer))
        named = select(moments.c.path, moments.c.name).where(*under).order_by(*_BEST_KNOWN)
        if prefix.count("/") >= COUNTED_DEPTH:
            return branches(prefix, [(row.path, row.name) for row in await self.store.rows(named)])[page]
        counted = (await self._counts([prefix], viewer))[prefix]
        shown = {segment: counted[segment] for segment in sorted(counted, key=date_order)[page]}
        rows = await self.store.rows(named.limit(_NAMED_IN_BROWSING)) if shown and prefix != "/" else []
        return branches(prefix, [(row.path, row.name) for row in rows], shown)

    async def random(self) -> Moment | None:
        numbers = select(moments.c.number).where(moments.c.audience == EVERYONE).limit(1)
        ends = (numbers.order_by(order).scalar_subquery() for order in (moments.c.number, moments.c.number.desc()))
        [(first, last)] = await self.store.rows(select(*ends))
        if first is None:
            return None
        onward = (moments.c.number >= random.randint(first, last), moments.c.audience == EVERYONE)
        return await self._first(select(*MOMENT_COLUMNS).where(*onward).order_by(moments.c.number))

    async def stats(self, viewer: Viewer) -> GraphStats:
        counted = await self._counts(["total", *_STATS], viewer)
        dated = select(moments.c.begins).where(visible(moments, viewer), moments.c.begins != UNDATED.earliest)
        extremes = (
            dated.order_by(moments.c.begins),
            dated.order_by(moments.c.begins.desc()),
            select(moments.c.updated_at).where(visible(moments, viewer)).order_by(moments.c.updated_at.desc()),
        )
        [(first, last, updated)] = await self.store.rows(select(*(one.limit(1).scalar_subquery() for one in extremes)))
        total = counted["total"]
        kinds: dict[str, Any] = {f"{kind}_counts": dict(counted[kind].most_common(_MOST_KINDS)) for kind in _STATS}
        return GraphStats(
            total_moments=total["moments"],
            total_nodes=total["moments"],
            total_edges=counted["edge_type"].total(),
            date_range=YearRange(min_year=first and first // 10_000, max_year=last and last // 10_000),
            avg_confidence=round(total["confidence"] / CONFIDENCE_UNITS / total["rated"], 3)
            if total["rated"]
            else None,
            nodes_with_images=total["images"],
            last_updated=updated and updated.isoformat(timespec="seconds"),
            **kinds,
        )

    def view(self, viewer: Viewer) -> View:
        return BuiltInView(self.store, viewer)

    async def traverse(self, start: Moment, plan: Plan, viewer: Viewer) -> Walk:
        return await walks.traverse(self.view(viewer), start, plan)

    async def explore(self, start: Moment, plan: Plan, viewer: Viewer) -> Walk:
        return await walks.explore(self.view(viewer), start, plan)

    async def find_path(self, start: Moment, goal: Moment, plan: Plan, viewer: Viewer) -> Walk:
        return await walks.find_path(self.view(viewer), start, goal, plan)

    async def _first(self, statement: Select[Any, Any]) -> Moment | None:
        return next(iter(moments_from(await self.store.rows(statement.limit(1)))), None)

    async def _counts(self, kinds: Collection[str], viewer: Viewer) -> dict[str, Counter[str]]:
        sums = select(counts.c.kind, counts.c.key, func.sum(counts.c["count"])).group_by(counts.c.kind, counts.c.key)
        counted: dict[str, Counter[str]] = defaultdict(Counter)
        for kind, key, count in await self.store.rows(sums.where(counts.c.kind.in_(kinds), visible(counts, viewer))):
            counted[kind][key] = int(count)
        return counted
