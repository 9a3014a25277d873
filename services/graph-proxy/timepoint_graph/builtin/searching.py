"""Search on the built-in graph. The index picks a bounded set of candidates, and the shared ranking orders them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from timepoint_api.history.common import MAX_MATCHES
from timepoint_graph.graph import Matches, Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.differences import is_its_very_name
from timepoint_graph.search.query import Query
from timepoint_graph.search.ranking import (
    DATE_WEIGHT,
    best_first,
    in_order,
    is_complete,
    is_named,
    nearest_first,
    rank,
    score,
)
from timepoint_graph.storage import tokens
from timepoint_graph.storage.matching import Matching
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.vocabulary import Vocabulary
from timepoint_runtime.dates import Period, years_after

# This many of the best-known matches are ranked. The rest follow in the index's order, so pages never overlap.
_RANKED = 100
_PARTIAL = 60
_NEAR = 5


@dataclass(frozen=True)
class Searcher:
    store: GraphRepository
    viewer: Viewer

    async def search(self, query: Query, selection: Selection) -> Matches:
        if not (query.terms or query.when):
            return Matches(query, [], 0)
        allowed = Matching.of(self.store, selection, self.viewer)
        complete = allowed.with_all_of(query)
        best = await complete.all_if_few(_RANKED)
        # The rarity and spelling of its words only weigh one moment against another of a different name.
        if not (best and all(is_its_very_name(query, moment) and is_named(query, moment) for moment in best)):
            query = await Vocabulary(self.store, self.viewer).spelt(query)
            if (respelt := allowed.with_all_of(query)).groups != complete.groups:
                complete, best = respelt, await respelt.all_if_few(_RANKED)
        named = [[*map(tokens.in_name, term.stems)] for term in query.terms]
        total = await complete.count() if best is None else len(best)
        if best is None:
            best = await (complete.some(total) if total <= _RANKED else complete.best_known(_RANKED, 0, total, named))
        whole, parts = rank(query, best), rank(query, await self._partial(query, allowed, best))
        ranked = best_first(query, whole, parts)
        partial = len(ranked) - len(best)
        if not ranked:
            near = nearest_first(query, in_order([*whole, *parts])[:_NEAR])
            return Matches(query, [], 0, total <= _RANKED, near or await self._near(query, selection))
        page = ranked[selection.offset :][: selection.limit]
        if len(page) < selection.limit and total > _RANKED:
            skipped = max(selection.offset - partial, _RANKED)
            rest = await complete.best_known(selection.limit - len(page), skipped, total, named)
            page += [score(query, moment) for moment in rest]
        return Matches(query, page, min(total, MAX_MATCHES) + partial, total <= MAX_MATCHES)

    async def _partial(self, query: Query, allowed: Matching, complete: list[Moment]) -> list[Moment]:
        if not query.terms or any(is_named(query, moment) for moment in complete):
            return []
        return [
            moment for moment in await allowed.closest(_evidence(query), _PARTIAL) if not is_complete(query, moment)
        ]

    async def _near(self, query: Query, selection: Selection) -> list[Moment]:
        if query.terms:
            anywhere = Matching.of(self.store, Selection(limit=_NEAR), self.viewer)
            return [ranked.moment for ranked in rank(query, await anywhere.closest(_evidence(query), _PARTIAL))[:_NEAR]]
        if query.period is None:
            return []
        first, last = query.period.first, query.period.last
        about_then = Period.of_years(years_after(first.year, -25), years_after(last.year, 25))
        nearby = Matching.of(self.store, replace(selection, period=about_then), self.viewer)
        known = await nearby.best_known(_RANKED, 0, MAX_MATCHES)
        return sorted(known, key=lambda moment: abs(moment.date.earliest - first.earliest))[:_NEAR]


def _evidence(query: Query) -> Iterator[tuple[float, tokens.Groups]]:
    """What counts towards a partial match. A common word is looked for only among the few well-known moments."""
    famous = [tokens.WELL_KNOWN]
    for term in query.terms:
        meanings = {*term.stems, *term.guesses}
        yield term.weight * (0.5 if term.is_rare else 1), [meanings, famous]
        yield term.weight * 0.25, [[*map(tokens.in_name, meanings)], famous]
        if term.is_rare:
            yield term.weight * 0.6, [meanings if term.corrected else term.stems]
    if query.period:
        yield DATE_WEIGHT, [tokens.in_years(query.period), famous]
    if query.date_stems:
        yield DATE_WEIGHT, [[tokens.in_name(stem)] for stem in query.date_stems]
