import pytest

from tests.edge.echo import echoing_edge
from tests.support.edge import NO_LIMITS
from tests.support.gateway import SIGNING_SECRET


@pytest.fixture(scope="package")
async def edge(tmp_path_factory):
    """One edge for the tests that change no setting. Its workers echo."""
    environment = {"TIMEPOINT_DATA_DIR": str(tmp_path_factory.mktemp("edge")), "MCP_SIGNING_SECRET": SIGNING_SECRET}
    async with echoing_edge(environment | NO_LIMITS) as edge:
        yield edge
