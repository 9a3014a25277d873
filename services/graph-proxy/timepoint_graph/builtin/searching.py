"""Search on the built-in graph. The index picks a bounded set of candidates, and the shared ranking orders them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import Double, cast, func, literal, select, union_all

from timepoint_api.history.common import MAX_MATCHES
from timepoint_graph.builtin import fulltext
from timepoint_graph.builtin.matching import Matching
from timepoint_graph.builtin.rows import MOMENT_COLUMNS, moments_from, visible
from timepoint_graph.builtin.store import Store
from timepoint_graph.dates import Period, years_after
from timepoint_graph.graph import Matches, Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.query import Query
from timepoint_graph.search.ranking import DATE_WEIGHT, best_first, is_complete, is_named, rank, score
from timepoint_graph.search.spelling import informed, may_be_misspelt, one_slip_from
from timepoint_graph.search.words import sound, stem
from timepoint_graph.tables import counts, moments, vocabulary

# This many of the best-known matches are ranked. The rest follow in the index's order, so pages never overlap.
_RANKED = 100
_PARTIAL = 60
_NEAR = 5
_SIMILAR_WORDS = 200
_MOST_OF_A_KIND = 2000


@dataclass(frozen=True)
class Searcher:
    store: Store
    viewer: Viewer

    async def search(self, query: Query, selection: Selection) -> Matches:
        if not (query.terms or query.when):
            return Matches(query, [], 0)
        query = await self.spelt(query)
        allowed = Matching.of(self.store, selection, self.viewer)
        complete = allowed.with_all_of(query)
        named = [[*map(fulltext.in_name, term.stems)] for term in query.terms]
        total = await complete.count()
        best = await (complete.some(_RANKED) if total <= _RANKED else complete.best_known(_RANKED, 0, total, named))
        ranked = best_first(query, best, await self._partial(query, allowed, best))
        partial = len(ranked) - len(best)
        if not ranked:
            return Matches(query, [], 0, near=await self._near(query, selection))
        page = ranked[selection.offset :][: selection.limit]
        if len(page) < selection.limit and total > _RANKED:
            skipped = max(selection.offset - partial, _RANKED)
            rest = await complete.best_known(selection.limit - len(page), skipped, total, named)
            page += [score(query, moment) for moment in rest]
        return Matches(query, page, min(total, MAX_MATCHES) + partial, total <= MAX_MATCHES)

    async def spelt(self, query: Query) -> Query:
        """The query, informed by the words around its own in the viewer's vocabulary."""
        if not query.terms:
            return query
        known = select(vocabulary.c.word, vocabulary.c["count"]).where(visible(vocabulary, self.viewer))
        size = select(literal(""), counts.c["count"]).where(
            counts.c.kind == "total", counts.c.key == "moments", visible(counts, self.viewer)
        )
        own = known.where(self.store.database.among(vocabulary.c.stem, {stem(term.word) for term in query.terms}))
        words: Counter[str] = Counter()
        for word, count in await self.store.rows(union_all(own, size)):
            words[word] += count
        total = words.pop("", 0)
        for term in query.terms:
            if may_be_misspelt(term.word, sum(n for word, n in words.items() if stem(word) == stem(term.word))):
                words |= await self._similar_words(term.word)
        return informed(query, words, total)

    async def _similar_words(self, word: str) -> Counter[str]:
        known = select(vocabulary).where(visible(vocabulary, self.viewer))
        by_start = [(vocabulary.c.word >= start) & (vocabulary.c.word < start + "~") for start in (word[:3], word[:5])]
        ways = [
            self.store.database.among(vocabulary.c.word, one_slip_from(word)),
            vocabulary.c.sound == sound(word),
            *by_start,
        ]
        found = union_all(*(select(known.where(way).limit(_SIMILAR_WORDS).subquery()) for way in ways))
        similar: Counter[str] = Counter()
        for known_word, _, _, _, count in set(await self.store.rows(found)):
            similar[known_word] += count
        return similar

    async def _partial(self, query: Query, allowed: Matching, complete: list[Moment]) -> list[Moment]:
        if not query.terms or any(is_named(query, moment) for moment in complete):
            return []
        return [moment for moment in await self._closest(query, allowed) if not is_complete(query, moment)]

    async def _closest(self, query: Query, allowed: Matching) -> list[Moment]:
        """The moments that have the most of the query's weight."""
        lists = (
            self.store.index.search([*allowed.groups, *groups])
            .add_columns(cast(literal(weight), Double).label("weight"))
            .limit(_MOST_OF_A_KIND)
            for weight, groups in _evidence(query)
        )
        hits = union_all(*(select(hits.subquery()) for hits in lists)).subquery()
        sums = select(hits.c.rowid, func.sum(hits.c.weight).label("weight")).group_by(hits.c.rowid).subquery()
        best = (
            select(sums.c.rowid)
            .join(moments, moments.c.number == sums.c.rowid)
            .where(*allowed.conditions)
            .order_by(sums.c.weight.desc(), moments.c.link_count.desc(), moments.c.number)
            .limit(_PARTIAL)
        )
        return moments_from(await self.store.rows(select(*MOMENT_COLUMNS).where(moments.c.number.in_(best))))

    async def _near(self, query: Query, selection: Selection) -> list[Moment]:
        if query.terms:
            anywhere = Matching.of(self.store, Selection(limit=_NEAR), self.viewer)
            return [ranked.moment for ranked in rank(query, await self._closest(query, anywhere))[:_NEAR]]
        if query.period is None:
            return []
        first, last = query.period.first, query.period.last
        about_then = Period.of_years(years_after(first.year, -25), years_after(last.year, 25))
        nearby = Matching.of(self.store, replace(selection, period=about_then), self.viewer)
        known = await nearby.best_known(_RANKED, 0, MAX_MATCHES)
        return sorted(known, key=lambda moment: abs(moment.date.earliest - first.earliest))[:_NEAR]


def _evidence(query: Query) -> Iterator[tuple[float, fulltext.Groups]]:
    """What counts towards a partial match. A common word is looked for only among the few starter moments."""
    starter = [fulltext.STARTER]
    for term in query.terms:
        meanings = {*term.stems, *term.guesses}
        yield term.weight * (0.5 if term.is_rare else 1), [meanings, starter]
        yield term.weight * 0.25, [[*map(fulltext.in_name, meanings)], starter]
        if term.is_rare:
            yield term.weight * 0.6, [meanings if term.corrected else term.stems]
    if query.period:
        yield DATE_WEIGHT, [fulltext.in_years(query.period), starter]
    if query.date_stems:
        yield DATE_WEIGHT, [[fulltext.in_name(stem)] for stem in query.date_stems]
