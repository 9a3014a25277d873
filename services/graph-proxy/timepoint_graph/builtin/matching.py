"""The moments that match some tokens and filters, counted and ordered without reading more than a bounded number."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from sqlalchemy import ColumnElement, CompoundSelect, Select, and_, case, false, func, or_, select, true, union_all

from timepoint_api.history.common import MAX_MATCHES
from timepoint_graph.builtin import fulltext
from timepoint_graph.builtin.rows import MOMENT_COLUMNS, moments_from, visible
from timepoint_graph.builtin.store import Store
from timepoint_graph.dates import ALL_TIME, UNDATED, Date, Period
from timepoint_graph.graph import Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.query import Query
from timepoint_graph.search.whereabouts import asked_for
from timepoint_graph.tables import moments

_FEW = 200
_MANY = 1000
_FIRST_REACH = 16  # Moments of any kind, for each match that is wanted.


def _edges_of(period: Period) -> list[str]:
    """The years whose tokens do not settle whether a moment lies in the period."""
    return [fulltext.in_year(date.year) for date in (period.first, period.last, UNDATED)]


@dataclass(frozen=True)
class Matching:
    store: Store
    conditions: tuple[ColumnElement[bool], ...]
    groups: fulltext.Groups = ()
    # A moment that has the groups' tokens, and none of these, is sure to meet the conditions.
    doubtful: frozenset[str] = frozenset({fulltext.PRIVATE})

    @classmethod
    def of(cls, store: Store, selection: Selection, viewer: Viewer) -> Self:
        matching, period = cls(store, (visible(moments, viewer),)), selection.period
        if period != ALL_TIME:
            begins_then = moments.c.begins.between(period.first.earliest, period.last.latest)
            matching = matching.having(fulltext.in_years(period)).where(begins_then, doubting=_edges_of(period))
        if selection.place:
            matching = matching.having(*([fulltext.in_place(name)] for name in asked_for(selection.place) or [""]))
        return matching

    def having(self, *groups: Collection[str]) -> Self:
        return replace(self, groups=(*self.groups, *groups))

    def where(self, *conditions: ColumnElement[bool], doubting: Collection[str]) -> Self:
        """Any match that fails the conditions must have one of the `doubting` tokens."""
        return replace(self, conditions=(*self.conditions, *conditions), doubtful=self.doubtful.union(doubting))

    def with_all_of(self, query: Query) -> Self:
        matching = self.having(*(term.stems for term in query.terms))
        if query.day:
            return matching.having([fulltext.on_day(*query.day)])
        if period := query.period:
            overlaps = (moments.c.begins <= period.last.latest, moments.c.ends >= period.first.earliest)
            matching = matching.having([*fulltext.in_years(period), fulltext.LASTING])
            return matching.where(*overlaps, doubting=[*_edges_of(period), fulltext.LASTING])
        return matching

    def select(self, *columns: Any) -> Select[Any]:
        if not self.groups:
            return select(*columns).where(*self.conditions)
        # CASE hides the conditions from the planner, so that the full-text index always leads.
        allowed = case((and_(*self.conditions), 1), else_=0) != 0
        indexed = fulltext.index.join(moments, moments.c.number == fulltext.index.c.rowid)
        return select(*columns).select_from(indexed).where(self.store.matches(self.groups), allowed)

    async def count(self) -> int:
        """It stops one beyond MAX_MATCHES, and reads only the moments that the index leaves in doubt."""
        found: Select[Any] | CompoundSelect[Any] = self.select(moments.c.number)
        if self.groups:
            sure = select(fulltext.index.c.rowid).where(self.store.matches(self.groups, without=self.doubtful))
            found = union_all(sure, self.having(self.doubtful).select(moments.c.number))
        counted = found.limit(MAX_MATCHES + 1).subquery()
        [(total,)] = await self.store.rows(select(func.count()).select_from(counted))
        return int(total)

    async def some(self, most: int) -> list[Moment]:
        return moments_from(await self.store.rows(self.select(*MOMENT_COLUMNS).limit(most)))

    async def earliest(self, limit: int, offset: int, total: int, since: Date) -> list[Moment]:
        """When many match, the first years are tried alone, and then more, until they fill the page."""
        later = select(moments.c.begins).where(moments.c.begins >= since.earliest).order_by(moments.c.begins)
        reach = _FIRST_REACH * (offset + limit)
        while self.groups and total > _MANY and (last := await self.store.rows(later.offset(reach).limit(1))):
            years = Period.of_years(since.year, last[0].begins // 10_000)
            if len(page := await self.having(fulltext.in_years(years))._by_date(limit, offset)) == limit:
                return page
            reach *= 4
        return await self._by_date(limit, offset)

    async def _by_date(self, limit: int, offset: int) -> list[Moment]:
        # Adding 0 hides the column's own index.
        begins = moments.c.begins + 0 if self.groups else moments.c.begins
        page = self.select(moments.c.number).order_by(begins, moments.c.number)
        return await self._hydrated(page.limit(limit).offset(offset))

    async def best_known(self, limit: int, offset: int, total: int, named: fulltext.Groups = ()) -> list[Moment]:
        """Starter moments first. When they fill the page, the many others are never sorted."""
        if total <= _FEW:
            return await self._by_prominence([self], limit, offset, named)
        starter = self.where(moments.c.is_starter == true(), doubting=[])
        starter = starter.having([fulltext.STARTER]) if self.groups else starter
        others = self.where(moments.c.is_starter == false(), doubting=[fulltext.STARTER])
        page = await self._by_prominence([starter], limit, offset, named)
        return page if len(page) == limit else await self._by_prominence([starter, others], limit, offset, named)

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
        pool = (union_all(*found) if len(found) > 1 else found[0]).subquery()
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
