"""The claims behind the built-in graph's moments and links."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from timepoint_graph.claims.best_view import most_trusted_first, shares_an_audience
from timepoint_graph.claims.claim import LinkClaim, MomentClaim, collection_of
from timepoint_graph.graph import CausalView
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.storage import records
from timepoint_graph.storage.causal_view import CausalViews
from timepoint_graph.storage.reader import GraphReader
from timepoint_graph.storage.repository import GraphRepository

_STANDING = "SELECT origin, record FROM graph_claims WHERE NOT withdrawn"


@dataclass(frozen=True)
class BuiltInClaims:
    store: GraphRepository
    causal_views: CausalViews

    async def about(self, moment: Moment) -> Sequence[MomentClaim]:
        told = await self.store.fetch(f"{_STANDING} AND moment = ? AND target IS NULL", moment.id)
        claims = (records.read_moment_claim(record) for _, record in told)
        return most_trusted_first(
            (each for each in claims if shares_an_audience(each.moment, moment)), await self._ranks()
        )

    async def between(self, source: Moment, target: Moment, viewer: Viewer) -> Sequence[LinkClaim]:
        told = await self.store.fetch(f"{_STANDING} AND moment = ? AND target = ?", source.id, target.id)
        seen = (record for origin, record in told if collection_of(origin) in (None, viewer.collection))
        return most_trusted_first(map(records.read_link_claim, seen), await self._ranks()) if told else []

    async def sources(self, viewer: Viewer) -> Counter[str]:
        return await GraphReader(self.store).sources(viewer)

    async def causal_view(self, viewer: Viewer) -> CausalView:
        return await self.causal_views.open(self.store, viewer)

    async def _ranks(self) -> dict[str, int]:
        return dict(await self.store.fetch("SELECT source, rank FROM graph_ranks"))
