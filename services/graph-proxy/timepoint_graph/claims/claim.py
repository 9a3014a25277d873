"""A claim: what one source says about one moment or link."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from timepoint_graph.moments import COLLECTION_PREFIX, Link, Moment, Source
from timepoint_graph.paths import slug

# An origin is whoever may change a claim. It differs from the source, which is whoever is credited with it.
STARTER = "starter"
STARTER_COPY = "starter copy"  # The starter graph's claims, when they come from an export.
TDF = "tdf"
SYNC = "wikidata sync"
UNRECORDED = "unrecorded"  # Stored before claims were, so nobody knows.
OF_SEVERAL_SOURCES = (STARTER, STARTER_COPY, UNRECORDED)
_IMPORT, _USER = "import:", "user:"


@lru_cache(64)
def import_origin(name: str) -> str:
    return _IMPORT + (slug(name) or name)


def user_origin(user: str) -> str:
    return _USER + user


def sync_origin(item: str) -> str:
    """That of the links which one item states. The items at both ends may state a link, and each may drop it."""
    return f"{SYNC}:{item}"


def collection_origin(collection: str) -> str:
    return COLLECTION_PREFIX + collection


def collection_of(origin: str) -> str | None:
    """The collection whose viewers alone may see this origin's claims."""
    return origin.removeprefix(COLLECTION_PREFIX) if origin.startswith(COLLECTION_PREFIX) else None


class Rank(IntEnum):
    """How far each kind of source is trusted, unless the operator says otherwise."""

    MODEL = 5
    OPEN_DATA = 10
    CORE = 20
    OPERATOR = 30
    TDF = 40
    COLLECTION = 50


@dataclass(frozen=True, slots=True)
class Citation:
    """Where a claim can be checked."""

    title: str = ""
    url: str | None = None
    section: str = ""
    revision: str = ""  # Or the year of the copy that was read.
    quote: str = ""
    model_labelled: bool = False  # A model judged that the passage says so.

    @property
    def is_checkable(self) -> bool:
        """A quote with no title or address is not."""
        return bool(self.title or self.url)


@dataclass(frozen=True, slots=True)
class MomentClaim:
    origin: str
    moment: Moment  # As this source has it, under this source's id for it.
    rank: int = Rank.OPERATOR
    citation: Citation | None = None
    # The id of the moment that it is known to belong to. Two such moments are never joined by a likeness.
    pinned_to: str | None = None
    fills_only: bool = False  # It may fill another claim's blanks, and never disputes it.

    @property
    def source(self) -> Source:
        return self.moment.source

    @property
    def key(self) -> str:
        """Unique within its origin. An origin that speaks for several sources has a claim from each."""
        if self.origin in OF_SEVERAL_SOURCES:
            return f"{self.moment.id} {self.moment.date.earliest} {self.source.name}"
        return self.moment.id

    @property
    def ids(self) -> set[str]:
        return {*self.moment.ids, self.pinned_to or self.moment.id}

    @property
    def is_personal(self) -> bool:
        """A scene or a draft is one person's telling of an event, so it is never taken for another's."""
        return self.origin.startswith(_USER) or not self.moment.public or self.moment.scene is not None


@dataclass(frozen=True, slots=True)
class LinkClaim:
    origin: str
    link: Link  # A forward one. Each end is any id of its moment.
    source: Source
    rank: int = Rank.OPERATOR
    citation: Citation | None = None
    # The other ids of each end, which find it should the claim that gave the first be undone.
    source_ids: tuple[str, ...] = ()
    target_ids: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """A collection states each link once, whoever it credits."""
        key = " ".join(self.link.key)
        return key if self.origin.startswith(COLLECTION_PREFIX) else f"{key} {self.source.name}"


Claim = MomentClaim | LinkClaim


@dataclass(frozen=True, slots=True)
class History:
    """A moment's claim, with what its earlier versions leave behind."""

    claim: MomentClaim
    since: int = 0  # The batch that first stated it.
    withdrawn: bool = False  # It then says nothing, but its id and paths still find the moment.
    former_paths: tuple[str, ...] = ()

    @property
    def age(self) -> tuple[int, bool, int, str, str]:
        """Sorts the oldest first."""
        return self.since, self.claim.pinned_to is None, -self.claim.rank, self.claim.key, self.claim.origin
