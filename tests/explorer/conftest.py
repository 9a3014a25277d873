import pytest
from playwright.async_api import async_playwright, expect

from tests.explorer.world import import_oddities
from tests.support.edge import NO_LIMITS, running_edge
from tests.support.gateway import SIGNING_SECRET
from tests.support.hosts import find_chromium
from timepoint_api.tools import Service

expect.set_options(timeout=30_000)  # As long as Playwright waits for an action, since a busy machine is no failure.


@pytest.fixture(scope="package")
async def settings(tmp_path_factory):
    return {"TIMEPOINT_DATA_DIR": str(tmp_path_factory.mktemp("explorer")), "MCP_SIGNING_SECRET": SIGNING_SECRET}


@pytest.fixture(scope="package")
async def edge(settings):
    """The starter graph, and a few imported moments."""
    async with running_edge(settings | NO_LIMITS, Service.GRAPH_PROXY, Service.TIME) as edge:
        await import_oddities(edge.runtime)
        yield edge


@pytest.fixture(scope="package")
async def browser():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
async def tab(browser, edge):
    """A script error, a breach of the page's policy or a request to another host fails the test."""
    faults = []
    async with await browser.new_context(
        base_url=edge.url, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        tab = await context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield tab
    assert faults == []
