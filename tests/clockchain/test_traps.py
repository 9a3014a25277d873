"""Each habit of the real Clockchain that could mislead a user, on the data of the recordings."""

import json
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import pytest

from tests.clockchain.recordings import RECORDINGS, replay
from tests.clockchain.world import at, paths
from tests.graph.sample import names
from tests.standins.clockchain import REAL_LIMITS
from tests.standins.clockchain_graph import MONTHS
from tests.support.gateway import key_of
from timepoint_api.errors import NotFound, Refusal
from timepoint_graph.tdf import payload_hash

WRECK, LAMP, _ = (node["id"] for node in RECORDINGS[3]["body"]["nodes"])
LIFEBOAT, GRANARY = (record["id"] for record in RECORDINGS[4]["body"])
DIARY = RECORDINGS[5]["body"]["path"]
ALICE, BOB = key_of("user-alice"), key_of("user-bob")


async def write(front, *numbers):
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(front.clockchain), base_url="http://127.0.0.1"
    ) as client:
        for number in numbers:
            await replay(client, number)
    front.clockchain.requests.clear()


@pytest.fixture
async def recorded(front):
    await write(front, 3, 4, 5)
    return front


@pytest.mark.parametrize("form", ["default", "tdf"])
async def test_a_private_moment_looks_like_none_to_all_but_its_owner(recorded, form):
    assert "Alice private diary" in json.dumps(await recorded.call("get_moment", ALICE, path=DIARY, format=form))
    with pytest.raises(NotFound) as hidden:
        await recorded.call("get_moment", BOB, path=DIARY, format=form)

    recorded.clockchain.reset()
    await write(recorded, 3, 4)
    with pytest.raises(NotFound) as absent:
        await recorded.call("get_moment", BOB, path=DIARY, format=form)

    assert hidden.value.to_wire() == absent.value.to_wire()


async def test_any_visibility_but_public_is_hidden(recorded):
    await write(recorded, 42)

    with pytest.raises(NotFound):
        await recorded.call("get_moment", BOB, path=DIARY)


async def test_a_user_named_system_does_not_own_what_nobody_does(front):
    await write(front, 51)

    with pytest.raises(NotFound):
        await front.call("get_moment", key_of("system"), path=RECORDINGS[52]["response"]["path"])


async def test_a_private_neighbour_is_listed_only_to_its_owner(recorded):
    alice, bob = [await recorded.call("get_connections", user, path=LAMP) for user in (ALICE, BOB)]

    assert set(paths(alice["neighbors"])) == {WRECK, LIFEBOAT, DIARY}
    assert set(paths(bob["neighbors"])) == {WRECK, LIFEBOAT}


async def test_a_link_is_listed_once_and_runs_with_the_dates(recorded):
    async def types(near, far):
        found = await recorded.call("get_connections", path=near)
        return [row["edge_type"] for row in found["neighbors"] if row["path"] == far]

    assert await types(LAMP, WRECK) == ["caused_by", "follows", "same_location", "thematic", "same_era"]
    assert await types(WRECK, LAMP) == ["causes", "precedes", "same_location", "thematic", "same_era"]


async def test_a_moment_shows_its_stated_links_with_their_reasons(recorded):
    [edge] = (await recorded.call("get_moment", path=LAMP))["edges"]

    assert (edge["edge_type"], edge["target"], edge["date"]) == ("caused_by", WRECK, "21 November 1869")
    assert edge["description"] == "The wreck led the village to build a light."


async def test_a_moment_points_to_the_links_that_it_leaves_out(recorded):
    found = await recorded.call("get_moment", path=LIFEBOAT)

    assert (found["edges"], "call get_connections" in found["note"]) == ([], True)


