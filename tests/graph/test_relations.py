"""How moments are related in cause, time and place, on a graph small enough to check by eye."""

from dataclasses import replace
from itertools import pairwise

import pytest

from tests.graph.sample import graph_of, link, moment, names
from timepoint_api.history.common import Calendar
from timepoint_graph.builtin.graph import BuiltInGraph
from timepoint_graph.moments import Place, Viewer
from timepoint_graph.reasoning import dependents_of
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.tools.intervals import in_time
from timepoint_runtime.dates import Date

WAR = moment("Long war", "1914-1918", "Europe")
PLAGUE, RISING = moment("Plague", "1918", "Kenya"), moment("Rising", "1917", "Petrograd, Russia")
PEACE, DEBT = moment("Peace", "1919", "Jamaica"), moment("Debt", "1920", "Georgia, United States")
BATTLES = [moment(f"Battle {n}", "1916", "") for n in range(30)]
EGG, HEN, FARM, MARKET = (moment(name, "1800", "") for name in ("Egg", "Hen", "Farm", "Market"))
FIELD = replace(moment("Waterloo", "18 June 1815"), place=Place("Belgium", latitude=50.7, longitude=4.4))
OTHERS = [
    moment("Ligny", "16 June 1815", ""),
    replace(moment("Charleville", "29 June 1815"), place=Place("France", latitude=49.8, longitude=4.7)),
    moment("Tambora", "10 April 1815", "Indonesia"),
    moment("Philippi", "42 BC", "Philippi, Eastern Macedonia, Greece"),
    moment("Buda taken", "1600", "Hungary"),
    moment("Pest rises", "1848", "Hungary"),
    moment("Bantu farming", "500 BC", "East Africa"),
]
LINKS = [
    *(link(WAR, "causes", each) for each in (PLAGUE, RISING)),
    *(link(cause, "influences", PEACE) for cause in (PLAGUE, RISING)),
    link(PEACE, "causes", DEBT),
    link(WAR, "thematic", DEBT),
    *(link(each, "part_of", WAR) for each in BATTLES),
    *(
        link(*each)
        for each in [(EGG, "causes", HEN), (HEN, "causes", EGG), (HEN, "causes", FARM), (HEN, "causes", MARKET)]
    ),
    *(link(cause, "causes", BATTLES[0]) for cause in (FARM, FIELD)),
]


@pytest.fixture(scope="module")
async def history(new_database):
    moments = [WAR, PLAGUE, RISING, PEACE, DEBT, EGG, HEN, FARM, MARKET, FIELD, *BATTLES, *OTHERS]
    async with graph_of(await new_database(), moments, LINKS) as served:
        yield served


@pytest.mark.parametrize(
    ("start", "goal", "relation", "hops"),
    [
        (WAR, DEBT, "causal", 3),  # Though one link of another kind joins them.
        (DEBT, WAR, "reversed", 3),
        (FARM, MARKET, "shared_cause", 2),
        (FARM, FIELD, "shared_effect", 2),
        (BATTLES[1], PLAGUE, "connected", 2),
        (WAR, OTHERS[0], None, 0),
    ],
)
async def test_a_chain_says_how_its_ends_are_related(history, start, goal, relation, hops):
    chain = await history.call("find_path", from_path=start.path, to_path=goal.path)

    assert (chain["relation"], chain["hops"], "note" in chain) == (relation, hops, relation != "causal")


async def test_parts_never_crowd_out_causes(history):
    edges = (await history.call("get_moment", path=WAR.path))["edges"]
    around = await history.call("explore_graph", path=WAR.path, depth=2, cap=8)

    assert [edge["edge_type"] for edge in edges] == ["causes", "causes", "thematic", *["has_part"] * 4]
    assert {"Plague", "Rising", "Peace", "Debt"} < {*names(around["nodes"])}
    assert (len(around["nodes"]), around["meta"]["truncated"]) == (8, True)


async def test_a_loop_of_causes_is_a_common_cause_and_a_cut_search_says_so(history):
    compared = await history.call("compare_moments", paths=[FARM.path, MARKET.path])
    view = await BuiltInGraph(GraphRepository(history.runtime.database)).claims("").causal_view(Viewer())

    assert names(compared["common_causes"]) == ["Hen", "Egg"]
    assert [(await dependents_of(view, WAR.id, budget)).truncated for budget in (1, 100)] == [True, False]


