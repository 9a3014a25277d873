import httpx
import pytest
from playwright.async_api import async_playwright, expect

from tests.oauth.world import Browser, Internet, Site
from tests.support.balancer import balanced
from tests.support.edge import NO_LIMITS, RunningEdge, running_edge
from tests.support.gateway import SIGNING_SECRET
from tests.support.hosts import find_chromium
from tests.support.oidc import running_provider
from tests.support.servers import Nats, free_port
from timepoint_api.tools import Service
from timepoint_edge.oauth import sign_in

NEXT_SECRET = "the-secret-that-is-being-rotated-in-now"


@pytest.fixture(scope="package")
async def provider():
    async with running_provider() as provider:
        yield provider


@pytest.fixture(scope="package", autouse=True)
def internet():
    """No edge of these tests can look up a real name, or fetch a real document."""
    internet = Internet()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sign_in, "ClientDocuments", internet.documents)
        yield internet


@pytest.fixture(scope="package")
async def site(provider, postgres, internet):
    """Requests go to two edges by turns. They are half way through a rotation of the signing secret."""
    port = free_port()
    with Nats() as nats:
        shared = provider.settings | NO_LIMITS
        shared |= {"NATS_URL": nats.url, "DATABASE_URL": await postgres.new_database()}
        shared |= {"TIMEPOINT_PUBLIC_URL": f"http://127.0.0.1:{port}"}
        old = shared | {"MCP_SIGNING_SECRET": SIGNING_SECRET, "MCP_SIGNING_SECRET_ALSO": NEXT_SECRET}
        new = shared | {"MCP_SIGNING_SECRET": NEXT_SECRET, "MCP_SIGNING_SECRET_ALSO": SIGNING_SECRET}
        async with (
            running_edge(old, Service.TIME, Service.SCHEDULING, Service.LEDGER_CLIENT) as first,
            running_edge(new) as second,
            balanced([first.url, second.url], port) as url,
            httpx.AsyncClient(base_url=url, timeout=60) as http,
        ):
            yield Site(RunningEdge(url, first.runtime, http), [first, second], old, provider, internet)


@pytest.fixture
async def app(site):
    return await site.app()


@pytest.fixture
async def browser():
    async with Browser() as browser:
        yield browser


@pytest.fixture(scope="module")
async def chromium():
    expect.set_options(timeout=30_000)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
async def tab(chromium):
    """Someone in Tokyo. A script error or a breach of a page's policy fails the test."""
    faults = []
    async with await chromium.new_context(timezone_id="Asia/Tokyo") as context:
        # The provider's page would load a style sheet from the internet.
        await context.route(lambda url: httpx.URL(url).host != "127.0.0.1", lambda route: route.abort())
        tab = await context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield tab
    assert faults == []
