"""The explorer as an MCP App, in the sandboxed frame of a small host."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.explorer.world import HOSTILE, WAR

URI = "ui://timepoint/explorer.html"
ABLE = {"serverTools": {}, "openLinks": {}}


@pytest.fixture
async def shown(edge, tab):
    """Calls a tool and shows its App, as a client would. Gives the App's frame and the tool's result."""

    async def relay(method, params):
        return (await edge.rpc(method, params)).json()

    async def show(tool, arguments, capabilities=ABLE, **context):
        [resource] = (await relay("resources/read", {"uri": URI}))["result"]["contents"]
        result = (await relay("tools/call", {"name": tool, "arguments": arguments}))["result"]
        setup = {"html": resource["text"], "input": arguments, "result": result}
        await tab.evaluate("show", setup | {"hostCapabilities": capabilities, "hostContext": context})
        return tab.frame_locator("iframe"), result.get("structuredContent")

    await tab.expose_function("relay", relay)
    await tab.set_content(Path(__file__).with_name("host.html").read_text())
    return show


async def heard(tab, method):
    return [message["params"] for message in await tab.evaluate("heard") if message.get("method") == method]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_three_walks_name_an_app_that_any_client_can_read(edge, mode):
    async with edge.client(mode=mode) as client:
        apps = {tool.name: tool.meta["ui"]["resourceUri"] for tool in (await client.list_tools()).tools if tool.meta}
        [listed] = (await client.list_resources()).resources
        [app] = (await client.read_resource(URI)).contents

    assert apps == dict.fromkeys(["explore_graph", "traverse_moments", "find_path"], listed.uri)
    assert app.mime_type == "text/html;profile=mcp-app"
    assert not any(app.meta["ui"]["csp"].values())


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("explore_graph", {"path": "Zorblat fair"}),
        ("traverse_moments", {"path": WAR, "direction": "past", "depth": 4}),
        ("find_path", {"from_path": HOSTILE, "to_path": "Zorblat answer"}),
    ],
)
async def test_the_app_draws_what_the_agent_was_given_without_another_call(tab, shown, tool, arguments):
    app, walk = await shown(tool, arguments)

    await expect(app.locator(".arrows g")).to_have_count(len(walk["edges"]))
    assert sorted(await app.locator(".name").all_text_contents()) == sorted(node["name"] for node in walk["nodes"])
    assert await heard(tab, "tools/call") == []


async def test_the_app_moves_on_searches_and_opens_links_through_its_host(tab, shown):
    app, walk = await shown("explore_graph", {"path": WAR})

    await app.get_by_role("link", name="July Crisis").click()
    await expect(app.locator("h1")).to_have_text("July Crisis")
    await app.get_by_role("button", name="Back").click()
    await app.get_by_role("link", name="Open in a browser").click()
    await app.get_by_label("Search history").fill("Quuxley")
    await app.get_by_role("button", name="Search").click()

    await expect(app.locator(".choices")).to_contain_text("Quuxley hermitage")
    assert [call["name"] for call in await heard(tab, "tools/call")] == [
        "explore_graph",
        "get_moment",
        "search_moments",
    ]
    assert await heard(tab, "ui/open-link") == [{"url": walk["web_url"]}]


async def test_the_app_fits_the_room_and_takes_the_theme_that_its_host_gives(tab, shown):
    app, _ = await shown("explore_graph", {"path": WAR}, theme="dark", containerDimensions={"maxHeight": 500})
    await expect(tab.locator("iframe")).to_have_attribute("height", "500")
    await expect(app.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")
    await expect(app.locator(".centre")).to_be_in_viewport()

    changes = {"theme": "light", "containerDimensions": {"height": 700}}
    await tab.locator("iframe").evaluate("frame => frame.height = 700")
    await tab.evaluate("send", {"method": "ui/notifications/host-context-changed", "params": changes})

    await expect(app.locator("body")).to_have_css("background-color", "rgb(251, 250, 247)")
    await expect(app.locator("body")).to_have_css("height", "700px")
    await tab.evaluate("send", {"id": "bye", "method": "ui/resource-teardown", "params": {}})
    await tab.wait_for_function("heard.some(message => message.id === 'bye' && message.result)")


async def test_the_app_explains_a_failed_call_and_a_host_that_makes_none(shown):
    app, _ = await shown("explore_graph", {"path": "Zorblat"}, capabilities={})

    await expect(app.get_by_role("alert")).to_contain_text("Did you mean")
    await app.locator(".choices a").first.click()
    await expect(app.get_by_role("alert")).to_contain_text("does not let the view call tools")