@pytest.mark.parametrize(
    ("place", "found", "taken"),
    [
        ("Caribbean", ["Peace"], "Jamaica"),
        ("East Africa", ["Bantu farming", "Plague"], "Kenya"),
        ("Africa", ["Bantu farming", "Plague"], "countries"),
        ("Eastern Europe", ["Buda taken", "Pest rises", "Rising"], "Hungary"),
        ("the Ottoman Empire", ["Buda taken"], "Hungary (1541 to 1699)"),
        ("Caucasus", [], "Georgia"),
    ],
)
async def test_a_region_or_a_former_state_says_what_was_taken_for_it(history, place, found, taken):
    timeline = await history.call("get_timeline", place=place)

    assert names(timeline["items"]) == found
    assert taken in timeline["place_taken_as"]


@pytest.mark.parametrize(("tool", "arguments"), [("get_timeline", {}), ("search_moments", {"query": "battle"})])
async def test_a_place_filter_owns_up_to_an_unknown_place_and_to_moments_without_one(history, tool, arguments):
    unknown = await history.call(tool, place="Narnia", **arguments)
    japan = await history.call(tool, place="Japan", year_from=1916, year_to=1916, **arguments)

    assert "'Narnia' is unknown" in unknown["note"]
    assert (japan["items"], japan["without_place"], "unknown" in japan["note"]) == ([], len(BATTLES), False)


async def test_around_a_moment_lists_only_what_is_known_to_be_elsewhere(history):
    assert names((await history.call("get_timeline", around=FIELD.path, period="1815"))["items"]) == ["Tambora"]


def at(clock, offset=None, second=None):
    return Date.of(2026, 3, 2, clock, offset=offset, second=second)


@pytest.mark.parametrize(
    ("first", "second", "order", "apart"),
    [
        (at("0900", 540), at("0012", 0, 30), "before", "12 minutes, 30 seconds"),
        (at("0900"), at("1000"), "before", "1 hour, if both are on one clock"),
        (at("0900", 0), at("1000"), "unknown", "the same day; their times of day are not both known on one clock"),
        (Date.of(1917, 11, 1), Date.of(1917, 10, 25, calendar=Calendar.JULIAN), "before", "6 days"),
        (Date.of(1582, 10, 4), Date.of(1582, 10, 15), "before", "1 day"),
        (Date.of(-1, 3, 1), Date.of(1, 3, 2), "before", "366 days (1 year and 1 day)"),
        (Date.of(1701), Date.of(1701, 5, 3), "unknown", "at most 242 days"),
        (Date.of(1701), Date.of(1702), "before", "between 1 and 729 days"),
        (Date.of(1200, approximate=True), Date.of(1203), "unknown", "about 3 years"),
    ],
)
def test_the_time_between_two_dates_is_only_as_exact_as_they_are(first, second, order, apart):
    found = in_time(replace(WAR, date=first, ended=None), replace(WAR, date=second, ended=None))

    assert (found["order"], found["apart"]) == (order, apart)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("1916-1920", {"order": "overlaps", "overlap": "1916 to 1918"}),
        ("3 May 1916", {"order": "overlaps", "overlap": "3 May 1916"}),
        ("1918", {"order": "unknown"}),
        ("1919", {"order": "before", "gap": "between 1 and 729 days"}),
    ],
)
def test_a_lasting_moment_overlaps_only_what_surely_began_within_it(second, expected):
    assert expected.items() <= in_time(WAR, moment("Other", second)).items()


async def test_dependents_far_down_a_long_line_name_the_nearest_outside_cause(new_database):
    line = [moment(f"Step {n}", str(1000 + n)) for n in range(130)]
    early, late = moment("Early", "900"), moment("Late", "901")
    links = [link(cause, "causes", effect) for cause, effect in (*pairwise(line), (early, line[60]), (late, line[120]))]
    async with graph_of(await new_database(), [*line, early, late], links) as served:
        found = await served.call("find_dependents", path=line[0].path, offset=58, limit=4)

    assert (found["only_through_total"], found["also_caused_otherwise_total"], found["truncated"]) == (59, 70, False)
    assert [(each["name"], each["other_cause"]["cause"]) for each in found["also_caused_otherwise"]] == [
        ("Step 118", "Early"),
        ("Step 119", "Early"),
        ("Step 120", "Late"),
        ("Step 121", "Late"),
    ]
