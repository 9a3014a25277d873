"""The moments that match some tokens and filters, counted and ordered by reading as few of them as can be."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from timepoint_api.history.common import MAX_MATCHES, MAX_YEAR, Calendar
from timepoint_graph.graph import Selection, Window
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.place_terms import asked_for
from timepoint_graph.search.query import Query
from timepoint_graph.storage import tokens
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.rows import moments_from, visible
from timepoint_graph.storage.token_index import TokenIndex
from timepoint_runtime.database.sql import Sql
from timepoint_runtime.dates import ALL_TIME, DAY, UNDATED, Date, Period

_BEST_KNOWN = "importance DESC, link_count DESC, length(name), number"
_MANY = 1000
_LEEWAY = Date(2000, 1, 3).instant - Date(2000, 1, 1).instant
_MOST_OF_A_KIND = 2000
# Moments of any kind that are tried first, for each match that is wanted.
_FIRST_REACH = 16
_TOKENS_REACH = 60
_INDEXED_REACH = 1200  # When the index of importance alone rules most of them out.


def _instants_around(period: Period) -> tuple[int, int]:
    """Wide enough for either calendar and any offset."""
    first, last = period.first, period.last
    starts = [Date(first.year, first.month, first.day, calendar=each).instant for each in Calendar]
    ends = [Date(last.year, last.month or 12, last.day or 31, calendar=each).instant for each in Calendar]
    return min(starts) - _LEEWAY, max(ends) + _LEEWAY


def _edges_of(period: Period) -> list[str]:
    """The years whose tokens do not settle whether a moment lies in the period."""
    first, last = period.first, period.last
    in_part = {date.year for date in (first, last) if date.month}
    before = {tokens.first_year_covered(period)} - {first.year}
    return [*map(tokens.in_year, {*in_part, *before, UNDATED.year})]


def in_any_zone(period: Period) -> Period:
    """With the days on either side, on which a moment may be written down in another zone."""
    first, last = (
        date if abs(date.year) == MAX_YEAR else Date.of_day_number(second // DAY, date.calendar)
        for date, second in (
            (period.first, period.first.spans()[0].first - 2 * DAY),
            (period.last, period.last.spans()[0].last + 2 * DAY),
        )
    )
    return Period(first, last)


def _begins_within(window: Window, period: Period) -> Sql:
    in_utc, on_the_clock = (Sql("instant BETWEEN ? AND ?", 4 * first, 4 * last + 3) for first, last in window)
    cases = "CASE WHEN has_offset THEN ? WHEN instant % 4 = 3 THEN ? ELSE ? END"
    return Sql(cases, in_utc, on_the_clock, _begins_in(period))


def _begins_in(period: Period, column: str = "begins") -> Sql:
    return Sql(f"{column} BETWEEN ? AND ?", period.first.earliest, period.last.latest)


@dataclass(frozen=True)
class Matching:
    store: GraphRepository
    viewer: Viewer
    condition: Sql
    groups: tokens.Groups = ()
    implied: tokens.Groups = ()  # Those of the groups that every moment has which meets the condition.
    # A moment that has the groups' tokens, and none of these, is sure to meet the condition.
    doubtful: frozenset[str] = frozenset({tokens.PRIVATE})
    is_presorted: bool = False  # The index that finds them has the most important first.

    @classmethod
    def of(cls, store: GraphRepository, selection: Selection, viewer: Viewer) -> Self:
        matching, period = cls(store, viewer, visible(viewer)), selection.period
        if period != ALL_TIME:
            matching = matching.where(_begins_in(period), doubting=_edges_of(period), implying=tokens.in_years(period))
        if selection.place:
            matching = matching.having(*([tokens.in_place(name)] for name in asked_for(selection.place) or [""]))
        return matching.having([tokens.from_source(selection.source)]) if selection.source else matching

    @classmethod
    def dated(cls, store: GraphRepository, selection: Selection, viewer: Viewer, *, by_tokens: bool) -> Self:
        """Those that have a date. With no words to match, the index of dates is quicker than the tokens."""
        if window := selection.window:
            wider = replace(selection, period=in_any_zone(selection.period), window=None)
            ends = (date for period in (selection.period, wider.period) for date in (period.first, period.last))
            doubting = [tokens.in_year(date.year) for date in ends]
            matching = cls.dated(store, wider, viewer, by_tokens=by_tokens)
            return matching.where(_begins_within(window, selection.period), doubting=doubting)
        if by_tokens:
            matching = cls.of(store, selection, viewer)
        else:
            # A period is spelt in no one calendar, so the instants only narrow it. Adding 0 hides the other index.
            about_then = Sql("instant BETWEEN ? AND ?", *_instants_around(selection.period))
            begins_then = _begins_in(selection.period, "begins + 0")
            condition = Sql("? AND ? AND ?", begins_then, visible(viewer), about_then)
            matching = cls(store, viewer, condition)
        return matching.where(Sql(f"begins != {UNDATED.earliest}"), doubting=[tokens.in_year(UNDATED.year)])

    @classmethod
    def on_day(cls, store: GraphRepository, month: int, day: int, viewer: Viewer) -> Self:
        condition = Sql("day_of_year = ? AND ?", month * 100 + day, visible(viewer))
        return cls(store, viewer, condition, is_presorted=not viewer.only)

    @property
    def _index(self) -> TokenIndex:
        return TokenIndex(self.store.database.is_postgres, self.viewer)

    @property
    def _unindexed_condition(self) -> Sql:
        """A collection's own indexes stay in use."""
        hidden = self.condition.unindexed()
        return Sql("? AND ?", visible(self.viewer), hidden) if self.viewer.only else hidden

    @property
    def _has_tokens(self) -> Sql:
        """For one moment that meets the condition."""
        return self._index.holds([group for group in self.groups if group not in self.implied])

    def having(self, *groups: Collection[str]) -> Self:
        return replace(self, groups=(*self.groups, *groups))

    def where(self, condition: Sql, *, doubting: Collection[str], implying: Collection[str] = ()) -> Self:
        """Add a condition on the row. A match with none of the `doubting` tokens must be sure to meet it.

        Every moment that meets it must have one of the `implying` tokens, by which the index can then find them.
        """
        both = Sql("? AND ?", self.condition, condition)
        matching = replace(self, condition=both, doubtful=self.doubtful.union(doubting))
        return replace(matching.having(implying), implied=(*self.implied, implying)) if implying else matching

    def with_all_of(self, query: Query) -> Self:
        matching = self.having(*(term.stems for term in query.terms))
        if query.day:
            return matching.having([tokens.on_day(*query.day)])
        if period := query.period:
            overlaps = Sql("begins <= ? AND ends >= ?", period.last.latest, period.first.earliest)
            years = [*tokens.in_years(period), tokens.LASTING]
            return matching.where(overlaps, doubting=[*_edges_of(period), tokens.LASTING], implying=years)
        return matching

    def _select(self, columns: str) -> Sql:
        if not self.groups:
            return Sql(f"SELECT {columns} FROM graph_moments WHERE ?", self.condition)
        # CASE hides the condition from the planner, so that the full-text index always leads.
        allowed = f"SELECT {columns} FROM graph_moments WHERE ? AND CASE WHEN ? THEN 1 ELSE 0 END != 0"
        return Sql(allowed, self._index.finds(self.groups), self.condition)

    async def count(self) -> int:
        """It stops one beyond MAX_MATCHES, and reads only the moments that the index leaves in doubt."""
        found = (self.having(self.doubtful) if self.groups else self)._select("number")
        if self.groups:
            sure = self._index.search(self.groups, without=self.doubtful, inline=True)
            found = Sql(f"SELECT * FROM (? LIMIT {MAX_MATCHES + 1}) sure UNION ALL ?", sure, found)
        [(total,)] = await self.store.fetch(f"SELECT count(*) FROM (? LIMIT {MAX_MATCHES + 1}) counted", found)
        return int(total)

    async def all_if_few(self, most: int) -> list[Moment] | None:
        """Every match, in one read. None if more than `most` have the tokens."""
        few = f"SELECT ?, record, link_count FROM graph_moments WHERE number IN (? LIMIT {most + 1})"
        rows = await self.store.fetch(few, self.condition, self._index.search(self.groups, inline=True))
        return moments_from(row for row in rows if row[0]) if len(rows) <= most else None

    async def some(self, most: int) -> list[Moment]:
        return moments_from(await self.store.fetch("? LIMIT ?", self._select("record, link_count"), most))

    async def closest(self, evidence: Iterable[tuple[float, tokens.Groups]], most: int) -> list[Moment]:
        """The moments whose tokens gather the most weight."""
        weighed = f"SELECT rowid, CAST(? AS double precision) AS weight FROM (? LIMIT {_MOST_OF_A_KIND}) some_hits"
        lists = (Sql(weighed, weight, self._index.search([*self.groups, *groups])) for weight, groups in evidence)
        best = """
            SELECT record, link_count FROM graph_moments WHERE number IN (
                SELECT number FROM (SELECT rowid AS hit, sum(weight) AS weight FROM (?) hits GROUP BY rowid) sums
                JOIN graph_moments ON number = hit
                WHERE ? ORDER BY weight DESC, importance DESC, link_count DESC, number LIMIT ?
            )
        """
        return moments_from(await self.store.fetch(best, Sql.joined(" UNION ALL ", lists), self.condition, most))

    async def earliest(self, limit: int, offset: int, total: int, period: Period) -> list[Moment]:
        """When many match, the first moments are tried one by one, and then more and more years, until they fill it."""
        if not (self.groups and total > _MANY):
            return await self._by_date(limit, offset)
        reach = _FIRST_REACH * (offset + limit)
        first = Sql(
            "SELECT number FROM graph_moments WHERE instant BETWEEN ? AND ? AND ? ORDER BY instant, number LIMIT ?",
            *_instants_around(period),
            self._unindexed_condition,
            reach,
        )
        found = "SELECT number FROM (?) tried WHERE ? LIMIT ? OFFSET ?"
        if len(numbers := await self._numbers(found, first, self._has_tokens, limit, offset)) == limit:
            return await self._hydrated(numbers)
        later = "SELECT begins FROM graph_moments WHERE begins >= ? ORDER BY begins LIMIT 1 OFFSET ?"
        while last := await self._numbers(later, period.first.earliest, reach := 4 * reach):
            years = Period.of_years(period.first.year, last[0] // 10_000)
            if len(page := await self.having(tokens.in_years(years))._by_date(limit, offset)) == limit:
                return page
        return await self._by_date(limit, offset)

    async def _by_date(self, limit: int, offset: int) -> list[Moment]:
        # Adding 0 hides the column's own index.
        page = f"? ORDER BY {'instant + 0' if self.groups else 'instant'}, number LIMIT ? OFFSET ?"
        return await self._hydrated(await self._numbers(page, self._select("number"), limit, offset))

    async def best_known(self, limit: int, offset: int, total: int, named: tokens.Groups = ()) -> list[Moment]:
        """Well-known moments, then those whose names have the `named` tokens, then the rest by importance."""
        famous = self.where(Sql("is_starter = true"), doubting=[])  # The column kept its first name.
        famous = famous.having([tokens.WELL_KNOWN])
        tiers = [(famous, False), (self, total > _MANY)]
        if named:
            in_name = self.having(*named)
            are_many = total > _MANY and await in_name._has_many()
            tiers = [(famous.having(*named), False), tiers[0], (in_name, are_many), tiers[1]]
        wanted = offset + limit
        numbers: dict[int, None] = {}  # A later tier repeats the moments of an earlier one.
        # No event of a collection is well known. And with no tokens to match, the best known come first as it is.
        if self.viewer.only or not self.groups:
            tiers = tiers[len(tiers) // 2 :]
        for tier, may_be_many in tiers:
            numbers |= dict.fromkeys(await tier._most_linked(wanted, may_be_many=may_be_many))
            if len(numbers) >= wanted:
                break
        return await self._hydrated([*numbers][offset:wanted])

    async def _has_many(self) -> bool:
        return bool(await self._numbers(f"? LIMIT 1 OFFSET {_MANY}", self._index.search(self.groups, inline=True)))

    async def _most_linked(self, wanted: int, *, may_be_many: bool) -> list[int]:
        """When many match, enough are usually among the graph's most linked, and the rest need not be sorted."""
        if self.is_presorted:
            return await self._numbers(f"? ORDER BY {_BEST_KNOWN} LIMIT ?", self._select("number"), wanted)
        if may_be_many:
            among = visible(self.viewer) if self.viewer.only else Sql("true")
            top = f"""
                SELECT number, ? AS allowed FROM graph_moments WHERE ?
                ORDER BY {_BEST_KNOWN} LIMIT ?
            """
            # PostgreSQL reads the row of each entry, since that index holds only the length of a name.
            reads_rows = self.groups and self.store.database.is_postgres
            most = (_TOKENS_REACH if reads_rows else _INDEXED_REACH) * wanted
            reach = Sql(top, self.condition.unindexed(), among, most)
            # Both databases keep the subquery's order. Were it stated again, SQLite would read all of it and sort.
            found = "SELECT number FROM (SELECT number FROM (?) top WHERE allowed LIMIT ?) tried WHERE ? LIMIT ?"
            numbers = await self._numbers(found, reach, _TOKENS_REACH * wanted, self._has_tokens, wanted)
            if len(numbers) == wanted:
                return numbers
        # Negating hides the order's own index.
        ordered = "? ORDER BY -importance, -link_count, length(name), number LIMIT ?"
        return await self._numbers(ordered, self._select("number"), wanted)

    async def _numbers(self, text: str, *parts: object) -> list[int]:
        return [number for (number,) in await self.store.fetch(text, *parts)]

    async def _hydrated(self, wanted: list[int]) -> list[Moment]:
        """Records are fetched after the sort, which would otherwise carry them all."""
        rows = await self.store.fetch(
            "SELECT number, record, link_count FROM graph_moments WHERE number = ANY(?)", wanted
        )
        return moments_from(sorted(rows, key=lambda row: wanted.index(row[0])))
