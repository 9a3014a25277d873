"""The moments that match some tokens and filters, counted and ordered without reading more than a bounded number."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from sqlalchemy import ColumnElement, Select, false, func, or_, select, true, union

from timepoint_api.history.common import MAX_MATCHES
from timepoint_graph.builtin import fulltext
from timepoint_graph.builtin.rows import MOMENT_COLUMNS, moments_from, visible
from timepoint_graph.builtin.store import Store
from timepoint_graph.dates import ALL_TIME, Period
from timepoint_graph.graph import Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.query import Query
from timepoint_graph.search.words import stems
from timepoint_graph.tables import moments

# Adding 0 hides a column's own index, so that the full-text index always leads.
_BEGINS = moments.c.begins + 0
_FEW = 200


@dataclass(frozen=True)
class Matching:
    store: Store
    conditions: tuple[ColumnElement[bool], ...]
    groups: fulltext.Groups = ()

    @classmethod
    def of(cls, store: Store, selection: Selection, viewer: Viewer) -> Self:
        matching, period = cls(store, (visible(moments, viewer),)), selection.period
        if period != ALL_TIME:
            begins_then = _BEGINS.between(period.first.earliest, period.last.latest)
            matching = matching.having(fulltext.in_years(period)).where(begins_then)
        if selection.place:
            names = [[fulltext.in_place(stem)] for stem in stems(selection.place)]
            matching = matching.having(*names) if names else matching.where(false())
        return matching

    def having(self, *groups: Collection[str]) -> Self:
        return replace(self, groups=(*self.groups, *groups))

    def where(self, *conditions: ColumnElement[bool]) -> Self:
        return replace(self, conditions=(*self.conditions, *conditions))

    def with_all_of(self, query: Query) -> Self:
        matching = self.having(*(term.stems for term in query.terms))
        if query.day:
            return matching.having([fulltext.on_day(*query.day)])
        if period := query.period:
            overlaps = (period.last.latest >= _BEGINS, moments.c.ends >= period.first.earliest)
            return matching.having([*fulltext.in_years(period), fulltext.LASTING]).where(*overlaps)
        return matching

    def select(self, *columns: Any) -> Select[Any]:
        found = select(*columns).where(*self.conditions)
        if not self.groups:
            return found
        indexed = fulltext.index.join(moments, moments.c.number == fulltext.index.c.rowid)
        return found.select_from(indexed).where(self.store.matches(self.groups))

    async def count(self) -> int:
        """It stops one beyond MAX_MATCHES."""
        counted = self.select(moments.c.number).limit(MAX_MATCHES + 1).subquery()
        [(total,)] = await self.store.rows(select(func.count()).select_from(counted))
        return int(total)

    async def some(self, most: int) -> list[Moment]:
        return moments_from(await self.store.rows(self.select(*MOMENT_COLUMNS).limit(most)))

    async def earliest(self, limit: int, offset: int, total: int) -> list[Moment]:
        matching = self
        if self.groups and total > MAX_MATCHES:
            # The page ends no later than it would in any sample of the matches, so later years need no sorting.
            sample = self.select(moments.c.begins).limit(MAX_MATCHES).subquery()
            if last := await self.store.rows(select(sample).order_by(sample.c.begins).offset(offset + limit).limit(1)):
                matching = self.having(fulltext.in_years(Period.of_years(None, last[0].begins // 10_000)))
        page = matching.select(moments.c.number).order_by(
            _BEGINS if self.groups else moments.c.begins, moments.c.number
        )
        return await self._hydrated(page.limit(limit).offset(offset))

    async def best_known(self, limit: int, offset: int, total: int, named: fulltext.Groups = ()) -> list[Moment]:
        """Starter moments first. When they fill the page, the many others are never sorted."""
        if total <= _FEW:
            return await self._by_prominence([self], limit, offset, named)
        starter = self.having([fulltext.STARTER]) if self.groups else self.where(moments.c.is_starter == true())
        page = await self._by_prominence([starter], limit, offset, named)
        return page if len(page) == limit else await self._by_prominence([starter, self], limit, offset, named)

    async def _by_prominence(
        self, sources: Sequence[Self], limit: int, offset: int, named: fulltext.Groups
    ) -> list[Moment]:
        """Starter moments, then those whose names have the `named` tokens, then the most linked."""
        facts = (
            moments.c.number,
            moments.c.is_starter,
            moments.c.link_count,
            func.length(moments.c.name).label("size"),
        )
        found = [select(source.select(*facts).limit(MAX_MATCHES).subquery()) for source in sources]
        pool = (union(*found) if len(found) > 1 else found[0]).subquery()
        order: list[Any] = [pool.c.is_starter.desc(), pool.c.link_count.desc(), pool.c.size, pool.c.number]
        if named:
            in_name = (
                select(fulltext.index.c.rowid).where(self.store.matches([*source.groups, *named])).limit(MAX_MATCHES)
                for source in sources
            )
            order.insert(1, or_(*map(pool.c.number.in_, in_name)).desc())
        return await self._hydrated(select(pool.c.number).order_by(*order).limit(limit).offset(offset))

    async def _hydrated(self, numbers: Select[Any]) -> list[Moment]:
        """Records are fetched after the sort, which would otherwise carry them all."""
        wanted: Sequence[int] = [row.number for row in await self.store.rows(numbers)]
        rows = await self.store.rows(select(moments.c.number, *MOMENT_COLUMNS).where(moments.c.number.in_(wanted)))
        return moments_from(sorted(rows, key=lambda row: wanted.index(row.number)))
