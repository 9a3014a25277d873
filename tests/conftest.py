import gc

import pytest

from tests.support.browsers import running_chromium, watched_tab
from tests.support.gateway import SIGNING_SECRET
from tests.support.servers import Nats, Postgres, Redis


def pytest_configure():
    gc.set_threshold(50_000, 20, 20)  # As the product sets it. This process holds every module and every test.


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def nats():
    with Nats() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    """The environment of one process with no server."""
    return {"TIMEPOINT_DATA_DIR": str(tmp_path / "data"), "MCP_SIGNING_SECRET": SIGNING_SECRET}


@pytest.fixture
async def split(embedded, nats, postgres):
    """The environment of a deployment on NATS and an empty PostgreSQL database."""
    return embedded | {"NATS_URL": nats.url, "DATABASE_URL": await postgres.new_database()}


@pytest.fixture(params=["embedded", "split"])
def environment(request):
    """Runs a test at both sizes."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
async def chromium():
    async with running_chromium() as browser:
        yield browser


@pytest.fixture
async def tab(chromium):
    """Someone in Tokyo."""
    async with watched_tab(chromium, timezone_id="Asia/Tokyo") as tab:
        yield tab
