"""get_timeline and today_in_history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from timepoint_api.caller import Caller
from timepoint_api.errors import InvalidArguments
from timepoint_api.history.common import Mention, Summary
from timepoint_api.history.finding import (
    GET_TIMELINE,
    TODAY_IN_HISTORY,
    DayInHistory,
    DayQuery,
    Timeline,
    TimelineEntry,
    TimelineQuery,
)
from timepoint_api.tools import Route
from timepoint_graph.dates import ALL_TIME, BadDate, Date, Period, years_after
from timepoint_graph.graph import Graph, Listing, Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.query import Query, read_query
from timepoint_graph.search.ranking import prominence
from timepoint_graph.tools.presenting import counted_page, credits, fitted, mention, summaries
from timepoint_graph.tools.resolving import resolve
from timepoint_graph.typed_dates import read_date, read_day_of_year

_DAY_CHARACTERS = 7200
_LATER_HIGHLIGHTS = 40
_ELSEWHERE_KM = 500
_YEARS_AROUND = (0, 1, 5, 25, 100)
_CONSIDERED_AROUND, _ENOUGH_AROUND, _SHOWN_AROUND = 100, 8, 25


@dataclass(frozen=True)
class Timelines:
    graph: Graph

    def routes(self) -> list[Route]:
        return [GET_TIMELINE.served_by(self.timeline), TODAY_IN_HISTORY.served_by(self.on_this_day)]

    async def timeline(self, caller: Caller, asked: TimelineQuery) -> Timeline:
        selection = Selection(period=_period(asked), place=asked.place, limit=asked.limit, offset=asked.offset)
        topic = read_query(asked.topic) if asked.topic else None
        centre, notice = await resolve(self.graph, asked.around, caller.user_id) if asked.around else (None, [])
        if centre:
            if "limit" not in asked.model_fields_set:
                selection = replace(selection, limit=_SHOWN_AROUND)
            period, found = await self._around(centre, topic, selection, caller.user_id)
        else:
            period = selection.period
            found = await self.graph.timeline(topic, selection, caller.user_id, best_known_first=asked.highlights)
        wants_it_all = not (centre or asked.highlights or asked.offset or "limit" in asked.model_fields_set)
        later = await self._later_highlights(topic, selection, found, caller.user_id) if wants_it_all else []

        def page(count: int) -> Timeline:
            moments = _in_date_order(found.moments[:count])
            return Timeline(
                period=str(period),
                around=Mention(**mention(centre)) if centre else None,
                resolved=notice or None,
                items=[_entry(moment, centre) for moment in moments],
                later_highlights=[_entry(moment, None) for moment in later] or None,
                **counted_page(moments, asked.offset, found.total, found.counted_all)
                | {"sources": credits(moments + later)},
            )

        return fitted(page, len(found.moments))

    async def _later_highlights(
        self, topic: Query | None, selection: Selection, shown: Listing, viewer: Viewer
    ) -> list[Moment]:
        """So that one call gives the shape of the whole period, however crowded it is."""
        if not 0 < len(shown.moments) < shown.total:
            return []
        rest = replace(selection, period=Period(shown.moments[-1].date, selection.period.last), limit=_LATER_HIGHLIGHTS)
        best = await self.graph.timeline(topic, rest, viewer, best_known_first=True)
        return _in_date_order([moment for moment in best.moments if moment not in shown.moments])

    async def _around(
        self, centre: Moment, topic: Query | None, selection: Selection, viewer: Viewer
    ) -> tuple[Period, Listing]:
        """Widens the period until it holds enough from other places. The nearest and best known come first."""
        if not centre.date.year:
            raise InvalidArguments("That moment has no date.", "Give a period instead.")
        year = centre.date.year
        widening = [Period.of_years(years_after(year, -years), years_after(year, years)) for years in _YEARS_AROUND]
        for period in widening if selection.period == ALL_TIME else [selection.period]:
            pool = Selection(period=period, place=selection.place, limit=_CONSIDERED_AROUND)
            found = await self.graph.timeline(topic, pool, viewer, best_known_first=True)
            others = [m for m in found.moments if m.id != centre.id and (selection.place or _is_elsewhere(m, centre))]
            if len(others) >= _ENOUGH_AROUND:
                break
        others.sort(key=lambda moment: (abs(_days_apart(moment, centre)) + 7) / (0.05 + prominence(moment)))
        return period, Listing(others[selection.offset :][: selection.limit], len(others), found.total <= pool.limit)

    async def on_this_day(self, caller: Caller, asked: DayQuery) -> DayInHistory:
        month, day = _day(asked)
        found = await self.graph.on_day(month, day, Selection(limit=asked.limit, offset=asked.offset), caller.user_id)

        def page(count: int) -> DayInHistory:
            moments = _in_date_order(found.moments[:count])
            return DayInHistory(
                month=month,
                day=day,
                events=[Summary(**fields) for fields in summaries(moments, _DAY_CHARACTERS)],
                **counted_page(moments, asked.offset, found.total, found.counted_all),
            )

        return fitted(page, len(found.moments))


def _period(asked: TimelineQuery) -> Period:
    years = Period.of_years(asked.year_from, asked.year_to)
    if not asked.period:
        return years
    try:
        named = read_date(asked.period)
    except BadDate as fault:
        in_words = read_query(asked.period)
        if in_words.terms or not in_words.period:
            raise InvalidArguments(
                f"period: {fault}.", "Give a period such as '1960s'; a subject goes in topic."
            ) from None
        named = in_words.period
    if not named.overlaps(years):
        raise InvalidArguments("period lies outside year_from and year_to.", "Give only the period, or only the years.")
    return named & years


def _day(asked: DayQuery) -> tuple[int, int]:
    zone = _zones().get(asked.timezone.lower()) if asked.timezone else "UTC"
    if zone is None:
        raise InvalidArguments("timezone is not an IANA time zone.", "Use a name such as Europe/Paris.")
    if not asked.date or asked.date.lower() == "today":
        today = datetime.now(ZoneInfo(zone))
        return today.month, today.day
    try:
        return read_day_of_year(asked.date)
    except BadDate as fault:
        raise InvalidArguments(f"date: {fault}.", "Give a day such as '14 July' or '07-14'.") from None


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _in_date_order(moments: Sequence[Moment]) -> list[Moment]:
    return sorted(moments, key=lambda moment: (moment.date.earliest, moment.date.time or ""))


def _is_elsewhere(moment: Moment, centre: Moment) -> bool:
    if centre.place.country and moment.place.country:
        return moment.place.country.casefold() != centre.place.country.casefold()
    distance = moment.place.km_from(centre.place)
    return distance is None or distance > _ELSEWHERE_KM


def _days_apart(moment: Moment, centre: Moment) -> int:
    return moment.date.day_number - centre.date.day_number


def _entry(moment: Moment, centre: Moment | None) -> TimelineEntry:
    distance = moment.place.km_from(centre.place) if centre else None
    return TimelineEntry(
        **mention(moment),
        year=moment.date.year or None,
        days_apart=_days_apart(moment, centre)
        if centre and _is_exact(moment.date) and _is_exact(centre.date)
        else None,
        km_away=None if distance is None else round(distance),
    )


def _is_exact(date: Date) -> bool:
    return bool(date.day) and not date.approximate
