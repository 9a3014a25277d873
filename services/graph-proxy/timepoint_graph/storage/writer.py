"""The one way into the built-in graph: an origin states, withdraws or erases its claims."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import starmap

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from timepoint_graph.claims.best_view import paths_of
from timepoint_graph.claims.claim import Claim, LinkClaim, MomentClaim
from timepoint_graph.storage.claims import ClaimRepository, StoredClaim
from timepoint_graph.storage.derived import DerivedRows
from timepoint_graph.storage.deriving import Deriver
from timepoint_graph.tables import batches, state, statements
from timepoint_runtime.database import Database

_LOGGED = ("batch", "claim", "changed", "record_before", "withdrawn_before")


class Outcome(Enum):
    ADDED = auto()
    MERGED = auto()  # A new claim about a known moment or link.
    UPDATED = auto()
    UNCHANGED = auto()
    SKIPPED = auto()


class Writer:
    """One transaction, from `GraphRepository.writing`, for up to a few thousand claims."""

    def __init__(self, database: Database, connection: AsyncConnection) -> None:
        self.database, self.connection = database, connection
        self.claims = ClaimRepository(database, connection)
        self.rows = DerivedRows(database, connection)

    async def state(self, claims: Iterable[Claim], batch: int | None = None, file: str | None = None) -> list[Outcome]:
        """Each claim replaces its origin's earlier one with the same key. Only what a `batch` states can be undone."""
        return await self.state_recorded(map(StoredClaim.of, claims), batch, file)

    async def state_recorded(self, claims: Iterable[StoredClaim], batch: int | None, file: str | None) -> list[Outcome]:
        """The same, for claims that come from `StoredClaim.of`."""
        distinct = {(claim.origin, claim.key): claim for claim in claims}
        if not distinct:
            return []
        known = await self.claims.keyed(distinct)
        since = batch or await self.connection.scalar(select(func.max(batches.c.number))) or 0
        pairs = []
        for key, new in distinct.items():
            if old := known.get(key):
                new = _restated(old, new)
            new.since, new.batch, new.file = old.since if old else since, batch, file
            pairs.append((old, new))
        await self.claims.add([new for old, new in pairs if old is None])
        changes = await self._store(pairs, batch)
        shared = await self.derive([old for old, _ in changes if old], [new for _, new in changes])
        changed = {new.number for _, new in changes}

        def outcome(old: StoredClaim | None, new: StoredClaim) -> Outcome:
            if old and not old.withdrawn:
                return Outcome.UPDATED if new.number in changed else Outcome.UNCHANGED
            return Outcome.MERGED if new.number in shared else Outcome.ADDED

        return [*starmap(outcome, pairs)]

    async def withdraw(self, stored: Sequence[StoredClaim], batch: int | None = None) -> None:
        changes = await self._store([(old, replace(old, withdrawn=True, batch=batch)) for old in stored], batch)
        await self.derive([old for old, _ in changes if old], [new for _, new in changes])

    async def erase(self, stored: Sequence[StoredClaim]) -> None:
        """Leave no trace of these claims, as a user who deletes a draft expects."""
        await self.claims.delete(stored)
        await self.derive(stored, [])

    async def erase_moments(self, ids: Collection[str]) -> None:
        await self.erase([*await self.claims.about(ids), *await self.claims.touching(ids)])

    async def derive(
        self, before: Sequence[StoredClaim], after: Sequence[StoredClaim], *, afresh: bool = False
    ) -> set[int]:
        if not (before or after):
            return set()
        await self.claims.refile(before, after)
        return await Deriver(self.claims, self.rows, await self.claims.ranks()).derive(before, after, afresh=afresh)

    async def remember(self, name: str, value: str) -> None:
        put = self.database.insert(state).values(name=name, value=value)
        await self.connection.execute(put.on_conflict_do_update(index_elements=["name"], set_={"value": value}))

    async def _store(
        self, pairs: Sequence[tuple[StoredClaim | None, StoredClaim]], batch: int | None
    ) -> list[tuple[StoredClaim | None, StoredClaim]]:
        """Returns those that changed."""
        changes = [(old, new) for old, new in pairs if not (old and _says_the_same(old, new))]
        await self.claims.update([new for old, new in changes if old])
        if batch is None:
            # Undoing an import must not take back what a user has since done with its draft.
            await self.claims.forget_statements([old.number for old, _ in changes if old and old.batch])
        elif pairs:
            await self.claims.update([new for old, new in pairs if old and _says_the_same(old, new)], "batch", "file")
            logged = [*starmap(_statement, pairs)]
            await self.database.insert_many(self.connection, statements, logged, columns=_LOGGED)
        return changes


def _says_the_same(old: StoredClaim, new: StoredClaim) -> bool:
    return old.record == new.record and old.withdrawn == new.withdrawn


def _restated(old: StoredClaim, new: StoredClaim) -> StoredClaim:
    if new.record == old.record:
        new.former_paths = old.former_paths
    elif not new.is_of_link:
        if old.of_moment.pinned_to and not new.of_moment.pinned_to:
            new = StoredClaim.of(replace(new.of_moment, pinned_to=old.of_moment.pinned_to))
        new.former_paths = paths_left([*old.history.former_paths, *paths_of(old.of_moment)], new.of_moment)
    elif _without_other_ids(new.of_link) == _without_other_ids(old.of_link):
        new = StoredClaim.of(old.of_link)
    new.number, new.moment, new.target = old.number, old.moment, old.target
    return new


def paths_left(earlier: Iterable[str], claim: MomentClaim) -> str | None:
    left = sorted({*earlier} - {*paths_of(claim)})
    return json.dumps(left) if left else None


def _without_other_ids(claim: LinkClaim) -> LinkClaim:
    return replace(claim, source_ids=(), target_ids=())


def _statement(old: StoredClaim | None, new: StoredClaim) -> tuple[object, ...]:
    if old is None:
        return new.batch, new.number, True, None, False
    changed = not _says_the_same(old, new)
    return new.batch, new.number, changed, old.record if changed else None, old.withdrawn
