"""What the graph already knows about a request, as its user sees the graph."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from timepoint_api.caller import Caller
from timepoint_api.errors import Refusal
from timepoint_api.history.finding import GET_TIMELINE, SEARCH_MOMENTS, SearchQuery, SearchResults, TimelineQuery
from timepoint_api.history.moments import GET_MOMENT, MomentQuery, MomentRecord
from timepoint_runtime.services import Services

_NEIGHBOURS = 8
_YEARS_AROUND = 10


@dataclass(frozen=True)
class Grounding:
    services: Services
    user: Caller

    async def search(self, words: str) -> SearchResults:
        return await self.services.call(SEARCH_MOMENTS, SearchQuery(query=words, limit=4), self.user)

    async def moment_meant(self, found: SearchResults) -> MomentRecord | None:
        """The best hit, if the words say nothing that it lacks, and fit no other moment as well."""
        if not found.items or found.interpreted_as.unmatched:
            return None
        return await self._read(found.query)

    async def neighbours(self, known: MomentRecord) -> list[MomentRecord]:
        return await self._read_all(edge.source if edge.target == known.path else edge.target for edge in known.edges)

    async def near(self, year: int, found: SearchResults) -> list[MomentRecord]:
        """For a moment that is new to the graph: those like it, and the best known of its time."""
        first, last = max(year - _YEARS_AROUND, -99_999) or 1, (year + _YEARS_AROUND) or 1
        period = TimelineQuery(year_from=first, year_to=last, highlights=True, limit=_NEIGHBOURS)
        timeline = await self.services.call(GET_TIMELINE, period, self.user)
        return await self._read_all(each.path for each in (*found.items, *timeline.items))

    async def _read_all(self, paths: Iterable[str]) -> list[MomentRecord]:
        moments = await asyncio.gather(*map(self._read, list(dict.fromkeys(paths))[:_NEIGHBOURS]))
        return [moment for moment in moments if moment]

    async def _read(self, path_or_name: str) -> MomentRecord | None:
        try:
            return await self.services.call(GET_MOMENT, MomentQuery(path=path_or_name[:500]), self.user)
        except Refusal as refusal:
            if refusal.retryable:
                raise
            return None


def place_of(moment: MomentRecord) -> str:
    return ", ".join(filter(None, [moment.city, moment.region, moment.country]))
