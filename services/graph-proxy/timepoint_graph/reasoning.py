"""Exact answers about recorded causes: what moments have in common, and what depends on one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain, filterfalse

from timepoint_api.history.common import Direction
from timepoint_graph.graph import CausalView, Step, View
from timepoint_graph.moments import CAUSAL, reverse_type
from timepoint_graph.walks import LINK_BUDGET

_OF_CAUSES = frozenset(map(reverse_type, CAUSAL))
_AT_ONCE = 500
_FIRST_TRIED = 50

Reached = Mapping[str, str]  # Each moment, with the one before it on a shortest way from the start.


@dataclass
class Steps:
    """Causal links in one direction. Each moment's are read once, while the budget lasts."""

    view: CausalView
    direction: Direction
    budget: int = LINK_BUDGET
    truncated: bool = False
    onward: dict[str, Sequence[str]] = field(default_factory=dict)  # By the strongest link first.

    async def read(self, ids: Iterable[str]) -> None:
        unread = [*dict.fromkeys(filterfalse(self.onward.__contains__, ids))]
        for first in range(0, len(unread), _AT_ONCE):
            if self.budget <= 0:
                self.truncated = True
                break
            found = await self.view.causal_ends(unread[first : first + _AT_ONCE], self.direction, LINK_BUDGET)
            count = sum(map(len, found.values()))
            self.budget -= count
            self.truncated |= count >= LINK_BUDGET
            self.onward.update(found)

    async def reach(self, starts: Sequence[str]) -> list[Reached]:
        """For each start, every other moment within reach, the nearest first. One search reads for them all."""
        reaches, levels = [{start: start} for start in starts], [[start] for start in starts]
        while any(levels):
            await self.read(chain(*levels))
            levels = [*map(self._next_level, reaches, levels)]
        for start, reached in zip(starts, reaches, strict=True):
            del reached[start]
        return [*reaches]

    def _next_level(self, reached: dict[str, str], level: list[str]) -> list[str]:
        onward, fresh = self.onward, []
        for end in level:
            for far in onward.get(end, ()):
                if far not in reached:
                    reached[far] = end
                    fresh.append(far)
        return fresh

    def next_to(self, ends: Iterable[str]) -> set[str]:
        return set().union(*filter(None, map(self.onward.get, ends)))

    def closure(self, starts: Collection[str], within: Set[str]) -> set[str]:
        """These moments, and all that lie beyond them without leaving `within`."""
        closure, level = set(starts), set(starts)
        while level:
            level = (self.next_to(level) - closure) & within
            closure |= level
        return closure


def trail(reached: Reached, end: str) -> list[str]:
    """The moments from `end` back to where the search began."""
    ends = [end]
    while ends[-1] in reached:
        ends.append(reached[ends[-1]])
    return ends


def nearest_in_common(steps: Steps, reaches: Sequence[Reached]) -> list[str]:
    """Those that all reach, without the ones that lie only beyond another of them. The shortest chains come first."""
    common = set(reaches[0]).intersection(*reaches[1:])
    nearest = common - steps.next_to(common)
    # What is left after those, and all beyond them, begins in a loop.
    nearest |= _first_loops(steps, common - steps.closure(nearest, common))
    lengths = [_hops_to(nearest, reached) for reached in reaches]
    return sorted(nearest, key=lambda end: (max(hops := [each[end] for each in lengths]), sum(hops), end))


def _hops_to(ends: Iterable[str], reached: Reached) -> dict[str, int]:
    """Trails that join are followed once, since those to the moments of a long loop are nearly all one."""
    hops: dict[str, int] = {}
    for end in ends:
        unknown = []
        while end in reached and end not in hops:
            unknown.append(end)
            end = reached[end]
        hops.update((each, count) for count, each in enumerate(reversed(unknown), hops.get(end, 0) + 1))
    return hops


def _first_loops(steps: Steps, among: Set[str]) -> set[str]:
    """The moments of each loop that nothing else among these leads to. It crosses each link at most three times."""

    def roots(tried: Iterable[str]) -> list[str]:
        found, left = [], set(among)
        for end in filter(left.__contains__, tried):
            found.append(end)
            left -= steps.closure({end}, left)
        return found

    # No root lies beyond an earlier one, so trying them backwards leaves those that lie beyond no other.
    first = roots(reversed(roots(among)))
    backward: dict[str, list[str]] = defaultdict(list)
    for end in among:
        for far in steps.onward.get(end, ()):
            backward[far].append(end)
    return replace(steps, onward={**backward}).closure(first, among)


@dataclass(frozen=True)
class Dependents:
    """A moment's effects, sorted by whether a line of causes that avoids it leads to them too."""

    start: str
    reached: Reached
    effects: Steps
    causes: Steps
    only_through: list[str] = field(default_factory=list)
    otherwise: list[str] = field(default_factory=list)

    @property
    def truncated(self) -> bool:
        return self.effects.truncated or self.causes.truncated

    def outside_cause(self, end: str) -> str | None:
        """The strongest of those that were read."""
        causes = self.causes.onward.get(end, ())
        return next((cause for cause in causes if cause not in self.reached and cause != self.start), None)

    async def ways_in(self, ends: Collection[str]) -> dict[str, Step]:
        """For each, the nearest step by which another line of causes comes in, to it or to one of its causes."""
        ways: dict[str, Step] = {}
        order = dict(zip(self.reached, range(len(self.reached)), strict=True))
        levels, seen = {end: {end} for end in ends}, {end: {end} for end in ends}
        while levels:
            await self.causes.read(sorted(set().union(*levels.values())))
            for end, level in [*levels.items()]:
                steps = [(cause, each) for each in level if (cause := self.outside_cause(each))]
                levels[end] = (self.causes.next_to(level) & order.keys()) - seen[end]
                seen[end] |= levels[end]
                if steps:
                    ways[end] = min(steps, key=lambda step: order[step[1]])
                if steps or not levels[end]:
                    del levels[end]
        return ways


async def dependents_of(view: CausalView, start: str, budget: int = LINK_BUDGET) -> Dependents:
    """All that lies beyond a moment with an outside cause has one too, so most moments' causes are never read."""
    effects, causes = Steps(view, Direction.FUTURE, budget), Steps(view, Direction.PAST, budget)
    [reached] = await effects.reach([start])
    found = Dependents(start, reached, effects, causes)
    undecided, pending = set(reached), [*reached]
    while pending and not causes.truncated:
        size = max(_FIRST_TRIED, len(causes.onward))
        some, pending = pending[:size], pending[size:]
        await causes.read(some)
        undecided -= effects.closure([*filter(found.outside_cause, some)], undecided)
        pending = [*filter(undecided.__contains__, pending)]
    # Nothing is said of a moment whose causes, or whose causes' causes, went unread.
    only_through = undecided - effects.closure(undecided - causes.onward.keys(), undecided)
    found.only_through.extend(filter(only_through.__contains__, reached))
    found.otherwise.extend(filterfalse(undecided.__contains__, reached))
    return found


async def without_causes(view: View, ids: Collection[str]) -> set[str]:
    found = await view.links(ids, _OF_CAUSES, 1)
    return {*ids} - {link.target for link in found.links}


async def has_causes_outside(view: View, ids: Collection[str], shown: Collection[str]) -> bool:
    # Enough links that one must lead outside, if any does.
    found = await view.links(ids, _OF_CAUSES, len(ids) * len(shown) * len(CAUSAL) + 1)
    return any(link.source not in shown for link in found.links)
