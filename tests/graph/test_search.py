"""Search on the starter graph, with passing mentions on top. These model-written queries were used in tuning."""

import pytest

from tests.graph.sample import fill, moment, names
from tests.support.gateway import gateway
from timepoint_api.errors import NotFound
from timepoint_api.tools import Service

ALSO_FROM = [
    {"name": "An almanac", "licence": "CC BY-SA 4.0", "url": "https://almanac.example/", "model_written": False}
]
IMPORTED = [
    moment("Battle of Aachen", "2 October 1944", "", extra={"also_from": ALSO_FROM}),
    moment("Battle of Cannes", "1400", ""),
    moment("Siege of Nowhere", "1400", "", id="test:one"),
    moment("Siege of Nowhere", "1600", "", id="test:another"),
    moment("In Rouen the young Jeanne d'Arc is burned at the stake by a hostile court", "30 May 1431", ""),
    moment("A museum shows a deck chair from the day that the Titanic hit an iceberg", "3 May 1998", ""),
    *(moment(f"World War I: start of a raid on trench {n} at Waterloo", "1916", "") for n in range(150)),
]


@pytest.fixture(scope="module")
async def history(new_database):
    async with gateway(await new_database(), Service.GRAPH_PROXY) as served:
        await fill(served, IMPORTED)
        yield served


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("Caesar assassination", "Assassination of Julius Caesar"),
        ("Julius Ceasar murdered", "Assassination of Julius Caesar"),
        ("WWI", "First World War"),
        ("What started World War One?", "First World War"),
        ("D-Day", "Normandy landings"),
        ("Watreloo", "Battle of Waterloo"),
        ("Waterloo 1816", "Battle of Waterloo"),
        ("Mohacs", "Battle of Mohács"),
        ("Hástings", "Battle of Hastings"),
        ("Ghengis Kahn", "Genghis Khan unites the Mongols"),
        ("Dunkerque", "Dunkirk evacuation"),
        ("Pearl Harbour", "Attack on Pearl Harbor"),
        ("Boston teaparty", "Boston Tea Party"),
        ("Gagarin", "First human spaceflight"),
        ("volcano AD 79", "Eruption of Vesuvius"),
        ("14 July 1789", "Storming of the Bastille"),
        ("War of 1812", "War of 1812"),
        ("30 years war", "Thirty Years' War"),
        ("Titanic hits iceberg", "Sinking of the Titanic"),
        ("Jeanne d'Arc burned at the stake", "Execution of Joan of Arc"),
        ("Battle of Aachen", "Battle of Aachen"),
        ("Battle of Cannes", "Battle of Cannes"),
    ],
)
async def test_the_event_itself_comes_first(history, query, meant):
    assert names((await history.call("search_moments", query=query))["items"])[0] == meant


async def test_a_name_that_two_moments_share_is_not_guessed_at(history):
    with pytest.raises(NotFound) as refusal:
        await history.call("get_moment", path="Siege of Nowhere")

    assert [each["date"] for each in refusal.value.details["candidates"]] == ["1400", "1600"]


@pytest.mark.parametrize("asked", ["Battle of Zorblax", "/1067/october/14/1200/england/sussex/battle-of-hastings"])
async def test_what_is_only_somewhat_like_a_moment_does_not_resolve(history, asked):
    with pytest.raises(NotFound):
        await history.call("get_moment", path=asked)


async def test_a_merged_moment_credits_each_of_its_sources(history):
    found = await history.call("search_moments", query="Battle of Aachen", limit=1)
    [other] = (await history.call("get_moment", path="Battle of Aachen"))["also_from"]

    assert [each["licence"] for each in found["sources"]] == ["CC0", "CC BY-SA 4.0"]
    assert (other["source"], other["source_url"]) == ("An almanac", "https://almanac.example/")


async def test_highlights_span_a_crowded_period(history):
    found = await history.call("get_timeline", period="1914-1919", highlights=True, limit=15)

    assert {"First World War", "Treaty of Versailles"} <= set(names(found["items"]))
    assert [item["year"] for item in found["items"]] == sorted(item["year"] for item in found["items"])


async def test_one_call_shows_the_rest_of_a_crowded_period_too(history):
    found = await history.call("get_timeline", period="1910s")

    assert (len(found["items"]), found["next_offset"]) == (100, 100)
    assert "Treaty of Versailles" in names(found["later_highlights"])


async def test_a_date_in_the_query_keeps_other_times_out(history):
    found = await history.call("search_moments", query="What happened in Rome in 44 BC?")

    assert {item["year"] for item in found["items"]} == {-44}


async def test_a_path_that_stops_at_a_date_offers_that_days_moments(history):
    with pytest.raises(NotFound) as refusal:
        await history.call("get_moment", path="/1914/june/28")

    assert "Assassination of Archduke Franz Ferdinand" in names(refusal.value.details["candidates"])
