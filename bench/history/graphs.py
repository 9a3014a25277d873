"""Built-in graphs that hold the invented history. They take minutes to make, so they are kept in .cache/."""

import hashlib
import inspect
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import asyncpg

from bench.history import cloning, invented
from tests.support.databases import NO_STARTER
from tests.support.hosts import program
from tests.support.servers import Postgres
from timepoint_graph import tables
from timepoint_graph.claims.claim import MomentClaim
from timepoint_graph.service import migrate
from timepoint_graph.storage.repository import LAST_WRITE, GraphRepository
from timepoint_runtime.runtime import Runtime

CACHE = Path(__file__).parents[2] / ".cache" / "bench-graphs"
SQLITE_FILE = "timepoint.sqlite"

_ORIGIN = "bench"
_SAMPLE_SIZE = 300
_COPIED = (tables.moments, tables.handles, tables.claims, tables.counts, tables.vocabulary, tables.state)


async def on_sqlite(size: int) -> Path:
    """A data folder with `size` invented moments, and their links."""
    folder = await _shelf() / f"sqlite-{size}"
    if not folder.exists():
        with _made_whole(folder) as draft:
            await _build(draft, invented.ORIGINALS)
            with closing(sqlite3.connect(draft / SQLITE_FILE)) as graph:
                cloning.multiply(graph, size)
    return folder


async def for_postgres(size: int) -> Postgres:
    """A server, yet to be started, whose database `postgres` has the same rows."""
    source = await on_sqlite(size)
    folder = source.with_name(f"postgres-{size}-{_postgres_edition()}")
    if not folder.exists():
        with _made_whole(folder) as draft, Postgres("-c", "max_wal_size=256MB") as postgres:
            await _copy(source, f"{postgres.url}/postgres")
            postgres.stop()
            shutil.move(postgres.folder / "data", draft / "data")
    return _Restored(folder)


class _Restored(Postgres):
    def __init__(self, kept: Path) -> None:
        super().__init__()
        self._kept = kept

    def prepare(self) -> None:
        shutil.copytree(self._kept / "data", self.folder / "data")
        if self.user:
            for path in (self.folder, *self.folder.rglob("*")):
                shutil.chown(path, self.user)


def _postgres_edition() -> str:
    """What SQLite's rows do not show: the server's version, and what the migrations do on PostgreSQL alone."""
    version = subprocess.check_output([program("postgres"), "--version"])
    migrations = sorted(Path(tables.__file__).with_name("migrations").glob("*.py"))
    return hashlib.sha256(b"".join([version, *map(Path.read_bytes, migrations)])).hexdigest()[:12]


async def _shelf() -> Path:
    """Named after all that a small graph holds, so that a change to the tables or to what is stored starts afresh."""
    with tempfile.TemporaryDirectory(prefix="timepoint-") as folder:
        await _build(Path(folder), _SAMPLE_SIZE)
        with closing(sqlite3.connect(Path(folder, SQLITE_FILE))) as sample:
            sample.execute("UPDATE graph_moments SET updated_at = ''")
            sample.execute("DELETE FROM graph_state WHERE name = ?", [LAST_WRITE])
            schema = sample.execute("SELECT sql FROM sqlite_schema ORDER BY name")
            held = [*schema, *sorted(sorted(row.split()) for (row,) in sample.execute("SELECT * FROM graph_search"))]
            for table in _COPIED:
                held += sorted(map(repr, sample.execute(f"SELECT * FROM {table.name}")))
    shelf = CACHE / hashlib.sha256(repr([held, inspect.getsource(cloning)]).encode()).hexdigest()[:12]
    shelf.mkdir(parents=True, exist_ok=True)
    return shelf


@contextmanager
def _made_whole(folder: Path) -> Iterator[Path]:
    print(f"Making {folder.name}, once...")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        yield draft
        draft.rename(folder)


async def _build(folder: Path, size: int) -> None:
    async with Runtime.open({"TIMEPOINT_DATA_DIR": str(folder)} | NO_STARTER) as runtime:
        await migrate(runtime)
        async with GraphRepository(runtime.database).writing() as writer:
            await writer.state(MomentClaim(_ORIGIN, invented.moment(n, invented.UNMARKED)) for n in range(size))


async def _copy(source: Path, url: str) -> None:
    async with Runtime.open({"DATABASE_URL": url}) as runtime:
        await GraphRepository(runtime.database).migrate()
    postgres = await asyncpg.connect(url)
    await postgres.execute("SET session_replication_role = replica")  # SQLite has checked the foreign keys.
    await postgres.execute("SET maintenance_work_mem = '512MB'")
    indexes = await postgres.fetch(
        "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'"
        " AND indexname NOT IN (SELECT conname FROM pg_constraint)"
    )
    await postgres.execute(f"DROP INDEX {', '.join(name for name, _ in indexes)}")
    with closing(sqlite3.connect(source / SQLITE_FILE, detect_types=sqlite3.PARSE_DECLTYPES)) as sqlite:
        sqlite3.register_converter("BOOLEAN", lambda stored: stored == b"1")
        sqlite3.register_converter("DATETIME", lambda at: datetime.fromisoformat(at.decode()).replace(tzinfo=UTC))
        await postgres.execute("DELETE FROM graph_state")
        for table in (*_COPIED, tables.links):
            await postgres.copy_records_to_table(table.name, records=sqlite.execute(f"SELECT * FROM {table.name}"))
        await postgres.execute("CREATE TEMPORARY TABLE texts (number integer, tokens text)")
        await postgres.copy_records_to_table("texts", records=sqlite.execute("SELECT rowid, * FROM graph_search"))
    await postgres.execute(
        "INSERT INTO graph_search SELECT number, array_to_tsvector(string_to_array(tokens, ' ')) FROM texts;"
        "SELECT setval('graph_moments_number_seq', max(number)) FROM graph_moments"
    )
    for _, definition in indexes:
        await postgres.execute(definition)
    await postgres.execute("VACUUM ANALYZE")
    await postgres.close()
