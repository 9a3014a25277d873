import asyncio

import pytest
from sqlalchemy import text

from timepoint_runtime.runtime import Runtime

REVISION = """
from alembic import op

revision, down_revision = "0001", None

def upgrade():
    op.execute("CREATE TABLE counter (n INTEGER)")
    op.execute("INSERT INTO counter VALUES (0)")
"""


@pytest.fixture
async def databases(environment, tmp_path):
    """Two processes' views of one database, which both migrated at once."""
    revisions = tmp_path / "100% revisions"
    revisions.mkdir()
    (revisions / "0001.py").write_text(REVISION)
    async with Runtime.open(environment) as one, Runtime.open(environment) as other:
        await asyncio.gather(one.database.migrate("test", revisions), other.database.migrate("test", revisions))
        yield one.database, other.database


async def counters(database):
    async with database.read() as connection:
        return list(await connection.scalars(text("SELECT n FROM counter")))


async def test_writers_that_name_one_lock_take_turns(databases):
    async def add_one(database):
        async with database.write(lock="counter") as connection:
            n = await connection.scalar(text("SELECT n FROM counter"))
            await connection.execute(text("UPDATE counter SET n = :n"), {"n": n + 1})

    await asyncio.gather(*map(add_one, databases * 10))
    assert await counters(databases[0]) == [20]


async def test_a_write_that_fails_leaves_nothing(databases):
    async def fail_halfway():
        async with databases[0].write() as connection:
            await connection.execute(text("UPDATE counter SET n = 7"))
            raise LookupError

    with pytest.raises(LookupError):
        await fail_halfway()
    assert await counters(databases[0]) == [0]
