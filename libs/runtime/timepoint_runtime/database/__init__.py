"""One schema on two databases: SQLite in a file, or PostgreSQL."""

import asyncio
import hashlib
import json
import logging
import math
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import orjson
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    DateTime,
    Dialect,
    Integer,
    Table,
    Text,
    TypeDecorator,
    any_,
    cast,
    event,
    func,
    literal,
    select,
    tuple_,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from timepoint_api.errors import Unavailable
from timepoint_runtime.database.faults import Fault, FaultMonitor, StorageFailed
from timepoint_runtime.database.quick_reads import QuickReader
from timepoint_runtime.database.revisions import newest_revision, revision_of, version_table
from timepoint_runtime.database.sql import Sql

T = TypeVar("T", str, int)

_ROWS_TO_A_STATEMENT = 100
# Such a write lands all over its indexes, and a statement of many rows keeps a temporary copy of each page.
_FOR_LARGE_WRITES = ("PRAGMA cache_size = -16000", "PRAGMA temp_store = MEMORY")

log = logging.getLogger(__name__)


class UtcDateTime(TypeDecorator[datetime]):
    """An aware instant, also on SQLite, which stores no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC)


class Database:
    """A pool of connections to either database. An outage reaches callers as the retryable refusal `Unavailable`."""

    def __init__(self, engine: AsyncEngine) -> None:
        self.engine = engine
        self.is_postgres = engine.dialect.name == "postgresql"
        self._sqlite_writer = asyncio.Lock()
        self._quick_reader = QuickReader(engine.url.database or "")
        event.listen(engine.sync_engine, "engine_disposed", lambda _: self._quick_reader.close())
        self._faults = FaultMonitor(None if self.is_postgres else Path(engine.url.database or "").parent)

    @property
    def fault(self) -> Fault | None:
        """What is wrong with the storage, as far as this process has seen."""
        return self._faults.current

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """A connection outside any transaction."""
        with self._faults.outages_refused():
            async with self.engine.connect() as connection:
                yield connection

    async def fetch(self, statement: Sql) -> Sequence[Any]:
        """The rows of one read, as tuples of the driver's own values."""
        text, values = self._in_dialect(statement)
        if not self.is_postgres:
            with self._faults.outages_refused():
                if (rows := await self._quick_reader.rows(text, values)) is not None:
                    return rows
        async with self.read() as connection:
            return (await connection.exec_driver_sql(text, [values])).all()

    @asynccontextmanager
    async def write(
        self, *, lock: str | Collection[str] | None = None, shared_lock: str | None = None, is_large: bool = False
    ) -> AsyncIterator[AsyncConnection]:
        """A transaction. Those that name the same lock take turns, in every process. Never nest two.

        A `shared_lock`, which is taken first, keeps out only those that name it as their `lock`.
        """
        if self.is_postgres:
            async with self.read() as connection:
                await connection.execution_options(isolation_level="READ COMMITTED")
                async with connection.begin():
                    if shared_lock:
                        await connection.execute(select(func.pg_advisory_xact_lock_shared(_lock_number(shared_lock))))
                    # In one order everywhere, so that two writers cannot each hold what the other waits for.
                    for name in sorted([lock] if isinstance(lock, str) else lock or ()):
                        await self.lock(connection, name)
                    yield connection
        else:
            async with self._sqlite_writer, self.read() as connection, connection.begin():
                for pragma in _FOR_LARGE_WRITES if is_large else ():
                    await connection.exec_driver_sql(pragma)
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection

    async def lock(self, connection: AsyncConnection, name: str) -> None:
        """Hold a lock for the rest of a write. On SQLite, a write already holds the only one."""
        if self.is_postgres:
            await connection.execute(select(func.pg_advisory_xact_lock(_lock_number(name))))

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[AsyncConnection]:
        """A connection that sees the database as it was at its first read, and keeps no writer waiting."""
        async with self.read() as connection:
            if self.is_postgres:
                await connection.execution_options(isolation_level="REPEATABLE READ")
            async with connection.begin():
                if not self.is_postgres:
                    await connection.exec_driver_sql("BEGIN")
                yield connection

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    async def insert_many(
        self,
        connection: AsyncConnection,
        table: Table,
        rows: list[Any],
        on_conflict: str = "",
        *,
        columns: Collection[str] = (),
    ) -> None:
        """For many tuples, whose values the driver takes as they are. Without `columns`, each is a whole row."""
        names = [table.c[key].name for key in columns or table.c.keys()]
        into, row = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES", f"({', '.join('?' * len(names))})"
        full = len(rows) - len(rows) % _ROWS_TO_A_STATEMENT
        lots = [(*chain(*rows[at : at + _ROWS_TO_A_STATEMENT]),) for at in range(0, full, _ROWS_TO_A_STATEMENT)]
        await self.execute_many(connection, f"{into} {', '.join([row] * _ROWS_TO_A_STATEMENT)} {on_conflict}", lots)
        await self.execute_many(connection, f"{into} {row} {on_conflict}", rows[full:])

    async def execute_many(self, connection: AsyncConnection, statement: str, rows: list[Any]) -> None:
        """Run a statement once for each tuple, with a `?` for each of its values."""
        if rows:
            text, _ = self._in_dialect(Sql(statement))
            await connection.exec_driver_sql(text, rows)

    def timestamp(self, instant: datetime) -> datetime | str:
        """As the driver takes a value of a `UtcDateTime` column."""
        return instant if self.is_postgres else f"{instant.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"

    def _in_dialect(self, statement: Sql) -> tuple[str, tuple[Any, ...]]:
        return statement.for_postgres() if self.is_postgres else statement.for_sqlite()

    def among(self, column: ColumnElement[T], values: Collection[T]) -> ColumnElement[bool]:
        """An IN whose statement is the same for any number of values, so that it is prepared once."""
        if self.is_postgres:
            return column == any_(literal([*values], ARRAY(BigInteger if isinstance(column.type, Integer) else Text)))
        return column.in_(select(func.json_each(json.dumps([*values])).table_valued("value")))

    def pairs_among(
        self, columns: tuple[ColumnElement[str], ColumnElement[str]], pairs: Collection[tuple[str, str]]
    ) -> ColumnElement[bool]:
        """The same, for two columns."""
        if self.is_postgres:
            halves = (func.unnest(literal([pair[at] for pair in pairs], ARRAY(Text))) for at in (0, 1))
            return tuple_(*columns).in_(select(*halves))
        given = func.json_each(orjson.dumps([*pairs]).decode()).table_valued("value")
        # Without the casts, SQLite uses only the first column of an index.
        parts = (cast(func.json_extract(given.c.value, f"$[{at}]"), Text) for at in (0, 1))
        return tuple_(*columns).in_(select(*parts))

    async def check_pages(self) -> None:
        """Read the whole of a SQLite file, and raise `StorageFailed` if it is corrupt."""
        async with self.read() as connection:
            if (await connection.exec_driver_sql("PRAGMA quick_check(1)")).scalar() != "ok":
                raise StorageFailed(Fault.CORRUPT)

    async def wait_until_reachable(self, timeout: float = math.inf) -> None:
        give_up = time.monotonic() + timeout
        while True:
            try:
                async with self.read():
                    return
            except Unavailable as outage:
                if time.monotonic() >= give_up:
                    raise
                log.warning("Waiting for the database: %s", _cause_of(outage))
                await asyncio.sleep(1)

    async def migrate(self, owner: str, revisions: Path) -> None:
        """Bring one service's tables up to date, from its folder of Alembic revisions, which are numbered from 0001.

        Tables that a later release has moved further are left alone, so that a deploy can roll, and roll back.
        """
        async with self.read() as connection:
            if await connection.run_sync(revision_of, owner) >= newest_revision(revisions):
                return
        from timepoint_runtime.database.migrations import upgrade

        async with self.write(lock="migrations") as connection:
            await connection.run_sync(upgrade, version_table(owner), revisions)


def _cause_of(error: BaseException) -> str:
    return _cause_of(error.__cause__) if error.__cause__ else type(error).__name__


def _lock_number(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
