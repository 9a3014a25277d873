"""Clockchain's links as one viewer may see them, together with the links of that viewer's drafts."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from timepoint_api.history.common import EdgeType
from timepoint_graph.clockchain.call_state import CallState, current_call
from timepoint_graph.clockchain.errors import PASSING, Down
from timepoint_graph.clockchain.records import RemoteEdge, RemoteEdges, date_in, source_of_link
from timepoint_graph.clockchain.remote import AT_ONCE, Remote, at_once
from timepoint_graph.graph import Links
from timepoint_graph.moments import (
    ARROWS_OF_TIME,
    TYPE_ORDER,
    Link,
    Moment,
    Viewer,
    forward_type,
    in_listed_order,
    reverse_type,
)
from timepoint_graph.storage.drafts import DraftRepository
from timepoint_runtime.dates import Date

# The types that Clockchain never adds by itself.
STATED = frozenset(EdgeType) - {
    *(EdgeType.PRECEDES, EdgeType.FOLLOWS, EdgeType.CONTEMPORANEOUS, EdgeType.THEMATIC),
    *(EdgeType.SAME_ERA, EdgeType.SAME_LOCATION, EdgeType.SAME_FIGURE),
}
_MOST_JOINED = 25  # Each costs a request.
_DIRECTED = ARROWS_OF_TIME | {EdgeType.CHALLENGES}
# The note is given whether or not there are any, as the only one might lead to a private moment.
_NONE_STATED = Links([], note="For links of time, place, people and theme, call get_connections.")


class _Neighbour(NamedTuple):
    near: str
    far: str
    edge: RemoteEdge


@dataclass
class ClockchainView:
    """A neighbour's row does not say whether it is private, so each costs a request, and the strongest come first."""

    remote: Remote
    draft_repository: DraftRepository
    viewer: Viewer
    given: Mapping[str, RemoteEdges] | None = None  # The links of a hosted walk, in place of asking for neighbours.
    is_paged: bool = False  # Its links must be the first of get_connections' order, not the nearest in time.
    own_links: list[Link] | None = None
    call: CallState = field(default_factory=current_call)
    is_partial: bool = False
    unanswered: set[str] = field(default_factory=set)  # Left out, though Clockchain did not say to.
    _has_read_links: bool = False

    async def moments(self, ids: Collection[str]) -> Mapping[str, Moment]:
        known = self.call.moments
        if unknown := {id for id in ids if id not in known}:
            own_ends = {end for link in await self.waiting_links() for end in (link.source, link.target)}
            for draft in await self.draft_repository.drafts_at(unknown & own_ends, self.viewer.user):
                known[draft.id] = draft
                self.call.drafts.add(draft.id)
            await at_once(self._look_up, unknown - known.keys())
        return {id: moment for id in ids if (moment := known.get(id))}

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        neighbours = sorted(await self._neighbours(ids, types), key=self._sort_key)
        known = self.call.moments
        unread = await self._check_visible([*dict.fromkeys(neighbour.far for neighbour in neighbours)], most)
        checked = takewhile(lambda neighbour: neighbour.far in known, neighbours) if self.is_paged else neighbours
        links = [self._link(neighbour) for neighbour in checked if known.get(neighbour.far)] + await self._own(ids)
        return Links(_wanted(links, ids, types), truncated=unread or self.is_partial)

    async def page(self, moment_id: str, types: Collection[EdgeType], offset: int, limit: int) -> Links:
        found = await self.links([moment_id], types, offset + limit)
        links = in_listed_order(moment_id, found.links)
        return Links(links[offset : offset + limit], found.truncated or offset + limit < len(links))

    async def joining_links(self, ids: Sequence[str], others: Sequence[str]) -> Sequence[Link]:
        return (await self.links_among({*ids, *others[:_MOST_JOINED]})).links

    async def links_among(self, ids: Collection[str]) -> Links:
        members = set(ids)
        links = [
            self._link(_Neighbour(near, far, edge))
            for near, edges in (await self._edges(sorted(members))).items()
            for far in edges.keys() & members
            for edge in edges[far].values()
        ]
        links += [link for link in await self._own(members) if {link.source, link.target} <= members]
        return Links(_wanted(links, members, frozenset(EdgeType)), truncated=self.is_partial)

    async def waiting_links(self) -> list[Link]:
        if self.own_links is None:
            self.call.is_reusable = False
            self.own_links = await self.draft_repository.waiting_links(self.viewer.user)
        return self.own_links

    async def _own(self, ids: Collection[str]) -> list[Link]:
        links = [link for link in await self.waiting_links() if link.source in ids or link.target in ids]
        visible = await self.moments({end for link in links for end in (link.source, link.target)})
        return [link for link in links if link.source in visible and link.target in visible]

    async def _look_up(self, path: str) -> None:
        """A moment that cannot be shown to be visible is left out."""
        try:
            moment = await self.remote.moment(path) if path.startswith("/") else None
        except PASSING as failure:
            if isinstance(failure, Down) and self.call.stale_seconds is None:
                raise
            moment, self.is_partial = None, True
            self.unanswered.add(path)
        self.call.moments[path] = moment if moment and moment.is_visible_to(self.viewer) else None

    async def _check_visible(self, paths: list[str], most: int) -> bool:
        """Looks moments up until enough are visible. Says whether any were left."""
        pending = [path for path in paths if path not in self.call.moments]
        while pending and most > 0 and not self.call.is_spent:
            size = min(max(most, AT_ONCE // 2), 4 * AT_ONCE, self.call.budget)
            most -= len(await self.moments(pending[:size]))
            pending = pending[size:]
        return bool(pending)

    async def _neighbours(self, ids: Collection[str], types: Collection[EdgeType]) -> list[_Neighbour]:
        kinds = {*map(forward_type, types)}
        return [
            _Neighbour(near, far, edge)
            for near, edges in (await self._edges(self._with_links(ids, kinds))).items()
            for far, by_type in edges.items()
            for edge in by_type.values()
            if edge.type in kinds and far != near and self._may_read_as(_Neighbour(near, far, edge), types)
        ]

    def _with_links(self, ids: Collection[str], kinds: Set[EdgeType]) -> list[str]:
        """A moment's own answer names the types of its links, which often saves asking for them."""
        return [id for id in ids if (has := self.call.link_types.get(id)) is None or has & kinds]

    async def _edges(self, paths: list[str]) -> dict[str, RemoteEdges]:
        if self.given is not None:
            return {path: self.given.get(path, {}) for path in paths}
        edges = dict(zip(paths, await at_once(self._edges_of, paths), strict=True))
        self._has_read_links = True
        return edges

    async def _edges_of(self, path: str) -> RemoteEdges:
        if path in self.call.drafts:
            return {}
        if self.call.is_spent:
            self.is_partial = True
            return {}
        try:
            return await self.remote.edges(path)
        except PASSING as failure:
            if self.call.stale_seconds is None and (isinstance(failure, Down) or not self._has_read_links):
                raise
            self.is_partial = True
            return {}

    def _may_read_as(self, neighbour: _Neighbour, types: Collection[EdgeType]) -> bool:
        """Rules out, by the date in its path, a neighbour that lies the wrong way."""
        if neighbour.edge.type in types and neighbour.edge.type not in ARROWS_OF_TIME:
            return True
        return not self._date(neighbour.far).year or _reads_as(self._link(neighbour), neighbour.near, types)

    def _sort_key(self, neighbour: _Neighbour) -> tuple[int, float, int, str]:
        apart = (
            0 if self.is_paged else abs(self._date(neighbour.far).day_number - self._date(neighbour.near).day_number)
        )
        return TYPE_ORDER[self._link(neighbour).type_from(neighbour.near)], -neighbour.edge.weight, apart, neighbour.far

    def _link(self, neighbour: _Neighbour) -> Link:
        """Clockchain does not say which way a link runs. A cause comes first, and a challenge after its target."""
        near, far, edge = neighbour
        earlier, later = sorted((near, far), key=self._when)
        source, target = (later, earlier) if edge.type is EdgeType.CHALLENGES else (earlier, later)
        details = (edge.reason, edge.weight, edge.theme, edge.created_by, (source_of_link(edge.created_by),))
        is_a_guess = edge.type in _DIRECTED and _may_overlap(self._date(near), self._date(far))
        return Link(source, edge.type, target, *details, direction_unknown=is_a_guess).forward()

    def _when(self, path: str) -> tuple[int, str, str]:
        date = self._date(path)
        return date.earliest, date.time or date_in(path).time or "", path

    def _date(self, path: str) -> Date:
        moment = self.call.moments.get(path)
        return moment.date if moment and moment.date.year else date_in(path)


class StatedLinksView(ClockchainView):
    """Leaves out the links that Clockchain adds by itself and, from a public moment, those to the viewer's drafts."""

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        if not self.call.drafts.isdisjoint(ids):
            return await super().links(ids, types, most)
        self.own_links = []
        if not self._with_links(ids, STATED):
            return _NONE_STATED
        return replace(await super().links(ids, STATED.intersection(types), most), note=_NONE_STATED.note)


class UncheckedView(ClockchainView):
    """Takes a neighbour to be visible until it is looked up. Only for a walk that looks up all that it returns."""

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        known = self.call.moments
        links = [
            self._link(neighbour) for neighbour in await self._neighbours(ids, types) if known.get(neighbour.far, True)
        ]
        return Links(_wanted(links + await self._own(ids), ids, types), truncated=self.is_partial)


def _wanted(links: list[Link], ends: Collection[str], types: Collection[EdgeType]) -> list[Link]:
    def is_wanted(link: Link) -> bool:
        return any(_reads_as(link, end, types) for end in (link.source, link.target) if end in ends)

    return [*{link.key: link for link in links if is_wanted(link)}.values()]


def _reads_as(link: Link, end: str, types: Collection[EdgeType]) -> bool:
    reading = link.type_from(end)
    return reading in types or (link.direction_unknown and reverse_type(reading) in types)


def _may_overlap(one: Date, other: Date) -> bool:
    """Hours do not count: Clockchain's paths must have one, so most are made up."""
    if not (one.year and other.year):
        return True
    return one.earliest <= _last_day(other) and other.earliest <= _last_day(one)


def _last_day(date: Date) -> int:
    """Its paths must have a day too, so 1 January may stand for a whole year, and any other 1st for its month."""
    if date.day != 1:
        return date.latest
    return Date(date.year, None if date.month == 1 else date.month).latest
