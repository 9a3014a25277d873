"""Random mixes of owners, visibility and links, read through every tool by every user, with the cache on."""

import json
import re
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.clockchain.world import front_of, seed
from tests.graph.sample import graph_of, link, moment
from tests.standins.clockchain import Clockchain
from tests.support.gateway import SIGNING_SECRET, key_of
from timepoint_api import history as history_tools
from timepoint_api.caller import ANONYMOUS
from timepoint_api.errors import NotFound
from timepoint_graph.tdf import to_record

USERS = {"ada": key_of("ada"), "bob": key_of("bob"), None: ANONYMOUS}
TITLES = ("Harbour", "Lantern", "Compass", "Anchor", "Beacon")
NUMBERS = st.integers(0, len(TITLES) - 1)
# A draft is in our database. A hidden moment is private in the graph itself, and perhaps nobody's.
STANDINGS = st.sampled_from(
    [
        ("public", None),
        ("public", "ada"),
        ("hidden", None),
        *((how, who) for how in ("hidden", "draft") for who in ("ada", "bob")),
    ]
)


def invented(number, standing, owner):
    """Everything that could give it away holds its mark, but for the word of its title."""
    mark = f"zq{number}zq"
    made = moment(f"{TITLES[number]} {mark}", f"1 May {1870 + number}", summary=f"Tide {mark}.", figures=(mark,))
    return replace(made, id=made.path, owner=owner, public=standing == "public")


def reads(moments):
    yield from (("search_moments", {"query": query}) for query in ("tide", "1872", "Lantren Harbuor"))
    yield from (("get_timeline", filters) for filters in ({}, {"topic": "tide"}, {"place": "Saltmere"}))
    yield "today_in_history", {"date": "1 May"}
    yield "random_moment", {}
    yield "graph_stats", {}
    for one, other in zip(moments, [*moments[2:], *moments[:2]], strict=True):
        yield "browse_graph", {"path": one.path.rpartition("/")[0]}
        yield "get_moment", {"path": one.path, "format": "tdf"}
        yield from (
            (tool, {"path": one.path})
            for tool in ("get_moment", "get_connections", "traverse_moments", "explore_graph")
        )
        yield "find_path", {"from_path": one.path, "to_path": other.path}
    yield "get_moment", {"path": TITLES[1]}


async def answer(history, user, tool, arguments):
    try:
        return json.dumps(await history.call(tool, USERS[user], **arguments))
    except NotFound as refusal:
        return json.dumps(refusal.to_wire() | {"error": "Only repeats what was asked."})


@asynccontextmanager
async def graph_holding(kind, folder, moments, links):
    if kind == "built-in":
        environment = {"TIMEPOINT_DATA_DIR": str(folder), "MCP_SIGNING_SECRET": SIGNING_SECRET}
        async with graph_of(environment, moments, links) as history:
            yield history
    else:
        seed(clockchain := Clockchain(hosted=kind == "hosted"), moments, links, auto_link=True)
        async with front_of(clockchain, folder) as front:
            yield front


@pytest.mark.parametrize("kind", ["built-in", "open", "hosted"])
@settings(max_examples=3, deadline=None, database=None)
@given(
    standings=st.lists(STANDINGS, min_size=len(TITLES), max_size=len(TITLES)),
    pairs=st.sets(st.tuples(NUMBERS, NUMBERS).map(sorted).map(tuple), min_size=3, max_size=8),
    stranger=st.sampled_from(["bob", None]),
)
@example(
    standings=[("public", None), ("hidden", "ada"), ("public", "ada"), ("draft", "bob"), ("public", None)],
    pairs={(0, 1), (1, 2), (2, 3), (3, 4)},
    stranger="bob",
)
async def test_no_read_tool_shows_a_private_moment_to_anyone_but_its_owner(
    kind, tmp_path_factory, standings, pairs, stranger
):
    moments = [invented(number, *standing) for number, standing in enumerate(standings)]
    drafts = [each for each, (standing, _) in zip(moments, standings, strict=True) if standing == "draft"]
    links = [link(moments[a], "causes", moments[b], f"From zq{a}zq to zq{b}zq.") for a, b in pairs if a != b]
    stored = [each for each in moments if each not in drafts]
    stored_links = [each for each in links if not {each.source, each.target} & {draft.id for draft in drafts}]
    assert {tool for tool, _ in reads(moments)} == {tool.name for tool in history_tools.TOOLS}

    async with graph_holding(kind, tmp_path_factory.mktemp("mix"), stored, stored_links) as history:
        for draft in drafts:
            record = to_record(draft, [each for each in links if draft.id in (each.source, each.target)])
            await history.call("index_moment_from_tdf", key_of(draft.owner, "admin"), tdf_record=record)

        for user in ("ada", stranger):
            shown = set()
            for tool, arguments in reads(moments):
                shown |= set(re.findall(r"zq(\d)zq", await answer(history, user, tool, arguments)))

            assert shown == {str(n) for n, each in enumerate(moments) if each.public or (user and each.owner == user)}
