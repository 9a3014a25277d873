import itertools
from contextlib import asynccontextmanager

import pytest

from tests.clockchain.world import front_of, seed
from tests.graph.sample import LINKS, MOMENTS, graph_of
from tests.standins.clockchain import WRITER_TOKEN, Clockchain
from tests.support.gateway import SIGNING_SECRET, key_of

_numbers = itertools.count()


@asynccontextmanager
async def sample_graph(kind, request, folder):
    if kind in ("open", "hosted"):
        clockchain = Clockchain(hosted=kind == "hosted", writer_token=WRITER_TOKEN)
        seed(clockchain, MOMENTS, LINKS)
        async with front_of(clockchain, folder) as front:
            yield front
        return
    environment = {"TIMEPOINT_DATA_DIR": str(folder), "MCP_SIGNING_SECRET": SIGNING_SECRET}
    if kind == "postgresql":
        environment["DATABASE_URL"] = await request.getfixturevalue("postgres").new_database()
    async with graph_of(environment, MOMENTS, LINKS) as history:
        yield history


@pytest.fixture(scope="module", params=["sqlite", "postgresql", "open", "hosted"])
async def history(request, tmp_path_factory):
    """The sample history on each kind of graph. A Clockchain's cache is on, so writes must get past it."""
    async with sample_graph(request.param, request, tmp_path_factory.mktemp("drafts")) as served:
        yield served


@pytest.fixture
def ada():
    return key_of(f"ada-{next(_numbers)}")


@pytest.fixture
def bob():
    return key_of(f"bob-{next(_numbers)}")


@pytest.fixture
def admin():
    return key_of(f"admin-{next(_numbers)}", "read", "admin")
