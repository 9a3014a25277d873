"""The walks agree with networkx on random graphs."""

import random

import networkx as nx
import pytest

from tests.graph.sample import graph_of, link, moment
from timepoint_api.history.common import Direction, EdgeType
from timepoint_graph import walks
from timepoint_graph.builtin.graph import BuiltInGraph
from timepoint_graph.graph import Plan
from timepoint_graph.moments import Viewer
from timepoint_graph.reasoning import Steps, nearest_in_common
from timepoint_graph.storage.repository import GraphRepository

SEEDS = range(3)
SIZE = 60


def random_history(seed):
    moments = [moment(f"Event {seed} {n}", str(1000 + n)) for n in range(SIZE)]
    pairs = map(sorted, nx.gnm_random_graph(SIZE, 55 + 35 * seed, seed).edges)
    return moments, [link(moments[a], "causes" if (a + b) % 2 else "influences", moments[b]) for a, b in pairs]


def reference(seed, direction):
    moments, links = random_history(seed)
    paths = {each.id: each.path for each in moments}
    graph = nx.DiGraph([(paths[each.source], paths[each.target]) for each in links])
    graph.add_nodes_from(paths.values())
    return {"future": graph, "past": graph.reverse(), "both": graph.to_undirected()}[direction]


@pytest.fixture(scope="module")
async def history(new_database):
    moments, links = (sum(parts, []) for parts in zip(*map(random_history, SEEDS), strict=True))  # noqa: RUF017
    async with graph_of(await new_database(), moments, links) as served:
        yield served


@pytest.mark.parametrize("direction", ["past", "future", "both"])
@pytest.mark.parametrize("seed", SEEDS)
async def test_a_walk_reaches_each_moment_at_its_true_distance(history, seed, direction):
    graph = reference(seed, direction)
    for depth, start in enumerate(random.Random(seed).sample([*graph], 4), 1):
        walk = await history.call("traverse_moments", path=start, direction=direction, depth=depth, limit=200)

        assert {n["id"]: n["hop"] for n in walk["nodes"]} == nx.single_source_shortest_path_length(graph, start, depth)
        assert all(reference(seed, "future").has_edge(edge["source"], edge["target"]) for edge in walk["edges"][:5])


@pytest.fixture(params=["few links", "hubs"])
def hubs(request, monkeypatch):
    """Makes a hub of any moment that has three links."""
    if request.param == "hubs":
        for name, value in (("walks._FAN_OUT", 1), ("storage.view._HUB_LINKS", 2), ("storage.view._USUAL_LINKS", 1)):
            monkeypatch.setattr(f"timepoint_graph.{name}", value)


@pytest.mark.parametrize("direction", ["future", "both"])
@pytest.mark.parametrize("seed", SEEDS)
async def test_a_chain_is_the_shortest_causal_one_or_else_the_shortest_of_any_kind(history, hubs, seed, direction):
    graph, chance = reference(seed, direction), random.Random(seed)
    for _ in range(12):
        start, goal = sorted(chance.choices([*graph], k=2))
        most = chance.randint(2, 10)
        chain = await history.call("find_path", from_path=start, to_path=goal, max_hops=most, direction=direction)

        tried = ("future", "past", "both") if direction == "both" else ("future",)
        lengths = (
            nx.single_source_shortest_path_length(reference(seed, each), start, most).get(goal) for each in tried
        )
        shortest = next((length for length in lengths if length is not None), None)
        assert (chain["hops"] if chain["found"] else None) == shortest
        steps = [node["id"] for node in chain["nodes"]]
        assert not steps or (nx.is_path(graph, steps) and (steps[0], steps[-1]) == (start, goal))


@pytest.mark.parametrize("seed", SEEDS)
async def test_exploring_gives_every_link_among_the_moments_within_reach(history, seed):
    graph = reference(seed, "future")
    root = max(graph, key=graph.degree)

    found = await history.call("explore_graph", path=root, depth=2, cap=200)

    around = nx.ego_graph(graph, root, 2, undirected=True)
    assert {(edge["source"], edge["target"]) for edge in found["edges"]} == set(around.edges)


