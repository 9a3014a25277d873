"""Breadth-first walks over any graph's links. Each reads a bounded number, and says when it left some unread."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from timepoint_api.history.common import Direction, EdgeType
from timepoint_graph.graph import Plan, View, Walk
from timepoint_graph.moments import ARROWS_OF_TIME, TYPE_ORDER, Link, Moment, forward_type

LINK_BUDGET = 20_000
_FAN_OUT = 200
_PARTS_EXPLORED = 10
_MOMENTS_PER_READ = 25
_OPPOSITE = {Direction.PAST: Direction.FUTURE, Direction.FUTURE: Direction.PAST, Direction.BOTH: Direction.BOTH}


def strongest_first(link: Link) -> tuple[int, float, str, str]:
    return TYPE_ORDER[link.type], -link.weight, link.source, link.target


async def traverse(view: View, start: Moment, plan: Plan) -> Walk:
    """The moments within reach, nearest first, and the links that were followed between them."""
    walk = Walk([start], {start.id: 0})
    followed: dict[object, Link] = {}
    frontier = [start]
    for hop in range(1, plan.depth + 1):
        known = len(walk.moments)
        for group in _groups(len(frontier)):
            steps = await _steps(view, frontier[group], plan, walk)
            fresh = list(dict.fromkeys(far for far, _ in steps if far not in walk.hops))
            room = plan.limit - len(walk.moments)
            reached = await view.moments(fresh[:room])
            walk.moments += [reached[far] for far in fresh if far in reached]
            walk.hops |= dict.fromkeys(reached, hop)
            followed |= {link.key: link for far, link in steps if far in walk.hops}
            if len(fresh) > room:
                return Walk(walk.moments, walk.hops, [*followed.values()], truncated=True)
        frontier = walk.moments[known:]
    walk.links = [*followed.values()]
    return walk


async def explore(view: View, start: Moment, plan: Plan) -> Walk:
    """The moments within reach, and every link among them. Only a few of the start's own parts and wholes are."""
    walk = await traverse(view, start, replace(plan, types=plan.types - {EdgeType.PART_OF}))
    if EdgeType.PART_OF in plan.types:
        few = Plan(depth=1, limit=_PARTS_EXPLORED + 1, types=frozenset({EdgeType.PART_OF}))
        parts = await traverse(view, start, few)
        fresh = [moment for moment in parts.moments if moment.id not in walk.hops]
        walk.truncated |= parts.truncated or len(walk.moments) + len(fresh) > plan.limit
        for moment in fresh[: plan.limit - len(walk.moments)]:
            walk.moments.append(moment)
            walk.hops[moment.id] = 1
    among = await view.links_among(walk.hops.keys())
    links = {link.key: link for link in (*walk.links, *sorted(among.links, key=strongest_first))}
    return Walk(walk.moments, walk.hops, [*links.values()], walk.truncated or among.truncated)


async def _steps(view: View, frontier: Sequence[Moment], plan: Plan, walk: Walk) -> list[tuple[str, Link]]:
    near = {moment.id: moment for moment in frontier}
    found = await view.links(near.keys(), _types_towards(plan.direction, plan.types), plan.limit)
    walk.truncated |= found.truncated
    steps = [
        (near[end], link.other_end(end), link)
        for link in sorted(found.links, key=strongest_first)
        for end in (link.source, link.target)
        if end in near and _leads(link, end, plan.direction)
    ]
    if plan.direction is not Direction.BOTH:
        # A link such as same_era has no arrow, so the dates say which way it leads.
        dated = await view.moments({far for _, far, link in steps if link.type not in ARROWS_OF_TIME})
        sign = 1 if plan.direction is Direction.FUTURE else -1
        steps = [
            (here, far, link)
            for here, far, link in steps
            if link.type in ARROWS_OF_TIME
            or (far in dated and sign * (dated[far].date.instant - here.date.instant) >= 0)
        ]
    return [(far, link) for _, far, link in steps]


