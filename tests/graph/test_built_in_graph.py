"""The built-in graph keeps every graph's promises, and these of its own."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.graph.any_graph import *  # noqa: F403
from tests.graph.sample import DIARY, FAIRS, LAMP, LINKS, MOMENTS, PUBLIC, WRECK, graph_of, names
from tests.support.gateway import key_of


@pytest.fixture(scope="module")
async def history(new_database):
    async with graph_of(await new_database(), MOMENTS, LINKS) as served:
        yield served


async def test_a_search_says_how_it_read_the_query(history):
    found = await history.call("search_moments", query="Tell me about the lifebaot in the 1870s")

    assert found["interpreted_as"] == {
        "words": ["lifeboat"],
        "period": "1870 to 1879",
        "corrected": {"lifebaot": "lifeboat"},
    }


@pytest.mark.parametrize(
    "arguments", [{"query": "wreck", "year_from": 1950}, {"query": "wreck of the Xanthippe Zuzu"}, {"query": "1868"}]
)
async def test_an_empty_search_offers_near_matches(history, arguments):
    found = await history.call("search_moments", **arguments)

    assert (found["items"], found["total"]) == ([], 0)
    assert WRECK.name in names(found["near_matches"])


@pytest.mark.parametrize(
    "query", ["99999 BC", "before 99999 BC", "storm after AD 99999", "x" * 500, "qzj " * 120, "北京"]
)
async def test_the_oddest_query_gets_an_answer(history, query):
    assert (await history.call("search_moments", query=query, year_to=1000))["items"] == []


async def test_a_draft_teaches_spelling_only_to_its_owner(history):
    ada, bob = [await history.call("search_moments", key_of(user), query="Quilon") for user in ("ada", "bob")]

    assert names(ada["items"]) == [DIARY.name]
    assert (bob["interpreted_as"], bob["near_matches"]) == ({"words": ["quilon"]}, [])


async def test_a_draft_is_counted_and_walked_only_by_its_owner(history):
    async def seen_by(user):
        stats = await history.call("graph_stats", key_of(user))
        chain = await history.call("find_path", key_of(user), from_path=LAMP.path, to_path=FAIRS[0].path)
        year = await history.call("browse_graph", key_of(user), path="/1872")
        return stats["total_moments"], stats["total_edges"], chain["hops"], len(year["items"])

    assert await seen_by("ada") == (len(MOMENTS), len(LINKS), 2, 1)
    assert await seen_by("bob") == (len(PUBLIC), len(LINKS) - 2, 0, 0)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
async def test_today_is_the_callers_own(history, zone):
    before = datetime.now(ZoneInfo(zone))
    day = await history.call("today_in_history", timezone=zone.lower())

    assert (day["month"], day["day"]) in {(now.month, now.day) for now in (before, datetime.now(ZoneInfo(zone)))}


async def test_browsing_a_year_names_its_events(history):
    [november] = (await history.call("browse_graph", path="/1869"))["items"]

    assert november["events"] == [WRECK.name, "Great storm of Saltmere"]


async def test_a_continent_is_a_place(history):
    assert names((await history.call("get_timeline", place="South America"))["items"]) == ["Comet over Lima"]
