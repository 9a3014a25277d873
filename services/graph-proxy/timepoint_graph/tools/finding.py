"""search_moments, browse_graph, random_moment and graph_stats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from timepoint_api.errors import NotFound
from timepoint_api.history.finding import (
    BROWSE_GRAPH,
    GRAPH_STATS,
    RANDOM_MOMENT,
    SEARCH_MOMENTS,
    Branches,
    BrowseQuery,
    GraphStats,
    Hit,
    Interpretation,
    NearMatch,
    NoArguments,
    RandomMoment,
    SearchQuery,
    SearchResults,
)
from timepoint_graph.graph import Graph, Matches, Selection
from timepoint_graph.moments import Viewer
from timepoint_graph.paths import with_outer_slash
from timepoint_graph.search.differences import difference, names_an_event
from timepoint_graph.search.query import Query, read_query
from timepoint_graph.search.questions import cause_and_effect
from timepoint_graph.search.ranking import Ranked
from timepoint_graph.tools.places import joined, place_notes
from timepoint_graph.tools.presenting import counted_page, credit, fitted, mention, paging, summaries, summary
from timepoint_graph.tools.reads import Read, read
from timepoint_graph.tools.resolving import known_source
from timepoint_runtime.dates import Period

# A search is followed by another call, so it leaves that one room.
_SEARCH_CHARACTERS = 5500
_OF_EACH_END = 3
_ASK_FOR_EVIDENCE = (
    "These are the events, and no answer. To learn whether one led to the other, call get_evidence with from_path "
    "and to_path."
)
_NARROW = "Try the usual English name, or narrower words, years or place."
_THEN_ASK_FOR_EVIDENCE = "With two events' paths, get_evidence says whether one led to the other."


@dataclass(frozen=True)
class FindingTools:
    graph: Graph

    def reads(self) -> list[Read]:
        return [
            read(SEARCH_MOMENTS, self.search),
            read(BROWSE_GRAPH, self.browse),
            read(RANDOM_MOMENT, self.random),
            read(GRAPH_STATS, self.stats),
        ]

    async def search(self, viewer: Viewer, asked: SearchQuery) -> SearchResults:
        period = Period.of_years(asked.year_from, asked.year_to)
        source = await known_source(self.graph, asked.source, viewer)
        selection = Selection(period=period, place=asked.place, source=source, limit=asked.limit, offset=asked.offset)
        if ends := cause_and_effect(asked.query):
            return await self._search_both(ends, asked, selection, viewer)
        found = await self.graph.search(read_query(asked.query), selection, viewer)
        of_place, note = await place_notes(self.graph, found.query, selection, viewer, found_any=bool(found.total))
        near = None if found.total else _near_matches(found)
        return _results(asked, found, joined(note, _caveat(found, asked.offset)), near).model_copy(update=of_place)

    async def _search_both(
        self, ends: tuple[Query, Query], asked: SearchQuery, selection: Selection, viewer: Viewer
    ) -> SearchResults:
        """The best matches for the supposed cause and for the supposed effect, by turns."""
        few = replace(selection, limit=_OF_EACH_END, offset=0)
        cause, effect = [await self.graph.search(end, few, viewer) for end in ends]
        by_turns = (each for pair in zip_longest(_likeliest(cause), _likeliest(effect)) for each in pair if each)
        ranked = [*{each.moment.id: each for each in by_turns}.values()]
        both = Query(asked.query, (*cause.query.terms, *effect.query.terms))
        found = Matches(both, ranked[asked.offset :][: asked.limit], len(ranked))
        missing = [end for end in (cause, effect) if not end.total]
        note = _ASK_FOR_EVIDENCE
        if missing:
            note = f"Nothing matches {' or '.join(repr(end.query.text) for end in missing)}. {_THEN_ASK_FOR_EVIDENCE}"
        return _results(asked, found, note, [near for end in missing for near in _near_matches(end)] or None)

    async def browse(self, viewer: Viewer, asked: BrowseQuery) -> Branches:
        prefix = with_outer_slash(asked.path)
        found = await self.graph.browse(prefix, Selection(limit=asked.limit + 1, offset=asked.offset), viewer)

        def page(count: int) -> Branches:
            note = None if found else "Nothing lies under this path. For a whole path, call get_moment."
            if prefix == "/" and count < len(found):
                note = "These are only some of the years. Start at one, such as '/1914', or call get_timeline."
            more = paging(asked.offset, count, count < len(found))
            return Branches(prefix=prefix, items=[*found[:count]], note=note, **more)

        return fitted(page, min(asked.limit, len(found)), asked)

    async def random(self, viewer: Viewer, asked: NoArguments) -> RandomMoment:
        moment = await self.graph.random(viewer)
        if moment is None and viewer.only:
            raise NotFound("The collection has no events.", "Call save_events.")
        if moment is None:
            raise NotFound("The graph has no public moments.", "Ask the operator to import some.")
        return RandomMoment(
            **summary(moment),
            **credit(moment),
            precision=moment.date.precision,
            layer=moment.layer,
            visibility=moment.visibility,
            source_type=moment.source_type,
        )

    async def stats(self, viewer: Viewer, asked: NoArguments) -> GraphStats:
        return await self.graph.stats(viewer)


def _results(asked: SearchQuery, found: Matches, note: str | None, near: list[NearMatch] | None) -> SearchResults:
    def page(count: int) -> SearchResults:
        moments = [ranked.moment for ranked in found.ranked[:count]]
        listed = zip(summaries(moments, _SEARCH_CHARACTERS), found.ranked, strict=False)
        return SearchResults(
            query=asked.query,
            interpreted_as=_interpretation(found),
            items=[Hit(**fields, score=round(ranked.score, 2)) for fields, ranked in listed],
            near_matches=near,
            note=note,
            **counted_page(moments, asked.offset, found.total, found.counted_all),
        )

    return fitted(page, len(found.ranked), asked)


def _likeliest(found: Matches) -> Sequence[Ranked]:
    return [each for each in found.ranked if each.naming and each.moment.is_well_known] or found.ranked


def _near_matches(found: Matches) -> list[NearMatch]:
    return [
        NearMatch(**mention(moment), differs=difference(found.query, moment) or "It lies outside the filters or dates.")
        for moment in found.near
    ]


def _interpretation(found: Matches) -> Interpretation:
    query, best = found.query, found.ranked[0] if found.ranked else None
    words, when = [term.corrected or term.word for term in query.terms], query.when
    if best and query.period and when not in best.unmatched and not query.period.overlaps(best.moment.period):
        words, when = [*words, *sorted(query.date_stems)], None  # "Boeing 747" and "300 Spartans" name no year.
    return Interpretation(
        words=words,
        period=when,
        corrected={term.word: term.corrected for term in query.terms if term.corrected} or None,
        unmatched=[*best.unmatched] if best and best.unmatched else None,
    )


def _caveat(found: Matches, offset: int) -> str | None:
    if not found.total:
        warning = " The near_matches are other events, unless what differs is only wording." if found.near else ""
        if not found.counted_all:
            return f"Nothing matches among the moments that were checked, but there are more.{warning} {_NARROW}"
        return f"Nothing matches.{warning} Try the usual English name, fewer words, or no filters."
    if not offset and all(each.unmatched for each in found.ranked):
        return "These match only part of the query. The graph may not hold what you mean."
    if not offset and names_an_event(found.query) and not any(each.naming for each in found.ranked):
        return "No moment has just this name. Check that one of these is what you mean."
    return None
