"""Clockchain's links as one viewer may see them, together with the links of that viewer's drafts."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from timepoint_api.history.common import EdgeType
from timepoint_graph.clockchain.errors import PASSING, Down
from timepoint_graph.clockchain.records import Tie, Ties, date_in
from timepoint_graph.clockchain.remote import AT_ONCE, Remote, at_once
from timepoint_graph.clockchain.visit import Visit, current_visit
from timepoint_graph.dates import Date
from timepoint_graph.drafts.shelf import Shelf
from timepoint_graph.graph import Links
from timepoint_graph.moments import ARROWS_OF_TIME, TYPE_ORDER, Link, Moment, Viewer, forward_type

# The types that Clockchain never adds by itself.
STATED = frozenset(EdgeType) - {
    *(EdgeType.PRECEDES, EdgeType.FOLLOWS, EdgeType.CONTEMPORANEOUS, EdgeType.THEMATIC),
    *(EdgeType.SAME_ERA, EdgeType.SAME_LOCATION, EdgeType.SAME_FIGURE),
}


class _Lead(NamedTuple):
    near: str
    far: str
    tie: Tie


@dataclass
class ClockchainView:
    """A neighbour's row does not say whether it is private, so each costs a request, and the strongest come first."""

    remote: Remote
    shelf: Shelf
    viewer: Viewer
    given: Mapping[str, Ties] | None = None  # The links of a hosted walk, in place of asking for neighbours.
    is_paged: bool = False  # Its links must be the first of get_connections' order, not the nearest in time.
    own_links: list[Link] | None = None
    visit: Visit = field(default_factory=current_visit)
    is_partial: bool = False
    unanswered: set[str] = field(default_factory=set)  # Left out, though Clockchain did not say to.
    _has_read_links: bool = False

    async def moments(self, ids: Collection[str]) -> Mapping[str, Moment]:
        known = self.visit.moments
        if unknown := {id for id in ids if id not in known}:
            own_ends = {end for link in await self.waiting_links() for end in (link.source, link.target)}
            for draft in await self.shelf.drafts_at(unknown & own_ends, self.viewer):
                known[draft.id] = draft
                self.visit.drafts.add(draft.id)
            await at_once(self._look_up, unknown - known.keys())
        return {id: moment for id in ids if (moment := known.get(id))}

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        leads = sorted(await self._leads(ids, types), key=self._promise)
        known = self.visit.moments
        unread = await self._vouch_for([*dict.fromkeys(lead.far for lead in leads)], most)
        vouched = takewhile(lambda lead: lead.far in known, leads) if self.is_paged else leads
        links = [self._link(lead) for lead in vouched if known.get(lead.far)] + await self._own(ids)
        return Links(_wanted(links, ids, types), truncated=unread or self.is_partial)

    async def links_among(self, ids: Collection[str]) -> Links:
        members = set(ids)
        links = [
            self._link(_Lead(near, far, tie))
            for near, ties in (await self._ties(sorted(members))).items()
            for far in ties.keys() & members
            for tie in ties[far].values()
        ]
        links += [link for link in await self._own(members) if {link.source, link.target} <= members]
        return Links(_wanted(links, members, frozenset(EdgeType)), truncated=self.is_partial)

    async def waiting_links(self) -> list[Link]:
        if self.own_links is None:
            self.visit.is_reusable = False
            self.own_links = await self.shelf.waiting_links(self.viewer)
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
            if isinstance(failure, Down) and self.visit.stale_seconds is None:
                raise
            moment, self.is_partial = None, True
            self.unanswered.add(path)
        self.visit.moments[path] = moment if moment and moment.is_visible_to(self.viewer) else None

    async def _vouch_for(self, paths: list[str], most: int) -> bool:
        """Looks moments up until enough are visible. Says whether any were left."""
        pending = [path for path in paths if path not in self.visit.moments]
        while pending and most > 0 and not self.visit.is_spent:
            size = min(max(most, AT_ONCE // 2), 4 * AT_ONCE, self.visit.budget)
            most -= len(await self.moments(pending[:size]))
            pending = pending[size:]
        return bool(pending)

    async def _leads(self, ids: Collection[str], types: Collection[EdgeType]) -> list[_Lead]:
        kinds = {*map(forward_type, types)}
        # A moment's own answer names the types of its links, which often saves asking for them.
        asked = [id for id in ids if (has := self.visit.link_types.get(id)) is None or has & kinds]
        return [
            _Lead(near, far, tie)
            for near, ties in (await self._ties(asked)).items()
            for far, by_type in ties.items()
            for tie in by_type.values()
            if tie.type in kinds and far != near and self._may_read_as(_Lead(near, far, tie), types)
        ]

    async def _ties(self, paths: list[str]) -> dict[str, Ties]:
        if self.given is not None:
            return {path: self.given.get(path, {}) for path in paths}
        ties = dict(zip(paths, await at_once(self._ties_of, paths), strict=True))
        self._has_read_links = True
        return ties

    async def _ties_of(self, path: str) -> Ties:
        if path in self.visit.drafts:
            return {}
        if self.visit.is_spent:
            self.is_partial = True
            return {}
        try:
            return await self.remote.ties(path)
        except PASSING as failure:
            if self.visit.stale_seconds is None and (isinstance(failure, Down) or not self._has_read_links):
                raise
            self.is_partial = True
            return {}

    def _may_read_as(self, lead: _Lead, types: Collection[EdgeType]) -> bool:
        """Rules out, by the date in its path, a neighbour that lies the wrong way."""
        if lead.tie.type in types and lead.tie.type not in ARROWS_OF_TIME:
            return True
        return not self._date(lead.far).year or self._link(lead).type_from(lead.near) in types

    def _promise(self, lead: _Lead) -> tuple[int, float, int, str]:
        apart = 0 if self.is_paged else abs(self._date(lead.far).day_number - self._date(lead.near).day_number)
        return TYPE_ORDER[self._link(lead).type_from(lead.near)], -lead.tie.weight, apart, lead.far

    def _link(self, lead: _Lead) -> Link:
        """Clockchain does not say which way a link runs. A cause comes first, and a challenge after its target."""
        near, far, tie = lead
        earlier, later = sorted((near, far), key=self._when)
        source, target = (later, earlier) if tie.type is EdgeType.CHALLENGES else (earlier, later)
        return Link(source, tie.type, target, tie.reason, tie.weight, tie.theme, tie.created_by).forward()

    def _when(self, path: str) -> tuple[int, str, str]:
        date = self._date(path)
        return date.earliest, date.time or date_in(path).time or "", path

    def _date(self, path: str) -> Date:
        moment = self.visit.moments.get(path)
        return moment.date if moment and moment.date.year else date_in(path)


class GlancingView(ClockchainView):
    """Leaves out the links that Clockchain adds by itself and, from a public moment, those to the viewer's drafts."""

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        if self.visit.drafts.isdisjoint(ids):
            self.own_links, self.visit.left_out_likenesses = [], True
            types = STATED.intersection(types)
        return await super().links(ids, types, most)


class TrustingView(ClockchainView):
    """Takes a neighbour to be visible until it is looked up. Only for a walk that looks up all that it returns."""

    async def links(self, ids: Collection[str], types: Collection[EdgeType], most: int) -> Links:
        known = self.visit.moments
        links = [self._link(lead) for lead in await self._leads(ids, types) if known.get(lead.far, True)]
        return Links(_wanted(links + await self._own(ids), ids, types), truncated=self.is_partial)


def _wanted(links: list[Link], ends: Collection[str], types: Collection[EdgeType]) -> list[Link]:
    def readings(link: Link) -> Iterator[EdgeType]:
        return (link.type_from(end) for end in (link.source, link.target) if end in ends)

    return [*{link.key: link for link in links if any(reading in types for reading in readings(link))}.values()]
