"""get_moment and get_connections."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from timepoint_api.history.common import EdgeType, edge_types_in
from timepoint_api.history.moments import (
    GET_CONNECTIONS,
    GET_MOMENT,
    Connections,
    ConnectionsQuery,
    MomentEdge,
    MomentQuery,
    MomentRecord,
    Neighbor,
)
from timepoint_graph import tdf
from timepoint_graph.graph import Graph, View
from timepoint_graph.moments import CAUSAL, Link, Moment, Viewer, in_listed_order
from timepoint_graph.tools.presenting import (
    clipped,
    credit,
    credits,
    fitted,
    mention,
    name_of,
    other_credits,
    reason,
    sourced,
    summary,
    with_clock,
)
from timepoint_graph.tools.reads import Read, read
from timepoint_graph.tools.resolving import resolve

_LINKS_SHOWN = 14
_KEPT_FOR_EFFECTS = 4
_PARTS_SHOWN = 4
_LONGEST_SUMMARY = 4000
_MOST_LISTED = 30
_LONGEST_EXTRA = 500
_OWN_KEYS = frozenset(MomentRecord.model_fields)
_EVERY_TYPE = frozenset(EdgeType)
_UNREACHABLE = "More links exist than one call can check. Narrow edge_types."
_CAUSES = (EdgeType.CAUSED_BY, EdgeType.INFLUENCED_BY)


@dataclass(frozen=True)
class ReadingTools:
    graph: Graph

    def reads(self) -> list[Read]:
        return [read(GET_MOMENT, self.moment), read(GET_CONNECTIONS, self.connections)]

    async def moment(self, viewer: Viewer, asked: MomentQuery) -> MomentRecord:
        moment, notice = await resolve(self.graph, asked.path, viewer)
        resolved: dict[str, Any] = {"resolved": notice} if notice else {}
        if asked.format == "tdf":
            return MomentRecord(**tdf.to_record(moment), **resolved)
        view = self.graph.view(viewer)
        found = await view.links([moment.id], _EVERY_TYPE, _LINKS_SHOWN)
        chosen = _chosen(moment, in_listed_order(moment.id, found.links))
        shown, is_cut = await _with_ends(view, moment, chosen), found.truncated or len(found.links) > len(chosen)

        def record(with_scene: int) -> MomentRecord:
            return MomentRecord(
                **_details(moment) | resolved,
                scene=moment.scene if with_scene else None,
                edges=[_edge(moment, link, other) for link, other in shown],
                sources=credits([moment], (link for link, _ in shown)),
                truncated=is_cut or not with_scene,
                note="There are more links: call get_connections." if is_cut else found.note,
            )

        return fitted(record, 1) if moment.scene else record(1)

    async def connections(self, viewer: Viewer, asked: ConnectionsQuery) -> Connections:
        moment, notice = await resolve(self.graph, asked.path, viewer)
        view = self.graph.view(viewer)
        links = await view.page(moment.id, edge_types_in(asked.edge_types) or _EVERY_TYPE, asked.offset, asked.limit)
        found = await _with_ends(view, moment, links.links)

        def page(count: int) -> Connections:
            has_more = bool(found) and (links.truncated or count < len(found))
            return Connections(
                path=moment.path,
                name=name_of(moment),
                resolved=notice or None,
                neighbors=[_neighbor(moment, link, other) for link, other in found[:count]],
                sources=credits((other for _, other in found[:count]), (link for link, _ in found[:count])),
                note=_UNREACHABLE if links.truncated and not found else None,
                has_more=has_more,
                next_offset=asked.offset + count if has_more else None,
            )

        return fitted(page, len(found), asked)


def _chosen(moment: Moment, links: Sequence[Link]) -> list[Link]:
    """Causes come first, but never crowd out every effect. A war's many battles take only a little of what is left."""
    causes = [link for link in links if link.type_from(moment.id) in _CAUSES]
    parts = [link for link in links if link.type_from(moment.id) is EdgeType.HAS_PART]
    others = links[len(causes) : len(links) - len(parts)]
    effects = sum(link.type in CAUSAL for link in others)
    causes = causes[: _LINKS_SHOWN - min(effects, _KEPT_FOR_EFFECTS)]
    return [*causes, *others, *parts[:_PARTS_SHOWN]][:_LINKS_SHOWN]


async def _with_ends(view: View, moment: Moment, links: Sequence[Link]) -> list[tuple[Link, Moment]]:
    others = await view.moments({link.other_end(moment.id) for link in links})
    return [(link, others[end]) for link in links if (end := link.other_end(moment.id)) in others]


def _edge(moment: Moment, link: Link, other: Moment) -> MomentEdge:
    return MomentEdge(
        edge_type=link.type_from(moment.id),
        name=name_of(other),
        date=str(other.date),
        description=reason(link.reason),
        source=moment.path,
        target=other.path,
        weight=link.weight,
        theme=reason(link.theme),
        **sourced(link),
    )


def _neighbor(moment: Moment, link: Link, other: Moment) -> Neighbor:
    return Neighbor(
        **mention(other),
        edge_type=link.type_from(moment.id),
        description=reason(link.reason),
        weight=link.weight,
        theme=reason(link.theme),
        **sourced(link),
        created_by=link.created_by,
        source_url=other.url,
    )


def _details(moment: Moment) -> dict[str, Any]:
    date, place = moment.date, moment.place
    short = ((key, value) for key, value in moment.extra.items() if len(f"{key}{value}") <= _LONGEST_EXTRA)
    extra = {key: value for key, value in islice(short, _MOST_LISTED) if key not in _OWN_KEYS}
    lists = {"figures": moment.figures, "aliases": moment.aliases, "tags": moment.tags}
    return {
        **extra,
        **summary(moment, _LONGEST_SUMMARY),
        **credit(moment),
        **{key: [clipped(text, 100) for text in texts[:_MOST_LISTED]] for key, texts in lists.items()},
        "id": moment.id,
        "precision": date.precision,
        "approximate": date.approximate,
        **({"calendar": date.calendar} if date.calendar_known else {}),
        "readings": [*map(str, date.readings)] or None,
        "disputed": moment.disputed,
        "exact_time": date.clock if date.second or date.offset is not None else None,
        "ongoing": moment.ongoing or None,
        "month_num": date.month,
        "time": date.time,
        "ended": moment.ended and with_clock(moment.ended),
        "country": place.country,
        "region": place.region,
        "city": place.city,
        "latitude": place.latitude,
        "longitude": place.longitude,
        "slug": moment.slug,
        "source_url": moment.url,
        "also_from": other_credits(moment) or None,
        "source_type": moment.source_type,
        "layer": moment.layer,
        "visibility": moment.visibility,
        "created_by": moment.owner or ("user" if moment.collection else "system"),
    }