@dataclass
class _Side:
    """One end's half of a search: how each moment was reached, and those whose links are still unread."""

    start: Moment
    direction: Direction
    reached_by: dict[str, Link | None]
    frontier: list[str]
    depth: int = field(default=0, init=False)

    def trail(self, end: str) -> list[Link]:
        links = []
        while link := self.reached_by[end]:
            links.append(link)
            end = link.other_end(end)
        return links

    @property
    def size(self) -> tuple[int, int]:
        """The side with less to read goes next. A hub waits, since the other side will often come to it."""
        return max(len(self.frontier), 0 if self.depth else self.start.link_count // _FAN_OUT), self.depth

    def advance(self, ends: Collection[str], links: Sequence[Link]) -> None:
        for link in sorted(links, key=strongest_first):
            for near, far in ((link.source, link.target), (link.target, link.source)):
                if near in ends and far not in self.reached_by and _leads(link, near, self.direction):
                    self.reached_by[far] = link
                    self.frontier.append(far)

    def meet(self, other: "_Side", ends: Collection[str], links: Sequence[Link]) -> str | None:
        """Follow only the links that join the two sides. Returns where the strongest does, if there is one."""
        known, beyond = len(self.frontier), other.reached_by
        self.advance(ends, [link for link in links if link.source in beyond or link.target in beyond])
        return self.frontier[known] if len(self.frontier) > known else None


async def find_path(view: View, start: Moment, goal: Moment, plan: Plan, budget: int = LINK_BUDGET) -> Walk:
    """The shortest chain, searched for from both ends at once."""
    types = plan.types if plan.direction is Direction.BOTH else plan.types & ARROWS_OF_TIME
    ahead = _Side(start, plan.direction, {start.id: None}, [start.id])
    behind = _Side(goal, _OPPOSITE[plan.direction], {goal.id: None}, [goal.id])
    meeting = start.id if start.id == goal.id else None
    truncated = False
    while meeting is None and ahead.frontier and behind.frontier and ahead.depth + behind.depth < plan.depth:
        side, other = (ahead, behind) if ahead.size <= behind.size else (behind, ahead)
        level, side.frontier, wanted = side.frontier, [], _types_towards(side.direction, types)
        side.depth += 1
        for group in _growing_groups(len(level)):
            if budget <= 0:
                return Walk(truncated=True)
            ends = set(level[group])
            found = await view.links(level[group], wanted, _FAN_OUT)
            budget -= len(found.links) + _MOMENTS_PER_READ
            meeting = side.meet(other, ends, found.links)
            if found.truncated and not meeting:
                # A hub's unread links may lead straight to the other side, which is quicker to ask than to read all.
                joining = await view.joining_links(level[group], other.frontier)
                meeting = side.meet(other, ends, [link for link in joining if link.type in types])
            if found.truncated and not meeting:
                found = await view.links(level[group], wanted, max(budget, _FAN_OUT))
                budget -= len(found.links)
                truncated |= found.truncated
                meeting = side.meet(other, ends, found.links)
            if meeting:
                break
            side.advance(ends, found.links)
    if meeting is None:
        return Walk(truncated=truncated)
    return await _chain(view, start, [*reversed(ahead.trail(meeting)), *behind.trail(meeting)], truncated)


async def _chain(view: View, start: Moment, links: list[Link], truncated: bool) -> Walk:
    ids = [start.id]
    for link in links:
        ids.append(link.other_end(ids[-1]))
    moments = {start.id: start, **await view.moments(ids[1:])}
    if len(moments) < len(ids):
        return Walk(truncated=True)
    return Walk([moments[end] for end in ids], {end: hop for hop, end in enumerate(ids)}, links, truncated)


@lru_cache(maxsize=256)
def _types_towards(direction: Direction, types: frozenset[EdgeType]) -> frozenset[EdgeType]:
    """The wanted types as they read from the near end, without those that point the wrong way."""
    wanted = {edge_type for edge_type in EdgeType if forward_type(edge_type) in types}
    arrows = {edge_type for edge_type in wanted if forward_type(edge_type) in ARROWS_OF_TIME}
    wrong_way = {Direction.PAST: ARROWS_OF_TIME, Direction.FUTURE: arrows - ARROWS_OF_TIME}.get(direction, set())
    return frozenset(wanted - wrong_way)


def _leads(link: Link, end: str, direction: Direction) -> bool:
    if direction is Direction.BOTH or link.type not in ARROWS_OF_TIME or link.direction_unknown:
        return True
    return end == (link.source if direction is Direction.FUTURE else link.target)


def _growing_groups(count: int) -> list[slice]:
    """The two sides often meet at a level's first few moments, and any of the rest may be a hub."""
    starts = (0, 3, 9, *range(_MOMENTS_PER_READ, count, _MOMENTS_PER_READ))
    return [slice(first, end) for first, end in pairwise((*starts, count)) if first < count]


def _groups(count: int) -> list[slice]:
    return [slice(first, first + _MOMENTS_PER_READ) for first in range(0, count, _MOMENTS_PER_READ)]
