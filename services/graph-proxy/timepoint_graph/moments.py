"""What the graph is made of: moments, and the links between them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Self

from timepoint_api.drafts import Visibility
from timepoint_api.history.common import EdgeType
from timepoint_api.scene import Scene
from timepoint_runtime.dates import Date, Period, may_precede

# An id's prefix says who chose it.
STARTER_PREFIX = "starter:"
WIKIDATA_PREFIX = "wikidata:"
ROW_ID_PREFIX = "row:"
CONTENT_ID_PREFIX = "import:"  # For a row that has no id of its own.
COLLECTION_PREFIX = "collection:"
WELL_KNOWN = 0.55  # The importance from which a moment is one that history books teach.
_EARTH_RADIUS_KM = 6371


@dataclass(frozen=True, slots=True)
class Viewer:
    """Who is looking. With no user, it is anyone."""

    user: str | None = None
    collection: str | None = None  # The id of one that is laid over the rest. The viewer has been let into it.
    only: bool = False  # Nothing but that collection is shown.


def event_id(collection: str, key: str) -> str:
    """The id of a collection's event."""
    return f"{COLLECTION_PREFIX}{collection}:{key}"


@dataclass(frozen=True, slots=True)
class Place:
    country: str | None = None
    region: str | None = None
    city: str | None = None
    latitude: float | None = None
    longitude: float | None = None

    @classmethod
    def named(cls, text: str, latitude: float | None = None, longitude: float | None = None) -> Self:
        """From "City, Region, Country", "City, Country" or "Country". A venue before the city is left out."""
        parts = [part.strip() for part in text.split(",") if part.strip()][-3:]
        country = parts.pop() if parts else None
        return cls(country, parts[1] if len(parts) == 2 else None, parts[0] if parts else None, latitude, longitude)

    def km_from(self, other: "Place") -> float | None:
        if self.latitude is None or self.longitude is None or other.latitude is None or other.longitude is None:
            return None
        here, there, apart = map(math.radians, (self.latitude, other.latitude, self.longitude - other.longitude))
        cosine = math.sin(here) * math.sin(there) + math.cos(here) * math.cos(there) * math.cos(apart)
        return _EARTH_RADIUS_KM * math.acos(max(-1, min(1, cosine)))

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.city, self.region, self.country)))


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    licence: str | None = None
    url: str | None = None
    model_written: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    id: str  # Never changes.
    path: str
    name: str
    date: Date
    source: Source
    ended: Date | None = None
    ongoing: bool = False  # Its source says that it has not ended.
    summary: str = ""
    place: Place = Place()
    figures: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    image_url: str | None = None
    owner: str | None = None
    public: bool = True
    collection: str | None = None  # The id of the one that holds it. It is then not public, and has no owner.
    # Other TDF fields, as JSON values: layer, source_type, confidence, flash_timepoint_id...
    extra: dict[str, Any] = field(default_factory=dict)
    scene: Scene | None = None
    # Both still find this moment: the ids that other sources give it, and the paths that it had before.
    same_as: tuple[str, ...] = ()
    former_paths: tuple[str, ...] = ()
    importance: float = 0  # From 0 to 1.
    # These four sum up the claims of all its sources.
    other_sources: tuple[Source, ...] = ()
    other_url: str | None = None  # Where to check it, if its own source does not say.
    has_model_summary: bool = False
    disputed: bool = False
    # Public links, or those of its collection, as counted by the graph that holds it.
    link_count: int = field(default=0, compare=False)

    @property
    def slug(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def period(self) -> Period:
        return Period(self.date, self.ended or self.date)

    @property
    def is_well_known(self) -> bool:
        return self.importance >= WELL_KNOWN

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.same_as)

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *self.other_sources)

    @property
    def url(self) -> str | None:
        return self.source.url or self.other_url

    @property
    def model_written(self) -> bool:
        return self.source.model_written or self.has_model_summary

    @property
    def layer(self) -> int:
        layer = self.extra.get("layer")
        return layer if isinstance(layer, int) else 2 if self.scene else 1

    @property
    def source_type(self) -> str:
        return str(self.extra.get("source_type") or ("generated" if self.scene else "historical"))

    @property
    def visibility(self) -> Visibility:
        return "public" if self.public else "private"

    def is_visible_to(self, viewer: Viewer) -> bool:
        return self.public or (viewer.user is not None and viewer.user == self.owner)


