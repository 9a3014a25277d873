"""The built-in graph for those who fill it or copy it. With no viewer, these reads see drafts but no collection."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Executable, select

from timepoint_graph.moments import Link, Moment
from timepoint_graph.storage.claims import ClaimRepository
from timepoint_graph.storage.rows import EVERYONE, MOMENT_COLUMNS, link_from, moment_from, moments_from
from timepoint_graph.storage.writer import Writer
from timepoint_graph.tables import handles, links, metadata, moments, state
from timepoint_runtime.database import Database
from timepoint_runtime.database.sql import Sql

# A random mark in `graph_state`, which changes with every write but those of collections.
LAST_WRITE = "last write"

_LOCK = "graph"
_PAGE = 1000
# SQLite keeps no queue for its lock: a writer that waits tries again every tenth of a second.
_SECONDS_TO_YIELD = 0.11
_WORTH_YIELDING = 0.1
_UNCOLLECTED = moments.c.collection.is_(None)


@dataclass(frozen=True)
class GraphRepository:
    database: Database
    is_shared: bool = True  # Whether another process may be waiting to write.

    async def migrate(self) -> None:
        await self.database.migrate("graph", Path(__file__).parents[1] / "migrations")

    @asynccontextmanager
    async def writing(self, *, then_yield: bool = False, lock: str | None = None) -> AsyncIterator[Writer]:
        """All or nothing. Writers take turns, in every process. One of many in a row should `then_yield`.

        A collection's writer names a `lock` of its own. It waits for no other collection's, and the rest of the graph
        stands still for it, so that a public end of its links cannot go meanwhile.
        """
        clock = asyncio.get_running_loop().time
        async with self.database.write(
            lock=lock or _LOCK, shared_lock=lock and _LOCK, is_large=then_yield
        ) as connection:
            began, writer = clock(), Writer(self.database, connection)
            yield writer
            await writer.rows.counts.write(self.database, connection)
            if lock is None:
                await writer.remember(LAST_WRITE, secrets.token_hex(8))
        if then_yield and self.is_shared and not self.database.is_postgres and clock() - began > _WORTH_YIELDING:
            await asyncio.sleep(_SECONDS_TO_YIELD)

    @asynccontextmanager
    async def claims(self) -> AsyncIterator[ClaimRepository]:
        """For reading them."""
        async with self.database.read() as connection:
            yield ClaimRepository(self.database, connection)

    async def analyze(self) -> None:
        """After many writes, so that PostgreSQL plans for the graph's new size."""
        if self.database.is_postgres:
            async with self.database.read() as connection:
                await connection.exec_driver_sql(f"ANALYZE graph_search, {', '.join(metadata.tables)}")

    async def rows(self, statement: Executable, parameters: dict[str, Any] | None = None) -> list[Any]:
        async with self.database.read() as connection:
            return [*await connection.execute(statement, parameters)]

    async def fetch(self, text: str, *parts: object) -> Sequence[Any]:
        return await self.database.fetch(Sql(text, *parts))

    async def remembered(self) -> dict[str, str]:
        return dict(await self.rows(select(state)))

    async def find(self, names: Collection[str], *, drafts: bool = False) -> dict[str, Moment]:
        """The moment that each id, other source's id, path or former path stands for."""
        found = select(handles.c.handle, *MOMENT_COLUMNS).join_from(handles, moments)
        found = found.where(self.database.among(handles.c.handle, names))
        rows = await self.rows(found.where(_UNCOLLECTED if drafts else handles.c.audience == EVERYONE))
        return {row.handle: moment_from(row) for row in rows}

    async def all_moments(self, *, drafts: bool = False) -> AsyncIterator[list[Moment]]:
        """In batches, by id."""
        page = select(moments.c.id, *MOMENT_COLUMNS).order_by(moments.c.id).limit(_PAGE)
        page = page.where(_UNCOLLECTED if drafts else moments.c.audience == EVERYONE)
        last = ""
        while rows := await self.rows(page.where(moments.c.id > last)):
            yield moments_from(rows)
            last = rows[-1].id

    async def links_to(self, ids: Collection[str], *, drafts: bool = False) -> list[Link]:
        wanted = select(links).where(self.database.among(links.c.target, ids)).order_by(*links.primary_key)
        return [*map(link_from, await self.rows(wanted if drafts else wanted.where(links.c.audience == EVERYONE)))]
