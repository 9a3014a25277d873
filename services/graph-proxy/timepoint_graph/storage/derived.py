"""Writes the rows that reads use: moments and links, with their handles, tokens and counts."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from sqlalchemy import bindparam, delete, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from timepoint_graph.moments import Moment
from timepoint_graph.search.profile import wording_of
from timepoint_graph.storage import records, tokens
from timepoint_graph.storage.counts import CountChanges
from timepoint_graph.storage.rows import (
    MOMENT_COLUMNS,
    LinkRow,
    audience_of,
    collection_audiences,
    moment_from,
    moment_row,
)
from timepoint_graph.storage.token_index import TokenIndex, entries
from timepoint_graph.tables import collection_links, handles, links, moments
from timepoint_runtime.database import Database


@dataclass(frozen=True)
class DerivedRows:
    database: Database
    connection: AsyncConnection
    counts: CountChanges = field(default_factory=CountChanges)

    async def moments(self, ids: Collection[str]) -> dict[str, Moment]:
        rows = await self.connection.execute(select(*MOMENT_COLUMNS).where(self.database.among(moments.c.id, ids)))
        return {moment.id: moment for moment in map(moment_from, rows)}

    async def holders(self, names: Collection[str]) -> dict[tuple[str, str], str]:
        """The id of the moment that each handle finds, by handle and audience."""
        held = select(handles.c.handle, handles.c.audience, moments.c.id).join_from(handles, moments)
        rows = await self.connection.execute(held.where(self.database.among(handles.c.handle, names)))
        return {(handle, audience): moment_id for handle, audience, moment_id in rows.all()}

    async def replace_moments(self, ids: Collection[str], views: Sequence[Moment], *, afresh: bool) -> set[str]:
        """Put `views` in place of the moments with these ids. Returns the ids whose links may have changed.

        A moment keeps the path that it holds. `afresh`, the paths go to those that come first in `views`.
        """
        wanted = self.database.among(moments.c.id, {*ids, *(view.id for view in views)})
        rows = {row.id: row for row in await self.connection.execute(select(moments).where(wanted))}
        now = {view.id: view for view in await self._at_free_paths(views, rows.keys(), afresh=afresh)}
        changed = [
            new for new in now.values() if new.id not in rows or records.moment_record(new) != rows[new.id].record
        ]
        stale = [rows[each] for each in {new.id for new in changed} & rows.keys() | rows.keys() - now.keys()]
        before = {row.id: moment_from(row) for row in stale}
        await self._unindex(before.values(), [row.number for row in stale])
        if gone := rows.keys() - now.keys():
            await self._remove_links(gone)
            await self.counts.write_links(self.database, self.connection)
            await self.connection.execute(delete(moments).where(self.database.among(moments.c.id, gone)))
        await self._put(changed, {row.id: row.path for row in stale if row.id in now})
        moved = {each for each, old in before.items() if each in gone or not _keeps_its_links(old, now[each])}
        new_ids = {each for new in changed for each in new.ids} - {each for old in before.values() for each in old.ids}
        return moved | new_ids

    async def replace_links(
        self, pairs: Collection[tuple[str, str]], after: set[LinkRow], collection: str | None
    ) -> None:
        """Put these rows in place of the links between these sources and targets."""
        table = collection_links if collection else links
        between = select(table).where(self.database.pairs_among((table.c.source, table.c.target), pairs))
        rows = await self.connection.execute(
            between.where(table.c.audience.in_(collection_audiences(collection))) if collection else between
        )
        before = set(map(tuple, rows))
        gone, added = before - after, sorted(after - before)
        key = [f"its_{column.name}" for column in collection_links.primary_key]
        if stale := [dict(zip(key, row, strict=False)) for row in gone]:
            same = (column == bindparam(f"its_{column.name}") for column in table.primary_key)
            await self.connection.execute(delete(table).where(*same), stale)
        await self.database.insert_many(self.connection, table, added)
        self.counts.links(gone, -1)
        self.counts.links(added, +1)

    async def index(self, batch: Mapping[int, Moment]) -> None:
        """Add moments to the search index and the counts, by their numbers."""
        numbers = sorted(batch)  # FTS5 writes out a segment whenever a number is lower than the last.
        ordered = [batch[number] for number in numbers]
        wordings = [*map(wording_of, ordered)]
        rows = [*zip(numbers, map(tokens.tokens_of, ordered, wordings), strict=True)]
        await self.database.execute_many(self.connection, TokenIndex(self.database.is_postgres).insertion(), rows)
        for moment, wording in zip(ordered, wordings, strict=True):
            self.counts.moment(moment, wording.words, +1)

    async def _at_free_paths(self, views: Sequence[Moment], ids: Collection[str], *, afresh: bool) -> list[Moment]:
        """A path that is another moment's is never taken: it gets a suffix, and keeps it."""
        paths = {view.id: (view.path, *view.former_paths) for view in views}
        suffixed = {each: [_suffixed(path, each) for path in paths[each]] for each in paths.keys() & set(ids)}
        held = await self.holders({path for some in (*paths.values(), *suffixed.values()) for path in some})
        holders = {
            (path, audience): holder
            for (path, audience), holder in held.items()
            if holder not in ids or (not afresh and path in (*paths.get(holder, ()), *suffixed.get(holder, ())))
        }

        def free(path: str, view: Moment) -> str:
            audience = audience_of(view)
            has_suffix = view.id in suffixed and holders.get((_suffixed(path, view.id), audience)) == view.id
            is_free = not has_suffix and holders.setdefault((path, audience), view.id) == view.id
            return path if is_free else _suffixed(path, view.id)

        placed = []
        for view in views:
            path, *former = [free(path, view) for path in paths[view.id]]
            is_same = (path, *former) == paths[view.id]
            placed.append(view if is_same else replace(view, path=path, former_paths=tuple(sorted({*former} - {path}))))
        return placed

    async def _put(self, batch: Sequence[Moment], old_paths: Mapping[str, str]) -> None:
        if not batch:
            return
        now, rows = datetime.now(UTC), [*map(moment_row, batch)]
        if moving := [moment.id for moment in batch if old_paths.get(moment.id, moment.path) != moment.path]:
            # One may be moving to the path that another is leaving, and paths are unique.
            parked = update(moments).values(path=moments.c.id.concat(" "))
            await self.connection.execute(parked.where(self.database.among(moments.c.id, moving)))
        if old := [row | {"same": row["id"], "updated_at": now} for row in rows if row["id"] in old_paths]:
            await self.connection.execute(update(moments).where(moments.c.id == bindparam("same")), old)
        stamp = self.database.timestamp(now)
        new = [(*row.values(), stamp) for row in rows if row["id"] not in old_paths]
        await self.database.insert_many(self.connection, moments, new, columns=[*rows[0], "updated_at"])
        by_id = {moment.id: moment for moment in batch}
        found = select(moments.c.number, moments.c.id).where(self.database.among(moments.c.id, by_id))
        numbered = {number: by_id[moment_id] for number, moment_id in (await self.connection.execute(found)).all()}
        held = [
            (handle, audience_of(moment), number)
            for number, moment in numbered.items()
            for handle in (*moment.ids, moment.path, *moment.former_paths)
        ]
        await self.database.insert_many(self.connection, handles, held, "ON CONFLICT DO NOTHING")
        await self.index(numbered)

    async def _unindex(self, batch: Collection[Moment], numbers: Collection[int]) -> None:
        if batch:
            await self.connection.execute(delete(handles).where(self.database.among(handles.c.moment, numbers)))
            await self.connection.execute(delete(entries).where(self.database.among(entries.c.rowid, numbers)))
        for moment in batch:
            self.counts.moment(moment, wording_of(moment).words, -1)

    async def _remove_links(self, ends: Collection[str]) -> None:
        for table in (links, collection_links):
            touching = or_(*(self.database.among(end, ends) for end in (table.c.source, table.c.target)))
            self.counts.links(await self.connection.execute(delete(table).where(touching).returning(table)), -1)


def _keeps_its_links(old: Moment, new: Moment) -> bool:
    return audience_of(old) == audience_of(new) and set(old.ids) <= set(new.ids)


def _suffixed(path: str, moment_id: str) -> str:
    return f"{path}-{hashlib.sha256(moment_id.encode()).hexdigest()[:8]}"
