from contextlib import ExitStack, asynccontextmanager

import pytest

from tests.generation.world import open_world
from tests.support.gateway import SIGNING_SECRET
from tests.support.servers import Nats


@pytest.fixture(scope="session")
def make_world(postgres, tmp_path_factory):
    @asynccontextmanager
    async def make(size, settings=None, **options):
        environment = {"TIMEPOINT_DATA_DIR": str(tmp_path_factory.mktemp("data")), "MCP_SIGNING_SECRET": SIGNING_SECRET}
        with ExitStack() as servers:
            if size == "split":
                nats = servers.enter_context(Nats())
                environment |= {"NATS_URL": nats.url, "DATABASE_URL": await postgres.new_database()}
            async with open_world(environment | (settings or {}), **options) as world:
                yield world

    return make


@pytest.fixture
def world(shared):
    """The module's own `shared` world, which each test finds healthy."""
    yield shared
    shared.recover()


@pytest.fixture(scope="module")
async def shared_model_world(make_world):
    settings = {"TIMEPOINT_STARTER_GRAPH": "true", "TIMEPOINT_LLM_MODEL_HD": "stand-in-large"}
    async with make_world("embedded", settings, engines=["model"]) as world:
        yield world


@pytest.fixture
def model_world(shared_model_world):
    """A model and the starter graph."""
    yield shared_model_world
    shared_model_world.recover()