async def test_a_search_for_a_chain_stops_at_its_budget_and_says_so(history):
    graph, (moments, _) = BuiltInGraph(GraphRepository(history.runtime.database)), random_history(2)
    distances = nx.single_source_shortest_path_length(reference(2, "both"), moments[0].path)
    farthest = max(moments, key=lambda each: distances.get(each.path, 0))
    plan = Plan(depth=10, types=frozenset({EdgeType.CAUSES, EdgeType.INFLUENCES}))

    walk = await walks.find_path(graph.view(Viewer()), moments[0], farthest, plan, budget=1)

    assert (walk.moments, walk.truncated) == ([], True)


@pytest.mark.parametrize("seed", SEEDS)
async def test_common_causes_and_effects_are_the_nearest_ones(history, seed):
    forward, chance, found_any = reference(seed, "future"), random.Random(seed), False
    for size in (2, 2, 2, 3, 2, 2, 3, 2):
        paths = sorted(chance.sample(sorted(forward, key=forward.degree)[-20:], size))
        found = await history.call("compare_moments", paths=paths, limit=20)

        for key, graph in (("common_causes", forward), ("common_effects", forward.reverse())):
            common = set.intersection(*(nx.ancestors(graph, path) for path in paths))
            nearest = {each for each in common if not nx.descendants(graph, each) & common}
            lengths = {each: [nx.shortest_path_length(graph, each, path) for path in paths] for each in nearest}
            assert {each["path"]: [*map(len, each["chains"])] for each in found[key]} == lengths
            found_any |= bool(nearest)
    assert found_any


def nearest_causes(graph, ends):
    steps = Steps(None, Direction.PAST, onward={each: [*graph.predecessors(each)] for each in graph})
    return nearest_in_common(steps, [dict(nx.bfs_predecessors(graph.reverse(), end)) for end in ends])


@pytest.mark.parametrize("seed", range(30))
def test_every_moment_of_a_loop_is_a_nearest_cause_unless_a_nearer_one_follows_it(seed):
    graph = nx.gnm_random_graph(25, 40, seed, directed=True)
    loops = nx.condensation(graph)
    graph.add_edges_from((each, end) for each in range(25) for end in "ab")

    last = [loops.nodes[each]["members"] for each in loops if not loops.out_degree(each)]
    assert set(nearest_causes(graph, "ab")) == set().union(*last)


def test_thousands_of_causes_behind_a_loop_are_not_each_searched_from():
    graph = nx.DiGraph([(0, 1), (1, 0), (0, "a"), (0, "b"), *((n, n // 2) for n in range(2, 30_000))])
    graph.add_edges_from((n, n + 1) for n in range(2, 29_999))  # Each then lies behind all that follow it.

    assert nearest_causes(graph, "ab") == [0, 1]


def test_the_moments_of_a_very_long_loop_come_in_the_order_of_their_distance():
    graph = nx.DiGraph([(0, "a"), (0, "b"), *(((n + 1) % 50_000, n) for n in range(50_000))])

    assert nearest_causes(graph, "ab") == [*range(50_000)]


@pytest.mark.parametrize("seed", SEEDS)
async def test_what_depends_on_a_moment_alone_is_what_it_dominates(history, seed):
    graph = reference(seed, "future")
    rooted = nx.DiGraph([*graph.edges, *(("root", each) for each in graph if not graph.in_degree(each))])
    dominators = nx.DiGraph((parent, each) for each, parent in nx.immediate_dominators(rooted, "root").items())
    for path in sorted(graph, key=graph.out_degree)[-6:]:
        found = await history.call("find_dependents", path=path, limit=100)

        only = nx.descendants(dominators, path)
        assert {each["path"] for each in found["only_through"]} == only
        assert {each["path"] for each in found["also_caused_otherwise"]} == nx.descendants(graph, path) - only
        spared = {
            found["moment"]["name"],
            *(each["name"] for key in ("only_through", "also_caused_otherwise") for each in found[key]),
        }
        assert all(each["other_cause"]["cause"] not in spared for each in found["also_caused_otherwise"])


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_walk_toward_the_past_marks_the_root_causes(history, seed):
    graph = reference(seed, "future")
    walk = await history.call("traverse_moments", path=max(graph, key=graph.in_degree), direction="past", depth=2)

    roots = {node["id"] for node in walk["nodes"] if node.get("root_cause")}
    assert roots == {node["id"] for node in walk["nodes"] if not graph.in_degree(node["id"])} != set()
