"""Finds the moments that a link's row names: by a row's id, a Wikidata id, a path or a name."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from timepoint_graph.claims.claim import STARTER, LinkClaim
from timepoint_graph.claims.matching import alias_key, name_key
from timepoint_graph.claims.unrecorded import rank_of_import
from timepoint_graph.importing import wikidata
from timepoint_graph.importing.links import WrittenLink
from timepoint_graph.importing.options import BadRow, quoted
from timepoint_graph.importing.staging import Staging
from timepoint_graph.moments import ROW_ID_PREFIX, Moment
from timepoint_graph.paths import with_outer_slash
from timepoint_graph.storage.claims import StoredClaim
from timepoint_graph.storage.repository import GraphRepository
from timepoint_runtime.dates import Date

Meant = dict[str, str]  # The moments that a name may mean, each with the id that led there.


class End(NamedTuple):
    moment: str
    # The id of the claim that the row meant. For a name or a path, the moment's other ids follow.
    ids: tuple[str, ...]
    date: Date


@dataclass(frozen=True)
class EndFinder:
    store: GraphRepository
    staging: Staging
    batch: int

    async def look_up(self, links: Iterable[WrittenLink]) -> dict[str, dict[str, End | str]]:
        """For each origin and name of an end, its moment or why there is none."""
        asked: dict[str, set[str]] = defaultdict(set)
        for link in links:
            asked[link.origin].update((link.one, link.other))
        ends = {origin: self.staging.ends(origin, names) for origin, names in asked.items()}
        for origin, known in ends.items():
            if unknown := asked[origin] - known.keys():
                self.staging.keep_ends(origin, found := await self._find(origin, unknown))
                known.update(found)
        return ends

    async def _find(self, origin: str, names: set[str]) -> dict[str, End | str]:
        """Each way is tried for the names that those before it left."""
        meant = await self._filed(origin, names, ROW_ID_PREFIX.__add__)
        meant |= await self._held(names - meant.keys())
        for key_of in (name_key, alias_key):
            meant |= await self._filed(origin, names - meant.keys(), key_of)
        moments = await self.store.find({each for found in meant.values() if len(found) == 1 for each in found})
        return {name: _end(name, meant.get(name, {}), moments) for name in names}

    async def _held(self, names: Collection[str]) -> dict[str, Meant]:
        by_handle = await self.store.find({handle for name in names for handle in _handles(name)})
        meant = {}
        for name in names:
            if handle := next(filter(by_handle.get, _handles(name)), None):
                moment = by_handle[handle]
                meant[name] = {moment.id: handle if handle in moment.ids else moment.id}
        return meant

    async def _filed(self, origin: str, names: Collection[str], key_of: Callable[[str], str]) -> dict[str, Meant]:
        keys, filed = {name: key_of(name) for name in names}, defaultdict(list)
        async with self.store.claims() as stored:
            for key, claim in await stored.filed_under(keys.values()):
                if not claim.withdrawn:
                    filed[key].append(claim)
        return {name: self._nearest(origin, filed[key]) for name, key in keys.items() if key in filed}

    def _nearest(self, origin: str, claims: list[StoredClaim]) -> Meant:
        """What this import names comes first, then the link's own source, then the operator's other files."""

        def nearness(claim: StoredClaim) -> tuple[bool, ...]:
            is_shipped = claim.origin == STARTER
            is_core = is_shipped and claim.of_moment.moment.is_well_known
            return claim.batch == self.batch, claim.origin == origin, not is_shipped, is_core

        if len(claims) > 1:
            nearest = max(map(nearness, claims))
            claims = sorted((claim for claim in claims if nearness(claim) == nearest), key=lambda claim: claim.key)
        return {claim.moment: claim.own_id for claim in claims}

    async def as_stated_before(self, found: Sequence[tuple[LinkClaim, tuple[str, str]]]) -> list[LinkClaim]:
        """A name may lead to its moment by another claim than it did last time. The link is still the same one."""
        by_name = {pair for claim, (a, b) in found if claim.source_ids or claim.target_ids for pair in ((a, b), (b, a))}
        if not by_name:
            return [claim for claim, _ in found]
        async with self.store.claims() as stored:
            earlier = {
                (each.origin, each.source, each.of_link.link.type, each.ends): each.of_link
                for each in await stored.between(by_name)
            }
        return [
            _with_ends_of(claim, earlier.get((claim.origin, claim.source.name, claim.link.type, moments), claim))
            for claim, moments in found
        ]


def between_moments(written: WrittenLink, ends: Mapping[str, End | str]) -> tuple[LinkClaim, tuple[str, str]]:
    """Its claim, with ids for its ends, and the moments that it then runs from and to."""
    if isinstance(one := ends[written.one], str):
        raise BadRow(one)
    if isinstance(other := ends[written.other], str):
        raise BadRow(other)
    if one.moment == other.moment:
        raise BadRow("Both ends are the same moment.")
    moments, ids = (one.moment, other.moment), (one.ids[0], other.ids[0])
    joining = written.between(*moments).forward()
    if not joining.fits_dates({one.moment: one.date, other.moment: other.date}):
        raise BadRow(f"The dates rule it out: {quoted(written.one)} {written.type} {quoted(written.other)}.")
    link = joining if ids == moments else written.between(*ids).forward()
    source, target = (one, other) if link.source == ids[0] else (other, one)
    stated = written.source, rank_of_import(written.source), written.citation
    return LinkClaim(written.origin, link, *stated, source.ids[1:], target.ids[1:]), (joining.source, joining.target)


def _with_ends_of(claim: LinkClaim, other: LinkClaim) -> LinkClaim:
    if other is claim:
        return claim
    link = claim.link.between(other.link.source, other.link.target)
    return replace(claim, link=link, source_ids=other.source_ids, target_ids=other.target_ids)


def _handles(name: str) -> tuple[str, str]:
    return wikidata.id_in(name) or name, with_outer_slash(name)


def _end(name: str, meant: Meant, moments: Mapping[str, Moment]) -> End | str:
    if len(meant) > 1:
        return f"{quoted(name)} could be more than one moment. Give its path."
    for moment_id, first in meant.items():
        if moment := moments.get(moment_id):
            is_an_id = first.startswith(f"{ROW_ID_PREFIX}{name}@") or first in _handles(name)
            others = () if is_an_id else (each for each in moment.ids if each != first)
            return End(moment.id, (first, *others), moment.date)
    return f"No moment has the id, path or name {quoted(name)}."
