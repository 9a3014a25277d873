"""What the tools need of a graph. Every read takes the viewer, and leaves out all that the viewer may not see."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from timepoint_api.history.common import Direction, EdgeType
from timepoint_api.history.finding import Branch, GraphStats
from timepoint_graph.claims.claim import LinkClaim, MomentClaim
from timepoint_graph.moments import FORWARD_TYPES, Link, Moment, Viewer
from timepoint_graph.search.query import Query
from timepoint_graph.search.ranking import Ranked
from timepoint_runtime.dates import ALL_TIME, Period


class Window(NamedTuple):
    """A period's first and last second, for moments that have a time of day."""

    in_utc: tuple[int, int]  # For those with an offset.
    on_the_clock: tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Filters, which apply before the page is cut."""

    period: Period = ALL_TIME  # When a moment begins.
    window: Window | None = None
    place: str | None = None
    source: str | None = None
    limit: int
    offset: int = 0
    wants_total: bool = True  # Without it, a listing's total may mean nothing.


@dataclass(frozen=True)
class Listing:
    moments: Sequence[Moment]
    total: int
    counted_all: bool = True


@dataclass(frozen=True)
class Matches:
    query: Query  # With any spelling that the graph corrected.
    ranked: Sequence[Ranked]
    total: int
    counted_all: bool = True
    near: Sequence[Moment] = ()  # When nothing matches.


@dataclass(frozen=True)
class Links:
    links: Sequence[Link]  # Each one `forward`.
    truncated: bool = False
    note: str | None = None  # Tells the caller of kinds of link that were not looked for.


class View(Protocol):
    """The moments and links that one viewer may see. It lasts for one call, so it may keep a budget."""

    async def moments(self, ids: Collection[str]) -> Mapping[str, Moment]: ...

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        """The links of these moments whose type, read from that end, is wanted: the `most` heaviest of each type."""

    async def links_among(self, ids: Collection[str]) -> Links: ...

    async def joining_links(self, ids: Sequence[str], others: Sequence[str]) -> Sequence[Link]:
        """Links between the first moments and the others, as far as they are cheap to find. It may give more links."""

    async def page(self, moment_id: str, types: Collection[EdgeType], offset: int, limit: int) -> Links:
        """Part of one moment's links, by type and then by weight. It is `truncated` if more follow."""


Step = tuple[str, str]  # The ids of a cause and of its effect.
Ends = Mapping[str, Sequence[str]]  # Each moment's causes, or its effects, by the strongest link first.


class CausalView(View, Protocol):
    """For searches that read thousands of causal links, and show a few."""

    async def causal_ends(self, ids: Sequence[str], direction: Direction, most: int) -> Ends:
        """If there are `most` links or more, it gives that many, and leaves out the moments that they do not reach."""

    async def strongest_links(self, steps: Collection[Step]) -> Mapping[Step, Link]: ...


class Claims(Protocol):
    """Who says what. Each list has the most trusted first."""

    async def about(self, moment: Moment) -> Sequence[MomentClaim]:
        """The caller vouches that the viewer may see the moment."""

    async def between(self, source: Moment, target: Moment, viewer: Viewer) -> Sequence[LinkClaim]: ...

    async def sources(self, viewer: Viewer) -> Counter[str]:
        """How many moments each source tells of."""

    async def causal_view(self, viewer: Viewer) -> CausalView: ...


@dataclass(frozen=True, kw_only=True)
class Plan:
    depth: int
    limit: int = 200
    direction: Direction = Direction.BOTH
    types: frozenset[EdgeType] = FORWARD_TYPES
    cited_only: bool = False


@dataclass
class Walk:
    """Moments in the order that they were reached. For a chain that was not found, there are none."""

    moments: list[Moment] = field(default_factory=list)
    hops: dict[str, int] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    truncated: bool = False


class Graph(Protocol):
    @property
    def is_built_in(self) -> bool:
        """If not, every link that is read costs a request."""

    async def moment(self, path: str, viewer: Viewer) -> Moment | None:
        """The moment with exactly this path, former path or id."""

    async def search(self, query: Query, selection: Selection, viewer: Viewer) -> Matches: ...

    async def timeline(
        self, topic: Query | None, selection: Selection, viewer: Viewer, *, best_known_first: bool = False
    ) -> Listing:
        """In date order, unless the best known are to come first."""

    async def placeless(self, topic: Query | None, selection: Selection, viewer: Viewer) -> int:
        """How many moments the selection's place leaves out only because their country is not known."""

    async def on_day(self, month: int, day: int, selection: Selection, viewer: Viewer) -> Listing:
        """The best known first."""

    async def browse(self, prefix: str, selection: Selection, viewer: Viewer) -> Sequence[Branch]:
        """In date order."""

    async def random(self, viewer: Viewer) -> Moment | None: ...

    async def stats(self, viewer: Viewer) -> GraphStats: ...

    def view(self, viewer: Viewer) -> View: ...

    def claims(self, wanted_for: str) -> Claims:
        """A graph that keeps none refuses, naming what they were wanted for."""

    async def traverse(self, start: Moment, plan: Plan, viewer: Viewer) -> Walk: ...

    async def explore(self, start: Moment, plan: Plan, viewer: Viewer) -> Walk: ...

    async def find_path(self, start: Moment, goal: Moment, plan: Plan, viewer: Viewer) -> Walk: ...