async def test_moments_that_clockchain_cannot_export_are_read_in_their_plain_form(recorded):
    assert recorded.clockchain.graph.moments[WRECK]["created_at"] == ""

    for _ in range(2):
        recorded.clockchain.requests.clear()
        found = await recorded.call("get_connections", path=LAMP, edge_types="caused_by")

        assert (paths(found["neighbors"]), found["has_more"]) == ([WRECK], False)
    assert [request.url.query for request in recorded.asked(f"moments{WRECK}")] == [""]


async def test_moments_that_it_can_export_are_read_without_their_links(recorded):
    for _ in range(2):
        recorded.clockchain.requests.clear()
        assert paths((await recorded.call("search_moments", query="granary"))["items"]) == [GRANARY]

    assert [request.url.query for request in recorded.asked(f"moments{GRANARY}")] == ["format=tdf"]


async def test_a_public_moment_without_stated_links_costs_one_request_and_no_query(recorded, monkeypatch):
    monkeypatch.setattr(recorded.runtime.database, "engine", None)

    assert (await recorded.call("get_moment", BOB, path=LIFEBOAT))["figures"] == ["Tobias Finch"]
    assert len(recorded.asked()) == 1


async def test_search_takes_limits_and_years_that_clockchain_ignores(recorded):
    late = await recorded.call("search_moments", query="lamp", year_from=1900)
    first = await recorded.call("search_moments", query="lamp", limit=1)

    assert [(item["name"], item["year"], item["month"]) for item in late["items"]] == [("Fog horn trial", 1902, 12)]
    assert (paths(first["items"]), first["total"], first["has_more"]) == ([LAMP], 3, True)


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("Petrel wreck", WRECK),
        ("Holt, Maren", LAMP),
        ("σῖτος", GRANARY),
        ("What happened in Syracuse in 212 BC?", GRANARY),
        ("lifebaot", LIFEBOAT),
    ],
)
async def test_search_finds_what_one_substring_misses(recorded, query, meant):
    assert paths((await recorded.call("search_moments", query=query))["items"])[0] == meant


async def test_a_match_is_kept_when_its_own_route_is_rate_limited(recorded):
    recorded.clockchain.limits, recorded.clockchain.calls[f"/api/v1/moments{WRECK}"] = REAL_LIMITS, 60

    [found] = (await recorded.call("search_moments", query="Petrel"))["items"]

    assert (found["path"], found["date"]) == (WRECK, "21 November 1869")


@pytest.mark.parametrize(("prefix", "segments"), [("/18__", []), ("/%/may", []), ("/19_0", ["may"])])
async def test_browsing_knows_no_wildcards(recorded, prefix, segments):
    recorded.clockchain.graph.put("/19_0/may/odd", {"visibility": "public"})

    assert [item["segment"] for item in (await recorded.call("browse_graph", path=prefix))["items"]] == segments


async def test_a_path_of_seven_segments_is_read_and_no_date_is_made_of_it(front):
    await write(front, 45)

    found = await front.call("get_moment", path=RECORDINGS[45]["body"]["path"])

    assert (found["name"], found["year"], found["precision"]) == ("Seven segments", None, "unknown")


@pytest.mark.parametrize(
    "path", ["/1871/may/3/1200///slug", "/1871/May/3/a b/100%/x?y=1/#z/東京", "/1/a%2Fb/%2e%2e/c\\d"]
)
async def test_an_odd_path_reaches_its_own_moment(front, path):
    front.clockchain.graph.put(path, {"name": "Odd", "visibility": "public"})

    assert (await front.call("get_moment", path=path))["path"] == path


@pytest.mark.parametrize(
    "tool", ["get_moment", "get_connections", "traverse_moments", "browse_graph", "publish_moment"]
)
@pytest.mark.parametrize("path", ["../../../internal/x", "1/%2e%2e/%2e%2e/stats", "1/x?format=tdf#", "1/x\r\nX-Odd: 1"])
async def test_no_path_changes_the_route_the_query_or_the_headers(front, tool, path):
    with suppress(NotFound):
        assert (await front.call(tool, BOB, path=path))["items"] == []

    for request in front.asked():
        route, _, rest = request.scope["path"].removeprefix("/api/v1/").partition("/")
        assert route in ("moments", "search", "browse")
        assert rest in ("", "1", path)
        assert ".." not in rest
        assert "x-odd" not in request.headers
    assert len(front.asked()) == len(front.clockchain.requests)


