"""Moments and links as rows, and who may see a row."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from timepoint_api.history.common import EdgeType
from timepoint_graph.moments import COLLECTION_PREFIX, Link, Moment, Viewer
from timepoint_graph.storage import records
from timepoint_graph.tables import moments
from timepoint_runtime.database.sql import Sql

EVERYONE = ""
NOBODY = "-"
MOMENT_COLUMNS = (moments.c.record, moments.c.link_count)
TYPES = {kind.value: kind for kind in EdgeType}

LinkRow = tuple[Any, ...]  # In the order of the columns of either table of links.


class CollectionAudiences(NamedTuple):
    inside: str  # Of its events, and the links between them.
    outward: str  # Of its links with a public end, which are not shown when it is read alone.


def collection_audiences(collection: str) -> CollectionAudiences:
    return CollectionAudiences(COLLECTION_PREFIX + collection, f"{COLLECTION_PREFIX}{collection}:outward")


def audience_of(moment: Moment) -> str:
    if moment.public:
        return EVERYONE
    if moment.collection:
        return collection_audiences(moment.collection).inside
    return NOBODY if moment.owner is None else own_audience(moment.owner)


def link_audience(one: str, other: str, collection: str | None) -> str | None:
    """Those who may see a link, given the audience of each end and the collection that states it, if one does."""
    if collection:
        inside, outward = collection_audiences(collection)
        return inside if one == other == inside else outward if {one, other} <= {inside, EVERYONE} else None
    if one.startswith(COLLECTION_PREFIX) or other.startswith(COLLECTION_PREFIX):
        return None
    return one or other if one == other or EVERYONE in (one, other) else NOBODY


def own_audience(user: str | None) -> str:
    return EVERYONE if user is None else f"user:{user}"


def audiences_of(viewer: Viewer) -> tuple[str, ...]:
    collected = collection_audiences(viewer.collection) if viewer.collection else ()
    return collected[:1] if viewer.only else (EVERYONE, own_audience(viewer.user), *collected)


def in_audience(viewer: Viewer) -> Sql:
    """Whether the viewer may see a row, of any table."""
    audiences = [*dict.fromkeys(audiences_of(viewer))]
    return Sql(f"audience IN ({', '.join('?' * len(audiences))})", *audiences)


def visible(viewer: Viewer) -> Sql:
    """The same for a moment. A collection that is read alone has indexes of its own."""
    return Sql("collection = ?", viewer.collection) if viewer.only else in_audience(viewer)


def moment_row(moment: Moment) -> dict[str, Any]:
    date = moment.date
    return {
        "id": moment.id,
        "audience": audience_of(moment),
        "begins": date.earliest,
        "ends": (moment.ended or date).latest,
        "day_of_year": date.month * 100 + date.day if date.month and date.day else None,
        "instant": date.instant,
        "importance": moment.importance,
        "is_well_known": moment.is_well_known,
        "owner": moment.owner,
        "collection": moment.collection,
        "has_offset": date.offset is not None,
        "path": moment.path,
        "name": moment.name,
        "record": records.moment_record(moment),
    }


def moment_from(row: Any) -> Moment:
    return records.read_moment(row.record, row.link_count)


def moments_from(rows: Iterable[Any]) -> list[Moment]:
    """Each row ends with a record and a count of links."""
    return [records.read_moment(row[-2], row[-1]) for row in rows]


def link_row(link: Link, audience: str) -> LinkRow:
    key = link.source, link.target, str(link.type), audience
    return *key, link.weight, link.reason, link.theme, link.created_by, records.sources_record(link.sources), link.cited


def link_from(row: Any) -> Link:
    """The row starts with the columns of either table of links, in their order."""
    source, target, kind, audience, weight, reason, theme, created_by, sources, cited = row[:10]
    stated = (created_by, records.read_sources(sources), bool(cited))
    in_collection = audience.startswith(COLLECTION_PREFIX)
    return Link(source, TYPES[kind], target, reason, weight, theme, *stated, in_collection=in_collection)
