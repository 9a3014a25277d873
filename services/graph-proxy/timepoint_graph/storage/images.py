"""An image: a graph's rows in an SQLite file of their own, without the indexes, which would not fit in the wheel."""

import shutil
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Column, delete, or_, select

from timepoint_graph.storage.claims import StoredClaim
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.tables import (
    claims,
    collection_links,
    counts,
    handles,
    links,
    match_keys,
    moments,
    state,
    vocabulary,
)
from timepoint_runtime.database import Database
from timepoint_runtime.database.engines import sqlite_engine, sqlite_file

TABLES = (moments, handles, links, claims, match_keys, counts, vocabulary)  # Each after those that it refers to.


@dataclass(frozen=True)
class Image:
    path: Path

    @classmethod
    def write(cls, store: GraphRepository, path: Path) -> "Image":
        """Of a graph on SQLite."""
        with closing(sqlite3.connect(path)) as image:
            # Large pages, and no row ids, make it a tenth smaller in the wheel.
            image.execute("PRAGMA page_size = 65536")
            image.execute("ATTACH ? AS graph", [store.database.engine.url.database])
            shapes = [(table.name, _listed(table.c), _listed(table.primary_key)) for table in TABLES]
            for name, columns, key in (*shapes, ("graph_search", "rowid, tokens", "rowid")):
                image.execute(f"CREATE TABLE {name} ({columns}, PRIMARY KEY ({key})) WITHOUT ROWID")
                image.execute(f"INSERT INTO main.{name} SELECT {columns} FROM graph.{name}")
            image.commit()
            image.execute("VACUUM")
        return cls(path)

    def rows(self, query: str) -> Iterator[Any]:
        with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as image:
            yield from image.execute(query)

    def claims(self) -> list[StoredClaim]:
        """In the order in which they were stated."""
        names = claims.columns.keys()
        rows = self.rows(f"SELECT {', '.join(names)} FROM graph_claims ORDER BY number")
        return [StoredClaim(*row) for row in rows]

    def claim_keys(self) -> set[str]:
        return {key for (key,) in self.rows("SELECT key FROM graph_claims")}

    def claimed_ids(self) -> set[str]:
        """The id that each claim gives its moment."""
        query = "SELECT json_extract(record, '$.moment.id') FROM graph_claims WHERE target IS NULL"
        return {moment_id for (moment_id,) in self.rows(query)}

    def moments_with(self, names: Collection[str], digests: Collection[int]) -> set[str]:
        """The ids of the moments that have one of these handles, or a claim that is filed under one of these keys."""
        held = self.rows("SELECT handle, id FROM graph_handles JOIN graph_moments ON moment = number")
        filed = {claim for key, claim in self.rows("SELECT key, claim FROM graph_match_keys") if key in digests}
        return {
            *(moment for handle, moment in held if handle in names),
            *(moment for number, moment in self.rows("SELECT number, moment FROM graph_claims") if number in filed),
        }

    @asynccontextmanager
    async def without(self, ids: Sequence[str]) -> AsyncIterator["Image"]:
        """A copy that lacks these moments, their links and the claims of both."""
        with TemporaryDirectory() as folder:
            path = shutil.copyfile(self.path, sqlite_file(Path(folder)))
            engine = sqlite_engine(Path(folder))
            try:
                await _remove(GraphRepository(Database(engine), is_shared=False), ids)
            finally:
                await engine.dispose()
            yield Image(path)


def _listed(columns: Iterable[Column[Any]]) -> str:
    return ", ".join(column.name for column in columns)


async def _remove(image: GraphRepository, ids: Collection[str]) -> None:
    async with image.writing() as writer:
        await writer.connection.exec_driver_sql("CREATE INDEX graph_moments_id ON graph_moments (id)")
        # A write uses these tables too.
        await writer.connection.exec_driver_sql(f"CREATE TABLE {collection_links.name} ({_listed(collection_links.c)})")
        await writer.connection.run_sync(state.create)
        await writer.rows.replace_moments(ids, [], afresh=False)
        about = or_(*(image.database.among(end, ids) for end in (claims.c.moment, claims.c.target)))
        numbers = select(claims.c.number).where(about)
        await writer.connection.execute(delete(match_keys).where(match_keys.c.claim.in_(numbers)))
        await writer.connection.execute(delete(claims).where(about))
