"""Claims as rows: reading and writing them, with no thought for what they amount to."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, delete, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from timepoint_graph.claims.claim import (
    OF_SEVERAL_SOURCES,
    Claim,
    History,
    LinkClaim,
    MomentClaim,
    collection_of,
    collection_origin,
)
from timepoint_graph.claims.matching import Keys, keys_of
from timepoint_graph.moments import COLLECTION_PREFIX
from timepoint_graph.storage import records
from timepoint_graph.tables import claims, match_keys, ranks, statements
from timepoint_runtime.database import Database

OF_MOMENTS, OF_LINKS = claims.c.target.is_(None), claims.c.target.is_not(None)
STANDING = ~claims.c.withdrawn
UNCOLLECTED = func.substr(claims.c.origin, 1, len(COLLECTION_PREFIX)) != COLLECTION_PREFIX


@dataclass
class StoredClaim:
    """A row of `graph_claims`. Its record is parsed when it is first needed."""

    number: int
    origin: str
    key: str
    source: str
    moment: str
    target: str | None
    withdrawn: bool
    since: int
    batch: int | None
    file: str | None
    former_paths: str | None
    record: str

    @classmethod
    def of(cls, claim: Claim, record: str = "") -> "StoredClaim":
        """One that is yet to be stated. Give its `record` if that is at hand."""
        if isinstance(claim, LinkClaim):
            moment, target, parsed = claim.link.source, claim.link.target, "of_link"
        else:
            moment, target, parsed = claim.moment.id, None, "of_moment"
        record = record or records.claim_record(claim)
        stored = cls(0, claim.origin, claim.key, claim.source.name, moment, target, False, 0, None, None, None, record)
        setattr(stored, parsed, claim)
        return stored

    @property
    def is_of_link(self) -> bool:
        return self.target is not None

    @cached_property
    def of_moment(self) -> MomentClaim:
        return records.read_moment_claim(self.record)

    @cached_property
    def of_link(self) -> LinkClaim:
        return records.read_link_claim(self.record)

    @cached_property
    def keys(self) -> Keys:
        return keys_of(self.of_moment)

    @property
    def own_id(self) -> str:
        """The id that its source gives the moment."""
        return self.of_moment.moment.id if self.origin in OF_SEVERAL_SOURCES else self.key

    @property
    def collection(self) -> str | None:
        return collection_of(self.origin)

    @property
    def ends(self) -> tuple[str, str]:
        return self.moment, self.target or ""

    @property
    def history(self) -> History:
        former_paths = tuple(json.loads(self.former_paths)) if self.former_paths else ()
        return History(self.of_moment, self.since, self.withdrawn, former_paths)


_COLUMNS = [column.name for column in claims.columns if column is not claims.c.number]
_BLANK_HASH = hashlib.blake2b(digest_size=8)
_values_of = attrgetter("number", *_COLUMNS)


def id_key(moment_id: str) -> str:
    return f"id {moment_id}"


def digest(key: str) -> int:
    hashed = _BLANK_HASH.copy()  # Far quicker than a new one.
    hashed.update(key.encode())
    return int.from_bytes(hashed.digest(), signed=True)


@dataclass(frozen=True)
class ClaimRepository:
    database: Database
    connection: AsyncConnection

    async def where(self, *conditions: ColumnElement[bool]) -> list[StoredClaim]:
        return await self._read(select(claims).where(*conditions))

    async def page(self, after: int, most: int, *conditions: ColumnElement[bool]) -> list[StoredClaim]:
        wanted = select(claims).where(claims.c.number > after, *conditions)
        return await self._read(wanted.order_by(claims.c.number).limit(most))

    async def numbered(self, numbers: Collection[int]) -> list[StoredClaim]:
        return await self.where(self.database.among(claims.c.number, numbers)) if numbers else []

    async def versions_of(self, stated: Iterable[Claim]) -> dict[tuple[str, str], StoredClaim]:
        """What is stored under each claim's origin and key."""
        return await self.keyed({(claim.origin, claim.key) for claim in stated})

    async def keyed(self, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], StoredClaim]:
        found = await self.where(self.database.pairs_among((claims.c.origin, claims.c.key), keys))
        return {(each.origin, each.key): each for each in found}

    async def about(self, moment_ids: Collection[str], *, but: Set[int] = frozenset()) -> list[StoredClaim]:
        if not moment_ids:
            return []
        return await self._others(but, and_(self.database.among(claims.c.moment, moment_ids), OF_MOMENTS))

    async def with_ids(self, moment_ids: Iterable[str], *, but: Set[int]) -> list[StoredClaim]:
        """The claims that give their moment one of these ids."""
        wanted = self.database.among(match_keys.c.key, {digest(id_key(each)) for each in moment_ids})
        return await self.numbered({*await self.connection.scalars(select(match_keys.c.claim).where(wanted))} - but)

    async def between(
        self, pairs: Collection[tuple[str, str]], collection: str | None = None, *, but: Set[int] = frozenset()
    ) -> list[StoredClaim]:
        """The claims of links that stand, by their source and target: one collection's, or those of none."""
        # The concatenation hides the index of origins.
        whose = claims.c.origin.concat("") == collection_origin(collection) if collection else UNCOLLECTED
        return await self._others(
            but, self.database.pairs_among((claims.c.moment, claims.c.target), pairs), STANDING, whose
        )

    async def _others(
        self, known: Set[int], indexed: ColumnElement[bool], *conditions: ColumnElement[bool]
    ) -> list[StoredClaim]:
        """Without the claims that the caller has. Most often there is no other, which an index alone can tell."""
        if not known:
            return await self.where(indexed, *conditions)
        numbers = {*(await self.connection.scalars(select(claims.c.number).where(indexed))).all()} - known
        return await self.where(self.database.among(claims.c.number, numbers), *conditions) if numbers else []

    async def into(self, moment_ids: Collection[str]) -> list[StoredClaim]:
        return await self.where(self.database.among(claims.c.target, moment_ids), OF_LINKS)

    async def touching(self, moment_ids: Collection[str]) -> list[StoredClaim]:
        # Written so, the condition cannot lead SQLite to read every link's claim by the index of targets.
        outward = await self.where(self.database.among(claims.c.moment, moment_ids), func.length(claims.c.target) > 0)
        return [*{each.number: each for each in (*outward, *await self.into(moment_ids))}.values()]

    async def filed_under(
        self, keys: Iterable[str], *, but_origin: str | None = None, only_origin: str | None = None
    ) -> list[tuple[str, StoredClaim]]:
        by_digest = {digest(key): key for key in keys}
        found = (
            select(match_keys.c.key.label("digest"), claims)
            .join_from(match_keys, claims, match_keys.c.claim == claims.c.number)
            .where(self.database.among(match_keys.c.key, by_digest))
        )
        if but_origin is not None:
            found = found.where(claims.c.origin != but_origin)
        if only_origin is not None:  # The concatenation hides the index of origins.
            found = found.where(claims.c.origin.concat("") == only_origin)
        rows = (await self.connection.execute(found)).all() if by_digest else ()
        known = {number: StoredClaim(*row[1:]) for number, row in {row[1]: row for row in rows}.items()}
        return [(by_digest[row[0]], known[row[1]]) for row in rows]

    async def has_any(self, origin: str) -> bool:
        return await self.connection.scalar(select(claims.c.number).filter_by(origin=origin).limit(1)) is not None

    async def keys_of(self, origin: str) -> list[tuple[int, str]]:
        """The number and key of each of an origin's claims."""
        rows = await self.connection.execute(select(claims.c.number, claims.c.key).filter_by(origin=origin))
        return [(number, key) for number, key in rows]

    async def unstated(self, origin: str, batch: int, *, of_links: bool) -> list[tuple[int, bool]]:
        """The number of each of an origin's claims that a batch has not stated, and whether it is withdrawn."""
        wanted = select(claims.c.number, claims.c.withdrawn).filter_by(origin=origin)
        others = or_(claims.c.batch.is_(None), claims.c.batch != batch)
        rows = await self.connection.execute(wanted.where(others, OF_LINKS if of_links else OF_MOMENTS))
        return [(number, withdrawn) for number, withdrawn in rows]

    async def ranks(self) -> dict[str, int]:
        return {row.source: row.rank for row in await self.connection.execute(select(ranks))}

    async def add(self, new: Sequence[StoredClaim]) -> None:
        """It numbers them."""
        if new:
            for number, each in zip(await self._unused_numbers(len(new)), new, strict=True):
                each.number = number
            await self.database.insert_many(self.connection, claims, [*map(_values_of, new)])

    async def _unused_numbers(self, count: int) -> Iterable[int]:
        if self.database.is_postgres:  # Where collections are written side by side.
            drawn = select(func.nextval("graph_claims_number_seq")).select_from(func.generate_series(1, count))
            return sorted(await self.connection.scalars(drawn))
        last = await self.connection.scalar(select(func.max(claims.c.number))) or 0
        return range(last + 1, last + count + 1)

    async def update(self, changed: Collection[StoredClaim], *columns: str) -> None:
        if changed:
            rows = [
                {name: getattr(one, name) for name in columns or _COLUMNS} | {"same": one.number} for one in changed
            ]
            await self.connection.execute(update(claims).where(claims.c.number == bindparam("same")), rows)

    async def delete(self, doomed: Collection[StoredClaim]) -> None:
        if numbers := [each.number for each in doomed]:
            await self.forget_statements(numbers)
            await self.connection.execute(delete(claims).where(self.database.among(claims.c.number, numbers)))

    async def forget_statements(self, numbers: Collection[int]) -> None:
        if numbers:
            await self.connection.execute(delete(statements).where(self.database.among(statements.c.claim, numbers)))

    async def refile(self, before: Iterable[StoredClaim], after: Iterable[StoredClaim]) -> None:
        old, new = _filings(before), _filings(after)
        if gone := [{"its_key": key, "its_claim": claim} for key, claim in old - new]:
            same = (match_keys.c.key == bindparam("its_key"), match_keys.c.claim == bindparam("its_claim"))
            await self.connection.execute(delete(match_keys).where(*same), gone)
        await self.database.insert_many(self.connection, match_keys, sorted(new - old), "ON CONFLICT DO NOTHING")

    async def _read(self, statement: Any) -> list[StoredClaim]:
        return [StoredClaim(*row) for row in (await self.connection.execute(statement)).all()]


def _filings(stored: Iterable[StoredClaim]) -> set[tuple[int, int]]:
    return {
        (digest(key), each.number)
        for each in stored
        if each.target is None
        for key in (*map(id_key, each.keys.ids), *each.keys.filed)
    }
