import pytest

from tests.support.gateway import SIGNING_SECRET


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def postgres_or_not(request):
    return request.getfixturevalue("postgres") if request.param == "postgresql" else None


@pytest.fixture(scope="module")
def new_database(postgres_or_not, tmp_path_factory):
    """Makes the environment of an empty database. Every test that uses it runs on both kinds."""

    async def environment():
        embedded = {"TIMEPOINT_DATA_DIR": str(tmp_path_factory.mktemp("graph")), "MCP_SIGNING_SECRET": SIGNING_SECRET}
        return embedded | ({"DATABASE_URL": await postgres_or_not.new_database()} if postgres_or_not else {})

    return environment