_REVERSE_OF = {
    EdgeType.CAUSES: EdgeType.CAUSED_BY,
    EdgeType.INFLUENCES: EdgeType.INFLUENCED_BY,
    EdgeType.PRECEDES: EdgeType.FOLLOWS,
    EdgeType.CHALLENGES: EdgeType.CHALLENGED_BY,
    EdgeType.PART_OF: EdgeType.HAS_PART,
}
_FORWARD_OF = {reverse: forward for forward, reverse in _REVERSE_OF.items()}

# The types that a link has once it is `forward`, and those of them whose source comes first in time.
FORWARD_TYPES = frozenset(EdgeType).difference(_FORWARD_OF)
ARROWS_OF_TIME = frozenset({EdgeType.CAUSES, EdgeType.INFLUENCES, EdgeType.PRECEDES})
CAUSAL = frozenset({EdgeType.CAUSES, EdgeType.INFLUENCES})
TYPE_ORDER = {edge_type: at for at, edge_type in enumerate(EdgeType)}  # The strongest first.


def forward_type(edge_type: EdgeType) -> EdgeType:
    return _FORWARD_OF.get(edge_type, edge_type)


def reverse_type(edge_type: EdgeType) -> EdgeType:
    """The same link, read from its other end."""
    return _REVERSE_OF.get(edge_type) or forward_type(edge_type)


@dataclass(slots=True, unsafe_hash=True)  # A search makes thousands, and a frozen one takes four times as long.
class Link:
    """Reads as: source, type, target. The ends are moments' ids. It is never changed."""

    source: str
    type: EdgeType
    target: str
    reason: str = ""
    weight: float = 1.0
    theme: str = ""
    created_by: str = "system"
    # These two sum up the claims of all its sources.
    sources: tuple[Source, ...] = ()
    cited: bool = False
    direction_unknown: bool = False  # The backend does not say which end is the source, and the dates cannot tell.
    in_collection: bool = field(default=False, compare=False)  # Set when it is read.

    @property
    def model_written(self) -> bool:
        """Whether only models state it."""
        return bool(self.sources) and all(source.model_written for source in self.sources)

    @property
    def key(self) -> tuple[str, EdgeType, str]:
        return self.source, self.type, self.target

    def forward(self) -> "Link":
        """Its one spelling: "B caused_by A" becomes "A causes B", and ends that have no order are sorted."""
        if self.type in _FORWARD_OF or (self.type not in _REVERSE_OF and self.source > self.target):
            return Link(self.target, forward_type(self.type), self.source, *_details_of(self))
        return self

    def between(self, source: str, target: str) -> "Link":
        """The same link, with these ends."""
        is_same = source == self.source and target == self.target
        return self if is_same else Link(source, self.type, target, *_details_of(self))

    def fits_dates(self, starts: Mapping[str, Date]) -> bool:
        """Whether a forward link is possible, given when each end begins: no effect begins before its cause."""
        return self.type not in ARROWS_OF_TIME or may_precede(starts[self.source], starts[self.target])

    def other_end(self, end: str) -> str:
        return self.target if end == self.source else self.source

    def type_from(self, end: str) -> EdgeType:
        """What a forward link is called in the record of one of its ends."""
        return self.type if end == self.source else reverse_type(self.type)


_details_of = attrgetter(*(each.name for each in fields(Link)[3:]))  # Three times as quick as `replace`.


def in_listed_order(end: str, links: Iterable[Link]) -> list[Link]:
    """One moment's links: by their type as read from it, and then the heaviest first."""
    return sorted(links, key=lambda link: (TYPE_ORDER[link.type_from(end)], -link.weight, link.other_end(end)))
