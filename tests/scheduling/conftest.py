import pytest

from tests.scheduling.world import FRIDAY_NOON, Clock, running_world
from tests.support.gateway import SIGNING_SECRET
from tests.support.servers import Nats


@pytest.fixture(scope="package")
async def on_sqlite(tmp_path_factory):
    environment = {"TIMEPOINT_DATA_DIR": str(tmp_path_factory.mktemp("data")), "MCP_SIGNING_SECRET": SIGNING_SECRET}
    async with running_world(environment, Clock()) as world:
        yield world


@pytest.fixture(scope="package")
async def on_postgres(postgres):
    with Nats() as nats:
        database_url = await postgres.new_database()
        environment = {"NATS_URL": nats.url, "DATABASE_URL": database_url, "MCP_SIGNING_SECRET": SIGNING_SECRET}
        async with running_world(environment, Clock()) as world:
            yield world


@pytest.fixture(params=["on_sqlite", "on_postgres"])
def world(request):
    """Shared by all tests, each of which makes people of its own."""
    world = request.getfixturevalue(request.param)
    world.clock.now = FRIDAY_NOON
    return world


@pytest.fixture
async def hedy(world):
    """A host in Berlin, who works from nine to five."""
    return await world.host()


@pytest.fixture
def gus(world):
    return world.user("gus")
