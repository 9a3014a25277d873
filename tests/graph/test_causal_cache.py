"""The ends of causal links are cached between calls, and that never shows."""

from dataclasses import replace

import pytest

from tests.collections.world import User, event
from tests.graph.sample import fill, graph_of, link, moment, names
from tests.support.databases import NO_STARTER
from tests.support.gateway import gateway, key_of
from timepoint_api.history.common import Direction
from timepoint_api.tools import Service
from timepoint_graph.moments import Viewer
from timepoint_graph.storage.causal_view import CausalViews, StoredCausalView
from timepoint_graph.storage.repository import GraphRepository

DROUGHT, FAMINE, RIOT, REFORM = (moment(name, str(1800 + n)) for n, name in enumerate(["Dry", "Want", "Riot", "Law"]))
DIARY = moment("Diary", "1805", owner="ada", public=False)


@pytest.fixture
async def environment(new_database):
    return await new_database() | NO_STARTER


@pytest.fixture
async def history(environment):
    links = [link(DROUGHT, "causes", FAMINE), link(FAMINE, "causes", RIOT, weight=0.5)]
    async with graph_of(environment, [DROUGHT, FAMINE, RIOT, REFORM, DIARY], links) as served:
        assert await dependents(served) == ["Want", "Riot"]
        yield served


async def dependents(history, user="bob", **arguments):
    found = await history.call("find_dependents", key_of(user), path=DROUGHT.path, **arguments)
    return names(found["only_through"])


async def test_links_are_read_once_until_the_graph_is_written(history, monkeypatch):
    reads, read = [], StoredCausalView.causal_ends
    monkeypatch.setattr(StoredCausalView, "causal_ends", lambda *asked: reads.append(asked) or read(*asked))

    assert (await dependents(history, "cy"), reads) == (["Want", "Riot"], [])
    await fill(history, [moment("Fair")])
    assert await dependents(history) == ["Want", "Riot"]
    assert reads


async def test_each_write_of_another_server_is_seen_by_the_next_call(history, environment):
    async with gateway(environment, Service.GRAPH_PROXY) as other:
        await fill(other, [], [link(FAMINE, "causes", REFORM, weight=0.9)])
        assert await dependents(history) == ["Want", "Law", "Riot"]

        await fill(other, [], [link(FAMINE, "causes", REFORM, weight=0.1)])
        assert await dependents(history) == ["Want", "Riot", "Law"]

        await fill(other, [replace(RIOT, owner="ada", public=False)])
        assert await dependents(history) == ["Want", "Law"]

        async with GraphRepository(other.runtime.database).writing() as writer:
            await writer.erase_moments([REFORM.id])
        assert await dependents(history) == ["Want"]


@pytest.mark.parametrize("users", [("ada", "bob", "ada"), ("bob", "ada", "bob")])
async def test_a_private_link_is_followed_for_its_owner_alone(history, users):
    await fill(history, [], [link(RIOT, "causes", DIARY)])

    for user in users:
        assert await dependents(history, user) == ["Want", "Riot", *["Diary"] * (user == "ada")]


async def test_a_private_link_that_is_written_during_a_call_is_not_kept_for_others(history):
    store, views = GraphRepository(history.runtime.database), CausalViews()
    ada, bob = [await views.open(store, Viewer(user)) for user in ("ada", "bob")]
    await fill(history, [], [link(RIOT, "causes", DIARY)])

    await ada.causal_ends([RIOT.id], Direction.FUTURE, 10)

    assert await bob.causal_ends([RIOT.id], Direction.FUTURE, 10) == {RIOT.id: []}


async def test_a_collections_link_is_followed_at_once_and_only_with_that_collection(history):
    ada = User(history, "ada")
    await ada.save("family", [event("flight", "1810")])
    assert await dependents(history, "ada", collection="family") == ["Want", "Riot"]

    await ada.save("family", links=[{"from": RIOT.path, "to": "flight"}])

    assert await dependents(history, "ada", collection="family") == ["Want", "Riot", "Flight"]
    assert await dependents(history, "ada") == ["Want", "Riot"]
