"""Brings moments and links into line with their claims, reading only the claims that a change can reach."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain

from timepoint_graph.claims.best_view import Ranks, best_link, best_moment
from timepoint_graph.claims.claim import collection_of
from timepoint_graph.claims.grouping import grouped
from timepoint_graph.claims.matching import match
from timepoint_graph.storage.claims import ClaimRepository, StoredClaim
from timepoint_graph.storage.derived import DerivedRows
from timepoint_graph.storage.rows import link_audience, link_row

NO_MOMENT = ""  # What a withdrawn claim is about when no other source tells of its event.


@dataclass(frozen=True)
class Deriver:
    claims: ClaimRepository
    rows: DerivedRows
    ranks: Ranks

    async def derive(
        self, before: Sequence[StoredClaim], after: Sequence[StoredClaim], *, afresh: bool = False
    ) -> set[int]:
        """Call it once `after` is stored in place of `before`. Returns the numbers of claims that are not alone."""
        old, new = ([each for each in some if each.target is None] for some in (before, after))
        shared, moved = await self._moments(old, new, afresh=afresh) if old or new else (set(), set())
        touched = await self.claims.touching(moved) if moved else []
        of_links = {each.number: each for each in (*touched, *after) if each.target is not None}
        replaced = [each for each in before if each.is_of_link]
        origins = {each.origin for each in (*of_links.values(), *replaced)}
        for collection in set(map(collection_of, origins)):
            its = {origin for origin in origins if collection_of(origin) == collection}
            pairs = {each.ends for each in replaced if each.origin in its}
            shared |= await self._links([each for each in of_links.values() if each.origin in its], pairs, collection)
        return shared

    async def _moments(
        self, before: Sequence[StoredClaim], after: Sequence[StoredClaim], *, afresh: bool
    ) -> tuple[set[int], set[str]]:
        rivals = await self._at_the_same_paths([*before, *after]) if afresh else []
        reached = await self._reach(before, [*rivals, *after])
        histories = [each.history for each in reached]
        groups = grouped(histories, [each.keys for each in reached])
        ages = [history.age for history in histories]
        groups.sort(key=lambda group: min(map(ages.__getitem__, group)))
        views = [best_moment([histories[at] for at in group], self.ranks) for group in groups]
        moved = await self.rows.replace_moments({each.moment for each in (*before, *reached)}, views, afresh=afresh)
        homes = {at: view.id for group, view in zip(groups, views, strict=True) for at in group}
        rehomed = [each for at, each in enumerate(reached) if each.moment != homes.get(at, NO_MOMENT)]
        for at, each in enumerate(reached):
            each.moment = homes.get(at, NO_MOMENT)
        await self.claims.update(rehomed, "moment")
        joined = (group for group in groups if len(group) > 1)
        standing = ([reached[at].number for at in group if not reached[at].withdrawn] for group in joined)
        return {number for numbers in standing if len(numbers) > 1 for number in numbers}, moved

    async def _reach(self, before: Sequence[StoredClaim], after: Sequence[StoredClaim]) -> list[StoredClaim]:
        """These claims, all that match them or share a moment with them, all that match those, and so on."""
        reached = {each.number: each for each in after}
        frontier, opened = [*before, *reached.values()], {NO_MOMENT}
        while frontier:
            moments = {each.moment for each in frontier} - opened
            opened |= moments
            known = reached.keys()
            found = [*await self.claims.about(moments, but=known), *await self._matching(frontier, known)]
            fresh = {each.number: each for each in found}
            reached |= fresh
            frontier = [*fresh.values()]
        return [*reached.values()]

    async def _matching(self, some: Sequence[StoredClaim], known: Set[int]) -> list[StoredClaim]:
        same_ids = await self.claims.with_ids((each for one in some for each in one.keys.ids), but=known)
        found = {each.number: each for each in same_ids}
        seekers: dict[str, dict[str, list[StoredClaim]]] = defaultdict(lambda: defaultdict(list))
        for each in some:
            for key in each.keys.sought:
                seekers[each.origin][key].append(each)
        for origin, by_key in seekers.items():
            for key, other in await self.claims.filed_under(by_key, but_origin=origin):
                is_new = other.number not in known and other.number not in found
                if is_new and any(match(each.of_moment, other.of_moment) for each in by_key[key]):
                    found[other.number] = other
        return [*found.values()]

    async def _at_the_same_paths(self, some: Iterable[StoredClaim]) -> list[StoredClaim]:
        paths = {each.of_moment.moment.path for each in some}
        near = await self.claims.filed_under(key for each in some for key in each.keys.sought)
        return [each for _, each in near if each.of_moment.moment.path in paths]

    async def _links(
        self, changed: Sequence[StoredClaim], pairs: set[tuple[str, str]], collection: str | None
    ) -> set[int]:
        """The links of one collection, or of none. A claim waits, unseen, while either of its ends is missing."""
        named: set[str] = set()
        for each in changed:
            claim = each.of_link
            named.update((claim.link.source, claim.link.target, *claim.source_ids, *claim.target_ids))
        held = await self.rows.holders(named)
        holders = {handle: moment for (handle, _), moment in held.items()}
        moved = []
        for each in changed:
            pairs.add(ends := each.ends)
            link = (claim := each.of_link).link
            source = holders.get(link.source) or _end(link.source, claim.source_ids, holders)
            target = holders.get(link.target) or _end(link.target, claim.target_ids, holders)
            link = link.between(source, target).forward()
            if ends != (link.source, link.target):
                each.moment, each.target = link.source, link.target
                pairs.add(each.ends)
                moved.append(each)
        await self.claims.update(moved, "moment", "target")

        if unnamed := set(chain.from_iterable(pairs)) - named:
            held |= await self.rows.holders(unnamed)
        audiences = {moment: audience for (handle, audience), moment in held.items() if handle == moment}
        others = await self.claims.between(pairs, collection, but={each.number for each in changed})
        by_link = defaultdict(list)
        for each in (*changed, *others):
            source, target = each.ends
            if not each.withdrawn and source != target and source in audiences and target in audiences:
                by_link[source, each.of_link.link.type, target].append(each)
        rows = set()
        for (source, _, target), stored in by_link.items():
            view = best_link([each.of_link for each in stored], self.ranks).between(source, target)
            if (audience := link_audience(audiences[source], audiences[target], collection)) is not None:
                rows.add(link_row(view, audience))
        await self.rows.replace_links(pairs, rows, collection)
        return {each.number for stored in by_link.values() if len(stored) > 1 for each in stored}


def _end(awaited: str, others: Iterable[str], holders: Mapping[str, str]) -> str:
    """The moment that has one of its other ids, or else the id that a link awaits."""
    return next((holders[each] for each in others if each in holders), awaited)
