"""The built-in graph's reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from timepoint_api.history.common import MAX_MATCHES
from timepoint_api.history.finding import Branch, GraphStats
from timepoint_graph import walks
from timepoint_graph.builtin.claims import BuiltInClaims
from timepoint_graph.builtin.searching import Searcher
from timepoint_graph.graph import Claims, Listing, Matches, Plan, Selection, View, Walk
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.search.query import Query
from timepoint_graph.storage import tokens
from timepoint_graph.storage.causal_view import CausalViews
from timepoint_graph.storage.matching import Matching, in_any_zone
from timepoint_graph.storage.reader import GraphReader
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.view import OutlineView, StoredView
from timepoint_graph.storage.vocabulary import Vocabulary


@dataclass(frozen=True)
class BuiltInGraph:
    store: GraphRepository
    causal_views: CausalViews = field(default_factory=CausalViews)
    is_built_in = True

    async def moment(self, path: str, viewer: Viewer) -> Moment | None:
        return await GraphReader(self.store).moment(path, viewer)

    async def search(self, query: Query, selection: Selection, viewer: Viewer) -> Matches:
        return await Searcher(self.store, viewer).search(query, selection)

    async def timeline(
        self, topic: Query | None, selection: Selection, viewer: Viewer, *, best_known_first: bool = False
    ) -> Listing:
        matching = Matching.dated(
            self.store, selection, viewer, by_tokens=bool(topic or selection.place or selection.source)
        )
        if topic:
            matching = matching.with_all_of(await Vocabulary(self.store, viewer).spelt(topic))
        total = await matching.count() if selection.wants_total else MAX_MATCHES + 1
        if best_known_first and viewer.collection and not viewer.only:
            # By fame alone, history would crowd out the user's own events. So the two take turns.
            first = replace(selection, offset=0, limit=selection.offset + selection.limit)
            own = await self.timeline(topic, first, replace(viewer, only=True), best_known_first=True)
            turns = chain(*zip_longest(own.moments, await matching.best_known(first.limit, 0, total)))
            page = [*{each.id: each for each in turns if each}.values()][selection.offset : first.limit]
        elif best_known_first:
            page = await matching.best_known(selection.limit, selection.offset, total)
        else:
            period = in_any_zone(selection.period) if selection.window else selection.period
            page = await matching.earliest(selection.limit, selection.offset, total, period)
        return Listing(page, min(total, MAX_MATCHES), total <= MAX_MATCHES)

    async def placeless(self, topic: Query | None, selection: Selection, viewer: Viewer) -> int:
        topic = topic and await Vocabulary(self.store, viewer).spelt(topic)
        counts = []
        for chosen in (replace(selection, place=None), selection):
            matching = Matching.of(self.store, chosen, viewer).having([tokens.PLACELESS])
            counts.append(await (matching.with_all_of(topic) if topic else matching).count())
        return min(counts[0] - counts[1], MAX_MATCHES)

    async def on_day(self, month: int, day: int, selection: Selection, viewer: Viewer) -> Listing:
        matching = Matching.on_day(self.store, month, day, viewer)
        total = await matching.count()
        page = await matching.best_known(selection.limit, selection.offset, total)
        return Listing(page, min(total, MAX_MATCHES), total <= MAX_MATCHES)

    async def browse(self, prefix: str, selection: Selection, viewer: Viewer) -> Sequence[Branch]:
        return await GraphReader(self.store).browse(prefix, selection, viewer)

    async def random(self, viewer: Viewer) -> Moment | None:
        return await GraphReader(self.store).random(viewer)

    async def stats(self, viewer: Viewer) -> GraphStats:
        return await GraphReader(self.store).stats(viewer)

    def view(self, viewer: Viewer) -> View:
        return StoredView(self.store, viewer)

    def claims(self, wanted_for: str) -> Claims:
        return BuiltInClaims(self.store, self.causal_views)

    async def traverse(self, start: Moment, plan: Plan, viewer: Viewer) -> Walk:
        return await walks.traverse(StoredView(self.store, viewer, plan.cited_only), start, plan)

    async def explore(self, start: Moment, plan: Plan, viewer: Viewer) -> Walk:
        return await walks.explore(StoredView(self.store, viewer, plan.cited_only), start, plan)

    async def find_path(self, start: Moment, goal: Moment, plan: Plan, viewer: Viewer) -> Walk:
        view = OutlineView(self.store, viewer, plan.cited_only)
        return await view.filled(await walks.find_path(view, start, goal, plan))