async def test_a_moment_with_no_year_spoils_neither_today_nor_chance(front):
    now = datetime.now(UTC)
    front.clockchain.graph.add(at(1, "no-year", MONTHS[now.month], now.day), year=None)
    front.clockchain.graph.add(at(1904, "dated", MONTHS[now.month], now.day), layer=0)

    day = await front.call("today_in_history", date=f"{now:%m-%d}")

    assert names(day["events"]) == ["Dated"]
    assert (await front.call("random_moment"))["name"] in ("No year", "Dated")


async def test_an_empty_clockchain_has_no_random_moment(front):
    with pytest.raises(NotFound, match="no public moments"):
        await front.call("random_moment")


async def test_stats_say_that_they_count_private_moments(recorded):
    stats = await recorded.call("graph_stats")

    assert stats.items() >= RECORDINGS[7]["response"].items()
    assert (stats["total_moments"], stats["note"]) == (6, "Clockchain's counts include private moments.")


async def test_the_years_of_the_stats_give_no_private_moment_away(recorded):
    recorded.clockchain.graph.add(at(2019, "wedding"), visibility="private")

    assert (await recorded.call("graph_stats"))["date_range"] == {"min_year": -212, "max_year": 1902}


async def test_any_recorded_moment_goes_out_as_tdf_and_back_in_unchanged(recorded, rendered):
    await write(recorded, 45)
    recorded.clockchain.graph.add(at(1, "no-year"), year=None, month="", month_num=0, day=0, time="")

    for path in [*recorded.clockchain.graph.moments]:
        record = await recorded.call("get_moment", ALICE, path=path, format="tdf")
        indexed = await recorded.call("index_moment_from_tdf", key_of("admin", "admin"), tdf_record=record)

        assert indexed["result"]["status"] == "unchanged", path
    assert {request.method for request in recorded.asked()} == {"GET"}


@pytest.fixture
def rendered(front):
    """The moment that Clockchain made of a Flash scene, with its image inline."""
    moment = RECORDINGS[56]["response"] | {"month": "october", "visibility": "public"}
    front.clockchain.graph.put(moment["path"], moment)
    return moment["path"]


async def test_an_inline_image_reaches_no_result(front, rendered):
    results = [
        await front.call("get_moment", path=rendered),
        await front.call("search_moments", query="lighting"),
        await front.call("random_moment"),
        await front.call("today_in_history", date="3 October"),
        record := await front.call("get_moment", path=rendered, format="tdf"),
    ]

    assert all("Gull Point" in text and "base64" not in text for text in map(json.dumps, results))
    assert record["tdf_hash"] == payload_hash(record["payload"])


async def test_a_scene_is_marked_model_written_and_its_made_up_hour_is_not_shown(front, rendered):
    found = await front.call("get_moment", path=rendered)

    assert (found["model_written"], found["time"], found["precision"]) == (True, None, "day")
    assert found["flash_timepoint_id"] == RECORDINGS[56]["response"]["flash_timepoint_id"]


async def test_a_missing_multi_hop_route_is_walked_around_and_not_asked_for_again(recorded):
    chains = [await recorded.call("find_path", from_path=WRECK, to_path=LAMP) for _ in range(2)]

    assert [chain["hops"] for chain in chains] == [1, 1]
    assert len(recorded.asked("graph/path")) <= 1


async def test_a_wrong_address_is_not_reported_as_a_missing_moment(front):
    front.clockchain.outage = 404

    with pytest.raises(Refusal, match="does not serve a route") as refusal:
        await front.call("get_moment", path=LAMP)

    assert refusal.value.code == "backend_misconfigured"
