"""Reads of the whole graph that need no full-text index: one moment, a branch of paths, the totals."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from timepoint_api.history.common import MAX_MATCHES
from timepoint_api.history.finding import Branch, GraphStats, YearRange
from timepoint_graph.browsing import branches, date_order
from timepoint_graph.graph import Selection
from timepoint_graph.moments import Moment, Viewer
from timepoint_graph.storage.counts import CONFIDENCE_UNITS, COUNTED_DEPTH
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.rows import audiences_of, in_audience, moments_from, visible
from timepoint_graph.tables import YEAR
from timepoint_runtime.database.sql import Sql
from timepoint_runtime.dates import UNDATED

_STATS = ("layer", "edge_type", "source", "source_type", "schema_version", "text_model")
_MOST_KINDS = 25
_DRAWN = 50
_NAMED_IN_BROWSING = 200
_YEAR = re.compile(r"/(-?[0-9]{1,5})")
_NAMED = "SELECT path, name FROM graph_moments WHERE ? ORDER BY importance DESC, link_count DESC, begins, number"


@dataclass(frozen=True)
class GraphReader:
    store: GraphRepository

    async def moment(self, path: str, viewer: Viewer) -> Moment | None:
        # A viewer's own draft comes before a public moment that has since taken the same path.
        named = "SELECT moment FROM graph_handles WHERE handle = ? AND ? ORDER BY audience DESC LIMIT 1"
        return await self._first(f"number = ({named})", path, in_audience(viewer))

    async def browse(self, prefix: str, selection: Selection, viewer: Viewer) -> Sequence[Branch]:
        page = slice(selection.offset, selection.offset + selection.limit)
        # "0" is the character after "/".
        under = Sql("path > ? AND path < ? AND ?", f"{prefix}/", f"{prefix}0", visible(viewer))
        if prefix.count("/") >= COUNTED_DEPTH:
            return branches(prefix, await self.store.fetch(_NAMED, under))[page]
        counted = (await self._counts([prefix], viewer))[prefix]
        shown = {segment: counted[segment] for segment in sorted(counted, key=date_order)[page]}
        if viewer.collection:  # It may have all its events in one year.
            under = Sql(
                f"number IN (SELECT number FROM graph_moments WHERE ? ORDER BY path LIMIT {MAX_MATCHES})", under
            )
        elif (year := _YEAR.fullmatch(prefix)) and counted.total() > _NAMED_IN_BROWSING:
            # The index of years has the best known first.
            under = Sql(f"{YEAR} = ? + 100000 AND ?", int(year[1]), under.unindexed())
        rows = await self.store.fetch(f"{_NAMED} LIMIT {_NAMED_IN_BROWSING}", under) if shown and prefix != "/" else []
        return branches(prefix, rows, shown)

    async def random(self, viewer: Viewer) -> Moment | None:
        """Never a draft. Each is as likely as any other, however many private rows lie between them."""
        viewer = replace(viewer, user=None)
        [(last,)] = await self.store.fetch("SELECT max(number) FROM graph_moments")
        drawn = random.sample(range(1, (last or 0) + 1), min(last or 0, _DRAWN))
        among = await self.store.fetch("SELECT number, audience FROM graph_moments WHERE number = ANY(?)", drawn)
        if hits := [number for number, audience in among if audience in audiences_of(viewer)]:
            return await self._first("number = ?", random.choice(hits))
        total = (await self._counts(["total"], viewer))["total"]["moments"]
        return await self._first("? LIMIT 1 OFFSET ?", visible(viewer), random.randrange(total)) if total else None

    async def stats(self, viewer: Viewer) -> GraphStats:
        counted = await self._counts(["total", *_STATS], viewer)
        dated = f"(SELECT begins FROM graph_moments WHERE ? AND begins != {UNDATED.earliest} ORDER BY begins"
        [(first, last, updated)] = await self.store.fetch(
            f"SELECT {dated} LIMIT 1), {dated} DESC LIMIT 1),"
            " (SELECT updated_at FROM graph_moments WHERE ? ORDER BY updated_at DESC LIMIT 1)",
            *[visible(viewer)] * 3,
        )
        if isinstance(updated, str):  # As SQLite keeps it.
            updated = datetime.fromisoformat(updated).replace(tzinfo=UTC)
        total = counted["total"]
        kinds: dict[str, Any] = {f"{kind}_counts": dict(counted[kind].most_common(_MOST_KINDS)) for kind in _STATS}
        return GraphStats(
            total_moments=total["moments"],
            total_nodes=total["moments"],
            total_edges=counted["edge_type"].total(),
            date_range=YearRange(min_year=first and first // 10_000, max_year=last and last // 10_000),
            avg_confidence=round(total["confidence"] / CONFIDENCE_UNITS / total["rated"], 3)
            if total["rated"]
            else None,
            nodes_with_images=total["images"],
            last_updated=updated and updated.isoformat(timespec="seconds"),
            **kinds,
        )

    async def sources(self, viewer: Viewer) -> Counter[str]:
        """How many moments each source tells of."""
        return (await self._counts(["stated_by"], viewer))["stated_by"]

    async def _first(self, where: str, *parts: object) -> Moment | None:
        found = await self.store.fetch(f"SELECT record, link_count FROM graph_moments WHERE {where}", *parts)
        return moments_from(found)[0] if found else None

    async def _counts(self, kinds: Collection[str], viewer: Viewer) -> dict[str, Counter[str]]:
        sums = "SELECT kind, key, sum(count) FROM graph_counts WHERE kind = ANY(?) AND ? GROUP BY kind, key"
        counted: dict[str, Counter[str]] = defaultdict(Counter)
        for kind, key, count in await self.store.fetch(sums, [*kinds], in_audience(viewer)):
            counted[kind][key] = int(count)
        return counted
