"""Totals are counted in the index, and a crowded timeline reads its first years alone. Neither may change an answer."""

from dataclasses import replace

import pytest

from tests.graph.sample import graph_of, moment, names
from tests.support.gateway import key_of
from timepoint_graph.dates import UNDATED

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
    monkeypatch.setattr("timepoint_graph.builtin.matching._MANY", 2)

    found = await history.call("get_timeline", topic="flood", limit=2, offset=offset)

    assert names(found["items"]) == [each.name for each in sorted(FLOODS, key=lambda m: m.date.earliest)][offset:][:2]
