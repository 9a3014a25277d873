"""The shortcuts that a large graph takes in counting and ordering. None may change an answer."""

from dataclasses import replace

import pytest

from tests.graph.sample import graph_of, link, moment, names
from tests.support.gateway import key_of
from timepoint_runtime.dates import UNDATED

FILLER = [moment(f"Market day {n}", f"{1000 + n}") for n in range(70)]
FLOODS = [
    moment("Flood of the old town", "30 BC"),
    moment("Flood years", "1890-1905"),
    moment("Flood years of old", "1700-1710"),
    moment("Flood in spring", "3 March 1900"),
    moment("Flood in summer", "9 July 1900"),
    moment("Flood in autumn", "2 October 1901"),
]
LEGEND = replace(moment("Flood of legend"), date=UNDATED)
PRIVATE = moment("Flood of my cellar", "4 May 1901", owner="ada", public=False)


@pytest.fixture(scope="module")
async def history(new_database):
    async with graph_of(await new_database(), [*FLOODS[::-1], *FILLER, LEGEND, PRIVATE]) as served:
        yield served


@pytest.mark.parametrize(
    ("user", "period", "total"),
    [
        ("bob", None, 6),
        ("ada", None, 7),
        ("bob", "1900-1910", 3),
        ("ada", "1900-1910", 4),
        ("bob", "20th century", 1),
        ("bob", "19th century", 3),
        ("bob", "July 1900", 1),
        ("bob", "March 1900", 1),
        ("bob", "100 BC to AD 100", 1),
    ],
)
async def test_a_timelines_total_is_what_it_lists(history, user, period, total):
    found = await history.call("get_timeline", key_of(user), topic="flood", period=period)

    assert (found["total"], len(found["items"])) == (total, total)


async def test_a_dated_search_counts_what_lasted_into_the_period_and_nothing_that_did_not(history):
    found = await history.call("get_timeline", topic="flood 1900-1910")

    assert names(found["items"]) == ["Flood years", "Flood in spring", "Flood in summer", "Flood in autumn"]
    assert found["total"] == 4


@pytest.mark.parametrize("offset", range(6))
async def test_a_crowded_timeline_is_in_order_though_its_first_years_hold_few_matches(history, monkeypatch, offset):
    monkeypatch.setattr("timepoint_graph.storage.matching._MANY", 2)

    found = await history.call("get_timeline", topic="flood", limit=2, offset=offset)

    assert names(found["items"]) == [each.name for each in sorted(FLOODS, key=lambda m: m.date.earliest)][offset:][:2]


@pytest.mark.parametrize("reach", [1, 16])
@pytest.mark.parametrize(("user", "last"), [("bob", []), ("ada", ["Flood of my cellar"])])
async def test_a_crowded_timeline_starts_where_its_period_does(history, monkeypatch, reach, user, last):
    monkeypatch.setattr("timepoint_graph.storage.matching._MANY", 1)
    monkeypatch.setattr("timepoint_graph.storage.matching._FIRST_REACH", reach)

    found = await history.call("get_timeline", key_of(user), topic="flood", period="June 1900 to 1910", limit=2)

    assert names(found["items"]) == ["Flood in summer", *last, "Flood in autumn"][:2]


@pytest.mark.parametrize("year", ["1900", "30 BC"])
async def test_a_crowded_year_names_its_best_known_moments(new_database, monkeypatch, year):
    monkeypatch.setattr("timepoint_graph.storage.reader._NAMED_IN_BROWSING", 3)
    fairs = [moment(f"Fair {n}", f"{n + 1} May {year}", importance=n / 10) for n in range(4)]
    undated = moment("Harvest", year, importance=0.25)
    hidden = moment("My fair", f"9 May {year}", importance=0.5, owner="ada", public=False)
    async with graph_of(await new_database(), [*fairs, undated, hidden, *FLOODS[1:3]]) as history:
        found = await history.call("browse_graph", path=f"/{undated.date.year}")

    assert [(item["count"], item["events"]) for item in found["items"]] == [(4, ["Fair 3", "Fair 2"]), (1, ["Harvest"])]


async def test_a_search_that_checked_only_some_moments_does_not_say_that_there_is_none(new_database, monkeypatch):
    rumours = [moment(f"Riot {n}", "1880", "France", summary="Talk of a treaty.", importance=0.3) for n in range(3)]
    async with graph_of(await new_database(), [*rumours, moment("Treaty of Arles", "1700", "France")]) as history:
        whole = await history.call("search_moments", query="treaty france")
        monkeypatch.setattr("timepoint_graph.builtin.searching._RANKED", 2)
        cut = await history.call("search_moments", query="treaty france")

    assert names(whole["items"])[0] == "Treaty of Arles"
    assert (cut["items"], cut["total_is_lower_bound"], "there are more" in cut["note"]) == ([], True, True)


@pytest.fixture(scope="module")
async def tides(new_database):
    """Each tide has more links than the one before. So has each market day, and those have more than most tides."""
    tides = [moment(f"Tide {n}", f"{1900 + n}", summary="A surge.") for n in range(6)]
    surge, hidden = moment("Surge", "1950"), moment("Surge in my cellar", "1951", owner="ada", public=False)
    linked = {**{each.id: n + 1 for n, each in enumerate(tides)}, **{each.id: 4 for each in FILLER[60:]}}
    moments = [*tides, surge, hidden, *FILLER]
    links = [link(far, "causes", each) for each in moments for far in FILLER[: linked.get(each.id, 0)]]
    async with graph_of(await new_database(), moments, links) as served:
        yield served


@pytest.mark.parametrize("reach", [1, 3, 60])
@pytest.mark.parametrize("bound", ["_TOKENS_REACH", "_INDEXED_REACH"])
async def test_the_best_known_are_the_same_however_many_are_tried_first(tides, monkeypatch, bound, reach):
    monkeypatch.setattr("timepoint_graph.storage.matching._MANY", 2)
    monkeypatch.setattr(f"timepoint_graph.storage.matching.{bound}", reach)

    for filters in ({"topic": "surge"}, {"period": "1900-1999"}, {"topic": "surge", "period": "1900-1999"}):
        pages = [await tides.call("get_timeline", highlights=True, limit=1, offset=n, **filters) for n in range(8)]

        assert [name for page in pages for name in names(page["items"])] == [
            *(f"Tide {n}" for n in (5, 4, 3, 2, 1, 0)),
            "Surge",
        ]


async def test_the_best_known_are_chosen_from_every_match_and_not_only_those_that_were_counted(tides, monkeypatch):
    monkeypatch.setattr("timepoint_graph.storage.matching.MAX_MATCHES", 2)

    assert names((await tides.call("get_timeline", topic="surge", highlights=True, limit=1))["items"]) == ["Tide 5"]


async def test_highlights_are_in_date_order_and_each_says_how_well_known_it_is(tides):
    page = await tides.call("get_timeline", highlights=True, limit=3, offset=1, topic="surge")

    assert [(item["name"], item["rank"]) for item in page["items"]] == [("Tide 2", 4), ("Tide 3", 3), ("Tide 4", 2)]
    assert "rank" not in (await tides.call("get_timeline", topic="surge"))["items"][0]
