"""Connection pools. Their connections autocommit, so that a read costs one round trip."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_random

from timepoint_runtime.settings import BadSetting

_create_engine = partial(create_async_engine, isolation_level="AUTOCOMMIT", hide_parameters=True, pool_timeout=10)


def postgres_engine(url: str) -> AsyncEngine:
    import asyncpg

    scheme, _, rest = url.partition("://")
    if not scheme.startswith("postgres"):
        raise BadSetting("DATABASE_URL must start with postgresql://. Leave it unset to use SQLite.")
    # asyncpg reads the URL itself, because only it knows libpq's options, such as sslmode.
    connect = partial(asyncpg.connect, f"postgresql://{rest}", timeout=3)
    return _create_engine("postgresql+asyncpg://", async_creator=connect, pool_size=10, max_overflow=0)


def sqlite_engine(data_dir: Path) -> AsyncEngine:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_dir / "timepoint.sqlite"
    _use_write_ahead_log(path)
    engine = _create_engine(URL.create("sqlite+aiosqlite", database=str(path)), connect_args={"timeout": 30})

    @event.listens_for(engine.sync_engine, "connect")
    def enforce_foreign_keys(connection: Any, _: object) -> None:
        connection.cursor().execute("PRAGMA foreign_keys = ON")

    return engine


# SQLite does not wait for the lock here, and desktop clients start several processes at once.
@retry(
    retry=retry_if_exception_type(sqlite3.OperationalError),
    wait=wait_random(0, 0.1),
    stop=stop_after_delay(5),
    reraise=True,
)
def _use_write_ahead_log(path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
